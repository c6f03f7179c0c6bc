#include "box_reference.h"

#include <stdlib.h>

bool box_is_empty(const box *b) {
    return !(b->low[0] <= b->high[0] && b->low[1] <= b->high[1] && b->low[2] <= b->high[2]);
}

box box_union(box a, box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = b.low[axis] < a.low[axis] ? b.low[axis] : a.low[axis];
        a.high[axis] = b.high[axis] > a.high[axis] ? b.high[axis] : a.high[axis];
    }
    return a;
}

double box_distance(const box *b, const float point[3]) {
    double squared = box_is_empty(b) ? (double)NAN : 0;
    for (int axis = 0; axis < 3; axis++) {
        const double at = point[axis];
        const double gap = fmax(fmax((double)b->low[axis] - at, at - (double)b->high[axis]), 0);
        squared += isfinite(at) ? gap * gap : (double)NAN;
    }
    return sqrt(squared);
}

box box_of_triangle(const mesh *m, uint32_t triangle) {
    box b = EMPTY_BOX;
    for (uint32_t corner = 0; corner < 3; corner++) {
        const float *p = mesh_corner(m, triangle, corner);
        if (!(fabsf(p[0]) <= 1e37f && fabsf(p[1]) <= 1e37f && fabsf(p[2]) <= 1e37f)) {
            return EMPTY_BOX;
        }
        b = box_union(b, (box){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}});
    }
    return b;
}

/* Adding the comparisons gives one predictable branch per axis; && would give two random ones. */
static inline bool touch(const box *a, const box *b) {
    for (int axis = 0; axis < 3; axis++) {
        if ((a->low[axis] <= b->high[axis]) + (b->low[axis] <= a->high[axis]) != 2) {
            return false;
        }
    }
    return !box_is_empty(a) && !box_is_empty(b);
}

bool boxes_touch(const box *a, const box *b) {
    return touch(a, b);
}

bool box_holds(const box *b, const float point[3]) {
    return touch(b, &(box){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}});
}

static bool has_repeats(const uint32_t *indices, uint32_t count, uint32_t bound) {
    bool *seen = calloc((size_t)bound + 1, sizeof *seen);
    if (!seen) {
        abort();
    }
    uint32_t i = 0;
    for (; i < count && !seen[indices[i]]; i++) {
        seen[indices[i]] = true;
    }
    free(seen);
    return i < count;
}

const char *box_check_overlaps(const box_set *items, uint32_t first, const box *inner,
                               const box *outer, const uint32_t *found, uint32_t found_count) {
    uint32_t needed_and_found = 0;
    for (uint32_t i = 0; i < found_count; i++) {
        if (found[i] < first || found[i] >= items->count) {
            return "an index is out of range";
        }
        if (!touch(&items->outer[found[i]], outer)) {
            return "an item does not touch the query";
        }
        needed_and_found += touch(&items->inner[found[i]], inner);
    }
    if (has_repeats(found, found_count, items->count)) {
        return "an item is found twice";
    }
    uint32_t needed = 0;
    for (uint32_t item = first; item < items->count; item++) {
        needed += touch(&items->inner[item], inner);
    }
    return needed_and_found == needed ? NULL : "an item was missed";
}
