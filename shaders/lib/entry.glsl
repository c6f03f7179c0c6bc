// The real main() of every kernel of the library. The kernel's own has been renamed.

// A kernel whose teams are not subgroups could loop for ever, and the passes after it would take
// junk for indices. So none of them runs.
bool gp_may_run() {
#if GP_CHECKS_LANES && defined(GP_TEAMS)
    if (gp_count_lanes(uint(GP_LANES)) != min(THREADS - GP_THREAD + gp_lane(), uint(GP_LANES))) {
        gp_raise(GP_FAULT_SUBGROUP_WIDTH);
        return false;
    }
#endif
    return GP_CHECKS_LANES == 0 || (gp_control[GP_CONTROL_FAULTS] & GP_FAULT_SUBGROUP_WIDTH) == 0u;
}

void main() {
#if GP_QUADS_IN_HALVES
    // If a kernel with 64-bit accesses leaves its first block unused, Mesa 26's Zink binds each of the
    // others to the wrong buffer. So all are used, in a branch that is never taken.
    if (gp_opaque(0u) != 0u) {
        gp_raise(GP_READ_EVERY_BLOCK);
#ifdef gpm_impl_row
        gp_raise(gpm_impl_row(0u).x);
#endif
    }
#endif
    gp_pass_count = gp_count_at(gp_arg(GP_ARG_COUNT_MAX), gp_arg(GP_ARG_COUNT_LATCH));
    if (gp_group() < gp_group_count() && gp_may_run()) {
        gp_kernel_main();
#if GP_LOOP_LIMIT
        if (!gp_loops_are_whole()) {
            gp_raise(GP_FAULT_LOOP_CUT);
        }
#endif
    }
}
