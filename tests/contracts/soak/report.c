#include "soak.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PRINTED = 10
};

void report_wrong(soak *s, const char *why) {
    if (s->wrong++ < MOST_PRINTED) {
        printf("wrong: %s in frame %" PRIu64 ": %s\n",
               s->current ? s->current->operation->name : "some call", s->frame + 1, why);
        (void)fflush(stdout);
    }
}

void report_totals(const soak *s) {
    printf("%" PRIu64 " calls, %" PRIu64 " wrong\n", s->calls, s->wrong);
}

void require(soak *s, gpuprim_status status) {
    if (status != GPUPRIM_OK) {
        report_wrong(s, gpuprim_error_message(s->gp));
        report_totals(s);
        exit(EXIT_FAILURE);
    }
}

void called(soak *s, gpuprim_status status) {
    s->calls++;
    require(s, status);
}
