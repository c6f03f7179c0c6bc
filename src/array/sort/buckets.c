/* Sorts many keys in fewer passes than they have digits.
 *
 * 1. A plan samples the keys, and maps them in order to some 16,000 buckets of about equal size.
 *    If long keys crowd those, a second, deep plan tries 2^24 buckets.
 * 2. The radix sort's first two or three passes order the keys by bucket.
 * 3. The finish sorts batches of buckets in shared memory.
 *
 * A plan counts all the keys before any moves, so it knows whether every bucket fits a tile of the
 * finish. If not, the same passes and the later ones sort by the keys' own digits. The CPU cannot
 * know which it will be, so it lists every way, each under a GPU count: a gate. To hide their cost,
 * all steps but the plans run beside radix passes. */
#include "shaders/array/sort/buckets.h"

#include "array/sort/steps.h"

enum {
    CUT_THREADS = 256,
    /* An invocation of a plan may add all its keys to a 16-bit counter at once. With no more than
     * this, the counter cannot wrap before it is seen to be too full. */
    MOST_KEYS_A_PLANNER = 1 << 14
};

static gp_tile_shape finish_shape(const gp_call *call, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    return (gp_tile_shape){DIGITS, gp_has_bare_keys(args) ? tuning->sort_finish_bare_rows
                                                          : tuning->sort_finish_rows};
}

/* After a deep plan, batches start this many keys apart. That leaves a tenth of a tile spare, since
 * a batch holds only whole buckets. */
static uint32_t spacing_of(const gp_buckets *b) {
    return gp_tile_size(b->shape) / 10 * 9;
}

/* After a shallow plan this allows a batch for each tile, if tiles are four fifths full, as they
 * usually are. Otherwise two tiles share a batch. Then it is always enough, since any two
 * neighbouring tiles of one packer have more than a tile of keys. A low bound can spare the finish
 * an indirect dispatch. */
static uint32_t most_batches(const gp_call *call, const gp_buckets *b, uint32_t depth) {
    const uint32_t packers = gp_device_of(call)->tuning.sort_counter_words / WORDS_A_PACKER;
    return depth == SORT_DEEP
               ? gp_ceil_div(b->key_count.max, spacing_of(b))
               : gp_ceil_div(b->key_count.max, gp_tile_size(b->shape) / 5 * 4) + packers;
}

/* Up to this many keys, buckets do not repay their fixed cost. Longer items repay it sooner. */
static uint32_t too_few_keys(const gp_call *call, const gp_sort_args *args) {
    const bool is_long = args->order.type == GPUPRIM_U64 || args->out_values.buffer != 0;
    return gp_device_of(call)->tuning.sort_buckets_above / (is_long ? 2 : 1);
}

/* A GPU count may be far below its max, so that max must be higher. There is an upper limit too:
 * there are only so many buckets, and each must fit a tile. */
bool gp_may_use_buckets(gp_call *call, gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint32_t least = too_few_keys(call, args) * (args->count.latch != 0 ? 2 : 1);
    const uint32_t most =
        gp_tile_size(finish_shape(call, args)) / 6 * 5 * 2 * tuning->sort_counter_words;
    return tuning->sort_counter_words != 0 && !args->radix_only &&
           gp_digit_count(args->order) >= 2 * SORT_SHALLOW &&
           !gp_is_within(call, &args->count.max, least) &&
           gp_is_within(call, &args->count.max, most);
}

/* Returns the plan's counters. */
static uint32_t try_plan(gp_call *call, const gp_sort_args *args, const gp_buckets *b,
                         uint32_t depth) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_array_sort_digit_counts_part counts = b->counts;
    counts.PASSES = depth == b->most_depth ? counts.PASSES : 0;
    gp_array_sort_buckets_plan_pass plan = GP_PASS(
        array_sort_buckets_plan, .name = "sort.plan", .count = args->count, .keys = args->keys,
        .DEPTH = depth, .COUNTER_WORDS = tuning->sort_counter_words,
        .counters = gp_zeroed(call, tuning->sort_counter_words), .room = gp_tile_size(b->shape),
        .too_few = too_few_keys(call, args), .digit_counts = counts, .bucket_map = b->part,
        .key_order = gp_key_order_part(args->order));
    gp_shape_key_visits(call, &plan.pass);
    plan.max_groups = gp_max(tuning->sort_histogram_groups,
                             gp_ceil_div(args->count.max, plan.threads * MOST_KEYS_A_PLANNER));
    gp_run(call, &plan.pass);
    return plan.counters;
}

