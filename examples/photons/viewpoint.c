#include "viewpoint.h"

#include "check.h"

#define FIELD_OF_VIEW glm_rad(60)

/* In the scene's units. From farther off, the scene is smaller than a pixel. */
#define MAX_EYE_DISTANCE 1e4

static bool may_meet_line(const scene_instance *it, const vec3 from, int axis) {
    bool may_meet = true;
    for (int other = 0; other < 3; other++) {
        may_meet &= other == axis ||
                    fabsf(from[other] - it->placement[3][other]) <= scene_instance_reach(it, other);
    }
    return may_meet;
}

/* How far one can go along an axis, forwards or backwards; +inf if nothing is in the way. */
static float room_along(const scene *s, vec3 from, int axis, float sign) {
    vec3 direction = {0};
    direction[axis] = sign;
    float nearest = INFINITY;
    for (const scene_instance *it = s->instances; it < s->instances + s->instance_count; it++) {
        const uint32_t end = may_meet_line(it, from, axis) ? scene_mesh_end(s, it->mesh) : 0;
        for (uint32_t i = s->mesh_starts[it->mesh]; i < end; i++) {
            vec3 corners[3];
            for (int c = 0; c < 3; c++) {
                scene_place(it, s->corners[i][c], corners[c]);
            }
            float distance = 0;
            if (glm_ray_triangle(from, direction, corners[0], corners[1], corners[2], &distance)) {
                nearest = fminf(nearest, distance);
            }
        }
    }
    return nearest;
}

/* Detects a courtyard: from a low point in the middle, only the ray straight up hits nothing. */
static bool find_courtyard(const scene *s, const demo_box *box, vec3 out_eye, vec3 out_look) {
    vec3 middle = {0, glm_lerp(box->min[1], box->max[1], 0.2f), 0};
    for (int side = 0; side < 6; side++) {
        const bool is_open = isinf(room_along(s, middle, side % 3, side < 3 ? 1.0f : -1.0f));
        if (is_open != (side == 1)) {
            return false;
        }
    }
    const int longer = box->max[0] > box->max[2] ? 0 : 2;
    glm_vec3_copy(middle, out_eye);
    glm_vec3_copy(middle, out_look);
    out_eye[longer] += 0.6f * room_along(s, middle, longer, 1);
    out_look[1] += 0.15f * out_eye[longer];
    return true;
}

void viewpoint_complete(viewpoint *v, const scene *s) {
    demo_box box = scene_bounds(s);
    vec3 eye = {0.3f, 0.4f, 1};
    vec3 look = {0, 0, 0};
    if (!find_courtyard(s, &box, eye, look)) {
        glm_vec3_scale_as(eye, glm_vec3_norm(box.max) / sinf(FIELD_OF_VIEW / 2), eye);
    }
    const bool has_eye = is_given(v->eye);
    const bool has_look = is_given(v->look);
    if (!has_eye) {
        scene_to_file(s, eye, v->eye);
    }
    if (!has_look) {
        scene_to_file(s, look, v->look);
        /* If the given eye is exactly at the default target, look along -z. */
        if (v->eye[0] == v->look[0] && v->eye[1] == v->look[1] && v->eye[2] == v->look[2]) {
            v->look[2] -= s->unit / 2;
        }
    }
}

static double length_of(const double v[3]) {
    return hypot(hypot(v[0], v[1]), v[2]);
}

demo_camera viewpoint_camera(const viewpoint *v, const scene *s) {
    double eye[3];
    double back[3];
    for (int axis = 0; axis < 3; axis++) {
        eye[axis] = (v->eye[axis] - s->origin[axis]) / s->unit;
        back[axis] = (v->eye[axis] - v->look[axis]) / s->unit;
    }
    if (length_of(back) == 0) {
        demo_fail("--eye and --look are the same point, so there is no direction to look in");
    }
    if (length_of(eye) > MAX_EYE_DISTANCE) {
        demo_fail("--eye is too far from the scene, which is %g wide around %g,%g,%g", 2 * s->unit,
                  s->origin[0], s->origin[1], s->origin[2]);
    }
    /* The camera derives the eye from the target, so a far target would make the eye imprecise. */
    const double distance = fmin(length_of(back), length_of(eye) + 2);
    demo_camera camera = {.distance = (float)distance,
                          .yaw = (float)atan2(back[0], back[2]),
                          .pitch = (float)atan2(back[1], hypot(back[0], back[2])),
                          .fov = FIELD_OF_VIEW};
    for (int axis = 0; axis < 3; axis++) {
        camera.target[axis] = (float)(eye[axis] - back[axis] / length_of(back) * distance);
    }
    return camera;
}
