/* A least-significant-digit radix sort. The tuned path follows Adinets and Merrill, "Onesweep: A
 * Faster Least Significant Digit Radix Sort for GPUs" (2022): one histogram of all digits, then one
 * look-back pass for each. The portable path counts and scans before each digit instead, and so
 * do long segments, which would each need a histogram of their own. */
#include "shaders/array/sort/radix.h"

#include "array/steps.h"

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
    uint32_t pieces; /* zeroed words, with segments */
    gp_view tile_state;
    uint32_t histogram; /* zeroed words: DIGITS for each pass */
    uint32_t state;     /* zeroed words */
} plan;

/* Alternates between the output and one copy in scratch, so that the last pass lands in the output.
 * In place, an odd number of passes cannot, and ends in scratch. */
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

/* Whether keys that tie are the same bits. */
static bool is_whole_integer(gp_key_order order) {
    return (order.type == GPUPRIM_U32 || order.type == GPUPRIM_I32) && order.bit_count == 32;
}

static uint32_t tile_of(gp_radix_shape s) {
    return s.threads * s.rows;
}

/* A pass past the last digit sorts by that one again, which only moves the keys. */
static uint32_t digit_bit(const plan *p, uint32_t pass) {
    return p->order.first_bit + DIGIT_BITS * gp_min(pass, (p->order.bit_count - 1) / DIGIT_BITS);
}

static gp_pass histogram_pass(const plan *p, gp_view keys, uint32_t pass, bool per_tile) {
    return (gp_pass){
        .name = "sort.histogram",
        .shader = "array/sort/histogram.comp",
        .tile = tile_of(p->shape),
        .count = p->count,
        .buffers = {{"keys", keys, GP_READ | GP_WIDE}, {"tile_state", p->tile_state, GP_WRITE}},
        .defines = {{"PASSES", per_tile ? 1 : p->passes},
                    {"PER_TILE", per_tile},
                    {"SEGMENTED", p->segmented}},
        .params = {{"first_bit", digit_bit(p, pass)},
                   {"histogram", p->histogram},
                   {"pieces", p->pieces},
                   {"scatter_tile", tile_of(p->shape)}}};
}

static void count_all_digits(gp_call *call, const plan *p, gp_view keys) {
    gp_pass count = histogram_pass(p, keys, 0, false);
    gp_shape_key_visits(call, &count);
    count.max_groups = gp_device_of(call)->tuning.sort_histogram_groups;
    gp_run_ordered(call, &count, p->order);
}

static void count_and_scan_tiles(gp_call *call, const plan *p, gp_view keys, uint32_t pass) {
    const uint32_t digits_a_group = 8;
    gp_pass count = histogram_pass(p, keys, pass, true);
    gp_run_ordered(call, &count, p->order);
    gp_run(call, &(gp_pass){.name = "sort.offsets",
                            .shader = "array/sort/offsets.comp",
                            .threads = gp_device_of(call)->tuning.sort_offset_threads,
                            .tile = digits_a_group,
                            .count = gp_exactly(DIGITS),
                            .buffers = {{"tile_counts", p->tile_state, GP_READ_WRITE}},
                            .params = {{"key_max", p->count.max},
                                       {"key_latch", p->count.latch},
                                       {"histogram", p->histogram + DIGITS * pass},
                                       {"scatter_tile", tile_of(p->shape)}}});
}

static void scatter(gp_call *call, const plan *p, route *keys, route *values, uint32_t pass) {
    const gp_device *device = gp_device_of(call);
    gp_view out_keys = target_of(keys, p, pass);
    gp_view out_values = target_of(values, p, pass);
    unsigned wide = gp_key_access(p->order);
    gp_pass move = {
        .name = "sort.scatter",
        .shader = p->segmented ? "array/sort/radix_pieces.comp" : "array/sort/radix.comp",
        .threads = p->shape.threads,
        .tile = tile_of(p->shape),
        .count = p->count,
        .buffers = {{"keys", keys->from, GP_READ | wide},
                    {"values", values->from, GP_READ},
                    {"out_keys", out_keys, GP_WRITE | wide},
                    {"out_values", out_values, GP_WRITE}},
        .defines = {{"ROW_COUNT", p->shape.rows},
                    {"SELF_CHECKING", is_whole_integer(p->order) && !out_values.buffer}},
        .params = {{"digit_bit", digit_bit(p, pass)},
                   {"histogram", p->histogram + DIGITS * pass},
                   {"sort_state", p->state},
                   {"pass_index", pass},
                   {"float_keys", p->order.type == GPUPRIM_F32}}};
    if (p->segmented) {
        gp_add_buffer(&move, "tile_state", p->tile_state, GP_READ);
        gp_add_param(&move, "pieces", p->pieces);
    } else {
        gp_add_buffer(&move, "tile_state", p->tile_state, GP_READ_WRITE | GP_POLLED);
        gp_add_define(&move, "TICKETS", device->tuned && device->tuning.tile_tickets);
        gp_add_define(&move, "SPINS", device->tuning.look_back_spins);
        gp_add_define(&move, "READS_AHEAD", device->tuning.sort_reads_ahead);
    }
    gp_key_order as_integers = p->order;
    as_integers.type = p->order.type == GPUPRIM_F32 ? GPUPRIM_U32 : p->order.type;
    gp_run_ordered(call, &move, as_integers);
    keys->from = out_keys;
    values->from = out_values;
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

/* Writes that are spread over more memory want a longer tile. Two-word keys fill the registers
 * sooner. */
gp_radix_shape gp_large_radix_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    bool wide = args->order.type == GPUPRIM_U64;
    bool one_word = !wide && !args->out_values.buffer && args->out_keys.stride == 4;
    return (gp_radix_shape){one_word ? tuning->sort_large_threads : tuning->sort_large_pair_threads,
                            wide ? tuning->sort_large_wide_rows : tuning->sort_large_rows};
}

void gp_sort_radix(gp_call *call, const gp_sort_args *args, gp_radix_shape shape) {
    plan p = {.shape = shape, .passes = gp_ceil_div(args->order.bit_count, DIGIT_BITS)};
    run_plan(call, &p, args);
}

void gp_sort_radix_pieces(gp_call *call, const gp_sort_args *args, uint32_t pieces) {
    plan p = {.shape = gp_large_radix_shape(call, args),
              .passes = gp_ceil_div(args->order.bit_count, DIGIT_BITS),
              .segmented = true,
              .pieces = pieces};
    /* A copy back from scratch would overwrite the other segments. */
    if (gp_sorts_in_place(args)) {
        p.passes += p.passes % 2;
    }
    run_plan(call, &p, args);
}
