// Counts the digits of a work group's keys for the radix sort.
#include "array/key_order.glsl"
#include "array/sort/radix.h"

@option PASSES           // how many digits the keys have, from first_bit up; it may be 0
@param uint first_bit
@param zeroed histogram  // DIGITS words for each pass
@out tile_state          // DIGITS words for each tile
@param uint scatter_tile // the keys in a tile of the passes

const uint DIGIT_COUNTS = uint(PASSES) * DIGITS;

shared uint digit_counts[PASSES != 0 ? DIGIT_COUNTS : 1u];

// A barrier must follow.
void clear_digit_counts() {
    for (uint i = GP_THREAD; i < DIGIT_COUNTS; i += THREADS) {
        digit_counts[i] = 0u;
    }
}

void count_digits(key_t rank, uint first_pass, uint end_pass) {
    for (uint pass = first_pass; pass < min(end_pass, uint(PASSES)); pass++) {
        atomicAdd(digit_counts[pass * DIGITS + rank_digit(rank, first_bit + DIGIT_BITS * pass)], 1u);
    }
}

// A barrier must come first.
void add_to_histogram() {
    for (uint i = GP_THREAD; i < DIGIT_COUNTS; i += THREADS) {
        if (digit_counts[i] != 0u) {
            atomicAdd(gp_zeroed(histogram + i), digit_counts[i]);
        }
    }
}

// All groups together clear the words that the passes look back over.
void clear_tile_state() {
    uint words = HAS_tile_state != 0 ? gp_ceil_div(gp_count(), scatter_tile) * DIGITS : 0u;
    for (uint i = gp_item(); i < words; i += gp_group_count() * THREADS) {
        tile_state(i) = 0u;
    }
}
