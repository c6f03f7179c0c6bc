/* Graphs for tests and benchmarks, and the serial algorithms that are their reference. */
#ifndef GPUPRIM_TESTS_GRAPHS_H
#define GPUPRIM_TESTS_GRAPHS_H

#include "random.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Compressed sparse rows, as gpuprim_bfs takes them. */
typedef struct graph {
    uint32_t vertex_count, edge_count;
    uint32_t *offsets, *edges;
} graph;

typedef struct graph_edge {
    uint32_t from, to; /* `to` need not name a vertex, unless the edge goes both ways */
} graph_edge;

/* Each vertex keeps its edges in the order of the list. */
graph graph_from_edges(uint32_t vertex_count, const graph_edge *list, size_t count, bool both_ways);

/* A box of vertices, numbered with x fastest, each joined to its 6 neighbours. */
graph graph_lattice(uint32_t nx, uint32_t ny, uint32_t nz);

/* Directed edges whose ends are vertex_count * u^skew for uniform u. A skew of 1 gives even
 * degrees; at 3 or more they follow a power law, with the hubs at the lowest numbers. */
graph graph_random(rng *r, uint32_t vertex_count, uint32_t edge_count, uint32_t skew);

/* Reads an undirected graph in the PACE 2016 format from an .xz file. Returns null, or the cause of
 * a failure, which leaves *out empty. */
const char *graph_read(const char *path, graph *out);

/* The same, but it prints the cause and returns false. */
bool graph_load(const char *path, graph *out);

/* The input of a benchmark case, for both benchmark programs: a file, or a generator. */
typedef struct graph_case {
    const char *name;
    const char *file; /* under GPUPRIM_DATA */
    graph (*make)(void);
} graph_case;

/* The cases for breadth-first search and for components. A null name ends each list. */
extern const graph_case graph_cases[];
extern const graph_case component_cases[];

/* `path` is where the case's file is, if it has one. Ends the program if that is broken. */
graph graph_of_case(const graph_case *input, const char *path);

void graph_free(graph *g);

/* The textbook search. Skips sources and edges that name no vertex, and returns the greatest depth.
 * `queue` is room for one uint per vertex. */
uint32_t graph_search(const graph *g, const uint32_t *sources, uint32_t source_count,
                      uint32_t *queue, uint32_t *out_depths);

/* For each vertex, the lowest-numbered one a level up with an edge to it, or GPUPRIM_NONE. */
void graph_parents(const graph *g, const uint32_t *depths, uint32_t *out_parents);

/* The lowest vertex of each one's component, by serial union-find; gives the number of components.
 * Skips edges that name no vertex. */
uint32_t graph_components(const graph *g, uint32_t *out_labels);

/* The steps of graph_components. Until labels_finish, an item's label is a lower member of its set,
 * the item itself, or GPUPRIM_NONE if it is in no set. */
void labels_join(uint32_t *labels, uint32_t a, uint32_t b);
uint32_t labels_finish(uint32_t *labels, uint32_t count);

#endif
