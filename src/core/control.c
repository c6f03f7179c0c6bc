#include "core/control.h"

#include "core/memory.h"
#include "core/staging.h"

void gp_control_resize(gp_call *call, uint32_t half_words) {
    gpuprim_context *gp = call->gp;
    uint64_t size = 4 * (GP_CONTROL_HEADER_WORDS + 2 * gp_round_up(half_words, 32));
    gp_storage next = {.buffer = gp_buffer_allocate_zeros(call, size, "gpuprim control"),
                       .size = size};
    if (next.buffer != 0) {
        const uint32_t junk = 0xCDCDCDCDu;
        gp_buffer_write(gp, next.buffer, sizeof junk * GP_CONTROL_JUNK, sizeof junk, &junk);
        gp_storage_replace(gp, &gp->control, next, sizeof(uint32_t));
    }
}

uint64_t gp_zeroed_size(const gpuprim_context *gp) {
    return gp->control.size - UINT64_C(4) * GP_CONTROL_HEADER_WORDS;
}

void gp_control_spread(const gpuprim_context *gp, uint32_t word, uint32_t buffer, uint64_t size) {
    gp_buffer_copy(gp, (gp_range){gp->control.buffer, UINT64_C(4) * word, 4}, buffer, 0);
    for (uint64_t done = 4; done < size; done *= 2) {
        uint64_t more = size - done < done ? size - done : done;
        gp_buffer_copy(gp, (gp_range){buffer, 0, more}, buffer, done);
    }
}

uint32_t gp_control_read(gp_call *call, uint32_t word) {
    uint32_t value = 0;
    gp_download(call, call->gp->control.buffer, sizeof value * word, sizeof value, &value);
    return gp_ok(call) ? value : 0;
}
