// Adds the indirect light and the caustics at each pixel's point, from the density of the photons
// around it. The grid's module is at binding 1; renderer.c defines K and EXACT.
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

#if EXACT
layout(std430, binding = 2) readonly buffer Map { Photon photons[]; };
#else
layout(std430, binding = 2) readonly buffer Loads { uvec4 loads[]; }; // in the grid's order
#endif
layout(std430, binding = 5) readonly buffer Sights { Sight sights[]; };
layout(std430, binding = 6) buffer Image { vec4 image[]; };

struct Disc {
    vec3 power;
    uint count;
    float radius2; // the squared distance to the farthest photon
};

vec3 power_from_above(uvec4 load, vec3 normal) {
    return dot(direction_of(load), normal) < 0.0 ? power_of(load) : vec3(0.0);
}

Disc gather(vec3 position, vec3 normal) {
    vec3 power = vec3(0.0);
#if EXACT
    map_nearest nearest = map_find_nearest(position, K, params.max_radius, map_NONE);
    for (uint i = 0u; i < nearest.count; i++) {
        power += power_from_above(photons[nearest.index[i]].load, normal);
    }
    expect_complete(nearest.complete);
    return Disc(power, nearest.count, nearest.distance2[K - 1u]);
#else
    map_walk walk = map_walk_knn_grid(position, K, params.max_radius);
    map_for_each(walk, photon) {
        power += power_from_above(loads[photon.slot], normal);
    }
    expect_complete(map_walk_complete(walk));
    return Disc(power, walk.count, walk.radius2);
#endif
}

// When the farthest photon sets the radius, it lies on the disc's rim. Counting it would
// overestimate the light, so one photon is left out.
vec3 irradiance(Disc disc) {
    float density = disc.count < K
                        ? 1.0 / (params.max_radius * params.max_radius)
                        : float(disc.count - 1u) / (float(disc.count) * max(disc.radius2, 1e-12));
    return disc.power * (params.photon_flux * density / PI);
}

void main() {
    uint pixel = gpuprim_item();
    if (pixel >= gpuprim_item_count()) {
        return;
    }
    Sight sight = sights[pixel];
    if (sight.weight != vec3(0.0)) {
        image[pixel].rgb += sight.weight * irradiance(gather(sight.position, normal_of(sight)));
    }
}
