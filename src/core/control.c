#include "core/control.h"

#include "gl/memory.h"
#include "gl/staging.h"

#include <stdlib.h>

enum {
    LEAST_POOL_WORDS = 1 << 16, /* so that a copy serves many calls */
    LINE_WORDS = 32             /* calls share no cache line */
};

static uint32_t least_pool_words(const gpuprim_context *gp) {
    return gp_min(LEAST_POOL_WORDS, (uint32_t)(gp->device.limits.block_size / 8));
}

static void resize(gp_call *call, uint32_t pool_words) {
    gpuprim_context *gp = call->gp;
    uint64_t size = 4 * (GP_CONTROL_HEADER_WORDS + UINT64_C(2) * pool_words);
    uint32_t *words = calloc(1, (size_t)size);
    if (!words) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory");
        return;
    }
    words[GP_CONTROL_JUNK] = 0xCDCDCDCDu;
    gp_storage next = {
        .buffer = gp_buffer_allocate(call, size, words, GL_DYNAMIC_COPY, "gpuprim control"),
        .size = size};
    free(words);
    if (next.buffer != 0) {
        gp_storage_replace(gp, &gp->control.storage, next, sizeof(uint32_t));
        gp->control.pool_words = pool_words;
        gp->control.used_words = 0;
    }
}

void gp_control_reserve(gp_call *call, uint32_t words) {
    if (words > call->gp->control.pool_words) {
        resize(call, 2 * (uint32_t)gp_round_up(words, LINE_WORDS));
    }
}

void gp_control_shrink(gp_call *call) {
    if (call->gp->control.pool_words != least_pool_words(call->gp)) {
        resize(call, least_pool_words(call->gp));
    }
}

uint64_t gp_control_growth(const gpuprim_context *gp) {
    return UINT64_C(8) * (gp->control.pool_words - least_pool_words(gp));
}

uint32_t gp_control_take(gpuprim_context *gp, uint32_t words) {
    gp_control *control = &gp->control;
    if (control->used_words + words > control->pool_words) {
        uint64_t pool = UINT64_C(4) * GP_CONTROL_HEADER_WORDS;
        uint64_t size = UINT64_C(4) * control->pool_words;
        GLuint buffer = control->storage.buffer;
        gp_buffer_copy(gp, (gp_range){buffer, pool + size, size}, buffer, pool);
        control->used_words = 0;
    }
    uint32_t first = control->used_words;
    control->used_words += (uint32_t)gp_round_up(words, LINE_WORDS);
    return first;
}

void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size) {
    gp_buffer_copy(gp, (gp_range){gp->control.storage.buffer, UINT64_C(4) * word, 4}, buffer, 0);
    for (uint64_t done = 4; done < size; done *= 2) {
        uint64_t more = size - done < done ? size - done : done;
        gp_buffer_copy(gp, (gp_range){buffer, 0, more}, buffer, done);
    }
}

uint32_t gp_control_read(gp_call *call, uint32_t word) {
    uint32_t value = 0;
    gp_download(call, call->gp->control.storage.buffer, sizeof value * word, sizeof value, &value);
    return gp_ok(call) ? value : 0;
}
