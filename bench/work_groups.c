/* The group module in a host's kernel, beside the same kernel without it. */
#include "families.h"
#include "gpuprim/dispatch.h"
#include "random.h"
#include "shaders.h"

#include <stdio.h>
#include <string.h>

enum {
    COUNT = 1 << 24,
    GROUP_SIZE = 256
};

typedef struct job {
    gpuprim_kernel *kernel;
    const uint32_t *items;
    uint32_t own_words;                     /* for each invocation */
    uint32_t item_buffer, results, counter; /* there is a counter only for appending */
} job;

static gpuprim_status run(gpuprim_context *gp, void *user) {
    const job *j = user;
    const gpuprim_fill_desc clear = {.count.max = 1, .out_values.buffer = j->counter};
    const gpuprim_status status = j->counter ? gpuprim_fill(gp, &clear) : GPUPRIM_OK;
    const gpuprim_pass pass = {.kernel = j->kernel,
                               .bindings = {{.view.buffer = j->item_buffer},
                                            {.view.buffer = j->results},
                                            {.view.buffer = j->counter}},
                               .count.max = COUNT / j->own_words};
    return status ? status : gpuprim_dispatch(gp, &(gpuprim_dispatch_desc){&pass, 1});
}

static const uint32_t *results_of(bench *b, const job *j) {
    return bench_download(b, j->results, (size_t)COUNT * 4);
}

static bool is_copied(bench *b, const void *user) {
    const job *j = user;
    return memcmp(results_of(b, j), j->items, (size_t)COUNT * 4) == 0;
}

static bool is_summed(bench *b, const void *user) {
    const job *j = user;
    const uint32_t *sums = results_of(b, j);
    bool right = true;
    for (uint32_t i = 0; i < COUNT && right; i++) {
        right =
            sums[i] == (i % (GROUP_SIZE * j->own_words) == 0 ? 0 : sums[i - 1] + j->items[i - 1]);
    }
    return right;
}

static bool is_sorted(bench *b, const void *user) {
    const job *j = user;
    const uint32_t *places = results_of(b, j);
    bool right = true;
    uint64_t last = 0;
    for (uint32_t i = 0; i < COUNT && right; i++) {
        const uint32_t from = i - i % GROUP_SIZE + places[i] % GROUP_SIZE;
        const uint64_t pair = (uint64_t)j->items[from] << 32 | from;
        right = places[i] < GROUP_SIZE && (i % GROUP_SIZE == 0 || pair > last);
        last = pair;
    }
    return right;
}

static bool lists_the_odd_items(bench *b, const void *user) {
    const job *j = user;
    const uint32_t *list = results_of(b, j);
    const uint32_t count = *(uint32_t *)bench_download(b, j->counter, 4);
    uint8_t *listed = memset(bench_array(b, COUNT, 1), 0, COUNT);
    uint32_t odd = 0;
    for (uint32_t i = 0; i < count && i < COUNT; i++) {
        listed[list[i] % COUNT] = list[i] < COUNT;
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        if (listed[i] != j->items[i] % 2) {
            return false;
        }
        odd += listed[i];
    }
    return odd == count;
}

typedef struct work_group_case {
    const char *name, *macro;
    bool (*is_right)(bench *b, const void *user);
    bool quads;
} work_group_case;

static void run_case(bench *b, const work_group_case *c) {
    gpuprim_context *gp = bench_context(b, c->name);
    uint32_t *items = bench_array(b, COUNT, 4);
    rng r = {1};
    for (uint32_t i = 0; i < COUNT; i++) {
        items[i] = rng_u32(&r);
    }
    job j = {.items = items,
             .own_words = c->quads ? 4 : 1,
             .item_buffer = bench_buffer(b, items, (size_t)COUNT * 4),
             .results = bench_buffer(b, NULL, (size_t)COUNT * 4),
             .counter = c->is_right == lists_the_odd_items ? bench_buffer(b, NULL, 4) : 0};
    char source[2048];
    (void)snprintf(source, sizeof source, "#define %s\n#define ITEM %s\n%s", c->macro,
                   c->quads ? "uvec4" : "uint", bench_shaders[BENCH_WORK_GROUP].text);
    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_GROUP, "group", .group_size = GROUP_SIZE};
    const gpuprim_kernel_desc desc = {source, c->name, &module, 1};
    bench_check(gp, gpuprim_kernel_create(gp, &desc, &j.kernel));
    bench_measure(
        b, c->name,
        &(bench_job){
            .run = run, .user = &j, .input = {j.item_buffer, 4}, .judge = {c->is_right, &j}});
    gpuprim_kernel_destroy(gp, j.kernel);
}

void bench_work_groups(bench *b) {
    static const work_group_case cases[] = {
        {"work_group/copy", "COPY", is_copied, false},
        {"work_group/exclusive_sum", "EXCLUSIVE_SUM", is_summed, false},
        {"work_group/exclusive_sum/quads", "SUM_OF_QUADS", is_summed, true},
        {"work_group/sort", "SORT", is_sorted, false},
        {"work_group/append", "APPEND", lists_the_odd_items, false},
        {"work_group/atomics", "ATOMICS", lists_the_odd_items, false},
        {"portable/work_group/exclusive_sum", "EXCLUSIVE_SUM", is_summed, false},
        {"portable/work_group/append", "APPEND", lists_the_odd_items, false}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (bench_wants(b, cases[i].name) && bench_fits(b, cases[i].name, (size_t)COUNT * 4)) {
            run_case(b, &cases[i]);
        }
    }
}
