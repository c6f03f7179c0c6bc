// One pass of the radix sort: orders a tile by one digit, and writes each digit's run of keys to its
// place in the output.
#include "array/sort/radix_chain.glsl"
#include "lib/device/tile_order.glsl"

// Bare keys that tie only when they are the same bits show by themselves whether a pass was stable.
#define SELF_CHECKING (WHOLE_KEYS && !HAS_out_values)

#define guess_failed gp_zeroed(sort_state + SORT_STATE_GUESS_FAILED)

shared bool all_one_digit;
shared bool worth_guessing;

uint first_key; // of this tile
uint tile_values[ROWS];

// An invocation's row of the ordered tile is the key at this place.
uint place_of(uint row) {
    return row * THREADS + GP_THREAD;
}

void load_keys() {
    if (tile_size == TILE) {
        EACH_ROW(tile_keys[row] = read_key(first_key + source_of(row)))
    } else {
        EACH_ROW(tile_keys[row] = read_or_pad(first_key, row))
    }
}

void load_values() {
#if HAS_values
    EACH_ROW(tile_values[row] = values(first_key + real_source_of(row)))
#else
    EACH_ROW(tile_values[row] = first_key + source_of(row))
#endif
}

void write_key(uint target, key_t key) {
#if HAS_out_keys && KEY_WORDS == 2
    out_keys_set_pair(target, key);
#elif HAS_out_keys
    out_keys(target) = key;
#endif
}

void write_value(uint target, uint value) {
#if HAS_out_values
    out_values(target) = value;
#endif
}

// Needs a barrier after it.
void survey_input() {
    uint count = gp_zeroed(histogram + GP_THREAD % DIGITS);
    uint failed = GP_THREAD == 0u ? gp_poll(guess_failed) : 0u;
    if (GP_THREAD == key_digit(read_key(0u), digit_bit)) {
        all_one_digit = count == gp_count();
    }
    if (GP_THREAD == 0u) {
        worth_guessing = failed == 0u;
        misordered = false;
    }
}

void copy_tile() {
    load_values();
    EACH_ROW(if (source_of(row) < tile_size) {
        write_key(first_key + source_of(row), tile_keys[row]);
        write_value(first_key + source_of(row), tile_values[row]);
    })
}

// Padding can tie with a real key on the digits so far, so its place needs a check of its own.
uint misplaced_padding() {
    uint wrong = 0u;
    if (tile_size < TILE) {
        EACH_ROW(wrong |= uint(source_of(row) >= tile_size) & uint((places[row] & 0xFFFFu) < tile_size))
    }
    return wrong;
}

// Whether the words in `stage` ascend, once flipped and shifted left, and nothing else is `wrong`.
bool stage_ascends(uint flip, uint shift, uint wrong) {
    if (GP_THREAD == 0u) {
        stage[TILE] = ~flip;
    }
    GP_BARRIER();
    EACH_ROW(uint own = stage[place_of(row)] ^ flip;
             uint next = stage[place_of(row) + 1u] ^ flip;
             wrong |= uint(next << shift < own << shift))
    return all_in_order(wrong == 0u);
}

// Sets `places`. Invocation d gets the count of digit d, and its first place.
uvec2 rank_tile(uint tile) {
    for (bool guess = worth_guessing;; guess = false) {
        uint digit_count = count_digits(digit_bit, guess);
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
        if (!guess) {
            return digit;
        }
        STAGE_WORDS((places[row] & 0xFFFF0000u) | source_of(row))
        if (stage_ascends(0u, 0u, 0u)) {
            return digit;
        }
#endif
        if (GP_THREAD == 0u) {
            gp_send(guess_failed, 1u);
        }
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

void main() {
    uint tile = gp_claim_tile(sort_state + pass_index);
    first_key = tile * TILE;
    tile_size = min(gp_count() - first_key, TILE);
    load_keys();
    survey_input();
    clear_counters();
    GP_BARRIER();
    if (all_one_digit) {
        publish_nothing(tile);
        copy_tile();
        return;
    }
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
