/* What the files of src/array share among themselves. */
#ifndef GPUPRIM_ARRAY_STEPS_H
#define GPUPRIM_ARRAY_STEPS_H

#include "array/array.h"

/* operator.c */
gp_operator gp_check_operator(gp_call *call, gpuprim_type type, gpuprim_op op);

/* Adds the defines of array/operator.glsl. */
void gp_add_operator(gp_pass *pass, gp_operator op);

/* key_order.c */
gp_key_order gp_check_key_order(gp_call *call, gpuprim_type type, bool descending,
                                uint32_t first_bit, uint32_t bit_count);
uint32_t gp_key_size(gpuprim_type type);

/* GP_WIDE if a key is a pair of words. */
static inline unsigned gp_key_access(gp_key_order order) {
    return order.type == GPUPRIM_U64 ? GP_WIDE : 0;
}

/* Runs a pass with the defines and params of array/key_order.glsl added. */
void gp_run_ordered(gp_call *call, gp_pass *pass, gp_key_order order);

/* gather.c: the size, or 4 after failing the call. */
size_t gp_check_record_size(gp_call *call, size_t record_size);

/* chain.c: runs a kernel built on lib/device/chain.glsl, in as many passes as it needs. */
void gp_run_chained(gp_call *call, const gp_pass *pass, const char *totals_name,
                    bool may_look_back);

/* chain.c: the same with no look-back, and `total_size` bytes for each tile between the passes. */
void gp_run_twice(gp_call *call, const gp_pass *pass, const char *totals_name, size_t total_size);

/* sort/network.c: `periods` 0 is the bitonic network. */
void gp_sort_network(gp_call *call, gp_key_order order, gp_view keys, gp_view values,
                     gp_count count, uint32_t periods);

/* sort/small.c: one dispatch, for up to gp_small_sort_limit keys. */
uint32_t gp_small_sort_limit(const gp_call *call, gp_key_order order);
void gp_sort_small(gp_call *call, const gp_sort_args *args);

/* sort/radix.c: medium tiles fill the GPU with fewer keys, and large ones are faster after that. */
void gp_sort_radix(gp_call *call, const gp_sort_args *args, bool large_tiles);

/* random_reads.c: runs passes that make `reads` reads at random of the view's items. They get a
 * packed copy in scratch if that is faster, and otherwise the view itself. */
typedef void gp_reader(gp_call *call, const void *args, gp_view items);
void gp_read_at_random(gp_call *call, gp_view view, gp_count count, uint32_t reads, gp_reader *run,
                       const void *args);

#endif
