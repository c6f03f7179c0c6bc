/* Turns a gp_pass into a launch: its program, bindings, arguments and groups. */
#include "core/context.h"

/* As in shaders/core/count.comp. */
static void fold_groups(uint32_t groups, uint32_t limit, uint32_t axes[3]) {
    uint32_t rows = gp_ceil_div(groups, limit);
    axes[2] = gp_ceil_div(rows, limit);
    axes[1] = gp_ceil_div(rows, axes[2]);
    axes[0] = gp_ceil_div(groups, axes[1] * axes[2]);
}

gp_launch *gp_add_launch(gp_call *call, gp_count count, uint32_t tile, uint32_t max_groups) {
    const gp_device *device = &call->gp->device;
    uint32_t limit = device->limits.group_count;
    uint32_t groups = gp_max(gp_min(gp_ceil_div(count.max, tile), max_groups), 1);
    if (groups > (uint64_t)limit * limit * limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "%u items need %u work groups, but a dispatch is limited to %u on each axis",
                count.max, groups, limit);
    }
    gp_launch *launch =
        gp_ok(call) ? gp_list_add(&call->gp->error, &call->launches, sizeof *launch) : NULL;
    if (launch) {
        fold_groups(groups, limit, launch->groups);
        if (count.latch != 0 && groups > device->tuning.direct_groups) {
            launch->indirect = gp_control_dispatch(call, count, tile, max_groups);
        }
    }
    return launch;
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

/* A wide buffer gets a second block, of vectors, if its view is aligned and a block is to spare. */
static void describe_buffers(const gp_pass *pass, gp_block blocks[GP_MAX_BUFFERS]) {
    uint32_t spare_blocks = GP_MAX_BUFFERS;
    for (uint32_t i = 0; i < GP_MAX_BUFFERS; i++) {
        spare_blocks -= pass->buffers[i].view.buffer != 0;
    }
    for (uint32_t i = 0; i < GP_MAX_BUFFERS; i++) {
        const gp_view *view = &pass->buffers[i].view;
        const unsigned flags = pass->buffers[i].flags;
        gp_block *block = &blocks[i];
        block->name = pass->buffers[i].name;
        if (view->buffer == 0) {
            continue;
        }
        block->written = flags & GP_WRITE;
        block->polled = flags & GP_POLLED;
        block->received = flags & GP_RECEIVED;
        block->own = flags & GP_OWN_BLOCK;
        block->wide = flags & GP_WIDE;
        block->packed = view->stride == view->item_size;
        block->item_words = block->own ? 1 : gp_max(view->item_size / 4, 1);
        uint32_t width = 4 * gp_vector_words(block);
        bool whole = view->item_size == 4 ? block->packed : view->stride % width == 0;
        block->vector_block = block->wide && whole && view->offset % width == 0 && spare_blocks > 0;
        spare_blocks -= block->vector_block;
    }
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
    gp_variant variant = {.shader = pass->shader, .defines = pass->defines, .params = pass->params};
    variant.threads = pass->threads != 0 ? pass->threads : 256;
    variant.tile = pass->tile != 0 ? pass->tile : variant.threads;
    describe_buffers(pass, variant.blocks);
    uint32_t program = gp_cache_program(&call->gp->cache, &variant);
    uint32_t max_groups = pass->max_groups != 0 ? pass->max_groups : UINT32_MAX;
    gp_launch *launch = gp_add_launch(call, pass->count, variant.tile, max_groups);
    if (!launch) {
        return;
    }
    launch->name = pass->name;
    launch->program = program;
    launch->args[GP_ARG_COUNT_MAX] = pass->count.max;
    launch->args[GP_ARG_COUNT_LATCH] = pass->count.latch;
    launch->args[GP_ARG_MAX_GROUPS] = max_groups;
    launch->ranges[0].buffer = GP_CONTROL_BUFFER;
    for (uint32_t i = 0; i < GP_MAX_BUFFERS && pass->buffers[i].name; i++) {
        if (pass->buffers[i].view.buffer != 0) {
            gp_bind_view(call, pass->buffers[i].view, &launch->ranges[i + 1],
                         &launch->args[GP_ARG_BUFFERS + 2 * i]);
        }
    }
    for (uint32_t i = 0; i < GP_MAX_PARAMS && pass->params[i].name; i++) {
        launch->args[GP_ARG_PARAMS + i] = pass->params[i].value;
    }
}

void gp_skip_barrier(gp_call *call) {
    if (gp_ok(call)) {
        gp_launch *launches = call->launches.items;
        launches[call->launches.count - 1].overlaps_next = true;
    }
}
