#include "host/probes.h"

#include "compile/interface.h"
#include "compile/program.h"
#include "core/context.h"
#include "host/tokens.h"

#include <stdlib.h>

/* `text` replaces the source from a token's start to `end`. A null `text` means no change. */
typedef struct change {
    const char *text;
    const char *end;
} change;

/* `type` is two tokens before `token`: in `uint a[`, it is `uint` when `token` is the bracket. */
typedef change rule(gp_token type, gp_token token);

enum {
    MOST_GROWTH = 5 /* no rule makes a piece of text more than this many times as long */
};

static bool is_atomic_of_one_value(gp_token token) {
    static const char *const atomics[] = {"atomicAdd", "atomicMin", "atomicMax",     "atomicAnd",
                                          "atomicOr",  "atomicXor", "atomicExchange"};
    for (size_t i = 0; i < sizeof atomics / sizeof *atomics; i++) {
        if (gp_token_is(token, atomics[i])) {
            return true;
        }
    }
    return false;
}

static change close_arrays_and_drop_atomics(gp_token type, gp_token token) {
    if (is_atomic_of_one_value(token)) {
        return (change){"gpuprim_host_update", token.end};
    }
    if (gp_token_is(token, "atomicCompSwap")) {
        return (change){"gpuprim_host_update_if", token.end};
    }
    gp_token close = gp_token_at(token.end);
    if (*token.start != '[' || *close.start != ']') {
        return (change){0};
    }
    /* `T a[];`, `T a[][4];` and `T[] a;` are unsized, but `T a[] = T[](...)` is not. */
    gp_token next = gp_token_at(close.end);
    while (*next.start && !strchr(";=({,)", *next.start)) {
        next = gp_token_at(next.end);
    }
    /* The length must exceed any constant index. But Mesa lists the members of every struct in an
     * array one by one, so only arrays of scalars get a very large length. */
    bool scalars =
        gp_token_is(type, "uint") || gp_token_is(type, "int") || gp_token_is(type, "float");
    return (change){*next.start != ';' ? NULL : scalars ? "[1048576]" : "[1024]", close.end};
}

static change move_bindings(gp_token type, gp_token token) {
    (void)type;
    gp_token t = gp_token_at(token.end);
    if (!gp_token_is(token, "binding") || *t.start != '=' || *t.end == '=') {
        return (change){0};
    }
    /* Stop at the end of the value's line, since in a macro nothing else may end the value. */
    const char *line_end = gp_skip_line(gp_token_at(t.end).start);
    const char *end = t.end;
    for (int depth = 0; *t.start && t.start < line_end; t = gp_token_at(t.end)) {
        if (*t.start == ';') {
            return (change){0}; /* a variable's assignment */
        }
        if (depth == 0 && (*t.start == ',' || *t.start == ')')) {
            break;
        }
        depth += (*t.start == '(') - (*t.start == ')');
        end = t.end;
    }
    return (change){"binding = 1", end};
}

static change spoil_precise(gp_token type, gp_token token) {
    (void)type;
    return (change){gp_token_is(token, "precise") ? "else" : NULL, token.end};
}

static change drop_precise(gp_token type, gp_token token) {
    return (change){spoil_precise(type, token).text ? "" : NULL, token.end};
}

/* Whether the token is `buffer`, or a qualifier before it, of a block with an instance name. */
static bool opens_named_block(gp_token token) {
    bool is_storage = false;
    for (; *token.start && !strchr(";{", *token.start); token = gp_token_at(token.end)) {
        is_storage |= gp_token_is(token, "buffer");
    }
    if (!is_storage || *token.start != '{') {
        return false;
    }
    while (*token.start && *token.start != '}') {
        token = gp_token_at(token.end);
    }
    return *gp_token_at(token.end).start != ';';
}

/* Atomics become functions of the same types that write nothing. `readonly` may not come twice. */
static change protect_named_blocks(gp_token type, gp_token token) {
    const bool is_buffer = gp_token_is(token, "buffer");
    if ((is_buffer || gp_token_is(token, "readonly")) && opens_named_block(token)) {
        return (change){is_buffer ? "readonly buffer" : "", token.end};
    }
    if (is_atomic_of_one_value(token)) {
        return (change){"max", token.end};
    }
    if (gp_token_is(token, "atomicCompSwap")) {
        return (change){"clamp", token.end};
    }
    return drop_precise(type, token);
}

static char *put(char *out, const char *text, size_t size) {
    return (char *)memcpy(out, text, size) + size;
}

/* A copy of `text` with the rule's changes, for the caller to free, or null on an error. */
static char *rewrite(gp_call *call, const char *text, rule *apply) {
    char *copy = gp_allocate(&call->gp->error, strlen(text) + 1, MOST_GROWTH);
    if (!copy) {
        return NULL;
    }
    char *out = copy;
    gp_token type = {text, text}, before = type;
    for (gp_token t = gp_token_at(text); *t.start; t = gp_token_at(t.end)) {
        change c = apply(type, t);
        if (c.text) {
            out = put(put(out, text, (size_t)(t.start - text)), c.text, strlen(c.text));
            text = t.end = c.end;
        }
        type = before;
        before = t;
    }
    put(out, text, strlen(text));
    return copy;
}

static gp_list probe(gp_call *call, const char *text, rule *apply) {
    const gp_driver *driver = call->gp->driver;
    char *copy = rewrite(call, text, apply);
    if (!copy) {
        return (gp_list){0};
    }
    gp_error error = {.subject = "probe"};
    gp_source source = {.error = &error};
    gp_source_add(&source, "probe", 1, copy, strlen(copy));
    free(copy);
    uint32_t program = gp_compile(driver, source, "probe");
    if (error.status == GPUPRIM_ERROR_MEMORY) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
    }
    gp_list resources = program != 0 ? gp_program_resources(driver, program) : (gp_list){0};
    gp_program_delete(driver, program);
    return resources;
}

gp_list gp_probe_uses(gp_call *call, const char *text) {
    return probe(call, text, close_arrays_and_drop_atomics);
}

gp_list gp_probe_bindings(gp_call *call, const char *text) {
    return probe(call, text, move_bindings);
}

static bool compiles(gp_call *call, const char *text, rule *apply) {
    char *copy = rewrite(call, text, apply);
    const bool compiled = copy && gp_compiles(call->gp->driver, copy);
    free(copy);
    return compiled;
}

bool gp_probe_writes_named_block(gp_call *call, const char *text) {
    return !compiles(call, text, protect_named_blocks) && compiles(call, text, drop_precise);
}

bool gp_probe_has_precise(gp_call *call, const char *text) {
    return !compiles(call, text, spoil_precise);
}
