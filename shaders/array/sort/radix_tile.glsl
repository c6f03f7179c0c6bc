// A stable ordering of one tile of keys by one 8-bit digit, in shared memory. Needs 256 threads or
// more. A team holds a run of the tile, a row of GP_LANES neighbouring keys at a time. A short tile
// is padded with keys that come last, which stability keeps behind the real ones.
//
// A key's place comes from a counter for its team and digit. The exact way to share a counter among
// the lanes of a row is gp_match. The fast way is a guess: an atomicAdd each, which is stable only if
// the hardware serves the lanes in order. GPUs do, though nothing promises it, so the kernels check
// the result, and go again the exact way if it is wrong.
#include "array/sort/radix.h"
#include "lib/group/scan.glsl"
#include "lib/rows.glsl"
#include "lib/team/match.glsl"

const uint STAGED = ROWS * THREADS;

// The kernel defines this: the digit of the invocation's key of a row.
uint digit_of(uint row);

// Two teams share a word of counters, 16 bits each.
const uint TEAM_PAIRS = (GP_TEAMS + 1u) / 2u;

// First the counters, then one word of each key or value in its new place. A spare word at the end
// lets the last key look at its neighbour like the others.
shared uint stage[STAGED >= TEAM_PAIRS * DIGITS ? STAGED + 1u : TEAM_PAIRS * DIGITS];
shared bool misordered; // a guess has failed, so no more are made

uint first_key; // of this tile
uint tile_size; // real keys in it
uint places[ROWS]; // the key's digit in the high half, and its place in the low

// Where this invocation's key of a row is in the tile, before the ordering.
uint source_of(uint row) {
    return (gp_team() * ROWS + row) * uint(GP_LANES) + gp_lane();
}

// The same, but clamped to the real keys, so that a read needs no branch.
uint real_source_of(uint row) {
    return min(source_of(row), max(tile_size, 1u) - 1u);
}

// An invocation's row of the ordered tile is the key at this place.
uint place_of(uint row) {
    return row * THREADS + GP_THREAD;
}

bool team_has_keys() {
    return gp_team() * ROWS * uint(GP_LANES) < tile_size;
}

// For work that a team with nothing but padding can leave out.
#define EACH_OWN_ROW(s) if (team_has_keys()) { EACH_ROW(s) }

#define counter_of(digit) stage[gp_team() / 2u * DIGITS + (digit)]

uint own_shift() {
    return gp_team() % 2u * 16u;
}

uint own_half(uint counters) {
    return counters >> own_shift() & 0xFFFFu;
}

// Needs a barrier after it.
void clear_counters() {
    for (uint i = 0u; i < GP_ROLLED(TEAM_PAIRS * DIGITS); i += THREADS) {
        if (TEAM_PAIRS * DIGITS % THREADS == 0u || i + GP_THREAD < TEAM_PAIRS * DIGITS) {
            stage[i + GP_THREAD] = 0u;
        }
    }
}

uint count_by_guess(uint digit) {
    // Given an addend that it knows all lanes share, NVIDIA's compiler wraps each atomic in a test for
    // one address, which costs more than the atomic.
    uint zero = gp_lane() & gp_opaque(0u);
    return digit << 16 | own_half(atomicAdd(counter_of(digit), 1u << own_shift() | zero));
}

uint count_exactly(uint digit) {
    gp_peers peers = gp_match(digit);
#if GP_SUBGROUP_KHR
    uint before = 0u;
    if (peers.below == 0u) {
        before = atomicAdd(counter_of(digit), peers.count << own_shift());
    }
    before = subgroupShuffle(before, peers.first);
#else
    uint before = counter_of(digit);
    GP_MATCH_SYNC();
    if (peers.below == 0u) {
        atomicAdd(counter_of(digit), peers.count << own_shift());
    }
    GP_MATCH_SYNC();
#endif
    return digit << 16 | (own_half(before) + peers.below);
}

