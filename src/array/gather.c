/* Gather and scatter, which are one kernel. */
#include "array/steps.h"

enum {
    PARTS_A_TILE = 1024,
    MOST_PARTS_A_GROUP = 8192
};

size_t gp_check_record_size(gp_call *call, size_t record_size) {
    size_t block_size = gp_device_of(call)->limits.block_size;
    if (record_size == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "record_size is 0, and has no default");
    } else if (record_size % 4 != 0) {
        gp_fail(call, GPUPRIM_ERROR_ALIGNMENT, "record_size is %llu, which is not a multiple of 4",
                (unsigned long long)record_size);
    } else if (record_size > block_size) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "record_size is %llu, but a storage block on this device holds %llu bytes",
                (unsigned long long)record_size, (unsigned long long)block_size);
    }
    return gp_ok(call) ? record_size : 4;
}

static bool is_whole_quads(gp_view view) {
    return view.item_size == 16 || (view.item_size % 16 == 0 && view.stride == view.item_size);
}

/* Fills in the fields of the pass that depend on the records, and runs it. `count` must cover
 * the items that move. */
static void move(gp_call *call, gp_array_gather_pass pass, gp_view records, gp_count count) {
    if (!gp_ok(call)) {
        return;
    }
    pass.records = records;
    pass.QUADS = is_whole_quads(records) && is_whole_quads(pass.out_records);
    pass.PARTS = records.item_size / (pass.QUADS ? 16 : 4);
    pass.tile = gp_max(PARTS_A_TILE / pass.PARTS, 1);
    pass.SHARERS = gp_ceil_div(pass.PARTS, MOST_PARTS_A_GROUP);
    pass.count = pass.SHARERS > 1 ? gp_exactly(count.max * pass.SHARERS) : count;
    if (pass.QUADS && pass.PARTS > 1) {
        pass.records = gp_as_items_of(records, 16);
        pass.out_records = gp_as_items_of(pass.out_records, 16);
    }
    gp_run(call, &pass.pass);
}

void gp_gather_slots(gp_call *call, const gp_slots_args *args) {
    move(call,
         GP_PASS(array_gather, .name = args->name, .indices = args->indices,
                 .out_records = args->out_records, .first_item = args->first, .end_item = args->end,
                 .index_end = args->record_count),
         args->records, args->record_count);
}

static void gather(gp_call *call, const gpuprim_gather_desc *desc) {
    size_t size = gp_check_record_size(call, desc->record_size);
    gp_count record_count = gp_check_count(call, "record_count", desc->record_count);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records =
        gp_check_view(call, "records", desc->records, size, record_count.max, GP_READ);
    gp_view indices = gp_check_view(call, "indices", desc->indices, 4, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, count.max, GP_WRITE);

    gp_array_gather_pass pass =
        GP_PASS(array_gather, .name = "gather", .indices = indices, .out_records = out,
                .end_item = count, .index_end = record_count, .missing = desc->missing);
    gp_view copy = gp_copy_for_random_reads(call, records, record_count, count);
    if (copy.buffer != 0) {
        move(call, pass, copy, count);
        pass.end_item = gp_if_copy_lost(call, count);
    }
    move(call, pass, records, pass.end_item);
}

GP_OPERATION(gpuprim_gather, gpuprim_gather_desc, gather)

static void scatter(gp_call *call, const gpuprim_scatter_desc *desc) {
    size_t size = gp_check_record_size(call, desc->record_size);
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
    gp_view indices = gp_check_view(call, "indices", desc->indices, 4, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, capacity, GP_WRITE);

    move(call,
         GP_PASS(array_gather, .name = "scatter", .SCATTERS = true, .indices = indices,
                 .out_records = out, .end_item = count, .index_end = gp_exactly(capacity)),
         records, count);
}

GP_OPERATION(gpuprim_scatter, gpuprim_scatter_desc, scatter)
