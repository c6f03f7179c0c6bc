#include "scene.h"

#include "check.h"
#include "knot.h"

#include <stdlib.h>
#include <string.h>

enum {
    BALL_STEPS = 32, /* along each edge of the cube that a ball is blown up from */
    KNOT_SEGMENTS = 120,
    KNOT_SIDES = 12
};

/* Makes room for an item after the first `count`. An array doubles when `count` is a power of 2. */
static void *grow(void *array, size_t count, size_t item_size) {
    if ((count & (count - 1)) != 0) {
        return array;
    }
    void *grown = count < INT32_MAX ? realloc(array, (count ? 2 * count : 1) * item_size) : NULL;
    if (!grown) {
        demo_fail("out of memory for the scene");
    }
    return grown;
}

scene scene_empty(void) {
    scene s = {.unit = 1};
    scene_add_instance(&s, scene_still(scene_begin_mesh(&s), 1));
    return s;
}

uint32_t scene_add_material(scene *s, scene_material material) {
    s->materials = grow(s->materials, s->material_count, sizeof *s->materials);
    s->materials[s->material_count] = material;
    return s->material_count++;
}

void scene_add_triangle(scene *s, vec3 corners[3], scene_surface surface) {
    s->corners = grow(s->corners, s->triangle_count, sizeof *s->corners);
    s->surfaces = grow(s->surfaces, s->triangle_count, sizeof *s->surfaces);
    memcpy(s->corners[s->triangle_count], corners, sizeof *s->corners);
    s->surfaces[s->triangle_count++] = surface;
}

uint32_t scene_begin_mesh(scene *s) {
    s->mesh_starts = grow(s->mesh_starts, s->mesh_count, sizeof *s->mesh_starts);
    s->mesh_starts[s->mesh_count] = s->triangle_count;
    return s->mesh_count++;
}

uint32_t scene_mesh_end(const scene *s, uint32_t mesh) {
    return mesh + 1 < s->mesh_count ? s->mesh_starts[mesh + 1] : s->triangle_count;
}

scene_instance scene_still(uint32_t mesh, float scale) {
    return (scene_instance){
        .placement = {{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}, {0, 0, 0, 1}},
        .axis = {0, 1, 0},
        .mesh = mesh,
        .material = SCENE_OWN_MATERIALS};
}

void scene_add_instance(scene *s, scene_instance instance) {
    s->instances = grow(s->instances, s->instance_count, sizeof *s->instances);
    s->instances[s->instance_count++] = instance;
}

void scene_place(const scene_instance *it, const vec3 point, vec3 out_point) {
    const float(*m)[4] = it->placement;
    for (int i = 0; i < 3; i++) {
        out_point[i] = m[0][i] * point[0] + m[1][i] * point[1] + m[2][i] * point[2] + m[3][i];
    }
}

float scene_instance_reach(const scene_instance *it, int axis) {
    return fabsf(it->placement[0][axis]) + fabsf(it->placement[1][axis]) +
           fabsf(it->placement[2][axis]);
}

void scene_free(scene *s) {
    free(s->mesh_starts);
    free(s->instances);
    free(s->corners);
    free(s->surfaces);
    free(s->materials);
    *s = (scene){0};
}

void scene_add_sun(scene *s, const double towards[3]) {
    const double length = hypot(hypot(towards[0], towards[1]), towards[2]);
    if (length == 0) {
        demo_fail("--sun is the direction towards the sun, so it cannot be 0,0,0");
    }
    for (int axis = 0; axis < 3; axis++) {
        s->to_sun[axis] = (float)(towards[axis] / length);
    }
    glm_vec3_scale((vec3){1.08f, 1, 0.88f}, GLM_PIf, s->sunlight);
}

demo_box scene_bounds(const scene *s) {
    demo_box box = demo_bounds((const float *)s->corners, 3 * scene_mesh_end(s, 0));
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = fminf(box.min[axis], s->file_box.min[axis]);
        box.max[axis] = fmaxf(box.max[axis], s->file_box.max[axis]);
    }
    return box;
}

float scene_reach(const scene *s, int axis) {
    const demo_box box = scene_bounds(s);
    float reach = fmaxf(-box.min[axis], box.max[axis]);
    /* Only what runs round a circle leaves those bounds. It lies within 1 of its mesh's origin. */
    for (const scene_instance *it = s->instances; it < s->instances + s->instance_count; it++) {
        if (it->radius > 0) {
            reach = fmaxf(reach, fabsf(it->centre[axis]) + (axis == 1 ? it->wave : it->radius) +
                                     scene_instance_reach(it, axis));
        }
    }
    return reach;
}

void scene_to_file(const scene *s, const vec3 point, double out_point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        out_point[axis] = s->origin[axis] + s->unit * (double)point[axis];
    }
}

void scene_cross(const scene *s, uint32_t triangle, vec3 out_cross) {
    vec3 *corners = s->corners[triangle];
    vec3 edges[2];
    glm_vec3_sub(corners[1], corners[0], edges[0]);
    glm_vec3_sub(corners[2], corners[0], edges[1]);
    glm_vec3_cross(edges[0], edges[1], out_cross);
}

