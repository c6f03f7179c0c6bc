/* The GL objects that the library makes: counted, forbidden in steady state, and made to fail on
 * request. */
#include "recorder.h"

#include "host_gl.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t live_objects;

static struct {
    bool armed, happened;
    strict_failure kind;
    uint32_t successes;
} injection;

uint32_t strict_live_objects(void) {
    return live_objects;
}

void strict_inject(strict_failure kind, uint32_t successes) {
    injection.armed = true;
    injection.happened = false;
    injection.kind = kind;
    injection.successes = successes;
}

bool strict_end_injection(void) {
    injection.armed = false;
    return injection.happened;
}

static bool must_fail(strict_failure kind) {
    if (!injection.armed || injection.kind != kind || injection.successes-- > 0) {
        return false;
    }
    injection.armed = false;
    injection.happened = true;
    return true;
}

/* ---- Buffers, queries and fences ---- */

static void GLAD_API_PTR wrap_GenBuffers(GLsizei count, GLuint *buffers) {
    recorder_unsteady("an allocation (glGenBuffers)");
    glGenBuffers(count, buffers);
    for (GLsizei i = 0; i < count; i++) {
        recorder_reset_buffer(buffers[i], true);
        live_objects++;
    }
}

static void GLAD_API_PTR wrap_DeleteBuffers(GLsizei count, const GLuint *buffers) {
    for (GLsizei i = 0; i < count; i++) {
        if (buffers[i] != 0) {
            live_objects -= recorder_reset_buffer(buffers[i], false);
            recorder_unbind(buffers[i]);
        }
    }
    glDeleteBuffers(count, buffers);
}

/* A buffer that a driver could not allocate has size 0. */
static void GLAD_API_PTR wrap_BufferData(GLenum target, GLsizeiptr size, const void *data,
                                         GLenum usage) {
    recorder_unsteady("an allocation (glBufferData)");
    glBufferData(target, size > 0 && must_fail(STRICT_FAIL_ALLOCATION) ? 0 : size, data, usage);
}

static void GLAD_API_PTR wrap_BufferStorage(GLenum target, GLsizeiptr size, const void *data,
                                            GLbitfield flags) {
    recorder_unsteady("an allocation (glBufferStorage)");
    if (!must_fail(STRICT_FAIL_ALLOCATION)) {
        glBufferStorage(target, size, data, flags);
    }
}

static void GLAD_API_PTR wrap_GenQueries(GLsizei count, GLuint *queries) {
    recorder_unsteady("an allocation (glGenQueries)");
    live_objects += (uint32_t)count;
    glGenQueries(count, queries);
}

static void GLAD_API_PTR wrap_DeleteQueries(GLsizei count, const GLuint *queries) {
    for (GLsizei i = 0; i < count; i++) {
        live_objects -= queries[i] != 0;
    }
    glDeleteQueries(count, queries);
}

static void GLAD_API_PTR wrap_GenVertexArrays(GLsizei count, GLuint *arrays) {
    live_objects += (uint32_t)count;
    glGenVertexArrays(count, arrays);
}

static void GLAD_API_PTR wrap_DeleteVertexArrays(GLsizei count, const GLuint *arrays) {
    live_objects -= (uint32_t)count;
    glDeleteVertexArrays(count, arrays);
}

/* A fence cannot be reused, so making one is allowed in steady state. */
static GLsync GLAD_API_PTR wrap_FenceSync(GLenum condition, GLbitfield flags) {
    GLsync fence = glFenceSync(condition, flags);
    recorder_saw_fence(fence);
    live_objects++;
    return fence;
}

static void GLAD_API_PTR wrap_DeleteSync(GLsync fence) {
    recorder_forget_fence(fence);
    live_objects -= fence != NULL;
    glDeleteSync(fence);
}

/* ---- Shaders ---- */

static GLuint GLAD_API_PTR wrap_CreateShader(GLenum type) {
    live_objects++;
    return glCreateShader(type);
}

static void GLAD_API_PTR wrap_DeleteShader(GLuint shader) {
    live_objects -= shader != 0;
    glDeleteShader(shader);
}

static GLuint GLAD_API_PTR wrap_CreateProgram(void) {
    live_objects++;
    return glCreateProgram();
}

static void GLAD_API_PTR wrap_DeleteProgram(GLuint program) {
    live_objects -= program != 0;
    glDeleteProgram(program);
}

static void compile_instead(GLuint shader, const char *source) {
    glShaderSource(shader, 2, (const char *[]){host_gl_version_line(), source}, NULL);
    glCompileShader(shader);
}

static void GLAD_API_PTR wrap_CompileShader(GLuint shader) {
    recorder_unsteady("a compile");
    if (must_fail(STRICT_FAIL_COMPILE)) {
        compile_instead(shader, "#error injected\n");
    } else {
        strict_check_group(shader);
        glCompileShader(shader);
    }
}

char *recorder_source_of(GLuint shader) {
    GLint size = 0;
    glGetShaderiv(shader, GL_SHADER_SOURCE_LENGTH, &size);
    char *source = reallocarray(NULL, (size_t)size + 1, 1); /* tests never make this fail */
    if (!source) {
        abort();
    }
    *source = '\0';
    glGetShaderSource(shader, size + 1, NULL, source);
    return source;
}

/* The file is named by the text's FNV-1a hash, so that all test programs can share one folder. */
void strict_save_source(GLuint shader) {
    const char *folder = getenv("GPUPRIM_TEST_SHADER_DIR");
    if (!folder || !*folder) {
        return;
    }
    char *source = recorder_source_of(shader);
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (const char *c = source; *c; c++) {
        hash = (hash ^ (unsigned char)*c) * UINT64_C(0x100000001B3);
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".comp", folder, hash);
    FILE *file = fopen(path, "w");
    if (!file || fputs(source, file) < 0 || fclose(file) != 0) {
        recorder_violation("cannot write %s", path);
    }
    free(source);
}

static void GLAD_API_PTR wrap_LinkProgram(GLuint program) {
    recorder_unsteady("a link");
    GLuint shader = 0;
    glGetAttachedShaders(program, 1, NULL, &shader);
    if (must_fail(STRICT_FAIL_LINK)) {
        compile_instead(shader, "layout(local_size_x = 1) in;\n"
                                "void injected();\nvoid main() { injected(); }\n");
    }
    glLinkProgram(program);

    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked) {
        strict_save_source(shader);
    }
}

const recorder_hook recorder_object_hooks[] = {RECORDER_HOOK(GenBuffers),
                                               RECORDER_HOOK(DeleteBuffers),
                                               RECORDER_HOOK(BufferData),
                                               RECORDER_HOOK(BufferStorage),
                                               RECORDER_HOOK(GenQueries),
                                               RECORDER_HOOK(DeleteQueries),
                                               RECORDER_HOOK(FenceSync),
                                               RECORDER_HOOK(DeleteSync),
                                               RECORDER_HOOK(CreateShader),
                                               RECORDER_HOOK(DeleteShader),
                                               RECORDER_HOOK(CreateProgram),
                                               RECORDER_HOOK(DeleteProgram),
                                               RECORDER_HOOK(CompileShader),
                                               RECORDER_HOOK(LinkProgram),
                                               RECORDER_HOOK(GenVertexArrays),
                                               RECORDER_HOOK(DeleteVertexArrays),
                                               {NULL, NULL}};
