#include "array/steps.h"

enum {
    LONG_RECORD = 128 /* bytes */
};

void gp_run_compaction(gp_call *call, gp_pass *pass, gp_array_compact_part *compact,
                       gp_lib_device_chain_part *chain, const char *totals_name) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    pass->threads = tuning->scan_threads;
    pass->tile = 4 * tuning->scan_threads * tuning->scan_rows;
    compact->ROW_COUNT = tuning->scan_rows;
    compact->RECORD_WORDS = compact->records.item_size / 4;
    compact->index_capacity = compact->out_indices.items;
    gp_run_chained(call, pass, chain, (gp_chain){.totals_name = totals_name, .value_words = 1});
}

/* A tile of long records is too much for one work group to move. So the compaction gives only their
 * indices, and a gather moves them. */
static void compact_long_records(gp_call *call, gp_array_compact_pass *pass) {
    gp_array_compact_part *c = &pass->compact;
    gp_slots_args slots = {"compact.move", c->records, c->out_records, .record_count = pass->count,
                           .first = c->base};
    c->records = c->out_records = (gp_view){0};
    c->out_indices = c->out_indices.buffer ? c->out_indices : gp_scratch(call, c->capacity, 4);
    c->out_count = c->out_count.buffer ? c->out_count : gp_scratch(call, 1, 4);
    gp_run_compaction(call, &pass->pass, c, &pass->chain, "compact.totals");
    slots.indices = c->out_indices;
    slots.end = gp_latch_count(call, c->out_count, c->capacity);
    gp_gather_slots(call, &slots);
}

static void compact(gp_call *call, const gpuprim_compact_desc *desc) {
    if (desc->records.buffer && !desc->out_records.buffer && desc->count.max > 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "records is set, but out_records is not");
    }
    if (desc->base.buffer && desc->capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0, but with a base it has no default");
    }
    const uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    const size_t size =
        desc->out_records.buffer ? gp_check_record_size(call, desc->record_size) : 0;
    gp_array_compact_pass pass = GP_PASS(array_compact, .name = "compact",
                                         .count = gp_check_count(call, "count", desc->count),
                                         .key_order.KEY_WORDS = 1, .compact.capacity = capacity);
    gp_array_compact_part *c = &pass.compact;
    if (desc->base.buffer) {
        c->base = gp_check_count(call, "base",
                                 (gpuprim_count){capacity, desc->base.buffer, desc->base.offset});
    }
    c->keys = gp_check_view(call, "flags", desc->flags, 4, pass.count.max, GP_READ);
    if (desc->out_records.buffer) {
        c->records = gp_check_view(call, "records", desc->records, size, pass.count.max, GP_READ);
    }
    c->out_records =
        gp_check_view(call, "out_records", desc->out_records, size, capacity, GP_OUTPUT);
    c->out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, capacity, GP_OUTPUT);
    c->out_count =
        gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT | GP_OUT_COUNT);
    c->out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, GP_OUTPUT);
    gp_require_an_output(call);
    if (size < LONG_RECORD) {
        gp_run_compaction(call, &pass.pass, c, &pass.chain, "compact.totals");
    } else {
        compact_long_records(call, &pass);
    }
}

GP_OPERATION(gpuprim_compact, gpuprim_compact_desc, compact)
