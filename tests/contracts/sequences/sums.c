/* Reduce and scan, whole and in segments. */
#include "groups.h"
#include "operations.h"

typedef struct arithmetic {
    gpuprim_type type;
    gpuprim_op op;
    content values;
} arithmetic;

static arithmetic choose_arithmetic(sequence *s) {
    static const gpuprim_op ops[] = {GPUPRIM_SUM, GPUPRIM_SUM, GPUPRIM_MIN, GPUPRIM_MAX};
    const gpuprim_type type = (gpuprim_type)(GPUPRIM_U32 + variant(s, "type", 3));
    const gpuprim_op op = ops[variant(s, "op", LENGTH(ops))];
    const bool rounds = type == GPUPRIM_F32 && op == GPUPRIM_SUM;
    return (arithmetic){type, op, rounds ? summable_floats() : any_words()};
}

/* A lone word may become a later call's count. */
static array totals_output(sequence *s, const char *field, uint32_t width, uint32_t slots) {
    return width == 1 && slots == 1 ? output_word(s, field) : output(s, field, width, slots);
}

static void reduce(sequence *s, bool segmented) {
    static const uint32_t widths[] = {1, 1, 1, 2, 3, 4, 7, GPUPRIM_MAX_COMPONENTS};
    const arithmetic a = choose_arithmetic(s);
    const uint32_t width = widths[variant(s, "components", LENGTH(widths))];
    const grouped g = grouped_input(s, "values", width, most_items(s, width), a.values, segmented);
    note(s, "type=%d op=%d components=%u", (int)a.type, (int)a.op, width);
    const array out_indices = a.op != GPUPRIM_SUM && uses(s, "out_indices")
                                  ? totals_output(s, "out_indices", width, g.slots)
                                  : (array){0};
    const array out_total = !out_indices.home || uses(s, "out_total")
                                ? totals_output(s, "out_total", width, g.slots)
                                : (array){0};
    const gpuprim_reduce_desc desc = {.values = view_of(g.items),
                                      .type = a.type,
                                      .components = width,
                                      .count = g.count.count,
                                      .op = a.op,
                                      .out_total = view_of(out_total),
                                      .segments = g.segments,
                                      .out_indices = view_of(out_indices)};
    if (!RUN(s, gpuprim_reduce, &desc)) {
        return;
    }
    const division d = g.division;
    uint32_t *totals = borrow_words(s, (size_t)d.count * width);
    uint32_t *indices = borrow_words(s, (size_t)d.count * width);
    if (g.sound) {
        reference_segmented_reduce(a.type, a.op, width, load(s, g.items, g.count.value), d.offsets,
                                   d.count, totals, indices);
    }
    store_grouped(s, &g, out_indices, d.count, indices);
    store_grouped(s, &g, out_total, d.count, totals);
}

void run_reduce(sequence *s) {
    reduce(s, false);
}

void run_segmented_reduce(sequence *s) {
    reduce(s, true);
}

static void scan(sequence *s, bool segmented) {
    const arithmetic a = choose_arithmetic(s);
    const bool inclusive = one_in(s, 2);
    const bool in_place = variant(s, "in place", 3) == 0;
    const grouped g = grouped_input(s, "values", 1, most_items(s, 1), a.values, segmented);
    note(s, "type=%d op=%d inclusive=%d%s", (int)a.type, (int)a.op, inclusive,
         in_place ? " in place" : "");
    const array out = in_place ? g.items : output(s, "out_values", 1, g.items.items);
    const array out_total =
        uses(s, "out_total") ? totals_output(s, "out_total", 1, g.slots) : (array){0};
    const gpuprim_scan_desc desc = {.values = view_of(g.items),
                                    .type = a.type,
                                    .count = g.count.count,
                                    .op = a.op,
                                    .inclusive = inclusive,
                                    .out_values = view_of(out),
                                    .out_total = view_of(out_total),
                                    .segments = g.segments};
    if (!RUN(s, gpuprim_scan, &desc)) {
        return;
    }
    const division d = g.division;
    uint32_t *words = load(s, out, g.count.value);
    uint32_t *totals = borrow_words(s, d.count);
    if (g.sound) {
        reference_segmented_scan(a.type, a.op, inclusive, load(s, g.items, g.count.value),
                                 d.offsets, d.count, words, totals);
    }
    store_grouped(s, &g, out, g.count.value, words);
    store_grouped(s, &g, out_total, d.count, totals);
}

void run_scan(sequence *s) {
    scan(s, false);
}

void run_segmented_scan(sequence *s) {
    scan(s, true);
}
