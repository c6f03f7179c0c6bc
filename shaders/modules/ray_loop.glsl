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
//   void gp_supply_open()                comes first, in the whole work group
//   bool gp_supply_lasts()               whether the team may get more items
//   bool gp_supply_take(inout uint item) whether a lane whose item is GP_NONE gets a new one
//   uint gp_supply_votes(bool vote)      how many lanes of the team vote so
//
// gpm_impl_trace_items calls load(item) and store(item, outcome(walk)). GLSL cannot pass functions, so it is
// a macro. It expands where the host's macros are defined, so every name in it has the prefix.

#if GP_TUNED

// The team takes steps until few of its lanes are still walking or, if it can get no more items, none.
void gpm_impl_walk_together(inout gpm_impl_LOOP_WALK walk, inout bool walking, bool has_ray, const int goal) {
    if (!walking && has_ray) {
        gpm_impl_loop_enter(walk);
        walking = true;
    }
    uint too_few = gp_supply_lasts() ? uint(GP_LANES * gpm_impl_LOOP_REFILL_PERCENT / 100) : 0u;
    do {
        if (walking) {
            walking = gpm_impl_loop_step(walk, goal);
        }
    } while (gp_supply_votes(walking) > too_few);
}

#define gpm_impl_trace_items(load, store, outcome, goal)                                                     \
    highp uint gpm_impl_my_item = GP_NONE;                                                                   \
    gpm_impl_LOOP_WALK gpm_impl_my_walk = gpm_impl_loop_start(gpm_ray(vec3(0.0), 0.0, vec3(0.0), 0.0, 0u));  \
    bool gpm_impl_walking = false;                                                                           \
    gp_supply_open();                                                                                        \
    while (true) {                                                                                           \
        if (!gpm_impl_walking && gpm_impl_my_item != GP_NONE &&                                              \
            !gpm_impl_loop_again(gpm_impl_my_walk, goal)) {                                                  \
            store(gpm_impl_my_item, outcome(gpm_impl_my_walk));                                              \
            gpm_impl_my_item = GP_NONE;                                                                      \
        }                                                                                                    \
        if (gp_supply_lasts()) {                                                                             \
            if (gp_supply_take(gpm_impl_my_item)) {                                                          \
                gpm_impl_my_walk = gpm_impl_loop_start(load(gpm_impl_my_item));                              \
            }                                                                                                \
        } else if (gp_supply_votes(gpm_impl_my_item != GP_NONE) == 0u) {                                     \
            break;                                                                                           \
        }                                                                                                    \
        gpm_impl_walk_together(gpm_impl_my_walk, gpm_impl_walking, gpm_impl_my_item != GP_NONE, goal);       \
    }

#else

gpm_impl_LOOP_WALK gpm_impl_walk_alone(gpm_ray ray, const int goal) {
    gpm_impl_LOOP_WALK walk = gpm_impl_loop_start(ray);
    do {
        gpm_impl_loop_enter(walk);
        for (bool more = true; more;) {
            more = gpm_impl_loop_step(walk, goal);
        }
    } while (gpm_impl_loop_again(walk, goal));
    return walk;
}

#define gpm_impl_trace_items(load, store, outcome, goal)                                                     \
    highp uint gpm_impl_my_item = gp_supply_own();                                                           \
    if (gpm_impl_my_item != GP_NONE) {                                                                       \
        store(gpm_impl_my_item, outcome(gpm_impl_walk_alone(load(gpm_impl_my_item), goal)));                 \
    }

#endif
