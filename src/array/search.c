/* Many searches in one sorted array, through a temporary 8-way index where that pays. */
#include "array/steps.h"
#include "shaders/array/search_index.h"

enum {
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
    gp_view tree; /* the index, if there is one */
} search;

/* Returns the index as words. */
static gp_view build_tree(gp_call *call, const search *s) {
    uint32_t max = s->key_count.max;
    gp_view tree = gp_scratch(call, INDEX_ENTRIES(max), s->keys.item_size);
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

static void run_queries(gp_call *call, const void *args, gp_view keys, gp_count count) {
    const search *s = args;
    gp_pass pass = {.name = "search",
                    .shader = "array/search.comp",
                    .threads = THREADS,
                    .count = count,
                    .buffers = {{"keys", keys, GP_READ | GP_WIDE},
                                {"tree", s->tree, GP_READ | GP_WIDE},
                                {"queries", s->queries, GP_READ},
                                {"out_indices", s->out_indices, GP_WRITE}},
                    .defines = {{"MODE", s->mode}},
                    .params = {{"key_max", s->key_count.max}, {"key_latch", s->key_count.latch}}};
    GP_ADD_ENUMERATOR(&pass, GPUPRIM_SEARCH_UPPER_BOUND);
    GP_ADD_ENUMERATOR(&pass, GPUPRIM_SEARCH_EXACT);
    gp_run_ordered(call, &pass, s->order);
}

static void bisect(gp_call *call, const void *args, uint32_t size) {
    (void)size;
    const search *s = args;
    run_queries(call, s, s->keys, s->count);
}

static void search_through_tree(gp_call *call, const void *args, uint32_t keys) {
    search s = *(const search *)args;
    s.key_count = gp_at_most(s.key_count, keys);
    s.tree = build_tree(call, &s);
    gp_read_at_random(call, s.keys, s.key_count, s.count, run_queries, &s);
}

static void search_many(gp_call *call, const void *args, uint32_t queries) {
    uint32_t most_keys = gp_saturate(((uint64_t)queries + 1) * MOST_KEYS_A_QUERY - 1);
    const gp_way ways[] = {{most_keys, search_through_tree}, {UINT32_MAX, bisect}};
    gp_choose(call, ways, args, ((const search *)args)->key_count.max);
}

gpuprim_status gpuprim_search(gpuprim_context *gp, const gpuprim_search_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_search", desc);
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

    const gp_way ways[] = {{gp_device_of(call)->tuning.indexed_queries_from - 1, bisect},
                           {UINT32_MAX, search_many}};
    gp_choose(call, ways, &s, s.count.max);
    return gp_end(call);
}
