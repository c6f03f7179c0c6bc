/* The items that a BVH should hold, and their exact boxes. A box is its two corners. */
#ifndef GPUPRIM_TESTS_BVH_ITEMS_H
#define GPUPRIM_TESTS_BVH_ITEMS_H

#include "gpuprim/bvh.h"

typedef enum item_kind {
    TRIANGLE_ITEMS,
    BOX_ITEMS,
    INSTANCE_ITEMS,
    ITEM_KINDS
} item_kind;

static inline size_t item_floats(item_kind kind) {
    return kind == TRIANGLE_ITEMS ? 9 : kind == BOX_ITEMS ? 6 : 12;
}

/* A BVH, and the items that it should hold. A NaN marks an item that is never found. */
typedef struct bvh_model {
    gpuprim_bvh *bvh;
    item_kind kind;
    uint32_t count;
    float *floats; /* each item's three vertices, two corners, or three rows of a transform */
    const struct bvh_model *meshes;
    uint32_t mesh_count;
    uint32_t *mesh_indices;
    uint32_t *masks;   /* optional */
    uint32_t *offsets; /* optional: of the segments */
    uint32_t segment_count;
    bool thorough; /* for its builds */
} bvh_model;

static inline float *model_item(const bvh_model *model, uint32_t index) {
    return model->floats + index * item_floats(model->kind);
}

/* Gives an item's tightest box; for an instance, the box around its mesh's transformed box. Returns
 * false if the item is never found. */
bool model_item_box(const bvh_model *model, uint32_t index, double out_box[6]);

/* The same around all items. */
bool model_bounds(const bvh_model *model, double out_box[6]);

/* How many meshes the BVH stands for in a list, and how many those in its own list stand for. */
static inline uint32_t model_meshes(const bvh_model *model) {
    return model->offsets ? model->segment_count : 1;
}
uint32_t model_listed_meshes(const bvh_model *model);

/* The triangles of one of those meshes, numbered from 0. */
bvh_model model_segment(const bvh_model *model, uint32_t segment);

/* Returns the bounds of each listed mesh, six doubles each. The caller frees them. */
double *model_mesh_boxes(const bvh_model *model);

/* Like model_item_box, and faster for many instances. */
bool model_item_box_given(const bvh_model *model, const double *mesh_boxes, uint32_t index,
                          double out_box[6]);

/* Gives the box of a triangle's points whose levels, interpolated from those of its corners, are
 * in the range. */
void triangle_slice_box(const float corners[9], const uint32_t levels[3], double from, double to,
                        double out_box[6]);

void box_make_empty(double box[6]);
void box_join(double box[6], const double other[6]);

#endif
