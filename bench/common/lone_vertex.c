#include "common/lone_vertex.h"

#include "allocate.h"

#include <stdlib.h>
#include <string.h>

void add_lone_vertex(graph *g) {
    g->vertex_count++;
    uint32_t *offsets = allocate((size_t)g->vertex_count + 1, sizeof *offsets);
    memcpy(offsets + 1, g->offsets, g->vertex_count * sizeof *offsets);
    free(g->offsets);
    g->offsets = offsets;
    for (uint32_t edge = 0; edge < g->edge_count; edge++) {
        g->edges[edge]++;
    }
}
