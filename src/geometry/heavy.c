#include "geometry/heavy.h"

#include "shaders/geometry/heavy.h"

enum {
    MOST_UNSHARED_ITEMS = 1024,
    ITEMS_A_PART = 16, /* with fewer, the descent to a part would be most of its work */
    MOST_SHARED_FIRST = 8192,
    MOST_WORDS_A_PART = 8, /* the records need 5; a grid's tree needs more in a tiny block */
    WITHOUT_BUDGET = 0     /* an id for gp_foresees */
};

gp_geometry_heavy_part gp_expect_heavy(gp_call *call, const gp_batch *batch, uint32_t items) {
    const uint32_t block_words = gp_saturate(gp_device_of(call)->limits.block_size / 4);
    const bool has_budget = batch->part.work_budget != GPUPRIM_DEFAULT_WORK_BUDGET;
    uint32_t queries = batch->count.max;
    if (queries == 0 || items <= MOST_UNSHARED_ITEMS ||
        (has_budget && !gp_foresees(call, WITHOUT_BUDGET)) ||
        !gp_is_within(call, &queries, block_words / MOST_WORDS_A_PART)) {
        return (gp_geometry_heavy_part){.heavy = gp_scratch(call, 0, 4)};
    }
    const uint32_t filling = gp_device_of(call)->tuning.heavy_query_parts;
    const uint32_t most_parts = gp_min(1u << gp_ceil_log2(items / ITEMS_A_PART), filling);
    const uint32_t room = gp_min(filling, block_words / MOST_WORDS_A_PART);
    const uint32_t parts =
        gp_max(queries, gp_min(gp_saturate((uint64_t)queries * most_parts), room));
    const uint32_t words = HEAVY_ROUNDS * HEAVY_RECORD_WORDS(queries, parts);
    return (gp_geometry_heavy_part){.heavy = gp_scratch(call, words, 4),
                                    .list_room = queries,
                                    .part_room = parts,
                                    .most_parts = most_parts,
                                    .most_shared_first = MOST_SHARED_FIRST,
                                    .heavy_state = gp_zeroed(call, HEAVY_STATE_WORDS)};
}

static void run_round(gp_call *call, gp_pass *pass, gp_geometry_heavy_part *heavy, uint32_t round) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    pass->threads = tuning->group_threads;
    pass->count = gp_exactly(heavy->part_room);
    pass->max_groups = tuning->heavy_query_groups;
    heavy->SHARED = true;
    heavy->only_round = round;
    if (gp_may_be_heavy(*heavy)) {
        gp_run(call, pass);
    }
}

void gp_share_heavy(gp_call *call, gp_pass *pass, gp_geometry_heavy_part *heavy) {
    for (uint32_t round = 0; round < HEAVY_ROUNDS; round++) {
        run_round(call, pass, heavy, round);
    }
}

void gp_revisit_heavy(gp_call *call, gp_pass *pass, gp_geometry_heavy_part *heavy) {
    run_round(call, pass, heavy, HEAVY_ROUNDS);
}
