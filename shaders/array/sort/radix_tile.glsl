// A stable ordering of one tile of keys by one 8-bit digit, in shared memory. Needs 256 threads or
// more. A team holds a run of the tile, a row of GP_LANES neighbouring keys at a time. A short tile
// is padded with the last digit, which stability keeps behind the real keys.
//
// A key's place comes from a counter for its team and digit, which several lanes of a row may need at
// once. The exact way ranks those lanes with gp_match. The fast way, the "guess", is an atomicAdd by
// each lane, which is stable only if the hardware serves lanes in order. GPUs do, though nothing
// promises it, so the kernels check the result, and repeat the work the exact way if it is wrong.
#include "array/sort/radix.h"
#include "lib/group/scan.glsl"
#include "lib/rows.glsl"
#include "lib/team/match.glsl"

const uint STAGED = ROWS * THREADS;

// Two teams share a word of counters, 16 bits each.
const uint TEAM_PAIRS = (GP_TEAMS + 1u) / 2u;
const uint COUNTERS = TEAM_PAIRS * DIGITS;

// Holds the counters at first, and later one word of each key or value. A spare word at the end lets the
// last key be compared with a next one, like the others.
shared uint stage[STAGED > COUNTERS ? STAGED + 1u : COUNTERS + uint(GP_LANES)];
shared bool misordered; // a guess has failed, so no more are made

uint first_key; // of this tile
uint tile_size; // real keys in it, at least one

// For the invocation's key of each row: its digit, which the kernel sets, and its place.
uint digits[ROWS];
uint places[ROWS];

// Where this invocation's key of a row is in the tile, before the ordering.
uint source_of(uint row) {
    return (gp_team() * ROWS + row) * uint(GP_LANES) + gp_lane();
}

// The same, but clamped to the real keys, so that a read needs no branch.
uint real_source_of(uint row) {
    return min(source_of(row), tile_size - 1u);
}

// Where this invocation's key of a row is in the tile, after the ordering.
uint place_of(uint row) {
    return row * THREADS + GP_THREAD;
}

bool team_has_keys() {
    return gp_team() * ROWS * uint(GP_LANES) < tile_size;
}

// For work that a team with nothing but padding can leave out.
#define EACH_OWN_ROW(s) if (team_has_keys()) { EACH_ROW(s) }

#define counter_index(digit) (gp_team() / 2u * DIGITS + (digit))
#define counter_of(digit) stage[counter_index(digit)]

uint own_shift() {
    return gp_team() % 2u * 16u;
}

uint own_half(uint counters) {
    return counters >> own_shift() & 0xFFFFu;
}

// Needs a barrier after it.
void clear_counters() {
    for (uint i = 0u; i < GP_ROLLED(COUNTERS); i += THREADS) {
        if (COUNTERS % THREADS == 0u || i + GP_THREAD < COUNTERS) {
            stage[i + GP_THREAD] = 0u;
        }
    }
}

// These two count a key, and return its word of counters as it was before that key.
uint count_by_guess(uint digit) {
    // Given an addend that it knows all lanes share, NVIDIA's compiler wraps each atomic in a test for
    // one address, which costs more than the atomic.
    uint zero = gp_lane() & gp_opaque(0u);
    return atomicAdd(counter_of(digit), 1u << own_shift() | zero);
}

uint count_exactly(uint digit, gp_mask peers) {
    uint below = gp_mask_count_below(peers);
#if GP_SUBGROUP_KHR
    // The last of the peers counts for all. The others add to spare words, since a branch would make
    // each row wait for the one before.
    uint last = gp_mask_last(peers);
    uint word = gp_lane() == last ? counter_index(digit) : COUNTERS + gp_lane();
    uint before = subgroupShuffle(atomicAdd(stage[word], (below + 1u) << own_shift()), last);
#else
    uint before = counter_of(digit);
    GP_MATCH_SYNC();
    if (below == 0u) {
        atomicAdd(counter_of(digit), gp_mask_count(peers) << own_shift());
    }
    GP_MATCH_SYNC();
#endif
    return before + (below << own_shift());
}

