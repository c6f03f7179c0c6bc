// P_closest_hits and P_any_hits, for a host's kernel that names one of them. This file supplies the pass's
// items to modules/ray_loop.glsl.
//
// All the storage bindings are the host's, so there is no counter for the whole dispatch. Instead the first
// few work groups share out the items of all groups in turn, and each has a counter in shared memory. The
// other groups end at once. Each lane takes its items by itself, so any local size will do, however the
// driver forms subgroups.
#include "lib/bits.glsl"

#define GP_NONE GPUPRIM_NONE

uint gp_supply_own() {
    return gpuprim_item() < gpuprim_item_count() ? gpuprim_item() : GP_NONE;
}

#if GP_TUNED

shared uint gp_taken;
uint gp_allowed = 0u; // how many more items the lane may take

// An invocation takes several rays, once there are enough to fill the GPU.
uint gp_working_groups() {
    return max((gpuprim_host_groups_in_row() - 1u) / GP_RAYS_PER_THREAD + 1u,
               GP_RESIDENT_THREADS / gpuprim_host_group_size());
}

// Where long loops are cut, a lane takes no more than its share.
void gp_supply_open() {
    if (gpuprim_group() < gp_working_groups()) {
        gp_allowed = GP_QUIRK_cuts_long_loops != 0 ? GP_RAYS_PER_THREAD : GP_NONE;
        if (gl_LocalInvocationIndex == 0u) {
            gp_taken = 0u;
        }
        barrier();
    }
}

uint gp_supply_votes(bool vote) {
#if GP_SUBGROUP_KHR
    return subgroupBallotBitCount(subgroupBallot(vote));
#else
    uvec2 halves = unpackUint2x32(ballotARB(vote));
    return gp_bit_count(halves.x) + gp_bit_count(halves.y);
#endif
}

bool gp_supply_lasts() {
    return gp_supply_votes(gp_allowed > 0u) > 0u;
}

// The work group's next item, or GP_NONE once it has no more.
uint gp_next_item() {
    uint turn = atomicAdd(gp_taken, 1u);
    uint size = gpuprim_host_group_size();
    uint group = gpuprim_group() + turn / size * gp_working_groups();
    bool exists = group < gpuprim_host_groups_in_row() && turn % size < gpuprim_item_count() - group * size;
    return exists ? group * size + turn % size : GP_NONE;
}

bool gp_supply_take(inout uint item) {
    bool tries = item == GP_NONE && gp_allowed > 0u;
    if (tries) {
        item = gp_next_item();
        gp_allowed--;
        gpuprim_host_shift += item - gpuprim_item();
    }
    gp_allowed = gp_supply_votes(tries && item == GP_NONE) == 0u ? gp_allowed : 0u;
    return tries && item != GP_NONE;
}

#endif

#include "modules/ray_loop.glsl"

// Reading gpuprim_host_ray_loop tells the library that the loop runs, so that it allows only a plain count.
#define gpm_impl_trace_pass(load, store, goal)                                                               \
    if (gpuprim_host_ray_loop != 0u) return;                                                                 \
    gpm_impl_trace_items(load, store, gpm_impl_loop_hit, goal)

#undef gpm_closest_hits
#undef gpm_any_hits
#define gpm_closest_hits(load, store) gpm_impl_trace_pass(load, store, gpm_impl_CLOSEST)
#define gpm_any_hits(load, store) gpm_impl_trace_pass(load, store, gpm_impl_ANY)
