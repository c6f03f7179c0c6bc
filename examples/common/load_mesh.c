/* Loads a file as a demo_mesh or a demo_assembly. Corners that share a position and a normal become
 * one vertex, so the result does not depend on how the file shares them. */
#include "check.h"
#include "import.h"
#include "model.h"
#include "origin.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Generated normals are not smoothed across an edge of more than 50 degrees. */
#define CREASE_COSINE 0.6428f

enum {
    MAX_SMOOTHED = 1024 /* the most corners that are smoothed together; the cost is quadratic */
};

typedef struct corner {
    float position[3];
    uint32_t index; /* three for each triangle */
} corner;

/* Writes zeros and returns false if the length of `v` is zero or not finite. */
static bool normalize(const double v[3], float out[3]) {
    const double length = sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
    const bool is_usable = length > 0 && length < INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        out[axis] = is_usable ? (float)(v[axis] / length) : 0;
    }
    return is_usable;
}

static void find_face_normal(const corner c[3], float out[3]) {
    double edges[2][3];
    for (int i = 0; i < 6; i++) {
        edges[i / 3][i % 3] = (double)c[1 + i / 3].position[i % 3] - c[0].position[i % 3];
    }
    const double *u = edges[0];
    const double *v = edges[1];
    normalize(
        (double[]){u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]},
        out);
}

/* Averages the normals of the faces around a position, except those at a crease with `own`. */
static void smooth(const corner *around, size_t count, float (*face_normals)[3], const float own[3],
                   float out[3]) {
    double sum[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const float *n = face_normals[around[i].index / 3];
        const bool is_smooth = n[0] * own[0] + n[1] * own[1] + n[2] * own[2] >= CREASE_COSINE;
        for (int axis = 0; axis < 3 && is_smooth; axis++) {
            sum[axis] += n[axis];
        }
    }
    normalize(sum, out);
}

/* Adds one vertex for each distinct normal among the corners that share a position. */
static void add_vertices(demo_mesh *mesh, const point_file *file, bool is_faceted,
                         float (*face_normals)[3], const corner *around, size_t count) {
    const uint32_t first = mesh->vertex_count;
    for (const corner *c = around; c < around + count; c++) {
        const float *given = file->normals ? file->normals[file->corners[c->index]] : (float[3]){0};
        float *normal = mesh->normals[mesh->vertex_count];
        if (!normalize((double[]){given[0], given[1], given[2]}, normal)) {
            smooth(is_faceted ? c : around, is_faceted ? 1 : count, face_normals,
                   face_normals[c->index / 3], normal);
        }
        uint32_t vertex = first;
        while (demo_compare_positions(mesh->normals[vertex], normal) != 0) {
            vertex++;
        }
        if (vertex == mesh->vertex_count) {
            memcpy(mesh->positions[mesh->vertex_count++], c->position, sizeof c->position);
        }
        mesh->triangles[c->index / 3][c->index % 3] = vertex;
    }
}

static int compare_corners(const void *a, const void *b) {
    const corner *p = a;
    const corner *q = b;
    const int order = demo_compare_positions(p->position, q->position);
    return order != 0 ? order : (p->index > q->index) - (p->index < q->index);
}

static demo_mesh join_corners(const demo_part *part, bool is_faceted, float (*positions)[3]) {
    const point_file *file = &part->points;
    const size_t count = 3 * (size_t)file->face_count;
    demo_mesh mesh = {.positions = demo_array(count, sizeof *mesh.positions),
                      .normals = demo_array(count, sizeof *mesh.normals),
                      .triangles = demo_array(file->face_count, sizeof *mesh.triangles),
                      .triangle_materials = demo_array(file->face_count, sizeof(uint32_t)),
                      .triangle_count = file->face_count};
    corner *corners = demo_array(count, sizeof *corners);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(corners[i].position, positions[file->corners[i]], sizeof *positions);
        corners[i].index = i;
    }
    float(*face_normals)[3] = demo_array(file->face_count, sizeof *face_normals);
    for (size_t i = 0; i < file->face_count; i++) {
        find_face_normal(&corners[3 * i], face_normals[i]);
        mesh.triangle_materials[i] =
            part->point_materials ? part->point_materials[file->corners[3 * i]] : 0;
    }
    qsort(corners, count, sizeof *corners, compare_corners);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < MAX_SMOOTHED &&
               demo_compare_positions(corners[first].position, corners[end].position) == 0) {
            end++;
        }
        add_vertices(&mesh, file, is_faceted, face_normals, corners + first, end - first);
    }
    free(face_normals);
    free(corners);
    return mesh;
}

