// Appends this frame's new grains. Each starts as far down as it has fallen since it was due.
#include "params.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 0) writeonly buffer Grains { Grain grains[]; };
layout(std430, binding = 1) readonly buffer Totals { Counters counters; };
layout(std430, binding = 2) readonly buffer Nozzles { uint nozzles[]; };
layout(std430, binding = 3) readonly buffer Ranks { uint ranks[]; };

// A sunflower's spiral packs the nozzles evenly.
vec3 nozzle_position(uint nozzle) {
    float angle = 6.2831853 * float(nozzle * 0x9E3779B9u >> 8) / 16777216.0;
    float radius = params.nozzle_spacing * sqrt(float(nozzle) + 0.5);
    return params.spout + radius * vec3(cos(angle), 0.0, sin(angle));
}

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    uint serial = counters.emitted + i;
    uint nozzle = nozzles[i];
    float age = float(nozzle_clock(nozzle) + params.steps - (ranks[i] + 1u) * params.nozzle_period);

    // A grain starts fast enough to clear the nozzle before the next one appears.
    vec3 velocity = vec3(0.0, -2.2 * MAX_RADIUS / float(params.nozzle_period), 0.0);
    velocity.xz = 0.004 * (vec2(scatter(2u * serial), scatter(2u * serial + 1u)) - 0.5);
    vec3 gain = vec3(0.0, -params.gravity * age, 0.0);
    vec3 position = nozzle_position(nozzle) + age * (velocity + 0.5 * gain);
    grains[counters.alive + i] =
        Grain(position, 0u, velocity + gain, serial, GPUPRIM_NONE, 0u, vec2(0.0));
}
