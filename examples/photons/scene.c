#include "scene.h"

#include "check.h"
#include "glass.h"
#include "knot.h"

#include <stdlib.h>
#include <string.h>

enum {
    BALL_STEPS = 32, /* along each edge of the cube that a ball is blown up from */
    KNOT_SEGMENTS = 120,
    KNOT_SIDES = 12
};

/* Keeps the light in a closed room finite, and a photon's power within a half float. */
#define MAX_ALBEDO 0.95f
#define MAX_EMISSION 1e12f

static void *resize(void *array, size_t items, size_t item_size) {
    void *resized = realloc(array, items * item_size);
    if (!resized) {
        demo_fail("out of memory for the scene");
    }
    return resized;
}

uint32_t scene_add_material(scene *s, scene_material material) {
    s->materials = resize(s->materials, (size_t)s->material_count + 1, sizeof *s->materials);
    s->materials[s->material_count] = material;
    return s->material_count++;
}

static void add_triangle(scene *s, vec3 corners[3], scene_surface surface) {
    if (s->triangle_count == s->triangle_room) {
        s->triangle_room += s->triangle_room / 2 + 64;
        s->corners = resize(s->corners, s->triangle_room, sizeof *s->corners);
        s->surfaces = resize(s->surfaces, s->triangle_room, sizeof *s->surfaces);
    }
    memcpy(s->corners[s->triangle_count], corners, sizeof *s->corners);
    s->surfaces[s->triangle_count++] = surface;
}

uint32_t scene_begin_mesh(scene *s) {
    s->mesh_starts[++s->last_mesh] = s->triangle_count;
    return s->last_mesh;
}

uint32_t scene_mesh_end(const scene *s, uint32_t mesh) {
    return mesh < s->last_mesh ? s->mesh_starts[mesh + 1] : s->triangle_count;
}

void scene_add_instance(scene *s, scene_instance instance) {
    instance.first_triangle = s->mesh_starts[instance.mesh];
    s->instances = resize(s->instances, (size_t)s->instance_count + 1, sizeof *s->instances);
    s->instances[s->instance_count++] = instance;
}

void scene_free(scene *s) {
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
    return demo_bounds(s->corners[0][0], 3 * scene_mesh_end(s, 0));
}

float scene_reach(const scene *s, int axis) {
    const demo_box box = scene_bounds(s);
    float reach = fmaxf(-box.min[axis], box.max[axis]);
    /* The meshes that move lie within 1 of their origin, or inside mesh 0. */
    for (uint32_t i = 1; i < s->instance_count; i++) {
        const scene_instance *it = &s->instances[i];
        reach =
            fmaxf(reach, fabsf(it->centre[axis]) + (axis == 1 ? it->wave : it->radius) + it->scale);
    }
    return reach;
}

void scene_to_file(const scene *s, const vec3 point, double out_point[3]) {
    for (int axis = 0; axis < 3; axis++) {
        out_point[axis] = s->origin[axis] + s->unit * (double)point[axis];
    }
}

float scene_area(const scene *s, uint32_t triangle) {
    vec3 *corners = s->corners[triangle];
    vec3 edges[2];
    vec3 normal;
    glm_vec3_sub(corners[1], corners[0], edges[0]);
    glm_vec3_sub(corners[2], corners[0], edges[1]);
    glm_vec3_cross(edges[0], edges[1], normal);
    return glm_vec3_norm(normal) / 2;
}

static double area_between(const scene *s, uint32_t first, uint32_t end) {
    double area = 0;
    for (uint32_t i = first; i < end; i++) {
        area += (double)scene_area(s, i);
    }
    return area;
}

