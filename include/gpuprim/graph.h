/* Breadth-first search and connected components of a graph in your buffers. The rules at the top
 * of core.h hold here too. */
#ifndef GPUPRIM_GRAPH_H
#define GPUPRIM_GRAPH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPUPRIM_MAX_BFS_ROUNDS 65536

/* The graph is in compressed sparse rows, as a radius query writes them: the edges that leave
 * vertex v are those from offsets[v] up to offsets[v + 1]. Edges are directed, so list an
 * undirected edge from both ends. Self-loops, repeated edges and repeated sources are allowed. */
typedef struct gpuprim_bfs_desc {
    gpuprim_view offsets; /* vertex_count.max + 1 uints, never decreasing */
    gpuprim_count vertex_count;
    gpuprim_view edges; /* one uint per edge: the vertex that it leads to */
    gpuprim_count edge_count;
    gpuprim_view sources;       /* one uint per source: the vertices of depth 0 */
    gpuprim_count source_count; /* max may not be 0, unless `resume` is set */
    /* Continue an earlier search of the same graph, and ignore `sources`. The whole state of a
     * search is what the earlier call left in out_depths and out_parents. */
    bool resume;
    uint32_t rounds; /* gpuprim_bfs_advance only, and required there: 1 to GPUPRIM_MAX_BFS_ROUNDS */
    /* One uint per vertex: the fewest edges from any source, or GPUPRIM_NONE if the search has not
     * reached it. */
    gpuprim_view out_depths;
    /* Optional: one uint per vertex. Of the vertices one level nearer the sources that have an edge
     * to it, this is the lowest-numbered, so every run and every GPU gives the same tree. It is
     * GPUPRIM_NONE for a source, and for a vertex that has not been reached. */
    gpuprim_view out_parents;
    gpuprim_view out_max_depth; /* optional: one uint, the greatest depth so far, or 0 */
    gpuprim_view out_done;      /* optional: one uint, 1 if the search has ended, else 0 */
} gpuprim_bfs_desc;

/* Blocks. Runs the search to its end. It takes 4 bytes of scratch per vertex. If CPU memory runs
 * out during a long search, the outputs hold a partial search, which you can resume.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE in these cases:
 * - A source, or an edge that the search follows, names no vertex. It is skipped.
 * - The offsets decrease or exceed edge_count. The search ends at once, so a new search has reached
 *   only its sources.
 * - On resuming, a depth is neither GPUPRIM_NONE nor below vertex_count. The search ends at once,
 *   and the depths are unchanged. */
GPUPRIM_API gpuprim_status gpuprim_bfs(gpuprim_context *gp, const gpuprim_bfs_desc *desc);

/* Runs `rounds` rounds of the same search, without waiting for the GPU. A round is one dispatch. It
 * completes at least one level, and many if the levels are small. Every depth and parent written is
 * final, so a partial search is usable. Resuming a search that has ended is harmless.
 * Faults: as for gpuprim_bfs. */
GPUPRIM_API gpuprim_status gpuprim_bfs_advance(gpuprim_context *gp, const gpuprim_bfs_desc *desc);

/* The graph has the same form as in gpuprim_bfs_desc. Here an edge joins its vertices both ways, so
 * it is enough to list it from one end. */
typedef struct gpuprim_components_desc {
    gpuprim_view offsets; /* vertex_count.max + 1 uints, never decreasing */
    gpuprim_count vertex_count;
    gpuprim_view edges; /* one uint per edge: the vertex at its other end */
    gpuprim_count edge_count;
    gpuprim_view out_labels; /* one uint per vertex: the lowest vertex of its component */
    gpuprim_view out_count;  /* optional: one uint, the number of components */
} gpuprim_components_desc;

/* Labels the connected components, in a fixed number of dispatches whatever the graph's diameter.
 * Its scratch is 4 bytes and a bit per vertex, and at most a byte per 128 edges.
 * Faults: GPUPRIM_FAULT_INDEX_RANGE in these cases:
 * - An edge of some vertex names no vertex. It is skipped.
 * - The offsets decrease or exceed edge_count. No edge is followed, so each vertex is a
 *   component. */
GPUPRIM_API gpuprim_status gpuprim_components(gpuprim_context *gp,
                                              const gpuprim_components_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
