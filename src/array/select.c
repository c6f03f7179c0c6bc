/* A radix selection: Alabi, Blanchard, Gordon and Steinbach, "Fast K-selection Algorithms for
 * Graphics Processing Units" (2012). Each pass finds one digit of the k-th item, from the top. The
 * item's index serves as its lowest digits, to break ties. The digits so far set a limit, and once
 * few more than k items are within that limit, these candidates are gathered and sorted. */
#include "array/sort/steps.h"

#include "shaders/array/select/state.h"

enum {
    ITEMS_A_SPARE = 128, /* one candidate beyond k is allowed for every so many items, */
    MOST_SPARES = 3072   /* but no more than are quick to sort */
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

/* Lists the passes that find the digits in one word of the limit: word 0 is the index, and the
 * key's words follow. They start just below `end_bit`, and stop when at most `open_bits` remain. */
static void narrow(gp_call *call, const selection *s, gp_uvec3 *known, uint32_t word,
                   uint32_t end_bit, uint32_t open_bits) {
    while (end_bit > open_bits) {
        end_bit -= gp_min(end_bit, SELECT_DIGIT_BITS);
        uint32_t digit_bits = UINT32_MAX << end_bit & ~known->v[word];
        gp_array_select_narrow_pass pass =
            GP_PASS(array_select_narrow, .name = "select.narrow", .count = s->count,
                    .keys = s->keys, .histogram = gp_zeroed(call, SELECT_DIGITS),
                    .finished = gp_zeroed(call, 1), .kth = s->k, .room = s->room, .known = *known,
                    .digit_word = word, .digit_bits = digit_bits, .digit_shift = end_bit,
                    .places.select_state = s->state, .key_order = gp_key_order_part(s->order));
        gp_shape_key_visits(call, &pass.pass);
        gp_run(call, &pass.pass);
        known->v[word] |= digit_bits;
    }
}

/* A pass returns at once if the passes before it have left few enough candidates. */
static void find_limit(gp_call *call, const selection *s) {
    gp_uvec3 known = {{0}};
    for (uint32_t word = gp_key_size(s->order.type) / 4; word > 0; word--) {
        narrow(call, s, &known, word, 32, 0);
    }
    /* These low bits of the index can stay unknown: they let in at most `spares` extra items. */
    uint32_t open_bits = gp_ceil_log2(s->spares + 2) - 1;
    narrow(call, s, &known, 0, gp_ceil_log2(s->count.max), open_bits);
}

static void gather_candidates(gp_call *call, selection *s) {
    s->candidate_keys = gp_scratch(call, s->room, gp_key_size(s->order.type));
    s->candidate_indices = gp_scratch(call, s->room, 4);
    gp_view count = gp_scratch(call, 1, 4);
    gp_array_select_candidates_pass pass =
        GP_PASS(array_select_candidates, .name = "select.candidates", .count = s->count,
                .compact = {.keys = s->keys,
                            .records = s->keys,
                            .capacity = s->room,
                            .out_indices = s->candidate_indices,
                            .out_records = s->candidate_keys,
                            .out_count = count},
                .places.select_state = s->state, .key_order = gp_key_order_part(s->order));
    gp_run_compaction(call, &pass.pass, &pass.compact, &pass.chain, "select.totals");
    s->candidate_count = gp_latch_count(call, count, s->room);
}

/* The radix sort takes least memory in place, and the sort by counting out of place. */
static void sort_and_write(gp_call *call, const selection *s) {
    gp_sort_args sort = {.order = s->order,
                         .keys = s->candidate_keys,
                         .values = s->candidate_indices,
                         .count = s->candidate_count,
                         .out_keys = s->candidate_keys,
                         .out_values = s->candidate_indices};
    if (gp_is_within(call, &sort.count.max, gp_small_sort_limit(call, s->order))) {
        sort.out_keys = gp_scratch(call, sort.count.max, sort.keys.item_size);
        sort.out_values = gp_scratch(call, sort.count.max, 4);
    }
    gp_sort(call, &sort);
    GP_RUN(call, array_select_write, .name = "select.write",
           .count = gp_exactly(gp_min(s->k, sort.count.max)), .keys = sort.out_keys,
           .indices = sort.out_values, .out_keys = s->out_keys, .out_indices = s->out_indices,
           .out_count = s->out_count, .KEY_WORDS = sort.keys.item_size / 4, .item_count = s->count);
}

static void select_least(gp_call *call, const gpuprim_select_desc *desc) {
    selection s = {.order = gp_check_key_order(call, desc->key_type, desc->descending, 0, 0),
                   .k = desc->k};
    if (s.k == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "k is 0, and has no default");
    }
    uint32_t size = gp_key_size(s.order.type);
    s.count = gp_check_count(call, "count", desc->count);
    s.keys = gp_check_view(call, "keys", desc->keys, size, s.count.max, GP_READ);
    s.out_keys = gp_check_view(call, "out_keys", desc->out_keys, size, s.k, GP_OUTPUT);
    s.out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, s.k, GP_OUTPUT);
    s.out_count = gp_check_view(call, "out_count", desc->out_count, 4, 1, GP_OUTPUT | GP_OUT_COUNT);
    gp_require_an_output(call);
    if (!gp_ok(call)) {
        return;
    }
    s.state = gp_zeroed(call, SELECT_STATE_WORDS);
    s.spares = gp_min(s.count.max / ITEMS_A_SPARE, MOST_SPARES);
    s.room = gp_min(gp_saturate((uint64_t)s.k + s.spares), s.count.max);
    if (s.count.max > s.room) {
        find_limit(call, &s);
    }
    gather_candidates(call, &s);
    sort_and_write(call, &s);
}

GP_OPERATION(gpuprim_select, gpuprim_select_desc, select_least)
