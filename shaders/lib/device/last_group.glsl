// Lets the last work group to finish go on with what all of them wrote with gp_send. Nobody waits,
// so this needs no progress between groups.

shared bool gp_is_last;

// Returns true in the last of `groups` groups to call it, each as a whole. `counter` is from gp_zeroed.
bool gp_finishes_last_of(uint groups, uint counter) {
    memoryBarrierBuffer();
    barrier();
    if (GP_THREAD == 0u) {
        gp_is_last = atomicAdd(gp_zeroed(counter), 1u) == groups - 1u;
        gp_fence_before_receiving();
    }
    GP_BARRIER();
    if (gp_is_last) {
        gp_fence_before_receiving(); // a barrier orders only shared memory
    }
    return gp_is_last;
}

#define gp_finishes_last(counter) gp_finishes_last_of(gp_group_count(), counter)
