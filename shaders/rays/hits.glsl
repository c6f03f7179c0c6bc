// Writes the outputs that a trace has through either structure.
void store_hit(uint ray, gpm_hit hit) {
#if HAS_out_hits
    uvec4 words = uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));
    out_hits_set_quad(ray, words);
#endif
#if HAS_out_flags
    out_flags(ray) = hit.found ? 1u : 0u;
#endif
}
