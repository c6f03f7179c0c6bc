#include "array/steps.h"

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
    gp_call *call = GP_BEGIN(gp, "gpuprim_compact", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_choices(call, desc);
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_count base = gp_check_count(
        call, "base",
        (gpuprim_count){.max = capacity, .buffer = desc->base.buffer, .offset = desc->base.offset});
    gp_view flags = gp_check_view(call, "flags", desc->flags, 4, count.max, GP_READ);
    gp_view records = {0};
    gp_view out_records = {0};
    if (desc->out_records.buffer) {
        size_t size = gp_check_record_size(call, desc->record_size);
        records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
        out_records = gp_check_view(call, "out_records", desc->out_records, size, capacity, output);
    }
    gp_view out_indices =
        gp_check_view(call, "out_indices", desc->out_indices, 4, capacity, output);
    gp_view out_count =
        gp_check_view(call, "out_count", desc->out_count, 4, 1, output | GP_OUT_COUNT);
    gp_view out_total = gp_check_view(call, "out_total", desc->out_total, 4, 1, output);

    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_pass pass = {
        .name = "compact",
        .shader = "array/compact.comp",
        .threads = tuning->compact_threads,
        .tile = tuning->compact_threads * tuning->compact_rows,
        .count = count,
        .buffers = {{"flags", flags, GP_READ},
                    {"records", records, GP_READ},
                    {"out_indices", out_indices, GP_WRITE},
                    {"out_records", out_records, GP_WRITE},
                    {"out_count", out_count, GP_WRITE},
                    {"out_total", out_total, GP_WRITE}},
        .defines = {{"RECORD_WORDS", records.item_size / 4}},
        .params = {{"capacity", capacity}, {"base_latch", base.latch}},
    };
    gp_run_chained(call, &pass, "compact.totals", true);
    return gp_end(call);
}
