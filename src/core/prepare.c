/* Prepare mode. A call is listed as usual, along with the ways that smaller counts would take, and
 * execute.c then reserves memory for all of it but launches no work. */
#include "core/context.h"

#include <time.h>

static gpuprim_status set_mode(gpuprim_context *gp, const char *name, bool enabled,
                               bool in_background) {
    if (!gp || gp_refuse_inner_call(gp, name)) {
        return gp_refusal(gp);
    }
    gp->preparing = enabled;
    gp->in_background = enabled && in_background;
    return GPUPRIM_OK;
}

gpuprim_status gpuprim_set_prepare_mode(gpuprim_context *gp, bool enabled) {
    return set_mode(gp, "gpuprim_set_prepare_mode", enabled, false);
}

gpuprim_status gpuprim_set_background_prepare_mode(gpuprim_context *gp, bool enabled) {
    const char *name = "gpuprim_set_background_prepare_mode";
    if (enabled) {
        gp_call *call = gp_begin(gp, name);
        if (!call) {
            return gp_refusal(gp);
        }
        gp_driver_wake_compiler_threads(gp->driver);
        gp_end(call);
    }
    return set_mode(gp, name, enabled, true);
}

/* Even with threads, NVIDIA leaves the last stage of a compile to the caller. So a poll takes no
 * further kernel after this long. */
#define POLL_CLOCKS (CLOCKS_PER_SEC / 200)

gpuprim_status gpuprim_prepare_poll(gpuprim_context *gp, uint32_t *out_kernels_left) {
    gp_call *call = gp_begin(gp, "gpuprim_prepare_poll");
    if (!call) {
        return gp_refusal(gp);
    }
    if (GP_REQUIRE(call, out_kernels_left)) {
        gp_cache_start_next(&gp->cache);
        gp_launch done = {0};
        const clock_t start = clock();
        while (gp_ok(call) && (done.program = gp_cache_find_done(&gp->cache)) != 0) {
            gp_cache_finish(&gp->cache, done.program);
            if (gp_ok(call)) {
                gp_launch_empty(gp->driver, &done, 1, gp_control_words(gp, GP_CONTROL_ZEROS, 3));
            }
            if (clock() - start > POLL_CLOCKS) {
                break;
            }
        }
        *out_kernels_left = gp->cache.unfinished;
    }
    return gp_end(call);
}

static void take(gp_call *call, const gp_way *way, const void *args, uint32_t size) {
    if (gp_ok(call)) {
        uint64_t mark = gp_scratch_mark(call);
        way->run(call, args, size);
        gp_scratch_rewind(call, mark);
    }
}

/* Each at its largest size, which needs the most memory. One that holds no more than the ways
 * before it is never chosen. */
static void foresee(gp_call *call, const gp_way *first, const gp_way *end, const void *args) {
    uint32_t covered = 0;
    for (const gp_way *way = first; way < end; way++) {
        if (way->up_to > covered) {
            covered = way->up_to;
            take(call, way, args, covered);
        }
    }
}

void gp_choose(gp_call *call, const gp_way *ways, const void *args, uint32_t size) {
    const gp_way *chosen = ways;
    while (size > chosen->up_to) {
        chosen++;
    }
    take(call, chosen, args, size);
    if (call->gp->preparing) {
        foresee(call, ways, chosen, args);
    }
}
