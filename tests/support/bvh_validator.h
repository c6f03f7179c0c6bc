/* Checks a BVH's buffer against its layout and its input, with none of the builder's code. */
#ifndef GPUPRIM_TESTS_BVH_VALIDATOR_H
#define GPUPRIM_TESTS_BVH_VALIDATOR_H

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
} bvh_model;

static inline float *model_item(const bvh_model *model, uint32_t index) {
    return model->floats + index * item_floats(model->kind);
}

/* Gives an item's tightest box; for an instance, the box around its mesh's transformed box. Returns
 * false if the item is never found. */
bool model_item_box(const bvh_model *model, uint32_t index, double out_box[6]);

/* The same around all items. */
bool model_bounds(const bvh_model *model, double out_box[6]);

typedef struct bvh_report {
    const char *broken; /* the first rule that the buffer breaks, or null */
    uint32_t row;       /* the row at which that rule is broken */
    uint32_t depth;     /* the most nodes above an item */
    uint32_t backwards; /* nodes whose marks put a farther child first, as a refit may leave them */
    double cost;        /* the boxes that a random line through the focus meets, on average */
    uint64_t digest;    /* a hash of the nodes that ignores where in the buffer they start */
} bvh_report;

/* `focus` is a box, or null for the bounds of the items. */
bvh_report bvh_validate(const uint32_t *words, size_t size, const bvh_model *model,
                        const double *focus);

#endif
