/* A grid as bins of a fixed size, the layout of Oat, Barczak and Shopf, "Efficient spatial binning
 * on the GPU" (2008). */
#include "neighbours/point_set.h"

gpuprim_status gpuprim_grid_export(gpuprim_context *gp, const gpuprim_grid_export_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_grid_export", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_point_source grid = gp_point_set_read(call, "grid", desc->grid);
    if (desc->slots_per_cell == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "slots_per_cell is 0");
    }
    if (!desc->out_loads.buffer && !desc->out_indices.buffer && !desc->out_overflow.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "out_loads, out_indices and out_overflow are all absent");
    }
    uint32_t cells = grid.shape.table_limit;
    unsigned output = GP_WRITE | GP_OPTIONAL;
    gp_view loads = gp_check_view(call, "out_loads", desc->out_loads, 4, cells, output);
    gp_view indices = gp_check_view(call, "out_indices", desc->out_indices,
                                    desc->slots_per_cell * sizeof(uint32_t), cells, output);
    gp_view overflow = gp_check_view(call, "out_overflow", desc->out_overflow, 4, 1, output);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    if (overflow.buffer) {
        gp_fill(call, overflow, gp_exactly(1), 0);
    }
    uint32_t places = indices.buffer ? desc->slots_per_cell : 1;
    gp_run(call, &(gp_pass){
                     .name = "grid.export",
                     .shader = "neighbours/grid_export.comp",
                     .count = gp_exactly(cells * places),
                     .buffers = {{"gpm", grid.whole, GP_READ | GP_OWN_BLOCK},
                                 {"out_loads", loads, GP_WRITE},
                                 {"out_indices", indices, GP_WRITE},
                                 {"out_overflow", overflow, GP_READ_WRITE}},
                     .params = {{"SLOTS_PER_CELL", desc->slots_per_cell}, {"PLACES", places}},
                 });
    return gp_end(call);
}
