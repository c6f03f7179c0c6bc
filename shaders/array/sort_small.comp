// Sorts one tile by all its digits without leaving the work group.
#include "lib/radix_tile.glsl"

uint tile_values[ROWS];

// Every invocation reads back the words that now lie where its own came from.
#define EXCHANGE(word_of_row)                                                                      \
    STAGE_WORDS(word_of_row);                                                                      \
    GP_BARRIER();                                                                                  \
    for (uint row = 0u; row < ROWS; row++) {                                                       \
        word_of_row = stage[source_of(row)];                                                       \
    }                                                                                              \
    GP_BARRIER()

void load_tile() {
    for (uint row = 0u; row < ROWS; row++) {
        tile_keys[row] = has_row(row) ? read_key(source_of(row)) : key_t(0u);
#if HAS_values
        tile_values[row] = has_row(row) ? values(source_of(row)) : 0u;
#else
        tile_values[row] = source_of(row);
#endif
    }
}

void move_to_places() {
#if KEY_WORDS == 2
    EXCHANGE(tile_keys[row].x);
    EXCHANGE(tile_keys[row].y);
#else
    EXCHANGE(tile_keys[row]);
#endif
#if HAS_out_values
    EXCHANGE(tile_values[row]);
#endif
}

void store_tile() {
    for (uint row = 0u; row < ROWS; row++) {
        if (has_row(row)) {
#if HAS_out_keys && KEY_WORDS == 2
            out_keys_set_pair(source_of(row), tile_keys[row]);
#elif HAS_out_keys
            out_keys(source_of(row)) = tile_keys[row];
#endif
#if HAS_out_values
            out_values(source_of(row)) = tile_values[row];
#endif
        }
    }
}

void main() {
    tile_size = gp_count();
    load_tile();
    bool guess = true;
    for (uint bit = first_bit; bit < end_bit;) {
        clear_counters();
        place_keys(bit, count_digits(bit, guess));
        if (!guess || is_stable(bit)) {
            move_to_places();
            bit += 8u;
        } else {
            guess = false;
            barrier();
        }
    }
    store_tile();
}
