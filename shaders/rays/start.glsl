// Where rays start their walks, for ordering them. Any value is safe here, NaN too: it changes only the
// order.
#include "rays/rays.glsl"

@param uint low_word, high_word // where the structure's buffer has the corners of its bounds

uint word_at(uint word) {
    return gpm_impl_row(word / 4u)[word % 4u];
}

vec3 corner_at(uint word) {
    return uintBitsToFloat(uvec3(word_at(word), word_at(word + 1u), word_at(word + 2u)));
}

// The point where the ray enters the structure's bounds, and how far it runs within them.
vec4 path_of(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec4 direction = read_ray(ray, 1u);
    vec3 lower = corner_at(low_word);
    vec3 upper = corner_at(high_word);
    vec3 to_lower = (lower - origin.xyz) / direction.xyz;
    vec3 to_upper = (upper - origin.xyz) / direction.xyz;
    vec3 entries = min(to_lower, to_upper);
    vec3 exits = max(to_lower, to_upper);
    float t_in = max(max(entries.x, entries.y), max(entries.z, origin.w));
    float t_out = min(min(exits.x, exits.y), min(exits.z, direction.w));
    vec3 start = min(max(origin.xyz + t_in * direction.xyz, lower), upper);
    return vec4(start, (t_out - t_in) * length(direction.xyz));
}
