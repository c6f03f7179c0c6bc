/* Runs the kernels that sort whole tiles in shared memory. */
#include "array/sort/steps.h"

void gp_sort_tiles(gp_call *call, const gp_pass *pass, gp_array_sort_tile_sort_part *part) {
    part->retries = gp_scratch(call, UINT64_C(2) * gp_ceil_div(pass->count.max, pass->tile), 4);
    part->retry_count = gp_zeroed(call, 1);
    gp_run(call, pass);
}

void gp_retry_tiles(gp_call *call, gp_pass *pass, gp_array_sort_tile_sort_part *part) {
    part->BY_DIGITS = true;
    pass->name = "sort.retry";
    pass->max_groups = gp_device_of(call)->tuning.sort_retry_threads / pass->threads;
    gp_run(call, pass);
}
