// Counts digits. On the tuned path, one pass counts every digit of every key into zeroed words, and
// resets the tiles' look-back state. On the portable one, PER_TILE, a group counts one digit of one
// tile into that tile's state.
#include "array/key_order.glsl"
#include "array/sort/radix.h"

const uint BINS = uint(PASSES) * DIGITS;
const uint BATCH = 4u;
const uint QUAD_KEYS = KEY_WORDS == 1 ? 4u : 1u;

shared uint bins[BINS];

void count_key(key_t key) {
    key_t rank = key_rank(key);
    for (uint pass = 0u; pass < uint(PASSES); pass++) {
        atomicAdd(bins[pass * DIGITS + rank_digit(rank, first_bit + 8u * pass)], 1u);
    }
}

// Counts the keys from `first` to `end`; `first` is a multiple of 4.
void count_keys(uint first, uint end) {
    uint end_quad = end / QUAD_KEYS;
    for (uint start = first / QUAD_KEYS + GP_THREAD; start < end_quad; start += BATCH * THREADS) {
        uvec4 batch[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint quad = min(start + k * THREADS, end_quad - 1u);
#if KEY_WORDS == 2
            batch[k] = keys_pair(quad).xyxy;
#else
            batch[k] = keys_quad(quad);
#endif
        }
        for (uint k = 0u; k < BATCH; k++) {
            if (start + k * THREADS < end_quad) {
                for (uint part = 0u; part < QUAD_KEYS; part++) {
                    count_key(key_t(KEY_WORDS == 2 ? batch[k].xy : uvec2(batch[k][part])));
                }
            }
        }
    }
    uint left_over = end_quad * QUAD_KEYS + GP_THREAD;
    if (left_over < end) {
        count_key(read_key(left_over));
    }
}

void main() {
    for (uint bin = GP_THREAD; bin < BINS; bin += THREADS) {
        bins[bin] = 0u;
    }
    GP_BARRIER();
    for (uint first = gp_group() * TILE; first < gp_count(); first += gp_group_count() * TILE) {
        count_keys(first, min(first + TILE, gp_count()));
    }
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
