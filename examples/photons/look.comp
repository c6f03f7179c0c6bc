// Follows a ray from the eye through each pixel to a diffuse surface, and adds the lights it sees.
#include "common.glsl"
#include "scene.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

const int MAX_SPECULAR_BOUNCES = 12;
const vec3 SKY = vec3(0.025, 0.05, 0.11); // in units of the sunlight; a backdrop that lights nothing

layout(std430, binding = 5) writeonly buffer Sights { Sight sights[]; };
layout(std430, binding = 6) buffer Image { vec4 image[]; };

vec3 direction_through(uvec2 pixel) {
    vec2 spot = vec2(pixel) + vec2(random(), random());
    spot = 2.0 * spot / vec2(uvec2(params.width, params.height)) - 1.0;
    return normalize(params.forward + spot.x * params.right + spot.y * params.up);
}

void main() {
    uint pixel = gpuprim_item();
    if (pixel >= gpuprim_item_count()) {
        return;
    }
    seed_random(STREAM_LOOK);
    vec3 origin = params.eye;
    vec3 direction = direction_through(gl_GlobalInvocationID.xy);
    vec3 weight = vec3(1.0);
    vec3 radiance = vec3(0.0);
    Sight sight = Sight(vec3(0.0), 0u, vec3(0.0), 0.0);
    for (int bounce = 0; bounce <= MAX_SPECULAR_BOUNCES; bounce++) {
        Point p;
        if (!find_surface(origin, direction, p)) {
            radiance += SUN ? weight * SKY * params.sunlight : vec3(0.0);
            break;
        }
        radiance += p.front ? weight * p.material.emission : vec3(0.0);
        weight *= p.material.colour;
        if (p.material.kind == DIFFUSE) {
            vec3 position = leave(p, -direction);
            sight = Sight(position, packSnorm2x16(p.normal.xy), weight / PI, p.normal.z);
            break;
        }
        direction = specular_direction(p, direction);
        origin = leave(p, direction);
    }
    sights[pixel] = sight;
    image[pixel] = (params.samples == 0u ? vec4(0.0) : image[pixel]) + vec4(radiance, 1.0);
}
