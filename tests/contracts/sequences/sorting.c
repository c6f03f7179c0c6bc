/* The stable sorts, selection, the networks, and the search. */
#include "groups.h"
#include "operations.h"

#include <stdlib.h>

uint32_t key_width(reference_order order) {
    return (uint32_t)reference_key_size(order.type) / 4;
}

reference_order choose_order(sequence *s) {
    reference_order order = {.type = (gpuprim_type)(GPUPRIM_U32 + variant(s, "key_type", 4)),
                             .descending = fashion(s, "descending", 2) == 0};
    const bool is_unsigned = order.type == GPUPRIM_U32 || order.type == GPUPRIM_U64;
    if (is_unsigned && variant(s, "bit range", 2) == 0) {
        const uint32_t bits = 32 * key_width(order);
        order.first_bit = fashion(s, "first_bit", bits);
        order.bit_count = fashion(s, "bit_count", bits - order.first_bit + 1);
    }
    return order;
}

void note_order(sequence *s, reference_order order) {
    note(s, "key_type=%d descending=%d first_bit=%u bit_count=%u", (int)order.type,
         order.descending, order.first_bit, order.bit_count);
}

static uint32_t *permuted(sequence *s, array a, const uint32_t *order, uint32_t count) {
    if (!a.home) {
        return NULL;
    }
    uint32_t *words = borrow_words(s, (size_t)count * a.width);
    reference_gather(load(s, a, count), (size_t)4 * a.width, count, order, count, words);
    return words;
}

static uint32_t *stable_order(sequence *s, reference_order order, array keys, uint32_t count) {
    uint32_t *indices = borrow_words(s, count);
    reference_sort(order, load(s, keys, count), count, indices);
    return indices;
}

/* Predicts that `to` holds the items of `from`, in each segment's sorted order. */
static void store_sorted(sequence *s, const grouped *g, array from, array to,
                         const uint32_t *order) {
    if (!to.home) {
        return;
    }
    const uint32_t count = g->count.value;
    uint32_t *words = load(s, to, count);
    if (g->sound) {
        const uint32_t first = g->division.offsets[0];
        reference_gather(load(s, from, count), (size_t)4 * from.width, count, order + first,
                         g->division.offsets[g->division.count] - first,
                         words + (size_t)first * from.width);
    }
    store_grouped(s, g, to, count, words);
}

static void sort(sequence *s, bool segmented) {
    enum {
        KEYS_ALONE,
        WITH_VALUES,
        WITH_INDICES,
        FORMS
    };
    const reference_order order = choose_order(s);
    const uint32_t form = variant(s, "sort form", FORMS);
    const gpuprim_sort_algorithm algorithm = one_in(s, 3) ? GPUPRIM_SORT_RADIX : GPUPRIM_SORT_AUTO;
    const grouped g =
        grouped_input(s, "keys", key_width(order), most_items(s, 1), any_words(), segmented);
    const array keys = g.items;
    note_order(s, order);
    const array values =
        form == WITH_VALUES ? input_of(s, "values", 1, keys.items, any_words()) : (array){0};
    const array indices =
        form == WITH_INDICES ? output(s, "out_indices", 1, keys.items) : (array){0};
    const uint32_t destination = variant(s, "sorted keys", 4);
    const array out_keys = destination == 0   ? output(s, "out_keys", keys.width, keys.items)
                           : destination == 1 ? keys
                                              : (array){0};
    note(s, "algorithm=%d%s", (int)algorithm, destination == 1 ? " out_keys=keys" : "");
    const gpuprim_sort_desc desc = {.keys = view_of(keys),
                                    .key_type = order.type,
                                    .values = view_of(values),
                                    .count = g.count.count,
                                    .descending = order.descending,
                                    .first_bit = order.first_bit,
                                    .bit_count = order.bit_count,
                                    .algorithm = algorithm,
                                    .out_indices = view_of(indices),
                                    .segments = g.segments,
                                    .out_keys = view_of(out_keys)};
    if (!RUN(s, gpuprim_sort, &desc)) {
        return;
    }
    const uint32_t count = g.count.value;
    uint32_t *sorted = indices.home ? load(s, indices, count) : borrow_words(s, count);
    if (g.sound) {
        reference_segmented_sort(order, load(s, keys, count), g.division.offsets, g.division.count,
                                 sorted);
    }
    store_grouped(s, &g, indices, count, sorted);
    store_sorted(s, &g, values, values, sorted);
    store_sorted(s, &g, keys, out_keys.home || indices.home ? out_keys : keys, sorted);
}

