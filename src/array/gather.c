/* Gather and scatter, which are one kernel. */
#include "array/steps.h"

enum {
    PARTS_A_TILE = 1024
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

static gp_buffer as_quads(const char *name, gp_view view, unsigned access) {
    if (view.item_size > 16) {
        view.items *= view.item_size / 16;
        view.item_size = view.stride = 16;
    }
    return (gp_buffer){name, view, access | GP_WIDE};
}

typedef struct move {
    bool scatters;
    gp_count index_end;
    gp_view indices;
    gp_view out;
    uint32_t missing;
} move;

static void run_move(gp_call *call, const void *args, gp_view records, gp_count count) {
    const move *m = args;
    const gp_view out = m->out;
    bool quads = is_whole_quads(records) && is_whole_quads(out);
    uint32_t parts = gp_max(out.item_size, 4) / (quads ? 16 : 4);
    gp_pass pass = {
        .name = m->scatters ? "scatter" : "gather",
        .shader = "array/gather.comp",
        .tile = gp_max(PARTS_A_TILE / parts, 1),
        .count = count,
        .buffers = {{"records", records, GP_READ},
                    {"out_records", out, GP_WRITE},
                    {"indices", m->indices, GP_READ}},
        .defines = {{"QUADS", quads}, {"PARTS", parts}, {"SCATTERS", m->scatters}},
        .params = {{"index_max", m->index_end.max},
                   {"index_latch", m->index_end.latch},
                   {"missing", m->missing}},
    };
    if (quads) {
        pass.buffers[0] = as_quads("records", records, GP_READ);
        pass.buffers[1] = as_quads("out_records", out, GP_WRITE);
    }
    gp_run(call, &pass);
}

gpuprim_status gpuprim_gather(gpuprim_context *gp, const gpuprim_gather_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_gather", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    size_t size = gp_check_record_size(call, desc->record_size);
    gp_count record_count = gp_check_count(call, "record_count", desc->record_count);
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records =
        gp_check_view(call, "records", desc->records, size, record_count.max, GP_READ);
    gp_view indices = gp_check_view(call, "indices", desc->indices, 4, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, count.max, GP_WRITE);

    gp_read_at_random(call, records, record_count, count, run_move,
                      &(move){false, record_count, indices, out, desc->missing});
    return gp_end(call);
}

gpuprim_status gpuprim_scatter(gpuprim_context *gp, const gpuprim_scatter_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_scatter", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    size_t size = gp_check_record_size(call, desc->record_size);
    uint32_t capacity = desc->capacity != 0 ? desc->capacity : desc->count.max;
    gp_count count = gp_check_count(call, "count", desc->count);
    gp_view records = gp_check_view(call, "records", desc->records, size, count.max, GP_READ);
    gp_view indices = gp_check_view(call, "indices", desc->indices, 4, count.max, GP_READ);
    gp_view out = gp_check_view(call, "out_records", desc->out_records, size, capacity, GP_WRITE);

    if (gp_ok(call)) {
        run_move(call, &(move){true, gp_exactly(capacity), indices, out, 0}, records, count);
    }
    return gp_end(call);
}
