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

// How many nodes and leaves a line meets. In a torus of a million triangles it meets about 32.
const uint LONG_WALK = 44u;

// These lengths are in widths of the cube. On an H100, the sort pays for rays through a BVH of hair from a
// length of about 0.06. For rays through a ray tree of the bunny, it does not pay yet at 0.4.
const float SCATTERED = 0.125; // between the starts of one ray and the next
const float LONG_IN_A_BVH = 0.0625;
const float LONG_IN_A_RAY_TREE = 0.5;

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

float area_of(vec3 size) {
    return size.x * (size.y + size.z) + size.y * size.z;
}

float child_area(uint node, uint child) {
    vec3 steps = uintBitsToFloat(uvec3(word_at(4u * node + 7u)) << uvec3(23u, 15u, 7u) & 0x7F800000u);
    ivec3 low = bitfieldExtract(ivec3(gpm_impl_row(node + 2u).xyz), 8 * int(child), 8);
    ivec3 high = bitfieldExtract(ivec3(gpm_impl_row(node + 3u).xyz), 8 * int(child), 8);
    return area_of(vec3(max(high - low, 0)) * steps);
}

// How many boxes of a BVH a line through it meets, as estimated from one random way down (Knuth 1975,
// "Estimating the efficiency of backtrack programs"). Lines meet boxes in proportion to their areas.
float estimate_walk() {
    uint random = GP_THREAD;
    uint node = word_at(uint(GP_BVH_HEADER_ROOT));
    float area = area_of(corner_at(high_word) - corner_at(low_word));
    float on_level = 1.0;
    float boxes = 0.0;
    for (uint level = 0u; level < 16u && node < bvh_rows; level++) {
        vec4 areas =
            vec4(child_area(node, 0u), child_area(node, 1u), child_area(node, 2u), child_area(node, 3u));
        vec4 sums = areas.x + vec4(0.0, areas.yyy) + vec4(0.0, 0.0, areas.z, areas.z + areas.w);
        on_level *= sums.w / area;
        boxes += on_level;
        random = (random ^ random >> 15) * 2654435761u + 1u;
        uvec3 passed = uvec3(greaterThan(vec3(float(random) / 4294967296.0 * sums.w), sums.xyz));
        uint child = passed.x + passed.y + passed.z;
        node = gpm_impl_row(node)[child];
        area = areas[child];
    }
    return boxes;
}

bool is_majority(bool vote) {
    return gp_group_reduce(uint(vote)) > THREADS / 2u;
}

// A sort pays only for rays that start far from the next one in the buffer, and cost more to trace than
// to sort. In a BVH they cost that only where walks are long, as in hair. In a ray tree they must also head
// the same way as those that start near them, as shadow rays do, or else they part at once.
bool sort_pays(uint ray, float width) {
    vec4 path = path_of(ray) / width;
    bool scattered = distance(path.xyz, path_of(ray + 1u).xyz / width) > SCATTERED;
    if (bvh_rows != 0u) {
        return is_majority(scattered && path.w > LONG_IN_A_BVH) &&
               gp_group_reduce(uint(min(estimate_walk(), 1e4))) > LONG_WALK * THREADS;
    }
    vec3 heading = normalize(read_ray(ray, 1u).xyz);
    starts[GP_THREAD] = path.xyz;
    headings[GP_THREAD] = heading;
    GP_BARRIER();
    bool aligned = dot(heading, headings[nearest_sample(path.xyz)]) > 0.8;
    return is_majority(scattered && aligned && path.w > LONG_IN_A_RAY_TREE);
}

void main() {
    uint count = ray_count();
    bool sorts = false;
    vec4 cube = vec4(1.0);
    if (count >= fewest_rays) {
        mat2x3 halved;
        find_bulk(count, halved);
        cube = cube_around(halved);
        sorts = sort_pays(GP_THREAD * 2654435761u % (count - 1u), 2.0 * cube.w);
    }
    if (GP_THREAD == 0u) {
        out_count(0u) = sorts ? count : 0u;
        out_cube_set_quad(0u, floatBitsToUint(cube));
    }
}
