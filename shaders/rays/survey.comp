// One work group samples the rays, and decides whether sorting them by where they start will pay.
#define SAMPLES 64u
#include "geometry/bulk.glsl"
#include "lib/group/scan.glsl"
#include "modules/bvh/layout.h"
#include "rays/start.glsl"

@out out_count          // how many rays to sort: all, or none
@out wide out_cube      // the centre and half the width of a cube around most of the starts
@param count ray_count
@param uint fewest_rays // fewer rays than this are never sorted
@param uint bvh_rows    // the rows in the BVH's buffer; 0 for a ray tree

const uint LONG_WALK = 85u; // boxes that a line meets. In a torus of a million triangles it meets 60.

// These lengths are in widths of the cube. On an H100, the sort pays for rays through hair from a length
// of about 0.06. For rays through the bunny, it does not pay yet at 0.4.
const float SCATTERED = 0.125; // between the starts of one ray and the next
const float LONG_RAY = 0.5;
const float LONG_RAY_OF_LONG_WALKS = 0.0625;

uvec3 position_of(uint ray) {
    return floatBitsToUint(path_of(ray).xyz);
}

shared vec3 starts[THREADS];
shared vec3 headings[THREADS];

// The other sample that starts nearest to this invocation's.
uint nearest_sample(vec3 start) {
    uint nearest = GP_THREAD;
    float least = 1e30;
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
    uint node = word_at(0u);
    float area = area_at(uint(GP_BVH_HEADER_BOUNDS));
    float on_level = 1.0;
    float boxes = 0.0;
    for (uint level = 0u; level < 32u && node < bvh_rows; level++) {
        uvec2 children = gpm_impl_row(node).xy;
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

bool is_majority(bool vote) {
    return gp_group_reduce(uint(vote)) > THREADS / 2u;
}

// A sort pays only for rays that start far from the next one in the buffer, and cost more to trace than
// to sort. They must also head the same way as those that start near them, as shadow rays do. Rays in
// random directions part at once, sorted or not, so they gain only where walks are long, as in hair.
bool sort_pays(uint ray, float width) {
    vec4 path = path_of(ray) / width;
    bool scattered = distance(path.xyz, path_of(ray + 1u).xyz / width) > SCATTERED;
    vec3 heading = normalize(read_ray(ray, 1u).xyz);
    starts[GP_THREAD] = path.xyz;
    headings[GP_THREAD] = heading;
    if (!is_majority(scattered && path.w > LONG_RAY_OF_LONG_WALKS)) {
        return false;
    }
    if (gp_group_reduce(uint(min(estimate_walk(), 1e4))) > LONG_WALK * THREADS) {
        return true;
    }
    bool aligned = dot(heading, headings[nearest_sample(path.xyz)]) > 0.8;
    return is_majority(scattered && aligned && path.w > LONG_RAY);
}

void main() {
    uint count = ray_count();
    bool sorts = false;
    vec4 cube = vec4(1.0);
    if (count >= fewest_rays) {
        cube = cube_around(find_bulk(count));
        sorts = sort_pays(GP_THREAD * 2654435761u % (count - 1u), 2.0 * cube.w);
    }
    if (GP_THREAD == 0u) {
        out_count(0u) = sorts ? count : 0u;
        out_cube_set_quad(0u, floatBitsToUint(cube));
    }
}
