// Flags the points whose centres are in view, and gives each its depth.
#include "splat.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Splats { Splat splats[]; };
layout(std430, binding = 1) writeonly buffer Visible { uint visible[]; };
layout(std430, binding = 2) writeonly buffer Depths { float depths[]; };

GPUPRIM_PARAMS { mat4 view_projection; } params;

void main() {
    uint i = gpuprim_item();
    if (i < gpuprim_item_count()) {
        vec4 clip = params.view_projection * vec4(splats[i].position, 1.0);
        visible[i] = all(lessThanEqual(abs(clip.xyz), clip.www)) ? 1u : 0u;
        depths[i] = clip.w;
    }
}
