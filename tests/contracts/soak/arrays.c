/* Operations on whole arrays. */
#include "array_reference.h"
#include "soak.h"

static const reference_order ascending = {.type = GPUPRIM_U32};

static void run_reduce(soak *s, const input *in) {
    const gpuprim_reduce_desc desc = {.values = ITEMS(s, in, words),
                                      .type = GPUPRIM_U32,
                                      .count.max = in->items,
                                      .out_total = take_output(s, 1)};
    called(s, gpuprim_reduce(s->gp, &desc));
}

static bool is_total(const input *in, const result *r) {
    const uint32_t total =
        reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, in->words, in->items, r->spare[0]);
    return same_words(r->out[0], &total, 1);
}

static void run_scan(soak *s, const input *in) {
    const gpuprim_scan_desc desc = {.values = ITEMS(s, in, words),
                                    .type = GPUPRIM_U32,
                                    .count.max = in->items,
                                    .out_values = take_output(s, in->items)};
    called(s, gpuprim_scan(s->gp, &desc));
}

static bool are_sums(const input *in, const result *r) {
    reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, in->words, in->items, r->spare[0]);
    return same_words(r->out[0], r->spare[0], in->items);
}

/* The gather takes its indices and its count from the compaction. */
static void run_compact(soak *s, const input *in) {
    const gpuprim_view count = take_output(s, 1);
    const gpuprim_compact_desc compact = {.flags = ITEMS(s, in, small),
                                          .count.max = in->items,
                                          .out_indices = take_list(s, in->items, count),
                                          .out_count = count};
    called(s, gpuprim_compact(s->gp, &compact));
    const gpuprim_gather_desc gather = {.records = ITEMS(s, in, words),
                                        .record_size = 4,
                                        .record_count.max = in->items,
                                        .indices = compact.out_indices,
                                        .count = {.max = in->items, .buffer = count.buffer},
                                        .out_records = take_list(s, in->items, count)};
    called(s, gpuprim_gather(s->gp, &gather));
}

static bool are_kept(const input *in, const result *r) {
    const uint32_t count = reference_compact(in->small, in->items, r->spare[0]);
    reference_gather(in->words, 4, in->items, r->spare[0], count, r->spare[1]);
    return same_words(r->out[0], &count, 1) && same_words(r->out[1], r->spare[0], count) &&
           same_words(r->out[2], r->spare[1], count);
}

/* Half of the items emit at most as many outputs as there are items. */
static void run_expand(soak *s, const input *in) {
    const gpuprim_view count = take_output(s, 1);
    const gpuprim_expand_desc desc = {.counts = ITEMS(s, in, small),
                                      .count.max = in->items / 2,
                                      .capacity = in->items,
                                      .out_sources = take_list(s, in->items, count),
                                      .out_count = count};
    called(s, gpuprim_expand(s->gp, &desc));
}

static bool are_sources(const input *in, const result *r) {
    const uint32_t count =
        reference_expand(in->small, in->items / 2, in->items, r->spare[0], r->spare[1]);
    return same_words(r->out[0], &count, 1) && same_words(r->out[1], r->spare[0], count);
}

static void run_scatter(soak *s, const input *in) {
    const gpuprim_scatter_desc desc = {.records = ITEMS(s, in, sorted),
                                       .record_size = 4,
                                       .indices = ITEMS(s, in, permutation),
                                       .count.max = in->items,
                                       .out_records = take_output(s, in->items)};
    called(s, gpuprim_scatter(s->gp, &desc));
}

static bool are_unsorted_again(const input *in, const result *r) {
    return same_words(r->out[0], in->words, in->items);
}

static void sort_pairs(soak *s, const input *in, uint32_t count) {
    const gpuprim_view keys = take_copy(s, ITEMS(s, in, words), count);
    const gpuprim_fill_desc fill = {
        .count.max = count, .step = 1, .out_values = take_output(s, count)};
    called(s, gpuprim_fill(s->gp, &fill));
    const gpuprim_sort_desc sort = {
        .keys = keys, .key_type = GPUPRIM_U32, .values = fill.out_values, .count.max = count};
    called(s, gpuprim_sort(s->gp, &sort));
}

static void sort_on_cpu(const input *in, const result *r, uint32_t count) {
    reference_sort(ascending, in->words, count, r->spare[1]);
    reference_gather(in->words, 4, count, r->spare[1], count, r->spare[0]);
}

static void run_sort(soak *s, const input *in) {
    sort_pairs(s, in, in->items);
}

static bool are_sorted(const input *in, const result *r) {
    return same_words(r->out[0], in->sorted, in->items) &&
           same_words(r->out[1], in->permutation, in->items);
}

static uint32_t few(const input *in) {
    return in->items / 256;
}

static void run_short_sort(soak *s, const input *in) {
    sort_pairs(s, in, few(in));
}

static bool are_few_sorted(const input *in, const result *r) {
    sort_on_cpu(in, r, few(in));
    return same_words(r->out[0], r->spare[0], few(in)) &&
           same_words(r->out[1], r->spare[1], few(in));
}

static void run_network(soak *s, const input *in) {
    const gpuprim_sort_desc desc = {.keys = take_copy(s, ITEMS(s, in, words), in->items / 16),
                                    .key_type = GPUPRIM_U32,
                                    .count.max = in->items / 16,
                                    .algorithm = GPUPRIM_SORT_BITONIC};
    called(s, gpuprim_sort(s->gp, &desc));
}

static bool are_keys_sorted(const input *in, const result *r) {
    sort_on_cpu(in, r, in->items / 16);
    return same_words(r->out[0], r->spare[0], in->items / 16);
}

static void run_select(soak *s, const input *in) {
    const gpuprim_select_desc desc = {.keys = ITEMS(s, in, words),
                                      .key_type = GPUPRIM_U32,
                                      .count.max = in->items,
                                      .k = few(in),
                                      .out_indices = take_output(s, few(in))};
    called(s, gpuprim_select(s->gp, &desc));
}

static bool are_first(const input *in, const result *r) {
    return same_words(r->out[0], in->permutation, few(in));
}

static void run_search(soak *s, const input *in) {
    const gpuprim_search_desc desc = {.keys = ITEMS(s, in, sorted),
                                      .key_type = GPUPRIM_U32,
                                      .key_count.max = in->items,
                                      .queries = ITEMS(s, in, words),
                                      .count.max = in->items / 4,
                                      .out_indices = take_output(s, in->items / 4)};
    called(s, gpuprim_search(s->gp, &desc));
}

static bool are_lower_bounds(const input *in, const result *r) {
    for (uint32_t i = 0; i < in->items / 4; i++) {
        r->spare[0][i] = reference_search(ascending, GPUPRIM_SEARCH_LOWER_BOUND, in->sorted,
                                          in->items, &in->words[i]);
    }
    return same_words(r->out[0], r->spare[0], in->items / 4);
}

const operation array_operations[] = {{"reduce", run_reduce, is_total},
                                      {"scan", run_scan, are_sums},
                                      {"compact and gather", run_compact, are_kept},
                                      {"expand", run_expand, are_sources},
                                      {"scatter", run_scatter, are_unsorted_again},
                                      {"sort", run_sort, are_sorted},
                                      {"short sort", run_short_sort, are_few_sorted},
                                      {"bitonic sort", run_network, are_keys_sorted},
                                      {"select", run_select, are_first},
                                      {"search", run_search, are_lower_bounds},
                                      {0}};
