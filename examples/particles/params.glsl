#include "grain.glsl"

// As in sand.c.
GPUPRIM_PARAMS {
    vec2 dish_lip;
    float dish_radius, dish_half_thickness;
    float container_radius, container_bottom, container_top, gravity;
    vec3 spout;
    float nozzle_spacing;
    uint time, steps, nozzle_period;
    uint lifetime; // in grains emitted since
    uint capacity, max_contacts;
} params;

const float MAX_SPEED = 0.3; // below any radius, so nothing passes through the dish

// This drag is what brings the ringing of a pile to an end.
vec3 slowed_by_air(vec3 velocity) {
    return velocity * (1.0 - params.gravity / MAX_SPEED);
}

// A nozzle emits whenever its clock reaches a multiple of the period. This is its clock at the
// start of the frame, less whole periods.
uint nozzle_clock(uint nozzle) {
    uint phase = uint(scatter(nozzle) * float(params.nozzle_period));
    return (params.time - params.steps + phase) % params.nozzle_period;
}
