// Finds where rays start their walks, in order to sort them. Any result is safe, even NaN, since it
// affects only the order.
#include "rays/rays.glsl"

@param uint low_word, high_word // where the structure's buffer has the corners of its bounds

uint word_at(uint word) {
    return gpm_impl_row(word / 4u)[word % 4u];
}

vec3 corner_at(uint word) {
    return uintBitsToFloat(uvec3(word_at(word), word_at(word + 1u), word_at(word + 2u)));
}

// The point where the ray enters the structure's bounds, and its length from there on.
vec4 path_of(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec4 direction = read_ray(ray, 1u);
    vec3 lower = corner_at(low_word);
    vec3 upper = corner_at(high_word);
    vec3 entry = min((lower - origin.xyz) / direction.xyz, (upper - origin.xyz) / direction.xyz);
    float t = max(max(entry.x, entry.y), max(entry.z, origin.w));
    vec3 start = min(max(origin.xyz + t * direction.xyz, lower), upper);
    return vec4(start, min(direction.w - t, 1e30) * length(direction.xyz));
}
