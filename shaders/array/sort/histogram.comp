// Counts digits for the radix sort. On the tuned path, one dispatch counts every digit of every key into
// `histogram`, and clears the look-back state.
//
// With PER_TILE, for the portable path, a group counts one digit of a block of tiles into `tile_state`: of
// the bucket, if the plan has buckets. With SEGMENTED, the tiles are the pieces of long segments.
#include "array/each_key.glsl"
#include "array/sort/bucket_map.glsl"
#include "array/sort/digit_counts.glsl"
#include "array/sort/own_digits.glsl"
#include "array/sort/pieces.glsl"
#include "array/sort/tile_blocks.glsl"

@in wide quads keys
@option PER_TILE, SEGMENTED
@param uint pass_index

bucket_map map;

void visit_key(key_t key, uint index) {
    if (map.depth != 0u) {
        atomicAdd(digit_counts[bucket_digit(map, key_rank(key), pass_index)], 1u);
    } else {
        count_digits(key_rank(key), 0u, uint(PASSES));
    }
}

// See tile_blocks.glsl for where the counts go.
void count_block() {
    uint tiles = gp_ceil_div(gp_count(), TILE);
    uint first = gp_group() * tiles_a_block(tiles);
    uint end = min(first + tiles_a_block(tiles), tiles);
    for (uint number = first; number < end; number++) {
#if SEGMENTED
        piece own = find_piece(number);
        visit_keys(own.first_key, own.end_key);
#else
        visit_aligned_keys(number * TILE, min(number * TILE + TILE, gp_count()));
#endif
        GP_BARRIER();
        uint next = number + 1u < end ? number + 1u : first;
        EACH_OWN_DIGIT(k) {
            tile_state(next * DIGITS + own_digit(k)) = digit_counts[own_digit(k)];
        }
        GP_BARRIER();
    }
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    clear_digit_counts();
    keep_plan(load_plan());
    GP_BARRIER();
    map = planned_map();
#if PER_TILE
    count_block();
#else
    visit_own_share();
    GP_BARRIER();
    add_to_histogram();
    clear_tile_state();
#endif
}
