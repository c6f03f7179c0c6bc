/* A least-significant-digit radix sort. The tuned path follows Adinets and Merrill, "Onesweep: A
 * Faster Least Significant Digit Radix Sort for GPUs" (2022): one histogram of all digits, then one
 * look-back pass for each digit. The portable path counts and scans before each digit instead.
 * Long segments go through the same passes, and each segment has its own histogram.
 *
 * A large sort runs its passes among the steps of buckets.c, which may leave most of them idle. */
#include "array/sort/steps.h"

/* Where the keys, or the values, are between passes. */
typedef struct route {
    gp_view from;
    gp_view to[2]; /* by the parity of the pass */
    gp_view last;  /* the last pass's output */
} route;

typedef struct radix_sort {
    gp_sort_args sort;
    gp_tile_shape shape;
    uint32_t passes;
    route keys, values;
    bool looks_back, by_buckets;
    gp_buckets buckets;
    bool segmented;
    gp_pieces pieces;
    gp_view tile_state;
    uint32_t histogram; /* zeroed words: DIGITS for each pass */
    uint32_t state;     /* zeroed words */
} radix_sort;

static bool is_in_place(gp_view in, gp_view out) {
    return out.buffer != 0 && gp_same_place(in, out);
}

static gp_view take_spare(gp_call *call, const radix_sort *radix, gp_view in, gp_view out,
                          uint32_t size) {
    return radix->passes > 1 || is_in_place(in, out) ? gp_scratch(call, radix->sort.count.max, size)
                                                     : out;
}

/* Alternates between the output and a spare copy, so that the last pass writes the output. An
 * in-place sort with an odd number of passes ends in the spare instead, and is copied back. */
static route choose_route(gp_call *call, const radix_sort *radix, gp_view in, gp_view out,
                          gp_view spare) {
    route r = {.from = in, .last = out};
    uint32_t last = (radix->passes - 1) % 2;
    if (is_in_place(in, out)) {
        r.to[0] = spare;
        r.to[1] = out;
        r.last = r.to[last];
    } else {
        bool needs_second = out.buffer == 0 && radix->passes > 2;
        r.to[last] = needs_second ? gp_scratch(call, radix->sort.count.max, in.item_size) : out;
        r.to[1 - last] = spare;
    }
    return r;
}

/* A pass writes pairs faster than two arrays, as its runs are twice as long. That repays a second
 * variant of the kernel only in a large sort. Long segments would gain under 4%. */
static bool pairs_pay(gp_call *call, radix_sort *radix) {
    const gp_device *device = gp_device_of(call);
    gp_sort_args *s = &radix->sort;
    return radix->looks_back && !radix->segmented && s->order.type != GPUPRIM_U64 &&
           s->out_values.buffer != 0 && radix->passes % 2 == 0 &&
           (radix->by_buckets || s->count.max > device->tuning.sort_medium_limit) &&
           gp_is_within(call, &s->count.max, (uint32_t)(device->limits.block_size / 8));
}

static void choose_routes(gp_call *call, radix_sort *radix) {
    const gp_sort_args *s = &radix->sort;
    const uint32_t key_size = gp_key_size(s->order.type);
    gp_view spare_keys, spare_values = {0};
    if (pairs_pay(call, radix)) {
        spare_keys = gp_scratch(call, s->count.max, 8);
        spare_keys.item_size = 4;
        spare_values = spare_keys;
        spare_values.offset += 4;
    } else {
        spare_keys = take_spare(call, radix, s->keys, s->out_keys, key_size);
        if (s->out_values.buffer != 0) {
            spare_values = take_spare(call, radix, s->values, s->out_values, 4);
        }
    }
    radix->keys = choose_route(call, radix, s->keys, s->out_keys, spare_keys);
    if (s->out_values.buffer != 0) {
        radix->values = choose_route(call, radix, s->values, s->out_values, spare_values);
    }
}

static gp_view target_of(const route *r, const radix_sort *radix, uint32_t pass) {
    return pass + 1 == radix->passes ? r->last : r->to[pass % 2];
}

/* An extra pass after the last digit sorts by that digit again, which only copies the keys. */
static uint32_t digit_number(const radix_sort *radix, uint32_t pass) {
    return gp_min(pass, gp_digit_count(radix->sort.order) - 1);
}

static uint32_t digit_bit(const radix_sort *radix, uint32_t pass) {
    return radix->sort.order.first_bit + DIGIT_BITS * digit_number(radix, pass);
}

