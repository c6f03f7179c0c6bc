// Tells a radix tile where its keys of each digit go. Invocation d handles digit d. The tuned path looks
// back over `tile_state`; on the portable one, offsets.comp has left the answer there.
#include "array/sort/radix_pass.glsl"

@inout polled tile_state   // a word for each digit of each tile
@option SPINS, READS_AHEAD // look-back's tries before it gives up, and the tiles that each try reads

// How many keys of the whole input have a lower digit. The whole group must call it together.
uint keys_below_digit() {
    uint total;
    return gp_group_scan(tile.digit_total, total);
}

#if GP_TUNED

#define state_of(number) tile_state((number) * DIGITS + GP_THREAD)

// A state word is a count under a 2-bit status. A pass leaves every word INCLUSIVE. Odd passes invert that
// bit's meaning, so the previous pass's words read as "not yet", and one clearing serves a whole sort.
const uint COUNT_BITS = 0x3FFFFFFFu;
const uint OWN_COUNT = 0x40000000u;
const uint INCLUSIVE = 0x80000000u;
#define PASS_FLIP (pass_index << 31)

shared uint silent_end; // one past the highest tile that some digit gave up on

void post(uint word) {
    if (GP_THREAD < DIGITS) {
        gp_send(state_of(tile.number), word ^ PASS_FLIP);
    }
}

// There is nothing to look back for in the first tile, nor for a digit that no key has.
bool knows_target() {
    return tile.number == 0u || tile.digit_total == 0u;
}

void publish_counts() {
    tile.digit_target = 0u;
    if (tile.number == 0u) {
        tile.digit_target = keys_below_digit();
    }
    post((knows_target() ? INCLUSIVE : OWN_COUNT) + tile.digit_target + tile.digit_count);
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
}

// For a pass that only copies. No group reads the word until the next pass, so it needs no gp_send.
void publish_nothing() {
    if (GP_THREAD < DIGITS) {
        state_of(tile.number) = INCLUSIVE ^ PASS_FLIP;
    }
}

// Adds the posted counts of the tiles below `next` to `tile.digit_target`. Returns true on reaching an
// inclusive one, or false after SPINS tries. It uses masks, as branches would outlast the reads.
bool walk_back(inout uint next) {
    uint seen = 0u;
    for (uint spins = 0u; spins < uint(SPINS) && seen < INCLUSIVE; spins++) {
        uint words[READS_AHEAD];
        for (int k = 0; k < READS_AHEAD; k++) {
            words[k] = gp_poll(state_of(uint(max(int(next) - 1 - k, 0))));
        }
        uint open = GP_NONE;
        for (int k = 0; k < READS_AHEAD; k++) {
            uint word = (words[k] ^ PASS_FLIP) & open;
            open = uint(int(word << 1) >> 31);
            tile.digit_target += word & (open | uint(int(word) >> 31));
            seen |= word;
            next += open;
        }
    }
    tile.digit_target &= COUNT_BITS;
    return seen >= INCLUSIVE;
}

// Counts a whole tile's digits in place of the group that owns it.
uint recount(uint number) {
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = 0u;
    }
    GP_BARRIER();
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
    for (uint i = number * TILE + GP_THREAD; i < min(number * TILE + TILE, gp_count()); i += THREADS) {
        atomicAdd(digit_shifts[digit_of(read_key(i))], 1u);
    }
    GP_BARRIER();
    return GP_THREAD < DIGITS ? digit_shifts[GP_THREAD] : 0u;
}

// GL promises no progress between work groups, so if a tile stays silent, this group counts its digits.
void find_shifts() {
    uint next = tile.number;
    bool done = GP_THREAD >= DIGITS || knows_target();
    for (;;) {
        if (!done) {
            bool forced = GP_TEST_FALLBACKS != 0 && tile.number - next < 2u;
            done = next == 0u || (!forced && walk_back(next));
            if (done) {
                post(INCLUSIVE + tile.digit_target + tile.digit_count);
            } else {
                atomicMax(silent_end, next);
            }
        }
        if (GP_THREAD < DIGITS) {
            digit_shifts[GP_THREAD] = tile.digit_target - tile.digit_start;
        }
        GP_BARRIER();
        if (silent_end == 0u) {
            return;
        }
        uint silent = silent_end - 1u;
        uint count = recount(silent);
        if (silent == 0u) {
            count += keys_below_digit();
        }
        if (!done && next == silent + 1u) {
            tile.digit_target += count;
            next--;
        }
    }
}

#else

void publish_counts() {}

void publish_nothing() {}

void find_shifts() {
    uint below = keys_below_digit();
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = below + keys_before_tile(tile.number, GP_THREAD) - tile.digit_start;
    }
    GP_BARRIER();
}

#endif
