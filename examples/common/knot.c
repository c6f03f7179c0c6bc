#include "knot.h"

#define TUBE_RADIUS 0.17f

static void centre_line(float along, vec3 out) {
    const float t = 2.0f * GLM_PIf * along;
    out[0] = 0.275f * (sinf(t) + 2.0f * sinf(2.0f * t));
    out[1] = 0.275f * (2.0f * cosf(2.0f * t) - cosf(t));
    out[2] = 0.275f * sinf(3.0f * t);
}

void demo_knot(float along, float around, vec3 out_position, vec3 out_normal) {
    vec3 tangent;
    vec3 side;
    vec3 up;
    centre_line(along, out_position);
    centre_line(along + 1e-3f, tangent);
    glm_vec3_sub(tangent, out_position, tangent);
    glm_vec3_crossn(tangent, (vec3){0.0f, 0.0f, 1.0f}, side);
    glm_vec3_crossn(side, tangent, up);
    glm_vec3_scale(side, cosf(2.0f * GLM_PIf * around), out_normal);
    glm_vec3_muladds(up, sinf(2.0f * GLM_PIf * around), out_normal);
    glm_vec3_muladds(out_normal, TUBE_RADIUS, out_position);
}
