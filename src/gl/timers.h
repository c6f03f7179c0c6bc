/* GPU time per launch, from pairs of timestamps: unlike GL_TIME_ELAPSED, they nest in a host's
 * timer. */
#ifndef GPUPRIM_GL_TIMERS_H
#define GPUPRIM_GL_TIMERS_H

#include "gl/driver.h"

void gp_timers_enable(gp_driver *driver, bool enabled);

/* These three do nothing while timing is off. A start needs a reserved timer. */
void gp_timers_reserve(gp_driver *driver, uint32_t count);
void gp_timer_start(gp_driver *driver, const char *name);
void gp_timer_stop(gp_driver *driver);

/* Takes the totals by name of the launches that have finished or, with `wait`, of all. The array is
 * the caller's until the next launch or take. */
gpuprim_timing *gp_timers_take(gp_driver *driver, bool wait, uint32_t *out_count);

void gp_timers_delete(const gp_driver *driver);

#endif
