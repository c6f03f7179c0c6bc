// Where the bulk of a set of points lies, from a sample of them. Unlike their bounds, that costs no pass
// over them all, and a few far points cannot stretch it. The kernel first defines SAMPLES, at most THREADS.
#include "geometry/box.glsl"

// The kernel defines this too: an item's position, as bits. One that is not finite is left out.
uvec3 position_of(uint item);

const uint TRIMMED = 8u; // samples beyond each side of the middle, if all are finite

shared uvec3 samples[SAMPLES]; // ordered integers; zeros if not finite
shared uint sample_boxes[12];  // two of type Box: the middle, and the samples near it

// Joins the invocation's sample to one of those boxes, along the axes that are wanted.
void offer_sample(uint box, uvec3 own, bvec3 wanted) {
    for (uint axis = 0u; axis < 3u; axis++) {
        if (own.x != 0u && wanted[axis]) {
            atomicMax(sample_boxes[6u * box + axis], ~own[axis]);
            atomicMax(sample_boxes[6u * box + 3u + axis], own[axis]);
        }
    }
    GP_BARRIER();
}

// Half of a box's corners, so that no difference overflows. An empty box gives the origin.
mat2x3 halved_corners(uint box) {
    uint at = 6u * box;
    uvec3 not_low = uvec3(sample_boxes[at], sample_boxes[at + 1u], sample_boxes[at + 2u]);
    uvec3 high = uvec3(sample_boxes[at + 3u], sample_boxes[at + 4u], sample_boxes[at + 5u]);
    return high.x != 0u ? mat2x3(from_ordered(~not_low), from_ordered(high)) * 0.5 : mat2x3(0.0);
}

// The box that leaves out the outermost samples along each axis, with its corners halved. The whole group
// must call it together, for a count above 0. Every group finds the same box.
mat2x3 find_middle(uint count) {
    if (GP_THREAD < 12u) {
        sample_boxes[GP_THREAD] = 0u;
    }
    uvec3 own = uvec3(0u);
    if (GP_THREAD < SAMPLES) {
        // The golden ratio spreads the samples evenly, and falls in step with no lattice.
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
    below -= SAMPLES - finite; // the zeros
    offer_sample(0u, own, greaterThan(min(below, above), uvec3(finite * TRIMMED / SAMPLES)));
    return halved_corners(0u);
}

// The same, widened to the samples that lie within half the middle's width of it. For an even cloud,
// that is close to its bounds.
mat2x3 find_bulk(uint count) {
    mat2x3 middle = find_middle(count);
    uvec3 own = GP_THREAD < SAMPLES ? samples[GP_THREAD % SAMPLES] : uvec3(0u);
    vec3 at = 0.5 * from_ordered(own);
    offer_sample(1u, own, lessThanEqual(max(middle[0] - at, at - middle[1]), 0.5 * (middle[1] - middle[0])));
    return halved_corners(1u);
}

// The centre and half the width of a cube around such a box.
vec4 cube_around(mat2x3 halved) {
    vec3 halves = halved[1] - halved[0];
    float half_width = max(max(halves.x, halves.y), halves.z);
    // A box that is one point says nothing of the other points: guess that they are near 1 in size.
    return vec4(halved[0] + halved[1], half_width > 0.0 ? clamp(half_width, 1e-37, 1e37) : 1e-9);
}