// Whether most of the team's first row has lane 0's digit. Atomics on one word queue up, so such a team
// does better with ballots.
bool is_crowded() {
#if GP_TUNED
    return gp_mask_count(gp_ballot(digits[0] == gp_broadcast(digits[0], 0u))) > uint(GP_LANES) / 2u;
#else
    return false;
#endif
}

// Returns to invocation d the number of keys with digit d. Leaves each key's old counters in `places`.
uint count_digits(bool guess) {
    if (guess && !is_crowded()) {
        EACH_OWN_ROW(places[row] = count_by_guess(digits[row]))
    } else if (team_has_keys() || GP_TUNED == 0) {
        gp_mask peers[ROWS];
        gp_match(digits, peers);
        EACH_ROW(places[row] = count_exactly(digits[row], peers[row]))
    }
    GP_BARRIER();
    uint both = 0u;
    if (GP_THREAD < DIGITS) {
        for (uint pair = 0u; pair < GP_ROLLED(TEAM_PAIRS); pair++) {
            both += stage[pair * DIGITS + GP_THREAD];
        }
    }
    return (both & 0xFFFFu) + (both >> 16);
}

// Invocation d gets the place of the first key with digit d. It acts as a barrier.
uint first_place(uint digit_count) {
    uint total;
    return gp_group_scan(digit_count, total);
}

// Turns `places` into each key's place in the ordered tile. Invocation d passes digit d's first place.
void place_keys(uint digit_start) {
    if (GP_THREAD < DIGITS) {
        uint next = digit_start * 0x10001u; // in both halves
        for (uint pair = 0u; pair < GP_ROLLED(TEAM_PAIRS); pair++) {
            uint both = stage[pair * DIGITS + GP_THREAD];
            stage[pair * DIGITS + GP_THREAD] = next + (both << 16);
            next += both + (both << 16 | both >> 16);
        }
    }
    GP_BARRIER();
    if (team_has_keys()) {
        EACH_ROW(places[row] = own_half(places[row] + counter_of(digits[row])))
    } else {
        EACH_ROW(places[row] = source_of(row))
    }
    GP_BARRIER();
}

uint ordered[ROWS];

// Moves a word of each of the invocation's keys to the key's place in `stage`, and then reads the
// invocation's rows of the result into `ordered`. `last` must be a word that sorts after all others.
#define ORDER_WORDS(word_of_row, last)                                                             \
    EACH_ROW(stage[places[row]] = (word_of_row))                                                   \
    if (GP_THREAD == 0u) {                                                                         \
        stage[STAGED] = (last);                                                                    \
    }                                                                                              \
    GP_BARRIER();                                                                                  \
    EACH_ROW(ordered[row] = stage[place_of(row)])

// Returns whether the ordered words ascend, each taken as word * factor + offset, and every invocation's
// `wrong` is 0. It acts as a barrier.
bool words_ascend(uint factor, uint offset, uint wrong) {
    EACH_ROW(uint next = stage[place_of(row) + 1u] * factor + offset;
             wrong |= max(ordered[row] * factor + offset, next) ^ next)
    if (wrong != 0u || GP_TEST_FALLBACKS != 0) {
        misordered = true;
    }
    GP_BARRIER();
    return !misordered;
}

// A word with the key's digit in its high half, and its place before the ordering in its low half.
uint sourced_digit(uint row) {
    return (digits[row] << 16) + source_of(row);
}

// Orders the sourced_digit words. Returns false if `places` came from a guess that was not stable.
bool order_sources(bool guess) {
    ORDER_WORDS(sourced_digit(row), GP_NONE)
    return words_ascend(1u, 0u, 0u) || !guess;
}

// Use this before repeating the work the exact way. It changes no value, but without it AMD's LLVM
// hoists the exact way's digit bits for every row out of the loop, and spills them.
#define RENEW_DIGITS() EACH_ROW(digits[row] ^= GP_OPAQUE_ZERO)
