/* Reads GLSL as a sequence of tokens, skipping comments. Nothing is preprocessed, so a match may
 * lie in a macro that is never used or a branch that is not taken. */
#ifndef GPUPRIM_HOST_TOKENS_H
#define GPUPRIM_HOST_TOKENS_H

#include "base/error.h"

/* A name, a number or one other character. It is empty at the text's end. */
typedef struct gp_token {
    const char *start, *end;
} gp_token;

/* The first token at or after `text`. */
gp_token gp_token_at(const char *text);

bool gp_token_is(gp_token token, const char *word);
bool gp_token_starts(gp_token token, const char *start);

/* The start of the next line. A backslash or a block comment continues the current line. */
const char *gp_skip_line(const char *at);

bool gp_has_word(const char *text, const char *word);

/* Whether any name in the text starts with the prefix and an underscore. */
bool gp_has_prefix(const char *text, const char *prefix);

/* Whether the text declares the global variable, and every declaration has an initial value. A
 * subscript or a member at the end of `name` is ignored. */
bool gp_has_initial_value(const char *text, const char *name);

/* The name of a built-in ID that the text uses as a 2D or 3D position, or null if there is none. */
const char *gp_find_id_as_position(const char *text, bool group_is_one_dimensional);

#endif
