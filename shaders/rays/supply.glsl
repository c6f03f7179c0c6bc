// Hands the rays of gpuprim_trace to modules/ray_loop.glsl. On the tuned path, all teams take them from one
// counter.
#include "lib/team/team.glsl"
#include "modules/ray_batch.glsl"
#include "rays/rays.glsl"

@param zeroed rays_taken

gpm_ray load_ray(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec4 direction = read_ray(ray, 1u);
    return gpm_ray(origin.xyz, origin.w, direction.xyz, direction.w, 0u);
}

uint gp_supply_own() {
    return gp_item() < gp_count() ? query_at(gp_item()) : GP_NONE;
}

#if GP_TUNED

uint allowed = 0u; // how many more rays the team may take

// Where long loops are cut, a team takes only its share.
void gp_supply_open() {
    uint share = gp_ceil_div(gp_count(), gp_group_count() * THREADS) * uint(GP_LANES);
    allowed = GP_QUIRK_cuts_long_loops != 0 ? share : GP_NONE;
}

bool gp_supply_take(inout uint ray) {
    gp_mask idle = gp_ballot(ray == GP_NONE);
    uint wanted = min(gp_mask_count(idle), allowed);
    uint first = gp_broadcast(gp_lane() == 0u ? atomicAdd(gp_zeroed(rays_taken), wanted) : 0u, 0u);
    uint turn = gp_mask_count_below(idle);
    allowed = first + wanted < gp_count() ? allowed - wanted : 0u;
    if (ray == GP_NONE && turn < wanted && first + turn < gp_count()) {
        ray = query_at(first + turn);
        return true;
    }
    return false;
}

bool gp_supply_lasts() {
    return allowed > 0u;
}

uint gp_supply_votes(bool vote) {
    return gp_mask_count(gp_ballot(vote));
}

#endif
