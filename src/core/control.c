/* Each call takes its zeroed words from the next unused part of a pool. When the pool runs out, it
 * is cleared by a buffer copy from the zeros that follow it. A kernel would not do, because
 * conditional rendering can drop a dispatch, but not a copy. */
#include "core/control.h"

#include "core/context.h"
#include "gl/staging.h"

#include <stdlib.h>

enum {
    HEADER_WORDS = GP_CONTROL_HEADER_WORDS,
    LEAST_POOL_WORDS = 1 << 18, /* so that one clearing serves many calls */
    LINE_WORDS = 32             /* a cache line, so that no two calls share one */
};

static gp_range words_of(uint32_t buffer, uint32_t first, uint32_t count) {
    return (gp_range){buffer, UINT64_C(4) * first, UINT64_C(4) * count};
}

gp_range gp_control_words(const gpuprim_context *gp, uint32_t first, uint32_t count) {
    return words_of(gp->control.storage.buffer, first, count);
}

static uint32_t least_pool_words(const gpuprim_context *gp) {
    return gp_min(LEAST_POOL_WORDS, (uint32_t)(gp->device.limits.block_size / 8));
}

static void resize(gpuprim_context *gp, uint32_t pool_words) {
    size_t word_count = HEADER_WORDS + (size_t)2 * pool_words;
    uint32_t *words = gp_allocate(&gp->error, word_count, sizeof *words);
    if (!words) {
        return;
    }
    words[GP_CONTROL_JUNK] = 0xCDCDCDCDu;
    gp_storage next = {.size = word_count * sizeof *words};
    next.buffer =
        gp_buffer_allocate(gp->driver, next.size, words, GP_FOR_KERNELS, "gpuprim control");
    free(words);
    if (next.buffer != 0) {
        gp_storage_replace(gp->driver, &gp->control.storage, next,
                           sizeof(uint32_t) * (GP_CONTROL_FAULTS + 1));
        gp->control.pool_words = pool_words;
        gp->control.used_words = 0;
    }
}

void gp_control_reserve(gp_call *call) {
    if (call->zeroed_peak > call->gp->control.pool_words) {
        resize(call->gp, 2 * (uint32_t)gp_round_up(call->zeroed_peak, LINE_WORDS));
    }
}

void gp_control_shrink(gp_call *call) {
    if (call->gp->control.pool_words != least_pool_words(call->gp)) {
        resize(call->gp, least_pool_words(call->gp));
    }
}

void gp_control_free(gpuprim_context *gp) {
    gp_storage_free(gp->driver, &gp->control.storage);
}

uint64_t gp_control_growth(const gpuprim_context *gp) {
    return UINT64_C(8) * (gp->control.pool_words - least_pool_words(gp));
}

uint32_t gp_zeroed(gp_call *call, uint32_t words) {
    uint32_t first = call->zeroed_words;
    call->zeroed_words += words;
    call->zeroed_peak = gp_max(call->zeroed_peak, call->zeroed_words);
    return first;
}

gp_count gp_take_latch(gp_call *call, uint32_t max) {
    gp_count count = {.max = max,
                      .latch = (call->latches_taken++ % GP_LATCHES + 1) * GP_LATCH_WORDS};
    gp_latch *latch = gp_list_add(&call->gp->error, &call->latches, sizeof *latch);
    if (latch) {
        *latch = (gp_latch){.count = count};
    }
    return count;
}

gp_latch *gp_control_latch_of(gp_call *call, gp_count count) {
    gp_latch *latch = (gp_latch *)call->latches.items + call->latches.count - 1;
    while (latch->count.latch != count.latch % GP_LATCH_FLOOR) {
        latch--;
    }
    return latch;
}

gp_range gp_control_dispatch(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups) {
    gp_latch *latch = gp_control_latch_of(call, count);
    for (uint32_t i = 0; i < GP_MAX_DISPATCHES; i++) {
        if (i == latch->dispatch_count) {
            latch->dispatches[i].tile = tile;
            latch->dispatches[i].max_groups = max_groups;
            latch->dispatch_count++;
        }
        if (latch->dispatches[i].tile == tile && latch->dispatches[i].max_groups == max_groups) {
            return words_of(GP_CONTROL_BUFFER, GP_LATCH_DISPATCH(latch->count.latch, i), 3);
        }
    }
    return (gp_range){0};
}

gp_range gp_control_count_block(gp_count count) {
    return words_of(GP_CONTROL_BUFFER, count.latch, 4);
}

gp_turn gp_control_take_turn(gp_call *call) {
    const gpuprim_context *gp = call->gp;
    gp_control *control = &call->gp->control;
    if (control->used_words + call->zeroed_words > control->pool_words) {
        gp_range pool = gp_control_words(gp, HEADER_WORDS, control->pool_words);
        gp_range zeros =
            gp_control_words(gp, HEADER_WORDS + control->pool_words, control->pool_words);
        gp_buffer_copy(gp->driver, zeros, pool.buffer, pool.offset);
        control->used_words = 0;
    }
    control->turn += 2;
    gp_turn turn = {control->turn, control->used_words};
    control->used_words += (uint32_t)gp_round_up(call->zeroed_words, LINE_WORDS);
    return turn;
}

gp_range gp_control_settle(const gpuprim_context *gp, gp_range range) {
    range.buffer = gp->control.storage.buffer;
    return range.size != 0 ? range : gp_control_words(gp, 0, HEADER_WORDS + gp->control.pool_words);
}

void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size) {
    gp_buffer_copy(gp->driver, gp_control_words(gp, word, 1), buffer, 0);
    for (uint64_t done = 4; done < size; done *= 2) {
        uint64_t more = size - done < done ? size - done : done;
        gp_buffer_copy(gp->driver, (gp_range){buffer, 0, more}, buffer, done);
    }
}

void gp_control_clear(const gpuprim_context *gp, uint32_t word) {
    gp_range target = gp_control_words(gp, word, 1);
    gp_buffer_copy(gp->driver, gp_control_words(gp, GP_CONTROL_ZEROS, 1), target.buffer,
                   target.offset);
}

uint32_t gp_control_read(gp_call *call, uint32_t word) {
    uint32_t value = 0;
    gp_range from = gp_control_words(call->gp, word, 1);
    gp_download(call->gp->driver, from.buffer, from.offset, from.size, &value);
    return gp_ok(call) ? value : 0;
}

bool gp_control_wants_more(gp_call *call) {
    uint32_t answer = gp_control_read(call, GP_CONTROL_MORE) - call->gp->control.turn;
    if (answer > 1) {
        gp_fail(call, GPUPRIM_ERROR_STATE,
                "the GPU did not run the call: conditional rendering is active, or "
                "GPUPRIM_FAULT_SUBGROUP_WIDTH is set");
    }
    return gp_ok(call) && answer == 1;
}
