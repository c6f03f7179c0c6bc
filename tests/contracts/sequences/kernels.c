/* A host's own kernel under gpuprim_dispatch. It fills, copies and scatters, in any layout. */
#include "operations.h"

static const char mover_source[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) writeonly buffer To { uint to[]; };\n"
    "layout(std430, binding = 1) readonly buffer From { uint from[]; };\n"
    "layout(std430, binding = 2) readonly buffer Places { uint places[]; };\n"
    "GPUPRIM_PARAMS { uint width, start, step; bool reads, scatters; } params;\n"
    "void main() {\n"
    "    uint i = gpuprim_item();\n"
    "    if (i >= gpuprim_item_count()) return;\n"
    "    uint place = params.scatters ? places[gpuprim_word(2u, i)] : i;\n"
    "    if (place == 0xFFFFFFFFu) return;\n"
    "    for (uint w = 0u; w < params.width; w++)\n"
    "        to[gpuprim_word(0u, place) + w] = params.reads\n"
    "            ? from[gpuprim_word(1u, i) + w]\n"
    "            : params.start + params.step * (i * params.width + w);\n"
    "}\n";

typedef struct mover_params {
    uint32_t width, start, step, reads, scatters;
} mover_params;

enum {
    TO,
    FROM,
    PLACES
};

enum {
    GROUP_SIZE = 64 /* the mover's */
};

static const gpuprim_kernel *mover(sequence *s) {
    if (!s->mover) {
        const gpuprim_kernel_desc desc = {.source = mover_source, .name = "mover"};
        called(s, gpuprim_kernel_create(s->gp, &desc, &s->mover), "gpuprim_kernel_create mover");
    }
    return s->mover;
}

/* A binding must hold an item, so an empty array is bound as the start of its buffer. */
static gpuprim_binding binding_of(array a) {
    if (a.items == 0) {
        return (gpuprim_binding){.view.buffer = a.home->name};
    }
    return (gpuprim_binding){view_of(a), (size_t)4 * a.width, a.items};
}

/* The bindings that the parameters leave unread get `to` as well. */
static gpuprim_pass mover_pass(sequence *s, array to, gpuprim_count count,
                               const mover_params *params) {
    return (gpuprim_pass){.kernel = mover(s),
                          .bindings = {binding_of(to), binding_of(to), binding_of(to)},
                          .count = count,
                          .params = params,
                          .params_size = sizeof *params};
}

static gpuprim_status copy_pass(sequence *s, gpuprim_binding from, gpuprim_count count, array to) {
    const mover_params params = {.width = to.width, .reads = true};
    gpuprim_pass pass = mover_pass(s, to, count, &params);
    pass.bindings[FROM] = from;
    return gpuprim_dispatch(s->gp, &(gpuprim_dispatch_desc){&pass, 1});
}

void copy_on_gpu(sequence *s, array from, array to) {
    called(s, copy_pass(s, binding_of(from), (gpuprim_count){.max = from.items}, to),
           "gpuprim_dispatch copy from=b%u+%zu/%u[%u] to=b%u+%zu/%u", from.home->number,
           (size_t)4 * from.first, 4 * from.stride, from.items, to.home->number,
           (size_t)4 * to.first, 4 * to.stride);
    store(s, to, from.items, load(s, from, from.items));
}

void copy_foreign(sequence *s, gpuprim_view from, gpuprim_count count, array to) {
    called(s, copy_pass(s, (gpuprim_binding){from, (size_t)4 * to.width, count.max}, count, to),
           "gpuprim_dispatch copy from=%s to=b%u+%zu/%u[%u]", to.field, to.home->number,
           (size_t)4 * to.first, 4 * to.stride, to.items);
}

