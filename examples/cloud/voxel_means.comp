// Turns each voxel's sums into its mean position and its splat.
#include "sample.glsl"
#include "splat.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Offsets { uint offsets[]; };
layout(std430, binding = 1) buffer Sums { Sample sums[]; };
layout(std430, binding = 2) writeonly buffer Splats { Splat splats[]; };

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    float count = float(offsets[i + 1u] - offsets[i]);
    for (int axis = 0; axis < 3; axis++) {
        sums[i].position[axis] /= count;
    }
    splats[i].position = VEC3(sums[i].posed) / count;
    splats[i].colour = packUnorm4x8(vec4(VEC3(sums[i].colour) / (255.0 * count), 1.0));
}
