#include "motion.h"

enum {
    RING_KNOTS = 12
};

static void add_ring(scene *s, const vec3 centre, float radius) {
    static const scene_material materials[] = {
        {.colour = {0.85f, 0.45f, 0.05f}},
        {.colour = {0.08f, 0.3f, 0.8f}},
        {.colour = {0.95f, 0.8f, 0.45f}, .kind = SCENE_MIRROR},
        {.colour = {0.05f, 0.6f, 0.55f}}};
    const uint32_t mesh = scene_begin_mesh(s);
    scene_add_knot(s, scene_add_material(s, materials[0])); /* any non-emitting one will do */
    for (uint32_t i = 0; i < RING_KNOTS; i++) {
        scene_instance knot = scene_still(mesh, 0.24f * radius);
        glm_vec3_copy((vec3){centre[0], centre[1], centre[2]}, knot.centre);
        knot.radius = radius;
        knot.phase = (float)i / RING_KNOTS;
        knot.laps = -1;
        knot.spins = (float)(2 + i % 3);
        knot.wave = 0.2f * radius;
        knot.material =
            scene_add_material(s, materials[i % (sizeof materials / sizeof *materials)]);
        glm_vec3_normalize_to((vec3){sinf((float)i), cosf((float)i), 0.5f}, knot.axis);
        scene_add_instance(s, knot);
    }
}

/* Returns a radius that keeps the ring in view. It is wider if the eye is outside the scene, so
 * that the ring clears a solid model. */
static float ring_radius(const scene *s, const demo_camera *camera) {
    demo_box box = scene_bounds(s);
    demo_view view = demo_camera_view(camera, 1);
    glm_vec3_abs(view.eye, view.eye);
    glm_vec3_sub(view.eye, box.max, view.eye);
    const bool is_outside = s->in_place && glm_vec3_max(view.eye) > 0;
    return (is_outside ? 0.7f : 0.35f) * camera->distance * tanf(camera->fov / 2);
}

void motion_add(scene *s, const demo_camera *camera) {
    s->needs_instances = true;
    if (s->has_room) {
        for (uint32_t i = 1; i < s->instance_count; i++) {
            s->instances[i].spins = 1;
        }
        add_ring(s, (vec3){0, 0.55f, 0}, 0.68f);
    } else {
        add_ring(s, camera->target, ring_radius(s, camera));
    }
}
