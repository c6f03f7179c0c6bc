// The main() that traces a batch of rays. The kernel first defines these for its structure:
//
//   Walk                                                      a ray on its way
//   Walk start_walk(vec3 origin, vec3 direction, float t_min, float t_max)
//   void enter(inout Walk walk)                               comes before its steps
//   bool take_step(inout Walk walk)                           false after the last
//   bool walks_again(inout Walk walk)                         whether to enter once more
//   void store_result(uint ray, Walk walk)
//   REFILL_PERCENT                                            see few_lanes
//
// Rays differ widely in length, and a subgroup is as slow as its slowest lane. So on the tuned path
// a team takes new rays from a counter whenever enough of its lanes are idle
// (Aila and Laine 2009, "Understanding the efficiency of ray traversal on GPUs").

#include "lib/team/team.glsl"
#include "rays/rays.glsl"

@param zeroed rays_taken

Walk load_ray(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec4 direction = read_ray(ray, 1u);
    return start_walk(origin.xyz, direction.xyz, origin.w, direction.w);
}

#if GP_TUNED

const uint lanes = uint(GP_LANES);

// Once no more than this many lanes are still walking, the others get new rays.
const uint few_lanes = uint(GP_LANES * REFILL_PERCENT / 100);

void main() {
    // How many more rays the team may take. Where long loops are cut, it takes only its share.
    uint share = gp_ceil_div(gp_count(), gp_group_count() * THREADS) * lanes;
    uint allowed = GP_QUIRK_cuts_long_loops != 0 ? share : GP_NONE;

    uint ray = GP_NONE;
    Walk walk = start_walk(vec3(0.0), vec3(0.0), 0.0, 0.0);
    bool walking = false;
    while (true) {
        if (!walking && ray != GP_NONE && !walks_again(walk)) {
            store_result(ray, walk);
            ray = GP_NONE;
        }

        gp_mask idle = gp_ballot(ray == GP_NONE);
        if (allowed > 0u) {
            uint wanted = min(gp_mask_count(idle), allowed);
            uint first = gp_broadcast(gp_lane() == 0u ? atomicAdd(gp_zeroed(rays_taken), wanted) : 0u, 0u);
            uint turn = gp_mask_count_below(idle);
            if (ray == GP_NONE && turn < wanted && first + turn < gp_count()) {
                ray = query_at(first + turn);
                walk = load_ray(ray);
            }
            allowed = first + wanted < gp_count() ? allowed - wanted : 0u;
        } else if (idle == GP_ALL_LANES) {
            return;
        }
        if (!walking && ray != GP_NONE) {
            enter(walk);
            walking = true;
        }

        uint too_few = allowed > 0u ? few_lanes : 0u;
        do {
            if (walking) {
                walking = take_step(walk);
            }
        } while (gp_mask_count(gp_ballot(walking)) > too_few);
    }
}

#else

void main() {
    if (gp_item() < gp_count()) {
        uint ray = query_at(gp_item());
        Walk walk = load_ray(ray);
        do {
            enter(walk);
            while (take_step(walk)) {
            }
        } while (walks_again(walk));
        store_result(ray, walk);
    }
}

#endif
