// Colours each splat by its cluster's label.
#include "splat.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Labels { uint labels[]; };
layout(std430, binding = 1) writeonly buffer Splats { Splat splats[]; };

// The plastic number's inverse and its square, in units of 2^-32. Multiplying by these gives very
// different colours to labels that are close, as those of neighbouring clusters often are.
const uvec2 STEPS = uvec2(0xC13FA9A9u, 0x91E10DA6u);

void main() {
    uint i = gpuprim_item();
    if (i < gpuprim_item_count()) {
        vec2 spread = vec2(labels[i] * STEPS >> 8u) / 16777216.0;
        vec3 turns = fract(spread.x + 0.58 + vec3(0.0, 2.0, 1.0) / 3.0);
        vec3 hue = clamp(abs(6.0 * turns - 3.0) - 1.0, 0.0, 1.0);
        vec3 colour = 0.95 * mix(vec3(1.0), hue, 0.5 + 0.35 * spread.y);
        splats[i].colour = packUnorm4x8(vec4(colour, 1.0));
    }
}
