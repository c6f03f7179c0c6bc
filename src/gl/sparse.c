/* Storage in committed sparse buffers. On NVIDIA, random accesses to these cost what they do in
 * CUDA, while in ordinary buffers they get several times slower beyond a span of 128 MiB. The same
 * driver can take away all of a sparse buffer's pages, with no error: see core/sparse.c. */
#include "gl/table.h"

/* A failed commitment shows only in glGetError, which is the host's, so require a wide margin. */
static bool has_plenty(const gp_driver *driver, uint64_t size) {
    const uint64_t reserve = UINT64_C(256) << 20;
    uint64_t free_kib = gp_gl_uint(&driver->gl, GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
    return size + reserve <= free_kib * 1024 / 2;
}

gp_storage gp_storage_allocate_sparse(gp_driver *driver, uint64_t size, const char *label) {
    const GladGLContext *gl = &driver->gl;
    if (gp_failed(driver->error) || !driver->has.sparse_buffers || !has_plenty(driver, size)) {
        return gp_storage_allocate(driver, size, label);
    }
    gp_storage storage = {.size = size, .sparse = true};
    gl->GenBuffers(1, &storage.buffer);
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, storage.buffer);
    gl->BufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL,
                      GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
    bool allocated = gp_buffer_parameter(gl, GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE) == size;
    if (allocated) {
        gl->BufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)size, GL_TRUE);
        gp_buffer_label(driver, storage.buffer, label);
    }
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    if (!allocated) {
        gp_storage_free(driver, &storage);
        return gp_storage_allocate(driver, size, label);
    }
    return storage;
}
