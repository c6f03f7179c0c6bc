// Must match scene_instance in scene.h.
struct Instance {
    mat4 placement;
    vec3 centre;
    float radius;
    vec3 axis;
    float phase, laps, spins, wave;
    uint mesh, material;
};

const uint OWN_MATERIALS = 0xFFFFFFFFu;
