// Chooses from a sample the box that a grid's cells should cover: the "bulk" of the points. Unlike
// geometry/bulk.glsl, which trims a fixed share, it leaves out anything from none to half of them.
//
// Each sample proposes the box of the samples that are no farther from the median than itself. The
// proposal with the best trade between small cells and few points left out wins. That contest is slow, so
// it is skipped if the samples fill their box evenly.
#include "geometry/group_box.glsl"
#include "geometry/sample.glsl"
#include "neighbours/grid_build.h"
#define GP_UNROLL_COUNT BATCH
#include "lib/unroll.glsl"

// The kernel defines this: a point's position, as float bits.
uvec3 position_of(uint item);

const uint SAMPLES = 128u;      // an invocation each
const uint FEWEST_SAMPLES = 8u; // with fewer usable ones, there is no estimate

// Points are left out only if the box shrinks by this power of the share that stays. So leaving out a
// tenth needs a box 2.3 times smaller, and leaving out half needs one 256 times smaller.
const float SHARE_POWER = 8.0;

// Of 64 equal bins, even samples occupy about 55. If half of them are in a clump, they occupy about 41.
const uint EVEN_BINS = 48u;

struct Bounds {
    vec3 low;
    vec3 high;
};

// A position in ordered integers, and then its distance from the median. All GP_NONE if not usable.
shared uvec4 samples[SAMPLES];
shared uint ascending[3u * SAMPLES]; // the usable samples' coordinates, an axis at a time
shared uint occupied[2];             // a bit for each bin
shared uint usable_count;
shared uint best_proposal; // the least cost, with its invocation in the lowest bits

// Runs the statement for the number `i` of each sample, a batch at a time.
#define EACH_SAMPLE(i, statement)                                             \
    for (uint first = 0u; first < GP_ROLLED(SAMPLES); first += uint(BATCH)) { \
        GP_WRITTEN_OUT(k, uint i = first + k; statement)                      \
    }

vec3 within_reach(uvec3 ordered) {
    return clamp(from_ordered(ordered), -LONGEST, LONGEST);
}

Bounds bounds_of(Box box) {
    return Bounds(within_reach(~box.not_low), within_reach(box.high));
}

// The log2 of a cell's volume, if the bounds have a cell for every few points. The cells of thin bounds
// form a single layer or a single row.
float log_cell_volume(Bounds bounds) {
    vec3 sides = log2(max(bounds.high - bounds.low, SHORTEST));
    float cells = log2(max(float(gp_count()) / 4.0, 1.0));
    float row = max(sides.x, max(sides.y, sides.z)) - cells;
    float solid = sides.x + sides.y + sides.z - cells;
    float layer = solid - min(sides.x, min(sides.y, sides.z));
    return float(DIMENSIONS) * max(row, max(layer / 2.0, solid / 3.0));
}

// The margins take in the points between the outermost samples and the bulk's true sides. For 128 samples,
// they add about a fifth to the volume.
Box with_margins(Bounds bounds, uint sample_count) {
    vec3 margin = (bounds.high - bounds.low) * (12.0 / float(sample_count * uint(DIMENSIONS)));
    return Box(~to_ordered(floatBitsToUint(bounds.low - margin)),
               to_ordered(floatBitsToUint(bounds.high + margin)));
}

void occupy_bin(Bounds bounds, uvec3 own) {
    const uint across = 1u << (6 / DIMENSIONS);
    vec3 place = (within_reach(own) - bounds.low) / max(bounds.high - bounds.low, SHORTEST);
    uvec3 at = min(uvec3(place * float(across)), across - 1u);
    uint bin = (at.z * across + at.y) * across + at.x;
    atomicOr(occupied[bin / 32u], 1u << (bin % 32u));
}

// Coincident points share a cell of any size, so unused points that a host parks in one place must not
// outvote the others. If there are many, nearly all of their samples repeat one of the few before them.
bool repeats_a_sample(uvec3 own) {
    uint repeats = 0u;
    GP_WRITTEN_OUT(k, repeats |= uint(samples[(GP_THREAD - 1u - k) % SAMPLES].xyz == own))
    return repeats != 0u;
}

