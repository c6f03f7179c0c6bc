#include "array/steps.h"

enum {
    WORDS_IN_FLIGHT = 16, /* for each invocation */
    MOST_JOINED_RUNS = 48,
    OTHER_LENGTHS = 1 /* an id for gp_foresees */
};

static uint32_t components_of(const gp_reduce_args *args) {
    return args->values.item_size / 4;
}

static bool is_indexed(const gp_reduce_args *args) {
    return args->out_indices.buffer != 0;
}

/* Bytes for a partial result of one component. */
static size_t partial_size(const gp_reduce_args *args) {
    return is_indexed(args) ? 8 : 4;
}

static gp_array_results_part results_of(const gp_reduce_args *args) {
    return (gp_array_results_part){.out_total = args->out_total, .out_indices = args->out_indices};
}

static void reduce_whole(gp_call *call, const gp_reduce_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t components = components_of(args);
    gp_view partials =
        gp_scratch(call, (uint64_t)tuning->reduce_groups * components, partial_size(args));
    GP_RUN(call, array_reduce, .name = "reduce", .threads = tuning->reduce_threads,
           .tile = tuning->reduce_threads / components * WORDS_IN_FLIGHT, .count = args->count,
           .max_groups = tuning->reduce_groups, .values = args->values, .partials = partials,
           .COMPONENTS = components, .finished = gp_zeroed(call, 1), .results = results_of(args),
           .operator= gp_operator_part(args->op, is_indexed(args), false));
}

/* One dispatch, with a work group for each segment and for each further piece of a long one. */
static void reduce_by_pieces(gp_call *call, const gp_reduce_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t cuts = gp_max(gp_ceil_div(args->count.max, tuning->segment_piece), 1);
    gp_view partials = gp_scratch(call, UINT64_C(2) * cuts, partial_size(args));
    GP_RUN(call, array_segments_pieces, .name = "reduce", .threads = tuning->piece_threads,
           .tile = 1, .count = gp_exactly(args->segments.count.max + cuts), .values = args->values,
           .offsets = args->segments.offsets, .partials = partials, .PIECE = tuning->segment_piece,
           .segment_count = args->segments.count, .item_count = args->count,
           .finished = gp_zeroed(call, cuts), .results = results_of(args),
           .operator= gp_operator_part(args->op, is_indexed(args), false));
}

/* Three dispatches, whose tiles have equal work however short the segments are. */
static void reduce_by_tiles(gp_call *call, const gp_reduce_args *args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t components = components_of(args);
    uint32_t tile = tuning->segment_threads * tuning->segment_rows / components;
    gp_division division = gp_divide(call, args->segments, args->count, tile);
    uint32_t tiles = gp_ceil_div(division.steps.max, tile);
    gp_view rims = gp_scratch(call, UINT64_C(2) * components * tiles, partial_size(args));
    GP_RUN(call, array_segments_reduce, .name = "reduce", .threads = tuning->segment_threads,
           .tile = tile, .count = division.steps, .values = args->values, .rim_totals = rims,
           .COMPONENTS = components, .rims.most_tiles = tiles, .division = division.part,
           .results = results_of(args),
           .operator= gp_operator_part(args->op, is_indexed(args), false));

    uint32_t runs = gp_min(gp_ceil_div(tiles, tuning->reduce_threads), MOST_JOINED_RUNS);
    GP_RUN(call, array_segments_join, .name = "reduce.join", .threads = tuning->reduce_threads,
           .tile = 1, .count = gp_exactly(components * runs), .rim_totals = rims,
           .most_runs = MOST_JOINED_RUNS, .components = components, .step_count = division.steps,
           .rims.most_tiles = tiles, .division = division.part, .results = results_of(args),
           .operator= gp_operator_part(args->op, is_indexed(args), true));
}

/* Smaller counts can have any average length, so prepare mode lists both ways. */
static void reduce_segments(gp_call *call, const gp_reduce_args *args) {
    uint32_t length = gp_device_of(call)->tuning.pieces_from_length;
    bool are_long = args->segments.count.max <= args->count.max / length;
    if (components_of(args) == 1 && are_long != gp_foresees(call, OTHER_LENGTHS)) {
        reduce_by_pieces(call, args);
    } else {
        reduce_by_tiles(call, args);
    }
}

void gp_reduce(gp_call *call, const gp_reduce_args *args) {
    if (gp_ok(call)) {
        uint64_t mark = gp_scratch_mark(call);
        (args->segments.offsets.buffer != 0 ? reduce_segments : reduce_whole)(call, args);
        gp_scratch_rewind(call, mark);
    }
}

static void reduce(gp_call *call, const gpuprim_reduce_desc *desc) {
    gp_reduce_args args = {.op = gp_check_operator(call, desc->type, desc->op)};
    if (desc->components > GPUPRIM_MAX_COMPONENTS) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "components is %u; it must be at most %d",
                desc->components, GPUPRIM_MAX_COMPONENTS);
    }
    if (desc->out_indices.buffer && desc->op == GPUPRIM_SUM) {
        gp_fail(
            call, GPUPRIM_ERROR_VALUE,
            "out_indices is set, but op is GPUPRIM_SUM; only a minimum or a maximum has an index");
    }
    size_t size = sizeof(uint32_t) * gp_max(desc->components, 1);
    args.count = gp_check_count(call, "count", desc->count);
    args.segments = gp_check_segments(call, desc->segments);
    uint32_t results = gp_result_count(args.segments);
    args.values = gp_check_view(call, "values", desc->values, size, args.count.max, GP_READ);
    args.out_total = gp_check_view(call, "out_total", desc->out_total, size, results, GP_OUTPUT);
    args.out_indices =
        gp_check_view(call, "out_indices", desc->out_indices, size, results, GP_OUTPUT);
    gp_require_an_output(call);
    gp_reduce(call, &args);
}

GP_OPERATION(gpuprim_reduce, gpuprim_reduce_desc, reduce)
