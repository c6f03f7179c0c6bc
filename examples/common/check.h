/* A demo that cannot go on says why in one line and exits. */
#ifndef GPUPRIM_EXAMPLES_CHECK_H
#define GPUPRIM_EXAMPLES_CHECK_H

#include "printf_like.h"

#include <gpuprim/core.h>

PRINTF_LIKE(1) _Noreturn void demo_fail(const char *format, ...);

/* Fails with the library's message unless the status is GPUPRIM_OK. */
void demo_check(const gpuprim_context *gp, gpuprim_status status);

/* Zeroed memory for free(); never null. */
void *demo_array(size_t items, size_t item_size);

/* A buffer for gpuprim_buffer_destroy. Null data gives zeros. */
uint32_t demo_buffer(gpuprim_context *gp, const char *name, size_t size, const void *data);

void demo_destroy_buffers(gpuprim_context *gp, const uint32_t *buffers, size_t count);

/* Blocks. Copies the start of a buffer. */
void demo_download(gpuprim_context *gp, uint32_t buffer, size_t size, void *out_data);

#endif
