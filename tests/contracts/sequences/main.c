/* The command line and the context. sequence.h says how the test works. */
#include "gpuprim/headless.h"
#include "host_gl.h"
#include "operations.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SECONDS = 20,
    DEFAULT_MAX_ITEMS = 100000,
    FEWEST_MAX_ITEMS = 1024,
    BYTES_AN_ITEM = 64, /* no view spans more than this times max_items */
    EXIT_USAGE = 2
};

static const char usage[] =
    "usage: test_sequences [options]\n"
    "  --seed N               which sequence; default 1\n"
    "  --calls N              stop after the batch that reaches N calls\n"
    "  --seconds N            or after the one that passes N seconds; 20 if neither is given\n"
    "  --path tuned|portable  default tuned\n"
    "  --max-items N          the longest array, at least 1024; default 100000\n"
    "  --variants N           at most N forms of each operation, for fewer compiles\n"
    "  --skip NAME,NAME       give these operations no turn; a run lists the names\n"
    "  --plant                flip one bit on the GPU, which must be reported\n";

static bool parse_number(const char *text, uint64_t low, uint64_t high, uint64_t *out) {
    char *end = NULL;
    errno = 0;
    *out = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0' && errno == 0 && *out >= low &&
           *out <= high;
}

static bool parse_word(const char *text, uint32_t low, uint32_t *out) {
    uint64_t number = 0;
    const bool valid = parse_number(text, low, UINT32_MAX, &number);
    *out = (uint32_t)number;
    return valid;
}

static bool parse_option(const char *name, const char *value, options *o) {
    if (strcmp(name, "--seed") == 0) {
        return parse_number(value, 0, UINT64_MAX, &o->seed);
    }
    if (strcmp(name, "--calls") == 0) {
        return parse_number(value, 1, UINT64_MAX, &o->calls);
    }
    if (strcmp(name, "--seconds") == 0) {
        return parse_number(value, 1, UINT64_MAX, &o->seconds);
    }
    if (strcmp(name, "--max-items") == 0) {
        return parse_word(value, FEWEST_MAX_ITEMS, &o->max_items);
    }
    if (strcmp(name, "--variants") == 0) {
        return parse_word(value, 1, &o->variants);
    }
    if (strcmp(name, "--skip") == 0) {
        o->skipped = value;
        return can_skip(value);
    }
    if (strcmp(name, "--path") == 0) {
        o->portable = strcmp(value, "portable") == 0;
        return o->portable || strcmp(value, "tuned") == 0;
    }
    return false;
}

static bool parse_options(int argc, char **argv, options *o) {
    *o = (options){.program = argv[0], .seed = 1, .max_items = DEFAULT_MAX_ITEMS};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--plant") == 0) {
            o->plant = true;
        } else if (i + 1 < argc && parse_option(argv[i], argv[i + 1], o)) {
            i++;
        } else {
            (void)fprintf(stderr, "%s: unknown option, or no valid value\n%s", argv[i], usage);
            return false;
        }
    }
    if (o->calls == 0 && o->seconds == 0) {
        o->seconds = DEFAULT_SECONDS;
    }
    return true;
}

static void run(sequence *s) {
    journal_create(s);
    model_create(s);
    transfers_create(s);
    structures_create(s);
    bvhs_create(s);

    options *o = &s->options;
    gpuprim_info info;
    require(s, gpuprim_get_info(s->gp, &info));
    if (o->max_items > info.limits.block_size / BYTES_AN_ITEM) {
        o->max_items = (uint32_t)(info.limits.block_size / BYTES_AN_ITEM);
    }
    printf("%s%s, %s path, seed %" PRIu64 ", up to %" PRIu32 " items\n", info.renderer,
           info.es ? ", OpenGL ES" : "", info.tuned ? "tuned" : "portable", o->seed, o->max_items);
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
}

int main(int argc, char **argv) {
    sequence s = {0};
    if (!parse_options(argc, argv, &s.options)) {
        return EXIT_USAGE;
    }
    s.random.state = s.options.seed;

    gpuprim_message message = {0};
    gpuprim_headless *headless = NULL;
    const gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address,
                                       .portable = s.options.portable,
                                       .skip_state_restore = one_in(&s, 4),
                                       .out_message = &message};
    const gpuprim_headless_desc gl = {.out_message = &message, .es = host_gl_wants_es()};
    const bool created = gpuprim_headless_create(&gl, &headless) == GPUPRIM_OK &&
                         gpuprim_create(&desc, &s.gp) == GPUPRIM_OK;
    if (created) {
        run(&s);
    } else {
        (void)fprintf(stderr, "%s\n", message.text);
    }
    gpuprim_destroy(s.gp);
    gpuprim_headless_destroy(headless);
    return created && s.wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