void run_sort(sequence *s) {
    sort(s, false);
}

void run_segmented_sort(sequence *s) {
    sort(s, true);
}

void run_select(sequence *s) {
    reference_order order = choose_order(s);
    order.first_bit = order.bit_count = 0;
    note_order(s, order);
    const array keys = input_up_to(s, "keys", key_width(order), most_items(s, 1), any_words());
    const counted count = count_up_to(s, "count", keys.items);
    const uint32_t k = greatest(some_size(s, keys.items + 10), 1);
    note(s, "k=%u", k);
    const array out_keys = optional_output(s, "out_keys", keys.width, k);
    const array out_indices =
        !out_keys.home || uses(s, "out_indices") ? output(s, "out_indices", 1, k) : (array){0};
    const array out_count = optional_out_count(s, count);
    const gpuprim_select_desc desc = {.keys = view_of(keys),
                                      .key_type = order.type,
                                      .count = count.count,
                                      .k = k,
                                      .descending = order.descending,
                                      .out_keys = view_of(out_keys),
                                      .out_indices = view_of(out_indices),
                                      .out_count = view_of(out_count)};
    if (!RUN(s, gpuprim_select, &desc)) {
        return;
    }
    const uint32_t written = least(k, count.value);
    const uint32_t *sorted = stable_order(s, order, keys, count.value);
    store(s, out_keys, written, permuted(s, keys, sorted, count.value));
    store(s, out_indices, written, sorted);
    store_word(s, out_count, written);
}

/* ---- Networks ---- */

typedef struct network_evidence {
    reference_order order;
    array keys, values;
    uint32_t count;
    const uint32_t *stable_keys, *stable_values;
} network_evidence;

