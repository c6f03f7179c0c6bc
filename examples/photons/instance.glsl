// Must match scene_instance in scene.h.
struct Instance {
    vec3 centre;
    float radius;
    vec3 axis;
    float scale;
    float phase, laps, spins, wave;
    uint mesh, material, first_triangle;
};

const uint OWN_MATERIALS = 0xFFFFFFFFu;
