/* Calls that change the context, and no buffer. */
#include "operations.h"

#include <inttypes.h>

void run_scratch_release(sequence *s) {
    called(s, gpuprim_scratch_release(s->gp), "gpuprim_scratch_release");
    gpuprim_info info;
    require(s, gpuprim_get_info(s->gp, &info));
    if (info.scratch_size != 0) {
        wrong(s, "call %" PRIu64 " left %zu bytes of scratch", s->calls, info.scratch_size);
    }
}

void check_faults(sequence *s) {
    uint32_t faults = 0;
    require(s, gpuprim_faults_read(s->gp, &faults));
    if (faults != s->faults) {
        wrong(s, "after call %" PRIu64 " the faults are 0x%X, not 0x%X: %s", s->calls, faults,
              s->faults, gpuprim_fault_text(faults ^ s->faults));
        s->faults = faults;
    }
}

void run_faults(sequence *s) {
    if (one_in(s, 3)) {
        called(s, gpuprim_faults_clear(s->gp), "gpuprim_faults_clear");
        s->faults = 0;
        return;
    }
    uint32_t faults = 0;
    called(s, gpuprim_faults_poll(s->gp, &faults), "gpuprim_faults_poll");
    if (faults & ~s->faults) {
        wrong(s, "call %" PRIu64 " polled the faults 0x%X, but only 0x%X are set", s->calls, faults,
              s->faults);
    }
}

/* Times cannot be predicted, but taking them must change no result. */
void run_timing(sequence *s) {
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0;
    if (one_in(s, 4)) {
        called(s, gpuprim_timings_read(s->gp, &timings, &count), "gpuprim_timings_read");
    } else {
        called(s, gpuprim_timings_poll(s->gp, &timings, &count), "gpuprim_timings_poll");
    }
    for (uint32_t i = 0; i < count; i++) {
        if (timings[i].runs == 0 || !(timings[i].milliseconds >= 0)) {
            wrong(s, "call %" PRIu64 " gave %s %u runs in %g ms", s->calls, timings[i].name,
                  timings[i].runs, timings[i].milliseconds);
        }
    }
    const bool enabled = one_in(s, 4);
    called(s, gpuprim_set_timing(s->gp, enabled), "gpuprim_set_timing %d", enabled);
}

/* The bad argument is the last, so the call fails after it has begun. It must change nothing. */
void run_refusal(sequence *s) {
    const array values = input_up_to(s, "values", 1, most_items(s, 1), any_words());
    const counted count = count_up_to(s, "count", values.items);
    const array out = output(s, "out_values", 1, values.items);
    const gpuprim_scan_desc desc = {.values = view_of(values),
                                    .type = GPUPRIM_U32,
                                    .count = count.count,
                                    .out_values = view_of(out),
                                    .out_total = {out.home->name, (size_t)4 * out.home->size, 0}};
    const gpuprim_status status = gpuprim_scan(s->gp, &desc);
    called(s, GPUPRIM_OK, "gpuprim_scan from b%u to b%u, with out_total past the end",
           values.home->number, out.home->number);
    if (status != GPUPRIM_ERROR_RANGE) {
        wrong(s, "call %" PRIu64 " gave: %s", s->calls, gpuprim_status_text(status));
    }
}
