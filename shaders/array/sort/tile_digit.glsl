// A stable ordering of a tile by one 8-bit digit, in shared memory. The kernel gives padding the last
// digit, and stability then keeps it behind the real keys.
//
// A key's place comes from a counter for its team and digit, which several lanes of a row may need at
// once. The exact way ranks those lanes with gp_match. The fast way, the "guess", is an atomicAdd by
// each lane, which is stable only if the hardware serves lanes in order. GPUs do, though nothing
// promises it, so the kernels check the result, and repeat the work the exact way if it is wrong.
#include "array/sort/sort_tile.glsl"
#include "lib/team/match.glsl"

shared bool misordered; // a guess has failed, so no more are made

// Where this invocation's key of a row is in the tile, after the ordering.
uint place_of(uint row) {
    return row * THREADS + GP_THREAD;
}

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
    return atomicAdd(counter_of(digit), varying_one() << own_shift());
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

// Atomics on one word queue up. So if most of the team's first row has lane 0's digit, the keys with that
// digit are counted by ballots, and this returns true. Their atomics go to spare words.
bool count_crowd() {
#if GP_TUNED
    uint usual = gp_broadcast(tile.digits[0], 0u);
    if (gp_mask_count(gp_ballot(tile.digits[0] == usual)) > uint(GP_LANES) / 2u) {
        uint crowd = 0u;
        EACH_ROW(bool is_usual = tile.digits[row] == usual;
                 gp_mask peers = gp_ballot(is_usual);
                 uint word = is_usual ? COUNTERS + gp_lane() : counter_index(tile.digits[row]);
                 tile.places[row] = atomicAdd(stage[word], varying_one() << own_shift());
                 if (is_usual) tile.places[row] = (crowd + gp_mask_count_below(peers)) << own_shift();
                 crowd += gp_mask_count(peers))
        if (gp_lane() == 0u) {
            atomicAdd(counter_of(usual), crowd << own_shift());
        }
        return true;
    }
#endif
    return false;
}

// Returns the number of keys with each own digit. Leaves each key's old counters in `places`.
digit_words count_digits(bool guess) {
    if (!guess) {
        gp_mask peers[ROWS];
        gp_match(tile.digits, peers);
        EACH_ROW(tile.places[row] = count_exactly(tile.digits[row], peers[row]))
    } else if (!count_crowd()) {
        EACH_ROW(tile.places[row] = count_by_guess(tile.digits[row]))
    }
    GP_BARRIER();
    digit_words counts;
    EACH_DIGIT_WORD(k) {
        uint both = 0u;
        if (OWNS_DIGITS) {
            for (uint pair = 0u; pair < GP_ROLLED(TEAM_PAIRS); pair++) {
                both += stage[pair * DIGITS + own_digit(k)];
            }
        }
        counts[k] = (both & 0xFFFFu) + (both >> 16);
    }
    return counts;
}

// For each own digit, the sum of the counts of all lower digits. It acts as a barrier.
digit_words scan_digits(digit_words counts) {
    uint sum = 0u, total;
    EACH_DIGIT_WORD(k) {
        sum += counts[k];
    }
    uint next = gp_group_scan(sum, total);
    digit_words below;
    EACH_DIGIT_WORD(k) {
        below[k] = next;
        next += counts[k];
    }
    return below;
}

// Turns `places` into each key's place in the ordered tile, given each own digit's first place.
void place_items(digit_words starts) {
    EACH_OWN_DIGIT(k) {
        uint next = starts[k] * 0x10001u; // in both halves
        for (uint pair = 0u; pair < GP_ROLLED(TEAM_PAIRS); pair++) {
            uint both = stage[pair * DIGITS + own_digit(k)];
            stage[pair * DIGITS + own_digit(k)] = next + (both << 16);
            next += both + (both << 16 | both >> 16);
        }
    }
    GP_BARRIER();
    EACH_ROW(tile.places[row] = own_half(tile.places[row] + counter_of(tile.digits[row])))
    GP_BARRIER();
}

// Moves a word of each of the invocation's keys to the key's place in `stage`, and then reads the
// invocation's rows of the result into `ordered`. `last` must be a word that sorts after all others.
#define ORDER_WORDS(word_of_row, last)                                                             \
    EACH_ROW(stage[tile.places[row]] = (word_of_row))                                              \
    if (GP_THREAD == 0u) {                                                                         \
        stage[ROOM] = (last);                                                                      \
    }                                                                                              \
    GP_BARRIER();                                                                                  \
    EACH_ROW(tile.ordered[row] = stage[place_of(row)])

// Returns whether every invocation's `wrong` is 0. It acts as a barrier.
bool guess_holds(uint wrong) {
    if (wrong != 0u || GP_TEST_FALLBACKS != 0) {
        misordered = true;
    }
    GP_BARRIER();
    return !misordered;
}

// The same, and whether the ordered words ascend, each taken as word * factor + offset.
bool words_ascend(uint factor, uint offset, uint wrong) {
    EACH_ROW(uint next = stage[place_of(row) + 1u] * factor + offset;
             wrong |= max(tile.ordered[row] * factor + offset, next) ^ next)
    return guess_holds(wrong);
}

// A word with the key's digit in its high half, and its place before the ordering in its low half.
uint sourced_digit(uint row) {
    return (tile.digits[row] << 16) + source_of(row);
}

// Orders the sourced_digit words. Returns false if `places` came from a guess that was not stable.
bool order_sources(bool guess) {
    ORDER_WORDS(sourced_digit(row), GP_NONE)
    return words_ascend(1u, 0u, 0u) || !guess;
}

// Use this before repeating the work the exact way. It changes no value, but without it AMD's LLVM
// hoists the exact way's digit bits for every row out of the loop, and spills them.
#define RENEW_DIGITS() forget_sources(); EACH_ROW(tile.digits[row] ^= GP_OPAQUE_ZERO)
