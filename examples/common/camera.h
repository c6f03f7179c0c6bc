/* A camera that orbits a target, with y up. */
#ifndef GPUPRIM_EXAMPLES_CAMERA_H
#define GPUPRIM_EXAMPLES_CAMERA_H

#include <cglm/cglm.h>

typedef struct demo_camera {
    vec3 target;
    float distance;
    float yaw;   /* radians about y; at 0 the eye is on the target's +z side */
    float pitch; /* radians above the horizon */
    float fov;   /* vertical, in radians */
} demo_camera;

typedef struct demo_view {
    mat4 view; /* world to eye space, which looks down -z */
    mat4 projection;
    mat4 view_projection;
    vec3 eye;
    vec3 right, up, forward; /* unit length */
} demo_view;

/* The depth range is from a hundredth of the camera's distance to a hundred times it. */
demo_view demo_camera_view(const demo_camera *camera, float aspect);

/* Movements are in window heights, with y down. */
void demo_camera_orbit(demo_camera *camera, float dx, float dy);
void demo_camera_pan(demo_camera *camera, float dx, float dy);
void demo_camera_zoom(demo_camera *camera, float wheel_clicks);

#endif
