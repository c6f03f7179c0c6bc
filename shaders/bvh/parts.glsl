// A build in segments divides the triangles into parts, and makes a subtree of each. Part s + 1 is segment
// s. The triangles before the first segment, and those after the last, are parts too.

@in offsets            // of the segments; absent if there are none
@param uint boundaries // how many offsets there are

uint part_of(uint triangle) {
    uint part = 0u;
    for (uint stride = 1u << findMSB(boundaries | 1u); stride > 0u; stride /= 2u) {
        part += part + stride <= boundaries && offsets(part + stride - 1u) <= triangle ? stride : 0u;
    }
    return part;
}

uint start_of(uint part) {
    return part > 0u ? offsets(part - 1u) : 0u;
}
