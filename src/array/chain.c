/* Chooses how tiles learn what comes before them: see shaders/lib/device/chain.glsl. */
#include "array/steps.h"

#include "shaders/lib/device/chain.h"

void gp_run_chained(gp_call *call, gp_pass *pass, gp_lib_device_chain_part *part, gp_chain chain) {
    const uint64_t mark = gp_scratch_mark(call);
    uint32_t tiles = gp_max(gp_ceil_div(pass->count.max, pass->tile), 1);
    if (gp_device_of(call)->tuned && !chain.in_place && !chain.in_turn) {
        part->PHASE = GP_CHAIN_LOOK_BACK;
        part->SPINS = gp_device_of(call)->tuning.look_back_spins;
        part->chain_state = gp_zeroed(call, GP_CHAIN_STATE(tiles * chain.value_words));
    } else if (gp_is_within(call, &tiles, 1)) {
        part->PHASE = GP_CHAIN_ALONE;
    } else {
        const char *name = pass->name;
        gp_view totals =
            gp_scratch(call, (uint64_t)tiles * chain.value_words, chain.in_turn ? 16 : 4);
        pass->name = chain.totals_name;
        *part = (gp_lib_device_chain_part){
            .PHASE = GP_CHAIN_TOTALS, .chain_totals = totals, .chain_state = gp_zeroed(call, 1)};
        gp_run(call, pass);
        pass->name = name;
        *part = (gp_lib_device_chain_part){.PHASE = GP_CHAIN_PREFIXES, .chain_prefixes = totals};
    }
    gp_run(call, pass);
    gp_scratch_rewind(call, mark);
}
