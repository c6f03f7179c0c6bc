/* A demo that cannot go on says why in one line and exits. */
#ifndef GPUPRIM_EXAMPLES_CHECK_H
#define GPUPRIM_EXAMPLES_CHECK_H

#include "printf_like.h"

#include <gpuprim/core.h>

PRINTF_LIKE(1) _Noreturn void demo_fail(const char *format, ...);

/* Fails with the library's message unless the status is GPUPRIM_OK. */
void demo_check(const gpuprim_context *gp, gpuprim_status status);

/* Returns zeroed memory, which the caller frees. It ends the program rather than return null. */
void *demo_array(size_t items, size_t item_size);

/* Creates a buffer, zeroed if `data` is null. Free it with gpuprim_buffer_destroy. */
uint32_t demo_buffer(gpuprim_context *gp, const char *name, size_t size, const void *data);

void demo_destroy_buffers(gpuprim_context *gp, const uint32_t *buffers, size_t count);

/* Waits for the GPU, and copies the first `size` bytes of a buffer. */
void demo_download(gpuprim_context *gp, uint32_t buffer, size_t size, void *out_data);

#endif
