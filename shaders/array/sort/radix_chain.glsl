// Tells a radix tile where its keys of each digit go, given tile.number and tile.digit_total. The tuned path
// looks back over `tile_state`. On the portable one, the kernel reads what offsets.comp has left there.
#include "array/sort/radix_pass.glsl"

@inout polled tile_state   // a word for each digit of each tile
@option SPINS, READS_AHEAD // look-back's tries before it gives up, and the tiles that each try reads

// Neighbouring tiles whose keys are sorted together: the whole input, or a segment.
struct chain {
    uint first_tile, last_posting_tile; // a later tile has no words in tile_state
    uint first_key, end_key;
};

// The kernel defines this.
chain own_chain();

// Where the chain's first key of each own digit goes. The whole group must call it together.
digit_words first_targets() {
    digit_words targets = scan_digits(tile.digit_total);
    EACH_DIGIT_WORD(k) {
        targets[k] += own_chain().first_key;
    }
    return targets;
}

#if GP_TUNED

#define state_of(number, k) tile_state((number) * DIGITS + own_digit(k))

// A state word is a count under a 2-bit status. A pass leaves every word INCLUSIVE. Odd passes invert that
// bit's meaning, so the previous pass's words read as "not yet", and one clearing serves a whole sort.
const uint COUNT_BITS = 0x3FFFFFFFu;
const uint OWN_COUNT = 0x40000000u;
const uint INCLUSIVE = 0x80000000u;
#define PASS_FLIP (pass_index << 31)

shared uint silent_end; // one past the highest tile that some digit gave up on

void post(uint k, uint status) {
    if (OWNS_DIGITS && tile.number <= own_chain().last_posting_tile) {
        gp_send(state_of(tile.number, k), (status + tile.digit_target[k] + tile.digit_count[k]) ^ PASS_FLIP);
    }
}

// There is nothing to look back for in the first tile, nor for a digit that no key has.
bool knows_target(uint k) {
    return tile.number == own_chain().first_tile || tile.digit_total[k] == 0u;
}

void publish_counts() {
    EACH_DIGIT_WORD(k) {
        tile.digit_target[k] = 0u;
    }
    if (tile.number == own_chain().first_tile) {
        tile.digit_target = first_targets();
    }
    EACH_DIGIT_WORD(k) {
        post(k, knows_target(k) ? INCLUSIVE : OWN_COUNT);
    }
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
}

// For a pass that only copies. No group reads the word until the next pass, so it needs no gp_send.
void publish_nothing() {
    EACH_OWN_DIGIT(k) {
        state_of(tile.number, k) = INCLUSIVE ^ PASS_FLIP;
    }
}

// Adds the posted counts of the tiles below `next` to own digit k's target. Returns true on reaching an
// inclusive one, or false after SPINS tries. It uses masks, as branches would outlast the reads.
bool walk_back(uint k, inout uint next) {
    uint seen = 0u;
    for (uint spins = 0u; spins < uint(SPINS) && seen < INCLUSIVE; spins++) {
        uint words[READS_AHEAD];
        for (int i = 0; i < READS_AHEAD; i++) {
            words[i] = gp_poll(state_of(uint(max(int(next) - 1 - i, 0)), k));
        }
        uint open = GP_NONE;
        for (int i = 0; i < READS_AHEAD; i++) {
            uint word = (words[i] ^ PASS_FLIP) & open;
            open = uint(int(word << 1) >> 31);
            tile.digit_target[k] += word & (open | uint(int(word) >> 31));
            seen |= word;
            next += open;
        }
    }
    tile.digit_target[k] &= COUNT_BITS;
    return seen >= INCLUSIVE;
}

// Returns true once own digit k has its target. Otherwise it reports the silent tile, just below `next`.
bool look_back(uint k, inout uint next) {
    bool forced = GP_TEST_FALLBACKS != 0 && tile.number - next < 2u;
    bool done = next == own_chain().first_tile || (!forced && walk_back(k, next));
    if (done) {
        post(k, INCLUSIVE);
    } else {
        atomicMax(silent_end, next);
    }
    return done;
}

// Counts a whole tile's digits in place of the group that owns it. The first tile's counts are inclusive.
digit_words recount(uint number) {
    EACH_OWN_DIGIT(k) {
        digit_shifts[own_digit(k)] = 0u;
    }
    GP_BARRIER();
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
    uint first = own_chain().first_key + (number - own_chain().first_tile) * TILE;
    for (uint i = first + GP_THREAD; i < min(first + TILE, own_chain().end_key); i += THREADS) {
        atomicAdd(digit_shifts[digit_of(read_key(i))], 1u);
    }
    GP_BARRIER();
    digit_words counts;
    EACH_DIGIT_WORD(k) {
        counts[k] = OWNS_DIGITS ? digit_shifts[own_digit(k)] : 0u;
    }
    if (number == own_chain().first_tile) {
        digit_words targets = first_targets();
        EACH_DIGIT_WORD(k) {
            counts[k] += targets[k];
        }
    }
    return counts;
}

// GL promises no progress between work groups, so if a tile stays silent, this group counts its digits.
void find_shifts() {
    digit_words next;
    bool done[OWN_DIGITS];
    EACH_DIGIT_WORD(k) {
        next[k] = tile.number;
        done[k] = !OWNS_DIGITS || knows_target(k);
    }
    for (;;) {
        // An invocation owns at most two digits. Mesa would not unroll a loop over them that holds
        // another loop, and `tile` would then move from registers to memory.
        const uint LAST = OWN_DIGITS - 1u;
        if (!done[0]) {
            done[0] = look_back(0u, next[0]);
        }
        if (LAST > 0u && !done[LAST]) {
            done[LAST] = look_back(LAST, next[LAST]);
        }
        EACH_OWN_DIGIT(k) {
            digit_shifts[own_digit(k)] = tile.digit_target[k] - tile.digit_start[k];
        }
        GP_BARRIER();
        if (silent_end == 0u) {
            return;
        }
        uint silent = silent_end - 1u;
        digit_words counts = recount(silent);
        EACH_DIGIT_WORD(k) {
            if (!done[k] && next[k] == silent + 1u) {
                tile.digit_target[k] += counts[k];
                next[k]--;
            }
        }
    }
}

#endif
