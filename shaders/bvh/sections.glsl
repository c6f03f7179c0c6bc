// A build in segments divides the triangles into sections, and makes a subtree of each. Section s + 1 is
// segment s. The triangles before the first segment, and those after the last, are sections too.
#include "lib/bits.glsl"

@in offsets            // of the segments; absent if there are none
@param uint boundaries // how many offsets there are

uint section_of(uint triangle) {
    uint section = 0u;
    for (uint stride = 1u << gp_highest_bit(boundaries | 1u); stride > 0u; stride /= 2u) {
        section += section + stride <= boundaries && offsets(section + stride - 1u) <= triangle ? stride : 0u;
    }
    return section;
}

uint start_of(uint section) {
    return section > 0u ? offsets(section - 1u) : 0u;
}
