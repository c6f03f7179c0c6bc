/* Storage in committed sparse buffers. NVIDIA's driver maps those so that random accesses cost what
 * they do in CUDA; in ordinary buffers they get several times slower once they span more than 128
 * MiB. Deleting a sparse buffer is slow and can wait for the GPU, so one that grows commits more
 * pages instead. */
#include "gl/table.h"

enum {
    STEP = 1 << 21 /* pages are committed this many bytes at a time: the GPU's large page */
};

static bool is_supported(const gp_driver *driver) {
    return driver->has.sparse_buffers &&
           STEP % gp_max(gp_gl_uint(&driver->gl, GL_SPARSE_BUFFER_PAGE_SIZE_ARB), 1) == 0;
}

/* Only glGetError would tell that a commitment failed, so it takes plenty of free memory. */
static bool has_plenty(const gp_driver *driver, uint64_t size) {
    const uint64_t reserve = UINT64_C(256) << 20;
    uint64_t free_kib = gp_gl_uint(&driver->gl, GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
    return size + reserve <= free_kib * 1024 / 2;
}

static void create(gp_driver *driver, gp_storage *storage, uint64_t room, const char *label) {
    const GladGLContext *gl = &driver->gl;
    gp_storage_free(driver, storage);
    gl->GenBuffers(1, &storage->buffer);
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, storage->buffer);
    gl->BufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)room, NULL,
                      GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    gp_buffer_label(driver, storage->buffer, label);
    storage->room = gp_buffer_query(driver, storage->buffer).size;
}

static void commit(const gp_driver *driver, gp_storage *storage, uint64_t size) {
    const GladGLContext *gl = &driver->gl;
    uint64_t start = gp_round_up(storage->size, STEP);
    uint64_t end = gp_round_up(size, STEP);
    end = end < storage->room ? end : storage->room;
    if (start < end) {
        GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, storage->buffer);
        gl->BufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, (GLintptr)start,
                                    (GLsizeiptr)(end - start), GL_TRUE);
        gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    }
    storage->size = size;
}

void gp_storage_reserve_sparse(gp_driver *driver, gp_storage *storage, uint64_t size, uint64_t room,
                               uint64_t sparse_from, const char *label) {
    if (gp_failed(driver->error) || size <= storage->size) {
        return;
    }
    if (sparse_from != 0 && size >= sparse_from && size <= room && room <= PTRDIFF_MAX &&
        is_supported(driver) && has_plenty(driver, size)) {
        if (storage->room != room) {
            create(driver, storage, room, label);
        }
        if (storage->room == room) {
            commit(driver, storage, size);
            return;
        }
    }
    gp_storage_free(driver, storage);
    gp_storage_reserve(driver, storage, size, label);
}