double scene_total_area(const scene *s) {
    double area = s->instance_count == 0 ? area_between(s, 0, s->triangle_count) : 0;
    for (uint32_t i = 0; i < s->instance_count; i++) {
        const scene_instance *it = &s->instances[i];
        area += (double)(it->scale * it->scale) *
                area_between(s, it->first_triangle, scene_mesh_end(s, it->mesh));
    }
    return area;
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
        add_triangle(s, corners, (scene_surface){.material = material});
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
        add_triangle(s, corners, surface);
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
        add_triangle(s, corners, surface);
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

scene scene_built_in(void) {
    scene s = {.unit = 1};
    add_room(&s);
    const scene_material mirror = {.colour = {0.92f, 0.92f, 0.92f}, .kind = SCENE_MIRROR};
    const scene_material glass = {
        .colour = {1, 1, 1}, .kind = SCENE_GLASS, .refractive_index = 1.5f};
    scene_begin_mesh(&s);
    scene_add_ball(&s, (vec3){-0.45f, -0.6f, -0.35f}, 0.4f, scene_add_material(&s, mirror));
    scene_add_ball(&s, (vec3){0.4f, -0.56f, 0.25f}, 0.35f, scene_add_material(&s, glass));
    return s;
}

/* ---- Files ---- */

/* NaN becomes 0. */
static void clamp_colour(const float colour[3], float max, float out[3]) {
    for (int channel = 0; channel < 3; channel++) {
        out[channel] = fminf(fmaxf(colour[channel], 0), max);
    }
}

static scene_material convert_material(demo_material given) {
    const int model = given.illumination_model;
    const bool transmits =
        given.opacity < 1 || model == 4 || model == 6 || model == 7 || model == 9;
    const bool reflects = model == 3 || model == 5 || model == 8;
    scene_material m = {.refractive_index = fminf(given.refractive_index, 10)};
    clamp_colour(given.emission, MAX_EMISSION, m.emission);
    if (transmits && given.refractive_index > 1) {
        m.kind = SCENE_GLASS;
        glm_vec3_one(m.colour);
    } else if (reflects && glm_vec3_hadd(given.specular) >= glm_vec3_hadd(given.diffuse)) {
        m.kind = SCENE_MIRROR;
        clamp_colour(given.specular, MAX_ALBEDO, m.colour);
    } else {
        clamp_colour(given.diffuse, MAX_ALBEDO, m.colour);
    }
    return m;
}

/* Centres the mesh and scales its longest side to `size`. Returns the height of its base. */
static float add_mesh(scene *s, const demo_mesh *mesh, double size) {
    double centre[3];
    double longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        centre[axis] = ((double)mesh->bounds.min[axis] + (double)mesh->bounds.max[axis]) / 2;
        longest = fmax(longest, 2 * ((double)mesh->bounds.max[axis] - centre[axis]));
        s->origin[axis] = mesh->origin[axis] + centre[axis];
    }
    s->unit = longest / size;
    const uint32_t first_material = s->material_count;
    for (uint32_t i = 0; i < mesh->material_count; i++) {
        scene_add_material(s, convert_material(mesh->materials[i]));
    }
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        scene_surface surface = {.material = first_material + mesh->triangle_materials[i]};
        vec3 corners[3];
        for (int c = 0; c < 3; c++) {
            const uint32_t vertex = mesh->triangles[i][c];
            glm_vec3_copy(mesh->normals[vertex], surface.normals[c]);
            for (int axis = 0; axis < 3; axis++) {
                const double offset = (double)mesh->positions[vertex][axis] - centre[axis];
                corners[c][axis] = (float)(offset * size / longest);
            }
        }
        add_triangle(s, corners, surface);
    }
    return (float)(((double)mesh->bounds.min[1] - centre[1]) * size / longest);
}

static bool emits(const scene *s) {
    for (uint32_t i = 0; i < s->triangle_count; i++) {
        if (scene_power(s, i) > 0) {
            return true;
        }
    }
    return false;
}

scene scene_load(const char *path, bool in_place) {
    demo_mesh mesh = demo_mesh_load(path);
    scene s = {.in_place = in_place};
    add_mesh(&s, &mesh, 2);
    if (!in_place && !emits(&s)) {
        scene_free(&s);
        add_room(&s);
        const uint32_t first = s.mesh_starts[scene_begin_mesh(&s)];
        /* Lift the mesh just off the floor, or a flat base would coincide with it. */
        const float lift = -0.999f - add_mesh(&s, &mesh, 1.35);
        for (uint32_t i = 3 * first; i < 3 * s.triangle_count; i++) {
            s.corners[i / 3][i % 3][1] += lift;
        }
    }
    demo_mesh_free(&mesh);
    glass_face_outwards(&s);
    return s;
}
