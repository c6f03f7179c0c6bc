// Maps keys to buckets by the plan that buckets_plan.comp made. The map keeps the order of the keys.
//
// A key's bucket is the top `depth` digits of its position in the plan's range. That suits even keys. For
// uneven ones the range is cut into 256 equal *cells*, and each is stretched to suit its share of the keys.
#include "array/sort/buckets.h"
#include "array/sort/rank_range.glsl"

@option PLANNED       // 0 if the sort has no plan, and so no buckets
@option MAY_USE_CELLS // 0 if the plan never has cells
@param zeroed plan_words

shared uint plan[PLAN_CELLS + (MAY_USE_CELLS != 0 ? 256u : 0u)];

struct bucket_map {
    uint depth; // 0 if there are no buckets
    bool uses_cells;
    rank_range range;
};

// These copy the plan to shared memory, and a barrier must follow. They are two, so that a kernel can
// start its other loads in between: loads return in order, and each wait for one costs a microsecond.
uvec2 load_plan() {
    return uvec2(PLANNED != 0 ? gp_zeroed(plan_words + GP_THREAD % PLAN_CELLS) : 0u,
                 MAY_USE_CELLS != 0 ? gp_zeroed(plan_words + PLAN_CELLS + GP_THREAD % 256u) : 0u);
}

void keep_plan(uvec2 words) {
#if PLANNED
    plan[GP_THREAD % PLAN_CELLS] = words.x;
#endif
#if MAY_USE_CELLS
    plan[PLAN_CELLS + GP_THREAD % 256u] = words.y;
#endif
}

#define planned_rank(at) key_t(uvec2(plan[at], plan[(at) + 1u]))

bucket_map planned_map() {
    uint depth = PLANNED != 0 ? SORT_DEPTH_BY_VERDICT(plan[PLAN_VERDICT]) : 0u;
    rank_range range =
        rank_range(planned_rank(PLAN_LEAST), planned_rank(PLAN_WIDTH), plan[PLAN_SHIFT], plan[PLAN_FACTOR]);
    return bucket_map(depth, MAY_USE_CELLS != 0 && depth != 0u && plan[PLAN_USES_CELLS] != 0u, range);
}

uint position_by_cells(uint even) {
#if MAY_USE_CELLS
    uint cell = plan[PLAN_CELLS + (even >> 24)];
    return (cell & 0xFFFF0000u) + (even >> 8 & 0xFFFFu) * (cell & 0xFFFFu);
#else
    return even;
#endif
}

uint bucket_of(bucket_map map, key_t rank) {
    uint position = nearest_position(map.range, rank);
    if (map.uses_cells) {
        position = position_by_cells(position);
    }
    return position >> (32u - SORT_DIGIT_BITS(map.depth) * map.depth);
}

// Digit 0 is the lowest.
uint bucket_digit(bucket_map map, key_t rank, uint digit) {
    uint bits = SORT_DIGIT_BITS(map.depth);
    return bucket_of(map, rank) >> bits * digit & (1u << bits) - 1u;
}
