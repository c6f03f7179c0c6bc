#include "normals.h"

#include "check.h"
#include "shaders.h"

normals normals_create(const splats *s, normals_settings settings, bool use_grid) {
    gpuprim_context *gp = s->gp;
    const size_t size = (size_t)s->count * settings.k * sizeof(uint32_t);
    normals n = {.splats = s,
                 .settings = settings,
                 .neighbours = demo_buffer(gp, "neighbours", size, NULL),
                 .fit =
                     demo_kernel(gp, &(demo_kernel_desc){"normals.comp", .name = "cloud.normals"})};
    if (use_grid) {
        demo_check(gp, gpuprim_grid_create(gp, &(gpuprim_grid_desc){0}, &n.grid));
    } else {
        demo_check(gp, gpuprim_point_tree_create(gp, &(gpuprim_point_tree_desc){0}, &n.tree));
    }
    return n;
}

void normals_destroy(normals *n) {
    gpuprim_context *gp = n->splats->gp;
    gpuprim_grid_destroy(gp, n->grid);
    gpuprim_point_tree_destroy(gp, n->tree);
    gpuprim_buffer_destroy(gp, n->neighbours);
    gpuprim_kernel_destroy(gp, n->fit);
}

void normals_update(const normals *n) {
    const splats *s = n->splats;
    gpuprim_context *gp = s->gp;
    const gpuprim_view points = {.buffer = s->records, .stride = sizeof(splat)};
    const gpuprim_count count = {.max = s->count};
    if (n->grid) {
        /* A surface leaves most cells empty, so the mean over the bounds is set low. */
        const gpuprim_grid_build_desc build = {
            .grid = n->grid, .points = points, .count = count, .points_per_cell = 2};
        demo_check(gp, gpuprim_grid_build(gp, &build));
    } else {
        const gpuprim_point_tree_build_desc build = {n->tree, points, count};
        demo_check(gp, gpuprim_point_tree_build(gp, &build));
    }

    const gpuprim_query_knn_desc query = {.grid = n->grid,
                                          .tree = n->tree,
                                          .queries_are_points = true,
                                          .k = n->settings.k,
                                          .out_indices.buffer = n->neighbours};
    demo_check(gp, gpuprim_query_knn(gp, &query));

    demo_dispatch(gp, &(gpuprim_pass){
                          .kernel = n->fit,
                          .bindings = {{.view.buffer = s->records}, {.view.buffer = n->neighbours}},
                          .params = &n->settings,
                          .params_size = sizeof n->settings,
                          .count = count});
}
