/* Chooses a cell's split plane by the surface-area heuristic (MacDonald and Booth 1990), in time
 * linear in its pieces. Every candidate is a face of some piece's box: all of them in a small cell,
 * and the outermost of each bin in a large one.
 *
 * The heuristic looks one split ahead, and sees only boxes. Long, thin, slanting triangles have
 * boxes that fill the cell, so it finds nothing to gain, although a few splits would separate them.
 * Such a cell is cut in the middle instead. */
#include "ray_tree/build.h"

#include "base/arithmetic.h"

#include <math.h>
#include <stddef.h>

enum {
    SMALL_CELL = 32,
    BINS = 64,
    LANES = 4, /* the three axes and an idle one: compilers turn loops over them into vector code */
    SAMPLES = 8
};

/* GCC makes vector code of a short loop only if it has not unrolled it first. */
#if defined(__GNUC__) && !defined(__clang__)
#define FOR_EACH_LANE _Pragma("GCC unroll 1") for (size_t lane = 0; lane < LANES; lane++)
#else
#define FOR_EACH_LANE for (size_t lane = 0; lane < LANES; lane++)
#endif

/* The costs of a step down the tree and of a step from leaf to leaf, in triangle tests. */
static const float descent_cost = 0.5f;
static const float crossing_cost = 1.5f;

/* Favours cutting off empty space. */
static const float empty_discount = 0.1f;

/* A split that leaves more than this share of a leaf's cost is hardly a gain. */
static const float poor_share = 0.9f;

/* A plane across each axis, with the pieces on its two sides. */
typedef struct candidates {
    float position[LANES];
    int32_t below[LANES];
    int32_t above[LANES];
} candidates;

/* The cell's extent on each axis. Areas are relative to the cell's, to fit a float at any scale. */
typedef struct frame {
    float min[LANES];
    float max[LANES];
    float face[LANES];  /* the area of a plane across the axis */
    float girth[LANES]; /* half its perimeter */
} frame;

typedef struct search {
    frame frame;
    candidates list[2 * BINS];
    uint32_t count;
} search;

/* The best candidate on each axis. Its cost is compared as bits, which sort as positive floats. */
typedef struct winners {
    union {
        float tests[LANES];
        int32_t bits[LANES];
    };
    int32_t index[LANES];
} winners;

static double size_of(const gp_ray_box *box, uint32_t axis) {
    return (double)box->max[axis] - (double)box->min[axis];
}

static double half_area(const gp_ray_box *box) {
    return size_of(box, 0) * size_of(box, 1) + size_of(box, 1) * size_of(box, 2) +
           size_of(box, 2) * size_of(box, 0);
}

static void begin(search *s, const gp_ray_box *cell) {
    double x = size_of(cell, 0);
    double y = size_of(cell, 1);
    double z = size_of(cell, 2);
    double share = 1 / half_area(cell);
    s->frame =
        (frame){{cell->min[0], cell->min[1], cell->min[2]},
                {cell->max[0], cell->max[1], cell->max[2]},
                {(float)(y * z * share), (float)(z * x * share), (float)(x * y * share)},
                {(float)((y + z) * share), (float)((z + x) * share), (float)((x + y) * share)}};
}

static void list_every_face(search *s, const gp_ray_piece *pieces, uint32_t count) {
    s->count = 2 * count;
    for (size_t i = 0; i < count; i++) {
        const gp_ray_box *box = &pieces[i].box;
        s->list[2 * i] = (candidates){.position = {box->min[0], box->min[1], box->min[2]}};
        s->list[2 * i + 1] = (candidates){.position = {box->max[0], box->max[1], box->max[2]}};
    }
    for (size_t i = 0; i < count; i++) {
        candidates start = s->list[2 * i];
        candidates end = s->list[2 * i + 1];
        for (size_t other = 0; other < count; other++) {
            const float *min = s->list[2 * other].position;
            const float *max = s->list[2 * other + 1].position;
            FOR_EACH_LANE {
                start.below[lane] += min[lane] < start.position[lane];
                start.above[lane] += max[lane] > start.position[lane];
                end.below[lane] += min[lane] < end.position[lane];
                end.above[lane] += max[lane] > end.position[lane];
            }
        }
        s->list[2 * i] = start;
        s->list[2 * i + 1] = end;
    }
}

static gp_ray_box bounds_of(const gp_ray_cell *cell) {
    gp_ray_box bounds = cell->pieces[0].box;
    for (uint32_t i = 1; i < cell->count; i++) {
        bounds = gp_ray_join(bounds, &cell->pieces[i].box);
    }
    return bounds;
}

/* Each bin gives two candidates: the lowest start and the highest end of a box in it. At either,
 * one side's count is exact, and the other's may be too high by part of a bin. A bin with no start
 * or no end gives a face of the cell instead, which never wins. */
