/* assimp and xz are not built for Windows, so the files that need them are refused. Tests of
 * real data skip before they get here, unless GPUPRIM_DATA is set. */
#include "graphs.h"

#include <assimp/cimport.h>

#include <stdio.h>

const char *aiGetErrorString(void) {
    return "the Windows tests read no data files; unset GPUPRIM_DATA";
}

const struct aiScene *aiImportFile(const char *pFile, unsigned int pFlags) {
    (void)pFile;
    (void)pFlags;
    return NULL;
}

void aiReleaseImport(const struct aiScene *pScene) {
    (void)pScene;
}

bool graph_load(const char *path, graph *out) {
    *out = (graph){0};
    (void)fprintf(stderr, "%s: %s\n", path, aiGetErrorString());
    return false;
}
