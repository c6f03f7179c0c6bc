// Adds the direct light at each pixel's point, with a shadow ray to the lamps and one to the sun.
#include "common.glsl"
#include "scene.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(std430, binding = 5) readonly buffer Sights { Sight sights[]; };
layout(std430, binding = 6) buffer Image { vec4 image[]; };

// Over successive samples, a pixel's numbers fill the unit cube more evenly than random ones would,
// so soft shadows converge sooner. Each axis steps by an irrational fraction from a random start.
vec4 even_random(uint pixel) {
    uvec4 start = uvec4(scramble(3u * pixel), scramble(3u * pixel + 1u), scramble(3u * pixel + 2u),
                        scramble(~pixel));
    uvec4 bits = start + params.samples * uvec4(3518319155u, 2882110345u, 2360945575u, 1779033703u);
    return vec4(bits >> 8u) / 16777216.0;
}

bool is_clear(vec3 origin, vec3 direction, float t_max) {
    tree_hit blocker = tree_any_hit(origin, direction, 0.0, t_max);
    expect_complete(blocker.complete);
    return !blocker.found;
}

void add_lamplight(uint pixel, Sight sight) {
    LightSample light = sample_light(even_random(pixel));
    vec3 to_light = light.position - sight.position;
    float distance2 = max(dot(to_light, to_light), 1e-12);
    vec2 cosines = vec2(dot(normal_of(sight), to_light), -dot(light.normal, to_light));
    if (min(cosines.x, cosines.y) > 0.0 && is_clear(sight.position, to_light, 1.0)) {
        float geometry = cosines.x * cosines.y / (distance2 * distance2);
        image[pixel].rgb += sight.weight * light.tint * (params.light_power * geometry);
    }
}

void add_sunlight(uint pixel, Sight sight) {
    float cosine = dot(normal_of(sight), params.to_sun);
    if (cosine > 0.0 && is_clear(sight.position, params.to_sun, FAR)) {
        image[pixel].rgb += sight.weight * params.sunlight * cosine;
    }
}

void main() {
    uint pixel = gpuprim_item();
    if (pixel >= gpuprim_item_count()) {
        return;
    }
    Sight sight = sights[pixel];
    if (params.light_count > 0u) {
        add_lamplight(pixel, sight);
    }
    if (SUN) {
        add_sunlight(pixel, sight);
    }
}
