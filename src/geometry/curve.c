#include "geometry/curve.h"

#include "array/array.h"
#include "geometry/window.h"

enum {
    QUERY_KEY_BITS = 24
};

static void sort_along_curve(gp_call *call, gp_view items, gp_count count, gp_key_order order,
                             gp_windows windows, gp_view out_order) {
    bool fine = order.type == GPUPRIM_U64;
    uint32_t high_word = items.item_size / 4 - 3;
    uint64_t mark = gp_scratch_mark(call);
    gp_view core = gp_scratch(call, 1, 16);
    gp_view keys = gp_scratch(call, count.max, fine ? 8 : 4);
    gp_run(call, &(gp_pass){
                     .name = "curve.core",
                     .shader = "geometry/curve_core.comp",
                     .threads = 128,
                     .buffers = {{"items", items, GP_READ}, {"out_core", core, GP_WRITE | GP_WIDE}},
                     .params = {{"HIGH_WORD", high_word},
                                {"COUNT_MAX", count.max},
                                {"COUNT_LATCH", count.latch}},
                 });
    gp_run(call, &(gp_pass){
                     .name = "curve.keys",
                     .shader = "geometry/curve_keys.comp",
                     .count = count,
                     .buffers = {{"items", items, GP_READ},
                                 {"core", core, GP_READ | GP_WIDE},
                                 {"out_keys", keys, GP_WRITE | GP_WIDE}},
                     .defines = {{"FINE", fine}},
                     .params = {{"HIGH_WORD", high_word},
                                {"WINDOW", windows.items},
                                {"PLACE_BITS", order.bit_count - windows.bits}},
                 });
    gp_sort(call,
            &(gp_sort_args){.order = order, .keys = keys, .count = count, .out_values = out_order});
    gp_scratch_rewind(call, mark);
}

void gp_curve_order_items(gp_call *call, gp_view items, gp_count count, gp_view out_order) {
    const gp_key_order order = {.type = GPUPRIM_U64, .bit_count = 64};
    sort_along_curve(call, items, count, order, (gp_windows){0}, out_order);
}

gp_curve_order gp_curve_order_queries(gp_call *call, gp_view queries, gp_count count,
                                      uint64_t output_size) {
    if (count.max < gp_device_of(call)->tuning.ordered_queries_from) {
        return (gp_curve_order){.indices = gp_scratch(call, 1, 4)};
    }
    gp_view indices = gp_scratch(call, count.max, 4);
    const gp_key_order order = {.type = GPUPRIM_U32, .bit_count = QUERY_KEY_BITS};
    gp_windows windows = gp_choose_windows(call, count.max, output_size + gp_span(queries));
    sort_along_curve(call, queries, count, order, windows, indices);
    return (gp_curve_order){indices, true};
}
