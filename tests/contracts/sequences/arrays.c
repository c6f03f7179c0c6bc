/* The operations that move records: compact, expand, gather, scatter, copy and fill. */
#include "array_reference.h"
#include "operations.h"

static uint32_t choose_record_width(sequence *s) {
    static const uint32_t widths[] = {1, 1, 2, 3, 4, 5, 8};
    const uint32_t width = widths[variant(s, "record_size", LENGTH(widths))];
    note(s, "record_size=%u", 4 * width);
    return width;
}

/* ---- Compact ---- */

static void make_flags(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    (void)detail;
    const uint32_t kept_in_16 = rng_below(r, 17);
    for (size_t i = 0; i < count; i++) {
        out_words[i] = rng_below(r, 16) < kept_in_16 ? 1u << rng_below(r, 32) : 0;
    }
}

/* Flags need a zero. Most results have none, and would make the compaction a plain copy. */
static bool has_a_zero(const uint32_t *words, size_t count, const void *detail) {
    (void)detail;
    for (size_t i = 0; i < count; i++) {
        if (words[i] == 0) {
            return true;
        }
    }
    return false;
}

static array after(array a, uint32_t items) {
    a.first += items * a.stride;
    a.items -= a.home ? items : 0;
    return a;
}

void run_compact(sequence *s) {
    const uint32_t width = uses(s, "out_records") ? choose_record_width(s) : 0;
    const content flag_words = {.accepts = has_a_zero, .make = make_flags};
    const array flags = input_up_to(s, "flags", 1, most_items(s, greatest(width, 1)), flag_words);
    const array records =
        width > 0 ? input_of(s, "records", width, flags.items, any_words()) : (array){0};
    const counted count = count_up_to(s, "count", flags.items);
    uint32_t *indices = borrow_words(s, count.value);
    const uint32_t kept = reference_compact(load(s, flags, count.value), count.value, indices);

    const uint32_t in_use = one_in(s, 3) ? below(s, 300) : 0;
    const uint32_t capacity = capacity_for(s, in_use + kept, UINT32_MAX);
    const uint32_t first = least(in_use, capacity);
    const counted base = first < capacity && in_use > 0 ? count_of(s, "base", first, capacity)
                                                        : (counted){.value = 0};
    const array out_records = width > 0 ? output(s, "out_records", width, capacity) : (array){0};
    const array out_indices =
        width == 0 || uses(s, "out_indices") ? output(s, "out_indices", 1, capacity) : (array){0};
    const array out_count = optional_out_count(s, base.word.home ? base : count);
    const array out_total = optional_word(s, "out_total");
    const gpuprim_compact_desc desc = {.flags = view_of(flags),
                                       .records = view_of(records),
                                       .record_size = (size_t)4 * width,
                                       .count = count.count,
                                       .base = view_of(base.word),
                                       .capacity = capacity,
                                       .out_indices = view_of(out_indices),
                                       .out_records = view_of(out_records),
                                       .out_count = view_of(out_count),
                                       .out_total = view_of(out_total)};
    const uint32_t written = least(kept, capacity - base.value);
    s->call_faults |= written < kept ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    if (!RUN(s, gpuprim_compact, &desc)) {
        return;
    }
    if (width > 0) {
        uint32_t *words = borrow_words(s, (size_t)written * width);
        reference_gather(load(s, records, count.value), desc.record_size, count.value, indices,
                         written, words);
        store(s, after(out_records, base.value), written, words);
    }
    store(s, after(out_indices, base.value), written, indices);
    store_word(s, out_total, base.value + kept);
    store_word(s, out_count, base.value + written);
}

/* ---- Expand ---- */

static bool are_few_in_all(const uint32_t *words, size_t count, const void *most) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += words[i];
    }
    return total <= *(const uint32_t *)most;
}

/* Averages about one output per item, in short runs or in a few long ones. */
static void make_counts(rng *r, uint32_t *out_words, size_t count, const void *most) {
    const uint32_t longest = 2u << 3 * rng_below(r, 4);
    uint32_t left = *(const uint32_t *)most;
    for (size_t i = 0; i < count; i++) {
        out_words[i] = rng_below(r, longest) < 2 ? least(rng_below(r, longest + 1), left) : 0;
        left -= out_words[i];
    }
}

void run_expand(sequence *s) {
    const uint32_t most = most_items(s, 1);
    const content run_lengths = may_provoke(s, GPUPRIM_FAULT_OUTPUT_FULL)
                                    ? any_words()
                                    : (content){are_few_in_all, make_counts, &most};
    const array counts = input_up_to(s, "counts", 1, most, run_lengths);
    const counted count = count_up_to(s, "count", counts.items);
    const uint32_t *lengths = load(s, counts, count.value);
    const uint32_t wanted = reference_expand(lengths, count.value, 0, NULL, NULL);
    const uint32_t capacity = capacity_for(s, wanted, wanted <= most ? most : some_size(s, most));
    const array sources = optional_output(s, "out_sources", 1, capacity);
    const array ranks =
        !sources.home || uses(s, "out_ranks") ? output(s, "out_ranks", 1, capacity) : (array){0};
    const array out_count = optional_out_count(s, count);
    const array out_total = optional_word(s, "out_total");
    const gpuprim_expand_desc desc = {.counts = view_of(counts),
                                      .count = count.count,
                                      .capacity = capacity,
                                      .out_sources = view_of(sources),
                                      .out_ranks = view_of(ranks),
                                      .out_count = view_of(out_count),
                                      .out_total = view_of(out_total)};
    s->call_faults |= wanted > capacity ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    if (!RUN(s, gpuprim_expand, &desc)) {
        return;
    }
    const uint32_t written = least(wanted, capacity);
    uint32_t *source_words = borrow_words(s, written);
    uint32_t *rank_words = borrow_words(s, written);
    reference_expand(lengths, count.value, capacity, source_words, rank_words);
    store(s, ranks, written, rank_words);
    store(s, sources, written, source_words);
    store_word(s, out_total, wanted);
    store_word(s, out_count, written);
}

