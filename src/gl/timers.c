#include "gl/timers.h"

#include "gl/host_state.h"

#include <stdio.h>

typedef struct gp_timer {
    GLuint queries[2];
    GLint64 stamps[2]; /* nanoseconds */
    char name[sizeof((gpuprim_timing){0}.name)];
} gp_timer;

/* llvmpipe runs a dispatch at once but a query only at the next flush, so there the clock is read
 * directly. */
static void take_stamp(const gpuprim_context *gp, gp_timer *timer, size_t which) {
    if (gp->llvmpipe) {
        gp->gl.GetInteger64v(GL_TIMESTAMP, &timer->stamps[which]);
    } else {
        gp->gl.QueryCounter(timer->queries[which], GL_TIMESTAMP);
    }
}

static void add_time(gp_call *call, gp_timer *timer) {
    gpuprim_context *gp = call->gp;
    for (size_t which = 0; which < 2 && !gp->llvmpipe; which++) {
        gp->gl.GetQueryObjecti64v(timer->queries[which], GL_QUERY_RESULT, &timer->stamps[which]);
    }
    gpuprim_timing *timings = gp->timings.items;
    gpuprim_timing *timing = NULL;
    for (uint32_t i = 0; i < gp->timings.count && !timing; i++) {
        timing = strcmp(timings[i].name, timer->name) == 0 ? &timings[i] : NULL;
    }
    timing = timing ? timing : gp_list_add(call, &gp->timings, sizeof *timing);
    if (timing) {
        memcpy(timing->name, timer->name, sizeof timing->name);
        timing->runs++;
        timing->milliseconds += (double)(timer->stamps[1] - timer->stamps[0]) * 1e-6;
    }
}

static bool finished(const GladGLContext *gl, const gp_timer *timer) {
    GLint available = GL_FALSE;
    gl->GetQueryObjectiv(timer->queries[1], GL_QUERY_RESULT_AVAILABLE, &available);
    return available != GL_FALSE;
}

/* Adds finished timers to the totals, oldest first, and makes them idle. */
static void harvest(gp_call *call, bool wait) {
    gpuprim_context *gp = call->gp;
    const GladGLContext *gl = &gp->gl;
    if (gp->timings_handed_over) {
        gp->timings_handed_over = false;
        gp->timings.count = 0;
    }
    /* With a query buffer bound, GL would write the results into it. */
    GLuint query_buffer = gp->has_query_buffer ? gp_gl_uint(gl, GL_QUERY_BUFFER_BINDING) : 0;
    if (query_buffer != 0) {
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    }
    gp_timer *timers = gp->timers.items;
    uint32_t done = 0;
    while (done < gp->timers_in_flight && (wait || gp->llvmpipe || finished(gl, &timers[done]))) {
        add_time(call, &timers[done++]);
    }
    if (query_buffer != 0) {
        gl->BindBuffer(GL_QUERY_BUFFER, query_buffer);
    }
    gp->timers_in_flight -= done;
    for (uint32_t i = 0; i < gp->timers_in_flight; i++) {
        gp_timer idle = timers[i];
        timers[i] = timers[i + done];
        timers[i + done] = idle;
    }
}

void gp_timers_reserve(gp_call *call, uint32_t count) {
    gpuprim_context *gp = call->gp;
    if (!gp->timing || gp->timers_in_flight + count <= gp->timers.count) {
        return;
    }
    harvest(call, false);
    while (gp_ok(call) && gp->timers_in_flight + count > gp->timers.count) {
        gp_timer *timer = gp_list_add(call, &gp->timers, sizeof *timer);
        if (timer) {
            gp->gl.GenQueries(2, timer->queries);
        }
    }
}

void gp_timer_start(gpuprim_context *gp, const char *name) {
    if (gp->timing) {
        gp_timer *timer = (gp_timer *)gp->timers.items + gp->timers_in_flight;
        (void)snprintf(timer->name, sizeof timer->name, "%s", name);
        take_stamp(gp, timer, 0);
    }
}

void gp_timer_stop(gpuprim_context *gp) {
    if (gp->timing) {
        take_stamp(gp, (gp_timer *)gp->timers.items + gp->timers_in_flight++, 1);
    }
}

void gp_timers_delete(const gpuprim_context *gp) {
    const gp_timer *timers = gp->timers.items;
    for (uint32_t i = 0; i < gp->timers.count; i++) {
        gp->gl.DeleteQueries(2, timers[i].queries);
    }
}

gpuprim_status gpuprim_set_timing(gpuprim_context *gp, bool enabled) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_set_timing")) {
        return gp_refusal(gp);
    }
    gp->timing = enabled;
    return GPUPRIM_OK;
}

static gpuprim_status hand_over(gpuprim_context *gp, const char *name, bool wait,
                                const gpuprim_timing **out_timings, uint32_t *out_count) {
    gp_call *call = gp_begin(gp, name, gp);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!out_timings || !out_count) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", out_count ? "out_timings" : "out_count");
        return gp_end(call);
    }
    harvest(call, wait);
    gp_check_no_reset(call);
    *out_timings = gp->timings.items;
    *out_count = gp->timings.count;
    gp->timings_handed_over = true;
    return gp_end(call);
}

gpuprim_status gpuprim_timings_read(gpuprim_context *gp, const gpuprim_timing **out_timings,
                                    uint32_t *out_count) {
    return hand_over(gp, "gpuprim_timings_read", true, out_timings, out_count);
}

gpuprim_status gpuprim_timings_poll(gpuprim_context *gp, const gpuprim_timing **out_timings,
                                    uint32_t *out_count) {
    return hand_over(gp, "gpuprim_timings_poll", false, out_timings, out_count);
}
