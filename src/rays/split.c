/* Chooses a cell's split plane by the surface-area heuristic (MacDonald and Booth 1990), in time
 * linear in its triangles. Every candidate is a face of some piece's box: all of them in a small
 * cell, and the outermost of each bin in a large one. */
#include "rays/build.h"

#include <math.h>

enum {
    SMALL_CELL = 32,
    LANES = 8, /* a fixed trip count, which compilers turn into vector code */
    BINS = 64
};

/* In triangle tests: a step down the tree, and a step from leaf to leaf. */
static const double descent_cost = 0.5;
static const double crossing_cost = 1.5;

/* Favours cutting off empty space. */
static const double empty_discount = 0.9;

/* Costs are multiplied by half the cell's surface area. */
typedef struct search {
    const gp_ray_box *cell;
    uint32_t axis;
    double face;     /* the area of a plane across the axis */
    double girth;    /* half its perimeter */
    double overhead; /* the cost of any split along the axis */
    double best_cost;
    gp_ray_plane best;
} search;

static void consider(search *s, float position, uint32_t below, uint32_t above) {
    double lower = (double)position - (double)s->cell->min[s->axis];
    double upper = (double)s->cell->max[s->axis] - (double)position;
    double tests = (s->face + s->girth * lower) * below + (s->face + s->girth * upper) * above;
    double cost = s->overhead + (below == 0 || above == 0 ? empty_discount * tests : tests);
    if (cost < s->best_cost && lower > 0 && upper > 0) {
        s->best_cost = cost;
        s->best = (gp_ray_plane){s->axis, position};
    }
}

static void try_every_face(search *s, const gp_ray_piece *pieces, uint32_t count) {
    float mins[SMALL_CELL] = {0};
    float maxes[SMALL_CELL] = {0};
    uint32_t padded = (count + LANES - 1) / LANES * LANES;
    for (uint32_t i = 0; i < padded; i++) {
        mins[i] = i < count ? pieces[i].box.min[s->axis] : INFINITY;
        maxes[i] = i < count ? pieces[i].box.max[s->axis] : -INFINITY;
    }
    for (uint32_t face = 0; face < 2 * count; face++) {
        float position = face < count ? mins[face] : maxes[face - count];
        uint32_t below = 0;
        uint32_t above = 0;
        for (size_t first = 0; first < padded; first += LANES) {
            for (size_t i = 0; i < LANES; i++) {
                below += mins[first + i] < position;
                above += maxes[first + i] > position;
            }
        }
        consider(s, position, below, above);
    }
}

typedef struct bin {
    uint32_t starts;
    uint32_t ends;
    float first_start;
    float last_end;
} bin;

static void try_bins(search *s, const gp_ray_piece *pieces, uint32_t count) {
    float min = INFINITY;
    float max = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        min = pieces[i].box.min[s->axis] < min ? pieces[i].box.min[s->axis] : min;
        max = pieces[i].box.max[s->axis] > max ? pieces[i].box.max[s->axis] : max;
    }
    bin bins[BINS];
    for (int b = 0; b < BINS; b++) {
        bins[b] = (bin){.first_start = INFINITY, .last_end = -INFINITY};
    }
    float scale = (BINS - 0.5f) / (max - min);
    for (uint32_t i = 0; i < count; i++) {
        float start = pieces[i].box.min[s->axis];
        float end = pieces[i].box.max[s->axis];
        bin *b = &bins[(int)((start - min) * scale)];
        b->starts++;
        b->first_start = start < b->first_start ? start : b->first_start;
        b = &bins[(int)((end - min) * scale)];
        b->ends++;
        b->last_end = end > b->last_end ? end : b->last_end;
    }

    /* At each candidate one count is exact, and the other errs upwards by part of a bin. */
    uint32_t below = 0;
    uint32_t above = count;
    for (int b = 0; b < BINS; b++) {
        if (bins[b].starts) {
            consider(s, bins[b].first_start, below, above);
        }
        below += bins[b].starts;
        above -= bins[b].ends;
        if (bins[b].ends) {
            consider(s, bins[b].last_end, below, above);
        }
    }
}

bool gp_ray_find_split(const gp_ray_box *cell, const gp_ray_piece *pieces, uint32_t count,
                       gp_ray_plane *out_plane) {
    double size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (double)cell->max[axis] - (double)cell->min[axis];
    }
    double area = size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
    search s = {.cell = cell, .best_cost = area * count, .best.axis = GP_RAY_LEAF};
    for (s.axis = 0; s.axis < 3; s.axis++) {
        s.face = size[(s.axis + 1) % 3] * size[(s.axis + 2) % 3];
        s.girth = size[(s.axis + 1) % 3] + size[(s.axis + 2) % 3];
        s.overhead = descent_cost * area + crossing_cost * s.face;
        if (count <= SMALL_CELL) {
            try_every_face(&s, pieces, count);
        } else {
            try_bins(&s, pieces, count);
        }
    }
    *out_plane = s.best;
    return s.best.axis != GP_RAY_LEAF;
}
