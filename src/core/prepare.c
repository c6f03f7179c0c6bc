/* Prepare mode. A call is listed as usual, and then again for each branch that a smaller count
 * would take. execute.c reserves memory for the largest listing, and launches no work. */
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

/* Even with compiler threads, NVIDIA runs the last stage of a compile on the calling thread. So a
 * poll stops finishing kernels once it has run for this long. */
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

typedef struct choice {
    uint64_t id;
    bool answer;
} choice;

bool gp_foresees(gp_call *call, uint64_t id) {
    if (!call->gp->preparing) {
        return false;
    }
    const choice *choices = call->choices.items;
    for (uint32_t i = 0; i < call->choices.count; i++) {
        if (choices[i].id == id) {
            return choices[i].answer;
        }
    }
    choice *added = gp_list_add(&call->gp->error, &call->choices, sizeof *added);
    if (added) {
        added->id = id;
    }
    return false;
}

bool gp_is_within(gp_call *call, uint32_t *size, uint32_t limit) {
    if (*size > limit && limit > 0 && gp_foresees(call, (uint64_t)*size << 32 | limit)) {
        *size = limit;
    }
    return *size <= limit;
}

/* In prepare mode only a launch's program matters, and most listings repeat the same programs. */
static void drop_repeated_programs(gp_call *call) {
    gp_launch *launches = call->launches.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < call->launches.count; i++) {
        uint32_t earlier = 0;
        while (earlier < kept && launches[earlier].program != launches[i].program) {
            earlier++;
        }
        if (earlier == kept) {
            launches[kept++] = launches[i];
        }
    }
    call->launches.count = kept;
}

/* Steps through all combinations of answers like a binary counter: the last "no" becomes a "yes".
 * The choices after it are forgotten, since the next listing may meet different ones. */
bool gp_list_again(gp_call *call) {
    choice *choices = call->choices.items;
    while (call->choices.count > 0 && choices[call->choices.count - 1].answer) {
        call->choices.count--;
    }
    if (call->choices.count == 0 || !gp_ok(call)) {
        return false;
    }
    choices[call->choices.count - 1].answer = true;
    gp_finish_latches(call);
    drop_repeated_programs(call);
    gp_forget_views(call);
    call->buffers.count = 0; /* a build may have replaced one of the checked buffers */
    call->scratch_top = 0;
    call->zeroed_words = 0;
    return true;
}
