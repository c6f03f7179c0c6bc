// Replaces look-back on the portable path. It turns each block's digit counts into the counts of all
// earlier blocks, and leaves the totals in `histogram`. A group takes 8 digits, which are a 32-byte sector
// of each block's counts, and splits the blocks into runs among its invocations.
#include "array/sort/radix.h"
#include "array/sort/tile_blocks.glsl"

@inout tile_counts
@param count key_count
@param zeroed histogram
@param uint scatter_tile // the keys in a tile

const uint COLUMNS = 8u;
const uint RUNS = THREADS / COLUMNS;
const uint BATCH = 8u;

shared uint run_totals[THREADS];

uint block_words;

void load_counts(uint start, uint end, uint digit, out uint counts[BATCH]) {
    for (uint k = 0u; k < BATCH; k++) {
        uint count = tile_counts(min(start + k, end - 1u) * block_words + digit);
        counts[k] = start + k < end ? count : 0u;
    }
}

void main() {
    if (key_count() == 0u) {
        return;
    }
    uint digit = gp_group() * COLUMNS + GP_THREAD % COLUMNS;
    uint run = GP_THREAD / COLUMNS;
    uint tiles = gp_ceil_div(key_count(), scatter_tile);
    uint blocks = gp_ceil_div(tiles, tiles_a_block(tiles));
    uint first = min(run * gp_ceil_div(blocks, RUNS), blocks);
    uint end = min(first + gp_ceil_div(blocks, RUNS), blocks);
    block_words = tiles_a_block(tiles) * DIGITS;

    uint sum = 0u;
    for (uint start = first; start < end; start += BATCH) {
        uint counts[BATCH];
        load_counts(start, end, digit, counts);
        for (uint k = 0u; k < BATCH; k++) {
            sum += counts[k];
        }
    }
    run_totals[GP_THREAD] = sum;
    GP_BARRIER();

    sum = 0u;
    for (uint earlier = 0u; earlier < run; earlier++) {
        sum += run_totals[earlier * COLUMNS + GP_THREAD % COLUMNS];
    }
    for (uint start = first; start < end; start += BATCH) {
        uint counts[BATCH];
        load_counts(start, end, digit, counts);
        for (uint k = 0u; k < BATCH; k++) {
            if (start + k < end) {
                tile_counts((start + k) * block_words + digit) = sum;
            }
            sum += counts[k];
        }
    }
    if (run == RUNS - 1u) {
        gp_zeroed(histogram + digit) = sum;
    }
}
