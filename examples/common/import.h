/* The one place where the demos read a model file. */
#ifndef GPUPRIM_EXAMPLES_IMPORT_H
#define GPUPRIM_EXAMPLES_IMPORT_H

#include <assimp/scene.h>

/* A validated scene with at least one vertex, all finite or not, for aiReleaseImport; or the end of
 * the program. Nothing is post-processed: assimp would refuse a point cloud. */
const struct aiScene *demo_import(const char *path);

#endif
