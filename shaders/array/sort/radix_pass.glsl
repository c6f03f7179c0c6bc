// A tile's part in one pass of the radix sort: orders it by one digit, and writes each digit's run of
// keys to its place in the output.
#include "array/sort/outputs.glsl"
#include "array/sort/radix_tile.glsl"

// For each digit, what to add to a key's place in the tile to get its place in the output.
shared uint digit_shifts[DIGITS];

// The kernel defines these two, in which invocation d speaks for digit d. The second fills
// digit_shifts, and acts as a barrier.
void publish_counts(uint tile, uint digit_count);
void find_shifts(uint tile, uint digit_count, uint digit_start);

// Bare keys that tie only when they are the same bits show by themselves whether a pass was stable.
#define SELF_CHECKING (WHOLE_KEYS && !HAS_out_values)

#define guess_failed gp_zeroed(sort_state + SORT_STATE_GUESS_FAILED)

key_t tile_keys[ROWS];
uint tile_values[ROWS];

uint digit_of(uint row) {
    return key_digit(tile_keys[row], digit_bit);
}

key_t read_or_pad(uint row) {
    key_t key = read_key(first_key + real_source_of(row));
    return source_of(row) < tile_size ? key : last_key();
}

void load_keys() {
    if (tile_size == TILE) {
        EACH_ROW(tile_keys[row] = read_key(first_key + source_of(row)))
    } else {
        EACH_ROW(tile_keys[row] = read_or_pad(row))
    }
}

void load_values() {
#if HAS_values
    EACH_ROW(tile_values[row] = values(first_key + real_source_of(row)))
#else
    EACH_ROW(tile_values[row] = first_key + source_of(row))
#endif
}

// Padding can tie with a real key on the digits so far, so its place needs a check of its own.
uint misplaced_padding() {
    uint wrong = 0u;
    if (tile_size < TILE) {
        EACH_ROW(wrong |= uint(source_of(row) >= tile_size) & uint((places[row] & 0xFFFFu) < tile_size))
    }
    return wrong;
}

// Sets `places`. Invocation d gets the count of digit d, and its first place.
uvec2 rank_tile(uint tile) {
    for (bool guess = !misordered;; guess = false) {
        uint digit_count = count_digits(guess);
        publish_counts(tile, digit_count);
        uvec2 digit = uvec2(digit_count, place_keys(digit_count));
#if SELF_CHECKING
        // The earlier passes left the lower bits in order; the first pass need only keep padding last.
        STAGE_WORDS(tile_keys[row])
        if (!guess || (pass_index == 0u && tile_size == TILE) ||
            stage_ascends(key_flip, 24u - digit_bit, misplaced_padding())) {
            return digit;
        }
#else
        if (!guess || guess_was_stable()) {
            return digit;
        }
#endif
        if (GP_THREAD == 0u) {
            gp_send(guess_failed, 1u);
        }
        RENEW_ROWS(tile_keys)
        clear_counters();
        GP_BARRIER();
    }
}

// Leaves the last word of each key in `stage`; find_shifts supplies the barrier.
void stage_keys() {
#if KEY_WORDS == 2
    STAGE_WORDS(tile_keys[row].x)
    GP_BARRIER();
    EACH_ROW(tile_keys[row].x = stage[place_of(row)])
    GP_BARRIER();
    STAGE_WORDS(tile_keys[row].y)
#elif !SELF_CHECKING
    STAGE_WORDS(tile_keys[row])
#endif
}

uint write_staged_key(uint row, bool exists) {
#if KEY_WORDS == 2
    key_t key = uvec2(tile_keys[row].x, stage[place_of(row)]);
#else
    key_t key = stage[place_of(row)];
#endif
    uint target = digit_shifts[key_digit(key, digit_bit)] + place_of(row);
    if (exists) {
        write_key(target, key);
    }
    return target;
}

// Called with a constant, so that a full tile's writes need no test.
void write_tile(bool full) {
    uint targets[ROWS];
    EACH_ROW(targets[row] = write_staged_key(row, full || place_of(row) < tile_size))
#if HAS_out_values
    GP_BARRIER();
    STAGE_WORDS(tile_values[row])
    GP_BARRIER();
    EACH_ROW(if (full || place_of(row) < tile_size) write_value(targets[row], stage[place_of(row)]))
#endif
}

// Needs the keys loaded, the counters cleared and `misordered` set, all before a barrier.
void scatter_keys(uint tile) {
    uvec2 digit = rank_tile(tile);
    stage_keys();
    load_values();
    find_shifts(tile, digit.x, digit.y);
    if (tile_size == TILE) {
        write_tile(true);
    } else {
        write_tile(false);
    }
}
