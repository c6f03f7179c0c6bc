/* Deals the operations into batches, and checks each batch. */
#include "operations.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    LONGEST_BATCH = 24, /* operations */
    BUFFERS_KEPT = 16,
    LARGE_BUFFER = 1 << 17,  /* words */
    CALLS_A_PALETTE = 20000, /* enough to pay for its compiles */
    PLANTED_BATCH = 1
};

typedef struct operation {
    const char *name;
    void (*run)(sequence *s);
    uint32_t weight;
    uint32_t variants;
} operation;

#define OPERATION_ROW(name, weight, variants) {#name, run_##name, weight, variants},
static const operation operations[] = {OPERATION_LIST(OPERATION_ROW)};

static bool is_listed(const char *name, const char *list) {
    while (list) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(name) && strncmp(list, name, length) == 0) {
            return true;
        }
        list = list[length] == ',' ? list + length + 1 : NULL;
    }
    return false;
}

bool is_skipped(const sequence *s, const char *operation_name) {
    return is_listed(operation_name, s->options.skipped);
}

bool can_skip(const char *list) {
    uint32_t names = 1;
    for (const char *letter = list; *letter; letter++) {
        names += *letter == ',';
    }
    uint32_t known = 0;
    for (uint32_t i = 0; i < LENGTH(operations); i++) {
        known += is_listed(operations[i].name, list);
    }
    return known == names && known < LENGTH(operations);
}

/* Turns are drawn without replacement, so that even a short run reaches every operation. */
typedef struct deck {
    uint32_t left[LENGTH(operations)];
    uint32_t total_left;
    uint64_t dealt[LENGTH(operations)];
} deck;

static const operation *deal(sequence *s, deck *d) {
    if (d->total_left == 0) {
        for (uint32_t i = 0; i < LENGTH(operations); i++) {
            d->left[i] = is_skipped(s, operations[i].name) ? 0 : operations[i].weight;
            d->total_left += d->left[i];
        }
    }
    uint32_t i = 0;
    for (uint32_t turn = below(s, d->total_left--); turn >= d->left[i]; i++) {
        turn -= d->left[i];
    }
    d->left[i]--;
    d->dealt[i]++;
    return &operations[i];
}

static void print_turns(const deck *d) {
    printf("turns:");
    for (uint32_t i = 0; i < LENGTH(operations); i++) {
        printf("%s %s %" PRIu64, i > 0 ? "," : "", operations[i].name, d->dealt[i]);
    }
    printf("\n");
}

/* Every buffer is read back after every batch, so large ones are destroyed early to save time. */
static void thin_out_buffers(sequence *s) {
    const model *m = s->model;
    for (uint32_t i = m->buffer_count; i-- > 0;) {
        if (m->buffers[i]->size >= LARGE_BUFFER && !one_in(s, 3)) {
            destroy_buffer(s, m->buffers[i]);
        }
    }
    while (m->buffer_count > BUFFERS_KEPT) {
        destroy_buffer(s, m->buffers[below(s, m->buffer_count)]);
    }
}

/* Flips one bit on the GPU but not in the model. Returns false if the chosen word is open. */
static bool plant_error(sequence *s) {
    const model *m = s->model;
    if (m->buffer_count == 0) {
        return false;
    }
    rng apart = {s->calls}; /* a separate generator, so that the sequence does not change */
    const buffer *b = m->buffers[rng_below(&apart, m->buffer_count)];
    const uint32_t at = rng_below(&apart, b->size);
    if (b->marks[at] & OPEN) {
        return false;
    }
    const uint32_t word = b->words[at] ^ 1u << rng_below(&apart, 32);
    const gpuprim_upload_desc desc = {b->name, (size_t)4 * at, sizeof word, &word};
    require(s, gpuprim_buffer_upload(s->gp, &desc));
    printf("planted an error at b%u+%zu\n", b->number, desc.offset);
    return true;
}

static void make_calls(sequence *s, deck *d) {
    rng palettes = {s->options.seed ^ (s->calls / CALLS_A_PALETTE) << 40};
    s->palette = rng_u64(&palettes);
    s->allowed_faults = rng_u32(&s->random);
    s->allowed_faults &= rng_u32(&s->random);
    if (s->faults != 0) {
        called(s, gpuprim_faults_clear(s->gp), "gpuprim_faults_clear");
        s->faults = 0;
    }
    thin_out_buffers(s);
    const uint32_t most_variants = s->options.variants != 0 ? s->options.variants : UINT32_MAX;
    for (uint32_t turns = 1 + below(s, LONGEST_BATCH); turns > 0; turns--) {
        const operation *next = deal(s, d);
        s->variant = below(s, least(next->variants, most_variants));
        s->must_not_prepare = false;
        next->run(s);
        release_claims(s);
        forget_notes(s);
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Call and time limits only decide which batch is last, so a replay makes the same calls. */
void run_batches(sequence *s) {
    const options *o = &s->options;
    const double start = seconds_now();
    deck d = {0};
    bool planted = false;
    bool last = false;
    for (; !last; s->batch++) {
        make_calls(s, &d);
        if (o->plant && !planted && s->batch >= PLANTED_BATCH) {
            planted = plant_error(s);
        }
        last = (o->calls != 0 && s->calls >= o->calls) ||
               (o->seconds != 0 && seconds_now() - start >= (double)o->seconds);
        last &= planted == o->plant;
        model_check(s);
        check_faults(s);
        finish_downloads(s, last);
        journal_close_batch(s);
    }
    print_turns(&d);
    gpuprim_info info;
    require(s, gpuprim_get_info(s->gp, &info));
    printf("%" PRIu64 " batches, in which %" PRIu64 " inputs and %" PRIu64
           " counts came from an earlier call\n",
           s->batch, s->fed_inputs, s->fed_counts);
    printf("%u kernels compiled, %.1f s\n", info.program_count, seconds_now() - start);
}
