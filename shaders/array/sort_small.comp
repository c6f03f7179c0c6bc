// Sorts one tile by all its digits without leaving the work group.
#include "lib/radix_tile.glsl"

// Keys carry their input index, to fetch their values and to show that ties kept their order. Bare
// keys that tie only when they are the same bits need neither.
#define INDEXED (HAS_out_values || !WHOLE_KEYS)

uint indices[ROWS];

// Every invocation reads back the words that now lie where its own came from.
#define EXCHANGE(words)                                                                            \
    STAGE_WORDS(words)                                                                             \
    GP_BARRIER();                                                                                  \
    EACH_ROW(words = stage[source_of(row)])                                                        \
    GP_BARRIER()

void sort_tile(bool guess) {
    EACH_ROW(tile_keys[row] = read_or_pad(0u, row); indices[row] = source_of(row))
    for (uint bit = first_bit; bit < end_bit; bit += 8u) {
        clear_counters();
        GP_BARRIER();
        place_keys(count_digits(bit, guess));
#if INDEXED
        EXCHANGE(indices[row]);
#endif
#if KEY_WORDS == 2
        EXCHANGE(tile_keys[row].x);
        EXCHANGE(tile_keys[row].y);
#else
        EXCHANGE(tile_keys[row]);
#endif
    }
}

// Fetches, for each of the invocation's words, the one that follows it in the tile.
#define FETCH_NEXT(next, words)                                                                    \
    EACH_ROW(stage[source_of(row)] = words)                                                        \
    GP_BARRIER();                                                                                  \
    EACH_ROW(next = stage[source_of(row) + 1u])                                                    \
    GP_BARRIER()

bool is_sorted() {
    key_t next_keys[ROWS];
    uint next_indices[ROWS];
#if KEY_WORDS == 2
    EACH_ROW(next_keys[row].y = stage[source_of(row) + 1u])
    GP_BARRIER();
    FETCH_NEXT(next_keys[row].x, tile_keys[row].x);
#else
    EACH_ROW(next_keys[row] = stage[source_of(row) + 1u])
#endif
#if INDEXED
    GP_BARRIER();
    FETCH_NEXT(next_indices[row], indices[row]);
#else
    EACH_ROW(next_indices[row] = GP_NONE)
#endif
    uint wrong = 0u;
    EACH_ROW(key_t own = key_rank(tile_keys[row]);
             key_t next = key_rank(next_keys[row]);
             bool descends = own == next ? next_indices[row] < indices[row] : rank_less(next, own);
             wrong |= uint(descends) & uint(source_of(row) + 1u < TILE))
    return all_in_order(wrong == 0u);
}

void store_tile() {
#if HAS_values
    EACH_ROW(indices[row] = values(min(indices[row], tile_size - 1u)))
    groupMemoryBarrier(); // the values may be about to be overwritten
    barrier();
#endif
#if HAS_out_keys && KEY_WORDS == 2
    EACH_ROW(if (source_of(row) < tile_size) out_keys_set_pair(source_of(row), tile_keys[row]))
#elif HAS_out_keys
    EACH_ROW(if (source_of(row) < tile_size) out_keys(source_of(row)) = tile_keys[row])
#endif
#if HAS_out_values
    EACH_ROW(if (source_of(row) < tile_size) out_values(source_of(row)) = indices[row])
#endif
}

void main() {
    tile_size = gp_count();
    if (tile_size == 0u) {
        return;
    }
    if (GP_THREAD == 0u) {
        misordered = false;
    }
    for (bool guess = true;; guess = false) {
        sort_tile(guess);
        if (!guess || is_sorted()) {
            break;
        }
    }
    store_tile();
}
