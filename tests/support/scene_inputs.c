#include "scene_inputs.h"

#include "mesh_builder.h"

#include <stdlib.h>
#include <string.h>

static vector random_direction(rng *random) {
    const double z = 2 * (double)rng_unit(random) - 1;
    const double angle = 6.283185307179586 * (double)rng_unit(random);
    return (vector){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

static vector across(vector unit_axis, vector v) {
    return unit(add_scaled(v, -dot(v, unit_axis), unit_axis));
}

mesh mesh_hair(uint32_t ribbons, rng *random) {
    const uint32_t quads = 25;
    mesh m = {.positions = calloc(ribbons, 2 * (quads + 1) * sizeof(float[3])),
              .indices = calloc(ribbons, 2 * quads * sizeof(uint32_t[3]))};
    if (!m.positions || !m.indices) {
        abort();
    }
    for (uint32_t ribbon = 0; ribbon < ribbons; ribbon++) {
        vector heading = random_direction(random);
        vector side = random_direction(random);
        vector at = scaled(0.3, heading);
        for (uint32_t quad = 0; quad <= quads; quad++) {
            const uint32_t v = m.vertex_count;
            side = across(heading, side);
            narrow(at, m.positions + 3 * v);
            narrow(add_scaled(at, 0.001, side), m.positions + 3 * (v + 1));
            m.vertex_count += 2;
            if (quad < quads) {
                const uint32_t indices[6] = {v, v + 1, v + 3, v, v + 3, v + 2};
                memcpy(m.indices + 3 * m.triangle_count, indices, sizeof indices);
                m.triangle_count += 2;
            }
            at = add_scaled(at, 0.04, heading);
            heading = unit(add_scaled(heading, 0.3, across(heading, random_direction(random))));
        }
    }
    return m;
}

/* One speck lies at a random place in each cell of a lattice. */
static void add_dust(mesh *m, float side, uint32_t cells, rng *random) {
    const float spacing = side / (float)cells;
    for (uint32_t i = 0; i < cells * cells * cells; i++) {
        const uint32_t cell[3] = {i % cells, i / cells % cells, i / cells / cells};
        float place[3];
        for (int axis = 0; axis < 3; axis++) {
            place[axis] = spacing * ((float)cell[axis] + rng_unit(random)) - side / 2;
        }
        for (int corner = 0; corner < 3; corner++) {
            add_point(m,
                      add_scaled(widen(place), 0.05 * (double)spacing, random_direction(random)));
        }
        add_triangle(m, m->vertex_count - 3, m->vertex_count - 2, m->vertex_count - 1);
    }
}

static void add_ball(mesh *m, const ball *b, uint32_t rings) {
    const uint32_t sides = 2 * rings;
    const double step = 3.141592653589793 / rings;
    for (uint32_t ring = 0; ring <= rings; ring++) {
        const uint32_t here = m->vertex_count;
        const uint32_t there = here + sides;
        const double reach = ring < rings ? sin(step * ring) : 0;
        for (uint32_t side = 0; side < sides; side++) {
            const vector out = {reach * cos(step * side), reach * sin(step * side),
                                cos(step * ring)};
            add_point(m, add_scaled(widen(b->centre), (double)b->radius, out));
            const uint32_t next = (side + 1) % sides;
            if (ring + 1 < rings) {
                add_triangle(m, here + side, there + side, there + next);
            }
            if (ring > 0 && ring < rings) {
                add_triangle(m, here + side, there + next, here + next);
            }
        }
    }
}

static void shuffle_triangles_from(mesh *m, uint32_t first, rng *random) {
    for (uint32_t left = m->triangle_count - first; left > 1; left--) {
        uint32_t *last = m->indices + 3 * (size_t)(first + left - 1);
        uint32_t *other = m->indices + 3 * (size_t)(first + rng_below(random, left));
        for (int corner = 0; corner < 3; corner++) {
            const uint32_t kept = last[corner];
            last[corner] = other[corner];
            other[corner] = kept;
        }
    }
}

mesh mesh_balls_in_dust(const dusty_scene *s, rng *random) {
    const size_t specks = (size_t)s->specks_a_side * s->specks_a_side * s->specks_a_side;
    const size_t ball_vertices = (size_t)s->ball_count * 2 * s->rings * (s->rings + 1);
    mesh m = with_room(3 * specks + ball_vertices, specks + 2 * ball_vertices);
    add_dust(&m, s->side, s->specks_a_side, random);
    for (uint32_t i = 0; i < s->ball_count; i++) {
        const uint32_t first = m.triangle_count;
        add_ball(&m, &s->balls[i], s->rings);
        shuffle_triangles_from(&m, first, random);
    }
    return m;
}

void mesh_twist(mesh *m) {
    box b;
    mesh_bounds(m, b.low, b.high);
    for (size_t v = 0; v < m->vertex_count; v++) {
        float *p = m->positions + 3 * v;
        const float angle = (p[1] - b.low[1]) / (b.high[1] - b.low[1]);
        const float x = p[0];
        p[0] = cosf(angle) * x - sinf(angle) * p[2];
        p[2] = sinf(angle) * x + cosf(angle) * p[2];
    }
}

transform random_transform(rng *random, const float scales[3], const float place[3]) {
    const vector x = random_direction(random);
    const vector y = across(x, random_direction(random));
    const vector rows[3] = {x, y, cross(x, y)};
    transform t;
    for (int row = 0; row < 3; row++) {
        narrow(rows[row], t.rows[row]);
        for (int column = 0; column < 3; column++) {
            t.rows[row][column] *= scales[column];
        }
        t.rows[row][3] = place[row];
    }
    return t;
}

void points_in_box(const box *b, rng *random, float *out_points, uint32_t count) {
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        out_points[i] = b->low[i % 3] + rng_unit(random) * (b->high[i % 3] - b->low[i % 3]);
    }
}

void random_cubes(rng *random, box *out_cubes, uint32_t count) {
    /* Two cubes touch with a chance of (a + b)^3, whose mean is 793 times the least side cubed. */
    const float least_side = cbrtf(8 / (793 * (float)count));
    for (uint32_t i = 0; i < count; i++) {
        const float side = least_side * powf(10, rng_unit(random));
        for (int axis = 0; axis < 3; axis++) {
            out_cubes[i].low[axis] = rng_unit(random) - side / 2;
            out_cubes[i].high[axis] = out_cubes[i].low[axis] + side;
        }
    }
}
