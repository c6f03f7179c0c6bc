// One pass of the radix sort: orders a tile by one digit, and writes each digit's run of keys to its
// place in the output.
#include "lib/radix_chain.glsl"
#include "lib/tile_order.glsl"

// The zeroed words at `sort_state`: a ticket counter for each pass, then a flag that some tile's fast
// ranking was wrong, after which the others do not try it.
#define guess_failed gp_zeroed(sort_state + 8u)

shared bool all_one_digit;
shared bool worth_guessing;

uint first_key; // of this tile
uint tile_values[ROWS];

void load_keys() {
    for (uint row = 0u; row < ROWS; row++) {
        tile_keys[row] = has_row(row) ? read_key(first_key + source_of(row)) : key_t(0u);
    }
}

void load_values() {
    for (uint row = 0u; row < ROWS; row++) {
#if HAS_values
        tile_values[row] = has_row(row) ? values(first_key + source_of(row)) : 0u;
#else
        tile_values[row] = first_key + source_of(row);
#endif
    }
}

void write_key(uint target, key_t key) {
#if HAS_out_keys && KEY_WORDS == 2
    out_keys_set_pair(target, key);
#elif HAS_out_keys
    out_keys(target) = key;
#endif
}

// Its results are visible after the next barrier.
void survey_input() {
    if (GP_THREAD == 0u) {
        worth_guessing = guess_failed == 0u;
    }
    if (GP_THREAD < DIGITS) {
        uint count = gp_zeroed(histogram + GP_THREAD);
        if (GP_THREAD == digit_of(read_key(0u), digit_bit)) {
            all_one_digit = count == gp_count();
        }
    }
}

void copy_tile() {
    load_values();
    for (uint row = 0u; row < ROWS; row++) {
        if (has_row(row)) {
            write_key(first_key + source_of(row), tile_keys[row]);
#if HAS_out_values
            out_values(first_key + source_of(row)) = tile_values[row];
#endif
        }
    }
}

// Sets `places`. Invocation d gets the count of digit d, and its first place.
uvec2 rank_tile(uint tile) {
    for (bool guess = worth_guessing;; guess = false) {
        uint digit_count = count_digits(digit_bit, guess);
        publish_counts(tile, digit_count);
        uint digit_start = place_keys(digit_bit, digit_count);
        if (!guess || is_stable(digit_bit)) {
            return uvec2(digit_count, digit_start);
        }
        if (GP_THREAD == 0u) {
            guess_failed = 1u;
        }
        barrier();
        clear_counters();
    }
}

// From here on, an invocation's row is the one at this place of the ordered tile.
uint place_of(uint row) {
    return row * THREADS + GP_THREAD;
}

// Leaves the last word of each key in `stage`; find_shifts supplies the barrier.
void stage_keys() {
#if KEY_WORDS == 2
    STAGE_WORDS(tile_keys[row].x);
    GP_BARRIER();
    for (uint row = 0u; row < ROWS; row++) {
        tile_keys[row].x = stage[place_of(row)];
    }
    GP_BARRIER();
    STAGE_WORDS(tile_keys[row].y);
#else
    STAGE_WORDS(tile_keys[row]);
#endif
}

void write_keys(out uint targets[ROWS]) {
    for (uint row = 0u; row < ROWS; row++) {
#if KEY_WORDS == 2
        key_t key = uvec2(tile_keys[row].x, stage[place_of(row)]);
#else
        key_t key = stage[place_of(row)];
#endif
        targets[row] = digit_shifts[digit_of(key, digit_bit)] + place_of(row);
        if (place_of(row) < tile_size) {
            write_key(targets[row], key);
        }
    }
}

void write_values(uint targets[ROWS]) {
#if HAS_out_values
    GP_BARRIER();
    STAGE_WORDS(tile_values[row]);
    GP_BARRIER();
    for (uint row = 0u; row < ROWS; row++) {
        if (place_of(row) < tile_size) {
            out_values(targets[row]) = stage[place_of(row)];
        }
    }
#endif
}

void main() {
    uint tile = gp_claim_tile(sort_state + pass_index);
    first_key = tile * TILE;
    tile_size = min(gp_count() - first_key, TILE);
    load_keys();
    survey_input();
    clear_counters();
    if (all_one_digit) {
        publish_nothing(tile);
        copy_tile();
        return;
    }
    uvec2 digit = rank_tile(tile);
    stage_keys();
    load_values();
    find_shifts(tile, digit.x, digit.y);
    uint targets[ROWS];
    write_keys(targets);
    write_values(targets);
}