static void list_bins(search *s, const gp_ray_cell *cell) {
    s->count = 2 * BINS;
    for (size_t b = 0; b < BINS; b++) {
        FOR_EACH_LANE {
            s->list[2 * b].position[lane] = s->frame.max[lane];
            s->list[2 * b + 1].position[lane] = s->frame.min[lane];
        }
    }
    const gp_ray_box bounds = bounds_of(cell);
    float scale[3];
    for (size_t axis = 0; axis < 3; axis++) {
        scale[axis] = (BINS - 0.5f) / (bounds.max[axis] - bounds.min[axis]);
    }
    int32_t starts[BINS][LANES] = {0};
    int32_t ends[BINS][LANES] = {0};
    for (uint32_t i = 0; i < cell->count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            float start = cell->pieces[i].box.min[axis];
            float end = cell->pieces[i].box.max[axis];
            int b = (int)((start - bounds.min[axis]) * scale[axis]);
            float *first = &s->list[2 * b].position[axis];
            *first = start < *first ? start : *first;
            starts[b][axis]++;
            b = (int)((end - bounds.min[axis]) * scale[axis]);
            float *last = &s->list[2 * b + 1].position[axis];
            *last = end > *last ? end : *last;
            ends[b][axis]++;
        }
    }

    int32_t started[LANES] = {0};
    int32_t ended[LANES] = {0};
    for (size_t b = 0; b < BINS; b++) {
        FOR_EACH_LANE {
            s->list[2 * b].below[lane] = started[lane];
            s->list[2 * b].above[lane] = (int32_t)cell->count - ended[lane];
            started[lane] += starts[b][lane];
            ended[lane] += ends[b][lane];
            s->list[2 * b + 1].below[lane] = started[lane];
            s->list[2 * b + 1].above[lane] = (int32_t)cell->count - ended[lane];
        }
    }
}

/* Masks stand for the conditions, since a branch would keep the loop from being vector code. */
static winners compare(const search *s) {
    const frame f = s->frame;
    winners best = {.tests = {INFINITY, INFINITY, INFINITY, INFINITY}};
    for (uint32_t i = 0; i < s->count; i++) {
        const candidates *c = &s->list[i];
        FOR_EACH_LANE {
            float lower = c->position[lane] - f.min[lane];
            float upper = f.max[lane] - c->position[lane];
            float tests = (f.face[lane] + f.girth[lane] * lower) * (float)c->below[lane] +
                          (f.face[lane] + f.girth[lane] * upper) * (float)c->above[lane];
            tests *= 1 - empty_discount * (float)((c->below[lane] == 0) | (c->above[lane] == 0));
            int32_t bits = (int32_t)gp_float_bits(tests);
            int32_t wins = -((lower > 0) & (upper > 0) & (bits < best.bits[lane]));
            best.bits[lane] ^= (best.bits[lane] ^ bits) & wins;
            best.index[lane] ^= (best.index[lane] ^ (int32_t)i) & wins;
        }
    }
    return best;
}

/* Returns the cheapest split's cost in triangle tests, or +inf if there is no candidate. */
static float cheapest_split(const gp_ray_cell *cell, gp_ray_split *out_split) {
    search s;
    begin(&s, &cell->box);
    if (cell->count <= SMALL_CELL) {
        list_every_face(&s, cell->pieces, cell->count);
    } else {
        list_bins(&s, cell);
    }
    const winners best = compare(&s);

    uint32_t axis = 0;
    float least = INFINITY;
    for (uint32_t lane = 0; lane < 3; lane++) {
        float cost = best.tests[lane] + descent_cost + crossing_cost * s.frame.face[lane];
        axis = cost < least ? lane : axis;
        least = cost < least ? cost : least;
    }
    const candidates *c = &s.list[best.index[axis]];
    *out_split = (gp_ray_split){{axis, c->position[axis]},
                                {(uint32_t)c->below[axis], (uint32_t)c->above[axis]}};
    return least;
}

/* Estimates the share of a leaf's tests that would remain if the cell were cut into ever smaller
 * cubes. A triangle enters one cube for each cube face that its projections cover. The factor 3 is
 * there because areas are half areas, and half a cube has three faces. */
static double share_at_best(const gp_ray_triangle *triangles, const gp_ray_cell *cell) {
    double shadows = 0;
    for (uint64_t i = 0; i < SAMPLES; i++) {
        const gp_ray_piece *piece = &cell->pieces[(2 * i + 1) * cell->count / (2 * SAMPLES)];
        shadows += gp_ray_shadows(&triangles[piece->triangle], &piece->box);
    }
    return 3 * shadows / (SAMPLES * half_area(&cell->box));
}

static bool halve(const gp_ray_cell *cell, gp_ray_split *out_split) {
    uint32_t axis = size_of(&cell->box, 1) > size_of(&cell->box, 0);
    axis = size_of(&cell->box, 2) > size_of(&cell->box, axis) ? 2 : axis;
    float position = gp_ray_above((cell->box.min[axis] + cell->box.max[axis]) / 2);
    *out_split = (gp_ray_split){.plane = {axis, position}};
    for (uint32_t i = 0; i < cell->count; i++) {
        out_split->counts[0] += cell->pieces[i].box.min[axis] < position;
        out_split->counts[1] += cell->pieces[i].box.max[axis] > position;
    }
    return position < cell->box.max[axis];
}

bool gp_ray_find_split(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                       gp_ray_split *out_split) {
    if (cell->count == 0 || cell->levels == 0 ||
        cell->rows < gp_ray_split_rows((uint32_t[]){0, cell->count})) {
        return false;
    }
    float share = cheapest_split(cell, out_split) / (float)cell->count;
    gp_ray_split half;
    if (cell->count > SMALL_CELL && share > poor_share &&
        share_at_best(triangles, cell) < poor_share && halve(cell, &half) &&
        gp_ray_split_rows(half.counts) <= cell->rows) {
        *out_split = half;
        return true;
    }
    return share < 1 && gp_ray_split_rows(out_split->counts) <= cell->rows;
}
