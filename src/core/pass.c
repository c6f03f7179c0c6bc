/* Turns a gp_pass into a record: its program, bindings, arguments and launch. */
#include "compile/program.h"
#include "core/context.h"

/* The arguments of core/count.comp: three params, then pairs of tile and most groups. */
enum {
    LATCH_SHAPES = GP_ARG_PARAMS + 2,
    LATCH_FIRST_SHAPE = GP_ARG_PARAMS + 4,
    LATCH_MAX_SHAPES = (GP_ARG_WORDS - LATCH_FIRST_SHAPE) / 2
};

/* As gp_fold_groups in shaders/lib/kernel.glsl. */
static void fold_groups(uint32_t groups, uint32_t limit, uint32_t axes[3]) {
    uint32_t rows = gp_ceil_div(groups, limit);
    axes[2] = gp_ceil_div(rows, limit);
    axes[1] = gp_ceil_div(rows, axes[2]);
    axes[0] = gp_ceil_div(groups, axes[1] * axes[2]);
}

/* Has the pass that latched the count write this dispatch too. Absent if it has no room left. */
static gp_range request_indirect(gp_call *call, uint32_t slot, uint32_t tile, uint32_t max_groups) {
    gp_record *records = call->records.items;
    uint32_t *args = records[call->latch_records[slot / GP_SLOT_WORDS - 1]].args;
    for (uint32_t i = 0; i < LATCH_MAX_SHAPES; i++) {
        uint32_t *shape = &args[LATCH_FIRST_SHAPE + 2 * i];
        if (i == args[LATCH_SHAPES]) {
            shape[0] = tile;
            shape[1] = max_groups;
            args[LATCH_SHAPES]++;
        }
        if (shape[0] == tile && shape[1] == max_groups) {
            return (gp_range){GP_CONTROL_BUFFER, UINT64_C(4) * (slot + 4 * (i + 1)), 12};
        }
    }
    return (gp_range){0};
}

gp_record *gp_add_record(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups) {
    const gp_device *device = &call->gp->device;
    uint32_t limit = device->limits.group_count;
    uint32_t groups = gp_max(gp_min(gp_ceil_div(count.max, tile), max_groups), 1);
    if (groups > (uint64_t)limit * limit * limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "%u items need %u work groups, but a dispatch is limited to %u on each axis",
                count.max, groups, limit);
    }
    gp_record *record = gp_ok(call) ? gp_list_add(call, &call->records, sizeof *record) : NULL;
    if (record) {
        fold_groups(groups, limit, record->groups);
        if (count.slot != 0 && groups > device->tuning.direct_groups) {
            record->indirect = request_indirect(call, count.slot, tile, max_groups);
        }
    }
    return record;
}

void gp_bind_view(const gp_call *call, gp_view view, gp_range *range, uint32_t address[2]) {
    address[1] = view.stride / 4;
    if (view.items == 0) {
        /* GL has no empty range, and the kernel touches no item. */
        *range = (gp_range){.buffer = GP_CONTROL_BUFFER, .size = 16};
        return;
    }
    uint64_t lead = view.offset % call->gp->device.limits.block_alignment;
    uint64_t span = (uint64_t)(view.items - 1) * view.stride + view.item_size;
    *range = (gp_range){view.buffer, view.offset - lead, lead + span};
    address[0] = (uint32_t)(lead / 4);
}

void gp_add_buffer(gp_pass *pass, const char *name, gp_view view, unsigned flags) {
    for (uint32_t i = 0; i < GP_MAX_BUFFERS; i++) {
        if (!pass->buffers[i].name) {
            pass->buffers[i] = (gp_buffer){name, view, flags};
            return;
        }
    }
    pass->surplus = name;
}

static void append(gp_pass *pass, gp_value *list, uint32_t room, gp_value value) {
    for (uint32_t i = 0; i < room; i++) {
        if (!list[i].name) {
            list[i] = value;
            return;
        }
    }
    pass->surplus = value.name;
}

void gp_add_define(gp_pass *pass, const char *name, uint32_t value) {
    append(pass, pass->defines, GP_MAX_DEFINES, (gp_value){name, value});
}

void gp_add_param(gp_pass *pass, const char *name, uint32_t value) {
    append(pass, pass->params, GP_MAX_PARAMS, (gp_value){name, value});
}

void gp_run(gp_call *call, const gp_pass *pass) {
    if (pass->surplus) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "pass %s has no room for %s: it takes %d buffers, %d defines and %d params",
                pass->name, pass->surplus, GP_MAX_BUFFERS, GP_MAX_DEFINES, GP_MAX_PARAMS);
    }
    if (!gp_ok(call)) {
        return;
    }
    gp_pass full = *pass; /* with its defaults */
    full.threads = full.threads != 0 ? full.threads : 256;
    full.tile = full.tile != 0 ? full.tile : full.threads;
    full.max_groups = full.max_groups != 0 ? full.max_groups : UINT32_MAX;
    GLuint program = gp_program_for(call, &full);
    gp_record *record = gp_add_record(call, full.count, full.tile, full.max_groups);
    if (!record) {
        return;
    }
    record->name = full.name;
    record->program = program;
    record->args[GP_ARG_COUNT_MAX] = full.count.max;
    record->args[GP_ARG_COUNT_SLOT] = full.count.slot;
    record->args[GP_ARG_MAX_GROUPS] = full.max_groups;
    record->args[GP_ARG_TWO] = 2;
    record->ranges[0].buffer = GP_CONTROL_BUFFER;
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && full.buffers[i].name; i++) {
        if (full.buffers[i].view.buffer != 0) {
            gp_bind_view(call, full.buffers[i].view, &record->ranges[i + 1],
                         &record->args[GP_ARG_BUFFERS + 2 * i]);
        }
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && full.params[i].name; i++) {
        record->args[GP_ARG_PARAMS + i] = full.params[i].value;
    }
    if (full.indirect.buffer != 0) {
        record->indirect = (gp_range){full.indirect.buffer, full.indirect.offset, 12};
    }
}

gp_count gp_latch_count(gp_call *call, gp_view word, uint32_t max) {
    uint32_t index = call->latch_count++ % GP_SLOTS;
    gp_count count = {.max = max, .slot = (index + 1) * GP_SLOT_WORDS};
    call->latch_records[index] = call->records.count;
    gp_run(call, &(gp_pass){.name = "count",
                            .shader = "core/count.comp",
                            .threads = 32,
                            .buffers = {{"word", word, GP_READ}},
                            .defines = {{"FIRST_SHAPE_VECTOR", LATCH_FIRST_SHAPE / 4}},
                            .params = {{"max_count", max}, {"slot", count.slot}, {"shapes", 0}}});
    return count;
}

static void copy_or_fill(gp_call *call, gp_view from, gp_view to, gp_count count, uint32_t value) {
    uint32_t words = gp_max(to.item_size / 4, 1);
    gp_run(call, &(gp_pass){.name = from.buffer != 0 ? "copy" : "fill",
                            .shader = "core/copy.comp",
                            .tile = gp_max(2048 / words, 1),
                            .count = count,
                            .buffers = {{"source", from, GP_READ}, {"target", to, GP_WRITE}},
                            .defines = {{"WORDS", words}},
                            .params = {{"value", value}}});
}

void gp_fill(gp_call *call, gp_view view, gp_count count, uint32_t value) {
    copy_or_fill(call, (gp_view){0}, view, count, value);
}

void gp_copy(gp_call *call, gp_view from, gp_view to, gp_count count) {
    copy_or_fill(call, from, to, count, 0);
}