gp_buckets gp_plan_buckets(gp_call *call, const gp_sort_args *args,
                           gp_array_sort_digit_counts_part counts) {
    gp_buckets b = {.most_depth = SORT_MOST_DEPTH(gp_digit_count(args->order)),
                    .part = {.PLANNED = true,
                             .MAY_USE_CELLS = !gp_has_bare_keys(args),
                             .plan_words = gp_zeroed(call, PLAN_WORDS)},
                    .key_count = args->count,
                    .shape = finish_shape(call, args),
                    .counts = counts};
    b.cuts = gp_scratch(call, 2 * most_batches(call, &b, SORT_SHALLOW) + 1, 4);
    for (uint32_t depth = SORT_SHALLOW; depth <= b.most_depth; depth++) {
        b.gates[GATE_PASS(depth)] = gp_take_latch(call, args->count.max);
        b.gates[GATE_FINISH(depth)] = gp_take_latch(call, most_batches(call, &b, depth));
    }
    b.counters = try_plan(call, args, &b, SORT_SHALLOW);
    if (b.most_depth == SORT_DEEP) {
        try_plan(call, args, &b, SORT_DEEP);
    }
    return b;
}

static void pack(gp_call *call, const gp_buckets *b, const gp_sort_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_array_sort_buckets_pack_pass pack = GP_PASS(
        array_sort_buckets_pack, .name = "sort.pack", .count = b->key_count, .keys = args->keys,
        .out_cuts = b->cuts, .COUNTER_WORDS = tuning->sort_counter_words,
        .verdict = b->part.plan_words + PLAN_VERDICT, .counters = b->counters,
        .room = gp_tile_size(b->shape), .spacing = spacing_of(b),
        .most_batches = most_batches(call, b, SORT_SHALLOW), .digit_counts = b->counts,
        .key_order = gp_key_order_part(args->order));
    pack.digit_counts.tile_state = (gp_view){0}; /* the plan has cleared it */
    for (uint32_t gate = 0; gate < SORT_GATES; gate++) {
        pack.gates.v[gate] = b->gates[gate].latch;
    }
    gp_shape_key_visits(call, &pack.pass);
    /* More groups would delay the pass beside them, even when they have nothing to count. */
    pack.max_groups = b->counts.PASSES != 0 ? gp_ceil_div(tuning->sort_histogram_groups, 4) : 1;
    gp_run(call, &pack.pass);
}

static void cut(gp_call *call, const gp_buckets *b, const gp_sort_args *rest, gp_count batches) {
    GP_RUN(call, array_sort_buckets_cut, .name = "sort.cut", .threads = CUT_THREADS,
           .tile = CUT_THREADS / 2, .count = batches, .keys = rest->keys, .out_cuts = b->cuts,
           .key_count = b->key_count, .spacing = spacing_of(b), .room = gp_tile_size(b->shape),
           .bucket_map = b->part, .key_order = gp_key_order_part(rest->order));
}

static void finish(gp_call *call, gp_buckets *b, const gp_sort_args *rest, gp_count batches) {
    b->finish = GP_PASS(array_sort_buckets_finish, .name = "sort.finish",
                        .threads = b->shape.threads, .tile = 1, .count = batches, .cuts = b->cuts,
                        .items = gp_items_part(rest), .sort_tile = gp_tile_part(rest, b->shape),
                        .tile_digits.first_bit = rest->order.first_bit,
                        .key_order = gp_key_order_part(rest->order));
    gp_sort_tiles(call, &b->finish.pass, &b->finish.tile_sort);
}

static bool has_finish(const gp_buckets *b, uint32_t pass) {
    return pass >= SORT_SHALLOW && pass <= b->most_depth;
}

/* Of a finish and the pass beside it, only one has work. The finish comes first, so that it hides
 * the start of the pass's idle groups. */
void gp_buckets_before_pass(gp_call *call, gp_buckets *b, uint32_t pass, const gp_sort_args *rest) {
    if (pass == 0 && b->most_depth != 0) {
        pack(call, b, rest);
        gp_skip_barrier(call);
    } else if (has_finish(b, pass)) {
        if (pass == SORT_DEEP) {
            cut(call, b, rest, b->gates[GATE_FINISH(pass)]);
        }
        finish(call, b, rest, b->gates[GATE_FINISH(pass)]);
        gp_skip_barrier(call);
    }
}

void gp_buckets_after_pass(gp_call *call, gp_buckets *b, uint32_t pass) {
    for (uint32_t gate = 0; pass == 1 && gate < SORT_GATES && b->gates[gate].latch != 0; gate++) {
        gp_skip_barrier(call);
        gp_size_dispatches(call, b->gates[gate]);
    }
    if (has_finish(b, pass)) {
        gp_retry_tiles(call, &b->finish.pass, &b->finish.tile_sort);
        gp_skip_barrier(call);
    }
}
