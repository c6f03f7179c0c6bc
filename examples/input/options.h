/* Command lines, read by popt. This adds the checks of the values: ranges, and vectors. */
#ifndef GPUPRIM_INPUT_OPTIONS_H
#define GPUPRIM_INPUT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Exactly one of the five pointers is set. */
typedef struct option_desc {
    const char *name; /* with its dashes */
    const char *help; /* --help adds a number's default, unless that is 0 */
    bool *flag;
    uint32_t *number;
    double *real;   /* within the range of floats */
    double *vector; /* three such numbers, given as X,Y,Z */
    const char **text;
    double min, max;        /* limits of `number` or `real`; a max of 0 means none */
    const char *value_name; /* in --help; by default N, X, X,Y,Z or FILE */
} option_desc;

enum {
    OPTION_LISTS = 2 /* such as a demo's own, and those of all demos */
};

typedef struct command_desc {
    const char *summary, *epilogue;         /* in --help, before and after the options */
    const option_desc *lists[OPTION_LISTS]; /* each null, or ending at a null name */
    const char *usage;                      /* in --help, if the program takes operands */
    const char **out_operands;              /* receives the arguments that are not options */
    size_t max_operands;
    int failure_status;
} command_desc;

/* Returns the number of operands. After --help it ends the program. After a bad argument it prints
 * one line, and ends the program with `failure_status`. A program may call this only once. */
size_t options_parse(const command_desc *command, int argc, char **argv);

#endif
