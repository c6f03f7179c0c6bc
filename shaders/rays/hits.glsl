// Writes the outputs that a BVH's trace and a ray tree's have in common.

@out wide out_hits
@out out_flags  // 1 for a hit, and 0 for a miss
@option ANY_HIT // a walk stops at the first hit that it finds, and not the closest

void store_hit(uint ray, gpm_hit hit) {
    out_hits_set_quad(ray, uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights)));
    out_flags(ray) = hit.found ? 1u : 0u;
}
