#include "grain.glsl"

// Must match `params` in sand.c.
GPUPRIM_PARAMS {
    vec2 dish_lip;
    float dish_radius, dish_half_thickness;
    float container_radius, container_bottom, container_top, gravity;
    vec3 spout;
    float nozzle_spacing;
    uint time, steps, nozzle_period;
    uint lifetime; // a grain is retired once this many newer ones have been emitted
    uint capacity, max_contacts;
} params;

const float MAX_SPEED = 0.3; // less than any grain's radius, so none passes through the dish

// Air drag, without which a pile would never stop vibrating.
vec3 slowed_by_air(vec3 velocity) {
    return velocity * (1.0 - params.gravity / MAX_SPEED);
}

// A nozzle emits whenever its clock reaches a multiple of the period. This returns its clock at the
// start of the frame, modulo the period.
uint nozzle_clock(uint nozzle) {
    uint phase = uint(scatter(nozzle) * float(params.nozzle_period));
    return (params.time - params.steps + phase) % params.nozzle_period;
}
