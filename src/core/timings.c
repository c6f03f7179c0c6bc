/* The public side of gl/timers.h. */
#include "core/context.h"

#include "gl/timers.h"

gpuprim_status gpuprim_set_timing(gpuprim_context *gp, bool enabled) {
    if (!gp || gp_refuse_inner_call(gp, "gpuprim_set_timing")) {
        return gp_refusal(gp);
    }
    if (enabled && gp_capabilities_of(gp->driver)->timestamp_bits == 0) {
        gp->error = (gp_error){.subject = "gpuprim_set_timing"};
        gp_report(
            &gp->error, GPUPRIM_ERROR_UNSUPPORTED,
            "this driver has no timestamps; OpenGL ES needs EXT_disjoint_timer_query for them");
        return gp->error.status;
    }
    gp_timers_enable(gp->driver, enabled);
    return GPUPRIM_OK;
}

static gpuprim_status hand_over(gpuprim_context *gp, const char *name, bool wait,
                                const gpuprim_timing **out_timings, uint32_t *out_count) {
    gp_call *call = gp_begin(gp, name);
    if (!call) {
        return gp_refusal(gp);
    }
    if (GP_REQUIRE(call, out_count) && GP_REQUIRE(call, out_timings)) {
        *out_timings = gp_timers_take(gp->driver, wait, out_count);
    }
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