/* Passes that a sort by buckets may not need run under a gate. */
static gp_count count_of(const radix_sort *radix, uint32_t pass) {
    const uint32_t depth = gp_min(pass, radix->buckets.most_depth);
    return depth < SORT_SHALLOW ? radix->sort.count : radix->buckets.gates[GATE_PASS(depth)];
}

/* Passes beyond the deepest plan never go by bucket, and a kernel that knows so is faster. */
static gp_array_sort_bucket_map_part map_part(const radix_sort *radix, uint32_t pass) {
    return pass < radix->buckets.most_depth ? radix->buckets.part
                                            : (gp_array_sort_bucket_map_part){0};
}

/* What a kernel needs to prepare for all the passes. Only passes that look back have use for it. */
static gp_array_sort_digit_counts_part counts_part(const radix_sort *radix) {
    const gp_array_sort_digit_counts_part part = {.PASSES = gp_digit_count(radix->sort.order),
                                                  .first_bit = digit_bit(radix, 0),
                                                  .histogram = radix->histogram,
                                                  .tile_state = radix->tile_state,
                                                  .scatter_tile = gp_tile_size(radix->shape)};
    return radix->looks_back ? part : (gp_array_sort_digit_counts_part){0};
}

static void count_all_digits(gp_call *call, const radix_sort *radix) {
    gp_array_sort_histogram_pass count =
        GP_PASS(array_sort_histogram, .name = "sort.histogram", .count = radix->sort.count,
                .keys = radix->sort.keys, .digit_counts = counts_part(radix),
                .key_order = gp_key_order_part(radix->sort.order));
    gp_shape_key_visits(call, &count.pass);
    count.max_groups = gp_device_of(call)->tuning.sort_histogram_groups;
    gp_run(call, &count.pass);
}

static void count_segments_digits(gp_call *call, const radix_sort *radix) {
    gp_array_sort_segments_histogram_pass count =
        GP_PASS(array_sort_segments_histogram, .name = "sort.histogram", .count = radix->sort.count,
                .keys = radix->sort.keys, .digit_totals = radix->pieces.digit_totals,
                .pieces = radix->pieces.part, .digit_counts = counts_part(radix),
                .key_order = gp_key_order_part(radix->sort.order));
    gp_shape_key_visits(call, &count.pass);
    count.tile = gp_tile_size(radix->shape);
    gp_run(call, &count.pass);
}

static void count_and_scan_tiles(gp_call *call, const radix_sort *radix, uint32_t pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint32_t digits_a_group = 8;
    GP_RUN(call, array_sort_histogram, .name = "sort.histogram", .tile = gp_tile_size(radix->shape),
           .count = count_of(radix, pass), .max_groups = tuning->sort_tile_blocks,
           .tile_blocks.most_blocks = tuning->sort_tile_blocks, .keys = radix->keys.from,
           .digit_counts.tile_state = radix->tile_state, .digit_counts.PASSES = 1,
           .digit_counts.first_bit = digit_bit(radix, pass), .PER_TILE = true,
           .SEGMENTED = radix->segmented, .pass_index = pass, .pieces = radix->pieces.part,
           .bucket_map = map_part(radix, pass), .key_order = gp_key_order_part(radix->sort.order));
    GP_RUN(call, array_sort_offsets, .name = "sort.offsets", .tile = digits_a_group,
           .count = gp_exactly(DIGITS), .tile_counts = radix->tile_state,
           .key_count = count_of(radix, pass), .tile_blocks.most_blocks = tuning->sort_tile_blocks,
           .histogram = radix->histogram + DIGITS * pass,
           .scatter_tile = gp_tile_size(radix->shape));
}

/* Values that a pass never reads. With them, a sort for indices shares the variant of a sort of
 * pairs. */
static gp_view unread_values(gp_view keys) {
    keys.stride = keys.item_size = 4;
    return keys;
}

