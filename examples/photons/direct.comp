// Adds the direct light at each pixel's point, with one shadow ray.
#include "common.glsl"
#include "scene.glsl"

layout(std430, binding = 5) readonly buffer Sights { Sight sights[]; };
layout(std430, binding = 6) buffer Image { vec4 image[]; };

// Over the frames, a pixel's numbers fill the unit cube more evenly than random ones would, so soft
// shadows clear sooner. Each frame steps by three irrational fractions from a random start.
vec3 even_random(uint pixel) {
    uvec3 start = uvec3(scramble(3u * pixel), scramble(3u * pixel + 1u), scramble(3u * pixel + 2u));
    uvec3 bits = start + params.frame * uvec3(3518319155u, 2882110345u, 2360945575u);
    return vec3(bits >> 8u) / 16777216.0;
}

void main() {
    uint pixel = gpuprim_item();
    if (pixel >= gpuprim_item_count()) {
        return;
    }
    Sight sight = sights[pixel];
    LightSample light = sample_light(even_random(pixel));
    vec3 to_light = light.position - sight.position;
    float distance2 = max(dot(to_light, to_light), 1e-12);
    vec2 cosines = vec2(dot(normal_of(sight), to_light), -dot(light.normal, to_light));
    if (min(cosines.x, cosines.y) <= 0.0) {
        return;
    }
    tree_hit blocker = tree_any_hit(sight.position, to_light, 0.0, 1.0);
    expect_complete(blocker.complete);
    if (!blocker.found) {
        float geometry = cosines.x * cosines.y / (distance2 * distance2);
        image[pixel].rgb += sight.weight * light.tint * (params.light_power * geometry);
    }
}
