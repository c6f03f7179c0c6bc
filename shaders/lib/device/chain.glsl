// Gives each tile the combination of all tiles before it.
//
// A kernel calls gp_chain_start, and returns if the result is false. It calls gp_chain_publish as soon
// as it knows its tile's total, and gp_chain_prefix, which acts as a barrier, as late as it can.
#include "lib/device/chain.h"
#include "lib/group/scan.glsl"

@inout received wide chain_totals // see two_passes.glsl
@in chain_prefixes                // the same words, in the second pass
@option PHASE, SPINS              // PHASE is from chain.h; look-back gives up on a tile after SPINS reads
@param zeroed chain_state         // look-back's words, or a counter of finished groups

// The kernel defines this: any tile's total. The whole group calls it, and it must act as a barrier.
gp_value tile_total(uint tile);

#if PHASE == GP_CHAIN_LOOK_BACK
#include "lib/device/look_back.glsl"
#else
#include "lib/device/two_passes.glsl"
#endif
