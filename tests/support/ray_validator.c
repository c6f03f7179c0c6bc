/* shaders/modules/ray_tree.h describes the layout. */
#include "ray_validator.h"

#include "float_bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NODE = 0,
    EMPTY_LEAF = 1,
    FULL_LEAF = 2,
    MAX_DEPTH = 100
};
#define OUTSIDE 0xFFFFFFFFu
#define LAST 0x80000000u

typedef struct box {
    float min[3];
    float max[3];
} box;

typedef struct validator {
    const uint32_t *words;
    size_t word_count;
    box root;
    box *cells; /* by row; flat until known */
    const char *broken;
} validator;

static bool require(validator *v, bool holds, const char *otherwise) {
    if (!holds && !v->broken) {
        v->broken = otherwise;
    }
    return !v->broken;
}

static const uint32_t *at(const validator *v, uint32_t link) {
    return v->words + (link & ~3u);
}

/* Returns the axis of a node's own plane (0), or of one of its children's planes (1 and 2). */
static int axis_of(const uint32_t *node, int plane) {
    uint32_t mask = node[3] >> (4 * plane);
    return mask & 1 ? 0 : mask & 2 ? 1 : 2;
}

/* ---- Cells ---- */

static box join(validator *v, box lower, box upper, const uint32_t *node, int plane) {
    int axis = axis_of(node, plane);
    require(v, lower.max[axis] == float_of(node[plane]) && upper.min[axis] == float_of(node[plane]),
            "a node's children do not meet at its plane");
    for (int other = 0; other < 3; other++) {
        require(v,
                other == axis ||
                    (lower.min[other] == upper.min[other] && lower.max[other] == upper.max[other]),
                "a node's children do not make a box");
    }
    lower.max[axis] = upper.max[axis];
    return lower;
}

/* Finds a node's cell from the leaves up, since some nodes are reached only by ropes. */
static box cell_of(validator *v, uint32_t link, int depth) {
    box cell = {0};
    size_t size = link % 4 == NODE ? 8 : link % 4 == EMPTY_LEAF ? 12 : 16;
    if (!require(v, link % 4 <= FULL_LEAF && (link & ~3u) + size <= v->word_count,
                 "a link leads out of the buffer") ||
        !require(v, depth < MAX_DEPTH, "the tree is too deep, or has a cycle")) {
        return cell;
    }
    if (v->cells[link / 4].min[0] < v->cells[link / 4].max[0]) {
        return v->cells[link / 4];
    }
    const uint32_t *words = at(v, link);
    if (link % 4 == NODE) {
        box halves[2];
        for (int side = 0; side < 2; side++) {
            const uint32_t *pair = words + 4 + 2 * side;
            halves[side] = cell_of(v, pair[0], depth + 1);
            if (pair[0] != pair[1]) {
                halves[side] =
                    join(v, halves[side], cell_of(v, pair[1], depth + 1), words, 1 + side);
            }
        }
        cell = join(v, halves[0], halves[1], words, 0);
    } else {
        for (int axis = 0; axis < 3; axis++) {
            cell.min[axis] = float_of(words[4 * axis]);
            cell.max[axis] = float_of(words[4 * axis + 1]);
            require(v, cell.min[axis] < cell.max[axis], "a leaf is flat");
        }
    }
    return v->cells[link / 4] = cell;
}

/* ---- Ropes ---- */

static void check_rope(validator *v, const box *leaf, int axis, int side, uint32_t rope) {
    float face = side ? leaf->max[axis] : leaf->min[axis];
    bool outermost = face == (side ? v->root.max[axis] : v->root.min[axis]);
    if (!require(v, outermost == (rope == OUTSIDE), "a rope and the root's box disagree") ||
        outermost) {
        return;
    }
    box beyond = cell_of(v, rope, 0);
    require(v, face == (side ? beyond.min[axis] : beyond.max[axis]),
            "a rope's node does not touch its face");
    for (int other = 0; other < 3; other++) {
        require(v,
                other == axis || (beyond.min[other] <= leaf->min[other] &&
                                  beyond.max[other] >= leaf->max[other]),
                "a rope's node does not cover its face");
    }
    if (!v->broken && rope % 4 == NODE) {
        int across = axis_of(at(v, rope), 0);
        float plane = float_of(at(v, rope)[0]);
        require(v, across != axis && plane > leaf->min[across] && plane < leaf->max[across],
                "a rope could lead further down");
    }
}

