#include "host/tokens.h"

#include <ctype.h>
#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the backslash and newline at `at`, or 0 if no line is continued there. */
static size_t continuation(const char *at) {
    return starts_with(at, "\\\r\n") ? 3 : starts_with(at, "\\\n") ? 2 : 0;
}

/* Past one comment or continuation, if there is one. */
static const char *skip_comment(const char *at) {
    if (starts_with(at, "//")) {
        while (*at && *at != '\n') {
            at += continuation(at) ? continuation(at) : 1;
        }
        return at;
    }
    const char *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at + continuation(at);
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

gp_token gp_token_at(const char *text) {
    const char *start;
    do {
        start = text;
        text = skip_comment(text + strspn(text, " \t\r\n\f\v"));
    } while (text != start);
    while (is_in_word(*text)) {
        text++;
    }
    return (gp_token){start, text == start && *text ? text + 1 : text};
}

bool gp_token_starts(gp_token token, const char *start) {
    return strlen(start) <= (size_t)(token.end - token.start) && starts_with(token.start, start);
}

bool gp_token_is(gp_token token, const char *word) {
    return strlen(word) == (size_t)(token.end - token.start) && starts_with(token.start, word);
}

const char *gp_skip_line(const char *at) {
    while (*at && *at != '\n') {
        const char *past = skip_comment(at);
        at = past != at ? past : at + 1;
    }
    return at + (*at == '\n');
}

bool gp_has_word(const char *text, const char *word) {
    gp_token t = gp_token_at(text);
    while (*t.start && !gp_token_is(t, word)) {
        t = gp_token_at(t.end);
    }
    return *t.start;
}

bool gp_has_prefix(const char *text, const char *prefix) {
    gp_token t = gp_token_at(text);
    while (*t.start && !(gp_token_starts(t, prefix) && t.start[strlen(prefix)] == '_')) {
        t = gp_token_at(t.end);
    }
    return *t.start;
}

/* The character that follows a declared name and its array sizes. */
static char sign_after(gp_token name) {
    gp_token t = gp_token_at(name.end);
    for (int depth = 0; *t.start && (depth > 0 || *t.start == '['); t = gp_token_at(t.end)) {
        depth += (*t.start == '[') - (*t.start == ']');
    }
    return *t.start;
}

bool gp_has_initial_value(const char *text, const char *name) {
    const size_t length = strcspn(name, "[.");
    bool with = false, without = false;
    int depth = 0;
    for (gp_token t = gp_token_at(text); *t.start; t = gp_token_at(t.end)) {
        depth += (*t.start == '(' || *t.start == '{') - (*t.start == ')' || *t.start == '}');
        if (depth == 0 && (size_t)(t.end - t.start) == length &&
            strncmp(t.start, name, length) == 0) {
            with |= sign_after(t) == '=';
            without |= sign_after(t) == ';' || sign_after(t) == ',';
        }
    }
    return with && !without;
}

static bool has_swizzle(gp_token vector, const char *swizzle) {
    gp_token dot = gp_token_at(vector.end);
    return *dot.start == '.' && gp_token_is(gp_token_at(dot.end), swizzle);
}

/* Whether the ID is used as `id.xy` or as `ivec2(id)`. `outer` is two tokens before `id`. */
static bool is_taken_as_pair(gp_token outer, gp_token id) {
    bool converted =
        gp_token_is(outer, "vec2") || gp_token_is(outer, "ivec2") || gp_token_is(outer, "uvec2");
    return has_swizzle(id, "xy") || (converted && *gp_token_at(id.end).start == ')');
}

/* Under a count, all work groups lie in one row. For 1D groups that is an ordinary dispatch, in
 * which y and z are rightly 0, so only a use as a pair is suspect. For other groups, only the x of
 * gl_WorkGroupID and of gl_NumWorkGroups mean anything. */
const char *gp_find_id_as_position(const char *text, bool group_is_one_dimensional) {
    static const char *const ids[] = {"gl_GlobalInvocationID", "gl_WorkGroupID",
                                      "gl_NumWorkGroups"};
    gp_token outer = {text, text}, before = outer;
    for (gp_token t = gp_token_at(text); *t.start; t = gp_token_at(t.end)) {
        for (size_t i = 0; i < sizeof ids / sizeof *ids; i++) {
            if (gp_token_is(t, ids[i]) &&
                (group_is_one_dimensional ? i < 2 && is_taken_as_pair(outer, t)
                                          : i == 0 || !has_swizzle(t, "x"))) {
                return ids[i];
            }
        }
        outer = before;
        before = t;
    }
    return NULL;
}
