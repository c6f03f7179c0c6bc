#include "options.h"

#include "printf_like.h"

#include <popt.h>

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_OPTIONS = 64,
    HELP_SIZE = 256
};

/* Static, because the program goes on using the texts and operands that popt allocated. */
static struct {
    poptContext context;
    struct poptOption table[MAX_OPTIONS + 2]; /* then --help, and the end */
    struct {
        const option_desc *desc;
        char help[HELP_SIZE];
        char *value;
    } options[MAX_OPTIONS];
    int count;
} parser;

PRINTF_LIKE(2) static _Noreturn void refuse(const command_desc *command, const char *format, ...) {
    (void)fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    exit(command->failure_status);
}

/* Values are taken from popt as text. Its own conversions check no ranges, and their errors name
 * the value but not the option. */
static void add_option(const command_desc *command, const option_desc *option) {
    if (parser.count == MAX_OPTIONS) {
        refuse(command, "this program has more than %d options", MAX_OPTIONS);
    }
    const int index = parser.count++;
    const double initial = option->number ? *option->number : option->real ? *option->real : 0;
    char *help = parser.options[index].help;
    (void)snprintf(help, HELP_SIZE, initial != 0 ? "%s (default %.10g)" : "%s", option->help,
                   initial);
    const char *kind = option->number   ? "N"
                       : option->real   ? "X"
                       : option->vector ? "X,Y,Z"
                                        : "FILE";
    parser.options[index].desc = option;
    parser.table[index] =
        (struct poptOption){.longName = option->name + 2,
                            .argInfo = option->flag ? POPT_ARG_NONE : POPT_ARG_STRING,
                            .val = index + 1,
                            .descrip = help,
                            .argDescrip = option->value_name ? option->value_name : kind};
}

static double to_number(const command_desc *command, const option_desc *option, const char *text) {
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

static void set_vector(const command_desc *command, const option_desc *option, const char *text) {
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

static void set_option(const command_desc *command, int index) {
    const option_desc *option = parser.options[index].desc;
    free(parser.options[index].value);
    const char *value = parser.options[index].value = poptGetOptArg(parser.context);
    if (option->flag) {
        *option->flag = true;
    } else if (option->number) {
        *option->number = (uint32_t)to_number(command, option, value);
    } else if (option->real) {
        *option->real = to_number(command, option, value);
    } else if (option->vector) {
        set_vector(command, option, value);
    } else {
        *option->text = value;
    }
}

size_t options_parse(const command_desc *command, int argc, char **argv) {
    for (int list = 0; list < OPTION_LISTS; list++) {
        for (const option_desc *option = command->lists[list]; option && option->name; option++) {
            add_option(command, option);
        }
    }
    static int wants_help;
    parser.table[parser.count] =
        (struct poptOption){"help", 'h', POPT_ARG_NONE, &wants_help, .descrip = "show this text"};
    parser.context = poptGetContext(NULL, argc, (const char **)argv, parser.table, 0);

    int found = 0;
    while ((found = poptGetNextOpt(parser.context)) > 0) {
        set_option(command, found - 1);
    }
    if (found != -1) {
        refuse(command, "%s: %s; --help lists the options", poptBadOption(parser.context, 0),
               poptStrerror(found));
    }
    if (wants_help) {
        printf("%s\n\n", command->summary);
        poptSetOtherOptionHelp(parser.context, command->usage ? command->usage : "[OPTION...]");
        poptPrintHelp(parser.context, stdout, 0);
        printf("\n%s\n", command->epilogue);
        exit(EXIT_SUCCESS);
    }

    size_t count = 0;
    for (const char *operand; (operand = poptGetArg(parser.context));) {
        if (count == command->max_operands) {
            refuse(command, "unexpected argument \"%s\"; --help lists the options", operand);
        }
        command->out_operands[count++] = operand;
    }
    return count;
}
