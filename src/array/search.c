/* Many searches in one sorted array, through a temporary index where that pays. */
#include "array/steps.h"
#include "shaders/array/search_index.h"

enum {
    WIDE_NODE_BITS = 3,    /* a node has four quads at most */
    MOST_KEYS_A_QUERY = 64 /* above this, reading all the keys costs more than the index saves */
};

/* Builds the index, and returns it as a view of single words. */
static gp_view build_tree(gp_call *call, const gp_array_search_pass *search) {
    const uint32_t max = search->key_count.max, bits = search->LOG_NODE;
    gp_view tree = gp_scratch(call, INDEX_ENTRIES(bits, max), search->keys.item_size);
    GP_RUN(call, array_search_index, .name = "search.index",
           .tile = gp_device_of(call)->tuning.group_threads << bits, .count = search->key_count,
           .keys = search->keys, .tree = tree, .LOG_NODE = bits, .most_keys = max,
           .key_order = search->key_order);
    return gp_as_items_of(tree, 4);
}

static bool index_pays(gp_call *call, uint32_t queries, uint32_t *keys) {
    const uint32_t most_keys = gp_saturate(((uint64_t)queries + 1) * MOST_KEYS_A_QUERY - 1);
    return !gp_is_within(call, &queries, gp_device_of(call)->tuning.indexed_queries_from - 1) &&
           gp_is_within(call, keys, most_keys);
}

static void search(gp_call *call, const gpuprim_search_desc *desc) {
    const gp_key_order order = gp_check_key_order(call, desc->key_type, desc->descending,
                                                  desc->first_bit, desc->bit_count);
    if ((unsigned)desc->mode > GPUPRIM_SEARCH_EXACT) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "mode is %d, which is no gpuprim_search_mode",
                (int)desc->mode);
    }
    uint32_t size = gp_key_size(order.type);
    gp_array_search_pass s = GP_PASS(array_search, .name = "search", .MODE = desc->mode,
                                     .key_order = gp_key_order_part(order));
    s.key_count = gp_check_count(call, "key_count", desc->key_count);
    s.count = gp_check_count(call, "count", desc->count);
    s.keys = gp_check_view(call, "keys", desc->keys, size, s.key_count.max, GP_READ);
    s.queries = gp_check_view(call, "queries", desc->queries, size, s.count.max, GP_READ);
    s.out_indices = gp_check_view(call, "out_indices", desc->out_indices, 4, s.count.max, GP_WRITE);

    if (gp_ok(call) && index_pays(call, s.count.max, &s.key_count.max)) {
        s.LOG_NODE = size == 8 ? WIDE_NODE_BITS : gp_device_of(call)->tuning.search_node_bits;
        s.tree = build_tree(call, &s);
        gp_array_search_pass on_copy = s;
        on_copy.keys = gp_copy_for_random_reads(call, s.keys, s.key_count, s.count);
        if (on_copy.keys.buffer != 0) {
            gp_run(call, &on_copy.pass);
            s.count = gp_if_copy_lost(call, s.count);
        }
    }
    gp_run(call, &s.pass);
}

GP_OPERATION(gpuprim_search, gpuprim_search_desc, search)
