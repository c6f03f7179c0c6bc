/* The one place where the demos read a file. Whatever fails ends the program. */
#ifndef GPUPRIM_EXAMPLES_IMPORT_H
#define GPUPRIM_EXAMPLES_IMPORT_H

#include "point_file.h"

#include <assimp/scene.h>

/* Null for a point file, which is then in *out_points. Otherwise a scene whose faces name only
 * vertices that exist, for aiReleaseImport. Nothing is post-processed: assimp would refuse a cloud.
 */
const struct aiScene *demo_import(const char *path, point_file *out_points);

/* Such a scene of a point file's faces, less `origin`. */
const struct aiScene *demo_import_faces(const char *path, const point_file *file,
                                        const double origin[3]);

/* One call of assimp, on a file that is in memory. Null if it fails. */
const struct aiScene *demo_import_bytes(const char *path, const char *bytes, size_t size);

/* A mesh, where one node of the scene puts it. */
typedef struct demo_part {
    const struct aiMesh *mesh;
    struct aiMatrix4x4 transform;
} demo_part;

typedef struct demo_parts {
    demo_part *at; /* for free() */
    size_t count;
} demo_parts;

demo_parts demo_list_parts(const struct aiScene *scene);
struct aiVector3D demo_part_vertex(const demo_part *part, unsigned index);

#endif