static int by_size(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static uint64_t *pairs_of(sequence *s, const uint32_t *keys, const uint32_t *values,
                          uint32_t count) {
    uint64_t *pairs = borrow(s, count, sizeof *pairs);
    for (uint32_t i = 0; i < count; i++) {
        pairs[i] = (uint64_t)keys[i] << 32 | (values ? values[i] : 0);
    }
    return pairs;
}

/* Each run of tied keys must have the stable sort's pairs, in any order. */
static uint32_t judge_network(sequence *s, const void *evidence) {
    const network_evidence *e = evidence;
    uint64_t *expected = pairs_of(s, e->stable_keys, e->stable_values, e->count);
    uint64_t *actual =
        pairs_of(s, load(s, e->keys, e->count), load(s, e->values, e->count), e->count);
    for (uint32_t first = 0, end = 0; first < e->count; first = end) {
        while (end < e->count &&
               reference_compare(e->order, e->stable_keys, first, e->stable_keys, end) == 0) {
            end++;
        }
        qsort(expected + first, end - first, sizeof *expected, by_size);
        qsort(actual + first, end - first, sizeof *actual, by_size);
        if (memcmp(expected + first, actual + first, (end - first) * sizeof *actual) != 0) {
            return first;
        }
    }
    return GPUPRIM_NONE;
}

void run_sort_network(sequence *s) {
    const reference_order order = {
        .type = (gpuprim_type)(GPUPRIM_U32 + variant(s, "network key_type", 3)),
        .descending = one_in(s, 2)};
    const bool balanced = variant(s, "balanced", 2) == 0;
    note(s, "%s key_type=%d descending=%d", balanced ? "balanced" : "bitonic", (int)order.type,
         order.descending);
    const array keys = input_up_to(s, "keys", 1, most_items(s, 1) / 4, any_words());
    const array values =
        uses(s, "values") ? input_of(s, "values", 1, keys.items, any_words()) : (array){0};
    const counted count = count_up_to(s, "count", keys.items);
    const gpuprim_sort_desc desc = {.keys = view_of(keys),
                                    .key_type = order.type,
                                    .values = view_of(values),
                                    .count = count.count,
                                    .descending = order.descending,
                                    .algorithm =
                                        balanced ? GPUPRIM_SORT_BALANCED : GPUPRIM_SORT_BITONIC,
                                    .periods = balanced && one_in(s, 2) ? 2 + below(s, 6) : 0};
    note(s, "periods=%u", desc.periods);
    if (!RUN(s, gpuprim_sort, &desc)) {
        return;
    }
    for (uint32_t done = desc.periods; done > 0 && UINT64_C(1) << done < count.value;
         done += desc.periods) {
        note(s, "again");
        RUN_SURELY(s, gpuprim_sort, &desc);
    }
    const uint32_t *sorted = stable_order(s, order, keys, count.value);
    const network_evidence e = {.order = order,
                                .keys = keys,
                                .values = values,
                                .count = count.value,
                                .stable_keys = permuted(s, keys, sorted, count.value),
                                .stable_values = permuted(s, values, sorted, count.value)};
    if (!values.home && order.type != GPUPRIM_F32) { /* tied keys then have the same bits */
        store(s, keys, count.value, e.stable_keys);
        return;
    }
    leave_open(s, keys, count.value);
    leave_open(s, values, count.value);
    judge_later(s, keys, judge_network, &e, sizeof e);
}

/* ---- Search ---- */

static bool are_sorted(const uint32_t *words, size_t count, const void *detail) {
    const reference_order order = *(const reference_order *)detail;
    for (size_t i = 1; i < count / key_width(order); i++) {
        if (reference_compare(order, words, i - 1, words, i) > 0) {
            return false;
        }
    }
    return true;
}

static void make_sorted(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const reference_order order = *(const reference_order *)detail;
    const uint32_t keys = (uint32_t)(count / key_width(order));
    uint32_t *unsorted = checked(calloc(count + keys + 1, sizeof *unsorted));
    uint32_t *indices = unsorted + count;
    make_keys(r, (key_pattern)rng_below(r, KEY_PATTERNS), order.type, keys, unsorted);
    reference_sort(order, unsorted, keys, indices);
    reference_gather(unsorted, reference_key_size(order.type), keys, indices, keys, out_words);
    free(unsorted);
}

typedef struct key_list {
    const uint32_t *words;
    uint32_t count, width;
} key_list;

/* About half of the queries are taken from the keys. */
static void make_queries(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const key_list *keys = detail;
    any_words().make(r, out_words, count, NULL);
    for (size_t i = 0; i < count && keys->count > 0; i += keys->width) {
        if (rng_below(r, 2) == 0) {
            memcpy(out_words + i, keys->words + (size_t)rng_below(r, keys->count) * keys->width,
                   keys->width * sizeof *out_words);
        }
    }
}

void run_search(sequence *s) {
    const reference_order order = choose_order(s);
    const gpuprim_search_mode mode = (gpuprim_search_mode)variant(s, "mode", 3);
    note_order(s, order);
    note(s, "mode=%d", (int)mode);
    const uint32_t width = key_width(order);
    const uint32_t most = most_items(s, width);
    const array keys =
        input_up_to(s, "keys", width, most, (content){are_sorted, make_sorted, &order});
    const counted key_count = count_up_to(s, "key_count", keys.items);
    const key_list list = {load(s, keys, key_count.value), key_count.value, width};
    const array queries =
        input_up_to(s, "queries", width, most, (content){NULL, make_queries, &list});
    const counted count = count_up_to(s, "count", queries.items);
    const array out = output(s, "out_indices", 1, queries.items);
    const gpuprim_search_desc desc = {.keys = view_of(keys),
                                      .key_type = order.type,
                                      .key_count = key_count.count,
                                      .queries = view_of(queries),
                                      .count = count.count,
                                      .descending = order.descending,
                                      .first_bit = order.first_bit,
                                      .bit_count = order.bit_count,
                                      .mode = mode,
                                      .out_indices = view_of(out)};
    if (!RUN(s, gpuprim_search, &desc)) {
        return;
    }
    const uint32_t *sought = load(s, queries, count.value);
    uint32_t *places = borrow_words(s, count.value);
    for (size_t i = 0; i < count.value; i++) {
        places[i] = reference_search(order, mode, list.words, list.count, sought + i * width);
    }
    store(s, out, count.value, places);
}
