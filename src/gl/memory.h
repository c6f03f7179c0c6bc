/* GL buffer objects. Each function leaves the host's bindings as it found them, except that with
 * skip_state_restore, gp_buffer_query clears the generic storage binding.
 *
 * Nothing here may use glClearBufferSubData. NVIDIA's can land after a later glBufferSubData, and
 * Mesa's reads its value through the host's pixel-store state. */
#ifndef GPUPRIM_GL_MEMORY_H
#define GPUPRIM_GL_MEMORY_H

#include "gl/driver.h"

/* A range of a buffer, in bytes. */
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

/* Returns the buffer, or 0 after reporting an error. */
uint32_t gp_buffer_allocate(gp_driver *driver, uint64_t size, const void *data, gp_usage usage,
                            const char *label);
void gp_buffer_label(const gp_driver *driver, uint32_t buffer, const char *label);
void gp_buffer_delete(const gp_driver *driver, uint32_t buffer);

/* A barrier comes first, so the copy sees what earlier shaders wrote. */
void gp_buffer_copy(const gp_driver *driver, gp_range from, uint32_t to, uint64_t to_offset);

/* A write or a read has no such barrier. On NVIDIA a write can also overtake earlier writes and
 * copies to the buffer, so use it only on a buffer that is new, or that the GPU only reads. */
void gp_buffer_write(const gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                     const void *data);

/* Reports an error if a GPU reset has spoilt the data. */
void gp_buffer_read(gp_driver *driver, uint32_t buffer, uint64_t size, void *out_data);

/* A buffer of the library's that can grow. All zeros before the first reserve. */
typedef struct gp_storage {
    uint32_t buffer;
    uint64_t size;
    bool sparse;
} gp_storage;

/* The contents are undefined. Returns a zeroed struct after reporting an error. */
gp_storage gp_storage_allocate(gp_driver *driver, uint64_t size, const char *label);

/* Like gp_storage_allocate, for storage that is read at random and never mapped: see sparse.c. It
 * falls back to an ordinary buffer if the driver has no sparse ones, or too little memory. */
gp_storage gp_storage_allocate_sparse(gp_driver *driver, uint64_t size, const char *label);

/* Grows the storage if it is smaller than `size`, which gives it a new GL buffer with the same
 * contents. The added bytes are undefined. On failure the storage is unchanged. */
void gp_storage_reserve(gp_driver *driver, gp_storage *storage, uint64_t size, const char *label);

/* Puts a new buffer in the storage's place, carrying over the first `kept` bytes. */
void gp_storage_replace(const gp_driver *driver, gp_storage *storage, gp_storage next,
                        uint64_t kept);
void gp_storage_free(const gp_driver *driver, gp_storage *storage);

#endif
