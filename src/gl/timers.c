#include "gl/timers.h"

#include "gl/current.h"
#include "gl/quirks.h"
#include "gl/table.h"

#include <stdio.h>

typedef struct gp_timer {
    GLuint queries[2];
    GLuint64 stamps[2]; /* nanoseconds */
    char name[sizeof((gpuprim_timing){0}.name)];
} gp_timer;

/* llvmpipe runs a dispatch at once, but a timestamp query only at the next flush. So on llvmpipe,
 * timers read the GL clock directly instead of using queries. */
static bool reads_the_clock(const gp_driver *driver) {
    return gp_quirks_of(&driver->has, false).stamps_time_late;
}

static void take_stamp(const gp_driver *driver, gp_timer *timer, size_t which) {
    if (reads_the_clock(driver)) {
        GLint64 now = 0;
        driver->gl.GetInteger64v(GL_TIMESTAMP, &now);
        timer->stamps[which] = (GLuint64)now;
    } else {
        driver->gl.QueryCounter(timer->queries[which], GL_TIMESTAMP);
    }
}

static void add_time(gp_driver *driver, gp_timer *timer) {
    for (size_t which = 0; which < 2 && !reads_the_clock(driver); which++) {
        driver->gl.GetQueryObjectui64v(timer->queries[which], GL_QUERY_RESULT,
                                       &timer->stamps[which]);
    }
    gpuprim_timing *timings = driver->timings.items;
    gpuprim_timing *timing = NULL;
    for (uint32_t i = 0; i < driver->timings.count && !timing; i++) {
        timing = strcmp(timings[i].name, timer->name) == 0 ? &timings[i] : NULL;
    }
    timing = timing ? timing : gp_list_add(driver->error, &driver->timings, sizeof *timing);
    if (timing) {
        memcpy(timing->name, timer->name, sizeof timing->name);
        timing->runs++;
        uint64_t mask = UINT64_MAX >> (64 - gp_min(driver->has.timestamp_bits, 64));
        timing->milliseconds += (double)((timer->stamps[1] - timer->stamps[0]) & mask) * 1e-6;
    }
}

/* Uses the unsigned getter, since on OpenGL ES NVIDIA returns nothing through the signed ones. */
static bool finished(const GladGLContext *gl, const gp_timer *timer) {
    GLuint available = GL_FALSE;
    gl->GetQueryObjectuiv(timer->queries[1], GL_QUERY_RESULT_AVAILABLE, &available);
    return available != GL_FALSE;
}

/* Adds finished timers to the totals, oldest first, and makes them idle. */
static void harvest(gp_driver *driver, bool wait) {
    const GladGLContext *gl = &driver->gl;
    /* With a query buffer bound, GL would write the results into it. */
    GLuint query_buffer = driver->has.query_buffer ? gp_gl_uint(gl, GL_QUERY_BUFFER_BINDING) : 0;
    if (query_buffer != 0) {
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    }
    gp_timer *timers = driver->timers.items;
    uint32_t done = 0;
    while (done < driver->timers_in_flight &&
           (wait || reads_the_clock(driver) || finished(gl, &timers[done]))) {
        add_time(driver, &timers[done++]);
    }
    if (query_buffer != 0) {
        gl->BindBuffer(GL_QUERY_BUFFER, query_buffer);
    }
    driver->timers_in_flight -= done;
    for (uint32_t i = 0; i < driver->timers_in_flight; i++) {
        gp_timer idle = timers[i];
        timers[i] = timers[i + done];
        timers[i + done] = idle;
    }
}

void gp_timers_enable(gp_driver *driver, bool enabled) {
    driver->timing = enabled;
}

void gp_timers_reserve(gp_driver *driver, uint32_t count) {
    if (!driver->timing || driver->timers_in_flight + count <= driver->timers.count) {
        return;
    }
    harvest(driver, false);
    while (!gp_failed(driver->error) && driver->timers_in_flight + count > driver->timers.count) {
        gp_timer *timer = gp_list_add(driver->error, &driver->timers, sizeof *timer);
        if (timer) {
            driver->gl.GenQueries(2, timer->queries);
        }
    }
}

void gp_timer_start(gp_driver *driver, const char *name) {
    if (driver->timing) {
        gp_timer *timer = (gp_timer *)driver->timers.items + driver->timers_in_flight;
        (void)snprintf(timer->name, sizeof timer->name, "%s", name);
        take_stamp(driver, timer, 0);
    }
}

void gp_timer_stop(gp_driver *driver) {
    if (driver->timing) {
        take_stamp(driver, (gp_timer *)driver->timers.items + driver->timers_in_flight++, 1);
    }
}

gpuprim_timing *gp_timers_take(gp_driver *driver, bool wait, uint32_t *out_count) {
    harvest(driver, wait);
    gp_check_no_reset(driver);
    *out_count = driver->timings.count;
    driver->timings.count = 0;
    return driver->timings.items;
}

void gp_timers_delete(const gp_driver *driver) {
    const gp_timer *timers = driver->timers.items;
    for (uint32_t i = 0; i < driver->timers.count; i++) {
        driver->gl.DeleteQueries(2, timers[i].queries);
    }
}
