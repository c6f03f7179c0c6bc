// chain.glsl in one pass.
#include "lib/device/tile_order.glsl"

// Each of a tile's state words holds a status and 16 bits of the value. The value is complete whenever
// all the statuses agree, so no fence is needed.
const uint STATUS_MISSING = 0u;
const uint STATUS_OWN_TOTAL = 1u;
const uint STATUS_INCLUSIVE = 2u;

#define gp_tile_state(tile, w, part)                                                               \
    gp_zeroed(chain_state + GP_CHAIN_STATE((tile) * uint(GP_VALUE_WORDS) + (w)) + (part))

void gp_post(uint tile, uint status, gp_value value) {
    if (GP_THREAD == 0u) {
        GP_EACH_WORD(w) {
            gp_send(gp_tile_state(tile, w, 0u), status << 16 | (gp_word(value, w) & 0xFFFFu));
            gp_send(gp_tile_state(tile, w, 1u), status << 16 | gp_word(value, w) >> 16);
        }
    }
}

// Returns the tile's status. No two statuses share a bit, so words that disagree give STATUS_MISSING.
uint gp_read_post(uint tile, out gp_value value) {
    uint in_all = GP_NONE;
    GP_EACH_WORD(w) {
        uint low = gp_poll(gp_tile_state(tile, w, 0u));
        uint high = gp_poll(gp_tile_state(tile, w, 1u));
        gp_word(value, w) = high << 16 | (low & 0xFFFFu);
        in_all &= low & high;
    }
    return in_all >> 16;
}

// Folds posted tiles below `next` into `prefix`, a team's width at a time. Ends with `next` at 0, or
// just above a tile that stayed silent for SPINS reads.
void gp_walk_back(inout uint next, inout gp_value prefix) {
    uint spins = 0u;
    while (next > 0u && spins < uint(SPINS)) {
        gp_value value;
        uint status = gp_read_post(next - 1u - min(gp_lane(), next - 1u), value);
        status = gp_lane() < next ? status : STATUS_MISSING;
        uint missing = gp_mask_first(gp_ballot(status == STATUS_MISSING));
        uint inclusive = gp_mask_first(gp_ballot(status == STATUS_INCLUSIVE));
        uint taken = inclusive < missing ? inclusive + 1u : min(missing, uint(GP_LANES));
        gp_value earlier = gp_team_reduce_down(gp_lane() < taken ? value : GP_IDENTITY);
        prefix = GP_COMBINE(earlier, prefix);
        next = inclusive < missing ? 0u : next - taken;
        spins = taken == 0u ? spins + 1u : 0u;
    }
}

shared uint gp_walk_next;
shared gp_value gp_walk_prefix;

bool gp_chain_start(out uint tile) {
    tile = gp_claim_tile(chain_state);
    return true;
}

void gp_chain_publish(uint tile, gp_value total) {
    gp_post(tile, tile == 0u ? STATUS_INCLUSIVE : STATUS_OWN_TOTAL, total);
}

// GL promises no progress between work groups, so if a tile stays silent, this group totals it instead.
gp_value gp_chain_prefix(uint tile, gp_value total) {
    uint next = tile;
    gp_value prefix = GP_IDENTITY;
    for (;;) {
        bool forced = GP_TEST_FALLBACKS != 0 && tile - next < 2u;
        if (gp_team() == 0u && !forced) {
            gp_walk_back(next, prefix);
        }
        if (GP_THREAD == 0u) {
            gp_walk_next = next;
            gp_walk_prefix = prefix;
        }
        if (next == 0u) {
            gp_post(tile, STATUS_INCLUSIVE, GP_COMBINE(prefix, total));
        }
        GP_BARRIER();
        next = gp_walk_next;
        prefix = gp_walk_prefix;
        if (next == 0u) {
            return prefix;
        }
        next--;
        gp_value silent = tile_total(next);
        prefix = GP_COMBINE(silent, prefix);
    }
}
