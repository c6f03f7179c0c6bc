/* Command lines: `--name VALUE`, `--name=VALUE`, flags, and at most one file. */
#ifndef GPUPRIM_EXAMPLES_OPTIONS_H
#define GPUPRIM_EXAMPLES_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* Exactly one of the five pointers is set. */
typedef struct demo_option {
    const char *name; /* with its dashes */
    const char *help; /* --help adds a number's default, unless that is 0 */
    bool *flag;
    uint32_t *number;
    float *real;
    double *vector; /* three numbers, given as X,Y,Z */
    const char **text;
    double min, max;        /* of a number or a real; a max of 0 means none */
    const char *value_name; /* in --help; by default N, X, X,Y,Z or FILE */
} demo_option;

typedef struct demo_command {
    const char *name;
    const char *summary;
    const demo_option *lists[2]; /* each null, or ending at a null name */
    const char **out_file;       /* optional */
} demo_command;

/* Exits after --help, and fails on anything that it does not know. */
void demo_parse_command(const demo_command *command, int argc, char **argv);

#endif
