#include "host/shape.h"

#include "core/context.h"
#include "host/kernel.h"

#include <stdio.h>

static bool has_extent(const gpuprim_pass *pass) {
    return (pass->extent[0] | pass->extent[1] | pass->extent[2]) != 0;
}

static uint32_t extent_along(const gpuprim_pass *pass, uint32_t axis) {
    return gp_max(pass->extent[axis], 1);
}

/* How many items each one of the pass's count stands for. */
static uint32_t items_for_each(const gpuprim_pass *pass) {
    return pass->count_is_groups ? pass->kernel->takes.threads : 1;
}

uint64_t gp_most_items(const gpuprim_pass *pass) {
    if (!has_extent(pass)) {
        return (uint64_t)pass->count.max * items_for_each(pass);
    }
    const uint64_t layer = (uint64_t)extent_along(pass, 0) * extent_along(pass, 1);
    return layer > UINT32_MAX ? layer : layer * extent_along(pass, 2);
}

/* Refuses a shape that the pass gives twice, or that its kernel would misread. */
static void check_shape(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const gpuprim_kernel *kernel = pass->kernel;
    const bool has_count = pass->count.max != 0 || pass->count.buffer != 0;
    if (has_extent(pass) && (has_count || pass->count_is_groups)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "passes[%u] has both an extent and %s; an extent counts invocations, and takes the "
                "place of the count",
                index, has_count ? "a count" : "count_is_groups");
    } else if (kernel->takes.runs_ray_loop && (has_extent(pass) || pass->count_is_groups)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "passes[%u] has %s, but the closest_hits or any_hits of %s gives any ray to any "
                "invocation of any work group; give the number of rays as a plain count",
                index, has_extent(pass) ? "an extent" : "count_is_groups", kernel->name);
    } else if (kernel->id_as_position && !has_extent(pass)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "passes[%u]: %s takes %s for a position in an image or a volume, but the work "
                "groups of a count lie in one row; give the pass an extent in place of its count, "
                "as under \"Two dimensions\" in docs/dispatcher.md",
                index, kernel->name, kernel->id_as_position);
    }
}

static gp_launch *add_counted(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const uint32_t threads = pass->kernel->takes.threads;
    if (gp_most_items(pass) > UINT32_MAX) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "passes[%u].count.max is %u work groups of %u invocations, but a pass numbers its "
                "items in 32 bits; at most %u groups",
                index, pass->count.max, threads, UINT32_MAX / threads);
    }
    char field[32];
    (void)snprintf(field, sizeof field, "passes[%u].count", index);
    const gp_count count = gp_check_count(call, field, pass->count);
    gp_forget_views(call);
    gp_launch *launch = gp_add_launch(call, count, threads / items_for_each(pass), UINT32_MAX);
    if (launch) {
        launch->count = gp_control_count_block(count);
        gp_host_arg(launch, GP_HOST_ARG_COUNT)[1] = count.latch != 0 ? items_for_each(pass) : 0;
    }
    return launch;
}

/* An extent is never folded, since the kernel is promised GL's own IDs. */
static gp_launch *add_extent(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    const uint32_t limit = call->gp->device.limits.group_count;
    uint32_t extent[3], groups[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t size = pass->kernel->takes.local_size[axis];
        extent[axis] = extent_along(pass, axis);
        groups[axis] = gp_ceil_div(extent[axis], size);
        if (groups[axis] > limit) {
            gp_fail(call, GPUPRIM_ERROR_LIMIT,
                    "passes[%u].extent[%u] is %u, which needs %u work groups of %u along that "
                    "axis, but limits.group_count is %u; use larger groups, or a count",
                    index, axis, extent[axis], groups[axis], size, limit);
        }
    }
    if (gp_most_items(pass) > UINT32_MAX) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "passes[%u].extent is %u x %u x %u, but a pass numbers its items in 32 bits; "
                "divide it among several passes",
                index, extent[0], extent[1], extent[2]);
    }
    gp_launch *launch = gp_add_launch(call, gp_exactly(1), 1, 1);
    if (launch) {
        launch->count = gp_control_count_block(gp_exactly(1));
        memcpy(launch->groups, groups, sizeof groups);
        memcpy(gp_host_arg(launch, GP_HOST_ARG_EXTENT), extent, sizeof extent);
    }
    return launch;
}

gp_launch *gp_add_shaped_launch(gp_call *call, uint32_t index, const gpuprim_pass *pass) {
    check_shape(call, index, pass);
    gp_launch *launch =
        has_extent(pass) ? add_extent(call, index, pass) : add_counted(call, index, pass);
    if (launch) {
        gp_host_arg(launch, GP_HOST_ARG_COUNT)[0] = (uint32_t)gp_most_items(pass);
    }
    return launch;
}
