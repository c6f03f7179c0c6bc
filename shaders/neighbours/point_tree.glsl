// Splitting a subtree, for both stages of the point tree's build.

#include "geometry/box.glsl"

// A key of `bits` bits that orders a box's points along its widest axis, and gives the top value
// only to non-finite ones. It is cut from the floats' own bits, not scaled to the box, so that an
// outlier cannot squeeze all the others into one value.
uint split_key(Box box, uvec3 position, uint bits) {
    uint top = 0xFFFFFFFFu >> (32u - bits);
    if (!is_finite(position)) {
        return top;
    }
    vec3 extent = from_ordered(box.high) - from_ordered(~box.not_low);
    uvec3 offsets = to_ordered(position) - ~box.not_low;
    uvec3 ranges = box.high - ~box.not_low;
    bool along_x = extent.x >= max(extent.y, extent.z);
    bool along_y = extent.y >= extent.z;
    uint offset = along_x ? offsets.x : along_y ? offsets.y : offsets.z;
    uint range = along_x ? ranges.x : along_y ? ranges.y : ranges.z;
    return min(offset >> max(int(gp_highest_bit(range)) + 1 - int(bits), 0), top - 1u);
}

// Writes the box of the subtree of `size` leaves from `first` on into its parent, if it has one.
void write_box(uint first, uint size, Box box) {
    uint parent = first | size;
    if (parent < gp_ceil_div(gp_count(), 1u << LEAF_SHIFT)) {
        uint child = 2u * parent + (parent == first ? 1u : 0u);
        uvec3 low = floatBitsToUint(from_ordered(~box.not_low));
        uvec3 high = floatBitsToUint(from_ordered(box.high));
        out_children_word(child, 0u) = low.x;
        out_children_word(child, 1u) = low.y;
        out_children_word(child, 2u) = low.z;
        out_children_word(child, 3u) = high.x;
        out_children_word(child, 4u) = high.y;
        out_children_word(child, 5u) = high.z;
    }
}
