/* A point file's faces as a scene of assimp's, which then treats them like any other mesh's. */
#include "check.h"
#include "import.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>

#include <stdlib.h>

/* Each corner gets a vertex of its own, or normals could not keep a sharp edge. */
static struct aiMesh create_mesh(const point_file *file, const double origin[3],
                                 unsigned *indices) {
    const uint32_t corners = file->face_ends[file->face_count - 1];
    const struct aiMesh mesh = {
        .mNumVertices = corners,
        .mVertices = demo_array(corners, sizeof(struct aiVector3D)),
        .mNormals = file->normals ? demo_array(corners, sizeof(struct aiVector3D)) : NULL,
        .mNumFaces = file->face_count,
        .mFaces = demo_array(file->face_count, sizeof(struct aiFace))};
    for (uint32_t i = 0; i < corners; i++) {
        const double *p = file->positions[file->corners[i]];
        mesh.mVertices[i] = (struct aiVector3D){
            (float)(p[0] - origin[0]), (float)(p[1] - origin[1]), (float)(p[2] - origin[2])};
        if (mesh.mNormals) {
            const float *n = file->normals[file->corners[i]];
            mesh.mNormals[i] = (struct aiVector3D){n[0], n[1], n[2]};
        }
        indices[i] = i;
    }
    for (uint32_t i = 0, first = 0; i < file->face_count; first = file->face_ends[i++]) {
        mesh.mFaces[i] = (struct aiFace){file->face_ends[i] - first, indices + first};
    }
    return mesh;
}

/* assimp processes only scenes that it imported, so this one passes through its own dump format. */
const struct aiScene *demo_import_faces(const char *path, const point_file *file,
                                        const double origin[3]) {
    unsigned *indices = demo_array(file->face_ends[file->face_count - 1], sizeof *indices);
    struct aiMesh mesh = create_mesh(file, origin, indices);
    for (uint32_t i = 0; i < mesh.mNumFaces; i++) {
        if (mesh.mFaces[i].mNumIndices > AI_MAX_FACE_INDICES) {
            demo_fail("%s has a face of more than %d corners", path, AI_MAX_FACE_INDICES);
        }
    }
    struct aiMaterialProperty colour = {.mKey = {sizeof "$clr.diffuse" - 1, "$clr.diffuse"},
                                        .mDataLength = sizeof file->face_colour,
                                        .mType = aiPTI_Float,
                                        .mData = (char *)file->face_colour};
    struct aiMaterial material = {(struct aiMaterialProperty *[]){&colour}, 1, 1};
    struct aiNode root = {.mNumMeshes = 1, .mMeshes = (unsigned[]){0}};
    aiIdentityMatrix4(&root.mTransformation);
    const struct aiScene own = {.mRootNode = &root,
                                .mNumMeshes = 1,
                                .mMeshes = (struct aiMesh *[]){&mesh},
                                .mNumMaterials = 1,
                                .mMaterials = (struct aiMaterial *[]){&material}};
    const struct aiExportDataBlob *dump = aiExportSceneToBlob(&own, "assbin", 0);
    free(indices);
    free(mesh.mVertices);
    free(mesh.mNormals);
    free(mesh.mFaces);
    const struct aiScene *scene =
        dump ? demo_import_bytes("faces.assbin", dump->data, dump->size) : NULL;
    aiReleaseExportBlob(dump);
    if (!scene) {
        demo_fail("cannot read %s: assimp does not take its %u faces", path, file->face_count);
    }
    return scene;
}
