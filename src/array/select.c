/* A radix selection: Alabi, Blanchard, Gordon and Steinbach, "Fast K-selection Algorithms for
 * Graphics Processing Units" (2012). Passes find the k-th item's digits from the top, with its
 * index as the last ones, until few more than k items are in the running. Those are then sorted. */
#include "array/steps.h"

#include "shaders/array/select/state.h"

enum {
    ITEMS_A_SPARE = 128, /* the candidates may be more than k by one in this many items, */
    MOST_SPARES = 3072   /* up to what is still quick to sort */
};

typedef struct selection {
    gp_key_order order;
    gp_view keys;
    gp_count count;
    uint32_t k;
    uint32_t state; /* zeroed words */
    uint32_t spares;
    uint32_t room; /* for candidates */
    gp_view candidate_keys, candidate_indices;
    gp_count candidate_count;
    gp_view out_keys, out_indices, out_count;
} selection;

/* Finds the limit's digits in one of its words, from just under `end_bit` until no more than
 * `open_bits` are left. */
static void narrow(gp_call *call, const selection *s, uint32_t known[3], uint32_t word,
                   uint32_t end_bit, uint32_t open_bits) {
    while (end_bit > open_bits) {
        end_bit -= gp_min(end_bit, SELECT_DIGIT_BITS);
        uint32_t digit_bits = UINT32_MAX << end_bit & ~known[word];
        gp_pass pass = {.name = "select.narrow",
                        .shader = "array/select/narrow.comp",
                        .count = s->count,
                        .buffers = {{"keys", s->keys, GP_READ | GP_WIDE}},
                        .params = {{"select_state", s->state},
                                   {"histogram", gp_zeroed(call, SELECT_DIGITS)},
                                   {"finished", gp_zeroed(call, 1)},
                                   {"kth", s->k},
                                   {"room", s->room},
                                   {"known_0", known[0]},
                                   {"known_1", known[1]},
                                   {"known_2", known[2]},
                                   {"digit_word", word},
                                   {"digit_bits", digit_bits},
                                   {"digit_shift", end_bit}}};
        gp_shape_key_visits(call, &pass);
        gp_run_ordered(call, &pass, s->order);
        known[word] |= digit_bits;
    }
}

/* A pass returns at once if those before it have left few enough. */
static void find_limit(gp_call *call, const selection *s) {
    uint32_t known[3] = {0};
    for (uint32_t word = gp_key_size(s->order.type) / 4; word > 0; word--) {
        narrow(call, s, known, word, 32, 0);
    }
    /* The k-th item and its ties in so many low bits of the index are no more than the spares. */
    uint32_t open_bits = gp_ceil_log2(s->spares + 2) - 1;
    narrow(call, s, known, 0, gp_ceil_log2(s->count.max), open_bits);
}

static void gather_candidates(gp_call *call, selection *s) {
    s->candidate_keys = gp_scratch(call, s->room, gp_key_size(s->order.type));
    s->candidate_indices = gp_scratch(call, s->room, 4);
    gp_view count = gp_scratch(call, 1, 4);
    gp_pass pass = {.name = "select.candidates",
                    .shader = "array/select/candidates.comp",
                    .count = s->count,
                    .params = {{"select_state", s->state}}};
    gp_run_compaction(call, &pass,
                      &(gp_compaction){.totals_name = "select.totals",
                                       .keys = s->keys,
                                       .order = s->order,
                                       .records = s->keys,
                                       .capacity = s->room,
                                       .out_indices = s->candidate_indices,
                                       .out_records = s->candidate_keys,
                                       .out_count = count});
    s->candidate_count = gp_latch_count(call, count, s->room);
}

static void sort_and_write(gp_call *call, const selection *s, uint32_t room, gp_view keys,
                           gp_view indices) {
    gp_sort(call, &(gp_sort_args){.order = s->order,
                                  .keys = s->candidate_keys,
                                  .values = s->candidate_indices,
                                  .count = gp_at_most(s->candidate_count, room),
                                  .out_keys = keys,
                                  .out_values = indices});
    gp_run(call,
           &(gp_pass){.name = "select.write",
                      .shader = "array/select/write.comp",
                      .count = gp_exactly(gp_min(s->k, room)),
                      .buffers = {{"keys", keys, GP_READ},
                                  {"indices", indices, GP_READ},
                                  {"out_keys", s->out_keys, GP_WRITE},
                                  {"out_indices", s->out_indices, GP_WRITE},
                                  {"out_count", s->out_count, GP_WRITE}},
                      .defines = {{"KEY_WORDS", keys.item_size / 4}},
                      .params = {{"item_max", s->count.max}, {"item_latch", s->count.latch}}});
}

/* Each of the two sorts takes least memory in its own way. */
static void finish_few(gp_call *call, const void *args, uint32_t room) {
    const selection *s = args;
    gp_view keys = gp_scratch(call, room, s->candidate_keys.item_size);
    sort_and_write(call, s, room, keys, gp_scratch(call, room, 4));
}

static void finish_many(gp_call *call, const void *args, uint32_t room) {
    const selection *s = args;
    sort_and_write(call, s, room, s->candidate_keys, s->candidate_indices);
}

gpuprim_status gpuprim_select(gpuprim_context *gp, const gpuprim_select_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_select", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    selection s = {.order = gp_check_key_order(call, desc->key_type, desc->descending, 0, 0),
                   .k = desc->k};
    if (s.k == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "k is 0, and has no default");
    }
    if (!desc->out_keys.buffer && !desc->out_indices.buffer && !desc->out_count.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING,
                "there is no output: set out_keys, out_indices or out_count");
    }
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    uint32_t size = gp_key_size(s.order.type);
    s.count = gp_check_count(call, "count", desc->count);
    s.keys = gp_check_view(call, "keys", desc->keys, size, s.count.max, GP_READ);
    s.out_keys = gp_check_view(call, "out_keys", desc->out_keys, size, s.k, output);
    s.out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, s.k, output);
    s.out_count = gp_check_view(call, "out_count", desc->out_count, 4, 1, output | GP_OUT_COUNT);
    if (!gp_ok(call)) {
        return gp_end(call);
    }
    s.state = gp_zeroed(call, SELECT_STATE_WORDS);
    s.spares = gp_min(s.count.max / ITEMS_A_SPARE, MOST_SPARES);
    s.room = gp_min(gp_saturate((uint64_t)s.k + s.spares), s.count.max);
    if (s.count.max > s.room) {
        find_limit(call, &s);
    }
    gather_candidates(call, &s);
    const gp_way ways[] = {{gp_small_sort_limit(call, s.order), finish_few},
                           {UINT32_MAX, finish_many}};
    gp_choose(call, ways, &s, s.room);
    return gp_end(call);
}
