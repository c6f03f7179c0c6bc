// A tile's part in one pass of the radix sort: orders it by one digit, and writes each digit's run of
// keys to its place in the output.
#include "array/sort/items.glsl"
#include "array/sort/radix_tile.glsl"

@option ROW_COUNT                   // keys for each invocation
@option SELF_CHECKING               // set if there are no values, and only identical keys tie
@param uint digit_bit, pass_index   // the digit's lowest bit, and the pass's number within the sort
@param zeroed histogram, sort_state // the whole input's digit counts for this pass, and radix.h's words
@param bool float_keys

// For each digit, what to add to a key's place in the tile to get its place in the output.
shared uint digit_shifts[DIGITS];

// The kernel defines these two, in which invocation d handles digit d. find_shifts fills digit_shifts,
// and acts as a barrier.
void publish_counts(uint tile, uint digit_count);
void find_shifts(uint tile, uint digit_count, uint digit_start);

#define guess_failed gp_zeroed(sort_state + SORT_STATE_GUESS_FAILED)

shared bool has_one_digit; // the tile is full, and all its keys have the same digit

key_t tile_keys[ROWS];
uint tile_values[ROWS];

// This kernel is slow to compile, so float keys are a param of the integers' variant, not a variant.
#if KEY_WORDS == 1 && !SELF_CHECKING
#define has_float_keys float_keys
#else
#define has_float_keys false
#define float_rank(key) (key)
#endif

uint digit_of(key_t key) {
    return key_digit(has_float_keys ? float_rank(key) : key, digit_bit);
}

// Loads the tile's keys, and clears its counters. A barrier must follow.
void open_tile(uint first, uint end) {
    first_key = first;
    tile_size = min(end - first, TILE);
    EACH_ROW(tile_keys[row] = read_key(first_key + real_source_of(row)))
    clear_counters();
    if (GP_THREAD == 0u) {
        has_one_digit = false;
    }
}

// Fills `digits`. Padding gets the highest digit.
void find_digits() {
    if (has_float_keys) {
        EACH_ROW(digits[row] = key_digit(float_rank(tile_keys[row]), digit_bit))
    } else {
        EACH_ROW(digits[row] = key_digit(tile_keys[row], digit_bit))
    }
    if (tile_size < TILE) {
        EACH_ROW(digits[row] = source_of(row) < tile_size ? digits[row] : DIGITS - 1u)
    }
}

void load_values() {
    EACH_ROW(tile_values[row] = read_value(first_key + real_source_of(row)))
}

#if SELF_CHECKING
// Orders the keys, and returns false if a guess broke stability. The keys themselves show that: earlier
// passes sorted their lower bits, so they must now ascend on all the digits so far. The padding is checked
// separately, since it can tie with a real key on those digits. The first pass needs only that check.
bool order_tile(bool guess) {
    uint last_key = ~key_flip;
    if (tile_size < TILE) {
        EACH_ROW(tile_keys[row] = source_of(row) < tile_size ? tile_keys[row] : last_key)
    }
    ORDER_WORDS(tile_keys[row], last_key)
    if (!guess || (pass_index == 0u && tile_size == TILE)) {
        return true;
    }
    uint wrong = 0u;
    for (uint place = tile_size + GP_THREAD; place < TILE; place += THREADS) {
        wrong |= stage[place] ^ last_key;
    }
    // A multiply-add does key_flip's work: flipping all bits is a negation, and the highest an addition.
    uint shift = 24u - digit_bit;
    return words_ascend(((key_flip & 1u) != 0u ? GP_NONE : 1u) << shift, key_flip << shift, wrong);
}
#else
#define order_tile order_sources
#endif

// Row r of `ordered` holds the key at place own_place + r * place_step of the ordered tile.
uint own_place, place_step;

// Fills `ordered` for a tile with only one digit, whose keys are in order already.
void keep_order() {
    own_place = source_of(0u);
    place_step = uint(GP_LANES);
#if SELF_CHECKING
    ordered = tile_keys;
#else
    EACH_ROW(ordered[row] = sourced_digit(row))
#endif
}

// Fills `ordered`. Returns to invocation d the count of digit d, and the place of its first key.
uvec2 rank_tile(uint tile) {
    own_place = GP_THREAD;
    place_step = THREADS;
    find_digits();
    for (bool guess = !misordered;; guess = false) {
        uint digit_count = count_digits(guess);
        publish_counts(tile, digit_count);
        if (digit_count == TILE && tile_size == TILE) {
            has_one_digit = true;
        }
        uvec2 digit = uvec2(digit_count, first_place(digit_count));
        if (has_one_digit) {
            keep_order();
            return digit;
        }
        place_keys(digit.y);
        if (order_tile(guess)) {
            return digit;
        }
        if (GP_THREAD == 0u) {
            gp_send(guess_failed, 1u);
        }
        RENEW_DIGITS()
        clear_counters();
        GP_BARRIER();
    }
}

// Rows past a short tile's end write its last key again, which spares every write a branch.
uint real_place_of(uint row) {
    return min(own_place + row * place_step, tile_size - 1u);
}

#if SELF_CHECKING

void write_tile(uint tile, uvec2 digit) {
    find_shifts(tile, digit.x, digit.y);
    EACH_ROW(write_key(digit_shifts[key_digit(ordered[row], digit_bit)] + real_place_of(row), ordered[row]))
}

#else

// Keys and values pass through `stage` a word at a time: stored in input order, and fetched in the new.
#define STAGE(word) EACH_ROW(stage[source_of(row)] = (word))
#define fetched(row) stage[ordered[row] & 0xFFFFu]

void write_tile(uint tile, uvec2 digit) {
#if HAS_out_keys && KEY_WORDS == 2
    STAGE(tile_keys[row].x)
    GP_BARRIER();
    EACH_ROW(tile_keys[row].x = fetched(row))
    GP_BARRIER();
    STAGE(tile_keys[row].y)
#elif HAS_out_keys
    STAGE(tile_keys[row])
#endif
    load_values();
    find_shifts(tile, digit.x, digit.y);
    uint targets[ROWS];
    EACH_ROW(targets[row] = digit_shifts[ordered[row] >> 16] + real_place_of(row))
#if KEY_WORDS == 2
    EACH_ROW(write_key(targets[row], uvec2(tile_keys[row].x, fetched(row))))
#else
    EACH_ROW(write_key(targets[row], fetched(row)))
#endif
#if HAS_values
    GP_BARRIER();
    STAGE(tile_values[row])
    GP_BARRIER();
    EACH_ROW(write_value(targets[row], fetched(row)))
#else
    EACH_ROW(write_value(targets[row], first_key + (ordered[row] & 0xFFFFu)))
#endif
}

#endif

// The caller must first call open_tile and set `misordered`, and then pass a barrier.
void scatter_keys(uint tile) {
    uvec2 digit = rank_tile(tile);
    if (tile_size < TILE) {
        EACH_ROW(ordered[row] = stage[real_place_of(row)])
        GP_BARRIER();
    }
    write_tile(tile, digit);
}
