/* The command line and the context. sequence.h says how the test works. */
#include "dropping.h"
#include "exit_status.h"
#include "gpuprim/headless.h"
#include "host_gl.h"
#include "operations.h"
#include "options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SECONDS = 20,
    DEFAULT_MAX_ITEMS = 100000,
    FEWEST_MAX_ITEMS = 1024,
    BYTES_AN_ITEM = 64 /* no view spans more than this times max_items */
};

static _Noreturn void refuse(const char *option, const char *takes, const char *value) {
    (void)fprintf(stderr, "error: %s takes %s, not \"%s\"\n", option, takes, value);
    exit(EXIT_USAGE);
}

static options parse_options(int argc, char **argv) {
    options o = {.program = argv[0], .seed = 1, .max_items = DEFAULT_MAX_ITEMS};
    const option_desc list[] = {
        {"--seed", "which sequence", .number = &o.seed},
        {"--calls", "stop after the batch that reaches N calls", .number = &o.calls, .min = 1},
        {"--seconds", "stop after the batch that passes N seconds", .number = &o.seconds, .min = 1},
        {"--path", "tuned or portable; by default tuned, if the driver has that path",
         .text = &o.path, .value_name = "PATH"},
        {"--max-items", "the longest array", .number = &o.max_items, .min = FEWEST_MAX_ITEMS},
        {"--variants", "at most N forms of each operation, for fewer compiles",
         .number = &o.variants, .min = 1},
        {"--skip", "leave out these operations; a run lists the names", .text = &o.skipped,
         .value_name = "NAME,NAME"},
        {"--plant", "flip one bit on the GPU, which must be reported", .flag = &o.plant},
        {0}};
    const command_desc command = {
        .summary = "Makes random batches of calls, and checks every word against a CPU model.",
        .epilogue = "With neither --calls nor --seconds, it runs for 20 seconds.",
        .lists = {list},
        .failure_status = EXIT_USAGE};
    options_parse(&command, argc, argv);
    if (o.path && strcmp(o.path, "tuned") != 0 && strcmp(o.path, "portable") != 0) {
        refuse("--path", "tuned or portable", o.path);
    }
    if (o.skipped && !can_skip(o.skipped)) {
        refuse("--skip", "the names of some operations, with commas between", o.skipped);
    }
    o.seconds = o.calls == 0 && o.seconds == 0 ? DEFAULT_SECONDS : o.seconds;
    return o;
}

static bool asks_for(const options *o, const char *path) {
    return o->path && strcmp(o->path, path) == 0;
}

/* Returns main's exit status. */
static int run(sequence *s) {
    options *o = &s->options;
    gpuprim_info info;
    gpuprim_get_info(s->gp, &info);
    if (asks_for(o, "tuned") && !info.tuned) {
        puts("skipped: this driver has no tuned path");
        return EXIT_SKIPPED;
    }
    journal_create(s);
    model_create(s);
    transfers_create(s);
    structures_create(s);
    bvhs_create(s);

    if (o->max_items > info.limits.block_size / BYTES_AN_ITEM) {
        o->max_items = (uint32_t)(info.limits.block_size / BYTES_AN_ITEM);
    }
    o->path = info.tuned ? "tuned" : "portable"; /* a replay must take the same one */
    printf("%s%s, %s path, seed %" PRIu32 ", up to %" PRIu32 " items\n", info.renderer,
           info.es ? ", OpenGL ES" : "", o->path, o->seed, o->max_items);
    (void)fflush(stdout);
    run_batches(s);
    print_result(s);

    gpuprim_kernel_destroy(s->gp, s->mover);
    scene_destroy(s);
    bvhs_destroy(s);
    structures_destroy(s);
    transfers_destroy(s);
    model_destroy(s);
    journal_destroy(s);
    return s->wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv) {
    sequence s = {.options = parse_options(argc, argv)};
    s.random.state = s.options.seed;

    gpuprim_message message = {0};
    gpuprim_headless *headless = NULL;
    const gpuprim_context_desc desc = {.get_proc_address =
                                           dropping_loader(gpuprim_headless_get_proc_address),
                                       .portable = asks_for(&s.options, "portable"),
                                       .skip_state_restore = one_in(&s, 4),
                                       .limits = host_gl_limits(),
                                       .out_message = &message};
    const gpuprim_headless_desc gl = {.out_message = &message, .es = host_gl_wants_es()};
    const bool created = gpuprim_headless_create(&gl, &headless) == GPUPRIM_OK &&
                         gpuprim_create(&desc, &s.gp) == GPUPRIM_OK;
    int status = EXIT_FAILURE;
    if (created) {
        status = run(&s);
    } else {
        (void)fprintf(stderr, "%s\n", message.text);
    }
    gpuprim_destroy(s.gp);
    gpuprim_headless_destroy(headless);
    return status;
}
