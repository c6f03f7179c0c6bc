// Each item's place along a Morton curve, as a sort key.

#include "geometry/morton.glsl"
#include "geometry/places.glsl"

#if FINE

// 21 bits an axis, which run like those of a float: the core has 2^14 cells on each side of its
// centre, and so has each further doubling of the distance, 64 times over.
uvec2 key_of(uint item, vec3 from_core) {
    uvec3 steps = (floatBitsToUint(abs(from_core) + 1.0) - floatBitsToUint(1.0)) >> 9u;
    uvec3 below = uvec3(ivec3(floatBitsToUint(from_core)) >> 31);
    uvec3 cell = (min(steps, 0xFFFFFu) ^ below) + 0x100000u;
    uvec3 lowest = cell & 1u;
    uint middle = morton(cell >> 1u);
    return uvec2(middle << 3u | lowest.x << 2u | lowest.y << 1u | lowest.z,
                 morton(cell >> 11u) << 1u | middle >> 29u);
}

#else

// Its window leads (src/geometry/window.h). The cube is twice as wide as the core.
uint key_of(uint item, vec3 from_core) {
    return item / WINDOW << PLACE_BITS | morton_in_cube(from_core * 0.25 + 0.5, PLACE_BITS);
}

#endif

void main() {
    uint item = gp_item();
    if (item < gp_count()) {
        vec4 cube = uintBitsToFloat(core_quad(0u));
        uvec3 place = place_of(item);
        precise vec3 from_core = (uintBitsToFloat(place) - cube.xyz) / cube.w;
#if FINE
        out_keys_set_pair(item, is_finite(place) ? key_of(item, from_core) : uvec2(GP_NONE));
#else
        out_keys(item) = key_of(item, from_core);
#endif
    }
}
