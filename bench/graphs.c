/* Breadth-first search from vertex 0, as the wall time of the blocking form; and components. */
#include "families.h"

#include "gpuprim/graph.h"
#include "graphs.h"

#include <stdio.h>
#include <string.h>

static gpuprim_status run_search(gpuprim_context *gp, void *desc) {
    return gpuprim_bfs(gp, desc);
}

static void measure_search(bench *b, const char *name, const graph *g, bool with_parents) {
    const uint32_t source = 0;
    const size_t size = g->vertex_count * sizeof(uint32_t);
    gpuprim_bfs_desc desc = {.offsets.buffer = bench_buffer(b, g->offsets, size + sizeof(uint32_t)),
                             .vertex_count.max = g->vertex_count,
                             .edges.buffer =
                                 bench_buffer(b, g->edges, g->edge_count * sizeof(uint32_t)),
                             .edge_count.max = g->edge_count,
                             .sources.buffer = bench_buffer(b, &source, sizeof source),
                             .source_count.max = 1,
                             .out_depths.buffer = bench_buffer(b, NULL, size),
                             .out_parents.buffer = with_parents ? bench_buffer(b, NULL, size) : 0};
    const double ms = bench_time(
        b, &(bench_job){
               .gp = bench_context(b, name), .run = run_search, .user = &desc, .wall_time = true});

    uint32_t *depths = bench_array(b, g->vertex_count, sizeof *depths);
    uint32_t *spare = bench_array(b, g->vertex_count, sizeof *spare);
    graph_search(g, &source, 1, spare, depths);
    bool verified = memcmp(bench_download(b, desc.out_depths.buffer, size), depths, size) == 0;
    if (with_parents) {
        graph_parents(g, depths, spare);
        verified &= memcmp(bench_download(b, desc.out_parents.buffer, size), spare, size) == 0;
    }
    bench_report(b, name, ms, verified);
}

static gpuprim_status run_components(gpuprim_context *gp, void *desc) {
    return gpuprim_components(gp, desc);
}

static void measure_components(bench *b, const char *name, const graph *g) {
    const size_t size = g->vertex_count * sizeof(uint32_t);
    gpuprim_components_desc desc = {
        .offsets.buffer = bench_buffer(b, g->offsets, size + sizeof(uint32_t)),
        .vertex_count.max = g->vertex_count,
        .edges.buffer = bench_buffer(b, g->edges, g->edge_count * sizeof(uint32_t)),
        .edge_count.max = g->edge_count,
        .out_labels.buffer = bench_buffer(b, NULL, size),
        .out_count.buffer = bench_buffer(b, NULL, 4)};
    const double ms = bench_time(b, &(bench_job){.run = run_components, .user = &desc});

    uint32_t *labels = bench_array(b, g->vertex_count, sizeof *labels);
    const uint32_t count = graph_components(g, labels);
    bench_report(b, name, ms,
                 memcmp(bench_download(b, desc.out_labels.buffer, size), labels, size) == 0 &&
                     memcmp(bench_download(b, desc.out_count.buffer, 4), &count, 4) == 0);
}

static bool make_graph(bench *b, const char *name, const graph_case *input, graph *out) {
    const char *path = input->file ? bench_data_path(b, name, input->file) : NULL;
    if (input->make || path) {
        *out = graph_of_case(input, path);
    }
    return input->make || path;
}

void bench_graphs(bench *b) {
    static const struct {
        const char *prefix, *suffix;
        bool with_parents;
    } rows[] = {{"", "", false}, {"", "/parents", true}, {"portable/", "", false}};

    for (const graph_case *input = graph_cases; input->name; input++) {
        graph g = {0};
        for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
            char name[64];
            (void)snprintf(name, sizeof name, "%s%s%s", rows[i].prefix, input->name,
                           rows[i].suffix);
            if (bench_wants(b, name) && (g.offsets || make_graph(b, name, input, &g))) {
                measure_search(b, name, &g, rows[i].with_parents);
            }
        }
        graph_free(&g);
    }
    for (const graph_case *input = component_cases; input->name; input++) {
        graph g = {0};
        if (bench_wants(b, input->name) && make_graph(b, input->name, input, &g)) {
            measure_components(b, input->name, &g);
        }
        graph_free(&g);
    }
}