float scene_area(const scene *s, uint32_t triangle) {
    vec3 cross;
    scene_cross(s, triangle, cross);
    return glm_vec3_norm(cross) / 2;
}

float scene_power(const scene *s, uint32_t triangle) {
    return scene_area(s, triangle) *
           glm_vec3_hadd(s->materials[s->surfaces[triangle].material].emission) / 3;
}

/* ---- Shapes ---- */

/* The corners of a quad's two triangles, as steps along the quad's two sides. */
static const int quad_steps[2][3][2] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};

/* The quad's front faces along the cross product of u and v. */
static void add_quad(scene *s, const vec3 corner, const vec3 u, const vec3 v, uint32_t material) {
    for (int half = 0; half < 2; half++) {
        vec3 corners[3];
        for (int i = 0; i < 9; i++) {
            const int *steps = quad_steps[half][i / 3];
            corners[i / 3][i % 3] =
                corner[i % 3] + (float)steps[0] * u[i % 3] + (float)steps[1] * v[i % 3];
        }
        scene_add_triangle(s, corners, (scene_surface){.material = material});
    }
}

/* Gives the direction from a cube's centre through grid point (u, v) of one of its six faces. */
static void ball_direction(int face, int u, int v, vec3 out) {
    const float side = face < 3 ? 1.0f : -1.0f;
    out[face % 3] = side;
    out[(face + 1) % 3] = side * (2.0f * (float)u / BALL_STEPS - 1);
    out[(face + 2) % 3] = 2.0f * (float)v / BALL_STEPS - 1;
    glm_vec3_normalize(out);
}

void scene_add_ball(scene *s, const vec3 centre, float radius, uint32_t material) {
    for (int i = 0; i < 12 * BALL_STEPS * BALL_STEPS; i++) {
        const int square = i / 12;
        scene_surface surface = {.material = material};
        vec3 corners[3];
        for (int c = 0; c < 3; c++) {
            const int *steps = quad_steps[i % 2][c];
            ball_direction(i / 2 % 6, square / BALL_STEPS + steps[0],
                           square % BALL_STEPS + steps[1], surface.normals[c]);
            for (int axis = 0; axis < 3; axis++) {
                corners[c][axis] = centre[axis] + radius * surface.normals[c][axis];
            }
        }
        scene_add_triangle(s, corners, surface);
    }
}

void scene_add_knot(scene *s, uint32_t material) {
    for (int i = 0; i < 2 * KNOT_SEGMENTS * KNOT_SIDES; i++) {
        scene_surface surface = {.material = material};
        vec3 corners[3];
        for (int c = 0; c < 3; c++) {
            const int *steps = quad_steps[i % 2][c];
            const int along = (i / 2 / KNOT_SIDES + steps[0]) % KNOT_SEGMENTS;
            const int around = (i / 2 + steps[1]) % KNOT_SIDES;
            demo_knot((float)along / KNOT_SEGMENTS, (float)around / KNOT_SIDES, corners[c],
                      surface.normals[c]);
        }
        scene_add_triangle(s, corners, surface);
    }
}

/* Adds the Cornell box, which spans -1 to 1 on each axis and is open towards +z. */
static void add_room(scene *s) {
    const uint32_t white = scene_add_material(s, (scene_material){.colour = {0.75f, 0.74f, 0.72f}});
    const uint32_t red = scene_add_material(s, (scene_material){.colour = {0.72f, 0.07f, 0.06f}});
    const uint32_t green = scene_add_material(s, (scene_material){.colour = {0.1f, 0.55f, 0.14f}});
    const uint32_t lamp = scene_add_material(s, (scene_material){.emission = {30, 27, 22}});
    const vec3 x = {2, 0, 0};
    const vec3 y = {0, 2, 0};
    const vec3 z = {0, 0, 2};
    add_quad(s, (vec3){-1, -1, -1}, z, x, white);
    add_quad(s, (vec3){-1, 1, -1}, x, z, white);
    add_quad(s, (vec3){-1, -1, -1}, x, y, white);
    add_quad(s, (vec3){-1, -1, -1}, y, z, red);
    add_quad(s, (vec3){1, -1, -1}, z, y, green);
    add_quad(s, (vec3){-0.22f, 0.998f, -0.18f}, (vec3){0.44f, 0, 0}, (vec3){0, 0, 0.36f}, lamp);
}

scene scene_room(void) {
    scene s = scene_empty();
    s.has_room = true;
    add_room(&s);
    scene_add_instance(&s, scene_still(scene_begin_mesh(&s), 1));
    return s;
}

scene scene_built_in(void) {
    scene s = scene_room();
    const scene_material mirror = {.colour = {0.92f, 0.92f, 0.92f}, .kind = SCENE_MIRROR};
    const scene_material glass = {
        .colour = {1, 1, 1}, .kind = SCENE_GLASS, .refractive_index = 1.5f};
    scene_add_ball(&s, (vec3){-0.45f, -0.6f, -0.35f}, 0.4f, scene_add_material(&s, mirror));
    scene_add_ball(&s, (vec3){0.4f, -0.56f, 0.25f}, 0.35f, scene_add_material(&s, glass));
    return s;
}
