/* Chooses how tiles learn what comes before them: see shaders/lib/device/chain.glsl. */
#include "array/steps.h"

#include "shaders/lib/device/chain.h"

static void run_phase(gp_call *call, gp_pass pass, uint32_t phase, uint32_t state, gp_view totals) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    unsigned wide = totals.item_size > 4 ? GP_WIDE : 0;
    gp_add_buffer(&pass, "chain_totals", totals,
                  phase == GP_CHAIN_TOTALS ? GP_READ_WRITE | GP_RECEIVED | wide : GP_READ);
    gp_add_define(&pass, "PHASE", phase);
    gp_add_define(&pass, "TICKETS", phase == GP_CHAIN_LOOK_BACK && tuning->tile_tickets);
    gp_add_define(&pass, "SPINS", tuning->look_back_spins);
    gp_add_param(&pass, "chain_state", state);
    gp_run(call, &pass);
}

static uint32_t tiles_of(const gp_pass *pass) {
    return gp_max(gp_ceil_div(pass->count.max, pass->tile), 1);
}

typedef struct two_passes {
    const gp_pass *pass;
    gp_chain chain;
} two_passes;

static void run_one_tile(gp_call *call, const void *args, uint32_t tiles) {
    (void)tiles;
    run_phase(call, *((const two_passes *)args)->pass, GP_CHAIN_ALONE, 0, (gp_view){0});
}

static void run_many_tiles(gp_call *call, const void *args, uint32_t tiles) {
    const two_passes *both = args;
    gp_view totals =
        gp_scratch(call, (uint64_t)tiles * both->chain.value_words, both->chain.in_turn ? 16 : 4);
    gp_pass first = *both->pass;
    first.name = both->chain.totals_name;
    run_phase(call, first, GP_CHAIN_TOTALS, gp_zeroed(call, 1), totals);
    run_phase(call, *both->pass, GP_CHAIN_PREFIXES, 0, totals);
}

void gp_run_chained(gp_call *call, const gp_pass *pass, gp_chain chain) {
    if (gp_device_of(call)->tuned && !chain.in_place && !chain.in_turn) {
        uint32_t state = gp_zeroed(call, GP_CHAIN_STATE(tiles_of(pass) * chain.value_words));
        run_phase(call, *pass, GP_CHAIN_LOOK_BACK, state, (gp_view){0});
    } else {
        const gp_way ways[] = {{1, run_one_tile}, {UINT32_MAX, run_many_tiles}};
        gp_choose(call, ways, &(two_passes){pass, chain}, tiles_of(pass));
    }
}
