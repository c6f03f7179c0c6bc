#include "model.h"

#include "check.h"
#include "import.h"

#include <assimp/ObjMaterial.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_finite(struct aiVector3D v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static void store_vector(struct aiVector3D v, float out[3]) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

demo_box demo_bounds(const float *points, uint32_t count) {
    demo_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        box.min[i % 3] = fminf(box.min[i % 3], points[i]);
        box.max[i % 3] = fmaxf(box.max[i % 3], points[i]);
    }
    return box;
}

/* ---- Clouds ---- */

typedef struct point {
    float position[3];
    uint8_t colour[4];
} point;

typedef struct point_list {
    point *points; /* null while only counting */
    size_t count;
    bool has_colours, has_faces;
} point_list;

static uint8_t to_byte(float channel) {
    return (uint8_t)lroundf(255.0f * fminf(fmaxf(channel, 0.0f), 1.0f));
}

/* Scanners mark a beam that found nothing with NaN, so such points are no error. */
static void add_points(point_list *list, const struct aiMesh *mesh,
                       const struct aiMatrix4x4 *transform) {
    list->has_colours |= mesh->mColors[0] != NULL;
    list->has_faces |= mesh->mNumFaces > 0 && mesh->mFaces && mesh->mFaces[0].mNumIndices > 1;
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        struct aiVector3D position = mesh->mVertices[i];
        aiTransformVecByMatrix4(&position, transform);
        if (!is_finite(position)) {
            continue;
        }
        if (list->points) {
            const struct aiColor4D c =
                mesh->mColors[0] ? mesh->mColors[0][i] : (struct aiColor4D){1, 1, 1, 1};
            list->points[list->count] = (point){{position.x, position.y, position.z},
                                                {to_byte(c.r), to_byte(c.g), to_byte(c.b), 255}};
        }
        list->count++;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the scene's graph, which assimp recursed too. */
static void add_node(point_list *list, const struct aiScene *scene, const struct aiNode *node,
                     struct aiMatrix4x4 transform) {
    aiMultiplyMatrix4(&transform, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        add_points(list, scene->mMeshes[node->mMeshes[i]], &transform);
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        add_node(list, scene, node->mChildren[i], transform);
    }
}

static int compare_positions(const void *a, const void *b) {
    const float *p = ((const point *)a)->position;
    const float *q = ((const point *)b)->position;
    for (int axis = 0; axis < 3; axis++) {
        if (p[axis] != q[axis]) {
            return p[axis] < q[axis] ? -1 : 1;
        }
    }
    return 0;
}

/* assimp repeats a vertex for each face that uses it. */
static void drop_repeats(point_list *list) {
    qsort(list->points, list->count, sizeof *list->points, compare_positions);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++) {
        if (compare_positions(&list->points[i], &list->points[kept - 1]) != 0) {
            list->points[kept++] = list->points[i];
        }
    }
    list->count = kept;
}

demo_cloud demo_cloud_load(const char *path) {
    const struct aiScene *scene = demo_import(path);
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    point_list list = {0};
    add_node(&list, scene, scene->mRootNode, identity);
    if (list.count == 0 || list.count > UINT32_MAX) {
        demo_fail("%s has %s points", path, list.count == 0 ? "no finite" : "too many");
    }
    list = (point_list){.points = demo_array(list.count, sizeof(point))};
    add_node(&list, scene, scene->mRootNode, identity);
    aiReleaseImport(scene);
    if (list.has_faces) {
        drop_repeats(&list);
    }

    demo_cloud cloud = {.positions = demo_array(list.count, sizeof *cloud.positions),
                        .count = (uint32_t)list.count};
    if (list.has_colours) {
        cloud.colours = demo_array(list.count, sizeof *cloud.colours);
    }
    for (size_t i = 0; i < list.count; i++) {
        memcpy(cloud.positions[i], list.points[i].position, sizeof *cloud.positions);
        if (cloud.colours) {
            memcpy(cloud.colours[i], list.points[i].colour, sizeof *cloud.colours);
        }
    }
    free(list.points);
    return cloud;
}

void demo_cloud_free(demo_cloud *cloud) {
    free(cloud->positions);
    free(cloud->colours);
    *cloud = (demo_cloud){0};
}

/* ---- Meshes ---- */

static void read_colour(const struct aiMaterial *material, const char *key, unsigned type,
                        unsigned index, float out[3]) {
    struct aiColor4D colour;
    if (aiGetMaterialColor(material, key, type, index, &colour) == aiReturn_SUCCESS) {
        store_vector((struct aiVector3D){colour.r, colour.g, colour.b}, out);
    }
}

