/* Triangles and their boxes. Clipping follows Sutherland and Hodgman, in double precision, and
 * rounds outwards, so that a cell lists every triangle that enters it. */
#include "rays/build.h"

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

float gp_ray_above(float x) {
    if (x >= -smallest_plane && x < smallest_plane) {
        return x < 0 ? 0 : smallest_plane;
    }
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    bits = x > 0 ? bits + 1 : bits - 1;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static float round_up(double x) {
    float nearest = (float)x;
    if (fabsf(nearest) < smallest_plane) {
        return x > 0 ? smallest_plane : 0;
    }
    return (double)nearest < x ? gp_ray_above(nearest) : nearest;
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
    bool rounded; /* it is no corner of the triangle */
} point;

enum {
    MAX_POINTS = 10 /* each of a box's six faces adds at most one to a triangle's three */
};

typedef struct polygon {
    point points[MAX_POINTS];
    int count;
} polygon;

/* Keeps the part of `in` where side * (x - plane) >= 0. False if that is all of it, or if rounding
 * has bent the polygon so that the result does not fit. */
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
            crossing->rounded = true;
        }
        if (heights[to] >= 0) {
            out->points[out->count++] = in->points[to];
        }
    }
    return loses;
}

static void tighten(gp_ray_box *box, int axis, const polygon *p, double error) {
    double least = INFINITY;
    double most = -INFINITY;
    for (int i = 0; i < p->count; i++) {
        double margin = p->points[i].rounded ? error : 0;
        least = lesser(least, p->points[i].at[axis] - margin);
        most = greater(most, p->points[i].at[axis] + margin);
    }
    float min = round_down(least);
    float max = round_up(most);
    if (min > box->min[axis] && min < box->max[axis]) {
        box->min[axis] = min;
    }
    if (max < box->max[axis]) {
        box->max[axis] = max > box->min[axis] ? max : gp_ray_above(box->min[axis]);
    }
}

bool gp_ray_clip(const gp_ray_triangle *triangle, gp_ray_box *box) {
    /* Near zero a cell can be far thinner than the rounding of a cut, so that needs a margin. */
    double errors[3] = {0, 0, 0};
    polygon buffers[2];
    buffers[0].count = 3;
    for (int i = 0; i < 3; i++) {
        buffers[0].points[i].rounded = false;
        for (int axis = 0; axis < 3; axis++) {
            buffers[0].points[i].at[axis] = (double)triangle->corners[i].position[axis];
            errors[axis] += 16 * DBL_EPSILON * fabs(buffers[0].points[i].at[axis]);
        }
    }

    int kept = 0;
    for (int axis = 0; axis < 3; axis++) {
        kept ^=
            cut(&buffers[kept], axis, (double)box->min[axis] - errors[axis], 1, &buffers[!kept]);
        kept ^=
            cut(&buffers[kept], axis, (double)box->max[axis] + errors[axis], -1, &buffers[!kept]);
    }
    for (int axis = 0; axis < 3 && buffers[kept].count > 0; axis++) {
        tighten(box, axis, &buffers[kept], errors[axis]);
    }
    return buffers[kept].count > 0;
}
