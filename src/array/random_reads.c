/* Where a sparse buffer is faster to read at random than the host's (see gl/sparse.c), a large
 * array is worth copying to one first. */
#include "array/steps.h"

enum {
    BYTES_A_READ = 128 /* copying this much costs less than one slow read loses */
};

typedef struct reading {
    gp_view view;
    gp_count count;
    gp_count reads;
    gp_reader *run;
    const void *args;
} reading;

static void read_in_place(gp_call *call, const void *args, uint32_t items) {
    (void)items;
    const reading *r = args;
    r->run(call, r->args, r->view, r->reads);
}

static void read_a_copy(gp_call *call, const void *args, uint32_t items) {
    const reading *r = args;
    r->run(call, r->args, gp_copy_to_sparse(call, r->view, gp_at_most(r->count, items)), r->reads);
    r->run(call, r->args, r->view, gp_if_copy_lost(call, r->reads));
}

void gp_read_at_random(gp_call *call, gp_view view, gp_count count, gp_count reads, gp_reader *run,
                       const void *args) {
    if (!gp_ok(call)) {
        return;
    }
    uint32_t slow_size = gp_device_of(call)->tuning.copied_reads_from;
    uint64_t worth_copying = (uint64_t)reads.max * BYTES_A_READ / view.stride;
    const gp_way ways[] = {
        {slow_size != 0 ? (slow_size - 1) / view.stride : UINT32_MAX, read_in_place},
        {gp_saturate(worth_copying), read_a_copy},
        {UINT32_MAX, read_in_place}};
    gp_choose(call, ways, &(reading){view, count, reads, run, args}, count.max);
}
