/* GPU time per pass, from pairs of timestamps: unlike GL_TIME_ELAPSED, they nest in a host's timer.
 */
#ifndef GPUPRIM_GL_TIMERS_H
#define GPUPRIM_GL_TIMERS_H

#include "core/context.h"

/* These three do nothing while timing is off. A start needs a reserved timer. */
void gp_timers_reserve(gp_call *call, uint32_t count);
void gp_timer_start(gpuprim_context *gp, const char *name);
void gp_timer_stop(gpuprim_context *gp);

void gp_timers_delete(const gpuprim_context *gp);

#endif
