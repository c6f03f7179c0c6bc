/* Lines, fields and numbers in text that has no null at its end. */
#ifndef GPUPRIM_INPUT_TEXT_H
#define GPUPRIM_INPUT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct span {
    const char *at;
    size_t size;
} span;

/* Expands to the two arguments of "%.*s": a printable start of `s`, short enough for a message. */
#define SPAN_SHOWN(s) span_shown_size(s), (s).at
int span_shown_size(span s);

span span_from(span s, size_t start);

/* `s` without the run of these characters at its start. */
span span_skip(span s, const char *characters);

/* Both ignore the case of `s`; `word` is in lower case. */
bool span_is(span s, const char *word);
bool span_starts(span s, const char *word);

bool span_has(span s, char c);

/* What follows the last dot of a path; empty if it has none. */
span span_extension(const char *path);

size_t span_leading_digits(span s);
bool span_has_digit(span s);

/* Parses a number. It accepts a decimal point or comma, and each C library's spelling of NaN. */
bool span_number(span s, double *out);

/* For a word that span_number refuses: what is wrong with it, and what to do. */
const char *span_number_advice(span s);

typedef struct cursor {
    span rest;
    unsigned long line; /* the number of the line that was last returned */
} cursor;

/* Starts after a UTF-8 byte order mark. */
cursor cursor_start(span text);

/* Skips blank lines. A line ends in LF, CRLF or CR. */
bool cursor_next_line(cursor *c, span *out_line);

/* Removes the next word from *line and returns it. At the end of the line it is empty. */
span next_word(span *line);

/* Splits at each separator outside quotes or, if that is ' ', at each run of blanks. Fields lose
 * their quotes and outer blanks. Returns how many it stored. */
size_t split_fields(span line, char separator, span *out_fields, size_t capacity);

#endif
