#include "compile/source.h"

#include "compile/rounding.h"
#include "compile/shader_files.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From line `line` of the text on, lines come from `file`, starting at `file_line`. */
typedef struct gp_origin {
    uint32_t line;
    const char *file;
    uint32_t file_line;
} gp_origin;

static void append(gp_source *source, const char *text, size_t size) {
    if (gp_failed(source->error)) {
        return;
    }
    if (source->size + size >= source->capacity) {
        size_t capacity = 2 * (source->size + size) + 1;
        char *grown = realloc(source->text, capacity);
        if (!grown) {
            gp_report(source->error, GPUPRIM_ERROR_MEMORY, "out of host memory");
            return;
        }
        source->text = grown;
        source->capacity = capacity;
    }
    for (size_t i = 0; i < size; i++) {
        source->text[source->size++] = text[i];
        source->lines += text[i] == '\n';
    }
    source->text[source->size] = '\0';
}

static void mark_origin(gp_source *source, const char *file, uint32_t file_line) {
    gp_origin *origin = gp_list_add(source->error, &source->origins, sizeof *origin);
    if (origin) {
        *origin = (gp_origin){source->lines + 1, file, file_line};
    }
}

void gp_source_print(gp_source *source, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mark_origin(source, "(generated)", source->lines + 1);
    append(source, text, strlen(text));
}

static void append_renamed(gp_source *source, const char *text, const char *end) {
    static const struct {
        const char *start, *after_prefix;
    } rules[] = {{"gpm_", "_"}, {"gp_", "_impl_"}, {"GP_", "_impl_"}, {"THREADS", "_impl_THREADS"}};
    const char *run = text;
    for (const char *at = text; at < end; at++) {
        const bool starts_name = at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
        for (size_t i = 0; starts_name && i < sizeof rules / sizeof *rules; i++) {
            if (strncmp(at, rules[i].start, strlen(rules[i].start)) == 0) {
                append(source, run, (size_t)(at - run));
                append(source, source->prefix, strlen(source->prefix));
                append(source, rules[i].after_prefix, strlen(rules[i].after_prefix));
                run = at + strlen(rules[i].start);
            }
        }
    }
    append(source, run, (size_t)(end - run));
}

void gp_source_add(gp_source *source, const char *file, uint32_t first_line, const char *text,
                   size_t size) {
    mark_origin(source, file, first_line);
    if (source->prefix) {
        append_renamed(source, text, text + size);
    } else {
        append(source, text, size);
    }
    if (size > 0 && text[size - 1] != '\n') {
        append(source, "\n", 1);
    }
}

/* The embedded file with that path, or null if it is missing or already included. */
static const gp_shader_file *claim_file(gp_source *source, const char *path, size_t length) {
    const gp_shader_file *file = gp_shader_files;
    while (file->path && (strlen(file->path) != length || memcmp(file->path, path, length) != 0)) {
        file++;
    }
    if (!file->path) {
        gp_report(source->error, GPUPRIM_ERROR_COMPILE, "shaders/%.*s is not in this build",
                  (int)length, path);
        return NULL;
    }
    const char **included = source->included.items;
    for (uint32_t i = 0; i < source->included.count; i++) {
        if (included[i] == file->path) {
            return NULL;
        }
    }
    const char **added = gp_list_add(source->error, &source->included, sizeof *added);
    if (!added) {
        return NULL;
    }
    *added = file->path;
    return file;
}

/* NOLINTNEXTLINE(misc-no-recursion): each file is entered once at most. */
static void include_file(gp_source *source, const gp_shader_file *file) {
    static const char directive[] = "#include \"";
    if (!file) {
        return;
    }
    const bool is_module = strncmp(file->path, "modules/", strlen("modules/")) == 0;
    char *changed = source->replaces_precise && is_module
                        ? gp_replace_precise(source->error, file->text)
                        : NULL;
    const char *run = changed ? changed : file->text;
    uint32_t run_line = 1;
    const char *line = run;
    for (uint32_t number = 1; *line; number++) {
        const char *next = line + strcspn(line, "\n");
        next += *next == '\n';
        const bool includes = strncmp(line, directive, strlen(directive)) == 0;
        if (includes || *line == '@') {
            gp_source_add(source, file->path, run_line, run, (size_t)(line - run));
            run = next;
            run_line = number + 1;
        }
        if (includes) {
            const char *path = line + strlen(directive);
            include_file(source, claim_file(source, path, strcspn(path, "\"\n")));
        }
        line = next;
    }
    gp_source_add(source, file->path, run_line, run, (size_t)(line - run));
    free(changed);
}

void gp_source_include(gp_source *source, const char *path) {
    include_file(source, claim_file(source, path, strlen(path)));
}

/* The length of a position at `text`, as "0:12" (Mesa, AMD, Intel) or "0(12)" (NVIDIA), or 0. */
static size_t parse_position(const char *text, uint32_t *line) {
    if (text[0] != '0' || (text[1] != ':' && text[1] != '(') || !isdigit((unsigned char)text[2])) {
        return 0;
    }
    char *end = NULL;
    *line = (uint32_t)strtoul(text + 2, &end, 10);
    return (size_t)(end - text) + (text[1] == '(' && *end == ')');
}

static gp_origin locate(const gp_source *source, uint32_t line) {
    const gp_origin *origins = source->origins.items;
    gp_origin found = {.line = line, .file = "(generated)", .file_line = line};
    for (uint32_t i = 0; i < source->origins.count && origins[i].line <= line; i++) {
        found = origins[i];
    }
    found.file_line += line - found.line;
    return found;
}

void gp_source_explain(const gp_source *source, const char *log, char *out, size_t out_size) {
    size_t used = 0;
    for (const char *at = log; *at && used + 1 < out_size;) {
        uint32_t line = 0;
        bool word_start = at == log || isspace((unsigned char)at[-1]);
        size_t length = word_start ? parse_position(at, &line) : 0;
        if (length > 0) {
            gp_origin origin = locate(source, line);
            (void)snprintf(out + used, out_size - used, "%s:%u", origin.file, origin.file_line);
            used += strlen(out + used);
            at += length;
        } else {
            out[used++] = *at++;
        }
    }
    while (used > 0 && isspace((unsigned char)out[used - 1])) {
        used--;
    }
    out[used] = '\0';
}

void gp_source_free(gp_source *source) {
    free(source->text);
    free(source->origins.items);
    free(source->included.items);
}
