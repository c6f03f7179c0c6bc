/* Chooses how tiles learn what comes before them: see shaders/lib/device/chain.glsl. */
#include "array/steps.h"

typedef enum chain_phase {
    LOOK_BACK,
    TOTALS,
    PREFIXES,
    ALONE
} chain_phase;

static void run_phase(gp_call *call, gp_pass pass, chain_phase phase, uint32_t state,
                      gp_view totals) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_add_buffer(&pass, "chain_totals", totals,
                  (phase == TOTALS ? GP_READ_WRITE : GP_READ) |
                      (totals.item_size > 4 ? GP_WIDE : 0));
    gp_add_define(&pass, "PHASE", phase);
    gp_add_define(&pass, "TICKETS", phase == LOOK_BACK && tuning->tile_tickets);
    gp_add_define(&pass, "SPINS", tuning->look_back_spins);
    gp_add_param(&pass, "chain_state", state);
    gp_run(call, &pass);
}

static uint32_t tiles_of(const gp_pass *pass) {
    return gp_max(gp_ceil_div(pass->count.max, pass->tile), 1);
}

void gp_run_twice(gp_call *call, const gp_pass *pass, const char *totals_name, size_t total_size) {
    uint32_t tiles = tiles_of(pass);
    if (tiles == 1 || gp_preparing(call)) {
        run_phase(call, *pass, ALONE, 0, (gp_view){0});
    }
    if (tiles > 1) {
        uint64_t mark = gp_scratch_mark(call);
        gp_view totals = gp_scratch(call, tiles, total_size);
        gp_pass first = *pass;
        first.name = totals_name;
        run_phase(call, first, TOTALS, gp_zeroed(call, 1), totals);
        run_phase(call, *pass, PREFIXES, 0, totals);
        gp_scratch_rewind(call, mark);
    }
}

void gp_run_chained(gp_call *call, const gp_pass *pass, const char *totals_name,
                    bool may_look_back) {
    if (may_look_back && gp_device_of(call)->tuned) {
        run_phase(call, *pass, LOOK_BACK, gp_zeroed(call, 2 + 2 * tiles_of(pass)), (gp_view){0});
    } else {
        gp_run_twice(call, pass, totals_name, 4);
    }
}
