/* The size of the work groups of the library's own kernels. GL does not tell how much shared memory
 * a program has, but it does tell the size of a block. So the kernel's shared variables become the
 * members of one, in a shader of nothing but its declarations. That counts every variable, used or
 * not, and pads a vec3 to 16 bytes. */
#include "recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct text {
    char *start;
    size_t size, room;
} text;

#define PRINT(to, ...)                                                                             \
    ((to)->size += (size_t)snprintf((to)->start + (to)->size, (to)->room - (to)->size, __VA_ARGS__))

static bool starts_with(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0;
}

/* The length of a directive, with the lines that continue it. */
static int directive_length(const char *line) {
    const char *end = line;
    while (*end && (*end != '\n' || end[-1] == '\\')) {
        end++;
    }
    return (int)(end - line);
}

/* The length of a declaration, with its semicolon. A struct's has others inside its braces. */
static int declaration_length(const char *line) {
    const char *end = line + (starts_with(line, "struct ") ? strcspn(line, "}") : 0);
    return (int)(end + strcspn(end, ";") + 1 - line);
}

/* Wraps a declaration in a struct. Its arrays' lengths become constants first, since NVIDIA takes a
 * cast within a struct for a member that has no name. */
static void write_part(text *to, uint32_t part, const char *members) {
    const char *at = members;
    for (uint32_t i = 0; *(at += strcspn(at, "[;")) == '['; i++) {
        at++;
        PRINT(to, "const int LENGTH_%u_%u = int(%.*s);\n", part, i, (int)strcspn(at, "]"), at);
    }
    PRINT(to, "struct Part%u { ", part);
    at = members;
    for (uint32_t i = 0; at[strcspn(at, "[;")] == '['; i++) {
        PRINT(to, "%.*s[LENGTH_%u_%u", (int)strcspn(at, "["), at, part, i);
        at += strcspn(at + 1, "]") + 1;
    }
    PRINT(to, "%.*s };\n#define HAS_PART_%u\n", declaration_length(at), at, part);
}

/* Copies what sizes can depend on, and makes a part of each shared declaration. Returns their
 * number. Extensions are left out, since a posing driver lacks them. */
static uint32_t copy_declarations(const char *source, text *to) {
    uint32_t count = 0;
    for (const char *line = source; *line; line += *line == '\n') {
        const char *first_word = line + strspn(line, " ");
        if (*first_word == '#') {
            const int length = directive_length(line);
            PRINT(to, "%.*s\n", starts_with(first_word, "#extension") ? 0 : length, line);
            line += length;
        } else if (starts_with(first_word, "shared ")) {
            write_part(to, count++, first_word + strlen("shared "));
        } else if (starts_with(line, "const ") || starts_with(line, "struct ") ||
                   starts_with(line, "layout(local_size")) {
            PRINT(to, "%.*s\n", declaration_length(line), line);
        }
        line += strcspn(line, "\n");
    }
    return count;
}

/* Only a last member is used, so the size is right even if a driver trims what follows it. */
static void write_block(text *to, uint32_t parts) {
    PRINT(to, "layout(std430) buffer Parts {\n");
    for (uint32_t i = 0; i < parts; i++) {
        PRINT(to, "#ifdef HAS_PART_%u\nPart%u part%u;\n#endif\n", i, i, i);
    }
    PRINT(to, "uvec4 last_member;\n};\nvoid main() { last_member = uvec4(0u); }\n");
}

static void check_program(GLuint program, const char *name, int name_length) {
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[200];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        recorder_violation("cannot measure %.*s: %s", name_length, name, log);
        return;
    }
    GLint axes[3] = {0}, block_size = 0;
    glGetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, axes);
    glGetProgramResourceiv(program, GL_SHADER_STORAGE_BLOCK, 0, 1, &(GLenum){GL_BUFFER_DATA_SIZE},
                           1, NULL, &block_size);
    const strict_group most = strict_current_rules()->group;
    const strict_group has = {(uint32_t)(axes[0] * axes[1] * axes[2]),
                              (uint32_t)block_size - (uint32_t)sizeof(GLuint[4])};
    if (has.invocations > most.invocations || has.shared_size > most.shared_size) {
        recorder_violation("%.*s has %u invocations and %u bytes of shared memory, but may have %u "
                           "and %u",
                           name_length, name, has.invocations, has.shared_size, most.invocations,
                           most.shared_size);
    }
}

void strict_check_group(GLuint shader) {
    if (strict_current_rules()->group.invocations == 0) {
        return;
    }
    static const char mark[] = "// kernel: "; /* which a host's kernel lacks */
    char *source = recorder_source_of(shader);
    const char *name = strstr(source, mark);
    if (name) {
        text copy = {.room = 16 * strlen(source)};
        copy.start = reallocarray(NULL, copy.room, 1); /* tests never make this fail */
        if (!copy.start) {
            abort();
        }
        write_block(&copy, copy_declarations(source, &copy));
        const GLuint program =
            glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, (const char *[]){copy.start});
        name += strlen(mark);
        check_program(program, name, (int)strcspn(name, "\n"));
        glDeleteProgram(program);
        free(copy.start);
    }
    free(source);
}
