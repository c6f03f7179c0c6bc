/* A file as a demo_mesh. assimp triangulates, and makes the normals that a file lacks. */
#include "check.h"
#include "import.h"
#include "model.h"
#include "origin.h"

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
    /* assimp would reject it later, and then free the scene twice. */
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        if (scene->mMeshes[m]->mNumFaces == 0) {
            demo_fail("%s has a part with no faces, which assimp does not take", path);
        }
    }
}

static bool is_mirrored(const demo_part *part) {
    return aiMatrix4Determinant(&part->transform) < 0;
}

/* A mirror turns faces over, so their corners are swapped to keep the front in front. */
static void add_part(demo_mesh *mesh, const demo_part *part) {
    const struct aiMesh *from = part->mesh;
    struct aiMatrix3x3 for_normals;
    aiMatrix3FromMatrix4(&for_normals, &part->transform);
    aiMatrix3Inverse(&for_normals);
    aiTransposeMatrix3(&for_normals);
    const uint32_t base = mesh->vertex_count;
    for (unsigned i = 0; i < from->mNumVertices; i++) {
        store_vector(demo_part_vertex(part, i), mesh->positions[base + i]);
        struct aiVector3D normal = from->mNormals ? from->mNormals[i] : (struct aiVector3D){0};
        aiTransformVecByMatrix3(&normal, &for_normals);
        if (is_finite(normal)) {
            aiVector3NormalizeSafe(&normal);
            store_vector(normal, mesh->normals[base + i]);
        }
    }
    mesh->vertex_count += from->mNumVertices;
    const bool swaps = is_mirrored(part);
    for (unsigned i = 0; i < from->mNumFaces; i++) {
        const struct aiFace *face = &from->mFaces[i];
        if (face->mNumIndices == 3) {
            for (int corner = 0; corner < 3; corner++) {
                mesh->triangles[mesh->triangle_count][corner] =
                    base + face->mIndices[swaps ? 2 - corner : corner];
            }
            mesh->triangle_materials[mesh->triangle_count++] = from->mMaterialIndex;
        }
    }
}

/* Merged parts have no seams in their normals, but assimp's merge forgets which were mirrored. */
static const struct aiScene *triangulate(const struct aiScene *scene, const char *path) {
    unsigned merge = aiProcess_PreTransformVertices;
    const demo_parts parts = demo_list_parts(scene);
    for (size_t i = 0; i < parts.count; i++) {
        merge = is_mirrored(&parts.at[i]) ? 0 : merge;
    }
    free(parts.at);
    scene = aiApplyPostProcessing(
        scene, aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_SortByPType |
                   merge | aiProcess_GenSmoothNormals | aiProcess_JoinIdenticalVertices);
    if (!scene) {
        demo_fail("cannot read %s: its faces or materials are broken", path);
    }
    return scene;
}

static demo_mesh copy_scene(const struct aiScene *scene, const char *path) {
    const demo_parts parts = demo_list_parts(scene);
    size_t vertices = 0;
    size_t faces = 0;
    for (size_t i = 0; i < parts.count; i++) {
        vertices += parts.at[i].mesh->mNumVertices;
        faces += parts.at[i].mesh->mNumFaces;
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
    for (size_t i = 0; i < parts.count; i++) {
        add_part(&mesh, &parts.at[i]);
    }
    for (unsigned i = 0; i < scene->mNumMaterials; i++) {
        mesh.materials[i] = read_material(scene->mMaterials[i]);
    }
    free(parts.at);
    return mesh;
}

demo_mesh demo_mesh_load(const char *path) {
    point_file points;
    const struct aiScene *scene = demo_import(path, &points);
    const demo_origin origin = demo_find_origin(&points, 0);
    if (!scene && points.face_count == 0) {
        demo_fail("%s has no faces, and a mesh is needed here", path);
    }
    scene = scene ? scene : demo_import_faces(path, &points, origin.at);
    point_file_free(&points);
    check_is_mesh(scene, path);
    scene = triangulate(scene, path);
    demo_mesh mesh = copy_scene(scene, path);
    aiReleaseImport(scene);

    memcpy(mesh.origin, origin.at, sizeof mesh.origin);
    mesh.bounds = demo_bounds(mesh.positions[0], mesh.vertex_count);
    const float *min = mesh.bounds.min;
    const float *max = mesh.bounds.max;
    if (mesh.triangle_count == 0 || !(min[0] < max[0] || min[1] < max[1] || min[2] < max[2])) {
        demo_fail("%s has no triangle with any size", path);
    }
    return mesh;
}
