#include "transform.h"

#include "model.h"

#include <stddef.h>

demo_transform demo_cofactors(const demo_transform *t) {
    demo_transform c = {{{0}}};
    for (int i = 0; i < 9; i++) {
        const double *a = t->rows[(i / 3 + 1) % 3];
        const double *b = t->rows[(i / 3 + 2) % 3];
        c.rows[i / 3][i % 3] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
    return c;
}

bool demo_is_mirror(const demo_transform *t) {
    const demo_transform c = demo_cofactors(t);
    const double *row = t->rows[0];
    return row[0] * c.rows[0][0] + row[1] * c.rows[0][1] + row[2] * c.rows[0][2] < 0;
}

static bool holds_box(const demo_extent *extent, const demo_transform *t, int axis,
                      const demo_box *box) {
    float lowest[3];
    float highest[3];
    for (int i = 0; i < 3; i++) {
        lowest[i] = t->rows[axis][i] < 0 ? box->max[i] : box->min[i];
        highest[i] = t->rows[axis][i] < 0 ? box->min[i] : box->max[i];
    }
    return demo_transform_axis(t, axis, lowest) >= extent->min[axis] &&
           demo_transform_axis(t, axis, highest) <= extent->max[axis];
}

void demo_extend(demo_extent *extent, const demo_transform *t, const float *points, uint32_t count,
                 const demo_box *box) {
    for (int axis = 0; axis < 3; axis++) {
        if (holds_box(extent, t, axis, box)) {
            continue;
        }
        double min = extent->min[axis];
        double max = extent->max[axis];
        for (size_t i = 0; i < count; i++) {
            const double at = demo_transform_axis(t, axis, points + 3 * i);
            min = at < min ? at : min;
            max = at > max ? at : max;
        }
        extent->min[axis] = min;
        extent->max[axis] = max;
    }
}

double demo_extent_size(const demo_extent *extent) {
    double size = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = fmax(size, extent->max[axis] - extent->min[axis]);
    }
    return size;
}