static void scatter(gp_call *call, radix_sort *radix, uint32_t pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const bool numbers_items = radix->values.from.buffer == 0 && radix->sort.out_values.buffer != 0;
    const gp_sort_args step = {.order = radix->sort.order,
                               .keys = radix->keys.from,
                               .values = numbers_items ? unread_values(radix->keys.from)
                                                       : radix->values.from,
                               .out_keys = target_of(&radix->keys, radix, pass),
                               .out_values = target_of(&radix->values, radix, pass)};
    const gp_array_sort_radix_pass_part digit = {.digit_bit = digit_bit(radix, pass),
                                                 .histogram = radix->histogram + DIGITS * pass,
                                                 .sort_state = radix->state,
                                                 .pass_index = pass,
                                                 .numbers_items = numbers_items,
                                                 .float_keys = step.order.type == GPUPRIM_F32};
    gp_array_key_order_part order = gp_key_order_part(step.order);
    order.FLOAT_KEYS = false; /* with digit.float_keys, floats share the integers' variant */
    const gp_array_sort_radix_chain_part chain = {.tile_state = radix->tile_state,
                                                  .SPINS = tuning->look_back_spins,
                                                  .READS_AHEAD = tuning->sort_reads_ahead};
    if (radix->segmented) {
        GP_RUN(call, array_sort_radix_pieces, .name = "sort.scatter",
               .threads = radix->shape.threads, .tile = gp_tile_size(radix->shape),
               .count = count_of(radix, pass), .radix_chain = chain, .pieces = radix->pieces.part,
               .digit_totals = radix->pieces.digit_totals,
               .digit_number = digit_number(radix, pass), .items = gp_items_part(&step),
               .sort_tile = gp_tile_part(&step, radix->shape),
               .tile_blocks.most_blocks = tuning->sort_tile_blocks, .radix_pass = digit,
               .key_order = order);
    } else {
        GP_RUN(call, array_sort_radix, .name = "sort.scatter", .threads = radix->shape.threads,
               .tile = gp_tile_size(radix->shape), .count = count_of(radix, pass),
               .radix_chain = chain, .items = gp_items_part(&step),
               .sort_tile = gp_tile_part(&step, radix->shape), .bucket_map = map_part(radix, pass),
               .tile_blocks.most_blocks = tuning->sort_tile_blocks, .radix_pass = digit,
               .key_order = order);
    }
    radix->keys.from = step.out_keys;
    radix->values.from = step.out_values;
}

static void copy_back(gp_call *call, const radix_sort *radix, const route *r, gp_view out) {
    if (!gp_same_place(r->last, out)) {
        gp_copy(call, r->last, out, count_of(radix, radix->passes));
    }
}

static void run_passes(gp_call *call, radix_sort *radix) {
    const uint32_t latches = gp_latch_mark(call);
    const uint32_t tiles = gp_ceil_div(radix->sort.count.max, gp_tile_size(radix->shape));
    radix->tile_state = gp_scratch(call, (uint64_t)tiles * DIGITS, 4);
    radix->histogram = gp_zeroed(call, DIGITS * radix->passes);
    radix->state = gp_zeroed(call, SORT_STATE_WORDS);
    choose_routes(call, radix);
    if (radix->by_buckets) {
        radix->buckets = gp_plan_buckets(call, &radix->sort, counts_part(radix));
    } else if (radix->looks_back && radix->segmented) {
        count_segments_digits(call, radix);
    } else if (radix->looks_back) {
        count_all_digits(call, radix);
    }
    for (uint32_t pass = 0; pass < radix->passes; pass++) {
        if (!radix->looks_back) {
            count_and_scan_tiles(call, radix, pass);
        }
        gp_sort_args rest = radix->sort;
        rest.keys = radix->keys.from;
        rest.values = radix->values.from;
        gp_buckets_before_pass(call, &radix->buckets, pass, &rest);
        scatter(call, radix, pass);
        gp_buckets_after_pass(call, &radix->buckets, pass);
    }
    copy_back(call, radix, &radix->keys, radix->sort.out_keys);
    copy_back(call, radix, &radix->values, radix->sort.out_values);
    gp_latch_rewind(call, latches);
}

/* Items of several words spread their writes over more memory, so they need a longer tile. Keys of
 * two words use up the registers sooner, so each thread takes fewer of them. */
gp_tile_shape gp_longest_radix_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool wide = args->order.type == GPUPRIM_U64;
    bool one_word = !wide && !args->out_values.buffer && args->out_keys.stride == 4;
    return (gp_tile_shape){one_word ? tuning->group_threads : tuning->sort_longest_threads,
                           wide ? tuning->sort_large_wide_rows : tuning->sort_large_rows};
}

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_tile_shape shape, bool by_buckets) {
    radix_sort radix = {.sort = *args,
                        .shape = shape,
                        .passes = gp_digit_count(args->order),
                        .looks_back = gp_device_of(call)->tuned,
                        .by_buckets = by_buckets};
    run_passes(call, &radix);
}

void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, gp_pieces pieces) {
    radix_sort radix = {.sort = *args,
                        .shape = gp_longest_radix_shape(call, args),
                        .passes = gp_digit_count(args->order),
                        .looks_back = gp_device_of(call)->tuned,
                        .segmented = true,
                        .pieces = pieces};
    /* Make the passes even, since a copy back from scratch would overwrite the other segments. */
    if (gp_sorts_in_place(args)) {
        radix.passes += radix.passes % 2;
    }
    run_passes(call, &radix);
}
