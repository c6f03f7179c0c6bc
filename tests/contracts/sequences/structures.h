/* The grids and the point tree of a sequence, each with the points of its last build. Points have
 * whole coordinates, so distances and cells are exact. */
#ifndef GPUPRIM_TESTS_STRUCTURES_H
#define GPUPRIM_TESTS_STRUCTURES_H

#include "arguments.h"
#include "structure_kind.h"
#include "sweep.h"

typedef struct box {
    float low[3], high[3];
} box;

typedef struct structure {
    structure_kind kind;
    gpuprim_grid *grid;
    gpuprim_point_tree *tree;
    uint32_t dimensions;
    uint32_t max_cells;
    gpuprim_kernel *module_kernel;
    bool only_prepared; /* a build was prepared, but not run, after the last real one */

    /* These describe the last build that really ran. */
    bool built;
    uint32_t max;
    sweep points;
    box extent; /* of the finite points */
    space bounds;
    float cell_size; /* 0 unless it and the bounds were given, which fixes the cells */
} structure;

const char *name_of(const structure *st);

/* Returns the structure, after building it if need be. */
structure *built_structure(sequence *s, structure_kind kind);

/* The fields that both kinds of info have. */
gpuprim_point_tree_info info_of(sequence *s, const structure *st);

/* Positions in and around the structure's points. */
content positions_near(const structure *st);

/* `out_points` has room for `count`. */
void read_points(sequence *s, array a, uint32_t count, point *out_points);

/* A radius query of a structure's points against themselves. The edges are open, but the model
 * holds each row's in some order. */
typedef struct neighbour_graph {
    array offsets, edges;
    uint32_t vertex_count, edge_count;
} neighbour_graph;

neighbour_graph query_neighbour_graph(sequence *s);

#endif
