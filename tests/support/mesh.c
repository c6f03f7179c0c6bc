#include "mesh.h"

#include "mesh_builder.h"
#include "point_file.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static size_t triangles_in(const struct aiMesh *part) {
    size_t triangles = 0;
    for (unsigned f = 0; f < part->mNumFaces; f++) {
        unsigned corners = part->mFaces[f].mNumIndices;
        triangles += corners > 2 ? corners - 2 : 0;
    }
    return triangles;
}

static void add_part(mesh *m, const struct aiMesh *part) {
    uint32_t base = m->vertex_count;
    for (unsigned v = 0; v < part->mNumVertices; v++) {
        add_vertex(m, part->mVertices[v].x, part->mVertices[v].y, part->mVertices[v].z);
    }
    for (unsigned f = 0; f < part->mNumFaces; f++) {
        const unsigned *corners = part->mFaces[f].mIndices;
        for (unsigned c = 2; c < part->mFaces[f].mNumIndices; c++) {
            add_triangle(m, base + corners[0], base + corners[c - 1], base + corners[c]);
        }
    }
}

static bool import_mesh(const char *path, mesh *out) {
    const struct aiScene *scene = aiImportFile(path, 0);
    if (!scene) {
        (void)fprintf(stderr, "%s: %s\n", path, aiGetErrorString());
        return false;
    }
    size_t vertices = 0;
    size_t triangles = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        vertices += scene->mMeshes[i]->mNumVertices;
        triangles += triangles_in(scene->mMeshes[i]);
    }
    *out = with_room(vertices, triangles);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        add_part(out, scene->mMeshes[i]);
    }
    aiReleaseImport(scene);
    return true;
}

static mesh from_point_file(const point_file *file) {
    const uint32_t corners = file->face_count ? file->face_ends[file->face_count - 1] : 0;
    mesh m = with_room(file->count, corners - 2 * (size_t)file->face_count);
    for (uint32_t v = 0; v < file->count; v++) {
        const double *p = file->positions[v];
        add_vertex(&m, (float)p[0], (float)p[1], (float)p[2]);
    }
    for (uint32_t f = 0, first = 0; f < file->face_count; first = file->face_ends[f++]) {
        for (uint32_t c = first + 2; c < file->face_ends[f]; c++) {
            add_triangle(&m, file->corners[first], file->corners[c - 1], file->corners[c]);
        }
    }
    return m;
}

bool mesh_load(const char *path, mesh *out) {
    *out = (mesh){0};
    point_file file;
    const point_file_status status = point_file_read(path, &file);
    if (status == POINT_FILE_FOREIGN) {
        return import_mesh(path, out);
    }
    if (status == POINT_FILE_BROKEN) {
        (void)fprintf(stderr, "%s: %s\n", path, file.message);
        return false;
    }
    *out = from_point_file(&file);
    point_file_free(&file);
    return true;
}

mesh mesh_torus(uint32_t rings, uint32_t sides) {
    const float turn = 6.2831853f;
    mesh m = with_room((size_t)rings * sides, 2 * (size_t)rings * sides);
    for (uint32_t ring = 0; ring < rings; ring++) {
        for (uint32_t side = 0; side < sides; side++) {
            float around = turn * (float)ring / (float)rings;
            float across = turn * (float)side / (float)sides + 0.3f * sinf(3 * around);
            float radius = 0.4f + 0.06f * sinf(7 * around) * cosf(5 * across);
            float reach = 1 + radius * cosf(across);
            add_vertex(&m, reach * cosf(around), reach * sinf(around), radius * sinf(across));

            uint32_t here = ring * sides;
            uint32_t there = (ring + 1) % rings * sides;
            uint32_t next = (side + 1) % sides;
            add_triangle(&m, here + side, there + side, there + next);
            add_triangle(&m, here + side, there + next, here + next);
        }
    }
    return m;
}

mesh mesh_pipe(uint32_t sides, const float end[3], float radius) {
    const float flat = hypotf(end[0], end[1]);
    const float length = hypotf(flat, end[2]);
    const float u[3] = {-end[1] / flat, end[0] / flat, 0};
    const float v[3] = {-end[2] * u[1] / length, end[2] * u[0] / length, flat / length};
    mesh m = with_room(2 * (size_t)sides, 2 * (size_t)sides);
    for (uint32_t side = 0; side < sides; side++) {
        float angle = 6.2831853f * (float)side / (float)sides;
        float rim[3];
        for (int axis = 0; axis < 3; axis++) {
            rim[axis] = radius * (cosf(angle) * u[axis] + sinf(angle) * v[axis]);
        }
        add_vertex(&m, rim[0], rim[1], rim[2]);
        add_vertex(&m, rim[0] + end[0], rim[1] + end[1], rim[2] + end[2]);

        uint32_t next = (side + 1) % sides;
        add_triangle(&m, 2 * side, 2 * next, 2 * next + 1);
        add_triangle(&m, 2 * side, 2 * next + 1, 2 * side + 1);
    }
    return m;
}

mesh mesh_strands(uint32_t count, float spread, rng *random) {
    mesh m = with_room(3 * (size_t)count, count);
    for (uint32_t i = 0; i < count; i++) {
        float root[3];
        float tip[3];
        for (int axis = 0; axis < 3; axis++) {
            root[axis] = rng_unit(random);
            tip[axis] = root[axis] + 1 + spread * (2 * rng_unit(random) - 1);
        }
        add_vertex(&m, root[0], root[1], root[2]);
        add_vertex(&m, root[0] + 0.0001f, root[1], root[2]);
        add_vertex(&m, tip[0], tip[1], tip[2]);
        add_triangle(&m, 3 * i, 3 * i + 1, 3 * i + 2);
    }
    return m;
}

void mesh_free(mesh *m) {
    free(m->positions);
    free(m->indices);
    *m = (mesh){0};
}

void mesh_bounds(const mesh *m, float out_min[3], float out_max[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        out_min[axis] = INFINITY;
        out_max[axis] = -INFINITY;
        for (size_t v = 0; v < m->vertex_count; v++) {
            out_min[axis] = fminf(out_min[axis], m->positions[3 * v + axis]);
            out_max[axis] = fmaxf(out_max[axis], m->positions[3 * v + axis]);
        }
    }
}
