// Finds the box and the number of the finite points in each ring. Ring 0 is a little larger than the
// bulk of the points, and each further ring reaches twice as far beyond that. grid_layout.comp chooses
// how many of the rings the cells cover.
#define SAMPLES 64u
// A small group takes two trips over the samples. With those written out, NVIDIA 580 finds no bulk of
// points that have one dimension.
#define SAMPLES_END (THREADS < 3u * SAMPLES ? gp_opaque(3u * SAMPLES) : 3u * SAMPLES)
#include "geometry/bulk.glsl"
#include "neighbours/grid_rings.glsl"

@in points
@option DIMENSIONS
@param zeroed rings_at // the result: see grid_build.h

uvec3 position_of(uint item) {
    return LOAD_POSITION(points_word, item);
}

// The ring of a point that is so many margins beyond the bulk: 0 below 1, else the exponent plus 1.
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

// Adds this invocation's share of the points to the group's rings. The bulk is from `low` to `high`.
void sort_into_rings(vec3 low, vec3 high) {
    // The margin is a twelfth of the bulk, which a uniform cloud seldom passes. A flat bulk is thickened.
    vec3 extent = high - low;
    float least = max(max(extent.x, max(extent.y, extent.z)) / 16.0, SHORTEST);
    vec3 per_margin = 12.0 / max(extent, least);
    Box inner = EMPTY_BOX;
    for (uint i = gp_item(); i < gp_count(); i += gp_group_count() * THREADS) {
        uvec3 bits = position_of(i);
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
    mat2x3 bulk = find_bulk(gp_count()) * 2.0;
    sort_into_rings(clamp(bulk[0], -LONGEST, LONGEST), clamp(bulk[1], -LONGEST, LONGEST));
    GP_BARRIER();
    if (has_word && rings[GP_THREAD] != 0u) {
        if (GP_THREAD % RING_WORDS == RING_COUNT_WORD) {
            atomicAdd(gp_zeroed(rings_at + GP_THREAD), rings[GP_THREAD]);
        } else {
            atomicMax(gp_zeroed(rings_at + GP_THREAD), rings[GP_THREAD]);
        }
    }
}
