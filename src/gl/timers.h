/* The GPU time of each launch. It comes from pairs of timestamps, because a GL_TIME_ELAPSED query
 * could not nest inside one of the host's. */
#ifndef GPUPRIM_GL_TIMERS_H
#define GPUPRIM_GL_TIMERS_H

#include "gl/driver.h"

void gp_timers_enable(gp_driver *driver, bool enabled);

/* These three do nothing while timing is off. A start needs a reserved timer. */
void gp_timers_reserve(gp_driver *driver, uint32_t count);
void gp_timer_start(gp_driver *driver, const char *name);
void gp_timer_stop(gp_driver *driver);

/* Collects the times of finished launches, or with `wait` of all, summed by name. The caller may
 * use the array until the next launch or the next call of this function. */
gpuprim_timing *gp_timers_take(gp_driver *driver, bool wait, uint32_t *out_count);

void gp_timers_delete(const gp_driver *driver);

#endif
