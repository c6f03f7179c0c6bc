/* Sorts few keys by counting: each key's place is the number of keys that come before it. */
#include "array/sort/steps.h"

/* Keys of two words take twice as long to count, but a radix sort of them has twice the passes. */
uint32_t gp_small_sort_limit(const gp_call *call, gp_key_order order) {
    const uint32_t words = gp_device_of(call)->tuning.sort_small_words;
    return gp_key_size(order.type) == 4 ? words : words / 4 * 3;
}

typedef enum step {
    SORT,
    UNPARK,
    SORT_AND_UNPARK
} step;

static void run(gp_call *call, const gp_sort_args *args, gp_view parked, step wanted) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool both = wanted == SORT_AND_UNPARK;
    GP_RUN(call, array_sort_small, .name = "sort.small", .threads = tuning->sort_small_threads,
           .tile = tuning->sort_small_tile, .count = args->count, .sorted = parked,
           .MOST_KEYS = gp_small_sort_limit(call, args->order),
           .finished = both ? gp_zeroed(call, 1) : GPUPRIM_NONE, .only_unparks = wanted == UNPARK,
           .most_keys = args->count.max, .items = gp_items_part(args),
           .key_order = gp_key_order_part(args->order));
}

static gp_view take_parking(gp_call *call, const gp_sort_args *args) {
    uint64_t words = UINT64_C(3) * gp_small_sort_limit(call, args->order);
    return gp_sorts_in_place(args) ? gp_scratch(call, words, 4) : (gp_view){0};
}

gp_view gp_sort_and_park(gp_call *call, const gp_sort_args *args) {
    gp_view parked = take_parking(call, args);
    run(call, args, parked, SORT);
    return parked;
}

void gp_unpark(gp_call *call, const gp_sort_args *args, gp_view parked) {
    if (parked.buffer != 0) {
        run(call, args, parked, UNPARK);
    }
}

/* An in-place sort parks its result in scratch until every group has read the input. The last group
 * to finish then writes it out, unless it is large enough to need a second dispatch. */
void gp_sort_small(gp_call *call, const gp_sort_args *args) {
    uint32_t item_words = gp_key_size(args->order.type) / 4 + (args->out_values.buffer != 0);
    if (args->count.max * item_words > gp_device_of(call)->tuning.sort_small_words) {
        gp_unpark(call, args, gp_sort_and_park(call, args));
    } else {
        run(call, args, take_parking(call, args), SORT_AND_UNPARK);
    }
}
