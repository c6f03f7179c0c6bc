/* Turns a gp_pass into a launch: its program, bindings, arguments and groups. */
#include "core/context.h"

/* Spreads the groups over three axes, each within `limit`, as shaders/core/count.comp does. */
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
        /* GL cannot bind an empty range. Any buffer will do, since the kernel touches no item. */
        *range = (gp_range){.buffer = GP_CONTROL_BUFFER, .size = 16};
        return;
    }
    uint64_t lead = view.offset % call->gp->device.limits.block_alignment;
    uint64_t span = (uint64_t)(view.items - 1) * view.stride + view.item_size;
    *range = (gp_range){view.buffer, view.offset - lead, lead + span};
    address[0] = (uint32_t)(lead / 4);
}

static const void *member_of(const gp_pass *pass, const gp_field *field) {
    return (const char *)pass + field->offset;
}

/* Assigns a binding to each block that is present, and argument words to each param. Also records
 * the options. Returns the number of bindings used. */
static uint32_t place_fields(const gp_pass *pass, gp_setting *setting) {
    uint16_t bindings = 0;
    size_t word = GP_ARG_PARAMS;
    for (const gp_field *field = pass->kernel->fields; field->name; field++, setting++) {
        const void *member = member_of(pass, field);
        if (field->role == GP_ROLE_OPTION) {
            setting->value = *(const uint32_t *)member;
        } else if (field->role == GP_ROLE_PARAM) {
            setting->place = (uint16_t)word;
            word += (field->size + 3) / 4;
        } else if (((const gp_view *)member)->buffer != 0) {
            const gp_view *view = member;
            setting->value = gp_max(view->item_size / 4, 1);
            setting->place = ++bindings;
            setting->packed = view->stride == view->item_size;
        }
    }
    return bindings;
}

/* Vector accesses need an aligned view and a second GLSL block on the same binding. A kernel has
 * only so many blocks, so the spare ones go to the fields that are declared first. */
static void add_vector_blocks(const gp_pass *pass, gp_setting *setting, uint32_t spare_blocks) {
    for (const gp_field *field = pass->kernel->fields; field->name; field++, setting++) {
        const uint32_t width = 4 * gp_vector_words(field, setting->value);
        if (width != 0 && spare_blocks > 0) {
            const gp_view *view = member_of(pass, field);
            const bool whole = setting->value == 1 ? setting->packed : view->stride % width == 0;
            setting->vector_block = whole && view->offset % width == 0;
            spare_blocks -= setting->vector_block;
        }
    }
}

static void fill_launch(const gp_call *call, const gp_pass *pass, const gp_setting *setting,
                        gp_launch *launch) {
    for (const gp_field *field = pass->kernel->fields; field->name; field++, setting++) {
        if (field->role == GP_ROLE_PARAM) {
            memcpy(&launch->args[setting->place], member_of(pass, field), field->size);
        } else if (setting->place != 0) {
            gp_bind_view(call, *(const gp_view *)member_of(pass, field),
                         &launch->ranges[setting->place],
                         &launch->args[GP_ARG_BLOCK(setting->place)]);
        }
    }
}

void gp_run(gp_call *call, const gp_pass *pass) {
    gp_variant variant = {.kernel = pass->kernel};
    variant.threads = pass->threads != 0 ? pass->threads : call->gp->device.tuning.group_threads;
    variant.tile = pass->tile != 0 ? pass->tile : variant.threads;
    const uint32_t blocks = place_fields(pass, variant.settings);
    if (blocks > GP_MAX_BLOCKS) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT, "pass %s has %u blocks, but a kernel takes at most %d",
                pass->name, blocks, GP_MAX_BLOCKS);
    }
    if (!gp_ok(call)) {
        return;
    }
    add_vector_blocks(pass, variant.settings, GP_MAX_BLOCKS - blocks);
    const uint32_t program = gp_cache_program(&call->gp->cache, &variant);
    const uint32_t max_groups = pass->max_groups != 0 ? pass->max_groups : UINT32_MAX;
    gp_launch *launch = gp_add_launch(call, pass->count, variant.tile, max_groups);
    if (launch) {
        launch->name = pass->name;
        launch->program = program;
        launch->args[GP_ARG_COUNT_MAX] = pass->count.max;
        launch->args[GP_ARG_COUNT_LATCH] = pass->count.latch;
        launch->args[GP_ARG_MAX_GROUPS] = max_groups;
        launch->ranges[0].buffer = GP_CONTROL_BUFFER;
        fill_launch(call, pass, variant.settings, launch);
    }
}

void gp_skip_barrier(gp_call *call) {
    if (gp_ok(call)) {
        gp_launch *launches = call->launches.items;
        launches[call->launches.count - 1].overlaps_next = true;
    }
}