static void check_leaves(validator *v, uint32_t link, uint32_t triangle_count) {
    const uint32_t *words = at(v, link);
    if (link % 4 == NODE) {
        for (int i = 4; i < 8; i++) {
            if (i % 2 == 0 || words[i] != words[i - 1]) {
                check_leaves(v, words[i], triangle_count);
            }
        }
        return;
    }
    for (int face = 0; face < 6; face++) {
        check_rope(v, &v->cells[link / 4], face / 2, face % 2,
                   words[4 * (face / 2) + 2 + face % 2]);
    }
    bool more = link % 4 == FULL_LEAF;
    for (size_t i = (link & ~3u) + 12; more; i++) {
        more = require(v, i < v->word_count && (v->words[i] & ~LAST) < triangle_count,
                       "a list names no triangle") &&
               !(v->words[i] & LAST);
    }
}

/* ---- Triangles ---- */

typedef struct triangle {
    uint32_t index;
    double corners[3][3];
    double axes[10][3]; /* the normal, and each edge crossed with each coordinate axis */
} triangle;

static void cross(const double a[3], const double b[3], double out[3]) {
    for (int i = 0; i < 3; i++) {
        out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    }
}

/* Returns false for a triangle that the tree need not hold. */
static bool read_triangle(const mesh *m, uint32_t index, triangle *out) {
    const double units[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    double edges[3][3];
    bool usable = true;
    out->index = index;
    for (uint32_t i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            out->corners[i][axis] = (double)mesh_corner(m, index, i)[axis];
            edges[i][axis] =
                (double)mesh_corner(m, index, (i + 1) % 3)[axis] - out->corners[i][axis];
            usable &= fabs(out->corners[i][axis]) <= 1e18;
        }
    }
    cross(edges[0], edges[1], out->axes[9]);
    for (int i = 0; i < 9; i++) {
        cross(edges[i / 3], units[i % 3], out->axes[i]);
    }
    return usable && fabs(out->axes[9][0]) + fabs(out->axes[9][1]) + fabs(out->axes[9][2]) > 1e-37;
}

/* Touching counts as apart. */
static bool separates(const double axis[3], const triangle *t, const box *cell) {
    double heights[3] = {0, 0, 0};
    double radius = 0;
    double scale = 0;
    int slants = 0;
    for (int i = 0; i < 3; i++) {
        double centre = ((double)cell->min[i] + (double)cell->max[i]) / 2;
        radius += fabs(axis[i]) * ((double)cell->max[i] - centre);
        slants += axis[i] != 0;
        for (int corner = 0; corner < 3; corner++) {
            heights[corner] += axis[i] * (t->corners[corner][i] - centre);
            scale += fabs(axis[i] * t->corners[corner][i]);
        }
    }
    radius -= 1e-14 * scale;
    return slants > 1 &&
           ((heights[0] >= radius && heights[1] >= radius && heights[2] >= radius) ||
            (heights[0] <= -radius && heights[1] <= -radius && heights[2] <= -radius));
}

/* By separating axes. A triangle that lies in a cell's lower face is inside it. */
static bool enters(const triangle *t, const box *cell) {
    for (int axis = 0; axis < 3; axis++) {
        int below = 0;
        int on_face = 0;
        int above = 0;
        for (int corner = 0; corner < 3; corner++) {
            below += t->corners[corner][axis] <= (double)cell->min[axis];
            on_face += t->corners[corner][axis] == (double)cell->min[axis];
            above += t->corners[corner][axis] >= (double)cell->max[axis];
        }
        if (above == 3 || (below == 3 && on_face < 3)) {
            return false;
        }
    }
    for (int i = 0; i < 10; i++) {
        if (separates(t->axes[i], t, cell)) {
            return false;
        }
    }
    return true;
}

static void check_listed(validator *v, uint32_t link, const triangle *t) {
    const uint32_t *words = at(v, link);
    if (!enters(t, &v->cells[link / 4])) {
        return;
    }
    if (link % 4 == NODE) {
        for (int i = 4; i < 8; i++) {
            check_listed(v, words[i], t);
        }
    } else if (require(v, link % 4 == FULL_LEAF, "a triangle enters an empty leaf")) {
        const uint32_t *entry = words + 12;
        while (*entry != t->index && !(*entry & LAST)) {
            entry++;
        }
        require(v, (*entry & ~LAST) == t->index, "a leaf lacks a triangle that enters it");
    }
}

