// Gives each tile the combination of all tiles before it.
//
// A kernel calls gp_chain_start, returning if that says so, then gp_chain_publish as soon as it
// knows its tile's total, and gp_chain_prefix, which acts as a barrier, as late as it can. It also
// defines the function below.
#include "lib/device/chain.h"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"
#include "lib/device/tile_order.glsl"

// This invocation's part of any tile's total.
uint tile_share(uint tile);

uint gp_tile_total(uint tile) {
    uint total;
    gp_group_scan(tile_share(tile), total);
    return total;
}

#if PHASE == GP_CHAIN_LOOK_BACK

// Each of a tile's two words holds a status and half of a value, so the value is whole whenever the
// two agree, and no fence is needed.
const uint STATUS_MISSING = 0u;
const uint STATUS_OWN_TOTAL = 1u;
const uint STATUS_INCLUSIVE = 2u;

#define gp_tile_state(tile, part) gp_zeroed(chain_state + GP_CHAIN_TILE_STATE(tile) + (part))

void gp_post(uint tile, uint status, uint value) {
    if (GP_THREAD == 0u) {
        gp_send(gp_tile_state(tile, 0u), status << 16 | (value & 0xFFFFu));
        gp_send(gp_tile_state(tile, 1u), status << 16 | value >> 16);
    }
}

// Folds posted tiles below `next` into `prefix`, a team's width at a time. Ends with `next` at 0, or
// just above a tile that stayed silent for SPINS reads.
void gp_walk_back(inout uint next, inout uint prefix) {
    uint spins = 0u;
    while (next > 0u && spins < uint(SPINS)) {
        uint tile = next - 1u - min(gp_lane(), next - 1u);
        uint low = gp_poll(gp_tile_state(tile, 0u));
        uint high = gp_poll(gp_tile_state(tile, 1u));
        uint status = low >> 16 == high >> 16 && gp_lane() < next ? low >> 16 : STATUS_MISSING;
        uint missing = gp_mask_first(gp_ballot(status == STATUS_MISSING));
        uint inclusive = gp_mask_first(gp_ballot(status == STATUS_INCLUSIVE));
        uint taken = inclusive < missing ? inclusive + 1u : min(missing, uint(GP_LANES));
        uint value = gp_lane() < taken ? high << 16 | (low & 0xFFFFu) : GP_IDENTITY;
        uint nearer = gp_team_reduce(value);
        prefix = GP_COMBINE(nearer, prefix);
        next = inclusive < missing ? 0u : next - taken;
        spins = taken == 0u ? spins + 1u : 0u;
    }
}

shared uvec2 gp_walk;

bool gp_chain_start(out uint tile) {
    tile = gp_claim_tile(chain_state);
    return true;
}

void gp_chain_publish(uint tile, uint total) {
    gp_post(tile, tile == 0u ? STATUS_INCLUSIVE : STATUS_OWN_TOTAL, total);
}

// GL promises no progress between work groups, so the group totals a silent tile itself.
uint gp_chain_prefix(uint tile, uint total) {
    uint next = tile;
    uint prefix = GP_IDENTITY;
    for (;;) {
        bool forced = GP_TEST_FALLBACKS != 0 && tile - next < 2u;
        if (gp_team() == 0u && !forced) {
            gp_walk_back(next, prefix);
        }
        if (GP_THREAD == 0u) {
            gp_walk = uvec2(next, prefix);
        }
        if (next == 0u) {
            gp_post(tile, STATUS_INCLUSIVE, GP_COMBINE(prefix, total));
        }
        GP_BARRIER();
        next = gp_walk.x;
        prefix = gp_walk.y;
        if (next == 0u) {
            return prefix;
        }
        next--;
        uint silent = gp_tile_total(next);
        prefix = GP_COMBINE(silent, prefix);
    }
}

#else

#if PHASE == GP_CHAIN_TOTALS
void gp_scan_totals() {
    const uint BATCH = 8u;
    uint tiles = gp_group_count();
    uint carry = GP_IDENTITY;
    for (uint start = 0u; start < tiles; start += BATCH * THREADS) {
        uint first = start + BATCH * GP_THREAD;
        uint before[BATCH];
        uint sum = GP_IDENTITY;
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            uint own = first + k < tiles ? gp_receive(chain_totals(first + k)) : GP_IDENTITY;
            before[k] = sum;
            sum = GP_COMBINE(sum, own);
        }
        uint total;
        uint prefix = gp_group_scan(sum, total);
        prefix = GP_COMBINE(carry, prefix);
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            if (first + k < tiles) {
                chain_totals(first + k) = GP_COMBINE(prefix, before[k]);
            }
        }
        carry = GP_COMBINE(carry, total);
    }
}
#endif

bool gp_chain_start(out uint tile) {
    tile = gp_group();
#if PHASE == GP_CHAIN_TOTALS
    // Backwards, so that the second pass starts on what is still in the cache.
    tile = gp_group_count() - 1u - tile;
    uint total = gp_tile_total(tile);
    if (GP_THREAD == 0u) {
        gp_send(chain_totals(tile), total);
    }
    if (gp_finishes_last(chain_state)) {
        gp_scan_totals();
    }
#endif
    return PHASE != GP_CHAIN_TOTALS;
}

void gp_chain_publish(uint tile, uint total) {}

uint gp_chain_prefix(uint tile, uint total) {
    GP_BARRIER();
#if PHASE == GP_CHAIN_PREFIXES
    return chain_totals(tile);
#else
    return GP_IDENTITY;
#endif
}

#endif