static demo_material read_material(const struct aiMaterial *source) {
    demo_material m = {.diffuse = {0.6f, 0.6f, 0.6f}, .opacity = 1.0f, .refractive_index = 1.0f};
    read_colour(source, AI_MATKEY_COLOR_DIFFUSE, m.diffuse);
    read_colour(source, AI_MATKEY_COLOR_SPECULAR, m.specular);
    read_colour(source, AI_MATKEY_COLOR_EMISSIVE, m.emission);
    aiGetMaterialFloatArray(source, AI_MATKEY_SHININESS, &m.shininess, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_OPACITY, &m.opacity, NULL);
    aiGetMaterialFloatArray(source, AI_MATKEY_REFRACTI, &m.refractive_index, NULL);
    aiGetMaterialIntegerArray(source, AI_MATKEY_OBJ_ILLUM, &m.illumination_model, NULL);
    return m;
}

static void check_is_mesh(const struct aiScene *scene, const char *path) {
    bool found = false;
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        const struct aiMesh *part = scene->mMeshes[m];
        for (unsigned i = 0; part->mFaces && i < part->mNumFaces; i++) {
            found |= part->mFaces[i].mNumIndices >= 3;
        }
        for (unsigned i = 0; i < part->mNumVertices; i++) {
            if (!is_finite(part->mVertices[i])) {
                demo_fail("%s has a vertex that is not a finite number", path);
            }
        }
    }
    if (!found) {
        demo_fail("%s has no faces, and a mesh is needed here", path);
    }
}

static void add_part(demo_mesh *mesh, const struct aiMesh *part) {
    const uint32_t base = mesh->vertex_count;
    for (unsigned i = 0; i < part->mNumVertices; i++) {
        store_vector(part->mVertices[i], mesh->positions[base + i]);
        if (part->mNormals && is_finite(part->mNormals[i])) {
            struct aiVector3D normal = part->mNormals[i];
            aiVector3NormalizeSafe(&normal);
            store_vector(normal, mesh->normals[base + i]);
        }
    }
    mesh->vertex_count += part->mNumVertices;
    for (unsigned i = 0; i < part->mNumFaces; i++) {
        const struct aiFace *face = &part->mFaces[i];
        if (face->mNumIndices == 3) {
            for (int corner = 0; corner < 3; corner++) {
                mesh->triangles[mesh->triangle_count][corner] = base + face->mIndices[corner];
            }
            mesh->triangle_materials[mesh->triangle_count++] = part->mMaterialIndex;
        }
    }
}

static const struct aiScene *import_triangles(const char *path) {
    const struct aiScene *scene = demo_import(path);
    check_is_mesh(scene, path);
    scene = aiApplyPostProcessing(scene,
                                  aiProcess_ValidateDataStructure | aiProcess_Triangulate |
                                      aiProcess_SortByPType | aiProcess_PreTransformVertices |
                                      aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices);
    if (!scene) {
        demo_fail("cannot read %s: its faces or materials are broken", path);
    }
    return scene;
}

demo_mesh demo_mesh_load(const char *path) {
    const struct aiScene *scene = import_triangles(path);
    size_t vertices = 0;
    size_t faces = 0;
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        vertices += scene->mMeshes[i]->mNumVertices;
        faces += scene->mMeshes[i]->mNumFaces;
    }
    if (vertices > UINT32_MAX || faces > UINT32_MAX) {
        demo_fail("%s has too many vertices or faces", path);
    }
    demo_mesh mesh = {.positions = demo_array(vertices, sizeof *mesh.positions),
                      .normals = demo_array(vertices, sizeof *mesh.normals),
                      .triangles = demo_array(faces, sizeof *mesh.triangles),
                      .triangle_materials = demo_array(faces, sizeof *mesh.triangle_materials),
                      .materials = demo_array(scene->mNumMaterials, sizeof *mesh.materials),
                      .material_count = scene->mNumMaterials};
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        add_part(&mesh, scene->mMeshes[i]);
    }
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        mesh.materials[i] = read_material(scene->mMaterials[i]);
    }
    aiReleaseImport(scene);

    mesh.bounds = demo_bounds(mesh.positions[0], mesh.vertex_count);
    const float *min = mesh.bounds.min;
    const float *max = mesh.bounds.max;
    if (mesh.triangle_count == 0 || !(min[0] < max[0] || min[1] < max[1] || min[2] < max[2])) {
        demo_fail("%s has no triangle with any size", path);
    }
    return mesh;
}

void demo_mesh_free(demo_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->triangles);
    free(mesh->triangle_materials);
    free(mesh->materials);
    *mesh = (demo_mesh){0};
}
