/* A radix selection: Alabi, Blanchard, Gordon and Steinbach, "Fast K-selection Algorithms for
 * Graphics Processing Units" (2012). Each pass finds one digit of the k-th item, from the top, and
 * skips the chunks of keys that the pass before it has ruled out. Once few more than k items start
 * with those digits or lower ones, these candidates are gathered and sorted. */
#include "array/sort/steps.h"

#include "shaders/array/select/state.h"

enum {
    ITEMS_A_SPARE = 128,   /* one candidate beyond k is allowed for every so many items, */
    MOST_SPARES = 3072,    /* but no more than are quick to sort */
    CANDIDATES_A_TILE = 32 /* on average, in the pass that gathers them */
};

typedef struct selection {
    gp_key_order order;
    gp_view keys;
    gp_count count;
    uint32_t k;
    uint32_t threads, groups; /* that fill the GPU */
    gp_view floors, state;
    gp_view candidate_keys, candidate_indices; /* no indices if all the keys are candidates */
    gp_count candidate_count;
    gp_view out_keys, out_indices, out_count;
} selection;

/* How many tiles a pass that is built on array/select/chunks.glsl gets. That is `wanted`, unless a
 * tile would then have idle invocations, or more chunks than invocations. */
static gp_count tiles_near(const selection *s, uint32_t wanted) {
    uint32_t most = gp_ceil_div(s->floors.items, s->threads / SELECT_CHUNK_LANES);
    return gp_exactly(gp_max(gp_min(wanted, most), gp_ceil_div(s->floors.items, s->threads)));
}

/* Lists the passes that find the digits in one word of the k-th item's rank. Each returns at once
 * if the passes before it have left few enough candidates. */
static void narrow(gp_call *call, const selection *s, uint32_t word) {
    uint32_t known_bits = 0;
    for (uint32_t shift = 32; shift > 0; known_bits = UINT32_MAX << shift) {
        shift -= gp_min(shift, SELECT_DIGIT_BITS);
        GP_RUN(call, array_select_narrow, .name = "select.narrow", .threads = s->threads, .tile = 1,
               .count = tiles_near(s, s->groups), .keys = s->keys, .floors = s->floors,
               .state = s->state, .histogram = gp_zeroed(call, SELECT_DIGITS),
               .finished = gp_zeroed(call, 1), .wanted = s->k, .room = s->candidate_count.max,
               .candidate_latch = s->candidate_count.latch, .digit_word = word,
               .digit_shift = shift, .known_bits = known_bits, .chunks.key_count = s->count,
               .key_order = gp_key_order_part(s->order));
    }
}

/* A large k gets more tiles, because all its candidates may lie together. */
static void gather_candidates(gp_call *call, const selection *s) {
    gp_count tiles = tiles_near(s, gp_max(s->groups, s->k / CANDIDATES_A_TILE));
    gp_array_select_candidates_pass pass =
        GP_PASS(array_select_candidates, .name = "select.candidates", .threads = s->threads,
                .tile = 1, .count = tiles, .keys = s->keys, .floors = s->floors, .state = s->state,
                .out_keys = s->candidate_keys, .out_indices = s->candidate_indices,
                .slot_count = s->candidate_count, .chunks.key_count = s->count,
                .key_order = gp_key_order_part(s->order));
    gp_run_chained(call, &pass.pass, &pass.chain,
                   (gp_chain){.totals_name = "select.totals", .value_words = 2});
}

static void find_candidates(gp_call *call, selection *s) {
    uint32_t spares = gp_min(s->count.max / ITEMS_A_SPARE, MOST_SPARES);
    uint32_t room = gp_min(gp_saturate((uint64_t)s->k + spares), s->count.max);
    s->candidate_keys = gp_scratch(call, room, gp_key_size(s->order.type));
    s->candidate_indices = gp_scratch(call, room, 4);
    s->candidate_count = gp_take_latch(call, room);
    uint64_t mark = gp_scratch_mark(call);
    s->floors = gp_scratch(call, gp_ceil_div(s->count.max, SELECT_CHUNK), 4);
    s->state = gp_scratch(call, SELECT_STATE_WORDS, 4);
    for (uint32_t words = gp_key_size(s->order.type) / 4; words > 0; words--) {
        narrow(call, s, words - 1);
    }
    gp_size_dispatches(call, s->candidate_count);
    gather_candidates(call, s);
    gp_scratch_rewind(call, mark);
}

/* The radix sort takes least memory in place, and the sort by counting out of place. */
static void sort_and_write(gp_call *call, const selection *s) {
    gp_sort_args sort = {.order = s->order,
                         .keys = s->candidate_keys,
                         .values = s->candidate_indices,
                         .count = s->candidate_count,
                         .out_keys = s->candidate_keys,
                         .out_values = s->candidate_indices};
    if (gp_is_within(call, &sort.count.max, gp_small_sort_limit(call, s->order)) ||
        sort.values.buffer == 0) {
        sort.out_keys = gp_scratch(call, sort.count.max, gp_key_size(s->order.type));
        sort.out_values = gp_scratch(call, sort.count.max, 4);
    }
    gp_sort(call, &sort);
    GP_RUN(call, array_select_write, .name = "select.write", .count = sort.count,
           .keys = sort.out_keys, .indices = sort.out_values, .out_keys = s->out_keys,
           .out_indices = s->out_indices, .out_count = s->out_count,
           .KEY_WORDS = gp_key_size(s->order.type) / 4, .wanted = s->k);
}

static void select_least(gp_call *call, const gpuprim_select_desc *desc) {
    selection s = {.order = gp_check_key_order(call, desc->key_type, desc->descending, 0, 0),
                   .k = desc->k,
                   .threads = gp_device_of(call)->tuning.select_threads,
                   .groups = gp_device_of(call)->tuning.select_groups};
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
    if (gp_is_within(call, &s.count.max, gp_max(s.k, gp_small_sort_limit(call, s.order)))) {
        s.candidate_keys = s.keys;
        s.candidate_count = s.count;
    } else {
        find_candidates(call, &s);
    }
    sort_and_write(call, &s);
}

GP_OPERATION(gpuprim_select, gpuprim_select_desc, select_least)
