/* The command line and the context. soak.h says how the test works. */
#include "exit_status.h"
#include "gpuprim/headless.h"
#include "host_gl.h"
#include "options.h"
#include "soak.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    DEFAULT_SECONDS = 20,
    /* With NVIDIA's tuning, this reaches the radix sort's largest tiles. The rays (half as many)
     * and the queries (a 32nd as many) are then enough to be reordered. */
    DEFAULT_ITEMS = 1100000,
    FEWEST_FRAMES = 3 * INPUTS /* each input is judged, and repeated around the first renewal */
};

typedef struct options {
    uint32_t seconds, calls; /* 0: no limit */
    uint32_t items, seed;
    uint32_t plant; /* 0: none */
    bool tuned, portable;
} options;

static options parse_options(int argc, char **argv) {
    options o = {.items = DEFAULT_ITEMS, .seed = 1};
    const option_desc list[] = {
        {"--seconds", "how long to repeat, after the frames that compile and are judged",
         .number = &o.seconds},
        {"--calls", "or stop after the frame that reaches this many calls", .number = &o.calls},
        {"--items", "the length of the arrays; other sizes follow", .number = &o.items, .min = 8192,
         .max = 1 << 26},
        {"--seed", "which inputs", .number = &o.seed},
        {"--tuned", "take the tuned path, or skip the run if there is none", .flag = &o.tuned},
        {"--portable", "take the portable path", .flag = &o.portable},
        {"--plant", "flip a bit for each operation in this frame, from 1", .number = &o.plant},
        {0}};
    const command_desc command = {
        .summary = "Repeats a frame of every family's operations, and checks each result.",
        .epilogue = "With neither limit it runs for 20 seconds, and never for fewer than 9 frames.",
        .lists = {list},
        .failure_status = EXIT_USAGE};
    options_parse(&command, argc, argv);
    if (o.tuned && o.portable) {
        (void)fputs("error: a run takes --tuned or --portable, not both\n", stderr);
        exit(EXIT_USAGE);
    }
    o.seconds = o.seconds == 0 && o.calls == 0 ? DEFAULT_SECONDS : o.seconds;
    return o;
}

static double now(void) {
    struct timespec time;
    (void)timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void repeat_frames(soak *s, const options *o) {
    const uint64_t first_calls = s->calls;
    const double start = now();
    while (s->frame < FEWEST_FRAMES || ((o->calls == 0 || s->calls < o->calls) &&
                                        (o->seconds == 0 || now() - start < o->seconds))) {
        run_frame(s, s->frame + 1 == o->plant);
    }
    printf("%" PRIu64 " frames, at %.0f calls a second\n", s->frame,
           (double)(s->calls - first_calls) / (now() - start));
}

/* Returns main's exit status. */
static int run(soak *s, const options *o) {
    gpuprim_info info;
    require(s, gpuprim_get_info(s->gp, &info));
    if (o->tuned && !info.tuned) {
        puts("skipped: this driver has no tuned path");
        return EXIT_SKIPPED;
    }
    printf("%s%s, %s path, seed %" PRIu32 ", %" PRIu32 " items\n", info.renderer,
           info.es ? ", OpenGL ES" : "", info.tuned ? "tuned" : "portable", o->seed, o->items);
    (void)fflush(stdout);

    rng random = {o->seed};
    for (uint32_t i = 0; i < INPUTS; i++) {
        input_make(&s->inputs[i], i, o->items, &random);
    }
    frames_begin(s);
    while (s->frame < INPUTS) {
        run_frame(s, s->frame + 1 == o->plant);
    }
    /* Later frames are compared with the first ones, which proves nothing if those were wrong. */
    if (s->wrong == 0) {
        repeat_frames(s, o);
    }
    frames_end(s);
    for (uint32_t i = 0; i < INPUTS; i++) {
        input_free(&s->inputs[i]);
    }
    report_totals(s);
    return s->wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    const options o = parse_options(argc, argv);
    soak s = {0};
    gpuprim_message message = {0};
    gpuprim_headless *headless = NULL;
    const gpuprim_headless_desc gl = {.out_message = &message, .es = host_gl_wants_es()};
    const gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address,
                                       .portable = o.portable,
                                       .limits = host_gl_limits(),
                                       .out_message = &message};
    const bool created = gpuprim_headless_create(&gl, &headless) == GPUPRIM_OK &&
                         gpuprim_create(&desc, &s.gp) == GPUPRIM_OK;
    int status = EXIT_FAILURE;
    if (created) {
        status = run(&s, &o);
    } else {
        (void)fprintf(stderr, "%s\n", message.text);
    }
    gpuprim_destroy(s.gp);
    gpuprim_headless_destroy(headless);
    return status;
}
