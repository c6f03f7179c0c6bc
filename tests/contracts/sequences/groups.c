/* Runs and histograms, and the segments that their offsets make. */
#include "groups.h"
#include "operations.h"
#include "structures.h"

#include <math.h>

/* Offsets that a call wrote or the test uploaded. The first count + 1 are in use. */
typedef struct boundaries {
    array offsets;
    uint32_t count;
} boundaries;

/* ---- Runs ---- */

static void make_runs(rng *r, uint32_t *out_words, size_t count, const void *order) {
    const size_t width = key_width(*(const reference_order *)order);
    const uint32_t mean_length = 1u << rng_below(r, 10);
    any_words().make(r, out_words, count, NULL);
    for (size_t i = width; i < count; i += width) {
        if (rng_below(r, mean_length) != 0) {
            memcpy(out_words + i, out_words + i - width, width * sizeof *out_words);
        }
    }
}

/* With `for_segments`, the call is sure to run and to write offsets. */
static boundaries find_runs(sequence *s, bool for_segments) {
    const reference_order order = choose_order(s);
    note_order(s, order);
    const uint32_t width = key_width(order);
    const array keys =
        input_up_to(s, "keys", width, most_items(s, width), (content){NULL, make_runs, &order});
    const counted count = count_up_to(s, "count", keys.items);
    const uint32_t *words = load(s, keys, count.value);
    uint32_t *offsets = borrow_words(s, (size_t)count.value + 1);
    const uint32_t found = reference_runs(order, words, count.value, offsets);
    const uint32_t capacity = one_in(s, 3) ? 0 : capacity_for(s, found, UINT32_MAX);
    const uint32_t room = capacity != 0 ? capacity : keys.items;
    const array out_keys = optional_output(s, "out_keys", width, room);
    const array out_offsets = for_segments || !out_keys.home || uses(s, "out_offsets")
                                  ? output(s, "out_offsets", 1, room + 1)
                                  : (array){0};
    const array out_count = optional_out_count(s, count);
    const array out_total = optional_word(s, "out_total");
    const gpuprim_runs_desc desc = {.keys = view_of(keys),
                                    .key_type = order.type,
                                    .count = count.count,
                                    .first_bit = order.first_bit,
                                    .bit_count = order.bit_count,
                                    .capacity = capacity,
                                    .out_keys = view_of(out_keys),
                                    .out_offsets = view_of(out_offsets),
                                    .out_count = view_of(out_count),
                                    .out_total = view_of(out_total)};
    const uint32_t written = least(found, room);
    s->call_faults |= written < found ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    if (for_segments) {
        RUN_SURELY(s, gpuprim_runs, &desc);
    } else if (!RUN(s, gpuprim_runs, &desc)) {
        return (boundaries){0};
    }
    uint32_t *firsts = borrow_words(s, (size_t)written * width);
    reference_gather(words, (size_t)4 * width, count.value, offsets, written, firsts);
    store(s, out_keys, written, firsts);
    store(s, out_offsets, written + 1, offsets);
    store_word(s, out_total, found);
    store_word(s, out_count, written);
    return (boundaries){out_offsets, written};
}

void run_runs(sequence *s) {
    find_runs(s, false);
}

/* ---- Histograms ---- */

static reference_bins choose_bins(sequence *s) {
    static const double ranges[][2] = {{0, 0},     {0, 1},           {-3, 5},
                                       {-7, 1000}, {0, 0x1p32},      {-0x1p31, 0x1p31 - 1},
                                       {0, 0},     {-0x1p32, 0x1p32}};
    const double *range = ranges[below(s, LENGTH(ranges))];
    const reference_bins bins = {(gpuprim_type)(GPUPRIM_U32 + variant(s, "type", 3)),
                                 greatest(some_size(s, most_items(s, 1)), 1), range[0], range[1]};
    note(s, "type=%d bin_count=%u low=%.0f high=%.0f", (int)bins.type, bins.count, bins.low,
         bins.high);
    return bins;
}

/* In the range or just outside, and often crowded at its start. */
static void make_samples(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const reference_bins *bins = detail;
    const double width = bins->high != 0 ? bins->high - bins->low : bins->count;
    const double crowding = 1 + 4 * rng_below(r, 3);
    for (size_t i = 0; i < count; i++) {
        const double value = bins->low + width * (1.02 * pow(rng_unit(r), crowding) - 1e-4);
        out_words[i] = bins->type == GPUPRIM_F32 ? bits_of((float)value) : (uint32_t)llround(value);
    }
}

