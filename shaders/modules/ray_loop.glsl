// The main() that traces a batch of rays, for gpuprim_trace and for hosts' kernels.
//
// Rays differ widely in length, and a subgroup is as slow as its slowest lane. So on the tuned path a team
// takes new rays whenever enough of its lanes are idle (Aila and Laine 2009, "Understanding the efficiency
// of ray traversal on GPUs").
//
// The structure's module defines these:
//
//   gpm_impl_LOOP_WALK                   the type of a ray on its way
//   gpm_impl_loop_start(ray)             gives one of that type
//   gpm_impl_loop_enter(walk)            comes before its steps
//   gpm_impl_loop_step(walk, goal)       false after the last
//   gpm_impl_loop_again(walk, goal)      whether to enter once more
//   gpm_impl_loop_hit(walk)              its result
//   gpm_impl_LOOP_REFILL_PERCENT         lanes get new rays once no more than this share is still walking
//
// The kernel defines the supply of items. The portable path needs only the first function:
//
//   uint gp_supply_own()                 the invocation's own item, or GP_NONE
//   bool gp_supply_open()                whether the work group has anything to trace
//   uint gp_supply_take(bool idle)       a new item for an idle lane, or GP_NONE
//   bool gp_supply_lasts()               whether the team may get more items
//   uint gp_supply_votes(bool vote)      how many lanes of the team vote so
//
// gpm_impl_trace_items calls load(item) and store(item, outcome(walk)). GLSL cannot pass functions, so it is
// a macro. It expands where the host's macros are defined, so every name in it has the prefix.

#if GP_TUNED

struct gpm_impl_lane {
    uint item; // GP_NONE while the lane is idle
    bool walking;
};

// Whether the lane's ray has ended. If so, gives its item and makes the lane idle.
bool gpm_impl_retires(inout gpm_impl_lane lane, inout gpm_impl_LOOP_WALK walk, const int goal, out uint item) {
    item = lane.item;
    if (lane.walking || item == GP_NONE || gpm_impl_loop_again(walk, goal)) {
        return false;
    }
    lane.item = GP_NONE;
    return true;
}

// Whether the lane gets a new item.
bool gpm_impl_refills(inout gpm_impl_lane lane, out uint item) {
    item = gp_supply_take(lane.item == GP_NONE);
    lane.item = min(lane.item, item);
    return item != GP_NONE;
}

// Walks until few lanes are left. Returns false if the team had no ray.
bool gpm_impl_walks(inout gpm_impl_lane lane, inout gpm_impl_LOOP_WALK walk, const int goal) {
    if (gp_supply_votes(lane.item != GP_NONE) == 0u) {
        return false;
    }
    if (!lane.walking && lane.item != GP_NONE) {
        gpm_impl_loop_enter(walk);
        lane.walking = true;
    }
    uint too_few = gp_supply_lasts() ? uint(GP_LANES * gpm_impl_LOOP_REFILL_PERCENT / 100) : 0u;
    do {
        if (lane.walking) {
            lane.walking = gpm_impl_loop_step(walk, goal);
        }
    } while (gp_supply_votes(lane.walking) > too_few);
    return true;
}

#define gpm_impl_trace_items(load, store, outcome, goal)                                           \
    if (gp_supply_open()) {                                                                        \
        gpm_impl_lane gpm_impl_my_lane = gpm_impl_lane(GP_NONE, false);                            \
        gpm_impl_LOOP_WALK gpm_impl_my_walk =                                                      \
            gpm_impl_loop_start(gpm_ray(vec3(0.0), 0.0, vec3(0.0), 0.0, 0u));                      \
        do {                                                                                       \
            uint gpm_impl_my_item;                                                                 \
            if (gpm_impl_retires(gpm_impl_my_lane, gpm_impl_my_walk, goal, gpm_impl_my_item)) {    \
                store(gpm_impl_my_item, outcome(gpm_impl_my_walk));                                \
            }                                                                                      \
            if (gpm_impl_refills(gpm_impl_my_lane, gpm_impl_my_item)) {                            \
                gpm_impl_my_walk = gpm_impl_loop_start(load(gpm_impl_my_item));                    \
            }                                                                                      \
        } while (gpm_impl_walks(gpm_impl_my_lane, gpm_impl_my_walk, goal));                        \
    }

#else

gpm_impl_LOOP_WALK gpm_impl_walk_alone(gpm_ray ray, const int goal) {
    gpm_impl_LOOP_WALK walk = gpm_impl_loop_start(ray);
    do {
        gpm_impl_loop_enter(walk);
        while (gpm_impl_loop_step(walk, goal)) {
        }
    } while (gpm_impl_loop_again(walk, goal));
    return walk;
}

#define gpm_impl_trace_items(load, store, outcome, goal)                                           \
    uint gpm_impl_my_item = gp_supply_own();                                                       \
    if (gpm_impl_my_item != GP_NONE) {                                                             \
        store(gpm_impl_my_item, outcome(gpm_impl_walk_alone(load(gpm_impl_my_item), goal)));       \
    }

#endif
