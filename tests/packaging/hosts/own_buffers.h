/* Buffers through the host's own loader. Include the loader first; define GL if it uses a table. */
#ifndef GPUPRIM_TESTS_OWN_BUFFERS_H
#define GPUPRIM_TESTS_OWN_BUFFERS_H

#include "workload.h"

#ifndef GL
#define GL(function) gl##function
#endif

static uint32_t make_own_buffer(const void *data, size_t size) {
    GLuint buffer = 0;
    GL(GenBuffers)(1, &buffer);
    GL(BindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(BufferData)(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    return buffer;
}

static bool read_own_buffer(uint32_t buffer, void *out_data, size_t size) {
    GL(BindBuffer)(GL_ARRAY_BUFFER, buffer);
    GL(GetBufferSubData)(GL_ARRAY_BUFFER, 0, (GLsizeiptr)size, out_data);
    return GL(GetError)() == GL_NO_ERROR;
}

static const host_buffers own_buffers = {make_own_buffer, read_own_buffer};

#endif