// Atomics on one word queue up, so a team whose first row is crowded does better with ballots.
bool is_crowded() {
#if GP_TUNED
    uint digit = digit_of(0u);
    return gp_mask_count(gp_ballot(digit == gp_broadcast(digit, 0u))) > uint(GP_LANES) / 4u;
#else
    return false;
#endif
}

// Whether all of the team's keys share the digit, as they often do in nearly sorted input.
bool is_one_digit() {
#if GP_TUNED
    uint digit = gp_broadcast(digit_of(0u), 0u);
    uint others = 0u;
    EACH_ROW(others |= digit_of(row) ^ digit)
    return !gp_mask_any(gp_ballot(others != 0u));
#else
    return false;
#endif
}

void count_one_digit(uint digit) {
    if (gp_lane() == 0u) {
        atomicAdd(counter_of(digit), ROWS * uint(GP_LANES) << own_shift());
    }
    EACH_ROW(places[row] = digit << 16 | (row * uint(GP_LANES) + gp_lane()))
}

// Invocation d gets the number of keys with digit d.
uint count_digits(bool guess) {
    if (!team_has_keys() && (guess || GP_TUNED != 0)) {
        // Nothing but padding, which can stay where it is.
        EACH_ROW(places[row] = GP_NONE)
    } else if (guess && !is_crowded()) {
        EACH_ROW(places[row] = count_by_guess(digit_of(row)))
    } else if (is_one_digit()) {
        count_one_digit(digit_of(0u));
    } else {
        EACH_ROW(places[row] = count_exactly(digit_of(row)))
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

// Completes `places`. Invocation d gets the place of the first key with digit d.
uint place_keys(uint digit_count) {
    uint total;
    uint digit_start = gp_group_scan(digit_count, total);
    if (GP_THREAD < DIGITS) {
        uint next = digit_start;
        for (uint pair = 0u; pair < GP_ROLLED(TEAM_PAIRS); pair++) {
            uint both = stage[pair * DIGITS + GP_THREAD];
            uint second = next + (both & 0xFFFFu);
            stage[pair * DIGITS + GP_THREAD] = next | second << 16;
            next = second + (both >> 16);
        }
    }
    GP_BARRIER();
    if (places[0] == GP_NONE) {
        EACH_ROW(places[row] = (DIGITS - 1u) << 16 | source_of(row))
    } else {
        EACH_ROW(places[row] += own_half(counter_of(places[row] >> 16)))
    }
    GP_BARRIER();
    return digit_start;
}

// Moves a word of each of the invocation's keys to the key's place in `stage`.
#define STAGE_WORDS(word_of_row) EACH_ROW(stage[places[row] & 0xFFFFu] = (word_of_row))

// Whether the words in `stage` ascend, once flipped and shifted left, and nothing else is `wrong`.
// It acts as a barrier.
bool stage_ascends(uint flip, uint shift, uint wrong) {
    if (GP_THREAD == 0u) {
        stage[STAGED] = ~flip;
    }
    GP_BARRIER();
    EACH_ROW(uint own = stage[place_of(row)] ^ flip;
             uint next = stage[place_of(row) + 1u] ^ flip;
             wrong |= uint(next << shift < own << shift))
    if (wrong != 0u || GP_TEST_FALLBACKS != 0) {
        misordered = true;
    }
    GP_BARRIER();
    return !misordered;
}

// Put this before going again the exact way. It changes nothing, but without it AMD's LLVM works out
// the exact way's bits of every row before the loop, and spills them.
#define RENEW_ROWS(words) EACH_ROW(words[row] ^= GP_OPAQUE_ZERO)

// Whether `places` keeps the keys of each digit in their order.
bool guess_was_stable() {
    STAGE_WORDS((places[row] & 0xFFFF0000u) | source_of(row))
    return stage_ascends(0u, 0u, 0u);
}
