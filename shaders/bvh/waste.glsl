// Which triangles a thorough build cuts, and into how many pieces.
//
// A triangle's waste is the area that its box has beyond that of the boxes of very small pieces. Cutting it
// into k pieces leaves about 1 / k of that, so the best use of a number of cuts has k in proportion to the
// square root of the waste. Wastes are put in classes, eight for each doubling. The triangles of one class,
// the bar, are just too good to cut.
//
// There is room for fewer than two leaves a triangle. So long triangles that lie side by side, as in a pipe,
// form a bundle: they share their leaves, and are cut as one triangle that has the waste of them all.
#include "bvh/build.h"
#include "bvh/corners.glsl"

const uint FEWEST_PIECES = 3u; // halves alone make rays slower
const uint MOST_PIECES = 32u;

int longest_axis(vec3 size) {
    return size.x >= max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
}

// The sixteenth root of 2 is approximated by reading the difference as a float's bits.
uint pieces_for(uint waste_class, uint bar) {
    uint above = min(waste_class - min(waste_class, bar), 80u);
    uint root = uint(uintBitsToFloat(floatBitsToUint(1.0) + (above << 19u)) + 0.99);
    return root < FEWEST_PIECES ? 1u : min(root, MOST_PIECES);
}
