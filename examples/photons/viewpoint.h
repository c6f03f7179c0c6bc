/* Places the camera in a scene that keeps its file's coordinates. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_VIEWPOINT_H
#define GPUPRIM_EXAMPLES_PHOTONS_VIEWPOINT_H

#include "camera.h"
#include "scene.h"

/* In the file's coordinates. A point whose x is NaN was not given. */
typedef struct viewpoint {
    double eye[3];
    double look[3];
} viewpoint;

/* The cast to float is there because mingw-w64's isnan warns about a double. */
static inline bool is_given(const double vector[3]) {
    return !isnan((float)vector[0]);
}

/* Fills in what was left out: a view along the scene's courtyard if it has one, and otherwise of
 * all of it from outside. */
void viewpoint_complete(viewpoint *v, const scene *s);

/* Fails if the two points give no view of the scene. */
demo_camera viewpoint_camera(const viewpoint *v, const scene *s);

#endif