static _Noreturn void refuse_not_finite(const char *path) {
    demo_fail("%s has a vertex that is not a finite number", path);
}

static demo_mesh make_mesh(const char *path, demo_part *part, bool is_faceted) {
    point_file *file = &part->points;
    if (file->face_count == 0) {
        return (demo_mesh){0};
    }
    const demo_origin origin = demo_find_origin(file, 0);
    float(*positions)[3] = demo_array(file->count, sizeof *positions);
    for (size_t i = 0; i < 3 * (size_t)file->face_ends[file->face_count - 1]; i++) {
        const uint32_t point = file->corners[i / 3];
        positions[point][i % 3] = (float)(file->positions[point][i % 3] - origin.at[i % 3]);
        if (!isfinite(positions[point][i % 3])) {
            refuse_not_finite(path);
        }
    }
    demo_triangulate(path, file, positions);
    demo_mesh mesh = join_corners(part, is_faceted, positions);
    free(positions);
    memcpy(mesh.origin, origin.at, sizeof mesh.origin);
    mesh.bounds = demo_bounds(mesh.positions[0], mesh.vertex_count);
    return mesh;
}

/* Adds the mesh to the assembly's extent. Returns `t`, changed to take the mesh's `positions`. */
static demo_transform place(const char *path, demo_assembly *all, const demo_mesh *mesh,
                            demo_transform t) {
    for (int axis = 0; axis < 3; axis++) {
        double *row = t.rows[axis];
        row[3] += row[0] * mesh->origin[0] + row[1] * mesh->origin[1] + row[2] * mesh->origin[2];
        if (!(fabs(row[0] + row[1] + row[2] + row[3]) < INFINITY)) {
            refuse_not_finite(path);
        }
    }
    demo_extend(&all->extent, &t, mesh->positions[0], mesh->vertex_count, &mesh->bounds);
    return t;
}

static void add_parts(const char *path, demo_assembly *all, demo_model *model) {
    all->parts = demo_array(model->part_count, sizeof *all->parts);
    all->part_count = model->part_count;
    for (uint32_t i = 0; i < model->part_count; i++) {
        all->parts[i] = make_mesh(path, &model->parts[i], model->is_faceted);
    }
    all->placements = demo_array(model->placement_count, sizeof *all->placements);
    for (uint32_t i = 0; i < model->placement_count; i++) {
        demo_placement it = model->placements[i];
        if (all->parts[it.part].triangle_count > 0) {
            it.transform = place(path, all, &all->parts[it.part], it.transform);
            all->placements[all->placement_count++] = it;
        }
    }
}

static demo_assembly load(const char *path, bool keeps_parts) {
    demo_model model = demo_import(path, keeps_parts);
    demo_assembly all = {.rest = make_mesh(path, &model.whole, model.is_faceted),
                         .extent = DEMO_NO_EXTENT};
    if (all.rest.triangle_count > 0) {
        place(path, &all, &all.rest, DEMO_IDENTITY);
    }
    add_parts(path, &all, &model);
    all.rest.materials = model.materials;
    all.rest.material_count = model.material_count;
    model.materials = NULL;
    demo_model_free(&model);

    if (all.rest.triangle_count == 0 && all.placement_count == 0) {
        demo_fail("%s has no faces, and a mesh is needed here", path);
    }
    const double size = demo_extent_size(&all.extent);
    if (size > 2.0 * FLT_MAX) {
        refuse_not_finite(path);
    }
    if (size == 0) {
        demo_fail("%s has no triangle with any size", path);
    }
    return all;
}

demo_assembly demo_assembly_load(const char *path) {
    return load(path, true);
}

demo_mesh demo_mesh_load(const char *path) {
    demo_assembly all = load(path, false);
    const demo_mesh mesh = all.rest;
    all.rest = (demo_mesh){0};
    demo_assembly_free(&all);
    return mesh;
}
