#include "array/steps.h"

void gp_run_compaction(gp_call *call, gp_pass *pass, const gp_compaction *compaction) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    pass->threads = tuning->compact_threads;
    pass->tile = 4 * tuning->compact_threads * tuning->compact_rows;
    gp_add_key_order(pass, compaction->order);
    gp_add_buffer(pass, "keys", compaction->keys, GP_READ | GP_WIDE);
    gp_add_buffer(pass, "records", compaction->records, GP_READ);
    gp_add_buffer(pass, "out_indices", compaction->out_indices, GP_WRITE);
    gp_add_buffer(pass, "out_records", compaction->out_records, GP_WRITE);
    gp_add_buffer(pass, "out_count", compaction->out_count, GP_WRITE);
    gp_add_buffer(pass, "out_total", compaction->out_total, GP_WRITE);
    gp_add_define(pass, "ROW_COUNT", tuning->compact_rows);
    gp_add_define(pass, "RECORD_WORDS", compaction->records.item_size / 4);
    gp_add_param(pass, "capacity", compaction->capacity);
    gp_add_param(pass, "index_capacity", compaction->out_indices.items);
    gp_add_param(pass, "base_latch", compaction->base.latch);
    gp_run_chained(call, pass,
                   (gp_chain){.totals_name = compaction->totals_name, .value_words = 1});
}

static void check_choices(gp_call *call, const gpuprim_compact_desc *desc) {
    bool counts = desc->out_count.buffer || desc->out_total.buffer;
    if (!desc->out_indices.buffer && !desc->out_records.buffer && !counts) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "there is no output: set out_indices, out_records, out_count or out_total");
    }
    if (desc->records.buffer && !desc->out_records.buffer && desc->count.max > 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "records is set, but out_records is not");
    }
    if (desc->base.buffer && desc->capacity == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "capacity is 0, but with a base it has no default");
    }
}

gpuprim_status gpuprim_compact(gpuprim_context *gp, const gpuprim_compact_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_compact", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_choices(call, desc);
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_compaction c = {.totals_name = "compact.totals",
                       .order = {.type = GPUPRIM_U32, .bit_count = 32},
                       .capacity = capacity};
    gp_count count = gp_check_count(call, "count", desc->count);
    c.base = gp_check_count(
        call, "base",
        (gpuprim_count){.max = capacity, .buffer = desc->base.buffer, .offset = desc->base.offset});
    c.keys = gp_check_view(call, "flags", desc->flags, 4, count.max, GP_READ);
    if (desc->out_records.buffer) {
        size_t size = gp_check_record_size(call, desc->record_size);
        c.records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
        c.out_records =
            gp_check_view(call, "out_records", desc->out_records, size, capacity, output);
    }
    c.out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, capacity, output);
    c.out_count = gp_check_view(call, "out_count", desc->out_count, 4, 1, output | GP_OUT_COUNT);
    c.out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, output);

    gp_run_compaction(
        call, &(gp_pass){.name = "compact", .shader = "array/compact.comp", .count = count}, &c);
    return gp_end(call);
}
