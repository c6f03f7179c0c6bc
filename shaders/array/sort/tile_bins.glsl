// Orders a tile in a time that does not grow with the length of its keys, by guessing each item's place.
//
// 1. The tile has as many bins as items. An item's *spot* is its rank, scaled from the tile's range to
//    the bins: a bin's number, and a fraction. The bins are counted and scanned.
// 2. If keys are uneven, some bins are crowded. Then each item's fraction is scaled to the places that
//    its bin got, which gives a better spot, and the count is repeated.
// 3. Each item becomes one word, which holds what fits of its rank or spot, above its source. The words
//    are written to their bins, in whatever order the counting atomics gave.
// 4. Exchanges between neighbours put each bin in order.
// 5. Where words tie in all but their source, the whole keys decide.
#include "array/sort/rank_range.glsl"
#include "array/sort/sort_tile.glsl"
#include "array/sort/tile_segments.glsl"

// Whether values are loaded before the exchanges, which then hide the wait. Long keys lack the registers.
const bool LOADS_VALUES_EARLY = KEY_WORDS == 1;

const uint SOURCE_BITS = ROOM <= 2048u ? 11u : ROOM <= 4096u ? 12u : ROOM <= 8192u ? 13u : 14u;
const uint SOURCE_MASK = (1u << SOURCE_BITS) - 1u;
const uint FRACTION_BITS = 31u - SOURCE_BITS;

const uint REACH = 8u;       // one round of exchanges orders bins of up to this many items
const uint CROWDED = 16u;    // a fuller bin is worth another count
const uint FULLEST = 64u;    // a fuller bin is left to tile_digits.glsl, unless it is in order
const uint MOST_COUNTS = 3u;

// The exchanges read REACH words past each end of the tile.
#define sorted_word(place) stage[REACH + (place)]

shared uint fullest_bin; // 0 if it is within REACH
shared bool has_disorder, has_long_ties;

// A barrier must follow.
void clear_bins() {
    EACH_ROW(stage[row * THREADS + GP_THREAD] = 0u)
    if (GP_THREAD == 0u) {
        fullest_bin = 0u;
        has_disorder = false;
        has_long_ties = false;
    }
}

#define rank_of(row) tile.keys[row] // ranks replace the keys, which are found again at the end
#define spot_of(row) tile.digits[row]
#define bin_of(row) (spot_of(row) >> FRACTION_BITS)

uint first_spot(rank_range range, key_t rank, uint first_bin, uint bins) {
    uint high, low;
    umulExtended(position_in(range, rank), bins << FRACTION_BITS, high, low);
    return (first_bin << FRACTION_BITS) + high;
}

// Each item of padding gets a bin of its own, where it stays.
void find_spots(rank_range range) {
#if SEGMENTED
    list_segment_starts();
    EACH_ROW(uint segment = segment_number(real_source_of(row));
             uint first = stage[segment];
             spot_of(row) = first_spot(range, rank_of(row), first, stage[segment + 1u] - first))
    GP_BARRIER();
    clear_bins();
    GP_BARRIER();
#else
    EACH_ROW(spot_of(row) = first_spot(range, rank_of(row), 0u, tile.size))
#endif
    forget_sources();
    EACH_ROW(spot_of(row) = source_of(row) < tile.size ? spot_of(row) : source_of(row) << FRACTION_BITS)
}

// Leaves each bin's first place in `stage`, and each item's place within its bin in tile.places. Returns
// fullest_bin.
uint count_bins() {
    uint one = varying_one();
    EACH_ROW(tile.places[row] = atomicAdd(stage[bin_of(row)], one))
    GP_BARRIER();
    uint counts[ROWS];
    uint sum = 0u, fullest = 0u, total;
    EACH_ROW(counts[row] = stage[GP_THREAD * ROWS + row];
             sum += counts[row];
             fullest = max(fullest, counts[row]))
    if (fullest > REACH) {
        atomicMax(fullest_bin, fullest);
    }
    uint place = gp_group_scan(sum, total);
    EACH_ROW(stage[GP_THREAD * ROWS + row] = place; place += counts[row])
    if (GP_THREAD == 0u) {
        stage[ROOM] = ROOM;
    }
    fullest = fullest_bin;
    GP_BARRIER();
    return fullest;
}

void refine_spots() {
    EACH_ROW(uint first = stage[bin_of(row)];
             uint fraction = spot_of(row) % (1u << FRACTION_BITS);
             spot_of(row) = (first << FRACTION_BITS) + fraction * (stage[bin_of(row) + 1u] - first))
    GP_BARRIER();
    clear_bins();
    GP_BARRIER();
}

// Whether a word holds its item's whole offset in the range. Bare keys need no source, so theirs do.
bool words_are_exact(rank_range range) {
    return BARE_KEYS != 0 || (SEGMENTED == 0 && bits_in(range.width) + SOURCE_BITS <= 32u);
}

