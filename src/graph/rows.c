#include "graph/rows.h"

gp_rows gp_check_rows(gp_call *call, gpuprim_view offsets, gpuprim_count vertex_count,
                      gpuprim_view edges, gpuprim_count edge_count) {
    gp_rows rows = {.vertex_count = gp_check_count(call, "vertex_count", vertex_count)};
    rows.edge_count = gp_check_count(call, "edge_count", edge_count);
    const uint32_t vertices = rows.vertex_count.max;
    if (vertices == UINT32_MAX) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "vertex_count.max is %u, which leaves no last offset",
                vertices);
    }
    rows.offsets = gp_check_view(call, "offsets", offsets, 4, vertices ? vertices + 1 : 0, GP_READ);
    rows.edges = gp_check_view(call, "edges", edges, 4, rows.edge_count.max, GP_READ);
    return rows;
}
