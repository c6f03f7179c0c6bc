#include "graphs.h"

#include "allocate.h"
#include "gpuprim/core.h"

#include <stdlib.h>
#include <string.h>

void graph_free(graph *g) {
    free(g->offsets);
    free(g->edges);
    *g = (graph){0};
}

/* ---- Generators ---- */

graph graph_from_edges(uint32_t vertex_count, const graph_edge *list, size_t count,
                       bool both_ways) {
    graph g = {.vertex_count = vertex_count,
               .edge_count = (uint32_t)(both_ways ? 2 * count : count)};
    g.offsets = allocate((size_t)vertex_count + 1, sizeof *g.offsets);
    g.edges = allocate(g.edge_count, sizeof *g.edges);
    for (size_t i = 0; i < count; i++) {
        g.offsets[list[i].from]++;
        if (both_ways) {
            g.offsets[list[i].to]++;
        }
    }
    for (uint32_t v = 0; v < vertex_count; v++) {
        g.offsets[v + 1] += g.offsets[v];
    }
    /* Each offset is now the end of its row, and moves to the start as the row fills. */
    for (size_t i = count; i-- > 0;) {
        g.edges[--g.offsets[list[i].from]] = list[i].to;
        if (both_ways) {
            g.edges[--g.offsets[list[i].to]] = list[i].from;
        }
    }
    return g;
}

graph graph_lattice(uint32_t nx, uint32_t ny, uint32_t nz) {
    const uint32_t sizes[3] = {nx, ny, nz};
    const uint32_t steps[3] = {1, nx, nx * ny};
    graph g = {.vertex_count = nx * ny * nz};
    g.offsets = allocate((size_t)g.vertex_count + 1, sizeof *g.offsets);
    g.edges = allocate(6 * (size_t)g.vertex_count, sizeof *g.edges);
    for (uint32_t v = 0; v < g.vertex_count; v++) {
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t coordinate = v / steps[axis] % sizes[axis];
            if (coordinate > 0) {
                g.edges[g.edge_count++] = v - steps[axis];
            }
            if (coordinate + 1 < sizes[axis]) {
                g.edges[g.edge_count++] = v + steps[axis];
            }
        }
        g.offsets[v + 1] = g.edge_count;
    }
    return g;
}

static uint32_t skewed_vertex(rng *r, uint32_t vertex_count, uint32_t skew) {
    const double u = rng_u32(r) / 4294967296.0;
    double place = vertex_count;
    for (uint32_t i = 0; i < skew; i++) {
        place *= u;
    }
    return (uint32_t)place;
}

graph graph_random(rng *r, uint32_t vertex_count, uint32_t edge_count, uint32_t skew) {
    graph_edge *list = allocate(edge_count, sizeof *list);
    for (uint32_t i = 0; i < edge_count; i++) {
        list[i].from = skewed_vertex(r, vertex_count, skew);
        list[i].to = skewed_vertex(r, vertex_count, skew);
    }
    const graph g = graph_from_edges(vertex_count, list, edge_count, false);
    free(list);
    return g;
}

static graph make_lattice(void) {
    return graph_lattice(216, 216, 216);
}

static graph make_uniform(void) {
    return graph_random(&(rng){1}, 1u << 21, 1u << 24, 1);
}

static graph make_power_law(void) {
    return graph_random(&(rng){2}, 1u << 20, 1u << 24, 4);
}

const graph_case graph_cases[] = {
    {"bfs/FLA", .file = "FLA.gr.xz"},          {"bfs/NY", .file = "NY.gr.xz"},
    {"bfs/lattice", .make = make_lattice},     {"bfs/uniform", .make = make_uniform},
    {"bfs/power_law", .make = make_power_law}, {0}};

const graph_case component_cases[] = {{"components/FLA", .file = "FLA.gr.xz"},
                                      {"components/uniform", .make = make_uniform},
                                      {"components/power_law", .make = make_power_law},
                                      {0}};

bool graph_load(const char *path, graph *out) {
    const char *error = graph_read(path, out);
    if (error) {
        (void)fprintf(stderr, "cannot read %s: %s\n", path, error);
    }
    return !error;
}

graph graph_of_case(const graph_case *input, const char *path) {
    graph g = input->make ? input->make() : (graph){0};
    if (!input->make && !graph_load(path, &g)) {
        exit(EXIT_FAILURE);
    }
    return g;
}

/* ---- The reference ---- */

uint32_t graph_search(const graph *g, const uint32_t *sources, uint32_t source_count,
                      uint32_t *queue, uint32_t *out_depths) {
    const uint32_t vertex_count = g->vertex_count;
    memset(out_depths, 0xFF, vertex_count * sizeof *out_depths);
    uint32_t tail = 0;
    for (uint32_t i = 0; i < source_count; i++) {
        if (sources[i] < vertex_count && out_depths[sources[i]] == GPUPRIM_NONE) {
            out_depths[sources[i]] = 0;
            queue[tail++] = sources[i];
        }
    }
    uint32_t depth = 0;
    for (uint32_t head = 0; head < tail; head++) {
        const uint32_t vertex = queue[head];
        const uint32_t end = g->offsets[vertex + 1];
        depth = out_depths[vertex];
        for (uint32_t edge = g->offsets[vertex]; edge < end; edge++) {
            const uint32_t target = g->edges[edge];
            if (target < vertex_count && out_depths[target] == GPUPRIM_NONE) {
                out_depths[target] = depth + 1;
                queue[tail++] = target;
            }
        }
    }
    return depth;
}

void graph_parents(const graph *g, const uint32_t *depths, uint32_t *out_parents) {
    memset(out_parents, 0xFF, g->vertex_count * sizeof *out_parents);
    for (uint32_t vertex = g->vertex_count; vertex-- > 0;) {
        if (depths[vertex] == GPUPRIM_NONE) {
            continue;
        }
        for (uint32_t edge = g->offsets[vertex]; edge < g->offsets[vertex + 1]; edge++) {
            const uint32_t target = g->edges[edge];
            if (target < g->vertex_count && depths[target] == depths[vertex] + 1) {
                out_parents[target] = vertex;
            }
        }
    }
}

static uint32_t lowest_of(uint32_t *labels, uint32_t item) {
    while (labels[item] != item) {
        labels[item] = labels[labels[item]];
        item = labels[item];
    }
    return item;
}

void labels_join(uint32_t *labels, uint32_t a, uint32_t b) {
    a = lowest_of(labels, a);
    b = lowest_of(labels, b);
    labels[a > b ? a : b] = a > b ? b : a;
}

uint32_t labels_finish(uint32_t *labels, uint32_t count) {
    uint32_t sets = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (labels[i] != GPUPRIM_NONE) {
            labels[i] = labels[labels[i]];
            sets += labels[i] == i;
        }
    }
    return sets;
}

uint32_t graph_components(const graph *g, uint32_t *out_labels) {
    for (uint32_t vertex = 0; vertex < g->vertex_count; vertex++) {
        out_labels[vertex] = vertex;
    }
    for (uint32_t vertex = 0; vertex < g->vertex_count; vertex++) {
        for (uint32_t edge = g->offsets[vertex]; edge < g->offsets[vertex + 1]; edge++) {
            if (g->edges[edge] < g->vertex_count) {
                labels_join(out_labels, vertex, g->edges[edge]);
            }
        }
    }
    return labels_finish(out_labels, g->vertex_count);
}
