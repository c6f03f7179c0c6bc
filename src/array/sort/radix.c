/* A least-significant-digit radix sort. The tuned path follows Adinets and Merrill, "Onesweep: A
 * Faster Least Significant Digit Radix Sort for GPUs" (2022): one histogram of all digits, then one
 * look-back pass for each digit. The portable path counts and scans before each digit instead. So
 * does the sort of long segments, since Onesweep would need a histogram for every segment.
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
    uint32_t piece_ends; /* zeroed words, with segments */
    gp_view tile_state;
    uint32_t histogram; /* zeroed words: DIGITS for each pass */
    uint32_t state;     /* zeroed words */
} radix_sort;

static bool is_in_place(gp_view in, gp_view out) {
    return out.buffer != 0 && gp_same_place(in, out);
}

static gp_view take_spare(gp_call *call, const radix_sort *p, gp_view in, gp_view out,
                          uint32_t size) {
    return p->passes > 1 || is_in_place(in, out) ? gp_scratch(call, p->sort.count.max, size) : out;
}

/* Alternates between the output and a spare copy, so that the last pass writes the output. An
 * in-place sort with an odd number of passes ends in the spare instead, and is copied back. */
static route choose_route(gp_call *call, const radix_sort *p, gp_view in, gp_view out,
                          gp_view spare) {
    route r = {.from = in, .last = out};
    uint32_t last = (p->passes - 1) % 2;
    if (is_in_place(in, out)) {
        r.to[0] = spare;
        r.to[1] = out;
        r.last = r.to[last];
    } else {
        bool needs_second = out.buffer == 0 && p->passes > 2;
        r.to[last] = needs_second ? gp_scratch(call, p->sort.count.max, in.item_size) : out;
        r.to[1 - last] = spare;
    }
    return r;
}

/* A pass writes pairs faster than two arrays, as its runs are twice as long. That repays a second
 * variant of the kernel only in a large sort. */
static bool pairs_pay(gp_call *call, radix_sort *p) {
    const gp_device *device = gp_device_of(call);
    gp_sort_args *s = &p->sort;
    return p->looks_back && s->order.type != GPUPRIM_U64 && s->out_values.buffer != 0 &&
           p->passes % 2 == 0 &&
           (p->by_buckets || s->count.max > device->tuning.sort_medium_limit) &&
           gp_is_within(call, &s->count.max, (uint32_t)(device->limits.block_size / 8));
}

static void choose_routes(gp_call *call, radix_sort *p) {
    const gp_sort_args *s = &p->sort;
    const uint32_t key_size = gp_key_size(s->order.type);
    gp_view spare_keys, spare_values = {0};
    if (pairs_pay(call, p)) {
        spare_keys = gp_scratch(call, s->count.max, 8);
        spare_keys.item_size = 4;
        spare_values = spare_keys;
        spare_values.offset += 4;
    } else {
        spare_keys = take_spare(call, p, s->keys, s->out_keys, key_size);
        if (s->out_values.buffer != 0) {
            spare_values = take_spare(call, p, s->values, s->out_values, 4);
        }
    }
    p->keys = choose_route(call, p, s->keys, s->out_keys, spare_keys);
    if (s->out_values.buffer != 0) {
        p->values = choose_route(call, p, s->values, s->out_values, spare_values);
    }
}

static gp_view target_of(const route *r, const radix_sort *p, uint32_t pass) {
    return pass + 1 == p->passes ? r->last : r->to[pass % 2];
}

/* An extra pass after the last digit sorts by that digit again, which only copies the keys. */
static uint32_t digit_bit(const radix_sort *p, uint32_t pass) {
    return p->sort.order.first_bit + DIGIT_BITS * gp_min(pass, gp_digit_count(p->sort.order) - 1);
}

/* Passes that a sort by buckets may not need run under a gate. */
static gp_count count_of(const radix_sort *p, uint32_t pass) {
    const uint32_t depth = gp_min(pass, p->buckets.most_depth);
    return depth < SORT_SHALLOW ? p->sort.count : p->buckets.gates[GATE_PASS(depth)];
}

static void count_all_digits(gp_call *call, const radix_sort *p) {
    gp_array_sort_histogram_pass count =
        GP_PASS(array_sort_histogram, .name = "sort.histogram", .count = p->sort.count,
                .keys = p->keys.from, .tile_state = p->tile_state, .PASSES = p->passes,
                .first_bit = digit_bit(p, 0), .histogram = p->histogram,
                .scatter_tile = gp_tile_size(p->shape), .bucket_map = p->buckets.part,
                .key_order = gp_key_order_part(p->sort.order));
    gp_shape_key_visits(call, &count.pass);
    count.max_groups = gp_device_of(call)->tuning.sort_histogram_groups;
    gp_run(call, &count.pass);
}

