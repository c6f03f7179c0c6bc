// The real main() of every kernel of the library. The kernel's own has been renamed.

// Zeroes the words that the previous taker of gp_zeroed left dirty.
void gp_clear_spent() {
    for (uint i = gp_item(); i < gp_args[1].z; i += gp_group_count() * THREADS) {
        gp_control[gp_args[1].y + i] = 0u;
    }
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
    if (gp_group() < gp_group_count()) {
        if (gp_args[1].z != 0u) {
            gp_clear_spent();
        }
        gp_kernel_main();
#if GP_LOOP_LIMIT
        gp_check_loop_limit();
#endif
    }
}
