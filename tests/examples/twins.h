/* Writes one scene as two glTF files: instanced.gltf, whose nodes share meshes, and flat.gltf, in
 * which each node has its own mesh with the transforms applied here. */
#ifndef GPUPRIM_TESTS_TWINS_H
#define GPUPRIM_TESTS_TWINS_H

#include "folder.h"

#include <cglm/cglm.h>

enum {
    GREY,
    RED,
    BLUE,
    GLASS,
    LAMP,
    DIM_LAMP
};

#define TWIN_MATERIALS                                                                             \
    "{\"pbrMetallicRoughness\": {\"baseColorFactor\": [0.7, 0.7, 0.7, 1]}},"                       \
    "{\"pbrMetallicRoughness\": {\"baseColorFactor\": [0.8, 0.2, 0.1, 1]}},"                       \
    "{\"pbrMetallicRoughness\": {\"baseColorFactor\": [0.1, 0.3, 0.8, 1]}},"                       \
    "{\"pbrMetallicRoughness\": {\"baseColorFactor\": [1, 1, 1, 0.1]},"                            \
    " \"extensions\": {\"KHR_materials_ior\": {\"ior\": 1.5}}},"                                   \
    "{\"emissiveFactor\": [1, 0.9, 0.7]}, {\"emissiveFactor\": [0.1, 0.2, 0.4]}"

enum {
    BALL_TRIANGLES = 32,
    MAX_TWIN_NODES = 32
};

/* A square that faces +y, or a coarse ball with smooth normals. Either has a radius of 1 about
 * (0, 0, z). Its two halves are separate primitives. */
typedef struct twin_mesh {
    bool is_ball;
    bool is_inside_out;
    int materials[2];
    float z;
} twin_mesh;

typedef struct twin_node {
    int mesh;
    int parent; /* 0 is the root, and 1 the first of these nodes */
    vec3 place, scale;
    float turn; /* in radians, about the diagonal (1, 2, 3) */
} twin_node;

typedef struct twin_triangle {
    vec3 corners[3], normals[3];
} twin_triangle;

typedef struct twins {
    const twin_mesh *meshes;
    int mesh_count;
    const twin_node *nodes;
    int node_count;
    double far; /* the root's x */

    /* Set by write_twins: the triangles of flat.gltf, below its root. */
    twin_triangle flat[MAX_TWIN_NODES * BALL_TRIANGLES];
    int flat_count;
} twins;

static inline void twin_turn_over(twin_triangle *t) {
    const twin_triangle old = *t;
    for (int c = 1; c < 3; c++) {
        memcpy(t->corners[c], old.corners[3 - c], sizeof(vec3));
        memcpy(t->normals[c], old.normals[3 - c], sizeof(vec3));
    }
}

static inline int twin_size(const twin_mesh *mesh) {
    return mesh->is_ball ? BALL_TRIANGLES : 2;
}

static inline twin_triangle twin_shape(const twin_mesh *mesh, int i) {
    static const float square[2][3][3] = {{{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}},
                                          {{-1, 0, -1}, {1, 0, 1}, {1, 0, -1}}};
    static const float octant[4][3][3] = {{{1, 0, 0}, {1, 1, 0}, {1, 0, 1}},
                                          {{0, 1, 0}, {0, 1, 1}, {1, 1, 0}},
                                          {{0, 0, 1}, {1, 0, 1}, {0, 1, 1}},
                                          {{1, 1, 0}, {0, 1, 1}, {1, 0, 1}}};
    vec3 signs = {i & 4 ? -1 : 1, i & 8 ? -1 : 1, i & 16 ? -1 : 1};
    twin_triangle t = {.normals = {{0, 1, 0}, {0, 1, 0}, {0, 1, 0}}};
    memcpy(t.corners, mesh->is_ball ? octant[i % 4] : square[i], sizeof t.corners);
    for (int c = 0; c < 3; c++) {
        if (mesh->is_ball) {
            glm_vec3_mul(t.corners[c], signs, t.corners[c]);
            glm_vec3_normalize(t.corners[c]);
            glm_vec3_copy(t.corners[c], t.normals[c]);
        }
        t.corners[c][2] += mesh->z;
    }
    if ((signs[0] * signs[1] * signs[2] < 0) != mesh->is_inside_out) {
        twin_turn_over(&t);
    }
    return t;
}

static inline void twin_matrix(twin_node node, mat4 out) {
    glm_translate_make(out, node.place);
    glm_rotate(out, node.turn, (vec3){1, 2, 3});
    glm_scale(out, node.scale);
}

