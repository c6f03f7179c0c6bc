// Writes each item's place along a Morton curve, as a sort key.
#include "geometry/morton.glsl"
#include "geometry/order_keys.glsl"
#include "geometry/places.glsl"

@in wide cube           // from curve_cube.comp
@out wide out_fine_keys // a build's keys, of two words; queries get order_keys.glsl's instead

// A key with 21 bits an axis, spaced like floats: the cube has 2^14 cells on each side of its centre,
// and each doubling of the distance has as many again, for 64 such ranges in all. Items that share a
// cell are left to curve_ties.comp.
uvec2 fine_key(vec3 from_centre) {
    uvec3 steps = (floatBitsToUint(abs(from_centre) + 1.0) - floatBitsToUint(1.0)) >> 9u;
    uvec3 below = uvec3(ivec3(floatBitsToUint(from_centre)) >> 31);
    uvec3 cell = (min(steps, 0xFFFFFu) ^ below) + 0x100000u;
    uvec3 lowest = cell & 1u;
    uint middle = morton(cell >> 1u);
    return uvec2(middle << 3u | lowest.x << 2u | lowest.y << 1u | lowest.z,
                 morton(cell >> 11u) << 1u | middle >> 29u);
}

void main() {
    uint item = gp_item();
    if (item < gp_count()) {
        vec4 middle_cube = uintBitsToFloat(cube_quad(0u));
        uvec3 position = position_of(item);
        precise vec3 from_centre = (uintBitsToFloat(position) - middle_cube.xyz) / middle_cube.w;
        if (HAS_out_fine_keys != 0) {
            out_fine_keys_set_pair(item, is_finite(position) ? fine_key(from_centre) : uvec2(GP_NONE));
        } else {
            // The cells for queries cover twice the cube's width, since some queries lie outside the cube.
            write_order_key(item, item, morton_in_cube(from_centre * 0.25 + 0.5, place_bits));
        }
    }
}
