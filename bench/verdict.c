/* Decides whether a case is verified, and makes sure that its judge can reject a wrong answer. */
#include "runner.h"

#include <string.h>

/* Returns `holds`, and says what is wrong if it does not. */
static bool expect(bool holds, const char *otherwise) {
    if (!holds) {
        printf("%s\n", otherwise);
    }
    return holds;
}

static bool accepts(bench *b, bench_judge judge, uint32_t blanked) {
    const uint32_t arrays = b->array_count, buffers = b->buffer_count;
    b->downloads = 0;
    b->blanked = blanked;
    const bool right = judge.is_right(b, judge.user);
    b->blanked = 0;
    bench_free_after(b, arrays, buffers);
    return right;
}

static bool accepts_and_rejects_zeros(bench *b, bench_judge judge) {
    bool right = accepts(b, judge, 0) && expect(b->downloads > 0, "the check reads no output");
    const uint32_t outputs = b->downloads;
    for (uint32_t i = 1; i <= outputs && right; i++) {
        right = expect(!accepts(b, judge, i), "the check accepts an output of zeros");
    }
    return right;
}

static bool has_no_faults(gpuprim_context *gp) {
    uint32_t faults = 0;
    bench_check(gp, gpuprim_faults_read(gp, &faults));
    bench_check(gp, gpuprim_faults_clear(gp));
    return expect(faults == 0, gpuprim_fault_text(faults));
}

static void conclude(bench *b, const char *name, double ms, bool verified) {
    verified = has_no_faults(b->gp) && verified;
    verified = has_no_faults(b->portable) && verified;
    report_row(&b->report, name, ms, verified, b->note);
    b->note[0] = '\0';
    bench_free_after(b, 0, 0);
}

void bench_report(bench *b, const char *name, double ms, bench_judge judge) {
    conclude(b, name, ms, accepts_and_rejects_zeros(b, judge));
}

static size_t size_of_input(const bench *b, const bench_input *input) {
    for (uint32_t i = 0; i < b->buffer_count; i++) {
        if (b->buffers[i].name == input->buffer && !b->buffers[i].is_output) {
            return b->buffers[i].size;
        }
    }
    bench_fail("a job names none of its case's inputs");
}

static uint32_t scale(uint32_t word, gpuprim_type type) {
    if (type != GPUPRIM_F32) {
        return word / 2;
    }
    float value;
    memcpy(&value, &word, sizeof value);
    value *= 2;
    memcpy(&word, &value, sizeof word);
    return word;
}

static const uint32_t *other_input(bench *b, const bench_input *input, const char *own,
                                   size_t size) {
    uint32_t *other = memcpy(bench_array(b, size, 1), own, size);
    if (input->stride != 0) {
        const size_t items = size / input->stride;
        const size_t moved = items / 3 * input->stride;
        const size_t rest = items * input->stride - moved;
        memcpy(other, own + moved, rest);
        memcpy((char *)other + rest, own, moved);
    }
    for (size_t i = 0; input->type != 0 && i < size / 4; i++) {
        other[i] = scale(other[i], input->type);
    }
    return other;
}

/* The outputs start as zeros, so that a call cannot pass by leaving them alone. */
static void call_with(bench *b, gpuprim_context *gp, const bench_job *job, const void *data,
                      size_t size) {
    const gpuprim_upload_desc upload = {.buffer = job->input.buffer, .size = size, .data = data};
    bench_check(gp, gpuprim_buffer_upload(gp, &upload));
    for (const bench_owned_buffer *o = b->buffers; o < b->buffers + b->buffer_count; o++) {
        const gpuprim_fill_desc clear = {.count.max = (uint32_t)(o->size / 4),
                                         .out_values.buffer = o->name};
        bench_check(gp, o->is_output ? gpuprim_fill(gp, &clear) : GPUPRIM_OK);
    }
    if (job->input.rebuild) {
        bench_check(gp, job->input.rebuild(gp, job->input.user));
    }
    if (job->in_place) {
        bench_check(gp, job->in_place->restore(gp, job->user));
    }
    bench_check(gp, job->run(gp, job->user));
}

void bench_measure(bench *b, const char *name, const bench_job *job) {
    gpuprim_context *gp = bench_context(b, name);
    const uint32_t arrays = b->array_count, buffers = b->buffer_count;
    const double ms = bench_time(b, gp, job);
    bench_free_after(b, arrays, buffers);

    const size_t size = size_of_input(b, &job->input);
    const char *own = bench_download(b, job->input.buffer, size);
    call_with(b, gp, job, other_input(b, &job->input, own, size), size);
    const bool differs =
        expect(!accepts(b, job->judge, 0), "the check accepts the answer for another input");
    call_with(b, gp, job, own, size);
    conclude(b, name, ms, differs && accepts_and_rejects_zeros(b, job->judge));
}