void put_in_order(uvec3 own) {
    uvec3 rank = uvec3(0u);
    EACH_SAMPLE(i, rank += uvec3(lessThan(samples[i].xyz, own + uint(i < GP_THREAD))))
    ascending[rank.x] = own.x;
    ascending[rank.y + SAMPLES] = own.y;
    ascending[rank.z + 2u * SAMPLES] = own.z;
}

vec3 quartile(uint number) {
    uint rank = usable_count * number / 4u;
    return within_reach(uvec3(ascending[rank], ascending[rank + SAMPLES], ascending[rank + 2u * SAMPLES]));
}

// As float bits. Each axis is scaled by its nearer quartile, since distant points may have taken the other.
uint distance_from_median(uvec3 own) {
    vec3 median = quartile(2u);
    vec3 spread = min(median - quartile(1u), quartile(3u) - median);
    float least = max(max(spread.x, max(spread.y, spread.z)) / 1024.0, SHORTEST);
    vec3 away = abs(within_reach(own) - median) / max(spread, least);
    return floatBitsToUint(max(away.x, max(away.y, away.z)));
}

void join_if_within(uvec4 other, uint reach, inout Box box, inout uint inside) {
    uint mask = other.w <= reach ? GP_NONE : 0u;
    box = join(box, Box(~other.xyz & mask, other.xyz & mask));
    inside += mask & 1u;
}

// Returns the box of the samples within that distance, and enters it in the contest.
Box propose(uint reach) {
    Box box = EMPTY_BOX;
    uint inside = 0u;
    EACH_SAMPLE(i, join_if_within(samples[i], reach, box, inside))
    Bounds bounds = bounds_of(box);
    if (2u * inside >= usable_count) {
        float cost = log_cell_volume(bounds) - SHARE_POWER * log2(float(inside));
        atomicMin(best_proposal, uint((cost + 512.0) * 1024.0) * SAMPLES + GP_THREAD);
    }
    return with_margins(bounds, inside);
}

// Returns the winning proposal in its invocation, and the empty box in all others.
Box hold_contest(uvec3 own) {
    bool usable = own.x != GP_NONE && !repeats_a_sample(own);
    GP_BARRIER();
    if (usable) {
        atomicAdd(usable_count, 1u);
    } else if (GP_THREAD < SAMPLES) {
        samples[GP_THREAD] = uvec4(GP_NONE);
    }
    GP_BARRIER();
    usable = usable && usable_count >= FEWEST_SAMPLES;
    if (usable) {
        put_in_order(own);
    }
    GP_BARRIER();
    if (usable) {
        samples[GP_THREAD].w = distance_from_median(own);
    }
    GP_BARRIER();
    Box proposal = EMPTY_BOX;
    if (usable) {
        proposal = propose(samples[GP_THREAD].w);
    }
    GP_BARRIER();
    if (!usable || best_proposal % SAMPLES != GP_THREAD) {
        return EMPTY_BOX;
    }
    return proposal;
}

// Returns the bulk in one invocation, if there is an estimate, and the empty box in all others. The whole
// group must call it together, for a count above 0.
Box find_bulk() {
    uvec3 bits = position_of(sampled_item(GP_THREAD, gp_count()));
    uvec3 own = GP_THREAD < SAMPLES && is_finite(bits) ? to_ordered(bits) : uvec3(GP_NONE);
    if (GP_THREAD < SAMPLES) {
        samples[GP_THREAD] = uvec4(own, GP_NONE);
    }
    occupied[GP_THREAD % 2u] = 0u;
    usable_count = 0u;
    best_proposal = GP_NONE;
    join_boxes(box_around(bits), SAMPLES);
    Bounds sampled = bounds_of(load_box(0u));
    if (own.x != GP_NONE) {
        occupy_bin(sampled, own);
    }
    GP_BARRIER();
    if (gp_bit_count(occupied[0]) + gp_bit_count(occupied[1]) < EVEN_BINS) {
        return hold_contest(own);
    }
    if (GP_THREAD != 0u) {
        return EMPTY_BOX;
    }
    return with_margins(sampled, SAMPLES);
}
