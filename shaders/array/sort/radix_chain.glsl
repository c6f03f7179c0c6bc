// Tells a radix tile where its keys of each digit go. Invocation d speaks for digit d. The tuned path
// looks back over `tile_state`; on the portable one, offsets.comp has left the answer there.
#include "array/sort/radix_pass.glsl"

// How many keys of the whole input have a lower digit. The whole group must call it together.
uint keys_below_digit() {
    uint total;
    return gp_group_scan(GP_THREAD < DIGITS ? gp_zeroed(histogram + GP_THREAD) : 0u, total);
}

#define state_of(tile) tile_state((tile) * DIGITS + GP_THREAD)

#if GP_TUNED

// A state word is a count under a 2-bit status. A pass leaves every word inclusive, and the next one
// uses the other two statuses, so the state is cleared once a sort.
const uint COUNT_BITS = 0x3FFFFFFFu;
#define OWN_COUNT (odd_pass != 0u ? 3u : 1u)
#define INCLUSIVE (odd_pass != 0u ? 0u : 2u)

shared uint silent_end; // one past the highest tile that some digit gave up on

void post(uint tile, uint status, uint count) {
    if (GP_THREAD < DIGITS) {
        gp_send(state_of(tile), status << 30 | count);
    }
}

void publish_counts(uint tile, uint digit_count) {
    post(tile, OWN_COUNT, digit_count);
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
}

// Only the next pass reads this, so it need not be sent.
void publish_nothing(uint tile) {
    if (GP_THREAD < DIGITS) {
        state_of(tile) = INCLUSIVE << 30;
    }
}

// Adds up posted tiles below `next`, READS_AHEAD reads in flight at a time, until one is inclusive,
// which it reports, or one stays silent. Tile 0's own count is of no use: only its inclusive one
// covers the lower digits.
bool walk_back(inout uint next, inout uint prefix) {
    for (uint spins = 0u; spins < uint(SPINS); spins++) {
        uint words[READS_AHEAD];
        for (uint k = 0u; k < uint(READS_AHEAD); k++) {
            words[k] = gp_poll(state_of(next - min(k + 1u, next)));
        }
        bool open = true;
        for (uint k = 0u; k < uint(READS_AHEAD); k++) {
            uint status = words[k] >> 30;
            if (open && status == INCLUSIVE) {
                prefix += words[k] & COUNT_BITS;
                return true;
            }
            open = open && status == OWN_COUNT && next > 1u;
            prefix += open ? words[k] & COUNT_BITS : 0u;
            next -= open ? 1u : 0u;
            spins = open ? 0u : spins;
        }
    }
    return false;
}

// Counts a whole tile's digits in place of the group that owns it.
uint recount(uint tile) {
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = 0u;
    }
    GP_BARRIER();
    if (GP_THREAD == 0u) {
        silent_end = 0u;
    }
    for (uint i = tile * TILE + GP_THREAD; i < min(tile * TILE + TILE, gp_count()); i += THREADS) {
        atomicAdd(digit_shifts[key_digit(read_key(i), digit_bit)], 1u);
    }
    GP_BARRIER();
    return GP_THREAD < DIGITS ? digit_shifts[GP_THREAD] : 0u;
}

// GL promises no progress between work groups, so the group counts a silent tile itself.
void find_shifts(uint tile, uint digit_count, uint digit_start) {
    uint next = tile;
    uint prefix = 0u;
    bool done = GP_THREAD >= DIGITS;
    for (uint reached = tile;;) {
        if (reached == 0u) {
            uint below = keys_below_digit();
            prefix += done ? 0u : below;
        }
        if (!done) {
            bool forced = GP_TEST_FALLBACKS != 0 && tile - next < 2u;
            done = next == 0u || (!forced && walk_back(next, prefix));
            if (done) {
                post(tile, INCLUSIVE, prefix + digit_count);
            } else {
                atomicMax(silent_end, next);
            }
        }
        if (GP_THREAD < DIGITS) {
            digit_shifts[GP_THREAD] = prefix - digit_start;
        }
        GP_BARRIER();
        if (silent_end == 0u) {
            return;
        }
        reached = silent_end - 1u;
        uint count = recount(reached);
        if (!done && next == reached + 1u) {
            prefix += count;
            next--;
        }
    }
}

#else

void publish_counts(uint tile, uint digit_count) {}

void publish_nothing(uint tile) {}

void find_shifts(uint tile, uint digit_count, uint digit_start) {
    uint below = keys_below_digit();
    if (GP_THREAD < DIGITS) {
        digit_shifts[GP_THREAD] = below + state_of(tile) - digit_start;
    }
    GP_BARRIER();
}

#endif
