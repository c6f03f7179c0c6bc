// Prepares to trace rays in the order of where they start in the tree, so that neighbouring lanes
// read the same nodes. With SURVEY, one group samples the rays and decides whether to; otherwise each
// invocation writes one ray's sort key, which its window leads (src/geometry/window.h). Any value is
// safe here, NaN too: it changes only the order.
#include "geometry/morton.glsl"
#include "lib/group/scan.glsl"
#include "modules/bvh/layout.h"
#include "rays/rays.glsl"

vec3 corner_at(uint word) {
    return uintBitsToFloat(uvec3(tree_word(0u, word), tree_word(0u, word + 1u), tree_word(0u, word + 2u)));
}

// Where the ray's walk begins, with the tree's box as the unit cube.
vec3 start_of(uint ray) {
    vec4 origin = read_ray(ray, 0u);
    vec3 direction = read_ray(ray, 1u).xyz;
    vec3 lower = corner_at(low_word);
    vec3 upper = corner_at(high_word);
    vec3 entry = min((lower - origin.xyz) / direction, (upper - origin.xyz) / direction);
    float t = max(max(entry.x, entry.y), max(entry.z, origin.w));
    return clamp((origin.xyz + t * direction - lower) / (upper - lower), 0.0, 0.999);
}

#if SURVEY

const uint LONG_WALK = 85u; // boxes. A torus of a million triangles has 60.

shared vec3 starts[THREADS];
shared vec3 headings[THREADS];

// The other sample that starts nearest to this invocation's.
uint nearest_sample(vec3 start) {
    uint nearest = GP_THREAD;
    float least = 4.0;
    for (uint other = 0u; other < THREADS; other++) {
        vec3 apart = starts[other] - start;
        bool nearer = other != GP_THREAD && dot(apart, apart) < least;
        least = nearer ? dot(apart, apart) : least;
        nearest = nearer ? other : nearest;
    }
    return nearest;
}

float area_at(uint word) {
    vec3 size = max(corner_at(word + 3u) - corner_at(word), 0.0);
    return size.x * (size.y + size.z) + size.y * size.z;
}

// How many boxes of a BVH a line through it meets, as estimated from one random way down (Knuth 1975,
// "Estimating the efficiency of backtrack programs"). Lines meet boxes in proportion to their areas.
float estimate_walk() {
    uint random = GP_THREAD;
    uint node = tree_word(0u, 0u);
    float area = area_at(uint(GP_BVH_HEADER_BOUNDS));
    float on_level = 1.0;
    float boxes = 0.0;
    for (uint level = 0u; level < 32u && node < tree_rows; level++) {
        uvec2 children = uvec2(tree_word(node, 0u), tree_word(node, 1u));
        vec2 areas = vec2(area_at(4u * node + 4u), area_at(4u * node + 10u));
        on_level *= (areas.x + areas.y) / area;
        boxes += on_level;
        random = (random ^ random >> 15) * 2654435761u + 1u;
        bool second = float(random) / 4294967296.0 * (areas.x + areas.y) > areas.x;
        node = second ? children.y : children.x;
        area = second ? areas.y : areas.x;
    }
    return boxes;
}

// Sorting pays if a ray starts far from the next one in the buffer, but heads the same way as those
// that start near it, as shadow rays do. Rays in random directions part at once, sorted or not, so
// they repay a sort only where walks are long, as in hair.
void main() {
    uint count = gp_count_at(ray_max, ray_latch);
    uint votes = 0u;
    if (count >= fewest_rays) {
        uint ray = GP_THREAD * 2654435761u % (count - 1u);
        vec3 start = start_of(ray);
        vec3 heading = normalize(read_ray(ray, 1u).xyz);
        bool walks_far = gp_group_reduce(uint(min(estimate_walk(), 1e4))) > LONG_WALK * THREADS;
        bool scattered = distance(start, start_of(ray + 1u)) > 0.125;
        starts[GP_THREAD] = start;
        headings[GP_THREAD] = heading;
        GP_BARRIER();
        bool aligned = dot(heading, headings[nearest_sample(start)]) > 0.8;
        gp_group_scan(scattered && (aligned || walks_far) ? 1u : 0u, votes);
    }
    if (GP_THREAD == 0u) {
        out_words(0u) = votes > THREADS / 2u ? count : 0u;
    }
}

#else

void main() {
    uint ray = gp_item();
    if (ray < gp_count()) {
        out_words(ray) = ray / window << place_bits | morton_in_cube(start_of(ray), place_bits);
    }
}

#endif
