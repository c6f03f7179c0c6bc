#include "host/preamble.h"

#include "base/arithmetic.h"
#include "host/tokens.h"

typedef struct directive {
    const char *start; /* null if something else comes first */
    gp_token word;
    const char *end;
} directive;

static directive next_directive(const char *at) {
    gp_token sign = gp_token_at(at);
    if (*sign.start != '#') {
        return (directive){0};
    }
    const char *end = gp_skip_line(sign.end);
    gp_token word = gp_token_at(sign.end);
    return (directive){sign.start, word.start < end ? word : sign, end};
}

static uint32_t line_of(const char *source, const char *place) {
    uint32_t line = 1;
    for (const char *at = source; at < place; at++) {
        line += *at == '\n';
    }
    return line;
}

gp_preamble gp_find_preamble(const char *source) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const char *text =
        gp_token_at(source + (strncmp(source, byte_order_mark, 3) == 0 ? 3 : 0)).start;
    gp_preamble found = {.text = text, .first_line = line_of(source, text)};
    int depth = 0;
    for (directive d = next_directive(text); d.start; d = next_directive(d.end)) {
        found.has_version |= gp_token_is(d.word, "version");
        depth += gp_token_starts(d.word, "if") - gp_token_is(d.word, "endif");
        found.size = depth == 0 ? (size_t)(d.end - text) : found.size;
    }
    found.next_line = line_of(source, text + found.size);
    return found;
}

static bool is_within(const gp_preamble *preamble, directive d) {
    return d.start && d.end <= preamble->text + preamble->size;
}

static bool is_meant_for(const gpuprim_glsl_desc *module, gp_token name) {
    return (module->prefix && gp_token_starts(name, module->prefix) &&
            name.start[strlen(module->prefix)] == '_') ||
           (module->accept && gp_token_is(name, module->accept)) ||
           (module->accept_closest && gp_token_is(name, module->accept_closest));
}

void gp_suspend_macros(gp_source *source, const gp_preamble *preamble,
                       const gpuprim_glsl_desc *modules, uint32_t module_count) {
    for (directive d = next_directive(preamble->text); is_within(preamble, d);
         d = next_directive(d.end)) {
        if (!gp_token_is(d.word, "define")) {
            continue;
        }
        gp_token name = gp_token_at(d.word.end);
        /* A branch that is not taken may define a reserved name, and #undef of one is an error. */
        bool kept = gp_token_starts(name, "GL_") || gp_token_starts(name, "__");
        for (uint32_t i = 0; i < module_count; i++) {
            kept |= is_meant_for(&modules[i], name);
        }
        if (!kept && name.start < d.end) {
            gp_source_print(source, "#undef %.*s\n",
                            (int)gp_min((uint32_t)(name.end - name.start), 1000), name.start);
        }
    }
}

/* Undefines all the macros, then replays the lines, so each #if comes out as it did at first. */
void gp_resume_macros(gp_source *source, const gp_preamble *preamble) {
    static const char *const repeated[] = {"define", "undef", "if", "el", "endif"};
    gp_suspend_macros(source, preamble, NULL, 0);
    for (directive d = next_directive(preamble->text); is_within(preamble, d);
         d = next_directive(d.end)) {
        for (size_t i = 0; i < sizeof repeated / sizeof *repeated; i++) {
            if (gp_token_starts(d.word, repeated[i])) {
                gp_source_add(source, "(the leading lines)", 1, d.start, (size_t)(d.end - d.start));
            }
        }
    }
}
