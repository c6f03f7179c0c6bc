/* Triangles and their boxes. Clipping follows Sutherland and Hodgman, in double precision, and
 * rounds outwards, so that a cell lists every triangle that enters it. */
#include "ray_tree/build.h"

#include "base/arithmetic.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Past this, products of two coordinates overflow on the GPU. */
static const float largest_coordinate = 1e18f;

/* No plane lies closer to zero than this, except at zero: the GPU steps across a plane to the next
 * float, and may flush denormals. */
static const float smallest_plane = 0x1p-80f;

/* Unlike fmin and fmax, these compile to one instruction. */
static double lesser(double a, double b) {
    return a < b ? a : b;
}

static double greater(double a, double b) {
    return a > b ? a : b;
}

/* Returns x if `steps` is 0, and the next float above x if it is 1. x must not be zero. */
static float step_up(float x, uint32_t steps) {
    uint32_t bits = gp_float_bits(x);
    bits += steps * (1 - 2 * (bits >> 31));
    memcpy(&x, &bits, sizeof x);
    return x;
}

float gp_ray_above(float x) {
    if (x >= -smallest_plane && x < smallest_plane) {
        return x < 0 ? 0 : smallest_plane;
    }
    return step_up(x, 1);
}

/* A branch on which way the cast rounded would be unpredictable, so the step up has none. */
static float round_up(double x) {
    float nearest = (float)x;
    if (fabsf(nearest) <= smallest_plane) {
        float plane = fabsf(nearest) == smallest_plane ? nearest : 0;
        return (double)plane < x ? gp_ray_above(plane) : plane;
    }
    return step_up(nearest, (double)nearest < x);
}

static float round_down(double x) {
    return -round_up(-x);
}

