// Reads the rays of gpuprim_trace.
#include "geometry/batch.glsl"

@in wide ray_quads // the rays, in place of the batch's queries
@param uint quads_per_ray

// xyz and the limit of t: part 0 is the origin, and part 1 the direction.
vec4 read_ray(uint ray, uint part) {
    uvec4 words = uvec4(queries_word(ray, 4u * part), queries_word(ray, 4u * part + 1u),
                        queries_word(ray, 4u * part + 2u), queries_word(ray, 4u * part + 3u));
    return uintBitsToFloat(HAS_ray_quads != 0 ? ray_quads_quad(ray * quads_per_ray + part) : words);
}
