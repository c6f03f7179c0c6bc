/* Makes a scene of a file. Each mesh that the file repeats is stored once, with its instances. */
#include "areas.h"
#include "glass.h"
#include "scene.h"

/* Keeps the light in a closed room finite, and a photon's power within a half float. */
#define MAX_ALBEDO 0.95f
#define MAX_EMISSION 1e12f

/* Moves `centre` to the origin, scales the length `longest` to `size`, and raises all by `lift`. */
typedef struct fit {
    double centre[3];
    double longest, size;
    float lift;
} fit;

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

static fit fit_extent(const demo_extent *extent, double size) {
    fit f = {.longest = demo_extent_size(extent), .size = size};
    for (int axis = 0; axis < 3; axis++) {
        f.centre[axis] = (extent->min[axis] + extent->max[axis]) / 2;
    }
    return f;
}

/* Fits a part into [-1, 1]. A part with no size stays a point. */
static fit fit_part(const demo_mesh *part) {
    const float *min = part->bounds.min;
    const float *max = part->bounds.max;
    fit f = fit_extent(&(demo_extent){{min[0], min[1], min[2]}, {max[0], max[1], max[2]}}, 2);
    f.longest = f.longest > 0 ? f.longest : 1;
    return f;
}

static float fitted(const fit *f, int axis, double coordinate) {
    return (float)((coordinate - f->centre[axis]) * f->size / f->longest) +
           (axis == 1 ? f->lift : 0);
}

static void add_triangles(scene *s, const demo_mesh *mesh, const double origin[3], const fit *f,
                          uint32_t first_material) {
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        scene_surface surface = {.material = first_material + mesh->triangle_materials[i]};
        vec3 corners[3];
        for (int c = 0; c < 3; c++) {
            const uint32_t vertex = mesh->triangles[i][c];
            glm_vec3_copy(mesh->normals[vertex], surface.normals[c]);
            for (int axis = 0; axis < 3; axis++) {
                corners[c][axis] =
                    fitted(f, axis, origin[axis] + (double)mesh->positions[vertex][axis]);
            }
        }
        scene_add_triangle(s, corners, surface);
    }
}

/* The instance undoes the part's own fit, applies the file's transform, and then the whole's fit.
 */
static void add_placement(scene *s, uint32_t mesh, const fit *own, const demo_transform *t,
                          const fit *whole) {
    const double scale = own->longest / own->size * whole->size / whole->longest;
    scene_instance it = scene_still(mesh, 1);
    for (int axis = 0; axis < 3; axis++) {
        double centre = t->rows[axis][3];
        for (int column = 0; column < 3; column++) {
            it.placement[column][axis] = (float)(scale * t->rows[axis][column]);
            centre += t->rows[axis][column] * own->centre[column];
        }
        it.placement[3][axis] = fitted(whole, axis, centre);
    }
    scene_add_instance(s, it);
}

/* What the file does not repeat joins the scene's last mesh. */
static void add_file(scene *s, const demo_assembly *file, const fit *whole) {
    s->unit = whole->longest / whole->size;
    for (int axis = 0; axis < 3; axis++) {
        s->origin[axis] = whole->centre[axis];
        s->file_box.min[axis] = fitted(whole, axis, file->extent.min[axis]);
        s->file_box.max[axis] = fitted(whole, axis, file->extent.max[axis]);
    }
    const uint32_t first_material = s->material_count;
    for (uint32_t i = 0; i < file->rest.material_count; i++) {
        scene_add_material(s, convert_material(file->rest.materials[i]));
    }
    add_triangles(s, &file->rest, file->rest.origin, whole, first_material);

    const uint32_t first_mesh = s->mesh_count;
    for (uint32_t i = 0; i < file->part_count; i++) {
        const fit own = fit_part(&file->parts[i]);
        scene_begin_mesh(s);
        add_triangles(s, &file->parts[i], (double[3]){0}, &own, first_material);
    }
    for (uint32_t i = 0; i < file->placement_count; i++) {
        const demo_placement *it = &file->placements[i];
        const fit own = fit_part(&file->parts[it->part]);
        add_placement(s, first_mesh + it->part, &own, &it->transform, whole);
    }
    s->needs_instances = file->placement_count > 0;
}

scene scene_load(const char *path, bool in_place) {
    demo_assembly file = demo_assembly_load(path);
    scene s = scene_empty();
    fit whole = fit_extent(&file.extent, 2);
    add_file(&s, &file, &whole);
    if (!in_place && areas_total(&s, scene_power) == 0) {
        scene_free(&s);
        s = scene_room();
        whole.size = 1.35;
        /* Lift the file just off the floor, or a flat base would coincide with it. */
        whole.lift = -0.999f - fitted(&whole, 1, file.extent.min[1]);
        add_file(&s, &file, &whole);
    }
    s.in_place = in_place;
    demo_assembly_free(&file);
    glass_face_outwards(&s);
    return s;
}
