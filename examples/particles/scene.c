#include "scene.h"

#include "check.h"
#include "knot.h"

#include <string.h>

enum {
    ARC_STEPS = 8, /* around the dish's lip */
    PROFILE_POINTS = ARC_STEPS + 7
};

typedef void surface_function(uint32_t row, float around, vec3 out_position, vec3 out_normal);

/* Builds a mesh from `rows` closed rings of `columns` vertices each. */
static demo_mesh tessellate(surface_function *surface, uint32_t rows, uint32_t columns) {
    demo_mesh m = {.vertex_count = rows * columns};
    m.positions = demo_array(m.vertex_count, sizeof *m.positions);
    m.normals = demo_array(m.vertex_count, sizeof *m.normals);
    m.triangles = demo_array(2 * (size_t)m.vertex_count, sizeof *m.triangles);
    for (uint32_t v = 0; v < m.vertex_count; v++) {
        const uint32_t row = v / columns;
        surface(row, (float)(v % columns) / (float)columns, m.positions[v], m.normals[v]);
        if (row > 0) {
            const uint32_t next = row * columns + (v + 1) % columns;
            const uint32_t quad[2][3] = {{v - columns, next, v},
                                         {v - columns, next - columns, next}};
            memcpy(m.triangles[m.triangle_count], quad, sizeof quad);
            m.triangle_count += 2;
        }
    }
    m.bounds = demo_bounds(m.positions[0], m.vertex_count);
    return m;
}

enum {
    KNOT_SEGMENTS = 180
};

static void knot_surface(uint32_t row, float around, vec3 out_position, vec3 out_normal) {
    demo_knot((float)(row % KNOT_SEGMENTS) / KNOT_SEGMENTS, around, out_position, out_normal);
}

/* The profile runs out along the top of the sheet, around the lip, and back underneath. */
static void dish_surface(uint32_t row, float around, vec3 out_position, vec3 out_normal) {
    const bool is_under = row > PROFILE_POINTS / 2;
    const uint32_t from_axis = is_under ? PROFILE_POINTS - 1 - row : row;
    const float slope = atan2f(DISH_LIP_HEIGHT, DISH_LIP_RADIUS - 1.0f);
    float radius = (float[]){0.0f, 0.97f, 1.02f, DISH_LIP_RADIUS}[from_axis < 3 ? from_axis : 3];
    float height = (radius > 1.0f ? radius - 1.0f : 0.0f) * tanf(slope) - DISH_HALF_THICKNESS;
    float angle = (is_under ? -GLM_PI_2f : GLM_PI_2f) + (from_axis < 2 ? 0.0f : slope);
    if (from_axis >= 3) {
        angle = GLM_PI_2f + slope - GLM_PIf * (float)(row - 3) / ARC_STEPS;
    }
    radius += DISH_HALF_THICKNESS * cosf(angle);
    height += DISH_HALF_THICKNESS * sinf(angle);
    const float x = cosf(2.0f * GLM_PIf * around);
    const float z = sinf(2.0f * GLM_PIf * around);
    glm_vec3_copy((vec3){radius * x, height, radius * z}, out_position);
    glm_vec3_copy((vec3){cosf(angle) * x, sinf(angle), cosf(angle) * z}, out_normal);
}

static void place(demo_mesh *m, const double origin[3], double scale) {
    for (uint32_t v = 0; v < m->vertex_count; v++) {
        for (int axis = 0; axis < 3; axis++) {
            m->positions[v][axis] = (float)((m->positions[v][axis] - origin[axis]) * scale);
        }
    }
    m->bounds = demo_bounds(m->positions[0], m->vertex_count);
}

scene scene_create(uint32_t grain_count, const demo_mesh *obstacle) {
    scene s = {.dish_radius = cbrtf((float)grain_count),
               .obstacle = obstacle ? *obstacle : tessellate(knot_surface, KNOT_SEGMENTS + 1, 20),
               .dish = tessellate(dish_surface, PROFILE_POINTS, 96)};
    place(&s.dish, (double[3]){0}, s.dish_radius);

    const demo_box box = s.obstacle.bounds;
    double foot[3];
    double longest = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        foot[axis] = axis == 1 ? box.min[axis] : 0.5 * ((double)box.min[axis] + box.max[axis]);
        longest = fmax(longest, (double)box.max[axis] - box.min[axis]);
    }
    place(&s.obstacle, foot, OBSTACLE_SIZE * s.dish_radius / longest);
    return s;
}

void scene_free(scene *s) {
    demo_mesh_free(&s->obstacle);
    demo_mesh_free(&s->dish);
}
