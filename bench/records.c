/* Moves of long records. Each case has 32 MiB of them. */
#include "array_reference.h"
#include "families.h"

#include <string.h>

enum {
    BYTES = 32 << 20
};

typedef struct record_case {
    const char *name;
    size_t size;
    bool compacts; /* and keeps three records in four; otherwise it copies them all */
} record_case;

static const record_case cases[] = {{"compact_records/1024", 1024, true},
                                    {"copy_records/one", BYTES, false}};

typedef struct job {
    const record_case *c;
    gpuprim_compact_desc desc;
    const void *expected;
    size_t expected_size;
} job;

static gpuprim_status run(gpuprim_context *gp, void *user) {
    const job *j = user;
    const gpuprim_copy_desc copy = {j->desc.records, j->c->size, j->desc.count,
                                    j->desc.out_records};
    return j->c->compacts ? gpuprim_compact(gp, &j->desc) : gpuprim_copy(gp, &copy);
}

static bool is_right(bench *b, const void *user) {
    const job *j = user;
    const void *got = bench_download(b, j->desc.out_records.buffer, j->expected_size);
    return memcmp(got, j->expected, j->expected_size) == 0;
}

static void run_case(bench *b, const record_case *c) {
    const uint32_t count = (uint32_t)(BYTES / c->size);
    uint32_t *records = bench_array(b, BYTES, 1), *expected = bench_array(b, BYTES, 1);
    uint32_t *flags = bench_array(b, count, 4), *indices = bench_array(b, count, 4);
    rng r = {count};
    make_keys(&r, KEYS_RANDOM, GPUPRIM_U32, BYTES / 4, records);
    for (uint32_t i = 0; i < count; i++) {
        flags[i] = !c->compacts || rng_below(&r, 4) != 0;
    }
    const uint32_t kept = reference_compact(flags, count, indices);
    reference_gather(records, c->size, count, indices, kept, expected);
    job j = {.c = c,
             .desc = {.flags.buffer = bench_buffer(b, flags, (size_t)count * 4),
                      .records.buffer = bench_buffer(b, records, BYTES),
                      .record_size = c->size,
                      .count.max = count,
                      .out_records.buffer = bench_buffer(b, NULL, BYTES)},
             .expected = expected,
             .expected_size = kept * c->size};
    bench_measure(b, c->name,
                  &(bench_job){.run = run,
                               .user = &j,
                               .input = {j.desc.records.buffer, .type = GPUPRIM_U32},
                               .judge = {is_right, &j}});
}

void bench_records(bench *b) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (bench_wants(b, cases[i].name) && bench_fits(b, cases[i].name, BYTES)) {
            run_case(b, &cases[i]);
        }
    }
}
