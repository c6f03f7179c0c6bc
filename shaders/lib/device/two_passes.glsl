// chain.glsl in two passes, or in one for a single tile. `chain_totals` has an item for each word of
// each tile's total, which the first pass's last group replaces with the tile's prefix. With
// GP_SCAN_IN_TURN a prefix stays in four parts, the innermost first, since combining them beforehand
// would round differently.
#include "lib/device/last_group.glsl"

#define gp_stored(tile, w) ((tile) * uint(GP_VALUE_WORDS) + (w))

#if PHASE == GP_CHAIN_TOTALS
// Replaces each tile's total with its prefix. Only the last group to finish runs this.
void gp_scan_totals() {
    const uint BATCH = 8u;
    uint tiles = gp_group_count();
    gp_value carry = GP_IDENTITY;
    for (uint start = 0u; start < tiles; start += BATCH * THREADS) {
        uint first = start + BATCH * GP_THREAD;
        gp_value before[BATCH];
        gp_value sum = GP_IDENTITY;
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            gp_value own = GP_IDENTITY;
            GP_EACH_WORD(w) {
                gp_word(own, w) = first + k < tiles ? gp_receive(chain_totals(gp_stored(first + k, w)))
                                                    : gp_word(own, w);
            }
            before[k] = sum;
            sum = GP_COMBINE(sum, own);
        }
        gp_value inner, outer, total;
#ifdef GP_SCAN_IN_TURN
        gp_group_offsets(sum, inner, outer, total);
#else
        outer = gp_group_scan(sum, total);
        outer = GP_COMBINE(carry, outer);
#endif
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            if (first + k < tiles) {
                GP_EACH_WORD(w) {
#ifdef GP_SCAN_IN_TURN
                    chain_totals_set_quad(gp_stored(first + k, w),
                                          uvec4(gp_word(before[k], w), gp_word(inner, w),
                                                gp_word(outer, w), gp_word(carry, w)));
#else
                    chain_totals(gp_stored(first + k, w)) = gp_word(GP_COMBINE(outer, before[k]), w);
#endif
                }
            }
        }
        carry = GP_COMBINE(carry, total);
    }
}
#endif

bool gp_chain_start(out uint tile) {
    tile = gp_group();
#if PHASE == GP_CHAIN_TOTALS
    // This pass takes the tiles backwards, so that the second starts on what is still in the cache.
    tile = gp_group_count() - 1u - tile;
    gp_value total = tile_total(tile);
    if (GP_THREAD == 0u) {
        GP_EACH_WORD(w) {
            gp_send(chain_totals(gp_stored(tile, w)), gp_word(total, w));
        }
    }
    if (gp_finishes_last(chain_state)) {
        gp_scan_totals();
    }
#endif
    return PHASE != GP_CHAIN_TOTALS;
}

void gp_chain_publish(uint tile, gp_value total) {}

gp_value gp_prefix_part(uint tile, uint part) {
    gp_value prefix = GP_IDENTITY;
#if PHASE == GP_CHAIN_PREFIXES
    GP_EACH_WORD(w) {
        gp_word(prefix, w) = chain_prefixes_word(gp_stored(tile, w), part);
    }
#endif
    return prefix;
}

gp_value gp_chain_prefix(uint tile, gp_value total) {
    GP_BARRIER();
    return gp_prefix_part(tile, 0u);
}
