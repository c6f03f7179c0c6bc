#include "options.h"

#include "printf_like.h"

#include <float.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LIST_COUNT = 2,
    MAX_OPTIONS = 64,
    HELP_COLUMN = 20,
    OPERAND = 1,       /* from getopt_long, when its short options start with '-' */
    FIRST_OPTION = 256 /* past all letters */
};

PRINTF_LIKE(2) static _Noreturn void refuse(const command_desc *command, const char *format, ...) {
    (void)fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(command->failure_status);
}

static void print_option(const option_desc *option) {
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
    } else if (option->real && *option->real != 0.0) {
        printf(" (default %g)", *option->real);
    }
    putchar('\n');
}

static void print_help(const command_desc *command) {
    printf("usage: %s [OPTIONS]", command->name);
    if (command->max_operands > 0) {
        printf(" [%s%s]", command->operand_name, command->max_operands > 1 ? "..." : "");
    }
    printf("\n\n%s\n", command->summary);
    for (int list = 0; list < LIST_COUNT; list++) {
        for (const option_desc *option = command->lists[list]; option && option->name; option++) {
            (void)fputs(option == command->lists[list] ? "\n" : "", stdout);
            print_option(option);
        }
    }
    printf("\n%s\n", command->epilogue);
}

static double parse_number(const command_desc *command, const option_desc *option,
                           const char *text) {
    const double type_max = option->number ? (double)UINT32_MAX : (double)FLT_MAX;
    const double max = option->max != 0.0 ? option->max : type_max;
    char *end = NULL;
    const double value = strtod(text, &end);
    const bool in_range = value >= option->min && value <= max;
    if (end == text || *end != '\0' || !in_range || (option->number && value != floor(value))) {
        refuse(command, "%s takes a %snumber from %.10g to %.10g, not \"%s\"", option->name,
               option->number ? "whole " : "", option->min, max, text);
    }
    return value;
}

static void parse_vector(const command_desc *command, const option_desc *option, const char *text) {
    const char *rest = text;
    for (int axis = 0; axis < 3; axis++) {
        char *end = NULL;
        option->vector[axis] = strtod(rest, &end);
        const bool is_finite = fabs(option->vector[axis]) <= (double)FLT_MAX;
        if (end == rest || *end != (axis < 2 ? ',' : '\0') || !is_finite) {
            refuse(command,
                   "%s takes three finite numbers with commas between, as in 1,2.5,-3, not \"%s\"",
                   option->name, text);
        }
        rest = end + 1;
    }
}

static void set_option(const command_desc *command, const option_desc *option, const char *value) {
    if (option->flag) {
        *option->flag = true;
    } else if (option->number) {
        *option->number = (uint32_t)parse_number(command, option, value);
    } else if (option->real) {
        *option->real = parse_number(command, option, value);
    } else if (option->vector) {
        parse_vector(command, option, value);
    } else {
        *option->text = value;
    }
}

typedef struct option_table {
    struct option entries[MAX_OPTIONS + 1];
    const option_desc *options[MAX_OPTIONS];
} option_table;

static option_table list_options(const command_desc *command) {
    option_table table = {0};
    int count = 0;
    for (int list = 0; list < LIST_COUNT; list++) {
        for (const option_desc *option = command->lists[list]; option && option->name; option++) {
            if (count == MAX_OPTIONS) {
                refuse(command, "this program has more than %d options", MAX_OPTIONS);
            }
            table.entries[count] =
                (struct option){.name = option->name + strlen("--"),
                                .has_arg = option->flag ? no_argument : required_argument,
                                .val = FIRST_OPTION + count};
            table.options[count++] = option;
        }
    }
    return table;
}

/* `found` is what getopt_long made of `argument`. It takes abbreviations, which each new option
 * could break, so they are refused. */
static void take_option(const command_desc *command, const option_table *table, int found,
                        const char *argument) {
    const int index = (found >= FIRST_OPTION ? found : optopt) - FIRST_OPTION;
    const size_t length = strcspn(argument, "=");
    if (index < 0 || strlen(table->options[index]->name) != length) {
        refuse(command, "unknown option %.*s; --help lists the options", (int)length, argument);
    }
    const option_desc *option = table->options[index];
    if (found < FIRST_OPTION) {
        refuse(command, "%s %s value", option->name, option->flag ? "takes no" : "needs a");
    }
    set_option(command, option, optarg);
}

static void take_operand(const command_desc *command, size_t index, const char *argument) {
    if (index == command->max_operands) {
        refuse(command, "unexpected argument \"%s\"; --help lists the options", argument);
    }
    command->out_operands[index] = argument;
}

size_t options_parse(const command_desc *command, int argc, char **argv) {
    /* Before the others, which would change the defaults that it prints. */
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(command);
            exit(EXIT_SUCCESS);
        }
    }
    const option_table table = list_options(command);
    size_t operands = 0;
    opterr = 0;
    for (int at = optind, found; (found = getopt_long(argc, argv, "-", table.entries, NULL)) != -1;
         at = optind) {
        if (found == OPERAND) {
            take_operand(command, operands++, optarg);
        } else {
            take_option(command, &table, found, argv[at]);
        }
    }
    for (int i = optind; i < argc; i++) {
        take_operand(command, operands++, argv[i]);
    }
    return operands;
}
