/* On some drivers a sparse buffer is faster to read at random than the host's buffer (see
 * gl/sparse.c). There it can pay to copy a large array to a sparse buffer first. */
#include "array/steps.h"

enum {
    BYTES_A_READ = 128 /* copying this many bytes costs less than one slow read wastes */
};

gp_view gp_copy_for_random_reads(gp_call *call, gp_view view, gp_count count, gp_count reads) {
    const uint32_t slow_size = gp_device_of(call)->tuning.copied_reads_from;
    if (!gp_ok(call) || slow_size == 0) {
        return (gp_view){0};
    }
    const uint32_t least = gp_ceil_div(slow_size, view.stride);
    const uint32_t most = gp_saturate((uint64_t)reads.max * BYTES_A_READ / view.stride);
    const bool pays = gp_min(count.max, most) >= least && gp_is_within(call, &count.max, most);
    const float items_a_read = (float)BYTES_A_READ / (float)view.stride;
    return pays ? gp_copy_to_sparse(call, view, count, reads, items_a_read) : (gp_view){0};
}
