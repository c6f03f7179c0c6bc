// Writes the outputs that a trace has through either structure.

@out wide out_hits
@out out_flags
@option ANY_HIT

void store_hit(uint ray, gpm_hit hit) {
    out_hits_set_quad(ray, uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights)));
    out_flags(ray) = hit.found ? 1u : 0u;
}
