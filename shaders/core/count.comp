// Latches a GPU count in the control buffer, with the indirect dispatches that follow from it:
// invocation i writes the i-th. If `word` is absent, the count is in the latch already.

@in word                                     // the count, before it is clamped to max_count
@param uint max_count, latch, dispatch_count // `latch` is a place in the control buffer

// A dispatch of at least `groups` work groups within the device's limit per axis.
uvec3 fold_groups(uint groups) {
    uint rows = max(gp_ceil_div(groups, GP_GROUP_LIMIT), 1u);
    uint z = gp_ceil_div(rows, GP_GROUP_LIMIT);
    uint y = gp_ceil_div(rows, z);
    return uvec3(gp_ceil_div(groups, y * z), y, z);
}

void write_dispatch(uint i, uint count) {
    uvec4 two = gp_args[uint(GP_ARG_DISPATCHES / 4) + i / 2u];
    uvec2 tile_and_most = i % 2u == 0u ? two.xy : two.zw;
    uvec3 groups = fold_groups(clamp(gp_ceil_div(count, tile_and_most.x), 1u, tile_and_most.y));
    uint at = GP_LATCH_DISPATCH(latch, i);
    gp_control[at] = groups.x;
    gp_control[at + 1u] = groups.y;
    gp_control[at + 2u] = groups.z;
}

void main() {
    uint wanted = HAS_word != 0 ? word(0u) : gp_control[latch];
    uint count = min(wanted, max_count);
    if (HAS_word != 0 && GP_THREAD == 0u) {
        gp_control[latch] = count;
        if (wanted > max_count) {
            gp_raise(GP_FAULT_COUNT_CLAMPED);
        }
    }
    if (GP_THREAD < dispatch_count) {
        write_dispatch(GP_THREAD, count);
    }
}
