// Gives each tile the combination of all tiles before it.
//
// A kernel calls gp_chain_start, returning if that says so, then gp_chain_publish as soon as it
// knows its tile's total, and gp_chain_prefix, which acts as a barrier, as late as it can. It also
// defines the function below.
#include "lib/device/chain.h"
#include "lib/group/scan.glsl"

@inout received wide chain_totals // see two_passes.glsl
@in chain_prefixes                // the same words, in the second pass
@option PHASE, SPINS
@param zeroed chain_state

// The total of any tile. The whole group calls it together, and it must act as a barrier.
gp_value tile_total(uint tile);

#if PHASE == GP_CHAIN_LOOK_BACK
#include "lib/device/look_back.glsl"
#else
#include "lib/device/two_passes.glsl"
#endif
