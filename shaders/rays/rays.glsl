// Reads the rays of gpuprim_trace.
#include "geometry/batch.glsl"

@in wide ray_quads // the rays, if their stride is whole quads; otherwise they are in `queries`
@param uint quads_per_ray

// Part 0 of a ray is its origin and t_min, and part 1 is its direction and t_max.
vec4 read_ray(uint ray, uint part) {
    uvec4 words = uvec4(queries_word(ray, 4u * part), queries_word(ray, 4u * part + 1u),
                        queries_word(ray, 4u * part + 2u), queries_word(ray, 4u * part + 3u));
    return uintBitsToFloat(HAS_ray_quads != 0 ? ray_quads_quad(ray * quads_per_ray + part) : words);
}
