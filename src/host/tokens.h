/* GLSL as a row of words and signs, with no comments. Nothing is preprocessed, so what these find
 * may lie in a macro that is never used or a branch that is not taken. */
#ifndef GPUPRIM_HOST_TOKENS_H
#define GPUPRIM_HOST_TOKENS_H

#include "base/error.h"

/* A name, a number or one other character. It is empty at the text's end. */
typedef struct gp_token {
    const char *start, *end;
} gp_token;

/* The first at or after `text`. */
gp_token gp_token_at(const char *text);

bool gp_token_is(gp_token token, const char *word);
bool gp_token_starts(gp_token token, const char *start);

/* The start of the next line. Backslashes and block comments carry a line on. */
const char *gp_skip_line(const char *at);

bool gp_has_word(const char *text, const char *word);

/* Whether a name starts with the prefix and an underscore. */
bool gp_has_prefix(const char *text, const char *prefix);

/* Whether the global variable is declared, each time with an initial value. `name` may go on to an
 * element or a member. */
bool gp_has_initial_value(const char *text, const char *name);

/* The name of one of GL's IDs that the text takes for a position in a plane or a volume, or null.
 */
const char *gp_find_id_as_position(const char *text, bool group_is_one_dimensional);

#endif
