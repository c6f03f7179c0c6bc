#include "bvh_items.h"

#include "allocate.h"
#include "vector.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_COORDINATE 1e37f

void box_make_empty(double box[6]) {
    for (size_t i = 0; i < 6; i++) {
        box[i] = i < 3 ? INFINITY : -INFINITY;
    }
}

void box_join(double box[6], const double other[6]) {
    for (size_t axis = 0; axis < 3; axis++) {
        box[axis] = fmin(box[axis], other[axis]);
        box[3 + axis] = fmax(box[3 + axis], other[3 + axis]);
    }
}

static void include(double box[6], size_t axis, double value) {
    box[axis] = fmin(box[axis], value);
    box[3 + axis] = fmax(box[3 + axis], value);
}

/* Whether the transform has a rank of at least 2. */
static bool keeps_a_plane(const float m[12]) {
    bool keeps = false;
    for (size_t i = 0; i < 3; i++) {
        keeps |= length(cross(widen(m + 4 * i), widen(m + 4 * ((i + 1) % 3)))) != 0;
    }
    return keeps;
}

static bool turned_box(const float m[12], const double from[6], double out_box[6]) {
    for (size_t i = 0; i < 24; i++) {
        size_t axis = i % 3, corner = i / 3;
        double value = m[4 * axis + 3];
        for (size_t k = 0; k < 3; k++) {
            value += m[4 * axis + k] * from[k + 3 * (corner >> k & 1)];
        }
        include(out_box, axis, value);
    }
    return from[0] <= from[3] && keeps_a_plane(m);
}

bool model_item_box_given(const bvh_model *model, const double *mesh_boxes, uint32_t index,
                          double out_box[6]) {
    const float *item = model_item(model, index);
    box_make_empty(out_box);
    bool found = true;
    for (size_t i = 0; i < item_floats(model->kind); i++) {
        found &= model->kind == BOX_ITEMS ? !isnan(item[i]) : isfinite(item[i]) != 0;
        found &= model->kind != TRIANGLE_ITEMS || fabsf(item[i]) <= LARGEST_COORDINATE;
        found &= model->kind != BOX_ITEMS || i >= 3 || item[i] <= item[i + 3];
    }
    if (model->kind == INSTANCE_ITEMS) {
        size_t mesh = model->mesh_indices[index];
        return found && mesh < model_listed_meshes(model) &&
               turned_box(item, mesh_boxes + 6 * mesh, out_box);
    }
    for (size_t i = 0; i < item_floats(model->kind); i++) {
        include(out_box, i % 3, item[i]);
    }
    return found;
}

uint32_t model_listed_meshes(const bvh_model *model) {
    uint32_t meshes = 0;
    for (size_t i = 0; i < model->mesh_count; i++) {
        meshes += model_meshes(&model->meshes[i]);
    }
    return meshes;
}

bvh_model model_segment(const bvh_model *model, uint32_t segment) {
    if (!model->offsets) {
        return *model;
    }
    const uint32_t *offsets = model->offsets + segment;
    return (bvh_model){.count = offsets[1] - offsets[0], .floats = model_item(model, offsets[0])};
}

double *model_mesh_boxes(const bvh_model *model) {
    double *boxes = allocate(model_listed_meshes(model), sizeof(double[6])), *box = boxes;
    for (size_t i = 0; i < model->mesh_count; i++) {
        for (uint32_t segment = 0; segment < model_meshes(&model->meshes[i]); segment++, box += 6) {
            const bvh_model mesh = model_segment(&model->meshes[i], segment);
            model_bounds(&mesh, box);
        }
    }
    return boxes;
}

bool model_item_box(const bvh_model *model, uint32_t index, double out_box[6]) {
    double *mesh_boxes = model_mesh_boxes(model);
    bool found = model_item_box_given(model, mesh_boxes, index, out_box);
    free(mesh_boxes);
    return found;
}

bool model_bounds(const bvh_model *model, double out_box[6]) {
    double *mesh_boxes = model_mesh_boxes(model);
    box_make_empty(out_box);
    for (uint32_t index = 0; index < model->count; index++) {
        double box[6];
        bool found = model_item_box_given(model, mesh_boxes, index, box);
        for (size_t i = 0; found && i < 6; i++) {
            include(out_box, i % 3, box[i]);
        }
    }
    free(mesh_boxes);
    return out_box[0] <= out_box[3];
}

/* The slice is a polygon. Its corners are the triangle's that are in the range, and the points at
 * which an edge passes an end of the range. */
void triangle_slice_box(const float corners[9], const uint32_t levels[3], double from, double to,
                        double out_box[6]) {
    box_make_empty(out_box);
    for (size_t a = 0; a < 3; a++) {
        const size_t b = (a + 1) % 3;
        const double rise = (double)levels[b] - levels[a];
        const double shares[] = {levels[a] >= from && levels[a] <= to ? 0 : -1,
                                 rise != 0 ? (from - levels[a]) / rise : -1,
                                 rise != 0 ? (to - levels[a]) / rise : -1};
        for (size_t i = 0; i < 9; i++) {
            const double share = shares[i / 3];
            const double start = corners[3 * a + i % 3], end = corners[3 * b + i % 3];
            if (share >= 0 && share < 1) {
                include(out_box, i % 3, start + share * (end - start));
            }
        }
    }
}
