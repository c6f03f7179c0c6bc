// Latches a GPU count into its slot of the control buffer, with the indirect dispatches that follow
// from it: invocation i writes the one for the i-th shape (tile, most groups) in the arguments.

void main() {
    uint wanted = word(0u);
    uint count = min(wanted, max_count);
    if (GP_THREAD == 0u) {
        gp_control[slot] = count;
        if (wanted > max_count) {
            gp_raise(GP_FAULT_COUNT_CLAMPED);
        }
    }
    if (GP_THREAD < shapes) {
        uvec4 pair = gp_args[uint(FIRST_SHAPE_VECTOR) + GP_THREAD / 2u];
        uvec2 shape = GP_THREAD % 2u == 0u ? pair.xy : pair.zw;
        uvec3 groups = gp_fold_groups(clamp(gp_ceil_div(count, shape.x), 1u, shape.y));
        uint at = slot + 4u * (GP_THREAD + 1u);
        gp_control[at] = groups.x;
        gp_control[at + 1u] = groups.y;
        gp_control[at + 2u] = groups.z;
    }
}
