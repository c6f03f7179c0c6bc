// Estimates from a sample where most of a set of points lie. Unlike exact bounds, this needs no pass over
// all points, and a few far ones cannot stretch it. The kernel first defines SAMPLES, at most THREADS.
#include "geometry/box.glsl"
#include "geometry/sample.glsl"

// The kernel also defines this: an item's position, as float bits. Non-finite positions are left out.
uvec3 position_of(uint item);

const uint TRIMMED = 8u; // samples that the middle leaves out at each end of an axis, if all are finite

// All are ordered integers. An invocation works on one axis of one sample.
shared uint samples[3u * SAMPLES]; // an axis at a time; GP_NONE, which ranks last, if not finite
shared uint middle[6];             // two boxes, each as the fields of a Box
shared uint near_middle[6];
shared uint finite_samples;

// Gives the invocation its entries of `samples`. The number of trips is a constant, so no loop remains.
#define EACH_SAMPLE(i) \
    for (uint first = 0u, i = GP_THREAD; first < 3u * SAMPLES; first += THREADS, i += THREADS) \
        if (i < 3u * SAMPLES)

uint load_sample(uint number, uint axis, uint count) {
    uvec3 bits = position_of(sampled_item(number, count));
    uvec3 ordered = is_finite(bits) ? to_ordered(bits) : uvec3(GP_NONE);
    return axis == 0u ? ordered.x : axis == 1u ? ordered.y : ordered.z;
}

// Each side of the middle is the greatest sample that has few enough below it.
void offer_to_middle(uint own, uint axis) {
    uint below = 0u;
    for (uint i = 0u; i < GP_ROLLED(SAMPLES); i++) {
        below += uint(samples[axis * SAMPLES + i] < own);
    }
    uint trimmed = finite_samples * TRIMMED / SAMPLES;
    if (own != GP_NONE && below <= trimmed) {
        atomicMin(middle[axis], ~own);
    }
    if (below < finite_samples - trimmed) {
        atomicMax(middle[3u + axis], own);
    }
}

// Half of a box's corners, so that no difference overflows. An empty box gives the origin.
mat2x3 halved_corners(uint box[6]) {
    vec3 low = from_ordered(~uvec3(box[0], box[1], box[2]));
    vec3 high = from_ordered(uvec3(box[3], box[4], box[5]));
    return box[3] != 0u ? mat2x3(low, high) * 0.5 : mat2x3(0.0);
}

// Finds the box that leaves out the outermost samples along each axis, with its corners halved. The whole
// group must call it together, once, for a count above 0. Every group finds the same box. It is not a return
// value, because NVIDIA's compiler may repeat a call in a matrix expression for each column.
void find_middle(uint count, out mat2x3 halved) {
    if (GP_THREAD < 6u) {
        middle[GP_THREAD] = GP_THREAD < 3u ? GP_NONE : 0u;
        near_middle[GP_THREAD] = 0u;
        finite_samples = SAMPLES;
    }
    EACH_SAMPLE(i) {
        samples[i] = load_sample(i % SAMPLES, i / SAMPLES, count);
    }
    GP_BARRIER();
    if (GP_THREAD < SAMPLES && samples[GP_THREAD] == GP_NONE) {
        atomicAdd(finite_samples, ~0u);
    }
    GP_BARRIER();
    EACH_SAMPLE(i) {
        offer_to_middle(samples[i], i / SAMPLES);
    }
    GP_BARRIER();
    halved = halved_corners(middle);
}

// Like find_middle, but widens the box to the samples that lie within half its width of it. For a uniform
// cloud, the result is close to the bounds.
void find_bulk(uint count, out mat2x3 halved) {
    find_middle(count, halved);
    EACH_SAMPLE(i) {
        uint axis = i / SAMPLES, own = samples[i];
        vec3 x = 0.5 * from_ordered(uvec3(~middle[axis], middle[3u + axis], own));
        if (own != GP_NONE && max(x[0] - x[2], x[2] - x[1]) <= 0.5 * (x[1] - x[0])) {
            atomicMax(near_middle[axis], ~own);
            atomicMax(near_middle[3u + axis], own);
        }
    }
    GP_BARRIER();
    halved = halved_corners(near_middle);
}

vec4 cube_around(mat2x3 halved) {
    vec3 halves = halved[1] - halved[0];
    float half_width = max(max(halves.x, halves.y), halves.z);
    // A box of one point gives no scale, so guess that the other points are about 1 away. A half width
    // of 1e-9 puts that distance in the middle of the range of curve_keys.comp's fine keys.
    return vec4(halved[0] + halved[1], half_width > 0.0 ? clamp(half_width, 1e-37, 1e37) : 1e-9);
}
