#include "normals.h"

#include "check.h"
#include "shaders.h"

normals normals_create(const splats *s, normals_settings settings, bool use_grid) {
    gpuprim_context *gp = s->gp;
    const size_t size = (size_t)s->count.max * settings.k * sizeof(uint32_t);
    return (normals){
        .splats = s,
        .settings = settings,
        .search = search_create(gp, use_grid),
        .neighbours = demo_buffer(gp, "neighbours", size, NULL),
        .fit = demo_kernel(gp, &(demo_kernel_desc){"normals.comp", .name = "cloud.normals"})};
}

void normals_destroy(normals *n) {
    gpuprim_context *gp = n->splats->gp;
    search_destroy(gp, n->search);
    gpuprim_buffer_destroy(gp, n->neighbours);
    gpuprim_kernel_destroy(gp, n->fit);
}

void normals_update(const normals *n) {
    const splats *s = n->splats;
    gpuprim_context *gp = s->gp;
    const gpuprim_view points = {.buffer = s->records, .stride = sizeof(splat)};
    search_build(gp, n->search, points, s->count, 0.0f);

    const gpuprim_query_knn_desc query = {.grid = n->search.grid,
                                          .tree = n->search.tree,
                                          .queries_are_points = true,
                                          .k = n->settings.k,
                                          .out_indices.buffer = n->neighbours};
    demo_check(gp, gpuprim_query_knn(gp, &query));

    demo_dispatch(gp, &(gpuprim_pass){
                          .kernel = n->fit,
                          .bindings = {{.view.buffer = s->records}, {.view.buffer = n->neighbours}},
                          .params = &n->settings,
                          .params_size = sizeof n->settings,
                          .count = s->count});
}
