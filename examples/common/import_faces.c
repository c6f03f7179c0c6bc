/* Triangulates polygons with assimp. It triangulates only scenes that it has imported, so the faces
 * are exported in its own dump format and imported again. */
#include "check.h"
#include "import.h"

#include <assimp/cexport.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <stdlib.h>

/* Each corner gets its own vertex, so that a triangle's indices show which face it came from. */
static const struct aiScene *triangulate_corners(const char *path, const point_file *file,
                                                 float (*positions)[3]) {
    const uint32_t corner_count = file->face_ends[file->face_count - 1];
    struct aiMesh mesh = {.mNumVertices = corner_count,
                          .mVertices = demo_array(corner_count, sizeof(struct aiVector3D)),
                          .mNumFaces = file->face_count,
                          .mFaces = demo_array(file->face_count, sizeof(struct aiFace))};
    unsigned *indices = demo_array(corner_count, sizeof *indices);
    for (uint32_t i = 0; i < corner_count; i++) {
        const float *p = positions[file->corners[i]];
        mesh.mVertices[i] = (struct aiVector3D){p[0], p[1], p[2]};
        indices[i] = i;
    }
    for (uint32_t i = 0, first = 0; i < file->face_count; first = file->face_ends[i++]) {
        mesh.mFaces[i] = (struct aiFace){file->face_ends[i] - first, indices + first};
        if (mesh.mFaces[i].mNumIndices > AI_MAX_FACE_INDICES) {
            demo_fail("%s has a face of more than %d corners", path, AI_MAX_FACE_INDICES);
        }
    }
    struct aiNode root = {.mNumMeshes = 1, .mMeshes = (unsigned[]){0}};
    aiIdentityMatrix4(&root.mTransformation);
    const struct aiScene own = {
        .mRootNode = &root, .mNumMeshes = 1, .mMeshes = (struct aiMesh *[]){&mesh}};
    const struct aiExportDataBlob *dump = aiExportSceneToBlob(&own, "assbin", 0);
    free(indices);
    free(mesh.mVertices);
    free(mesh.mFaces);
    const struct aiScene *scene =
        dump ? demo_import_bytes("faces.assbin", (span){dump->data, dump->size},
                                 aiProcess_Triangulate)
             : NULL;
    aiReleaseExportBlob(dump);
    if (!scene) {
        demo_fail("cannot read %s: assimp does not take its %u faces", path, file->face_count);
    }
    return scene;
}

void demo_triangulate(const char *path, point_file *file, float (*positions)[3]) {
    const uint32_t count = file->face_ends[file->face_count - 1] - 2 * file->face_count;
    if (count == file->face_count) {
        return;
    }
    if (count > UINT32_MAX / 3) {
        demo_fail("%s has too many vertices or faces", path);
    }
    const struct aiScene *scene = triangulate_corners(path, file, positions);
    const struct aiFace *from = scene->mMeshes[0]->mFaces;
    const struct aiFace *from_end = from + scene->mMeshes[0]->mNumFaces;
    uint32_t *corners = demo_array(count, sizeof(uint32_t[3]));
    uint32_t *to = corners;
    for (uint32_t face = 0, first = 0; face < file->face_count; first = file->face_ends[face++]) {
        const struct aiFace *made = from;
        while (from < from_end && from->mIndices[0] < file->face_ends[face]) {
            from++;
        }
        /* assimp leaves a hole in a face that is twisted or crosses itself. Such a face is split
         * into a fan of triangles instead. */
        const uint32_t needed = file->face_ends[face] - first - 2;
        const bool is_whole = (size_t)(from - made) == needed;
        for (uint32_t i = 0; i < needed; i++) {
            const unsigned fan[] = {first, first + i + 1, first + i + 2};
            for (int corner = 0; corner < 3; corner++) {
                *to++ = file->corners[is_whole ? made[i].mIndices[corner] : fan[corner]];
            }
        }
    }
    aiReleaseImport(scene);
    free(file->corners);
    free(file->face_ends);
    file->corners = corners;
    file->face_count = count;
    file->face_ends = demo_array(count, sizeof *file->face_ends);
    for (uint32_t i = 0; i < count; i++) {
        file->face_ends[i] = 3 * i + 3;
    }
}
