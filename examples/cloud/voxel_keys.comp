// Packs each point's voxel into a 64-bit key.
#include "divide.glsl"
#include "sample.glsl"

layout(local_size_x = 128) in;

layout(std430, binding = 0) readonly buffer Points { Sample points[]; };
layout(std430, binding = 1) writeonly buffer Keys { uvec2 keys[]; };

GPUPRIM_PARAMS {
    ivec3 first;
    float size;
    ivec3 last;
    uint key_bits;
    uvec3 shifts;
} params;

// Returns value << shift in 64 bits. It avoids shifts by 32 or more, which GLSL leaves undefined.
uvec2 shifted(uint value, uint shift) {
    uint by = shift % 32u;
    return shift < 32u ? uvec2(value << by, value >> 1u >> (31u - by)) : uvec2(0u, value << by);
}

void main() {
    uint i = gpuprim_item();
    if (i >= gpuprim_item_count()) {
        return;
    }
    vec3 quotient = divide(VEC3(points[i].position), params.size);
    ivec3 voxel = clamp(ivec3(floor(quotient)), params.first, params.last);
    uvec3 v = uvec3(voxel - params.first);
    keys[i] = shifted(v.x, params.shifts.x) | shifted(v.y, params.shifts.y) |
              shifted(v.z, params.shifts.z);
}
