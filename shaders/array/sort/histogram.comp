// Counts digits for the radix sort. On the tuned path, one dispatch counts every digit of every key into
// `histogram`, and clears the look-back state. With PER_TILE, for the portable path, a group counts one
// digit of one tile into `tile_state`. Long segments (SEGMENTED) use PER_TILE on both paths, by pieces.
// If the plan has buckets, PER_TILE counts their digits, and the tuned path copies the plan's counts.
#include "array/each_key.glsl"
#include "array/sort/bucket_map.glsl"
#include "array/sort/radix.h"
#include "array/sort/pieces.glsl"

@in wide quads keys
@out tile_state                     // DIGITS words for each tile
@option PASSES, PER_TILE, SEGMENTED // PASSES digits are counted, from first_bit up
@param uint first_bit, pass_index
@param zeroed histogram
@param uint scatter_tile            // the keys in a tile of the passes that follow

const uint BINS = uint(PASSES) * DIGITS;

shared uint bins[BINS];

bucket_map map;

void visit_key(key_t key, uint index) {
    key_t rank = key_rank(key);
    if (PER_TILE != 0 && map.depth != 0u) {
        atomicAdd(bins[bucket_digit(map, rank, pass_index)], 1u);
        return;
    }
    for (uint pass = 0u; pass < uint(PASSES); pass++) {
        atomicAdd(bins[pass * DIGITS + rank_digit(rank, first_bit + 8u * pass)], 1u);
    }
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    for (uint bin = GP_THREAD; bin < BINS; bin += THREADS) {
        bins[bin] = 0u;
    }
    keep_plan(load_plan());
    GP_BARRIER();
    map = planned_map();
#if SEGMENTED
    piece own = find_piece(gp_group());
    if (own.first_key == own.end_key) {
        return;
    }
    visit_keys(own.first_key, own.end_key);
#elif PER_TILE
    visit_aligned_keys(gp_group() * TILE, min(gp_group() * TILE + TILE, gp_count()));
#else
    if (map.depth == 0u) {
        visit_own_share();
    }
    for (uint bin = gp_item(); bin < map.depth * DIGITS; bin += gp_group_count() * THREADS) {
        gp_zeroed(histogram + bin) = gp_zeroed(plan_words + PLAN_DIGIT_COUNTS(map.depth) + bin);
    }
#endif
    GP_BARRIER();
#if PER_TILE
    if (GP_THREAD < DIGITS) {
        tile_state(gp_group() * DIGITS + GP_THREAD) = bins[GP_THREAD];
    }
#else
    for (uint bin = GP_THREAD; bin < BINS; bin += THREADS) {
        if (bins[bin] != 0u) {
            atomicAdd(gp_zeroed(histogram + bin), bins[bin]);
        }
    }
    uint state_words = max(gp_ceil_div(gp_count(), scatter_tile), 1u) * DIGITS;
    for (uint i = gp_item(); i < state_words; i += gp_group_count() * THREADS) {
        tile_state(i) = 0u;
    }
#endif
}
