/* Where scratch is faster to reach at random than the host's buffers (see gl/sparse.c), a large
 * array is worth copying there first. */
#include "array/steps.h"

enum {
    BYTES_A_READ = 128 /* copying this much costs less than one slow read loses */
};

gp_view gp_copy_for_random_reads(gp_call *call, gp_view view, gp_count count, uint32_t reads) {
    uint32_t from = gp_device_of(call)->tuning.copied_reads_from;
    if (from == 0 || !gp_ok(call) || count.max == 0) {
        return (gp_view){0};
    }
    uint64_t most = (uint64_t)reads * BYTES_A_READ / view.stride;
    if (gp_preparing(call) && count.max > most) {
        count.max = (uint32_t)most;
    }
    if (count.max > most || (uint64_t)count.max * view.stride < from) {
        return (gp_view){0};
    }
    gp_view copy = gp_scratch(call, count.max, view.item_size);
    gp_copy(call, view, copy, count);
    return copy;
}