const uint OFFSET_BIT = BARE_KEYS != 0 ? 0u : SOURCE_BITS; // of an exact word

void write_words(rank_range range) {
    forget_sources();
    EACH_ROW(tile.places[row] += stage[bin_of(row)])
    if (words_are_exact(range)) {
        EACH_ROW(uint offset = uint(rank_of(row) - range.least);
                 tile.digits[row] = BARE_KEYS != 0 ? offset : (offset << OFFSET_BIT) + source_of(row))
    } else {
        EACH_ROW(tile.digits[row] = (spot_of(row) << 1 & ~SOURCE_MASK) + source_of(row))
    }
    GP_BARRIER();
    EACH_ROW(sorted_word(tile.places[row]) = source_of(row) < tile.size ? tile.digits[row] : GP_NONE)
    if (GP_THREAD < REACH) {
        stage[GP_THREAD] = 0u;
        sorted_word(ROOM + GP_THREAD) = GP_NONE;
    }
    GP_BARRIER();
}

bool words_are_in_order() {
    uint wrong = 0u;
    EACH_ROW(uint next = sorted_word(source_of(row) + 1u);
             wrong |= max(sorted_word(source_of(row)), next) ^ next)
    if (wrong != 0u) {
        has_disorder = true;
    }
    GP_BARRIER();
    return !has_disorder;
}

// An invocation's window is ROWS neighbouring words, and REACH more on each side.
const uint WINDOW = ROWS + 2u * REACH;
#define EACH_IN_WINDOW(i, s) EACH_ROW(uint i = row; s) GP_TIMES_16(i, ROW_COUNT, s)

// REACH steps of an odd-even transposition sort. A word moves one place a step, so each invocation can
// run them all on its window, in registers, and be right about the middle. ROWS must be even.
void exchange_neighbours() {
    uint window[WINDOW + 1u];
    EACH_IN_WINDOW(i, window[i] = stage[GP_THREAD * ROWS + i])
    window[WINDOW] = GP_NONE;
    GP_BARRIER();
    GP_TIMES_8(step, 0, EACH_IN_WINDOW(i, if (i % 2u == step % 2u) {
        uint least = min(window[i], window[i + 1u]);
        window[i + 1u] = max(window[i], window[i + 1u]);
        window[i] = least;
    }))
    EACH_ROW(sorted_word(GP_THREAD * ROWS + row) = window[REACH + row])
    GP_BARRIER();
}

bool words_tie(uint a, uint b) {
    return (a ^ b) <= SOURCE_MASK;
}

key_t whole_rank(uint word) {
    return item_rank(read_key(tile.first + (word & SOURCE_MASK)));
}

// The invocation that has the first of a run of ties sorts the run by insertion. That is slow for long
// runs, so it gives up after a few comparisons for each of its rows, and the function returns false.
bool mend_ties() {
    forget_sources();
    uint rows = 0u;
    EACH_ROW(uint next = sorted_word(source_of(row) + 1u);
             rows |= words_tie(sorted_word(source_of(row)), next) ? 1u << row : 0u)
    for (int budget = 3 * ROW_COUNT; rows != 0u; rows &= rows - 1u) {
        uint first = source_of(gp_lowest_bit(rows));
        uint tie = sorted_word(first);
        if (first > 0u && words_tie(sorted_word(first - 1u), tie)) {
            continue;
        }
        for (uint next = first + 1u; next < tile.size && words_tie(sorted_word(next), tie) && budget >= 0;
             next++) {
            uint word = sorted_word(next);
            key_t rank = whole_rank(word);
            uint place = next;
            for (; place > first && rank_less(rank, whole_rank(sorted_word(place - 1u))); place--) {
                sorted_word(place) = sorted_word(place - 1u);
            }
            sorted_word(place) = word;
            budget -= int(next - place) + 1;
        }
        if (budget < 0) {
            has_long_ties = true;
        }
    }
    GP_BARRIER();
    return !has_long_ties;
}

// Leaves the words in order in sorted_word, or returns false. It needs rank_of, and clear bins.
bool order_by_bins(rank_range range) {
    find_spots(range);
    uint fullest = GP_NONE;
    for (uint counts = 1u;; counts++) {
        uint before = fullest;
        fullest = count_bins();
        if (fullest <= CROWDED || fullest == before || counts == MOST_COUNTS) {
            break;
        }
        refine_spots();
    }
    write_words(range);
    if (LOADS_VALUES_EARLY) {
        forget_sources();
        load_values();
    }
    if (fullest <= CROWDED || !words_are_in_order()) {
        if (fullest > FULLEST) {
            return false;
        }
        uint steps = 0u;
        do {
            exchange_neighbours();
            steps += REACH;
        } while (steps < fullest);
    }
    return (words_are_exact(range) || mend_ties()) && (GP_TEST_FALLBACKS == 0 || gp_group() % 2u == 0u);
}
