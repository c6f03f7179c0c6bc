/* The ray tree's builder. It runs on the CPU and needs no context.
 *
 * Cells and boxes are half open, [min, max), and never flat. shaders/modules/ray_tree.h gives
 * the layout of the result. */
#ifndef GPUPRIM_RAY_TREE_BUILD_H
#define GPUPRIM_RAY_TREE_BUILD_H

#include "gpuprim_symbols.h"

#include "shaders/modules/ray_tree.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gp_ray_box {
    float min[3];
    float max[3];
} gp_ray_box;

/* A triangle as the GPU reads it: each corner is followed by one component of the edges' cross
 * product. All zeros for a triangle that cannot be hit. */
typedef struct gp_ray_triangle {
    struct {
        float position[3];
        float normal;
    } corners[3];
} gp_ray_triangle;

/* The part of a triangle that lies in a cell. */
typedef struct gp_ray_piece {
    gp_ray_box box;
    uint32_t triangle;
} gp_ray_piece;

typedef struct gp_ray_plane {
    uint32_t axis;
    float position;
} gp_ray_plane;

enum {
    GP_RAY_BATCH = 1 << 14, /* triangles per job, where each is handled independently */
    GP_RAY_MAX_DEPTH = 96,  /* of any tree */
    GP_RAY_ROW_SIZE = 16    /* the GPU reads rows of four words */
};

static inline uint32_t gp_ray_leaf_rows(uint32_t triangles) {
    return GP_RAY_CELL_ROWS + (triangles + 3) / 4;
}

/* Side 0 is below the plane, and side 1 above it. */
static inline gp_ray_box gp_ray_half(gp_ray_box box, gp_ray_plane plane, uint32_t side) {
    (side ? box.min : box.max)[plane.axis] = plane.position;
    return box;
}

static inline gp_ray_box gp_ray_join(gp_ray_box a, const gp_ray_box *b) {
    for (int axis = 0; axis < 3; axis++) {
        a.min[axis] = a.min[axis] < b->min[axis] ? a.min[axis] : b->min[axis];
        a.max[axis] = a.max[axis] > b->max[axis] ? a.max[axis] : b->max[axis];
    }
    return a;
}

/* ---- geometry.c ---- */

gp_ray_triangle gp_ray_make_triangle(const float *a, const float *b, const float *c);

/* False if the triangle cannot be hit. The box may be flat. */
bool gp_ray_triangle_box(const gp_ray_triangle *triangle, gp_ray_box *out_box);

/* `box` holds the triangle's part in the cell, and the plane runs through it. Gives the boxes of
 * that part on each side, and whether there is anything on that side. */
void gp_ray_clip(const gp_ray_triangle *triangle, const gp_ray_box *cell, const gp_ray_box *box,
                 gp_ray_plane plane, gp_ray_box out_boxes[2], bool out_found[2]);

/* Clips the triangle to the box, and sums the areas of its projections along the three axes. */
double gp_ray_shadows(const gp_ray_triangle *triangle, const gp_ray_box *box);

/* The nearest coordinate above x that a plane may have. */
float gp_ray_above(float x);

/* ---- cell.c ---- */

/* A box that is yet to become a node or a leaf. */
typedef struct gp_ray_cell {
    gp_ray_box box;
    gp_ray_piece *pieces;
    uint32_t count;
    uint32_t rows;   /* its share of the budget: at least enough to become a leaf */
    uint32_t levels; /* how many more levels the tree may have below this cell */
} gp_ray_cell;

typedef struct gp_ray_split {
    gp_ray_plane plane;
    uint32_t counts[2]; /* an upper bound on the pieces of each side */
} gp_ray_split;

static inline uint32_t gp_ray_split_rows(const uint32_t counts[2]) {
    return GP_RAY_NODE_ROWS + gp_ray_leaf_rows(counts[0]) + gp_ray_leaf_rows(counts[1]);
}

static inline uint32_t gp_ray_smaller_side(const gp_ray_split *split) {
    return split->counts[1] < split->counts[0];
}

/* Divides the cell's pieces and rows between its halves. The half with more pieces takes over the
 * cell's array. The other uses `room`, which must be large enough for its count in `split`. */
void gp_ray_divide(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                   const gp_ray_split *split, gp_ray_piece *room, gp_ray_cell out_halves[2]);

/* ---- split.c ---- */

/* Finds a split whose halves fit in the cell's rows. False if the cell is better left a leaf. */
bool gp_ray_find_split(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                       gp_ray_split *out_split);

/* ---- subtree.c ---- */

/* A node's kind is its plane's axis, or one of these. */
enum {
    GP_RAY_EMPTY_LEAF = 3,
    GP_RAY_FULL_LEAF,
    GP_RAY_SUBTREE /* only in the top: stands for a subtree's root */
};

/* A tree is under 2 GiB, so the 29 bits of `first` can index any of its words. */
typedef struct gp_ray_node {
    union {
        float position; /* of an inner node's plane */
        uint32_t row;   /* of a leaf, among the leaves of its subtree */
    };
    unsigned kind : 3;
    unsigned first : 29; /* an inner node's lower child, with the upper next; the start of a leaf's
                            list; or a subtree's index */
} gp_ray_node;

static inline gp_ray_node gp_ray_node_of(uint32_t kind, uint32_t first) {
    return (gp_ray_node){.kind = kind & 7u, .first = first & 0x1FFFFFFFu};
}

/* Node 0 is the root. The others follow in pairs, one for each inner node. */
typedef struct gp_ray_subtree {
    gp_ray_node *nodes;
    uint32_t node_count;
    uint32_t *lists; /* as the GPU reads them, but not padded to rows */
    uint32_t leaf_rows;
} gp_ray_subtree;

/* Overwrites the cell's pieces. False when out of memory; free the result's arrays either way. */
bool gp_ray_build_subtree(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                          gp_ray_subtree *out_subtree);

/* ---- build.c ---- */

typedef struct gp_ray_kd {
    gp_ray_box bounds;  /* zeros if no triangle can be hit */
    gp_ray_box cell;    /* the root's */
    gp_ray_subtree top; /* the upper levels, which end in GP_RAY_SUBTREE nodes, not in leaves */
    gp_ray_subtree *subtrees;
    uint32_t subtree_count;
} gp_ray_kd;

/* The nodes and leaves will take at most `max_rows`, which must be enough for one leaf with all the
 * triangles. Returns false when out of memory. Free the result either way. */
bool gp_ray_build(const gp_ray_triangle *triangles, uint32_t count, uint32_t max_rows,
                  uint32_t thread_count, gp_ray_kd *out_kd);
void gp_ray_kd_free(gp_ray_kd *kd);

/* ---- ropes.c ---- */

/* The GPU's form of the tree, from malloc; null when out of memory. */
void *gp_ray_pack(const gp_ray_kd *kd, const gp_ray_triangle *triangles, uint32_t count,
                  uint32_t thread_count, size_t *out_size);

#endif
