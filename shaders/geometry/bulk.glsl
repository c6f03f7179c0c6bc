// Estimates from a sample where most of a set of points lie. Unlike exact bounds, this needs no pass over
// all points, and a few far ones cannot stretch it. The kernel first defines SAMPLES, at most THREADS.
#include "geometry/box.glsl"

// The kernel also defines this: an item's position, as float bits. Non-finite positions are left out.
uvec3 position_of(uint item);

const uint TRIMMED = 8u; // samples that the middle leaves out at each end of an axis, if all are finite

shared uvec3 samples[SAMPLES]; // ordered integers; zeros if not finite
shared uint sample_boxes[12];  // two of type Box: the middle, and the samples near it

// Extends box 0 or 1 to the invocation's sample, along the wanted axes. It acts as a barrier.
void offer_sample(uint box, uvec3 own, bvec3 wanted) {
    for (uint axis = 0u; axis < 3u; axis++) {
        if (own.x != 0u && wanted[axis]) {
            atomicMax(sample_boxes[6u * box + axis], ~own[axis]);
            atomicMax(sample_boxes[6u * box + 3u + axis], own[axis]);
        }
    }
    GP_BARRIER();
}

// Returns a box's corners times 0.5, so that their difference cannot overflow. An empty box gives zeros.
mat2x3 halved_corners(uint box) {
    uint at = 6u * box;
    uvec3 not_low = uvec3(sample_boxes[at], sample_boxes[at + 1u], sample_boxes[at + 2u]);
    uvec3 high = uvec3(sample_boxes[at + 3u], sample_boxes[at + 4u], sample_boxes[at + 5u]);
    return high.x != 0u ? mat2x3(from_ordered(~not_low), from_ordered(high)) * 0.5 : mat2x3(0.0);
}

// Returns the halved corners of the "middle": the samples' box, without the outermost along each axis.
// The whole group must call it together, with a count above 0. Every group finds the same box.
mat2x3 find_middle(uint count) {
    if (GP_THREAD < 12u) {
        sample_boxes[GP_THREAD] = 0u;
    }
    uvec3 own = uvec3(0u);
    if (GP_THREAD < SAMPLES) {
        // Steps of the golden ratio spread the samples evenly, and do not alias with points on a lattice.
        uint item, fraction;
        umulExtended(GP_THREAD * 0x9E3779B9u, count, item, fraction);
        own = box_around(position_of(item)).high;
        samples[GP_THREAD] = own;
    }
    GP_BARRIER();
    uvec3 below = uvec3(0u), above = uvec3(0u);
    uint finite = 0u;
    for (uint i = 0u; GP_THREAD < SAMPLES && i < GP_ROLLED(SAMPLES); i++) {
        uvec3 other = samples[i];
        below += uvec3(lessThanEqual(other, own));
        above += uvec3(greaterThanEqual(other, own));
        finite += uint(other.x != 0u);
    }
    below -= SAMPLES - finite; // non-finite samples are zeros, and were counted as below
    offer_sample(0u, own, greaterThan(min(below, above), uvec3(finite * TRIMMED / SAMPLES)));
    return halved_corners(0u);
}

// Like find_middle, but widens the box to the samples that lie within half its width of it. For a
// uniform cloud, the result is close to the true bounds.
mat2x3 find_bulk(uint count) {
    mat2x3 middle = find_middle(count);
    uvec3 own = GP_THREAD < SAMPLES ? samples[GP_THREAD % SAMPLES] : uvec3(0u);
    vec3 at = 0.5 * from_ordered(own);
    offer_sample(1u, own, lessThanEqual(max(middle[0] - at, at - middle[1]), 0.5 * (middle[1] - middle[0])));
    return halved_corners(1u);
}

// Returns the centre and half the width of a cube around a box with halved corners.
vec4 cube_around(mat2x3 halved) {
    vec3 halves = halved[1] - halved[0];
    float half_width = max(max(halves.x, halves.y), halves.z);
    // A box of one point gives no scale, so guess that the other points are about 1 away. A half width
    // of 1e-9 puts that distance in the middle of the range of curve_keys.comp's fine keys.
    return vec4(halved[0] + halved[1], half_width > 0.0 ? clamp(half_width, 1e-37, 1e37) : 1e-9);
}
