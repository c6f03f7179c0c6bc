// A stable ordering of one tile of keys by one 8-bit digit, in shared memory. Needs 256 threads or
// more. A team holds a run of the tile, a row of GP_LANES neighbouring keys at a time.
//
// A key's place comes from a counter for its team and digit. The exact way to share a counter among
// the lanes of a row is gp_match. The fast way is an atomicAdd each, which is stable only if the
// hardware serves the lanes in order. GPUs do, though nothing promises it, so the result is checked,
// and the tile is ranked again the exact way if it is wrong.
#include "lib/key_order.glsl"
#include "lib/group_scan.glsl"
#include "lib/match.glsl"

const uint DIGITS = 256u;
#ifndef VERIFY
#define VERIFY 1
#endif
#ifndef CROWD
#define CROWD (GP_LANES / 4)
#endif
const uint ROWS = TILE / THREADS;

// Two teams share a word of counters, 16 bits each.
const uint TEAM_PAIRS = (GP_TEAMS + 1u) / 2u;

// First the counters, then one word of each key or value in its new place.
shared uint stage[TILE > TEAM_PAIRS * DIGITS ? TILE : TEAM_PAIRS * DIGITS];
shared bool misordered;

uint tile_size; // keys in this tile
key_t tile_keys[ROWS];
uint places[ROWS];

// Where this invocation's key of a row is in the tile, before the ordering.
uint source_of(uint row) {
    return (gp_team() * ROWS + row) * uint(GP_LANES) + gp_lane();
}

bool has_row(uint row) {
    return int(row) * GP_LANES < int(tile_size) - int(source_of(0u));
}

uint digit_of(key_t key, uint bit) {
    return rank_digit(key_rank(key), bit);
}

#define counter_of(digit) stage[gp_team() / 2u * DIGITS + (digit)]

uint own_half(uint counters) {
    return bitfieldExtract(counters, int(gp_team() % 2u) * 16, 16);
}

uint own_unit() {
    return 1u << (gp_team() % 2u * 16u);
}

void clear_counters() {
    for (uint i = GP_THREAD; i < TEAM_PAIRS * DIGITS; i += THREADS) {
        stage[i] = 0u;
    }
    if (GP_THREAD == 0u) {
        misordered = GP_TEST_FALLBACKS != 0;
    }
    GP_BARRIER();
}

void count_by_guess(uint bit) {
    for (uint row = 0u; row < ROWS; row++) {
        if (has_row(row)) {
            places[row] = own_half(atomicAdd(counter_of(digit_of(tile_keys[row], bit)), own_unit()));
        }
    }
}

void count_exactly(uint bit) {
    for (uint row = 0u; row < ROWS; row++) {
        uint digit = digit_of(tile_keys[row], bit);
        uvec2 peers = gp_match(digit, has_row(row));
        places[row] = own_half(counter_of(digit)) + peers.x;
        GP_MATCH_SYNC();
        if (peers.x == 0u && has_row(row)) {
            atomicAdd(counter_of(digit), peers.y * own_unit());
        }
#if GP_TUNED
        gp_team_sync();
#endif
    }
}

// Atomics on one word queue up, so a team whose first row is crowded does better with ballots.
bool is_crowded(uint bit) {
#if GP_TUNED
    uint digit = digit_of(tile_keys[0], bit);
    return gp_mask_count(gp_ballot(digit == gp_broadcast(digit, 0u))) > uint(CROWD);
#else
    return false;
#endif
}

// Invocation d gets the number of keys with digit d.
uint count_digits(uint bit, bool guess) {
    if (guess && !is_crowded(bit)) {
        count_by_guess(bit);
    } else {
        count_exactly(bit);
    }
    GP_BARRIER();
    uint both = 0u;
    if (GP_THREAD < DIGITS) {
        for (uint pair = 0u; pair < TEAM_PAIRS; pair++) {
            both += stage[pair * DIGITS + GP_THREAD];
        }
    }
    return (both & 0xFFFFu) + (both >> 16);
}

// Completes `places`. Invocation d gets the place of the first key with digit d.
uint place_keys(uint bit, uint digit_count) {
    uint total;
    uint digit_start = gp_group_scan(digit_count, total);
    if (GP_THREAD < DIGITS) {
        uint next = digit_start;
        for (uint pair = 0u; pair < TEAM_PAIRS; pair++) {
            uint both = stage[pair * DIGITS + GP_THREAD];
            uint second = next + (both & 0xFFFFu);
            stage[pair * DIGITS + GP_THREAD] = next | second << 16;
            next = second + (both >> 16);
        }
    }
    GP_BARRIER();
    for (uint row = 0u; row < ROWS; row++) {
        places[row] += own_half(counter_of(digit_of(tile_keys[row], bit)));
    }
    GP_BARRIER();
    return digit_start;
}

// Moves a word of each of the invocation's keys to the key's place in `stage`.
#define STAGE_WORDS(word_of_row)                                                                   \
    for (uint row = 0u; row < ROWS; row++) {                                                       \
        if (has_row(row)) {                                                                        \
            stage[places[row]] = (word_of_row);                                                    \
        }                                                                                          \
    }

// Whether keys of one digit kept their order.
bool is_stable(uint bit) {
#if VERIFY
    STAGE_WORDS(digit_of(tile_keys[row], bit) << 16 | source_of(row));
    GP_BARRIER();
    bool ascends = true;
    for (uint row = 0u; row < ROWS; row++) {
        uint place = row * THREADS + GP_THREAD;
        if (place + 1u < tile_size) {
            ascends = ascends && stage[place] < stage[place + 1u];
        }
    }
    if (!ascends) {
        misordered = true;
    }
    GP_BARRIER();
    return !misordered;
#else
    return true;
#endif
}
