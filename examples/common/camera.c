#include "camera.h"

/* Just under pi / 2, since a camera that looks straight up or down has no defined "up". */
#define MAX_PITCH 1.55f

demo_view demo_camera_view(const demo_camera *camera, float aspect) {
    const float level = cosf(camera->pitch);
    demo_view v = {
        .forward = {-level * sinf(camera->yaw), -sinf(camera->pitch), -level * cosf(camera->yaw)},
        .right = {cosf(camera->yaw), 0.0f, -sinf(camera->yaw)}};
    glm_vec3_cross(v.right, v.forward, v.up);
    for (int axis = 0; axis < 3; axis++) {
        v.eye[axis] = camera->target[axis] - camera->distance * v.forward[axis];
    }
    glm_look(v.eye, v.forward, v.up, v.view);
    glm_perspective(camera->fov, aspect, 0.01f * camera->distance, 100.0f * camera->distance,
                    v.projection);
    glm_mat4_mul(v.projection, v.view, v.view_projection);
    return v;
}

void demo_camera_orbit(demo_camera *camera, float dx, float dy) {
    camera->yaw -= GLM_PIf * dx;
    camera->pitch = glm_clamp(camera->pitch + GLM_PIf * dy, -MAX_PITCH, MAX_PITCH);
}

void demo_camera_pan(demo_camera *camera, float dx, float dy) {
    demo_view v = demo_camera_view(camera, 1.0f);
    const float height_at_target = 2.0f * camera->distance * tanf(0.5f * camera->fov);
    glm_vec3_muladds(v.right, -dx * height_at_target, camera->target);
    glm_vec3_muladds(v.up, dy * height_at_target, camera->target);
}

void demo_camera_zoom(demo_camera *camera, float wheel_clicks) {
    camera->distance *= powf(0.9f, wheel_clicks);
}
