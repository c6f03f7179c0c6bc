/* The one place where the demos read a model file. */
#ifndef GPUPRIM_EXAMPLES_IMPORT_H
#define GPUPRIM_EXAMPLES_IMPORT_H

#include <assimp/scene.h>

#include <stdio.h>

/* A scene whose faces name only vertices that exist, for aiReleaseImport; or the end of the
 * program. Nothing is post-processed: assimp would refuse a point cloud. */
const struct aiScene *demo_import(const char *path);

/* Copies a PLY file for assimp, or ends the program if something is missing from it. */
void demo_copy_ply(const char *path, FILE *file, FILE *copy);

#endif
