// These structs must match those in sand.h.

struct Grain {
    vec3 position;
    uint history; // its slot in the last step, which is where its contacts are remembered
    vec3 velocity;
    uint serial;        // its place in the order of emission
    uint near_triangle; // the obstacle's nearest known triangle, or GPUPRIM_NONE
    uint contact_count;
    vec2 near_weights; // barycentrics of the closest point on it, if the obstacle moves
};

struct Counters {
    uint alive;
    uint rest_of_draw_command[4];
    uint emitted, retired, newborn;
};

const float MAX_RADIUS = 0.5;

// Hashes n to a number in [0, 1).
float scatter(uint n) {
    n = (n ^ n >> 15) * 0x9E3779B1u;
    n = (n ^ n >> 13) * 0x85EBCA6Bu;
    return float(n >> 8) / 16777216.0;
}

// Radii vary, because equal spheres would settle into a crystal.
float grain_radius(uint serial) {
    return MAX_RADIUS * (1.0 - 0.2 * scatter(serial));
}
