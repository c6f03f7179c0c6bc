/* Chooses the limits, the path (tuned or portable) and the tuning for a driver. */
#include "core/context.h"

#include "gl/staging.h"

enum {
    NVIDIA_SHARED_SIZE = 49152,
    DESKTOP_INVOCATIONS = 1024,
    /* A device with less of either is small: see tuning.h. */
    USUAL_INVOCATIONS = 256,
    USUAL_SHARED_SIZE = 32768,
    MIN_GROUP_COUNT = 16,
    MAX_GROUP_COUNT = 65535,
    MAX_ALIGNMENT = 256,
    EMULATED_LANES = 32,
    /* Assumed if GL gives no number, as under Zink: too many groups cost less than too few. */
    MANY_PROCESSORS = 132
};

/* Keeps item counts below 2^30 and word indices within a uint, whatever a driver reports. */
#define MAX_BLOCK_SIZE (UINT64_C(1) << 31)

#define UNKNOWN_COLUMN(name, unknown, nvidia, llvmpipe) .name = (unknown),
#define NVIDIA_COLUMN(name, unknown, nvidia, llvmpipe) .name = (nvidia),
#define LLVMPIPE_COLUMN(name, unknown, nvidia, llvmpipe) .name = (llvmpipe),
#define AT_MOST(name, most) t.name = gp_min(t.name, most);
#define AT_MOST_THREADS(name) AT_MOST(name, most_threads)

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

static gp_tuning choose_tuning(const gp_capabilities *has, const gpuprim_limits *limits, bool khr) {
    const uint32_t processors = has->processors != 0 ? has->processors : MANY_PROCESSORS;
    const gp_tuning nvidia = {GP_TUNING_TABLE(NVIDIA_COLUMN)};
    gp_tuning t = {GP_TUNING_TABLE(UNKNOWN_COLUMN)};
    if (has->gpu == GP_GPU_LLVMPIPE) {
        t = (gp_tuning){GP_TUNING_TABLE(LLVMPIPE_COLUMN)};
    } else if (has->gpu == GP_GPU_NVIDIA) {
        t.nearest_a_round = nvidia.nearest_a_round; /* the card has the registers on every path */
        if (khr && limits->shared_size >= NVIDIA_SHARED_SIZE &&
            has->invocations >= DESKTOP_INVOCATIONS) {
            t = nvidia;
        }
    }
    uint32_t most_threads =
        has->invocations < DESKTOP_INVOCATIONS ? USUAL_INVOCATIONS : DESKTOP_INVOCATIONS;
    if (has->invocations < USUAL_INVOCATIONS || limits->shared_size < USUAL_SHARED_SIZE) {
        most_threads = GP_MIN_INVOCATIONS;
        GP_TUNING_FOR_SMALL_DEVICES(AT_MOST)
    }
    GP_TUNING_THREADS(AT_MOST_THREADS)
    return t;
}

static void take_path(gpuprim_context *gp, bool tuned, uint32_t lanes,
                      const gpuprim_context_desc *desc) {
    const gp_capabilities *has = gp_capabilities_of(gp->driver);
    const bool khr = tuned && has->khr_subgroups;
    const gp_quirks quirks = gp_quirks_of(has, khr);
    gp_device *device = &gp->device;
    *device = (gp_device){tuned, lanes, device->limits, choose_tuning(has, &device->limits, khr)};
    const bool sparse_pays =
        quirks.reads_sparse_faster && has->sparse_buffers && !desc->no_sparse_buffers;
    /* llvmpipe still copies before random reads, to ordinary memory, so that tests cover it. */
    if (!sparse_pays && has->gpu != GP_GPU_LLVMPIPE) {
        device->tuning.sparse_above = device->tuning.copied_reads_from = 0;
    }
    gp->cache.target = (gp_target){.dialect = gp_dialect_of(has),
                                   .quirks = quirks,
                                   .tuned = tuned,
                                   .khr_subgroups = khr,
                                   .lanes = lanes,
                                   .group_limit = device->limits.group_count,
                                   .test_fallbacks = desc->test_fallbacks};
}

/* The subgroup width as a kernel sees it; 0 or GPUPRIM_NONE if subgroups are of no use. */
static uint32_t probe_subgroups(gp_call *call) {
    gp_error *error = &call->gp->error;
    GP_RUN(call, core_probe, .name = "probe");
    gp_flush(call);
    if (error->status == GPUPRIM_ERROR_COMPILE) {
        /* If a driver lists an extension but cannot compile it, the portable path still works. */
        error->status = GPUPRIM_OK;
        error->message[0] = '\0';
    }
    uint32_t width = gp_control_read(call, GP_CONTROL_PROBE);
    gp_staging_free(call->gp->driver, true);
    return width;
}

/* Whether every kernel will get the same subgroup width as the probe. KHR_shader_subgroup promises
 * one width, but Intel's compilers choose one for each shader. ARB_shader_ballot promises only a
 * maximum width, and Mesa's radeonsi often uses half of it. */
static bool keeps_probed_width(const gp_capabilities *has) {
    const gp_quirks quirks = gp_quirks_of(has, has->khr_subgroups);
    return has->khr_subgroups ? !quirks.varies_khr_width
                              : has->arb_ballots && quirks.keeps_arb_width;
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
    if (!desc->portable && keeps_probed_width(has)) {
        /* The probe uses no team, so any width will do. */
        take_path(gp, true, EMULATED_LANES, desc);
        width = probe_subgroups(call);
    }
    bool tuned = width == 8 || width == 16 || width == 32 || width == 64;
    take_path(gp, tuned, tuned ? width : EMULATED_LANES, desc);
}
