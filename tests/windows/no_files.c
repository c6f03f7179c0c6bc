/* assimp and liblzma are not built for Windows, so the files that need them are refused. Tests of
 * real data skip before they get here, unless GPUPRIM_DATA is set. */
#include "graphs.h"

#include <assimp/cimport.h>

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

const char *graph_read(const char *path, graph *out) {
    (void)path;
    *out = (graph){0};
    return aiGetErrorString();
}
