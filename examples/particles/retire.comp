// Flags the grains to keep: those that are inside the container and not too old.
#include "params.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Grains { Grain grains[]; };
layout(std430, binding = 1) buffer Totals { Counters counters; };
layout(std430, binding = 2) writeonly buffer Flags { uint flags[]; };

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    vec3 p = grains[i].position;
    bool leaves = length(p.xz) > params.container_radius || p.y < params.container_bottom ||
                  p.y > params.container_top ||
                  counters.emitted - grains[i].serial > params.lifetime;
    flags[i] = leaves ? 0u : 1u;
    if (leaves) {
        atomicAdd(counters.retired, 1u);
    }
}
