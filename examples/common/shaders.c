#include "shaders.h"

#include "check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_INCLUDES = 32,
    MAX_NAME = 64
};

typedef struct source {
    char *text;
    size_t length;
    const char *included[MAX_INCLUDES];
    int include_count;
} source;

static void append(source *s, const char *text, size_t length) {
    char *grown = realloc(s->text, s->length + length + 1);
    if (!grown) {
        demo_fail("out of memory for a shader's text");
    }
    s->text = grown;
    memcpy(s->text + s->length, text, length);
    s->length += length;
    s->text[s->length] = '\0';
}

static void append_line_directive(source *s, int line, int file_number) {
    char directive[MAX_NAME];
    const int length = snprintf(directive, sizeof directive, "\n#line %d %d\n", line, file_number);
    append(s, directive, (size_t)length);
}

static const char *find_file(const char *name) {
    for (const demo_shader_file *file = demo_shader_files; file->path; file++) {
        if (strcmp(strrchr(file->path, '/') + 1, name) == 0) {
            return file->text;
        }
    }
    demo_fail("no shader file called %s was built into this program", name);
}

/* Each file is included at most once, which also bounds the recursion. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void append_file(source *s, const char *name, const char *preamble) {
    const char *text = find_file(name);
    for (int i = 0; i < s->include_count; i++) {
        if (s->included[i] == text) {
            return;
        }
    }
    if (s->include_count == MAX_INCLUDES) {
        demo_fail("%s: more than %d files are included", name, MAX_INCLUDES);
    }
    const int file_number = s->include_count++;
    s->included[file_number] = text;

    if (preamble) {
        append(s, preamble, strlen(preamble));
    }
    append_line_directive(s, 1, file_number);
    for (int line = 1; *text != '\0'; line++) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        char included[MAX_NAME];
        if (sscanf(text, "#include \"%63[^\"]", included) == 1) {
            append_file(s, included, NULL);
            append_line_directive(s, line + 1, file_number);
        } else {
            append(s, text, length);
        }
        text += length;
    }
}

char *demo_shader_source(const char *file, const char *preamble) {
    source s = {0};
    append_file(&s, file, preamble);
    return s.text;
}

gpuprim_kernel *demo_kernel(gpuprim_context *gp, const demo_kernel_desc *desc) {
    char stem[MAX_NAME];
    (void)snprintf(stem, sizeof stem, "%.*s", (int)strcspn(desc->file, "."), desc->file);
    char *text = demo_shader_source(desc->file, desc->defines);
    const gpuprim_kernel_desc kernel_desc = {.source = text,
                                             .name = desc->name ? desc->name : stem,
                                             .modules = desc->modules,
                                             .module_count = desc->module_count};
    gpuprim_kernel *kernel = NULL;
    demo_check(gp, gpuprim_kernel_create(gp, &kernel_desc, &kernel));
    free(text);
    return kernel;
}

void demo_dispatch(gpuprim_context *gp, const gpuprim_pass *pass) {
    demo_check(gp, gpuprim_dispatch(gp, &(gpuprim_dispatch_desc){.passes = pass, .pass_count = 1}));
}
