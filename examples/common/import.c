#include "import.h"

#include "check.h"
#include "whole_file.h"

#include <assimp/cimport.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With fewer floats across it, a model shows steps. */
#define MIN_STEPS 4096.0f

static _Noreturn void refuse(const char *path, const char *why) {
    int length = (int)strcspn(why, "\r\n");
    while (length > 0 && strchr(". ", why[length - 1])) {
        length--;
    }
    demo_fail("cannot read %s: %.*s. Points can be " POINT_FILE_FORMATS
              ", and meshes PLY, OBJ, STL, glTF or what else assimp reads",
              path, length, why);
}

/* ---- Parts ---- */

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the scene's graph, which assimp recursed too. */
static void add_node(demo_parts *parts, const struct aiScene *scene, const struct aiNode *node,
                     struct aiMatrix4x4 transform) {
    aiMultiplyMatrix4(&transform, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++, parts->count++) {
        if (parts->at) {
            parts->at[parts->count] = (demo_part){scene->mMeshes[node->mMeshes[i]], transform};
        }
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        add_node(parts, scene, node->mChildren[i], transform);
    }
}

demo_parts demo_list_parts(const struct aiScene *scene) {
    struct aiMatrix4x4 identity;
    aiIdentityMatrix4(&identity);
    demo_parts counted = {0};
    add_node(&counted, scene, scene->mRootNode, identity);
    demo_parts parts = {.at = demo_array(counted.count, sizeof *parts.at)};
    add_node(&parts, scene, scene->mRootNode, identity);
    return parts;
}

struct aiVector3D demo_part_vertex(const demo_part *part, unsigned index) {
    struct aiVector3D position = part->mesh->mVertices[index];
    aiTransformVecByMatrix4(&position, &part->transform);
    return position;
}

/* ---- Checks that assimp leaves out ---- */

/* assimp ignores that a glTF file requires these, and makes other geometry of it. */
static void check_gltf_extensions(const char *path, whole_file file) {
    static const char *const unread[] = {"KHR_mesh_quantization", "EXT_meshopt_compression",
                                         "KHR_meshopt_compression", "EXT_mesh_gpu_instancing"};
    const size_t binary_header = 20;
    const bool is_binary = file.size > binary_header && strncmp(file.bytes, "glTF", 4) == 0;
    const char *list =
        strstr(file.bytes + (is_binary ? binary_header : 0), "\"extensionsRequired\"");
    for (size_t i = 0; list && i < sizeof unread / sizeof *unread; i++) {
        const char *name = strstr(list, unread[i]);
        if (name && name < list + strcspn(list, "]")) {
            char why[160];
            (void)snprintf(why, sizeof why,
                           "it requires the glTF extension %s, which assimp lacks; export it "
                           "without (gltfpack: -noq, and no -c or -mi)",
                           unread[i]);
            refuse(path, why);
        }
    }
}

static void check_faces(const char *path, struct aiMesh *mesh) {
    for (unsigned i = 0; mesh->mFaces && i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices == 0) {
            demo_fail("cannot read %s: a face has no vertices", path);
        }
        /* An OBJ face of one or two corners passes for a triangle, and crashes later steps. */
        if (face->mNumIndices < 3) {
            mesh->mPrimitiveTypes |=
                face->mNumIndices == 1 ? aiPrimitiveType_POINT : aiPrimitiveType_LINE;
        }
        for (unsigned corner = 0; corner < face->mNumIndices; corner++) {
            if (face->mIndices[corner] >= mesh->mNumVertices) {
                demo_fail("cannot read %s: a face names vertex %u, and there are %u", path,
                          face->mIndices[corner], mesh->mNumVertices);
            }
        }
    }
}

/* assimp has only floats, so here it is too late to subtract an origin. */
static void check_precision(const char *path, const struct aiScene *scene) {
    float min[3] = {INFINITY, INFINITY, INFINITY};
    float max[3] = {-INFINITY, -INFINITY, -INFINITY};
    const demo_parts parts = demo_list_parts(scene);
    for (const demo_part *part = parts.at; part < parts.at + parts.count; part++) {
        for (unsigned i = 0; i < part->mesh->mNumVertices; i++) {
            const struct aiVector3D v = demo_part_vertex(part, i);
            for (int axis = 0; axis < 3; axis++) {
                min[axis] = fminf(min[axis], (float[]){v.x, v.y, v.z}[axis]);
                max[axis] = fmaxf(max[axis], (float[]){v.x, v.y, v.z}[axis]);
            }
        }
    }
    free(parts.at);
    float size = 0;
    float distance = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = fmaxf(size, max[axis] - min[axis]);
        distance = fmaxf(distance, fmaxf(max[axis], -min[axis]));
    }
    if (size > 0 && size < MIN_STEPS * FLT_EPSILON * distance) {
        (void)fprintf(
            stderr,
            "warning: %s lies %.3g from the origin, where assimp rounds to steps of about "
            "%.1g; move it nearer, or save it as PLY with doubles\n",
            path, (double)distance, (double)(FLT_EPSILON * distance));
    }
}

/* assimp also finds no reader when the right one rejects the file's start. */
static const char *why_not_imported(const char *path) {
    const char *why = aiGetErrorString();
    const char *extension = strrchr(path, '.');
    if (!strstr(why, "No suitable reader")) {
        return why;
    }
    return extension && aiIsExtensionSupported(extension)
               ? "it is damaged, cut short, or not what its extension says"
               : "its format is unknown";
}

const struct aiScene *demo_import(const char *path, point_file *out_points) {
    const whole_file file = whole_file_read(path);
    if (file.error) {
        demo_fail("cannot read %s: %s", path, file.error);
    }
    const point_file_status status = point_file_parse(path, file.bytes, file.size, out_points);
    const char *message = out_points->message;
    if (status == POINT_FILE_BROKEN) {
        refuse(path, message);
    }
    if (status == POINT_FILE_READ) {
        if (message[0] != '\0') {
            (void)fprintf(stderr, "warning: %s: %s\n", path, message);
        }
        free(file.bytes);
        return NULL;
    }
    check_gltf_extensions(path, file);
    const struct aiScene *scene = demo_import_bytes(path, file.bytes, file.size);
    free(file.bytes);
    if (!scene) {
        refuse(path, message[0] != '\0' ? message : why_not_imported(path));
    }
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        check_faces(path, scene->mMeshes[i]);
    }
    check_precision(path, scene);
    return scene;
}
