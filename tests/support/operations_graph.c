#include "operations_common.h"

CALLER(bfs)
CALLER(bfs_advance)
static void bfs(operation *op, uint32_t n, uint32_t rounds) {
    DESCRIBE(bfs_advance, gpuprim_bfs_desc);
    if (rounds == 0) {
        op->call = call_bfs;
        op->blocks = true;
    }
    INPUT(offsets, multiples_of(op, n + 1, 3), n + 1, 4);
    COUNT(vertex_count, n);
    INPUT(edges, random_words_below(op, 3 * (size_t)n, n), 3 * (size_t)n, 4);
    COUNT(edge_count, 3 * n);
    INPUT(sources, random_words_below(op, 2, n), 2, 4);
    COUNT(source_count, 2);
    NUMBER(rounds, rounds);
    OUTPUT(out_depths, n, 4);
    OUTPUT(out_parents, n, 4);
    OUTPUT(out_max_depth, 1, 4);
    OUTPUT(out_done, 1, 4);
}

CALLER(components)
static void components(operation *op, uint32_t n, uint32_t degree) {
    DESCRIBE(components, gpuprim_components_desc);
    INPUT(offsets, multiples_of(op, n + 1, degree), n + 1, 4);
    COUNT(vertex_count, n);
    INPUT(edges, random_words_below(op, (size_t)degree * n, n), (size_t)degree * n, 4);
    COUNT(edge_count, degree * n);
    OUTPUT(out_labels, n, 4);
    OUTPUT(out_count, 1, 4);
}

const operation_entry graph_operations[] = {
    ENTRY(bfs, 0),
    ENTRY(bfs, 40),
    ENTRY(components, 1),
    {0},
};
