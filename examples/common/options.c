#include "options.h"

#include "check.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIST_COUNT = 2,
    HELP_COLUMN = 20
};

static void print_option(const demo_option *option) {
    const char *value_name = option->number   ? "N"
                             : option->real   ? "X"
                             : option->vector ? "X,Y,Z"
                             : option->text   ? "FILE"
                                              : "";
    int width =
        printf("  %s %s", option->name, option->value_name ? option->value_name : value_name);
    printf("%*s %s", width < HELP_COLUMN ? HELP_COLUMN - width : 0, "", option->help);
    if (option->number && *option->number != 0) {
        printf(" (default %u)", *option->number);
    } else if (option->real && *option->real != 0.0f) {
        printf(" (default %g)", (double)*option->real);
    }
    putchar('\n');
}

static void print_help(const demo_command *command) {
    printf("usage: %s%s [OPTIONS]\n\n%s\n", command->name, command->out_file ? " [FILE]" : "",
           command->summary);
    for (int list = 0; list < LIST_COUNT; list++) {
        putchar('\n');
        for (const demo_option *option = command->lists[list]; option && option->name; option++) {
            print_option(option);
        }
    }
    puts("\nIn the window: drag to orbit, right-drag to pan, scroll to zoom, Space to pause,\n"
         "Escape to quit.");
}

static const demo_option *find_option(const demo_command *command, const char *name,
                                      size_t length) {
    for (int list = 0; list < LIST_COUNT; list++) {
        for (const demo_option *option = command->lists[list]; option && option->name; option++) {
            if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) {
                return option;
            }
        }
    }
    demo_fail("unknown option %.*s; --help lists the options", (int)length, name);
}

static double parse_number(const demo_option *option, const char *text) {
    const double type_max = option->number ? (double)UINT32_MAX : (double)FLT_MAX;
    const double max = option->max != 0.0 ? option->max : type_max;
    char *end = NULL;
    const double value = strtod(text, &end);
    const bool in_range = value >= option->min && value <= max;
    if (end == text || *end != '\0' || !in_range || (option->number && value != floor(value))) {
        demo_fail("%s takes a %snumber from %.10g to %.10g, not \"%s\"", option->name,
                  option->number ? "whole " : "", option->min, max, text);
    }
    return value;
}

static void parse_vector(const demo_option *option, const char *text) {
    const char *rest = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        option->vector[axis] = strtod(rest, &end);
        const bool is_finite = fabs(option->vector[axis]) <= (double)FLT_MAX;
        if (end == rest || *end != (axis < 2 ? ',' : '\0') || !is_finite) {
            demo_fail(
                "%s takes three finite numbers with commas between, as in 1,2.5,-3, not \"%s\"",
                option->name, text);
        }
        rest = end + 1;
    }
}

static void set_option(const demo_option *option, const char *value) {
    if (option->flag) {
        if (value) {
            demo_fail("%s takes no value", option->name);
        }
        *option->flag = true;
    } else if (!value) {
        demo_fail("%s needs a value", option->name);
    } else if (option->number) {
        *option->number = (uint32_t)parse_number(option, value);
    } else if (option->real) {
        *option->real = (float)parse_number(option, value);
    } else if (option->vector) {
        parse_vector(option, value);
    } else {
        *option->text = value;
    }
}

void demo_parse_command(const demo_command *command, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(command);
            exit(EXIT_SUCCESS);
        }
    }
    const char **out_file = command->out_file;
    for (int i = 1; i < argc; i++) {
        const char *argument = argv[i];
        if (argument[0] == '-') {
            const size_t length = strcspn(argument, "=");
            const demo_option *option = find_option(command, argument, length);
            const char *value = argument[length] == '=' ? argument + length + 1 : NULL;
            if (!value && !option->flag && i + 1 < argc) {
                value = argv[++i];
            }
            set_option(option, value);
        } else if (out_file) {
            *out_file = argument;
            out_file = NULL;
        } else {
            demo_fail("unexpected argument \"%s\"; --help lists the options", argument);
        }
    }
}
