/* Runs a frame's operations, hashes their outputs, and judges them. */
#include "allocate.h"
#include "soak.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A hash is a sum of scrambled words, so the order of the additions does not matter. Scrambling is
 * one to one, so a single wrong word always shows. Unless the output is a set, order counts too. */
static const char hasher_source[] =
    "layout(local_size_x = 256) in;\n"
    "layout(std430, binding = 0) readonly buffer Words { uint words[]; };\n"
    "layout(std430, binding = 1) buffer Hashes { uint hashes[]; };\n"
    "GPUPRIM_PARAMS { uint slot; uint salt; uint place_mask; } params;\n"
    "shared uint sum;\n"
    "uint scramble(uint x) {\n"
    "    x = (x ^ x >> 16) * 0x85EBCA6Bu;\n"
    "    x = (x ^ x >> 13) * 0xC2B2AE35u;\n"
    "    return x ^ x >> 16;\n"
    "}\n"
    "void main() {\n"
    "    uint item = gpuprim_item();\n"
    "    if (gl_LocalInvocationIndex == 0u) sum = 0u;\n"
    "    memoryBarrierShared();\n"
    "    barrier();\n"
    "    if (item < gpuprim_item_count()) {\n"
    "        uint place = scramble((item & params.place_mask) + params.salt);\n"
    "        atomicAdd(sum, scramble(words[item] ^ place));\n"
    "    }\n"
    "    memoryBarrierShared();\n"
    "    barrier();\n"
    "    if (gl_LocalInvocationIndex == 0u) atomicAdd(hashes[params.slot], sum);\n"
    "}\n";

typedef struct hasher_params {
    uint32_t slot, salt, place_mask;
} hasher_params;

bool same_words(const void *a, const void *b, size_t count) {
    return memcmp(a, b, 4 * count) == 0;
}

bool are_offsets(const uint32_t *offsets, uint32_t count, const uint32_t *total,
                 uint32_t capacity) {
    bool right = offsets[0] == 0 && offsets[count] == *total && *total <= capacity;
    for (uint32_t i = 0; i < count; i++) {
        right = right && offsets[i] <= offsets[i + 1];
    }
    return right;
}

void frames_begin(soak *s) {
    const operation *const tables[] = {array_operations,
                                       group_operations,
                                       neighbour_operations,
                                       scene_operations,
                                       instance_operations,
                                       graph_operations,
                                       NULL};
    for (uint32_t i = 0; tables[i]; i++) {
        for (const operation *o = tables[i]; o->name; o++) {
            if (s->step_count == MAX_OPERATIONS) {
                abort();
            }
            s->steps[s->step_count++].operation = o;
        }
    }
    const gpuprim_kernel_desc hasher = {.source = hasher_source, .name = "hash"};
    require(s, gpuprim_kernel_create(s->gp, &hasher, &s->hasher));
    const gpuprim_buffer_desc hashes = {.size = (size_t)4 * s->step_count};
    require(s, gpuprim_buffer_create(s->gp, &hashes, &s->hashes));
}

void frames_end(soak *s) {
    renew_resources(s, true);
    gpuprim_buffer_destroy(s->gp, s->hashes);
    gpuprim_kernel_destroy(s->gp, s->hasher);
}

static void download(soak *s, uint32_t buffer, uint32_t words, void *out_words) {
    const gpuprim_download_desc desc = {
        .buffer = buffer, .size = (size_t)4 * words, .out_data = out_words};
    require(s, gpuprim_buffer_download(s->gp, &desc));
}

/* The flipped bit is a high one, since the references tolerate errors in a float's low bits. */
static void plant_errors(soak *s) {
    for (const step *t = s->steps; t < s->steps + s->step_count; t++) {
        const uint32_t buffer = t->outputs[t->output_count - 1].buffer;
        uint32_t word = 0;
        download(s, buffer, 1, &word);
        word ^= 1u << 30;
        const gpuprim_upload_desc desc = {.buffer = buffer, .size = sizeof word, .data = &word};
        require(s, gpuprim_buffer_upload(s->gp, &desc));
    }
    printf("planted %u errors\n", s->step_count);
}

static void hash_outputs(soak *s, uint32_t *out_hashes) {
    const gpuprim_fill_desc clear = {.count.max = s->step_count, .out_values.buffer = s->hashes};
    require(s, gpuprim_fill(s->gp, &clear));
    for (uint32_t slot = 0; slot < s->step_count; slot++) {
        const step *t = &s->steps[slot];
        gpuprim_pass passes[MAX_OUTPUTS];
        hasher_params params[MAX_OUTPUTS];
        for (uint32_t i = 0; i < t->output_count; i++) {
            const output *o = &t->outputs[i];
            params[i] = (hasher_params){slot, (i + 1) << 30, o->is_set ? 0 : UINT32_MAX};
            passes[i] =
                (gpuprim_pass){.kernel = s->hasher,
                               .bindings = {{.view.buffer = o->buffer}, {.view.buffer = s->hashes}},
                               .count = o->words,
                               .params = &params[i],
                               .params_size = sizeof params[i]};
        }
        const gpuprim_dispatch_desc desc = {.passes = passes, .pass_count = t->output_count};
        require(s, gpuprim_dispatch(s->gp, &desc));
    }
    download(s, s->hashes, s->step_count, out_hashes);
}

static bool cpu_agrees(soak *s, const step *t, const input *in) {
    uint32_t *words[MAX_OUTPUTS] = {0};
    result r = {.spare = {allocate(in->items + 1, 4), allocate(in->items + 1, 4)}};
    for (uint32_t i = 0; i < t->output_count; i++) {
        r.out[i] = words[i] = allocate(t->outputs[i].words.max, 4);
        download(s, t->outputs[i].buffer, t->outputs[i].words.max, words[i]);
    }
    const bool right = t->operation->is_right(in, &r);
    for (uint32_t i = 0; i < t->output_count; i++) {
        free(words[i]);
    }
    free(r.spare[0]);
    free(r.spare[1]);
    return right;
}

static void judge(soak *s, step *t, const input *in, uint32_t hash) {
    if (s->frame >= INPUTS) {
        if (hash != t->hashes[in->number]) {
            report_wrong(s, "the outputs differ from those of this input's first frame");
        }
        return;
    }
    t->hashes[in->number] = hash;
    if (!cpu_agrees(s, t, in)) {
        report_wrong(s, "the outputs fail the CPU's check");
    } else if (in->number > 0 && (hash == t->hashes[0] || hash == t->hashes[in->number - 1])) {
        report_wrong(s, "two inputs have the same outputs, so stale ones would pass");
    }
}

void run_frame(soak *s, bool plant) {
    const input *in = &s->inputs[s->frame % INPUTS];
    renew_resources(s, false);
    for (s->current = s->steps; s->current < s->steps + s->step_count; s->current++) {
        s->current->output_count = 0;
        s->current->operation->run(s, in);
    }
    s->current = NULL;
    if (plant) {
        plant_errors(s);
    }

    uint32_t hashes[MAX_OPERATIONS];
    hash_outputs(s, hashes);
    for (uint32_t i = 0; i < s->step_count; i++) {
        s->current = &s->steps[i];
        judge(s, s->current, in, hashes[i]);
    }
    s->current = NULL;

    uint32_t faults = 0;
    require(s, gpuprim_faults_read(s->gp, &faults));
    if (faults != 0) {
        report_wrong(s, gpuprim_fault_text(faults));
        require(s, gpuprim_faults_clear(s->gp));
    }
    s->frame++;
}
