/* Breadth-first search from vertex 0, as the wall time of the blocking form; and components. */
#include "common/lone_vertex.h"
#include "families.h"

#include "gpuprim/graph.h"
#include "graphs.h"

#include <stdio.h>
#include <string.h>

/* What the CPU expects in each output that is present. */
typedef struct expectation {
    uint32_t buffer;
    const uint32_t *words;
    size_t size;
} expectation;

static bool are_both_met(bench *b, const void *user) {
    const expectation *two = user;
    bool right = true;
    for (const expectation *e = two; e < two + 2 && right; e++) {
        right = !e->buffer || memcmp(bench_download(b, e->buffer, e->size), e->words, e->size) == 0;
    }
    return right;
}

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
    uint32_t *depths = bench_array(b, g->vertex_count, sizeof *depths);
    uint32_t *spare = bench_array(b, g->vertex_count, sizeof *spare);
    graph_search(g, &source, 1, spare, depths);
    if (with_parents) {
        graph_parents(g, depths, spare);
    }
    const expectation expected[] = {{desc.out_depths.buffer, depths, size},
                                    {desc.out_parents.buffer, spare, size}};
    bench_measure(b, name,
                  &(bench_job){.run = run_search,
                               .user = &desc,
                               .wall_time = true,
                               .input = {desc.edges.buffer, .stride = 4},
                               .judge = {are_both_met, expected}});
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
    uint32_t *labels = bench_array(b, g->vertex_count, sizeof *labels);
    const uint32_t count = graph_components(g, labels);
    const expectation expected[] = {{desc.out_labels.buffer, labels, size},
                                    {desc.out_count.buffer, &count, sizeof count}};
    bench_measure(b, name,
                  &(bench_job){.run = run_components,
                               .user = &desc,
                               .input = {desc.edges.buffer, .stride = 4, .type = GPUPRIM_U32},
                               .judge = {are_both_met, expected}});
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
            add_lone_vertex(&g);
            measure_components(b, input->name, &g);
        }
        graph_free(&g);
    }
}
