#include "cloud.h"

#include <math.h>
#include <stdlib.h>

void cloud_uniform(cloud c, rng *r) {
    for (uint32_t i = 0; i < c.count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            c.points[i].at[axis] = axis < c.dimensions ? rng_unit(r) : 0;
        }
    }
}

static float gaussian(rng *r) {
    float length = sqrtf(-2 * logf(1 - rng_unit(r)));
    return length * cosf(6.2831853f * rng_unit(r));
}

void cloud_clustered(cloud c, rng *r) {
    enum {
        CLUSTERS = 64
    };
    point centres[CLUSTERS];
    float sigmas[CLUSTERS];
    cloud_uniform((cloud){centres, CLUSTERS, c.dimensions}, r);
    for (uint32_t i = 0; i < CLUSTERS; i++) {
        sigmas[i] = 0.001f * powf(100, rng_unit(r));
    }
    for (uint32_t i = 0; i < c.count; i++) {
        uint32_t cluster = rng_below(r, CLUSTERS);
        c.points[i] = centres[cluster];
        for (uint32_t axis = 0; axis < c.dimensions; axis++) {
            c.points[i].at[axis] += sigmas[cluster] * gaussian(r);
        }
    }
}

static double twice_the_area(const mesh *m, uint32_t triangle) {
    double u[3], v[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        u[axis] = mesh_corner(m, triangle, 1)[axis] - mesh_corner(m, triangle, 0)[axis];
        v[axis] = mesh_corner(m, triangle, 2)[axis] - mesh_corner(m, triangle, 0)[axis];
    }
    return hypot(hypot(u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2]),
                 u[0] * v[1] - u[1] * v[0]);
}

/* Triangles take their share of the points in turn, and a shuffle then hides that order. */
void cloud_on_surface(cloud c, rng *r, const mesh *m) {
    double total = 0;
    for (uint32_t t = 0; t < m->triangle_count; t++) {
        total += twice_the_area(m, t);
    }
    uint32_t triangle = 0;
    double covered = twice_the_area(m, 0);
    for (uint32_t i = 0; i < c.count; i++) {
        double wanted = (i + (double)rng_unit(r)) / c.count * total;
        while (covered < wanted && triangle + 1 < m->triangle_count) {
            covered += twice_the_area(m, ++triangle);
        }
        float away = sqrtf(rng_unit(r));
        float across = rng_unit(r);
        point p;
        for (uint32_t axis = 0; axis < 3; axis++) {
            p.at[axis] = (1 - away) * mesh_corner(m, triangle, 0)[axis] +
                         away * (1 - across) * mesh_corner(m, triangle, 1)[axis] +
                         away * across * mesh_corner(m, triangle, 2)[axis];
        }
        uint32_t other = rng_below(r, i + 1);
        c.points[i] = c.points[other];
        c.points[other] = p;
    }
}

void cloud_on_lattice(cloud c, rng *r) {
    for (uint32_t i = 0; i < c.count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            c.points[i].at[axis] = axis < c.dimensions ? (float)rng_below(r, 9) / 8 : 0;
        }
    }
}

void cloud_scatter(cloud c, rng *r, uint32_t count, float nearest, float farthest) {
    for (uint32_t i = 0; i < count; i++) {
        float z = c.dimensions == 3 ? 2 * rng_unit(r) - 1 : 0;
        float angle = 6.2831853f * (c.dimensions > 1 ? rng_unit(r) : (float)rng_below(r, 2) / 2);
        float distance = nearest * powf(farthest / nearest, rng_unit(r));
        float across = distance * sqrtf(1 - z * z);
        const point far = {{across * cosf(angle), across * sinf(angle), distance * z}};
        point *p = &c.points[rng_below(r, c.count)];
        for (uint32_t axis = 0; axis < 3; axis++) {
            p->at[axis] = axis < c.dimensions ? far.at[axis] : 0;
        }
    }
}

void cloud_around_origin(cloud c, rng *r, float nearest, float farthest) {
    for (uint32_t i = 0; i < c.count; i++) {
        cloud_scatter((cloud){&c.points[i], 1, c.dimensions}, r, 1, nearest, farthest);
    }
}

void cloud_transform(cloud c, float scale, float shift) {
    for (uint32_t i = 0; i < c.count; i++) {
        for (uint32_t axis = 0; axis < c.dimensions; axis++) {
            c.points[i].at[axis] = c.points[i].at[axis] * scale + shift;
        }
    }
}

bool point_is_finite(point p) {
    return isfinite(p.at[0]) && isfinite(p.at[1]) && isfinite(p.at[2]);
}

/* The product has its own statement, so that the compiler may not fuse it with the sum. */
float point_distance2(point a, point b) {
    float sum = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float delta = a.at[axis] - b.at[axis];
        float square = delta * delta;
        sum += square;
    }
    return sum;
}

point space_wrap(const space *s, point p) {
    for (uint32_t axis = 0; axis < 3 && point_is_finite(p); axis++) {
        const float low = s->low[axis];
        const float high = s->high[axis];
        if (s->periodic[axis] && !(p.at[axis] >= low && p.at[axis] < high)) {
            const float period = high - low;
            const float shift = floorf((p.at[axis] - low) * (1 / period)) * period;
            const float moved = p.at[axis] - shift;
            p.at[axis] = moved >= low && moved < high ? moved : low;
        }
    }
    return p;
}

point space_delta(const space *s, point from, point to) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        const float period = s->high[axis] - s->low[axis];
        const float delta = to.at[axis] - from.at[axis];
        const bool wraps = s->periodic[axis] && fabsf(delta) > period / 2;
        to.at[axis] = wraps ? delta - copysignf(period, delta) : delta;
    }
    return to;
}
