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

// llvmpipe before Mesa 25 gives all loops of a shader 65,535 trips between them, and after that
// ends each loop after one. So a loop of two trips that the compiler cannot unroll shows it.
void gp_check_loop_limit() {
    uint trips = 0u;
    for (uint i = 0u; i < gp_args[0].w; i++) {
        trips += i + 1u;
    }
    if (trips != 3u) {
        gp_raise(GP_FAULT_LOOP_CUT);
    }
}

void main() {
    gp_pass_count = gp_count_at(gp_args[0].x, gp_args[0].y);
    if (gp_group() < gp_group_count() && gp_may_run()) {
        gp_kernel_main();
#if GP_LOOP_LIMIT
        gp_check_loop_limit();
#endif
    }
}
