// The bulk of a set of points: a box around most of a sample of them. Unlike their bounds, it costs no
// pass over them all, and a few far points cannot stretch it. It needs 192 threads or more.
#include "geometry/box.glsl"

// The kernel defines this: an item's position, as bits. One that is not finite is left out.
uvec3 position_of(uint item);

const uint SAMPLES = 64u;

// All are ordered integers, an axis at a time.
shared uint samples[3u * SAMPLES]; // GP_NONE, which ranks last, if the point is not finite
shared uint middle[6];             // low and high, with an eighth of the samples beyond each
shared uint bulk[6];               // the Box of the samples that are near the middle
shared uint finite_samples;

// The golden ratio spreads the samples evenly, and falls in step with no lattice.
uint load_sample(uint number, uint count, uint axis) {
    uint i, fraction;
    umulExtended((number + 1u) * 0x9E3779B9u, count, i, fraction);
    uvec3 bits = position_of(i);
    uvec3 ordered = is_finite(bits) ? to_ordered(bits) : uvec3(GP_NONE);
    return axis == 0u ? ordered.x : axis == 1u ? ordered.y : ordered.z;
}

void offer_to_middle(uint axis) {
    uint own = samples[GP_THREAD];
    uint below = 0u;
    uint finite = finite_samples;
    for (uint i = 0u; i < SAMPLES; i++) {
        below += uint(samples[axis * SAMPLES + i] < own);
    }
    if (below <= finite / 8u) {
        atomicMax(middle[axis], own);
    }
    if (below < finite - finite / 8u) {
        atomicMax(middle[3u + axis], own);
    }
}

// A sample is near if it lies within half the middle's width of the middle.
void offer_to_bulk(uint axis) {
    uint own = samples[GP_THREAD];
    vec3 x = 0.5 * from_ordered(uvec3(middle[axis], middle[3u + axis], own)); // so that none overflows
    if (own != GP_NONE && max(x[0] - x[2], x[2] - x[1]) <= 0.5 * (x[1] - x[0])) {
        atomicMax(bulk[axis], ~own);
        atomicMax(bulk[3u + axis], own);
    }
}

// The whole group must call it together, for a count above 0. Every group finds the same box, which is
// the origin if no sample is finite.
void find_bulk(uint count, out vec3 low, out vec3 high) {
    uint axis = GP_THREAD / SAMPLES;
    if (GP_THREAD < 6u) {
        middle[GP_THREAD] = 0u;
        bulk[GP_THREAD] = 0u;
        finite_samples = SAMPLES;
    }
    if (axis < 3u) {
        samples[GP_THREAD] = load_sample(GP_THREAD % SAMPLES, count, axis);
    }
    GP_BARRIER();
    if (axis == 0u && samples[GP_THREAD] == GP_NONE) {
        atomicAdd(finite_samples, ~0u);
    }
    GP_BARRIER();
    if (axis < 3u) {
        offer_to_middle(axis);
    }
    GP_BARRIER();
    if (axis < 3u) {
        offer_to_bulk(axis);
    }
    GP_BARRIER();
    bool found = bulk[3] != 0u;
    low = found ? from_ordered(~uvec3(bulk[0], bulk[1], bulk[2])) : vec3(0.0);
    high = found ? from_ordered(uvec3(bulk[3], bulk[4], bulk[5])) : vec3(0.0);
}

// The same as a cube: its centre, and half its width.
vec4 find_bulk_cube(uint count) {
    vec3 low, high;
    find_bulk(count, low, high);
    vec3 halves = high * 0.5 - low * 0.5;
    float half_width = max(max(halves.x, halves.y), halves.z);
    // A bulk that is one point says nothing of the other points: guess that they are near 1 in size.
    return vec4(low * 0.5 + high * 0.5, half_width > 0.0 ? clamp(half_width, 1e-37, 1e37) : 1e-9);
}
