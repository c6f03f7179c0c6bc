#include "text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHOWN = 40,
    MAX_NUMBER = 400 /* "%f" of the largest double */
};

static bool is_blank(char c) {
    return (unsigned char)c <= ' ';
}

static span trimmed(span s) {
    while (s.size > 0 && is_blank(s.at[0])) {
        s = span_from(s, 1);
    }
    while (s.size > 0 && is_blank(s.at[s.size - 1])) {
        s.size--;
    }
    return s;
}

int span_shown_size(span s) {
    size_t size = 0;
    while (size < s.size && size < MAX_SHOWN && !iscntrl((unsigned char)s.at[size])) {
        size++;
    }
    return (int)size;
}

span span_from(span s, size_t start) {
    return (span){s.at + start, s.size - start};
}

span span_skip(span s, const char *characters) {
    while (s.size > 0 && s.at[0] != '\0' && strchr(characters, s.at[0])) {
        s = span_from(s, 1);
    }
    return s;
}

bool span_starts(span s, const char *word) {
    for (size_t i = 0; word[i] != '\0'; i++) {
        if (i == s.size || tolower((unsigned char)s.at[i]) != (unsigned char)word[i]) {
            return false;
        }
    }
    return true;
}

bool span_is(span s, const char *word) {
    return s.size == strlen(word) && span_starts(s, word);
}

bool span_has(span s, char c) {
    return memchr(s.at, c, s.size) != NULL;
}

span span_extension(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot ? (span){dot + 1, strlen(dot + 1)} : (span){"", 0};
}

size_t span_leading_digits(span s) {
    return s.size - span_skip(s, "0123456789").size;
}

bool span_has_digit(span s) {
    while (s.size > 0 && span_leading_digits(s) == 0) {
        s = span_from(s, 1);
    }
    return s.size > 0;
}

bool span_number(span s, double *out) {
    char text[MAX_NUMBER];
    if (s.size == 0 || s.size >= sizeof text) {
        return false;
    }
    memcpy(text, s.at, s.size);
    text[s.size] = '\0';
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    char *end = NULL;
    *out = strtod(text, &end);
    if (*end == '#' && strstr(text, "1.#")) { /* Microsoft's 1.#QNAN, 1.#IND and 1.#INF */
        *out = NAN;
        return true;
    }
    return end == text + s.size;
}

const char *span_number_advice(span s) {
    /* U+2212, and the en dash. */
    if (span_starts(s, "\xE2\x88\x92") || span_starts(s, "\xE2\x80\x93")) {
        return "its minus is a typographic one, so replace that with -";
    }
    s = span_skip(s, "+-");
    const size_t digits = span_leading_digits(s);
    span rest = span_from(s, digits);
    while (rest.size > 0 && !isalnum((unsigned char)rest.at[0])) {
        rest = span_from(rest, 1);
    }
    const span after = span_skip(rest, "0123456789");
    /* One dot or comma may be a decimal mark, with a unit behind the number. */
    const bool is_decimal = digits < s.size && strchr(".,", s.at[digits]) && !span_has_digit(after);
    if (digits >= 1 && digits <= 3 && span_leading_digits(rest) == 3 && !is_decimal) {
        return "its digits are in groups, so save the file with no thousands separator";
    }
    return "write it plainly, as in -1234.5";
}

cursor cursor_start(span text) {
    return (cursor){.rest = span_from(text, span_starts(text, "\xEF\xBB\xBF") ? 3 : 0)};
}

bool cursor_next_line(cursor *c, span *out_line) {
    while (c->rest.size > 0) {
        span line = {c->rest.at, 0};
        while (line.size < c->rest.size && line.at[line.size] != '\n' &&
               line.at[line.size] != '\r') {
            line.size++;
        }
        c->rest = span_from(c->rest, line.size);
        c->rest = span_from(c->rest, span_starts(c->rest, "\r\n") ? 2 : c->rest.size > 0);
        c->line++;
        if (trimmed(line).size > 0) {
            *out_line = line;
            return true;
        }
    }
    return false;
}

span next_word(span *line) {
    *line = trimmed(*line);
    span word = {line->at, 0};
    while (word.size < line->size && !is_blank(word.at[word.size])) {
        word.size++;
    }
    *line = span_from(*line, word.size);
    return word;
}

static span unquoted(span s) {
    const bool is_quoted = s.size >= 2 && s.at[0] == '"' && s.at[s.size - 1] == '"';
    return is_quoted ? trimmed((span){s.at + 1, s.size - 2}) : s;
}

size_t split_fields(span line, char separator, span *out_fields, size_t capacity) {
    size_t count = 0;
    size_t start = 0;
    bool in_quotes = false;
    for (size_t i = 0; i <= line.size && count < capacity; i++) {
        if (i < line.size) {
            in_quotes ^= line.at[i] == '"';
            if (in_quotes || !(separator == ' ' ? is_blank(line.at[i]) : line.at[i] == separator)) {
                continue;
            }
        }
        if (separator != ' ' || i > start) {
            out_fields[count++] = unquoted(trimmed((span){line.at + start, i - start}));
        }
        start = i + 1;
    }
    return count;
}
