/* GL buffer objects. Each function leaves the host's bindings as it found them, but that
 * a query uses the generic storage binding if the host lets the library keep that.
 *
 * Nothing here may use glClearBufferSubData. NVIDIA's can land after a later glBufferSubData, and
 * Mesa's reads its value through the host's pixel-store state. */
#ifndef GPUPRIM_GL_MEMORY_H
#define GPUPRIM_GL_MEMORY_H

#include "gl/driver.h"

/* Bytes of a buffer. */
typedef struct gp_range {
    uint32_t buffer;
    uint64_t offset;
    uint64_t size;
} gp_range;

typedef struct gp_buffer_state {
    bool exists;
    bool locked; /* mapped, and not persistently */
    uint64_t size;
} gp_buffer_state;

gp_buffer_state gp_buffer_query(const gp_driver *driver, uint32_t buffer);

typedef enum gp_usage {
    GP_FOR_KERNELS,
    GP_FOR_UPLOADS,
    GP_FOR_DOWNLOADS
} gp_usage;

/* 0 after reporting. */
uint32_t gp_buffer_allocate(gp_driver *driver, uint64_t size, const void *data, gp_usage usage,
                            const char *label);
void gp_buffer_label(const gp_driver *driver, uint32_t buffer, const char *label);
void gp_buffer_delete(const gp_driver *driver, uint32_t buffer);

/* First waits, on the GPU, for shaders' writes. */
void gp_buffer_copy(const gp_driver *driver, gp_range from, uint32_t to, uint64_t to_offset);

/* These do not. On NVIDIA a write can also overtake earlier writes and copies to the buffer, so it
 * is only for one that is new, or that the GPU only reads. */
void gp_buffer_write(const gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                     const void *data);

/* Reports a reset that has spoilt the data. */
void gp_buffer_read(gp_driver *driver, uint32_t buffer, uint64_t size, void *out_data);

/* A buffer of the library's that can grow. All zeros before the first reserve. */
typedef struct gp_storage {
    uint32_t buffer;
    uint64_t size;
    bool sparse;
} gp_storage;

/* Full of junk, or all zeros after reporting. */
gp_storage gp_storage_allocate(gp_driver *driver, uint64_t size, const char *label);

/* sparse.c: the same for storage that is read at random and never mapped. It is an ordinary buffer
 * if the driver has no sparse ones, or too little memory. */
gp_storage gp_storage_allocate_sparse(gp_driver *driver, uint64_t size, const char *label);

/* Grows the storage if it is smaller than `size`, which changes its name and keeps its contents.
 * New bytes are junk. On failure the storage is as it was. */
void gp_storage_reserve(gp_driver *driver, gp_storage *storage, uint64_t size, const char *label);

/* Puts a new buffer in the storage's place, carrying over the first `kept` bytes. */
void gp_storage_replace(const gp_driver *driver, gp_storage *storage, gp_storage next,
                        uint64_t kept);
void gp_storage_free(const gp_driver *driver, gp_storage *storage);

#endif
