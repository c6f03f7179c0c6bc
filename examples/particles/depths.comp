// Each grain's distance along the view, to sort by.
#include "grain.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Grains { Grain grains[]; };
layout(std430, binding = 1) writeonly buffer Depths { float depths[]; };

GPUPRIM_PARAMS { vec3 forward; } params;

void main() {
    uint i = gpuprim_item();
    if (i < gpuprim_item_count()) {
        depths[i] = dot(grains[i].position, params.forward);
    }
}
