// Reads the rays of gpuprim_trace. With RAY_QUADS, `rays` is an array of quads.

// xyz and the limit of t: part 0 is the origin, and part 1 the direction.
vec4 read_ray(uint ray, uint part) {
#if RAY_QUADS
    return uintBitsToFloat(rays_quad(ray * quads_per_ray + part));
#else
    return uintBitsToFloat(uvec4(rays_word(ray, 4u * part), rays_word(ray, 4u * part + 1u),
                                 rays_word(ray, 4u * part + 2u), rays_word(ray, 4u * part + 3u)));
#endif
}
