/* Operations on groups of items: segments, runs and bins. */
#include "group_reference.h"
#include "soak.h"

static const reference_order ascending = {.type = GPUPRIM_U32};
static const reference_bins bins = {.type = GPUPRIM_U32, .count = 1000, .high = 4294967296.0};

static gpuprim_segments segments_of(soak *s, const input *in) {
    const division d = in->segments;
    return (gpuprim_segments){uploaded(s, d.offsets, ((size_t)d.count + 1) * 4), {.max = d.count}};
}

static void run_reduce(soak *s, const input *in) {
    const gpuprim_reduce_desc desc = {.values = ITEMS(s, in, words),
                                      .type = GPUPRIM_U32,
                                      .count.max = in->items,
                                      .segments = segments_of(s, in),
                                      .out_total = take_output(s, in->segments.count)};
    called(s, gpuprim_reduce(s->gp, &desc));
}

static void scan_on_cpu(const input *in, const result *r) {
    reference_segmented_scan(GPUPRIM_U32, GPUPRIM_SUM, false, in->words, in->segments.offsets,
                             in->segments.count, r->spare[0], r->spare[1]);
}

static bool are_totals(const input *in, const result *r) {
    scan_on_cpu(in, r);
    return same_words(r->out[0], r->spare[1], in->segments.count);
}

static void run_scan(soak *s, const input *in) {
    const gpuprim_scan_desc desc = {.values = ITEMS(s, in, words),
                                    .type = GPUPRIM_U32,
                                    .count.max = in->items,
                                    .segments = segments_of(s, in),
                                    .out_values = take_output(s, in->items)};
    called(s, gpuprim_scan(s->gp, &desc));
}

static bool are_sums(const input *in, const result *r) {
    scan_on_cpu(in, r);
    return same_words(r->out[0], r->spare[0], in->items);
}

static void run_sort(soak *s, const input *in) {
    const gpuprim_sort_desc desc = {.keys = ITEMS(s, in, words),
                                    .key_type = GPUPRIM_U32,
                                    .count.max = in->items,
                                    .segments = segments_of(s, in),
                                    .out_indices = take_output(s, in->items)};
    called(s, gpuprim_sort(s->gp, &desc));
}

static bool is_stable_order(const input *in, const result *r) {
    reference_segmented_sort(ascending, in->words, in->segments.offsets, in->segments.count,
                             r->spare[0]);
    return same_words(r->out[0], r->spare[0], in->items);
}

static void run_runs(soak *s, const input *in) {
    const gpuprim_view count = take_output(s, 1);
    const gpuprim_runs_desc desc = {.keys = ITEMS(s, in, small),
                                    .key_type = GPUPRIM_U32,
                                    .count.max = in->items,
                                    .out_offsets = take_list(s, in->items + 1, count),
                                    .out_count = count};
    called(s, gpuprim_runs(s->gp, &desc));
}

static bool are_runs(const input *in, const result *r) {
    const uint32_t count = reference_runs(ascending, in->small, in->items, r->spare[0]);
    return same_words(r->out[0], &count, 1) && same_words(r->out[1], r->spare[0], count + 1);
}

static void run_histogram(soak *s, const input *in) {
    const gpuprim_histogram_desc desc = {.values = ITEMS(s, in, words),
                                         .type = bins.type,
                                         .count.max = in->items,
                                         .bin_count = bins.count,
                                         .high = bins.high,
                                         .out_counts = take_output(s, bins.count)};
    called(s, gpuprim_histogram(s->gp, &desc));
}

static bool are_bin_counts(const input *in, const result *r) {
    reference_histogram(bins, in->words, in->items, r->spare[0]);
    return same_words(r->out[0], r->spare[0], bins.count);
}

const operation group_operations[] = {
    {"segmented reduce", run_reduce, are_totals},  {"segmented scan", run_scan, are_sums},
    {"segmented sort", run_sort, is_stable_order}, {"runs", run_runs, are_runs},
    {"histogram", run_histogram, are_bin_counts},  {0}};
