// Finds each triangle's waste, and a key that those which may form a bundle share: see waste.glsl.
#include "bvh/plan.glsl"
#include "bvh/sections.glsl"
#include "bvh/waste.glsl"

@in wide tree
@out out_wastes
@out wide out_keys // two words each; zeros for a triangle that is not worth cutting

// A cut costs a leaf. That pays only if the box has this many times the area that it needs.
const float LEAST_RATIO = 8.0;

// A bundle's triangles start in one cell of a grid, and end in one. They are this many cells long, or up to
// twice as many.
const float CELLS = 8.0;

uvec2 add_to_hash(uvec2 hash, vec3 cell) {
    uvec3 words = uvec3(ivec3(floor(clamp(cell, -1e9, 1e9))));
    for (int axis = 0; axis < 3; axis++) {
        hash = (hash ^ hash.yx >> 15u ^ words[axis]) * uvec2(2654435761u, 2246822519u) + 1u;
    }
    return hash;
}

// The key has all the bits of the section, so no bundle spans two.
uvec2 key_of(mat3 corners, vec3 size, uint section) {
    vec3 along = transpose(corners)[longest_axis(size)];
    vec3 start = along.x <= min(along.y, along.z) ? corners[0] : along.y <= along.z ? corners[1] : corners[2];
    vec3 end = along.x >= max(along.y, along.z) ? corners[0] : along.y >= along.z ? corners[1] : corners[2];
    float scale = gpm_impl_scale_of(size);
    uvec2 hash = add_to_hash(uvec2(floatBitsToUint(scale)), start * scale * CELLS);
    hash = add_to_hash(hash, end * scale * CELLS);
    return uvec2(hash.x | 1u, hash.y << (gp_highest_bit(boundaries) + 1u) | section);
}

void main() {
    uint item = gp_item();
    if (item >= gp_count()) {
        return;
    }
    mat3 corners = CORNERS_AT(ROW_OF(item));
    vec3 ab = clamp(corners[1] - corners[0], -1e15, 1e15);
    vec3 ac = clamp(corners[2] - corners[0], -1e15, 1e15);
    precise vec3 shadows = abs(ab.yzx * ac.zxy - ab.zxy * ac.yzx);
    precise float needed = (shadows.x + shadows.y + shadows.z) * 0.5;
    gpm_impl_box box = gpm_impl_box_around(corners);
    bool wasteful = area_of(box) > LEAST_RATIO * needed;
    out_wastes(item) = wasteful ? floatBitsToUint(area_of(box) - needed) : 0u;
    out_keys_set_pair(item, wasteful ? key_of(corners, box.high - box.low, section_of(item)) : uvec2(0u));
}