gp_ray_triangle gp_ray_make_triangle(const float *a, const float *b, const float *c) {
    const gp_ray_triangle unhittable = {0};
    const float *corners[3] = {a, b, c};
    gp_ray_triangle triangle;
    bool has_area = false;
    for (int i = 0; i < 3; i++) {
        for (int axis = 0; axis < 3; axis++) {
            if (!(fabsf(corners[i][axis]) <= largest_coordinate)) {
                return unhittable;
            }
            triangle.corners[i].position[axis] = corners[i][axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        int u = (axis + 1) % 3;
        int v = (axis + 2) % 3;
        double forward = ((double)b[u] - (double)a[u]) * ((double)c[v] - (double)a[v]);
        double backward = ((double)b[v] - (double)a[v]) * ((double)c[u] - (double)a[u]);
        triangle.corners[axis].normal = (float)(forward - backward);
        has_area |= fabsf(triangle.corners[axis].normal) >= FLT_MIN;
    }
    return has_area ? triangle : unhittable;
}

bool gp_ray_triangle_box(const gp_ray_triangle *triangle, gp_ray_box *out_box) {
    for (int axis = 0; axis < 3; axis++) {
        double a = (double)triangle->corners[0].position[axis];
        double b = (double)triangle->corners[1].position[axis];
        double c = (double)triangle->corners[2].position[axis];
        out_box->min[axis] = round_down(lesser(a, lesser(b, c)));
        out_box->max[axis] = round_up(greater(a, greater(b, c)));
    }
    return triangle->corners[0].normal != 0 || triangle->corners[1].normal != 0 ||
           triangle->corners[2].normal != 0;
}

typedef struct point {
    double at[3];
    double rounded; /* 0 for a corner of the triangle, and 1 for any other */
} point;

enum {
    MAX_POINTS = 10 /* each of a box's six faces adds at most one to a triangle's three */
};

typedef struct polygon {
    point points[MAX_POINTS];
    int count;
} polygon;

/* Writes to `out` the part of `in` where side * (x - plane) >= 0. Returns false, meaning keep `in`,
 * if nothing is cut off, or if rounding has bent the polygon so that it would not fit in `out`. */
static bool cut(const polygon *in, int axis, double plane, double side, polygon *out) {
    double heights[MAX_POINTS];
    bool loses = false;
    for (int i = 0; i < in->count; i++) {
        heights[i] = side * (in->points[i].at[axis] - plane);
        loses |= heights[i] < 0;
    }
    out->count = 0;
    for (int from = in->count - 1, to = 0; loses && to < in->count; from = to++) {
        if (out->count + 2 > MAX_POINTS) {
            return false;
        }
        if (heights[from] * heights[to] < 0) {
            double share = heights[from] / (heights[from] - heights[to]);
            const double *start = in->points[from].at;
            point *crossing = &out->points[out->count++];
            for (int a = 0; a < 3; a++) {
                crossing->at[a] = start[a] + share * (in->points[to].at[a] - start[a]);
            }
            crossing->rounded = 1;
        }
        if (heights[to] >= 0) {
            out->points[out->count++] = in->points[to];
        }
    }
    return loses;
}

static void tighten(gp_ray_box *box, const polygon *p, const double errors[3]) {
    double least[3] = {INFINITY, INFINITY, INFINITY};
    double most[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < p->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double margin = p->points[i].rounded * errors[axis];
            least[axis] = lesser(least[axis], p->points[i].at[axis] - margin);
            most[axis] = greater(most[axis], p->points[i].at[axis] + margin);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        float min = round_down(greater(least[axis], (double)box->min[axis]));
        float max = round_up(lesser(most[axis], (double)box->max[axis]));
        if (min < box->max[axis]) {
            box->min[axis] = min;
        }
        box->max[axis] = max > box->min[axis] ? max : gp_ray_above(box->min[axis]);
    }
}

/* A triangle being clipped. Each cut reads buffers[kept], and writes the other buffer. */
typedef struct clipping {
    polygon buffers[2];
    int kept;
    double errors[3]; /* bounds on a cut's rounding, which near 0 can far exceed a cell's width */
} clipping;

/* Clips the triangle to the cell. Faces that `box` does not reach would cut off nothing more. */
static void clip(const gp_ray_triangle *triangle, const gp_ray_box *cell, const gp_ray_box *box,
                 clipping *c) {
    polygon *p = c->buffers;
    p->count = 3;
    for (int axis = 0; axis < 3; axis++) {
        c->errors[axis] = 0;
        for (int i = 0; i < 3; i++) {
            p->points[i].rounded = 0;
            p->points[i].at[axis] = (double)triangle->corners[i].position[axis];
            c->errors[axis] += 16 * DBL_EPSILON * fabs(p->points[i].at[axis]);
        }
    }
    int kept = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (box->min[axis] == cell->min[axis]) {
            kept ^= cut(&p[kept], axis, (double)box->min[axis] - c->errors[axis], 1, &p[!kept]);
        }
        if (box->max[axis] == cell->max[axis]) {
            kept ^= cut(&p[kept], axis, (double)box->max[axis] + c->errors[axis], -1, &p[!kept]);
        }
    }
    c->kept = kept;
}

void gp_ray_clip(const gp_ray_triangle *triangle, const gp_ray_box *cell, const gp_ray_box *box,
                 gp_ray_plane plane, gp_ray_box out_boxes[2], bool out_found[2]) {
    clipping c;
    clip(triangle, cell, box, &c);
    for (uint32_t side = 0; side < 2; side++) {
        double sign = side ? 1 : -1;
        double position = (double)plane.position - sign * c.errors[plane.axis];
        bool lost = cut(&c.buffers[c.kept], (int)plane.axis, position, sign, &c.buffers[!c.kept]);
        const polygon *half = &c.buffers[c.kept ^ lost];
        out_boxes[side] = gp_ray_half(*box, plane, side);
        out_found[side] = half->count > 0;
        if (out_found[side]) {
            tighten(&out_boxes[side], half, c.errors);
        }
    }
}

double gp_ray_shadows(const gp_ray_triangle *triangle, const gp_ray_box *box) {
    clipping c;
    clip(triangle, box, box, &c);
    const point *points = c.buffers[c.kept].points;
    double sum = 0;
    for (int i = 2; i < c.buffers[c.kept].count; i++) {
        const double *apex = points[0].at;
        const double *from = points[i - 1].at;
        const double *to = points[i].at;
        for (int u = 0, v = 2; u < 3; v = u++) {
            sum += fabs((from[u] - apex[u]) * (to[v] - apex[v]) -
                        (from[v] - apex[v]) * (to[u] - apex[u]));
        }
    }
    return sum / 2;
}
