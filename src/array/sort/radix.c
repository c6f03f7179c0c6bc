/* A least-significant-digit radix sort. The tuned path follows Adinets and Merrill, "Onesweep: A
 * Faster Least Significant Digit Radix Sort for GPUs" (2022): one histogram of all digits, then one
 * look-back pass for each digit. The portable path counts and scans before each digit instead. So
 * does the sort of long segments, since Onesweep would need a histogram for every segment. */
#include "shaders/array/sort/radix.h"

#include "array/sort/steps.h"

/* Where the keys, or the values, are between passes. */
typedef struct route {
    gp_view from;
    gp_view to[2]; /* by the parity of the pass */
    gp_view last;  /* the last pass's output */
} route;

typedef struct plan {
    gp_key_order order;
    gp_count count;
    gp_radix_shape shape;
    uint32_t passes;
    bool segmented;
    uint32_t piece_ends; /* zeroed words, with segments */
    gp_view tile_state;
    uint32_t histogram; /* zeroed words: DIGITS for each pass */
    uint32_t state;     /* zeroed words */
} plan;

/* Alternates between the output and one copy in scratch, so that the last pass writes the output.
 * An in-place sort with an odd number of passes ends in scratch instead, and is copied back. */
static route plan_route(gp_call *call, const plan *p, gp_view in, gp_view out, uint32_t size) {
    route r = {.from = in, .last = out};
    uint32_t last = (p->passes - 1) % 2;
    if (out.buffer != 0 && gp_same_place(in, out)) {
        r.to[0] = gp_scratch(call, p->count.max, size);
        r.to[1] = out;
        r.last = r.to[last];
    } else {
        bool needs_second = out.buffer == 0 && p->passes > 2;
        r.to[last] = needs_second ? gp_scratch(call, p->count.max, size) : out;
        r.to[1 - last] = p->passes > 1 ? gp_scratch(call, p->count.max, size) : out;
    }
    return r;
}

static gp_view target_of(const route *r, const plan *p, uint32_t pass) {
    return pass + 1 == p->passes ? r->last : r->to[pass % 2];
}

/* Whether keys are single words that compare equal only if all their bits are equal. */
static bool is_whole_integer(gp_key_order order) {
    return (order.type == GPUPRIM_U32 || order.type == GPUPRIM_I32) && order.bit_count == 32;
}

static uint32_t tile_of(gp_radix_shape s) {
    return s.threads * s.rows;
}

/* An extra pass after the last digit sorts by that digit again, which only copies the keys. */
static uint32_t digit_bit(const plan *p, uint32_t pass) {
    return p->order.first_bit + DIGIT_BITS * gp_min(pass, (p->order.bit_count - 1) / DIGIT_BITS);
}

static void count_all_digits(gp_call *call, const plan *p, gp_view keys) {
    gp_array_sort_histogram_pass count =
        GP_PASS(array_sort_histogram, .name = "sort.histogram", .count = p->count, .keys = keys,
                .tile_state = p->tile_state, .PASSES = p->passes, .first_bit = p->order.first_bit,
                .histogram = p->histogram, .scatter_tile = tile_of(p->shape),
                .key_order = gp_key_order_part(p->order));
    gp_shape_key_visits(call, &count.pass);
    count.max_groups = gp_device_of(call)->tuning.sort_histogram_groups;
    gp_run(call, &count.pass);
}

static void count_and_scan_tiles(gp_call *call, const plan *p, gp_view keys, uint32_t pass) {
    const uint32_t digits_a_group = 8;
    GP_RUN(call, array_sort_histogram, .name = "sort.histogram", .tile = tile_of(p->shape),
           .count = p->count, .keys = keys, .tile_state = p->tile_state, .PASSES = 1,
           .PER_TILE = true, .SEGMENTED = p->segmented, .first_bit = digit_bit(p, pass),
           .pieces.piece_ends = p->piece_ends, .key_order = gp_key_order_part(p->order));
    GP_RUN(call, array_sort_offsets, .name = "sort.offsets",
           .threads = gp_device_of(call)->tuning.sort_offset_threads, .tile = digits_a_group,
           .count = gp_exactly(DIGITS), .tile_counts = p->tile_state, .key_count = p->count,
           .histogram = p->histogram + DIGITS * pass, .scatter_tile = tile_of(p->shape));
}

