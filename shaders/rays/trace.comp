// Traces a buffer of rays.
//
// Rays differ widely in length, and a subgroup is as slow as its slowest lane. So on the tuned path
// each team has a share of the rays, and hands out new ones whenever most of its lanes are idle
// (Aila and Laine 2009, "Understanding the efficiency of ray traversal on GPUs").

#include "lib/team/team.glsl"
#include "modules/ray_tree.glsl"
#include "rays/rays.glsl"

const bool any_hit = ANY_HIT != 0;

bool reordered;

uint ray_at(uint place) {
    return reordered ? ray_order(place) : place;
}

void store_hit(uint ray, gpm_hit hit) {
#if HAS_out_hits
    uvec4 words = uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));
    out_hits_set_quad(ray, words);
#endif
#if HAS_out_flags
    out_flags(ray) = hit.found ? 1u : 0u;
#endif
}

#if GP_TUNED

const uint lanes = uint(GP_LANES);

// With no more lanes than this at work, the others get new rays.
const uint few_lanes = uint(GP_LANES * REFILL_PERCENT / 100);

gpm_impl_walk load_ray(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec4 direction = read_ray(ray, 1u);
    return gpm_impl_start(origin.xyz, direction.xyz, origin.w, direction.w);
}

void main() {
    reordered = gp_count_at(0u, order_latch) != 0u;
    // The work group has a run of rays, which its teams take a slice at a time, in turn: rays that
    // are neighbours tend to cost the same. `next` and `end` count the team's own rays.
    uint slices = gp_ceil_div(gp_count(), gp_group_count() * THREADS);
    uint first = gp_group() * slices * THREADS + gp_team() * lanes;
    uint next = 0u;
    uint end = slices * lanes;

    uint ray = GP_NONE;
    gpm_impl_walk walk = gpm_impl_start(vec3(0.0), vec3(0.0), 0.0, 0.0);
    bool walking = false;
    while (true) {
        if (!walking && ray != GP_NONE && !gpm_impl_change_sides(walk, any_hit)) {
            store_hit(ray, gpm_impl_result(walk));
            ray = GP_NONE;
        }

        gp_mask idle = gp_ballot(ray == GP_NONE);
        if (idle == GP_ALL_LANES && next >= end) {
            return;
        }
        uint turn = next + gp_mask_count_below(idle);
        uint offered = first + turn / lanes * THREADS + turn % lanes;
        next += gp_mask_count(idle);
        if (ray == GP_NONE && turn < end && offered < gp_count()) {
            ray = ray_at(offered);
            walk = load_ray(ray);
        }
        if (!walking && ray != GP_NONE) {
            gpm_impl_enter(walk);
            walking = true;
        }

        uint too_few = next < end ? few_lanes : 0u;
        do {
            if (walking) {
                walking = gpm_impl_step(walk, any_hit);
            }
        } while (gp_mask_count(gp_ballot(walking)) > too_few);
    }
}

#else

void main() {
    reordered = gp_count_at(0u, order_latch) != 0u;
    if (gp_item() < gp_count()) {
        uint ray = ray_at(gp_item());
        vec4 origin = read_ray(ray, 0u);
        vec4 direction = read_ray(ray, 1u);
        store_hit(ray, gpm_impl_trace(origin.xyz, direction.xyz, origin.w, direction.w, any_hit));
    }
}

#endif
