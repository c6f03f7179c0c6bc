#include "geometry/curve.h"

#include "array/array.h"

enum {
    QUERY_KEY_BITS = 24
};

static gp_geometry_places_part places_of(gp_view items) {
    return (gp_geometry_places_part){.items = items, .high_corner = items.item_size / 4 - 3};
}

/* The caller has set the count and the output of `keys`. */
static void write_keys(gp_call *call, gp_view items, gp_geometry_curve_keys_pass keys) {
    keys.name = "curve.keys";
    keys.cube = gp_scratch(call, 1, 16);
    keys.places = places_of(items);
    GP_RUN(call, geometry_curve_cube, .name = "curve.cube", .threads = 128, .out_cube = keys.cube,
           .item_count = keys.count, .places = keys.places);
    gp_run(call, &keys.pass);
}

void gp_curve_order_items(gp_call *call, gp_view items, gp_count count, gp_view out_order) {
    const uint64_t mark = gp_scratch_mark(call);
    const gp_view keys = gp_scratch(call, count.max, 8);
    const gp_view sorted_keys = gp_scratch(call, count.max, 8);
    const gp_view order = gp_scratch(call, count.max, 4);
    write_keys(call, items, GP_PASS(geometry_curve_keys, .count = count, .out_fine_keys = keys));
    gp_sort(call, &(gp_sort_args){.order = {.type = GPUPRIM_U64, .bit_count = 64},
                                  .keys = keys,
                                  .count = count,
                                  .out_keys = sorted_keys,
                                  .out_values = order});
    GP_RUN(call, geometry_curve_ties, .name = "curve.ties",
           .threads = gp_device_of(call)->tuning.curve_tie_threads, .count = count,
           .keys = sorted_keys, .order = order, .out_order = out_order, .places = places_of(items));
    gp_scratch_rewind(call, mark);
}

void gp_curve_order_batch(gp_call *call, gp_batch *batch) {
    if (gp_is_worth_ordering(call, batch)) {
        const gp_geometry_order_keys_part keys = gp_take_order_keys(call, batch, QUERY_KEY_BITS);
        write_keys(call, batch->part.queries,
                   GP_PASS(geometry_curve_keys, .count = batch->count, .order_keys = keys));
        gp_sort_batch(call, batch, keys, batch->count, (gp_view){0});
    }
}
