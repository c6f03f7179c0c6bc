#include "compile/rounding.h"

#include <ctype.h>
#include <string.h>

static const char qualifier[] = "precise ";
static const char call[] = "gp_rounded(";

static char *put(char *out, const char *start, const char *end) {
    return (char *)memcpy(out, start, (size_t)(end - start)) + (end - start);
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '.';
}

/* The end of the name, number, bracketed group or other character at `at`. */
static const char *skip_part(const char *at) {
    if (is_in_word(*at)) {
        const bool is_number = isdigit((unsigned char)at[*at == '.']);
        do {
            at++;
        } while (is_in_word(*at) ||
                 (is_number && tolower((unsigned char)at[-1]) == 'e' && strchr("+-", *at)));
        return at;
    }
    int depth = 0;
    do {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at++;
    } while (depth > 0 && *at);
    return at;
}

/* The last of `signs` that follows an operand and lies outside all brackets, or null. */
static const char *last_sign(const char *start, const char *end, const char *signs) {
    const char *found = NULL;
    bool after_operand = false;
    for (const char *at = start; at < end; at = skip_part(at)) {
        found = after_operand && strchr(signs, *at) ? at : found;
        after_operand = isspace((unsigned char)*at) ? after_operand : !strchr("+-*/,", *at);
    }
    return found;
}

/* Writes an expression, or a list of arguments. It splits at the operator that is applied last. */
/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the expression. */
static char *put_rounded(char *out, const char *start, const char *end) {
    const char *comma = last_sign(start, end, ",");
    const char *sign = comma ? comma : last_sign(start, end, "+-");
    sign = sign ? sign : last_sign(start, end, "*/");
    if (!comma) {
        out = put(out, call, call + strlen(call));
    }
    if (sign) {
        out = put(put_rounded(out, start, sign), sign, sign + 1);
        out = put_rounded(out, sign + 1, end);
    }
    for (const char *at = start; !sign && at < end; at = skip_part(at)) {
        const char *last = skip_part(at) - 1;
        if (*at == '(' && last > at + 1) {
            out = put(put_rounded(put(out, at, at + 1), at + 1, last), last, last + 1);
        } else {
            out = put(out, at, last + 1);
        }
    }
    if (!comma) {
        *out++ = ')';
    }
    return out;
}

char *gp_replace_precise(gp_error *error, const char *text) {
    /* Each character causes one call at most. */
    char *copy = gp_allocate(error, strlen(text) + 1, strlen(call) + 2);
    if (!copy) {
        return NULL;
    }
    char *out = copy;
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \n");
        if (strncmp(line, qualifier, strlen(qualifier)) != 0) {
            continue;
        }
        const char *equals = line + strcspn(line, "=;");
        const char *end = *equals == '=' ? strpbrk(equals + 1, ";?<>=!&|^%") : NULL;
        if (end && *end == ';') {
            out = put(put(out, text, line), line + strlen(qualifier), equals + 1);
            out = put_rounded(out, equals + 1, end);
            text = line = end;
        }
    }
    put(out, text, text + strlen(text));
    return copy;
}
