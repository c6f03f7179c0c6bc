#include "search.h"

#include "check.h"

search search_create(gpuprim_context *gp, bool use_grid) {
    search s = {0};
    demo_check(gp, use_grid
                       ? gpuprim_grid_create(gp, &(gpuprim_grid_desc){0}, &s.grid)
                       : gpuprim_point_tree_create(gp, &(gpuprim_point_tree_desc){0}, &s.tree));
    return s;
}

void search_destroy(gpuprim_context *gp, search s) {
    gpuprim_grid_destroy(gp, s.grid);
    gpuprim_point_tree_destroy(gp, s.tree);
}

void search_build(gpuprim_context *gp, search s, gpuprim_view points, gpuprim_count count,
                  float radius) {
    if (s.grid) {
        /* points_per_cell is a mean over all cells. A surface leaves most empty, so it is low. */
        const gpuprim_grid_build_desc build = {.grid = s.grid,
                                               .points = points,
                                               .count = count,
                                               .cell_size = radius,
                                               .points_per_cell = radius > 0.0f ? 0.0f : 2.0f};
        demo_check(gp, gpuprim_grid_build(gp, &build));
    } else {
        const gpuprim_point_tree_build_desc build = {s.tree, points, count};
        demo_check(gp, gpuprim_point_tree_build(gp, &build));
    }
}
