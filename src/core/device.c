/* What the library makes of a driver: the limits in force, the path, and the tuning. */
#include "core/context.h"

#include "gl/staging.h"

enum {
    NVIDIA_SHARED_SIZE = 49152,
    DESKTOP_INVOCATIONS = 1024,
    MIN_GROUP_COUNT = 16,
    MAX_GROUP_COUNT = 65535,
    MAX_ALIGNMENT = 256,
    EMULATED_LANES = 32
};

/* Keeps item counts below 2^30 and word indices within a uint, whatever a driver reports. */
#define MAX_BLOCK_SIZE (UINT64_C(1) << 31)

#define UNKNOWN_COLUMN(name, unknown, nvidia, llvmpipe) .name = (unknown),
#define NVIDIA_COLUMN(name, unknown, nvidia, llvmpipe) .name = (nvidia),
#define LLVMPIPE_COLUMN(name, unknown, nvidia, llvmpipe) .name = (llvmpipe),
#define AT_MOST(name, most) t.name = gp_min(t.name, most);
static const gp_tuning unknown_tuning = {GP_TUNING_TABLE(UNKNOWN_COLUMN)};
static const gp_tuning nvidia_tuning = {GP_TUNING_TABLE(NVIDIA_COLUMN)};
static const gp_tuning llvmpipe_tuning = {GP_TUNING_TABLE(LLVMPIPE_COLUMN)};

static void check_requested_limits(gp_call *call, const gpuprim_limits *asked) {
    size_t alignment = asked->block_alignment;
    if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "limits.block_alignment is %llu; it must be a power of two up to %d",
                (unsigned long long)alignment, MAX_ALIGNMENT);
    }
    if (asked->block_size != 0 && asked->block_size < 65536) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.block_size is %llu; it must be at least 65536",
                (unsigned long long)asked->block_size);
    }
    if (asked->shared_size != 0 && asked->shared_size < GP_MIN_SHARED_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.shared_size is %u; it must be at least %d",
                asked->shared_size, GP_MIN_SHARED_SIZE);
    }
    if (asked->group_count != 0 && asked->group_count < MIN_GROUP_COUNT) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.group_count is %u; it must be at least %d",
                asked->group_count, MIN_GROUP_COUNT);
    }
}

static uint64_t lowered(uint64_t limit, uint64_t asked) {
    return asked != 0 && asked < limit ? asked : limit;
}

static gpuprim_limits choose_limits(const gp_capabilities *has, const gpuprim_limits *asked) {
    return (gpuprim_limits){
        .block_size = (size_t)lowered(lowered(MAX_BLOCK_SIZE, has->block_size), asked->block_size),
        /* At least 16, so that a 16-aligned view is a whole number of uvec4s into its block. */
        .block_alignment =
            gp_max(gp_max(has->block_alignment, 16), (uint32_t)asked->block_alignment),
        .shared_size = (uint32_t)lowered(has->shared_size, asked->shared_size),
        .group_count = (uint32_t)lowered(MAX_GROUP_COUNT, asked->group_count),
    };
}

static gp_tuning choose_tuning(const gp_capabilities *has, const gpuprim_limits *limits, bool khr,
                               bool no_sparse_buffers) {
    bool nvidia = has->gpu == GP_GPU_NVIDIA && khr && limits->shared_size >= NVIDIA_SHARED_SIZE &&
                  has->invocations >= DESKTOP_INVOCATIONS;
    gp_tuning t = has->gpu == GP_GPU_LLVMPIPE ? llvmpipe_tuning
                  : nvidia                    ? nvidia_tuning
                                              : unknown_tuning;
    /* These were measured on NVIDIA's own driver, and mean nothing under Zink. */
    t.polls_by_loads = t.polls_by_loads && has->nvidia_driver;
    t.orders_atomics = t.orders_atomics && has->nvidia_driver;
    if (nvidia && (!has->nvidia_driver || !has->sparse_buffers || no_sparse_buffers)) {
        t.sparse_above = t.copied_reads_from = 0;
    }
    t.quads_in_halves = t.quads_in_halves && khr && has->zink && has->int64;
    /* The card has the registers on every path. */
    if (has->gpu == GP_GPU_NVIDIA) {
        t.nearest_a_round = nvidia_tuning.nearest_a_round;
    }
    if (has->invocations < DESKTOP_INVOCATIONS) {
        GP_TUNING_FOR_FEW_INVOCATIONS(AT_MOST)
    }
    return t;
}

static void take_path(gpuprim_context *gp, bool tuned, uint32_t lanes,
                      const gpuprim_context_desc *desc) {
    const gp_capabilities *has = gp_capabilities_of(gp->driver);
    gp_device *device = &gp->device;
    bool khr = tuned && has->khr_subgroups;
    device->tuned = tuned;
    device->tuning = choose_tuning(has, &device->limits, khr, desc->no_sparse_buffers);
    gp->cache.target = (gp_target){.dialect = gp_dialect_of(has),
                                   .tuned = tuned,
                                   .khr_subgroups = khr,
                                   .lanes = lanes,
                                   .group_limit = device->limits.group_count,
                                   .test_fallbacks = desc->test_fallbacks,
                                   .limits_loops = has->gpu == GP_GPU_LLVMPIPE,
                                   .checks_lanes = tuned && device->tuning.checks_lanes,
                                   .polls_by_loads = device->tuning.polls_by_loads,
                                   .orders_atomics = device->tuning.orders_atomics,
                                   .quads_in_halves = device->tuning.quads_in_halves};
}

/* The subgroup width as a kernel sees it; 0 or GPUPRIM_NONE if subgroups are of no use. */
static uint32_t probe_subgroups(gp_call *call) {
    gp_error *error = &call->gp->error;
    gp_run(call, &(gp_pass){.name = "probe", .shader = "core/probe.comp"});
    gp_flush(call);
    if (error->status == GPUPRIM_ERROR_COMPILE) {
        /* A driver that lists an extension and then refuses it can still take the portable path. */
        error->status = GPUPRIM_OK;
        error->message[0] = '\0';
    }
    uint32_t width = gp_control_read(call, GP_CONTROL_PROBE);
    gp_staging_free(call->gp->driver, true);
    return width;
}

/* Whether every kernel will get the subgroups that the probe gets. KHR_shader_subgroup promises one
 * width, though Intel's compilers choose one for each shader. ARB_shader_ballot promises only a
 * largest, and Mesa's radeonsi often takes half of it. */
static bool has_one_width(const gp_capabilities *has) {
    return has->khr_subgroups
               ? has->gpu != GP_GPU_INTEL
               : has->arb_ballots && (has->gpu == GP_GPU_LLVMPIPE || has->gpu == GP_GPU_NVIDIA);
}

void gp_open_device(gp_call *call, const gpuprim_context_desc *desc) {
    gpuprim_context *gp = call->gp;
    check_requested_limits(call, &desc->limits);
    gp->driver = gp_driver_open(&gp->error, desc->get_proc_address);
    if (!gp->driver) {
        return;
    }
    const gp_capabilities *has = gp_capabilities_of(gp->driver);
    gp->cache = (gp_cache){.error = &gp->error, .driver = gp->driver};
    gp->device.limits = choose_limits(has, &desc->limits);
    gp_control_shrink(call);

    uint32_t width = 0;
    if (!desc->portable && has_one_width(has)) {
        /* The probe uses no team, so any width will do. */
        take_path(gp, true, EMULATED_LANES, desc);
        width = probe_subgroups(call);
    }
    bool tuned = width == 8 || width == 16 || width == 32 || width == 64;
    take_path(gp, tuned, tuned ? width : EMULATED_LANES, desc);
}
