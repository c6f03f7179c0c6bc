/* What a case takes from the runner: contexts, memory and buffers. */
#include "runner.h"

#include <stdlib.h>
#include <string.h>

void bench_fail(const char *message) {
    (void)fprintf(stderr, "gpuprim-bench: %s\n", message);
    exit(2);
}

void bench_check(gpuprim_context *gp, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        bench_fail(gpuprim_error_message(gp));
    }
}

bool bench_wants(bench *b, const char *name) {
    return report_wants(&b->report, name);
}

gpuprim_context *bench_context(bench *b, const char *name) {
    return strncmp(name, "portable/", strlen("portable/")) == 0 ? b->portable : b->gp;
}

const char *bench_data_path(bench *b, const char *name, const char *file) {
    (void)b;
    return report_data_path(name, file);
}

void *bench_array(bench *b, size_t items, size_t item_size) {
    if (b->array_count == sizeof b->arrays / sizeof *b->arrays) {
        bench_fail("a case takes too many arrays");
    }
    return b->arrays[b->array_count++] = allocate_or_exit(items, item_size);
}

uint32_t bench_buffer(bench *b, const void *data, size_t size) {
    if (b->buffer_count == sizeof b->buffers / sizeof *b->buffers) {
        bench_fail("a case takes too many buffers");
    }
    bench_owned_buffer *buffer = &b->buffers[b->buffer_count++];
    *buffer = (bench_owned_buffer){.size = size, .is_output = !data};
    const gpuprim_buffer_desc desc = {.size = size, .data = data};
    bench_check(b->gp, gpuprim_buffer_create(b->gp, &desc, &buffer->name));
    return buffer->name;
}

void *bench_download_rows(bench *b, uint32_t buffer, size_t row_size, size_t pitch, size_t count) {
    char *rows = bench_array(b, count, row_size);
    b->downloads++;
    for (size_t i = 0; i < count && b->downloads != b->blanked; i++) {
        const gpuprim_download_desc desc = {.buffer = buffer,
                                            .offset = i * pitch,
                                            .size = row_size,
                                            .out_data = rows + i * row_size};
        bench_check(b->gp, gpuprim_buffer_download(b->gp, &desc));
    }
    return rows;
}

void *bench_download(bench *b, uint32_t buffer, size_t size) {
    return bench_download_rows(b, buffer, size, 0, 1);
}

void bench_free_after(bench *b, uint32_t array_count, uint32_t buffer_count) {
    while (b->array_count > array_count) {
        free(b->arrays[--b->array_count]);
    }
    while (b->buffer_count > buffer_count) {
        gpuprim_buffer_destroy(b->gp, b->buffers[--b->buffer_count].name);
    }
}

void bench_skip(bench *b, const char *name, const char *why) {
    printf("%-40s skipped: %s\n", name, why);
    bench_free_after(b, 0, 0);
}

bool bench_fits(bench *b, const char *name, size_t size) {
    gpuprim_info info;
    bench_check(b->gp, gpuprim_get_info(b->gp, &info));
    if (size > info.limits.block_size) {
        bench_skip(b, name, "larger than this device's storage blocks");
    }
    return size <= info.limits.block_size;
}
