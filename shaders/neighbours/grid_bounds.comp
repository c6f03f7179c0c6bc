// The box and the number of the finite points in each ring, into the zeroed control words at
// RINGS_AT. Ring 0 is a little larger than the bulk of a sample, and each further ring reaches
// twice as far beyond that. grid_layout.comp chooses how many of them the cells cover.

#include "neighbours/grid_rings.glsl"

const uint SAMPLES = 64u;

// All are ordered integers, an axis at a time.
shared uint samples[3u * SAMPLES]; // GP_NONE, which ranks last, if the point is not finite
shared uint middle[6];             // low and high, with an eighth of the samples beyond each
shared uint bulk[6];               // the Box of the samples that are near the middle
shared uint finite_samples;

// The golden ratio spreads the samples evenly, and falls in step with no lattice.
uint load_sample(uint number, uint axis) {
    uint i, fraction;
    umulExtended((number + 1u) * 0x9E3779B9u, gp_count(), i, fraction);
    uvec3 bits = LOAD_POSITION(points_word, i);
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

void offer_to_bulk(uint axis) {
    uint own = samples[GP_THREAD];
    vec3 x = within_reach(uvec3(middle[axis], middle[3u + axis], own));
    if (own != GP_NONE && max(x[0] - x[2], x[2] - x[1]) <= 0.5 * (x[1] - x[0])) {
        atomicMax(bulk[axis], ~own);
        atomicMax(bulk[3u + axis], own);
    }
}

// Every group finds the same box.
void find_bulk(out vec3 low, out vec3 high) {
    uint axis = GP_THREAD / SAMPLES;
    if (GP_THREAD < 6u) {
        middle[GP_THREAD] = 0u;
        bulk[GP_THREAD] = 0u;
        finite_samples = SAMPLES;
    }
    if (axis < 3u) {
        samples[GP_THREAD] = load_sample(GP_THREAD % SAMPLES, axis);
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
    low = found ? within_reach(~uvec3(bulk[0], bulk[1], bulk[2])) : vec3(0.0);
    high = found ? within_reach(uvec3(bulk[3], bulk[4], bulk[5])) : vec3(0.0);
}

// 0 below 1, and otherwise one more than the exponent.
uint ring_at(vec3 beyond) {
    int bits = floatBitsToInt(max(beyond.x, max(beyond.y, beyond.z)));
    return uint(clamp((bits >> 23) - 126, 0, int(RINGS) - 1));
}

void add_to_ring(uint ring, Box box, uint points) {
    uint at = ring * RING_WORDS;
    atomicMax(rings[at], box.not_low.x);
    atomicMax(rings[at + 1u], box.not_low.y);
    atomicMax(rings[at + 2u], box.not_low.z);
    atomicMax(rings[at + 3u], box.high.x);
    atomicMax(rings[at + 4u], box.high.y);
    atomicMax(rings[at + 5u], box.high.z);
    if (points != 0u) {
        atomicAdd(rings[at + RING_COUNT_WORD], points);
    }
}

void sort_into_rings(vec3 low, vec3 high) {
    // An even cloud seldom reaches a twelfth beyond its samples. A flat one gets some thickness.
    vec3 extent = high - low;
    float least = max(max(extent.x, max(extent.y, extent.z)) / 16.0, SHORTEST);
    vec3 per_margin = 12.0 / max(extent, least);
    Box inner = EMPTY_BOX;
    for (uint i = gp_item(); i < gp_count(); i += gp_group_count() * THREADS) {
        uvec3 bits = LOAD_POSITION(points_word, i);
        vec3 position = uintBitsToFloat(bits);
        uint ring = ring_at(max(low - position, position - high) * per_margin);
        if (ring == 0u) {
            inner = join(inner, box_around(bits));
        } else if (is_finite(bits)) {
            add_to_ring(ring, box_around(bits), 1u);
        }
    }
    add_to_ring(0u, inner, 0u);
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    bool has_word = GP_THREAD < RINGS * RING_WORDS;
    if (has_word) {
        rings[GP_THREAD] = 0u;
    }
    vec3 low, high;
    find_bulk(low, high);
    sort_into_rings(low, high);
    GP_BARRIER();
    if (has_word && rings[GP_THREAD] != 0u) {
        if (GP_THREAD % RING_WORDS == RING_COUNT_WORD) {
            atomicAdd(gp_zeroed(RINGS_AT + GP_THREAD), rings[GP_THREAD]);
        } else {
            atomicMax(gp_zeroed(RINGS_AT + GP_THREAD), rings[GP_THREAD]);
        }
    }
}