/* ---- Gather ---- */

static bool are_indices(const uint32_t *words, size_t count, const void *bound) {
    for (size_t i = 0; i < count; i++) {
        if (words[i] >= *(const uint32_t *)bound && words[i] != GPUPRIM_NONE) {
            return false;
        }
    }
    return true;
}

static void make_indices(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const uint32_t bound = *(const uint32_t *)detail;
    for (size_t i = 0; i < count; i++) {
        out_words[i] = bound == 0 || rng_below(r, 32) == 0 ? GPUPRIM_NONE : rng_below(r, bound);
    }
}

void run_gather(sequence *s) {
    const uint32_t width = choose_record_width(s);
    const uint32_t most = most_items(s, width);
    const array records = input_up_to(s, "records", width, most, any_words());
    const counted record_count = count_up_to(s, "record_count", records.items);
    const uint32_t bound =
        may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE) ? records.items + 2 : record_count.value;
    const array indices =
        input_up_to(s, "indices", 1, most, (content){are_indices, make_indices, &bound});
    const counted count = count_up_to(s, "count", indices.items);
    const array out = output(s, "out_records", width, indices.items);
    const gpuprim_gather_desc desc = {.records = view_of(records),
                                      .record_size = (size_t)4 * width,
                                      .record_count = record_count.count,
                                      .indices = view_of(indices),
                                      .count = count.count,
                                      .out_records = view_of(out)};
    const uint32_t *places = load(s, indices, count.value);
    if (!are_indices(places, count.value, &record_count.value)) {
        s->call_faults |= GPUPRIM_FAULT_INDEX_RANGE;
    }
    if (!RUN(s, gpuprim_gather, &desc)) {
        return;
    }
    uint32_t *words = borrow_words(s, (size_t)count.value * width);
    reference_gather(load(s, records, record_count.value), desc.record_size, record_count.value,
                     places, count.value, words);
    store(s, out, count.value, words);
}

/* ---- Scatter, copy and fill ---- */

/* A permutation with holes, so that no slot is contested. */
void run_scatter(sequence *s) {
    const uint32_t width = choose_record_width(s);
    const array indices =
        input_up_to(s, "indices", 1, most_items(s, width), permutation_with_holes());
    const array records = input_of(s, "records", width, indices.items, any_words());
    const counted count = count_up_to(s, "count", indices.items);
    const uint32_t capacity = may_provoke(s, GPUPRIM_FAULT_INDEX_RANGE) ? below(s, indices.items)
                              : one_in(s, 2) ? indices.items + below(s, 100)
                                             : 0;
    note(s, "capacity=%u", capacity);
    const array out = output(s, "out_records", width, capacity != 0 ? capacity : indices.items);
    const gpuprim_scatter_desc desc = {.records = view_of(records),
                                       .record_size = (size_t)4 * width,
                                       .indices = view_of(indices),
                                       .count = count.count,
                                       .capacity = capacity,
                                       .out_records = view_of(out)};
    const uint32_t *places = load(s, indices, count.value);
    if (!are_indices(places, count.value, &out.items)) {
        s->call_faults |= GPUPRIM_FAULT_INDEX_RANGE;
    }
    if (!RUN(s, gpuprim_scatter, &desc)) {
        return;
    }
    const uint32_t *moved = load(s, records, count.value);
    uint32_t *words = load(s, out, out.items);
    for (size_t i = 0; i < count.value; i++) {
        if (places[i] < out.items) {
            memcpy(words + (size_t)places[i] * width, moved + i * width, desc.record_size);
        }
    }
    store(s, out, out.items, words);
}

void run_copy(sequence *s) {
    const uint32_t width = choose_record_width(s);
    const array records = input_up_to(s, "records", width, most_items(s, width), any_words());
    const counted count = count_up_to(s, "count", records.items);
    const array out = output(s, "out_records", width, records.items);
    const gpuprim_copy_desc desc = {view_of(records), (size_t)4 * width, count.count, view_of(out)};
    if (RUN(s, gpuprim_copy, &desc)) {
        store(s, out, count.value, load(s, records, count.value));
    }
}

void run_fill(sequence *s) {
    const array out = output(s, "out_values", 1, some_size(s, most_items(s, 1)));
    const counted count = count_up_to(s, "count", out.items);
    gpuprim_fill_desc desc = {.count = count.count, .out_values = view_of(out)};
    desc.value = one_in(s, 2) ? 0 : rng_u32(&s->random);
    desc.step = one_in(s, 2) ? below(s, 2) : rng_u32(&s->random);
    note(s, "value=%u step=%u", desc.value, desc.step);
    if (!RUN(s, gpuprim_fill, &desc)) {
        return;
    }
    uint32_t *words = borrow_words(s, count.value);
    for (uint32_t i = 0; i < count.value; i++) {
        words[i] = desc.value + i * desc.step;
    }
    store(s, out, count.value, words);
}
