/* Storage in committed sparse buffers. NVIDIA's driver maps those so that random accesses cost what
 * they do in CUDA; in ordinary buffers they get several times slower once they span more than 128
 * MiB. Deleting a sparse buffer is slow and can wait for the GPU, so one that grows commits more
 * pages instead. */
#include "gl/host_state.h"
#include "gl/memory.h"

enum {
    STEP = 1 << 21 /* pages are committed this many bytes at a time: the GPU's large page */
};

static bool is_supported(const gpuprim_context *gp) {
    const GladGLContext *gl = &gp->gl;
    return gl->ARB_buffer_storage && gl->ARB_sparse_buffer && gl->NVX_gpu_memory_info &&
           STEP % gp_max(gp_gl_uint(gl, GL_SPARSE_BUFFER_PAGE_SIZE_ARB), 1) == 0;
}

/* Only glGetError would tell that a commitment failed, so it takes plenty of free memory. */
static bool has_plenty(const gpuprim_context *gp, uint64_t size) {
    const uint64_t reserve = UINT64_C(256) << 20;
    uint64_t free_kib = gp_gl_uint(&gp->gl, GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX);
    return size + reserve <= free_kib * 1024 / 2;
}

static void create(gpuprim_context *gp, gp_storage *storage, uint64_t room, const char *label) {
    const GladGLContext *gl = &gp->gl;
    gp_storage_free(gp, storage);
    gl->GenBuffers(1, &storage->buffer);
    GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, storage->buffer);
    gl->BufferStorage(GL_COPY_WRITE_BUFFER, (GLsizeiptr)room, NULL,
                      GL_SPARSE_STORAGE_BIT_ARB | GL_DYNAMIC_STORAGE_BIT);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
    gp_buffer_label(gp, storage->buffer, label);
    storage->room = gp_buffer_query(gp, storage->buffer).size;
}

static void commit(const gpuprim_context *gp, gp_storage *storage, uint64_t size) {
    const GladGLContext *gl = &gp->gl;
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

void gp_storage_reserve_sparse(gp_call *call, gp_storage *storage, uint64_t size, uint64_t room,
                               const char *label) {
    gpuprim_context *gp = call->gp;
    if (!gp_ok(call) || size <= storage->size) {
        return;
    }
    uint32_t from = gp->device.tuning.sparse_from;
    if (from != 0 && size >= from && size <= room && room <= PTRDIFF_MAX && is_supported(gp) &&
        has_plenty(gp, size)) {
        if (storage->room != room) {
            create(gp, storage, room, label);
        }
        if (storage->room == room) {
            commit(gp, storage, size);
            return;
        }
    }
    gp_storage_free(gp, storage);
    gp_storage_reserve(call, storage, size, label);
}
