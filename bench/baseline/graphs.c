/* The textbook serial breadth-first search, on the CPU, with its memory already allocated. */
#include "baseline.h"

#include "gpuprim/core.h"
#include "graphs.h"

#include <stdlib.h>

typedef struct serial_search {
    graph graph;
    uint32_t *queue, *depths;
} serial_search;

static double timed_search(void *user) {
    const serial_search *s = user;
    const double start = wall_ms();
    graph_search(&s->graph, (const uint32_t[]){0}, 1, s->queue, s->depths);
    return wall_ms() - start;
}

/* Depths are right if no edge skips a level and every other vertex reached has a parent. */
static bool is_right(const serial_search *s) {
    const graph *g = &s->graph;
    uint32_t *parents = s->queue;
    graph_parents(g, s->depths, parents);
    bool right = s->depths[0] == 0;
    for (uint32_t v = 0; v < g->vertex_count; v++) {
        if (s->depths[v] != GPUPRIM_NONE) {
            right &= v == 0 || parents[v] != GPUPRIM_NONE;
            for (uint32_t edge = g->offsets[v]; edge < g->offsets[v + 1]; edge++) {
                right &= s->depths[g->edges[edge]] <= s->depths[v] + 1;
            }
        }
    }
    return right;
}

void baseline_graphs(report *r) {
    for (const graph_case *input = graph_cases; input->name; input++) {
        if (!report_wants(r, input->name)) {
            continue;
        }
        const char *path = input->file ? report_data_path(input->name, input->file) : NULL;
        if (input->file && !path) {
            continue;
        }
        serial_search s = {.graph = graph_of_case(input, path)};
        s.queue = allocate_or_exit(s.graph.vertex_count, sizeof *s.queue);
        s.depths = allocate_or_exit(s.graph.vertex_count, sizeof *s.depths);
        const double ms = report_median(timed_search, &s, REPORT_WARM_MS);
        report_row(r, input->name, ms, is_right(&s), "serial, on the CPU");
        free(s.queue);
        free(s.depths);
        graph_free(&s.graph);
    }
}
