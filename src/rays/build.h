/* The ray tree's builder. It runs on the CPU and needs no context.
 *
 * Cells and boxes are half open, [min, max), and never flat. shaders/modules/ray_tree.h gives
 * the layout of the result. */
#ifndef GPUPRIM_RAYS_BUILD_H
#define GPUPRIM_RAYS_BUILD_H

#include "gpuprim_symbols.h"

#include "shaders/modules/ray_tree.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gp_ray_box {
    float min[3];
    float max[3];
} gp_ray_box;

/* As the GPU reads it: each corner, and one component of the edges' cross product. All zeros for a
 * triangle that cannot be hit. */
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

/* ---- geometry.c ---- */

gp_ray_triangle gp_ray_make_triangle(const float *a, const float *b, const float *c);

/* False if the triangle cannot be hit. */
bool gp_ray_triangle_box(const gp_ray_triangle *triangle, gp_ray_box *out_box);

/* Shrinks the box to the part of the triangle inside it. False if there is none. */
bool gp_ray_clip(const gp_ray_triangle *triangle, gp_ray_box *box);

/* The nearest coordinate above x that a plane may have. */
float gp_ray_above(float x);

/* ---- split.c ---- */

/* The plane that the surface-area heuristic likes best. False if a leaf is cheaper. */
bool gp_ray_find_split(const gp_ray_box *cell, const gp_ray_piece *pieces, uint32_t count,
                       gp_ray_plane *out_plane);

/* ---- build.c ---- */

enum {
    GP_RAY_LEAF = 3,       /* in place of an axis */
    GP_RAY_MAX_DEPTH = 96, /* of any tree */
    GP_RAY_ROW_SIZE = 16   /* the GPU reads rows of four words */
};

typedef struct gp_ray_node {
    gp_ray_plane plane;
    uint32_t
        first; /* a leaf: where its list starts. Otherwise the lower child; the upper is next. */
    uint32_t count; /* a leaf: its triangles */
} gp_ray_node;

/* Node 0 is the root. */
typedef struct gp_ray_kd {
    gp_ray_box bounds; /* zeros if no triangle can be hit */
    gp_ray_box cell;   /* the root's */
    gp_ray_node *nodes;
    uint32_t node_count;
    uint32_t *lists;
} gp_ray_kd;

static inline uint32_t gp_ray_leaf_rows(uint32_t triangles) {
    return GP_RAY_CELL_ROWS + (triangles + 3) / 4;
}

/* The nodes and leaves will take at most `max_rows`, which must hold one leaf of all the triangles.
 * False when out of memory. Free the result either way. */
bool gp_ray_build(const gp_ray_triangle *triangles, uint32_t count, uint32_t max_rows,
                  gp_ray_kd *out_kd);
void gp_ray_kd_free(gp_ray_kd *kd);

/* ---- ropes.c ---- */

/* The GPU's form of the tree, from malloc; null when out of memory. */
void *gp_ray_pack(const gp_ray_kd *kd, const gp_ray_triangle *triangles, uint32_t count,
                  size_t *out_size);

#endif
