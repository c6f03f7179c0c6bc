/* Sorts few keys in one dispatch: each key's place is the number of keys that come before it. */
#include "array/steps.h"

uint32_t gp_small_sort_limit(const gp_call *call, gp_key_order order) {
    return gp_device_of(call)->tuning.sort_small_words / (gp_key_size(order.type) / 4);
}

void gp_sort_small(gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t most = gp_small_sort_limit(call, args->order);
    bool in_place = gp_sorts_in_place(args);
    gp_view sorted = in_place ? gp_scratch(call, UINT64_C(3) * most, 4) : (gp_view){0};
    uint32_t item_words = gp_key_size(args->order.type) / 4 + (args->out_values.buffer != 0);
    bool twice = in_place && args->count.max * item_words > tuning->sort_small_unparked;
    for (uint32_t second = 0; second <= twice; second++) {
        gp_run_ordered(
            call,
            &(gp_pass){.name = "sort.small",
                       .shader = "array/sort/small.comp",
                       .threads = tuning->sort_small_threads,
                       .tile = tuning->sort_small_tile,
                       .count = args->count,
                       .buffers = {{"keys", args->keys, GP_READ | gp_key_access(args->order)},
                                   {"values", args->values, GP_READ},
                                   {"out_keys", args->out_keys, GP_WRITE},
                                   {"out_values", args->out_values, GP_WRITE},
                                   {"sorted", sorted, GP_READ_WRITE}},
                       .defines = {{"MOST_KEYS", most}},
                       .params = {{"finished", twice ? GPUPRIM_NONE : gp_zeroed(call, 1)},
                                  {"only_unparks", second},
                                  {"most_keys", args->count.max}}},
            args->order);
    }
}