static void count_and_scan_tiles(gp_call *call, const radix_sort *p, uint32_t pass) {
    const uint32_t digits_a_group = 8;
    GP_RUN(call, array_sort_histogram, .name = "sort.histogram", .tile = gp_tile_size(p->shape),
           .count = count_of(p, pass), .keys = p->keys.from, .tile_state = p->tile_state,
           .PASSES = 1, .PER_TILE = true, .SEGMENTED = p->segmented,
           .first_bit = digit_bit(p, pass), .pass_index = pass, .pieces.piece_ends = p->piece_ends,
           .bucket_map = p->buckets.part, .key_order = gp_key_order_part(p->sort.order));
    GP_RUN(call, array_sort_offsets, .name = "sort.offsets",
           .threads = gp_device_of(call)->tuning.sort_offset_threads, .tile = digits_a_group,
           .count = gp_exactly(DIGITS), .tile_counts = p->tile_state,
           .key_count = count_of(p, pass), .histogram = p->histogram + DIGITS * pass,
           .scatter_tile = gp_tile_size(p->shape));
}

static void scatter(gp_call *call, radix_sort *p, uint32_t pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_sort_args step = {.order = p->sort.order,
                               .keys = p->keys.from,
                               .values = p->values.from,
                               .out_keys = target_of(&p->keys, p, pass),
                               .out_values = target_of(&p->values, p, pass)};
    const gp_array_sort_radix_pass_part digit = {.digit_bit = digit_bit(p, pass),
                                                 .histogram = p->histogram + DIGITS * pass,
                                                 .sort_state = p->state,
                                                 .pass_index = pass,
                                                 .float_keys = step.order.type == GPUPRIM_F32};
    gp_array_key_order_part order = gp_key_order_part(step.order);
    order.FLOAT_KEYS = false; /* with digit.float_keys, floats share the integers' variant */
    if (p->segmented) {
        GP_RUN(call, array_sort_radix_pieces, .name = "sort.scatter", .threads = p->shape.threads,
               .tile = gp_tile_size(p->shape), .count = count_of(p, pass),
               .tile_state = p->tile_state, .pieces.piece_ends = p->piece_ends,
               .items = gp_items_part(&step), .sort_tile = gp_tile_part(&step, p->shape),
               .radix_pass = digit, .key_order = order);
    } else {
        GP_RUN(call, array_sort_radix, .name = "sort.scatter", .threads = p->shape.threads,
               .tile = gp_tile_size(p->shape), .count = count_of(p, pass),
               .radix_chain.tile_state = p->tile_state,
               .radix_chain.SPINS = tuning->look_back_spins,
               .radix_chain.READS_AHEAD = tuning->sort_reads_ahead, .items = gp_items_part(&step),
               .sort_tile = gp_tile_part(&step, p->shape), .bucket_map = p->buckets.part,
               .radix_pass = digit, .key_order = order);
    }
    p->keys.from = step.out_keys;
    p->values.from = step.out_values;
}

static void copy_back(gp_call *call, const radix_sort *p, const route *r, gp_view out) {
    if (!gp_same_place(r->last, out)) {
        gp_copy(call, r->last, out, count_of(p, p->passes));
    }
}

static void run_passes(gp_call *call, radix_sort *p) {
    const uint32_t latches = gp_latch_mark(call);
    const uint32_t tiles = gp_ceil_div(p->sort.count.max, gp_tile_size(p->shape));
    p->tile_state = gp_scratch(call, (uint64_t)tiles * DIGITS, 4);
    p->histogram = gp_zeroed(call, DIGITS * p->passes);
    p->state = gp_zeroed(call, SORT_STATE_WORDS);
    choose_routes(call, p);
    if (p->by_buckets) {
        p->buckets = gp_plan_buckets(call, &p->sort);
    }
    for (uint32_t pass = 0; pass < p->passes; pass++) {
        if (!p->looks_back) {
            count_and_scan_tiles(call, p, pass);
        } else if (pass == 0) {
            count_all_digits(call, p);
        }
        gp_sort_args rest = p->sort;
        rest.keys = p->keys.from;
        rest.values = p->values.from;
        gp_buckets_before_pass(call, &p->buckets, pass, &rest);
        scatter(call, p, pass);
        gp_buckets_after_pass(call, &p->buckets, pass);
    }
    copy_back(call, p, &p->keys, p->sort.out_keys);
    copy_back(call, p, &p->values, p->sort.out_values);
    gp_latch_rewind(call, latches);
}

/* Items of several words spread their writes over more memory, so they need a longer tile. Keys of
 * two words use up the registers sooner, so each thread takes fewer of them. */
gp_tile_shape gp_longest_radix_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool wide = args->order.type == GPUPRIM_U64;
    bool one_word = !wide && !args->out_values.buffer && args->out_keys.stride == 4;
    return (gp_tile_shape){one_word ? DIGITS : tuning->sort_longest_threads,
                           wide ? tuning->sort_large_wide_rows : tuning->sort_large_rows};
}

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_tile_shape shape, bool by_buckets) {
    radix_sort p = {.sort = *args,
                    .shape = shape,
                    .passes = gp_digit_count(args->order),
                    .looks_back = gp_device_of(call)->tuned,
                    .by_buckets = by_buckets};
    run_passes(call, &p);
}

void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, uint32_t piece_ends) {
    radix_sort p = {.sort = *args,
                    .shape = gp_longest_radix_shape(call, args),
                    .passes = gp_digit_count(args->order),
                    .segmented = true,
                    .piece_ends = piece_ends};
    /* Make the passes even, since a copy back from scratch would overwrite the other segments. */
    if (gp_sorts_in_place(args)) {
        p.passes += p.passes % 2;
    }
    run_passes(call, &p);
}
