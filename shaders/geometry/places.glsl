// The places of the items of src/geometry/curve.c.

#include "geometry/box.glsl"

#define DIMENSIONS 3
#define high_word(i, w) items_word(i, HIGH_WORD + (w))

// Halfway between an item's corners, as bits: not finite if either is not.
uvec3 place_of(uint item) {
    uvec3 low = LOAD_POSITION(items_word, item);
    uvec3 high = LOAD_POSITION(high_word, item);
    precise vec3 centre = uintBitsToFloat(low) * 0.5 + uintBitsToFloat(high) * 0.5;
    return is_finite(low) && is_finite(high) ? floatBitsToUint(centre) : uvec3(GP_NONE);
}
