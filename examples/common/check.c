#include "check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void demo_fail(const char *format, ...) {
    (void)fflush(stdout);
    (void)fputs("error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(stderr, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stderr);
    /* exit() would run the driver's exit handlers, which may not cope with a busy context. */
    _Exit(EXIT_FAILURE);
}

void demo_check(const gpuprim_context *gp, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        demo_fail("%s", gpuprim_error_message(gp));
    }
}

void *demo_array(size_t items, size_t item_size) {
    void *memory = calloc(items ? items : 1, item_size);
    if (!memory) {
        demo_fail("out of memory for %zu items of %zu bytes", items, item_size);
    }
    return memory;
}

uint32_t demo_buffer(gpuprim_context *gp, const char *name, size_t size, const void *data) {
    const gpuprim_buffer_desc desc = {.size = size, .data = data, .name = name};
    uint32_t buffer = 0;
    demo_check(gp, gpuprim_buffer_create(gp, &desc, &buffer));
    return buffer;
}

void demo_destroy_buffers(gpuprim_context *gp, const uint32_t *buffers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        gpuprim_buffer_destroy(gp, buffers[i]);
    }
}

void demo_download(gpuprim_context *gp, uint32_t buffer, size_t size, void *out_data) {
    const gpuprim_download_desc desc = {.buffer = buffer, .size = size, .out_data = out_data};
    demo_check(gp, gpuprim_buffer_download(gp, &desc));
}
