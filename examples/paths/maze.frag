// The maze lies in the plane z = 0, centred, with cells of size 1.

layout(location = 0) uniform mat4 clip_to_world;
layout(location = 1) uniform vec3 eye;
layout(location = 2) uniform ivec2 size;

layout(std430, binding = 0) readonly buffer Doors { uint doors[]; };
layout(std430, binding = 1) readonly buffer Routes { uint routes[]; };
layout(std430, binding = 2) readonly buffer Depths { uint depths[]; };
layout(std430, binding = 3) readonly buffer MaxDepth { uint max_depth; };

in vec2 uv;
out vec4 pixel;

const vec3 WALL = vec3(0.055, 0.06, 0.085);

// Warm near an exit, cold far from all.
vec3 distance_colour(float t) {
    const vec3 stops[5] = vec3[](vec3(1.0, 0.8, 0.3), vec3(0.95, 0.42, 0.25), vec3(0.68, 0.18, 0.45),
                                 vec3(0.3, 0.2, 0.62), vec3(0.1, 0.36, 0.5));
    int stop = min(int(4.0 * t), 3);
    return mix(stops[stop], stops[stop + 1], 4.0 * t - float(stop));
}

// Returns the distance from `p`, in a cell, to the lines that join the cell's centre to `sides`.
float distance_to_arms(vec2 p, uint sides) {
    const vec2 arms[4] = vec2[](vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(-1.0, 0.0), vec2(0.0, -1.0));
    float nearest = 2.0;
    for (int i = 0; i < 4; i++) {
        if ((sides >> i & 1u) != 0u) {
            nearest = min(nearest, distance(p, arms[i] * max(dot(p, arms[i]), 0.0)));
        }
    }
    return nearest;
}

float coverage(float signed_distance, float pixel_size) {
    return clamp(0.5 - signed_distance / pixel_size, 0.0, 1.0);
}

void main() {
    vec4 near = clip_to_world * vec4(2.0 * uv - 1.0, 0.0, 1.0);
    vec3 ray = near.xyz / near.w - eye;
    float t = -eye.z / ray.z;
    vec2 place = eye.xy + t * ray.xy + 0.5 * vec2(size);
    float pixel_size = max(fwidth(place.x), fwidth(place.y));
    pixel = vec4(WALL, 1.0);
    if (!(t > 0.0 && all(greaterThanEqual(place, vec2(0.0))) && all(lessThan(place, vec2(size))))) {
        return;
    }

    int cell = int(place.y) * size.x + int(place.x);
    vec2 p = fract(place) - 0.5;
    vec3 floor_colour = distance_colour(float(depths[cell]) / float(max(max_depth, 1u)));
    // Walls fade out once they are too fine to see.
    float is_floor = mix(coverage(distance_to_arms(p, doors[cell]) - 0.39, pixel_size), 0.9,
                         smoothstep(0.2, 0.6, pixel_size));
    pixel.rgb = mix(WALL, floor_colour, is_floor);

    float to_route = distance_to_arms(p, routes[cell]) - max(0.15, pixel_size);
    if ((routes[cell] & 16u) != 0u) {
        to_route = length(p) - 0.48;
    }
    pixel.rgb = mix(pixel.rgb, vec3(1.0), coverage(to_route, pixel_size));
    if (depths[cell] == 0u) {
        pixel.rgb = vec3(0.2, 1.0, 0.5);
    }
}
