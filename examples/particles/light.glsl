#include "uniforms.glsl"

layout(binding = 0) uniform sampler2DShadow shadow_map;

// The share of the sun that reaches a point.
float sunlight(vec3 position) {
    vec3 place = 0.5 * (world_to_shadow * vec4(position, 1.0)).xyz + 0.5;
    float sum = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 corner = vec2(float(i & 1), float(i >> 1)) - 0.5;
        sum += textureLod(shadow_map, place + vec3(0.002 * corner, 0.0), 0.0);
    }
    return 0.25 * sum;
}

// Returns a lit colour, ready for the screen. `open` is the share of the sky that the point sees.
vec3 shade(vec3 position, vec3 normal, vec3 albedo, float gloss, float sun, float open) {
    vec3 to_eye = normalize(eye - position);
    vec3 sky = mix(vec3(0.2, 0.15, 0.12), vec3(0.34, 0.4, 0.52), 0.5 + 0.5 * normal.y);
    vec3 direct = vec3(1.9, 1.7, 1.4) * sun * max(dot(normal, to_sun), 0.0);
    float highlight = pow(max(dot(normal, normalize(to_sun + to_eye)), 0.0), 70.0);
    float rim = pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 3.0);
    vec3 radiance = albedo * (direct + open * sky) + gloss * (highlight * direct + 0.6 * rim * sky);
    return pow(1.0 - exp(-1.25 * radiance), vec3(1.0 / 2.2));
}
