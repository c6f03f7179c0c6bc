/* Many searches in one sorted array, through a temporary 8-way index where that pays. */
#include "array/steps.h"

enum {
    NODE = 8,
    THREADS = 256,
    MOST_KEYS_A_QUERY = 64 /* above this, reading all the keys costs more than the index saves */
};

typedef struct search {
    gp_key_order order;
    gp_view keys;
    gp_count key_count;
    gp_view queries;
    gp_count count;
    gpuprim_search_mode mode;
    gp_view out_indices;
} search;

/* shaders/array/search_index.glsl has the layout. Returns the index as words. */
static gp_view build_tree(gp_call *call, const search *s) {
    uint32_t max = s->key_count.max;
    gp_view tree = gp_scratch(call, max / NODE + max / (4 * NODE) + 40 * NODE, s->keys.item_size);
    gp_run_ordered(call,
                   &(gp_pass){.name = "search.index",
                              .shader = "array/search_index.comp",
                              .threads = THREADS,
                              .tile = THREADS * NODE,
                              .count = s->key_count,
                              .buffers = {{"keys", s->keys, GP_READ | GP_WIDE},
                                          {"tree", tree, GP_WRITE | GP_WIDE}},
                              .params = {{"key_max", max}}},
                   s->order);
    tree.items *= tree.item_size / 4;
    tree.item_size = tree.stride = 4;
    return tree;
}

static void run_queries(gp_call *call, const search *s, gp_view tree) {
    gp_run_ordered(
        call,
        &(gp_pass){.name = "search",
                   .shader = "array/search.comp",
                   .threads = THREADS,
                   .count = s->count,
                   .buffers = {{"keys", s->keys, GP_READ | GP_WIDE},
                               {"tree", tree, GP_READ | GP_WIDE},
                               {"queries", s->queries, GP_READ},
                               {"out_indices", s->out_indices, GP_WRITE}},
                   .defines = {{"MODE", s->mode}},
                   .params = {{"key_max", s->key_count.max}, {"key_slot", s->key_count.slot}}},
        s->order);
}

static void search_through_tree(gp_call *call, search s) {
    gp_view tree = build_tree(call, &s);
    gp_view copy = gp_copy_for_random_reads(call, s.keys, s.key_count, s.count.max);
    if (!copy.buffer || gp_preparing(call)) {
        run_queries(call, &s, tree);
    }
    if (copy.buffer) {
        s.keys = copy;
        run_queries(call, &s, tree);
    }
}

gpuprim_status gpuprim_search(gpuprim_context *gp, const gpuprim_search_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_search", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    search s = {.order = gp_check_key_order(call, desc->key_type, desc->descending, desc->first_bit,
                                            desc->bit_count),
                .mode = desc->mode};
    if ((unsigned)s.mode > GPUPRIM_SEARCH_EXACT) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "mode is %d, which is no gpuprim_search_mode",
                (int)s.mode);
    }
    uint32_t size = gp_key_size(s.order.type);
    s.key_count = gp_check_count(call, "key_count", desc->key_count);
    s.count = gp_check_count(call, "count", desc->count);
    s.keys = gp_check_view(call, "keys", desc->keys, size, s.key_count.max, GP_READ);
    s.queries = gp_check_view(call, "queries", desc->queries, size, s.count.max, GP_READ);
    s.out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, s.count.max, GP_WRITE);

    bool many_queries = s.count.max >= gp_device_of(call)->tuning.indexed_queries_from;
    bool indexed = many_queries && s.key_count.max / MOST_KEYS_A_QUERY <= s.count.max;
    if (indexed || (many_queries && gp_preparing(call))) {
        search_through_tree(call, s);
    }
    if (!indexed || gp_preparing(call)) {
        run_queries(call, &s, (gp_view){0});
    }
    return gp_end(call);
}
