#include "host_gl.h"

#include <glad/gl.h>

#include <stdlib.h>
#include <string.h>

static bool is_set(const char *variable) {
    const char *text = getenv(variable);
    return text && *text && strcmp(text, "0") != 0;
}

bool host_gl_wants_es(void) {
    return is_set("GPUPRIM_TEST_ES");
}

bool host_gl_wants_small(void) {
    return is_set("GPUPRIM_TEST_SMALL");
}

gpuprim_limits host_gl_limits(void) {
    return (gpuprim_limits){.shared_size = host_gl_wants_small() ? 16384 : 0};
}

static void GLAD_API_PTR read_through_a_map(GLenum target, GLintptr offset, GLsizeiptr size,
                                            void *out_data) {
    const void *data = glMapBufferRange(target, offset, size, GL_MAP_READ_BIT);
    if (!data) {
        abort();
    }
    memcpy(out_data, data, (size_t)size);
    glUnmapBuffer(target);
}

void host_gl_load(gpuprim_get_proc_address get_proc_address, bool es) {
    if (!es) {
        gladLoadGL(get_proc_address);
        return;
    }
    gladLoadGLES2(get_proc_address);
    glGetBufferSubData = read_through_a_map;
    glBufferStorage = glBufferStorageEXT;
    glQueryCounter = glQueryCounterEXT;
    glGetQueryObjectui64v = glGetQueryObjectui64vEXT;
}

const char *host_gl_version_line(void) {
    return GLAD_GL_ES_VERSION_3_2 ? "#version 320 es\n" : "#version 430\n";
}