/* Two passes: the first writes the count of the second, which may be of work groups. */
void run_kernel_fill(sequence *s) {
    const uint32_t width = 1 + below(s, 4);
    const uint32_t each = most_items(s, width) >= GROUP_SIZE && one_in(s, 3) ? GROUP_SIZE : 1;
    const uint32_t max = greatest(some_size(s, most_items(s, width) / each), 1);
    const bool too_many = may_provoke(s, GPUPRIM_FAULT_COUNT_CLAMPED);
    const mover_params counting = {.width = 1, .start = too_many ? max + 1 : below(s, max + 1)};
    mover_params filling = {.width = width, .start = below(s, 4)};
    filling.step = one_in(s, 2) ? below(s, 2) : rng_u32(&s->random);
    note(s, "fill %u x %u items of %u words from %u by %u", counting.start, each, width,
         filling.start, filling.step);
    const array word = output_word(s, "count");
    const array to = output(s, "to", width, max * each);
    const gpuprim_count count = {max, word.home->name, view_of(word).offset};
    gpuprim_pass passes[] = {mover_pass(s, word, (gpuprim_count){.max = 1}, &counting),
                             mover_pass(s, to, count, &filling)};
    passes[1].count_is_groups = each > 1;
    const gpuprim_dispatch_desc desc = {passes, LENGTH(passes)};
    s->call_faults |= too_many ? GPUPRIM_FAULT_COUNT_CLAMPED : 0;
    if (!RUN(s, gpuprim_dispatch, &desc)) {
        return;
    }
    const uint32_t items = least(counting.start, max) * each;
    uint32_t *words = borrow_words(s, (size_t)items * width);
    for (uint32_t i = 0; i < items * width; i++) {
        words[i] = filling.start + filling.step * i;
    }
    store(s, to, items, words);
    store_word(s, word, counting.start);
}

/* Gives a pass, in place of its count, an extent of as many items, where a few rows allow that. */
static void maybe_use_extent(sequence *s, gpuprim_pass *pass) {
    const uint32_t items = pass->count.max, rows = 1 + below(s, 3), layers = 1 + below(s, 2);
    const uint32_t columns = items / (rows * layers);
    if (pass->count.buffer == 0 && items > 0 && items == columns * rows * layers &&
        columns <= 16 * GROUP_SIZE) { /* within any limits.group_count */
        note(s, "extent %u x %u x %u", columns, rows, layers);
        pass->count.max = 0;
        pass->extent[0] = columns;
        pass->extent[1] = rows;
        pass->extent[2] = layers;
    }
}

void run_kernel_copy(sequence *s) {
    const mover_params params = {.width = 1 + below(s, 4), .reads = true};
    note(s, "copy %u words an item", params.width);
    const array from =
        input_up_to(s, "from", params.width, most_items(s, params.width), any_words());
    const counted count = count_up_to(s, "count", from.items);
    const array to = output(s, "to", params.width, from.items);
    gpuprim_pass pass = mover_pass(s, to, count.count, &params);
    pass.bindings[FROM] = binding_of(from);
    maybe_use_extent(s, &pass);
    const gpuprim_dispatch_desc desc = {&pass, 1};
    if (RUN(s, gpuprim_dispatch, &desc)) {
        store(s, to, count.value, load(s, from, count.value));
    }
}

void run_kernel_scatter(sequence *s) {
    const mover_params params = {.width = 1, .reads = true, .scatters = true};
    note(s, "scatter");
    const array places = input_up_to(s, "places", 1, most_items(s, 1), permutation_with_holes());
    const array from = input_of(s, "from", 1, places.items, any_words());
    const counted count = count_up_to(s, "count", places.items);
    const array to = output(s, "to", 1, places.items);
    gpuprim_pass pass = mover_pass(s, to, count.count, &params);
    pass.bindings[FROM] = binding_of(from);
    pass.bindings[PLACES] = binding_of(places);
    const gpuprim_dispatch_desc desc = {&pass, 1};
    if (!RUN(s, gpuprim_dispatch, &desc)) {
        return;
    }
    const uint32_t *place_of = load(s, places, count.value);
    const uint32_t *moved = load(s, from, count.value);
    uint32_t *words = load(s, to, to.items);
    for (uint32_t i = 0; i < count.value; i++) {
        if (place_of[i] != GPUPRIM_NONE) {
            words[place_of[i]] = moved[i];
        }
    }
    store(s, to, to.items, words);
}

/* Destroys the kernel while one of its passes is in flight. */
void run_kernel_destroy(sequence *s) {
    run_kernel_copy(s);
    gpuprim_kernel_destroy(s->gp, s->mover);
    s->mover = NULL;
    called(s, GPUPRIM_OK, "gpuprim_kernel_destroy mover");
}