static void scatter(gp_call *call, const plan *p, route *keys, route *values, uint32_t pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_array_sort_items_part items = {.keys = keys->from,
                                            .values = values->from,
                                            .out_keys = target_of(keys, p, pass),
                                            .out_values = target_of(values, p, pass)};
    const gp_array_sort_radix_pass_part digit = {.ROW_COUNT = p->shape.rows,
                                                 .SELF_CHECKING = is_whole_integer(p->order) &&
                                                                  !items.out_values.buffer,
                                                 .digit_bit = digit_bit(p, pass),
                                                 .histogram = p->histogram + DIGITS * pass,
                                                 .sort_state = p->state,
                                                 .pass_index = pass,
                                                 .float_keys = p->order.type == GPUPRIM_F32};
    gp_array_key_order_part order = gp_key_order_part(p->order);
    order.FLOAT_KEYS = false; /* with digit.float_keys, floats share the integers' variant */
    if (p->segmented) {
        GP_RUN(call, array_sort_radix_pieces, .name = "sort.scatter", .threads = p->shape.threads,
               .tile = tile_of(p->shape), .count = p->count, .tile_state = p->tile_state,
               .pieces.piece_ends = p->piece_ends, .items = items, .radix_pass = digit,
               .key_order = order);
    } else {
        GP_RUN(call, array_sort_radix, .name = "sort.scatter", .threads = p->shape.threads,
               .tile = tile_of(p->shape), .count = p->count,
               .radix_chain.tile_state = p->tile_state,
               .radix_chain.SPINS = tuning->look_back_spins,
               .radix_chain.READS_AHEAD = tuning->sort_reads_ahead, .items = items,
               .radix_pass = digit, .key_order = order);
    }
    keys->from = items.out_keys;
    values->from = items.out_values;
}

static void copy_back(gp_call *call, const route *r, gp_view out, gp_count count) {
    if (!gp_same_place(r->last, out)) {
        gp_copy(call, r->last, out, count);
    }
}

static void run_plan(gp_call *call, plan *p, const gp_sort_args *args) {
    p->order = args->order;
    p->count = args->count;
    p->tile_state =
        gp_scratch(call, (uint64_t)gp_ceil_div(p->count.max, tile_of(p->shape)) * DIGITS, 4);
    p->histogram = gp_zeroed(call, DIGITS * p->passes);
    p->state = gp_zeroed(call, SORT_STATE_WORDS);
    route keys = plan_route(call, p, args->keys, args->out_keys, gp_key_size(p->order.type));
    route values = {0};
    if (args->out_values.buffer != 0) {
        values = plan_route(call, p, args->values, args->out_values, 4);
    }
    for (uint32_t pass = 0; pass < p->passes; pass++) {
        if (p->segmented || !gp_device_of(call)->tuned) {
            count_and_scan_tiles(call, p, keys.from, pass);
        } else if (pass == 0) {
            count_all_digits(call, p, keys.from);
        }
        scatter(call, p, &keys, &values, pass);
    }
    copy_back(call, &keys, args->out_keys, p->count);
    copy_back(call, &values, args->out_values, p->count);
}

/* Items of several words spread their writes over more memory, so they need a longer tile. Keys of
 * two words use up the registers sooner, so each thread takes fewer of them. */
gp_radix_shape gp_large_radix_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool wide = args->order.type == GPUPRIM_U64;
    bool one_word = !wide && !args->out_values.buffer && args->out_keys.stride == 4;
    return (gp_radix_shape){one_word ? DIGITS : tuning->sort_large_pair_threads,
                            wide ? tuning->sort_large_wide_rows : tuning->sort_large_rows};
}

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_radix_shape shape) {
    plan p = {.shape = shape, .passes = gp_ceil_div(args->order.bit_count, DIGIT_BITS)};
    run_plan(call, &p, args);
}

void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, uint32_t piece_ends) {
    plan p = {.shape = gp_large_radix_shape(call, args),
              .passes = gp_ceil_div(args->order.bit_count, DIGIT_BITS),
              .segmented = true,
              .piece_ends = piece_ends};
    /* Make the passes even, since a copy back from scratch would overwrite the other segments. */
    if (gp_sorts_in_place(args)) {
        p.passes += p.passes % 2;
    }
    run_plan(call, &p, args);
}
