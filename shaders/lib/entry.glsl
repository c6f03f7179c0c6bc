// The real main() of every kernel of the library. A macro renames the kernel's own to gp_kernel_main.

#define GP_CHECKS_LANES (GP_TUNED != 0 && GP_QUIRK_has_one_width == 0)

// A kernel whose teams are not subgroups could loop for ever, and the passes after it would take
// junk for indices. So it raises a fault, and no kernel runs while that is set.
bool gp_may_run() {
#if GP_CHECKS_LANES && defined(GP_TEAMS)
    if (gp_count_lanes(uint(GP_LANES)) != min(THREADS - GP_THREAD + gp_lane(), uint(GP_LANES))) {
        gp_raise(GP_FAULT_SUBGROUP_WIDTH);
        return false;
    }
#endif
    return !GP_CHECKS_LANES || (gp_control[GP_CONTROL_FAULTS] & GP_FAULT_SUBGROUP_WIDTH) == 0u;
}

void main() {
    GP_KEEP_BINDINGS(GP_READ_EVERY_BLOCK)
    gp_pass_count = gp_count_param(GP_ARG_COUNT_MAX);
    if (gp_group() < gp_group_count() && gp_may_run()) {
        gp_kernel_main();
#if GP_QUIRK_cuts_long_loops
        if (!gp_loops_are_whole()) {
            gp_raise(GP_FAULT_LOOP_CUT);
        }
#endif
    }
}
