// What the two passes of src/neighbours/grid_tree.c share.

// The slots from x up to y are this work group's, in both passes.
uvec2 own_slots(uint count) {
    return min((gp_group() + uvec2(0u, 1u)) * gp_ceil_div(count, gp_group_count()), count);
}
