#include "host/preamble.h"

#include "base/arithmetic.h"

#include <ctype.h>

static const char *skip_blanks_and_comments(const char *at) {
    for (;;) {
        at += strspn(at, " \t\r\n");
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else {
            return at;
        }
    }
}

/* Backslashes and block comments carry a directive on to further lines. */
static const char *skip_directive(const char *at) {
    while (*at && *at != '\n') {
        if (strncmp(at, "//", 2) == 0) {
            at += strcspn(at, "\n");
        } else if (strncmp(at, "/*", 2) == 0 && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
        } else if (strncmp(at, "\\\r\n", 3) == 0) {
            at += 3;
        } else {
            at += strncmp(at, "\\\n", 2) == 0 ? 2 : 1;
        }
    }
    return at + (*at == '\n');
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

typedef struct directive {
    const char *start; /* null if something else comes first */
    const char *word;
    const char *end;
} directive;

static directive next_directive(const char *at) {
    at = skip_blanks_and_comments(at);
    if (*at != '#') {
        return (directive){0};
    }
    const char *word = at + 1 + strspn(at + 1, " \t");
    return (directive){at, word, skip_directive(word)};
}

gp_preamble gp_find_preamble(const char *text) {
    gp_preamble found = {.text = text};
    int depth = 0;
    for (directive d = next_directive(text); d.start; d = next_directive(d.end)) {
        found.has_version |= starts_with(d.word, "version");
        depth += starts_with(d.word, "if") - starts_with(d.word, "endif");
        found.size = depth == 0 ? (size_t)(d.end - text) : found.size;
    }
    for (size_t i = 0; i < found.size; i++) {
        found.lines += text[i] == '\n';
    }
    return found;
}

static bool is_within(const gp_preamble *preamble, directive d) {
    return d.start && d.end <= preamble->text + preamble->size;
}

static size_t name_length(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_') {
        length++;
    }
    return length;
}

static bool is_meant_for(const gpuprim_glsl_desc *module, const char *name) {
    return (module->prefix && starts_with(name, module->prefix) &&
            name[strlen(module->prefix)] == '_') ||
           (module->accept && starts_with(name, module->accept) &&
            name_length(name) == strlen(module->accept));
}

void gp_suspend_macros(gp_source *source, const gp_preamble *preamble,
                       const gpuprim_glsl_desc *modules, uint32_t module_count) {
    for (directive d = next_directive(preamble->text); is_within(preamble, d);
         d = next_directive(d.end)) {
        if (!starts_with(d.word, "define")) {
            continue;
        }
        const char *name = skip_blanks_and_comments(d.word + strlen("define"));
        name += strspn(name, "\\ \t\r\n");
        /* A reserved name, as in a branch that is not taken, cannot be undefined. */
        bool kept = starts_with(name, "GL_") || starts_with(name, "__");
        for (uint32_t i = 0; i < module_count; i++) {
            kept |= is_meant_for(&modules[i], name);
        }
        if (!kept && name_length(name) > 0) {
            gp_source_print(source, "#undef %.*s\n", (int)gp_min((uint32_t)name_length(name), 1000),
                            name);
        }
    }
}

/* From the same start as the first time, the conditions come out the same. */
void gp_resume_macros(gp_source *source, const gp_preamble *preamble) {
    static const char *const repeated[] = {"define", "undef", "if", "el", "endif"};
    gp_suspend_macros(source, preamble, NULL, 0);
    for (directive d = next_directive(preamble->text); is_within(preamble, d);
         d = next_directive(d.end)) {
        for (size_t i = 0; i < sizeof repeated / sizeof *repeated; i++) {
            if (starts_with(d.word, repeated[i])) {
                gp_source_add(source, "(the leading lines)", 1, d.start, (size_t)(d.end - d.start));
            }
        }
    }
}