/* Only squares may be scaled by 0, along y. That leaves them as a scale of 1 would. */
static inline void twin_flatten(twins *t, const twin_node *node) {
    mat4 world = GLM_MAT4_IDENTITY_INIT;
    for (const twin_node *n = node; n; n = n->parent ? &t->nodes[n->parent - 1] : NULL) {
        twin_node regular = *n;
        regular.scale[1] = n->scale[1] == 0 ? copysignf(1, n->scale[0] * n->scale[2]) : n->scale[1];
        mat4 own;
        twin_matrix(regular, own);
        glm_mat4_mul(own, world, world);
    }
    mat4 for_normals;
    glm_mat4_inv(world, for_normals);
    glm_mat4_transpose(for_normals);
    for (int i = 0; i < twin_size(&t->meshes[node->mesh]); i++) {
        twin_triangle it = twin_shape(&t->meshes[node->mesh], i);
        for (int c = 0; c < 3; c++) {
            glm_mat4_mulv3(world, it.corners[c], 1, it.corners[c]);
            glm_mat4_mulv3(for_normals, it.normals[c], 0, it.normals[c]);
            glm_vec3_normalize(it.normals[c]);
        }
        if (glm_mat4_det(world) < 0) {
            twin_turn_over(&it);
        }
        t->flat[t->flat_count++] = it;
    }
}

static inline void twin_write_nodes(FILE *file, const twins *t, bool is_flat) {
    for (int i = 0; i <= t->node_count; i++) {
        if (i == 0) {
            (void)fprintf(file, "{\"translation\": [%.17g, 0, 0]", t->far);
        } else {
            mat4 m = GLM_MAT4_IDENTITY_INIT;
            if (!is_flat) {
                twin_matrix(t->nodes[i - 1], m);
            }
            (void)fprintf(file, ",\n{\"mesh\": %d, \"matrix\": [",
                          is_flat ? i - 1 : t->nodes[i - 1].mesh);
            for (int j = 0; j < 16; j++) {
                (void)fprintf(file, "%.9g%s", (double)m[j / 4][j % 4], j < 15 ? ", " : "]");
            }
        }
        int children = 0;
        for (int j = 0; j < t->node_count; j++) {
            if ((is_flat ? 0 : t->nodes[j].parent) == i) {
                (void)fprintf(file, "%s%d", children++ ? ", " : ", \"children\": [", j + 1);
            }
        }
        (void)fputs(children ? "]}" : "}", file);
    }
}

/* `triangles` holds the meshes in order. The buffer has all their corners, then all normals. */
static inline void twin_write(const twins *t, bool is_flat, const twin_triangle *triangles,
                              int count) {
    const char *data = is_flat ? "flat.bin" : "instanced.bin";
    FILE *file = fopen(data, "wb");
    assert_non_null(file);
    for (int i = 0; i < 2 * count; i++) {
        assert_int_equal(
            fwrite(i < count ? triangles[i].corners : triangles[i - count].normals, 36, 1, file),
            1);
    }
    assert_int_equal(fclose(file), 0);

    file = fopen(is_flat ? "flat.gltf" : "instanced.gltf", "w");
    assert_non_null(file);
    (void)fprintf(
        file,
        "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],\n"
        "\"extensionsUsed\": [\"KHR_materials_ior\"], \"materials\": [" TWIN_MATERIALS "],\n"
        "\"buffers\": [{\"uri\": \"%s\", \"byteLength\": %d}],\n"
        "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": %d}],\n\"nodes\": [",
        data, 72 * count, 72 * count);
    twin_write_nodes(file, t, is_flat);
    const int meshes = is_flat ? t->node_count : t->mesh_count;
    (void)fputs("],\n\"meshes\": [", file);
    for (int i = 0; i < 2 * meshes; i++) {
        const twin_mesh *mesh = &t->meshes[is_flat ? t->nodes[i / 2].mesh : i / 2];
        (void)fprintf(file,
                      "%s{\"attributes\": {\"POSITION\": %d, \"NORMAL\": %d}, \"material\": %d}%s",
                      i % 2 ? ", "
                      : i   ? ",\n{\"primitives\": ["
                            : "{\"primitives\": [",
                      2 * i, 2 * i + 1, mesh->materials[i % 2], i % 2 ? "]}" : "");
    }
    (void)fputs("],\n\"accessors\": [", file);
    for (int i = 0, first = 0; i < 4 * meshes; i++) {
        const int half = twin_size(&t->meshes[is_flat ? t->nodes[i / 4].mesh : i / 4]) / 2;
        (void)fprintf(file,
                      "%s{\"bufferView\": 0, \"byteOffset\": %d, \"count\": %d, \"componentType\": "
                      "5126, \"type\": \"VEC3\"}",
                      i ? ",\n" : "", 36 * (first + i % 2 * count), 3 * half);
        first += i % 2 * half;
    }
    (void)fputs("]}\n", file);
    assert_int_equal(fclose(file), 0);
}

static inline void write_twins(twins *t) {
    assert_true(t->node_count <= MAX_TWIN_NODES && t->mesh_count <= MAX_TWIN_NODES);
    int count = 0;
    for (const twin_mesh *mesh = t->meshes; mesh < t->meshes + t->mesh_count; mesh++) {
        for (int i = 0; i < twin_size(mesh); i++) {
            t->flat[count++] = twin_shape(mesh, i);
        }
    }
    twin_write(t, false, t->flat, count);
    t->flat_count = 0;
    for (int i = 0; i < t->node_count; i++) {
        twin_flatten(t, &t->nodes[i]);
    }
    twin_write(t, true, t->flat, t->flat_count);
}

#endif
