/* Breadth-first search and connected components of a graph in the host's buffers. The rules at the
 * top of core.h hold. */
#ifndef GPUPRIM_GRAPH_H
#define GPUPRIM_GRAPH_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define GPUPRIM_MAX_BFS_ROUNDS 65536

/* The graph is in compressed sparse rows, as a radius query writes them: the edges that leave
 * vertex v are edges[offsets[v]] up to, but not including, edges[offsets[v + 1]]. Edges are
 * directed. Self-loops, repeated edges and repeated sources are fine. */
typedef struct gpuprim_bfs_desc {
    gpuprim_view offsets; /* vertex_count.max + 1 uints, never decreasing */
    gpuprim_count vertex_count;
    gpuprim_view edges; /* a uint an edge: the vertex that it leads to */
    gpuprim_count edge_count;
    gpuprim_view sources;       /* a uint a source: the vertices of depth 0 */
    gpuprim_count source_count; /* max may not be 0, unless `resume` is set */
    bool resume;     /* go on from what an earlier call on the same graph left in out_depths and
                        out_parents, which are all of a search's state; sources are ignored */
    uint32_t rounds; /* gpuprim_bfs_advance only, and required there: 1 to GPUPRIM_MAX_BFS_ROUNDS */
    gpuprim_view out_depths;    /* a uint a vertex: the fewest edges from any source, or
                                   GPUPRIM_NONE if it has not been reached */
    gpuprim_view out_parents;   /* optional: a uint a vertex, the lowest-numbered vertex one level
                                   up with an edge to it; GPUPRIM_NONE for a source or if unreached */
    gpuprim_view out_max_depth; /* optional: one uint, the greatest depth so far, or 0 */
    gpuprim_view out_done;      /* optional: one uint, 1 if the search has ended, else 0 */
} gpuprim_bfs_desc;

/* Blocks. Searches to the end. Scratch is 4 bytes a vertex. If host memory runs out in the middle
 * of a long search, the outputs hold a part of it, which can be resumed. Faults:
 * GPUPRIM_FAULT_INDEX_RANGE for a source or a followed edge that names no vertex, which is skipped.
 * Also for offsets that decrease or pass edge_count, and on resuming for a depth that no search
 * gives; these end the search at once. */
GPUPRIM_API gpuprim_status gpuprim_bfs(gpuprim_context *gp, const gpuprim_bfs_desc *desc);

/* The same search for `rounds` rounds, with no wait. A round is one dispatch and completes at least
 * one level, and many while levels are small. Every depth and parent written is final, so a part of
 * a search is usable. To resume one that has ended is harmless. Faults: as gpuprim_bfs. */
GPUPRIM_API gpuprim_status gpuprim_bfs_advance(gpuprim_context *gp, const gpuprim_bfs_desc *desc);

/* The graph is as in a breadth-first search, but an edge joins both ways, so it need be listed from
 * only one of its ends. */
typedef struct gpuprim_components_desc {
    gpuprim_view offsets; /* vertex_count.max + 1 uints, never decreasing */
    gpuprim_count vertex_count;
    gpuprim_view edges; /* a uint an edge: the vertex at its other end */
    gpuprim_count edge_count;
    gpuprim_view out_labels; /* a uint a vertex: the lowest vertex of its component */
    gpuprim_view out_count;  /* optional: one uint, the number of components */
} gpuprim_components_desc;

/* The connected components, in a fixed number of dispatches whatever the graph's diameter. Scratch
 * is 4 bytes a vertex. Faults: GPUPRIM_FAULT_INDEX_RANGE for a vertex's edge that names no vertex,
 * which is skipped. Also for offsets that decrease or pass edge_count; no edge is followed then, so
 * each vertex is a component. */
GPUPRIM_API gpuprim_status gpuprim_components(gpuprim_context *gp,
                                              const gpuprim_components_desc *desc);

#ifdef __cplusplus
}
#endif

#endif
