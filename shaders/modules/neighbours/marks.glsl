// Marks the points of a range that a search wants. By marking first, a subgroup inserts or joins points
// only as often as its busiest lane needs to, not once for every slot. Include this after the cursor, which
// may redefine gpm_impl_delta.

uint gpm_impl_mark_if_wanted(gpm_impl_search search, uint least, uint skip, uint slot, uint mark) {
    uvec4 record = gpm_impl_record(slot);
    uint key = gpm_impl_key(gpm_impl_delta(search, uintBitsToFloat(record.xyz)));
    return key - least < search.bound - least && (skip == gpm_NONE || record.w != skip) ? mark : 0u;
}

// A bit for each of the next 1 to 32 slots whose key is at least `least` and below the bound. The point with
// the index `skip` gets none.
uint gpm_impl_mark(gpm_impl_search search, uint least, uint skip, uint size) {
    uint every = 0xFFFFFFFFu >> (32u - size);
    bool wants_all = least == 0u && skip == gpm_NONE && search.bound > gpm_impl_INFINITY_BITS;
    uint marks = wants_all ? every : 0u;
    for (uint i = wants_all ? 32u : 0u; i < size; i += 4u) {
        uint four = gpm_impl_mark_if_wanted(search, least, skip, search.slot + i, 1u) |
                    gpm_impl_mark_if_wanted(search, least, skip, search.slot + i + 1u, 2u) |
                    gpm_impl_mark_if_wanted(search, least, skip, search.slot + i + 2u, 4u) |
                    gpm_impl_mark_if_wanted(search, least, skip, search.slot + i + 3u, 8u);
        marks |= four << i;
    }
    return marks & every;
}

// Removes the marks of points that do not belong in the range.
uint gpm_impl_weed(gpm_impl_search search, gpm_impl_cursor cursor, uint marks) {
    for (uint left = gpm_impl_is_mixed(cursor) ? marks : 0u; left != 0u; left &= left - 1u) {
        if (!gpm_impl_belongs(search, cursor, gpm_point(search.slot + gp_lowest_bit(left)))) {
            marks ^= left & (0u - left);
        }
    }
    return marks;
}