/* With `for_segments`, the call is sure to run and to write offsets. */
static boundaries count_in_bins(sequence *s, bool for_segments) {
    const reference_bins bins = choose_bins(s);
    const array values =
        input_up_to(s, "values", 1, most_items(s, 1), (content){NULL, make_samples, &bins});
    const counted count = count_up_to(s, "count", values.items);
    const array out_counts = optional_output(s, "out_counts", 1, bins.count);
    const array out_offsets = for_segments || !out_counts.home || uses(s, "out_offsets")
                                  ? output(s, "out_offsets", 1, bins.count + 1)
                                  : (array){0};
    const gpuprim_histogram_desc desc = {.values = view_of(values),
                                         .type = bins.type,
                                         .count = count.count,
                                         .bin_count = bins.count,
                                         .low = bins.low,
                                         .high = bins.high,
                                         .out_counts = view_of(out_counts),
                                         .out_offsets = view_of(out_offsets)};
    if (for_segments) {
        RUN_SURELY(s, gpuprim_histogram, &desc);
    } else if (!RUN(s, gpuprim_histogram, &desc)) {
        return (boundaries){0};
    }
    uint32_t *words = borrow_words(s, (size_t)bins.count + 1);
    reference_histogram(bins, load(s, values, count.value), count.value, words);
    store(s, out_counts, bins.count, words);
    reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, words, bins.count + 1, words);
    store(s, out_offsets, bins.count + 1, words);
    return (boundaries){out_offsets, bins.count};
}

void run_histogram(sequence *s) {
    count_in_bins(s, false);
}

/* ---- Segments ---- */

/* May run an operation that writes offsets, if it is not skipped. Otherwise they are absent. */
static boundaries written_by_a_call(sequence *s) {
    boundaries b = {0};
    const uint32_t source = below(s, 5);
    if (source == 0 && !is_skipped(s, "runs")) {
        b = find_runs(s, true);
    } else if (source == 1 && !is_skipped(s, "histogram")) {
        b = count_in_bins(s, true);
    } else if (source == 2 && !is_skipped(s, "query_radius")) {
        const neighbour_graph g = query_neighbour_graph(s);
        b = (boundaries){g.offsets, g.vertex_count};
    }
    release_claims(s);
    return b;
}

/* Drops segments until their number and their end are at most `most`. Returns that end. */
static uint32_t take_written(sequence *s, boundaries *b, uint32_t most) {
    b->offsets.items = least(b->offsets.items, most + 1);
    b->count = least(b->count, most);
    const uint32_t *offsets = load(s, b->offsets, b->count + 1);
    while (offsets[b->count] > most) {
        b->count--;
    }
    b->offsets = input_again(s, "segments.offsets", b->offsets);
    return offsets[b->count];
}

/* Sometimes with junk after the offsets, so that their count must be on the GPU. */
static boundaries upload_division(sequence *s, uint32_t item_count, uint32_t most) {
    const uint32_t first = one_in(s, 3) ? below(s, item_count / 2 + 1) : 0;
    const uint32_t end = item_count - (one_in(s, 3) ? below(s, item_count - first + 1) : 0);
    division d =
        make_division(&s->random, (division_pattern)below(s, DIVISION_PATTERNS), first, end);
    free_later(s, d.offsets);
    d.count = least(d.count, most);
    if (d.count > 0 && item_count > 0 && may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE)) {
        spoil_division(&s->random, (division_flaw)below(s, DIVISION_FLAWS), d, item_count);
    }
    const uint32_t items = d.count + 1 + (one_in(s, 2) ? some_size(s, most - d.count) : 0);
    uint32_t *words = borrow_words(s, items);
    any_words().make(&s->random, words, items, NULL);
    memcpy(words, d.offsets, ((size_t)d.count + 1) * sizeof *words);
    return (boundaries){input_from(s, "segments.offsets", 1, items, words), d.count};
}

grouped grouped_input(sequence *s, const char *field, uint32_t width, uint32_t most, content c,
                      bool segmented) {
    grouped g = {.slots = 1, .sound = true};
    boundaries b = segmented ? written_by_a_call(s) : (boundaries){0};
    if (b.offsets.home) {
        const uint32_t end = take_written(s, &b, most);
        g.items = input_of(s, field, width, least(end + below(s, 3) * below(s, 100), most), c);
        g.count = count_of(s, "count", one_in(s, 2) ? end : g.items.items, g.items.items);
    } else {
        g.items = input_up_to(s, field, width, most, c);
        g.count = count_up_to(s, "count", g.items.items);
    }
    if (!segmented) {
        g.division = (division){borrow_words(s, 2), 1};
        g.division.offsets[1] = g.count.value;
        return g;
    }
    if (!b.offsets.home) {
        b = upload_division(s, g.count.value, most);
    }
    g.slots = b.offsets.items - 1;
    g.segments.offsets = view_of(b.offsets);
    g.segments.count = count_of(s, "segments.count", b.count, g.slots).count;
    g.division = (division){load(s, b.offsets, b.count + 1), b.count};
    g.sound = division_is_sound(g.division, g.count.value);
    s->call_faults |= g.sound ? 0 : GPUPRIM_FAULT_INDEX_RANGE;
    return g;
}

void store_grouped(sequence *s, const grouped *g, array a, uint32_t count, const uint32_t *words) {
    if (g->sound) {
        store(s, a, count, words);
    } else {
        leave_open(s, a, count);
    }
}
