// A tile's part in one pass of the radix sort: orders it by one digit, and writes each digit's run of
// keys to its place in the output. The digit is one of the key or, if the plan has buckets, of the bucket.
#include "array/sort/bucket_map.glsl"
#include "array/sort/tile_blocks.glsl"
#include "array/sort/tile_digit.glsl"

@param uint digit_bit, pass_index   // the key digit's lowest bit, and the pass's number within the sort
@param zeroed histogram, sort_state // the whole input's digit counts for this pass, and radix.h's words

// This kernel is slow to compile, so these are params and not variants. With numbers_items, each item's
// value is its index, and `values` is never read.
@param bool float_keys, numbers_items

// For each digit, what to add to a key's place in the tile to get its place in the output.
shared uint digit_shifts[DIGITS];

// The kernel defines these two. The first follows tile.digit_count. The second follows tile.digit_start,
// fills digit_shifts, and acts as a barrier.
void publish_counts();
void find_shifts();

// How many keys with the digit are in earlier tiles, once offsets.comp has scanned the kernel's tile_state.
uint keys_before_tile(uint number, uint digit) {
    uint first = number - number % tiles_a_block(gp_ceil_div(gp_count(), TILE));
    uint in_block = tile_state(number * DIGITS + digit);
    return tile_state(first * DIGITS + digit) + (number == first ? 0u : in_block);
}

#define guess_failed gp_zeroed(sort_state + SORT_STATE_GUESS_FAILED)

#if KEY_WORDS == 1 && !BARE_KEYS
#define has_float_keys float_keys
#else
#define has_float_keys false
#define float_rank(key) (key)
#endif

// Fills tile.digits with the digits of these keys.
void find_digits(key_t bits[ROWS]) {
    if (has_float_keys) {
        EACH_ROW(bits[row] = float_rank(bits[row]))
    }
#if PLANNED
    // One formula serves buckets and keys: the range is made to give positions with the digit at their top.
    bucket_map map = planned_map();
    uint digit_bits = map.depth != 0u ? SORT_DIGIT_BITS(map.depth) : DIGIT_BITS;
    uint up = digit_bits * (map.depth - 1u - pass_index) & 31u;
    map.range.factor <<= map.uses_cells ? 0u : up;
    if (map.depth == 0u) {
        map.range = rank_range(key_t(0u), key_t(GP_NONE), digit_bit, 1u << 24);
    }
    EACH_ROW(tile.digits[row] = nearest_position(map.range, item_rank(bits[row])))
    if (map.uses_cells) {
        EACH_ROW(tile.digits[row] = position_by_cells(tile.digits[row]) << up)
    }
    EACH_ROW(tile.digits[row] >>= 32u - digit_bits)
#else
    EACH_ROW(tile.digits[row] = key_digit(bits[row], digit_bit))
#endif
}

// The same for one key.
uint digit_of(key_t key) {
    key_t bits = has_float_keys ? float_rank(key) : key;
    bucket_map map = planned_map();
    return map.depth != 0u ? bucket_digit(map, key_rank(bits), pass_index) : key_digit(bits, digit_bit);
}

// Loads the tile's keys, and clears its counters. A barrier must follow.
void open_tile(uint first, uint end) {
    start_tile(first, min(end - first, TILE));
    load_keys();
    clear_counters();
}

#define LAST_KEY (~key_flip)

void pad_tile() {
    forget_sources();
    EACH_ROW(if (source_of(row) >= tile.size) {
        tile.digits[row] = DIGITS - 1u;
        if (BARE_KEYS != 0) tile.keys[row] = key_t(LAST_KEY);
    })
}

#if BARE_KEYS
// Whether the staged keys ascend by bucket. They must in the second pass, since the first sorted the low
// digit. Most tiles have only one low digit, and then any order will do. It acts as a barrier.
bool buckets_ascend(bucket_map map, uint wrong) {
    uint first = bucket_digit(map, key_rank(read_key(tile.first)), 0u);
    uint last = bucket_digit(map, key_rank(read_key(tile.first + tile.size - 1u)), 0u);
    for (uint place = GP_THREAD; pass_index > 0u && first != last && place < TILE; place += THREADS) {
        wrong |= uint(bucket_of(map, key_rank(stage[place])) > bucket_of(map, key_rank(stage[place + 1u])));
    }
    return guess_holds(wrong);
}

// Orders the keys, and returns false if a guess broke stability. The keys themselves show that: earlier
// passes sorted their lower bits, so they must now ascend on all the digits so far. The padding is checked
// separately, since it can tie with a real key on those digits. The first pass needs only that check.
bool order_tile(bool guess) {
    ORDER_WORDS(tile.keys[row], LAST_KEY)
    if (!guess || (pass_index == 0u && tile.size == TILE)) {
        return true;
    }
    uint wrong = 0u;
    for (uint place = tile.size + GP_THREAD; place < TILE; place += THREADS) {
        wrong |= stage[place] ^ LAST_KEY;
    }
    bucket_map map = planned_map();
    if (map.depth != 0u) {
        return buckets_ascend(map, wrong);
    }
    // A multiply-add does key_flip's work: flipping all bits is a negation, and the highest an addition.
    uint shift = 24u - digit_bit;
    return words_ascend(((key_flip & 1u) != 0u ? GP_NONE : 1u) << shift, key_flip << shift, wrong);
}
#else
#define order_tile order_sources
#endif

// Fills tile.ordered, tile.digit_count and tile.digit_start.
void rank_tile() {
    find_digits(tile.keys);
    if (tile.size < TILE) {
        pad_tile();
    }
    for (bool guess = !misordered;; guess = false) {
        tile.digit_count = count_digits(guess);
        publish_counts();
        tile.digit_start = scan_digits(tile.digit_count);
        place_items(tile.digit_start);
        if (order_tile(guess)) {
            return;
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
    return min(place_of(row), tile.size - 1u);
}

// Fills tile.values, by source.
void take_values() {
    if (VALUES_ARE_INDICES || (HAS_values != 0 && numbers_items)) {
        EACH_ROW(tile.values[row] = real_item_of(row))
    } else {
        load_values();
    }
}

void write_tile() {
#if BARE_KEYS
    find_digits(tile.ordered);
    find_shifts();
    EACH_ROW(write_item(digit_shifts[tile.digits[row]] + real_place_of(row), tile.ordered[row], 0u))
#else
    forget_sources();
    stage_keys();
    take_values();
    find_shifts();
    fetch_keys();
    move_values();
    EACH_ROW(uint target = digit_shifts[tile.ordered[row] >> 16] + real_place_of(row);
             write_item(target, tile.keys[row], tile.values[row]))
#endif
}

// The caller must first call open_tile and load_plan, and set `misordered`, and then pass a barrier.
void scatter_keys() {
    rank_tile();
    if (tile.size < TILE) {
        EACH_ROW(tile.ordered[row] = stage[real_place_of(row)])
        GP_BARRIER();
    }
    write_tile();
}
