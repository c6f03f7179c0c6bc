// The position of each point or box that src/geometry/curve.c orders.
#include "geometry/box.glsl"

@in items
@param uint high_corner // the word of an item at which its high corner starts; 0 for a point

#define DIMENSIONS 3
#define high_word(i, w) items_word(i, high_corner + (w))

// Halfway between an item's corners, as bits. An infinite side counts as the largest float. The result
// is not finite if the item has a NaN, or is inverted as an empty box is.
uvec3 position_of(uint item) {
    float most = uintBitsToFloat(0x7F7FFFFFu);
    uvec3 low_bits = LOAD_POSITION(items_word, item);
    uvec3 high_bits = LOAD_POSITION(high_word, item);
    vec3 low = clamp(uintBitsToFloat(low_bits), -most, most);
    vec3 high = clamp(uintBitsToFloat(high_bits), -most, most);
    precise vec3 centre = low * 0.5 + high * 0.5;
    uvec3 sizes = max(low_bits & 0x7FFFFFFFu, high_bits & 0x7FFFFFFFu);
    bool has_nan = max(sizes.x, max(sizes.y, sizes.z)) > 0x7F800000u;
    return has_nan || low.x > high.x ? uvec3(GP_NONE) : floatBitsToUint(centre);
}