static void check_triangle(validator *v, const mesh *m, uint32_t index) {
    triangle t;
    if (!read_triangle(m, index, &t)) {
        return;
    }
    for (uint32_t corner = 0; corner < 3; corner++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            float x = mesh_corner(m, index, corner)[axis];
            require(v, float_of(v->words[16 + 12 * index + 4 * corner + axis]) == x,
                    "a stored triangle is not the mesh's");
            require(v, x >= v->root.min[axis] && x < v->root.max[axis],
                    "a triangle leaves the root's box");
        }
    }
    check_listed(v, v->words[3], &t);
}

const char *ray_tree_validate(const uint32_t *words, size_t size, const mesh *m) {
    if (size < 64 + 48 * (size_t)m->triangle_count || words[7] != m->triangle_count) {
        return "the triangles are not all there";
    }
    validator v = {.words = words, .word_count = size / 4, .cells = calloc(size / 16, sizeof(box))};
    if (!v.cells) {
        return "no memory for the validator";
    }
    v.root = cell_of(&v, words[3], 0);
    for (int axis = 0; axis < 3; axis++) {
        require(&v,
                v.root.min[axis] == float_of(words[axis]) &&
                    v.root.max[axis] == float_of(words[4 + axis]),
                "the leaves do not fill the header's box");
    }
    if (!v.broken) {
        check_leaves(&v, words[3], m->triangle_count);
    }
    for (uint32_t i = 0; i < m->triangle_count && !v.broken; i++) {
        check_triangle(&v, m, i);
    }
    free(v.cells);
    return v.broken;
}

/* ---- Work ---- */

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The ray's t on a stored triangle, or +inf. */
static double meet(const uint32_t *corners, const gpuprim_ray *ray) {
    double ab[3], ac[3], start[3], direction[3], p[3], q[3];
    for (int axis = 0; axis < 3; axis++) {
        double a = (double)float_of(corners[axis]);
        ab[axis] = (double)float_of(corners[4 + axis]) - a;
        ac[axis] = (double)float_of(corners[8 + axis]) - a;
        start[axis] = (double)ray->origin[axis] - a;
        direction[axis] = (double)ray->direction[axis];
    }
    cross(direction, ac, p);
    cross(start, ab, q);
    double x = dot(start, p) / dot(ab, p);
    double y = dot(direction, q) / dot(ab, p);
    double t = dot(ac, q) / dot(ab, p);
    return x >= 0 && y >= 0 && x + y <= 1 && t >= 0 ? t : (double)INFINITY;
}

static double time_at(const gpuprim_ray *ray, int axis, uint32_t plane) {
    return ((double)float_of(plane) - (double)ray->origin[axis]) / (double)ray->direction[axis];
}

/* 1 if the ray is above one of a node's planes just after t. */
static int side_at(const gpuprim_ray *ray, double t, const uint32_t *node, int plane) {
    int axis = axis_of(node, plane);
    return (time_at(ray, axis, node[plane]) <= t) != (signbit(ray->direction[axis]) != 0);
}

static void walk(const uint32_t *words, const gpuprim_ray *ray, ray_work *work) {
    double t = 0;
    double end = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double lower = time_at(ray, axis, words[axis]);
        double upper = time_at(ray, axis, words[4 + axis]);
        t = fmax(t, fmin(lower, upper));
        end = fmin(end, fmax(lower, upper));
    }
    for (uint32_t link = words[3]; link != OUTSIDE && t < end;) {
        const uint32_t *here = words + (link & ~3u);
        if (link % 4 == NODE) {
            int side = side_at(ray, t, here, 0);
            link = here[4 + 2 * side + side_at(ray, t, here, 1 + side)];
            work->nodes++;
            continue;
        }
        work->leaves++;
        bool more = link % 4 == FULL_LEAF;
        for (const uint32_t *entry = here + 12; more; more = !(*entry++ & LAST)) {
            end = fmin(end, meet(words + 16 + 12 * (size_t)(*entry & ~LAST), ray));
            work->tests++;
        }
        t = INFINITY;
        for (int axis = 0; axis < 3; axis++) {
            int ahead = 4 * axis + !signbit(ray->direction[axis]);
            double exit = time_at(ray, axis, here[ahead]);
            link = exit < t ? here[ahead + 2] : link;
            t = fmin(t, exit);
        }
    }
}

ray_work ray_tree_work(const uint32_t *words, const gpuprim_ray *rays, uint32_t count) {
    ray_work sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        walk(words, &rays[i], &sum);
    }
    return (ray_work){sum.nodes / count, sum.leaves / count, sum.tests / count};
}
