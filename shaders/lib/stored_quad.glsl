// How a storage block holds a quad of words.
//
// Zink accesses a vector one component at a time, each with a bounds check of its own, so there a
// quad is two components of 64 bits.
#if GP_QUIRK_splits_vectors
#extension GL_ARB_gpu_shader_int64 : require
#define gp_stored_quad u64vec2

uvec4 gp_from_stored(u64vec2 halves) {
    return uvec4(unpackUint2x32(halves.x), unpackUint2x32(halves.y));
}

u64vec2 gp_to_stored(uvec4 quad) {
    return u64vec2(packUint2x32(quad.xy), packUint2x32(quad.zw));
}

// If a kernel with 64-bit accesses leaves its first block unused, Mesa 26's Zink binds each of the
// others to the wrong buffer. So every block is read, in a branch that is never taken.
#define GP_KEEP_BINDINGS(read_of_all) if (gp_opaque(0u) != 0u) { gp_raise(read_of_all); }
#else
#define GP_KEEP_BINDINGS(read_of_all)
#define gp_stored_quad uvec4
#define gp_from_stored(quad) (quad)
#define gp_to_stored(quad) (quad)
#endif
