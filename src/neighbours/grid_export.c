/* A grid as bins of a fixed size, the layout of Oat, Barczak and Shopf, "Efficient spatial binning
 * on the GPU" (2008). */
#include "neighbours/point_set.h"

static void export_grid(gp_call *call, const gpuprim_grid_export_desc *desc) {
    gp_point_source grid = gp_point_set_read(call, "grid", desc->grid);
    if (desc->slots_per_cell == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "slots_per_cell is 0");
    }
    uint32_t cells = grid.shape.table_limit;
    gp_view loads = gp_check_view(call, "out_loads", desc->out_loads, 4, cells, GP_OUTPUT);
    gp_view indices = gp_check_view(call, "out_indices", desc->out_indices,
                                    desc->slots_per_cell * sizeof(uint32_t), cells, GP_OUTPUT);
    gp_view overflow = gp_check_view(call, "out_overflow", desc->out_overflow, 4, 1, GP_OUTPUT);
    gp_require_an_output(call);

    if (overflow.buffer) {
        gp_fill(call, overflow, gp_exactly(1), 0);
    }
    uint32_t places = indices.buffer ? desc->slots_per_cell : 1;
    GP_RUN(call, neighbours_grid_export, .name = "grid.export", .count = gp_exactly(cells * places),
           .grid = grid.whole, .out_loads = loads, .out_indices = indices, .out_overflow = overflow,
           .slots_per_cell = desc->slots_per_cell, .places = places);
}

GP_OPERATION(gpuprim_grid_export, gpuprim_grid_export_desc, export_grid)
