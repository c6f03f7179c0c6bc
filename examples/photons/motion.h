/* What moves in an animated scene. */
#ifndef GPUPRIM_EXAMPLES_PHOTONS_MOTION_H
#define GPUPRIM_EXAMPLES_PHOTONS_MOTION_H

#include "camera.h"
#include "scene.h"

/* Sets the scene in motion. What stands in the Cornell box turns about the box's axis, and a
 * ring of knots flies above it or, in any other scene, around the camera's target. */
void motion_add(scene *s, const demo_camera *camera);

#endif
