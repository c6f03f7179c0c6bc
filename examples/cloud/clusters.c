#include "clusters.h"

#include "check.h"
#include "shaders.h"

clusters clusters_create(const splats *s, gpuprim_view positions, float radius, bool use_grid) {
    gpuprim_context *gp = s->gp;
    const size_t words_size = s->count.max * sizeof(uint32_t);
    return (clusters){
        .splats = s,
        .positions = positions,
        .radius = radius,
        .search = search_create(gp, use_grid),
        .labels = demo_buffer(gp, "cluster labels", words_size, NULL),
        .sizes = demo_buffer(gp, "cluster sizes", words_size, NULL),
        .tally = demo_buffer(gp, "cluster tally", sizeof(cluster_tally), NULL),
        .paint = demo_kernel(gp, &(demo_kernel_desc){"paint.comp", .name = "cloud.paint"})};
}

void clusters_destroy(clusters *c) {
    gpuprim_context *gp = c->splats->gp;
    const uint32_t buffers[] = {c->labels, c->sizes, c->tally};
    search_destroy(gp, c->search);
    gpuprim_kernel_destroy(gp, c->paint);
    demo_destroy_buffers(gp, buffers, sizeof buffers / sizeof *buffers);
}

void clusters_update(const clusters *c) {
    const splats *s = c->splats;
    gpuprim_context *gp = s->gp;
    search_build(gp, c->search, c->positions, s->count, c->radius);

    const gpuprim_query_clusters_desc join = {
        .grid = c->search.grid,
        .tree = c->search.tree,
        .radius = c->radius,
        .out_labels.buffer = c->labels,
        .out_count = {.buffer = c->tally, .offset = offsetof(cluster_tally, count)}};
    demo_check(gp, gpuprim_query_clusters(gp, &join));

    const gpuprim_histogram_desc sizes = {.values.buffer = c->labels,
                                          .type = GPUPRIM_U32,
                                          .count = s->count,
                                          .bin_count = s->count.max,
                                          .out_counts.buffer = c->sizes};
    demo_check(gp, gpuprim_histogram(gp, &sizes));

    const gpuprim_reduce_desc largest = {
        .values.buffer = c->sizes,
        .type = GPUPRIM_U32,
        .count = s->count,
        .op = GPUPRIM_MAX,
        .out_total = {.buffer = c->tally, .offset = offsetof(cluster_tally, largest)}};
    demo_check(gp, gpuprim_reduce(gp, &largest));

    demo_dispatch(
        gp, &(gpuprim_pass){.kernel = c->paint,
                            .bindings = {{.view.buffer = c->labels}, {.view.buffer = s->records}},
                            .count = s->count});
}
