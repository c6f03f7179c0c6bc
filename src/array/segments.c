/* What operations on segments share: their checks, and the division of their work. */
#include "array/steps.h"

enum {
    DIVIDE_THREADS = 256,
    OFFSETS_A_THREAD = 4,
    STRIP_MARGIN = 8, /* the places of a strip that array/segments/tile.glsl keeps from the items */
    MOST_INDEXED_ROWS = 2 /* which have twice the words to keep in shared memory */
};

gp_segments gp_check_segments(gp_call *call, gpuprim_segments segments) {
    if (!segments.offsets.buffer && !segments.count.buffer && segments.count.max == 0) {
        return (gp_segments){0};
    }
    gp_count count = gp_check_count(call, "segments.count", segments.count);
    uint32_t boundaries = gp_saturate(count.max + UINT64_C(1));
    return (gp_segments){
        gp_check_view(call, "segments.offsets", segments.offsets, 4, boundaries, GP_READ), count};
}

void gp_add_division(gp_pass *pass, const gp_division *division) {
    gp_add_buffer(pass, "offsets", division->segments.offsets, GP_READ);
    gp_add_buffer(pass, "cuts", division->cuts, GP_READ);
    gp_add_param(pass, "segment_max", division->segments.count.max);
    gp_add_param(pass, "segment_latch", division->segments.count.latch);
    gp_add_param(pass, "bad_offsets", division->bad_offsets);
}

gp_division gp_divide(gp_call *call, gp_segments segments, gp_count items, uint32_t tile,
                      uint32_t piece_size) {
    gp_division division = {.segments = segments,
                            .steps = gp_exactly(items.max + segments.count.max + 1),
                            .tile = tile,
                            .bad_offsets = gp_zeroed(call, 1)};
    division.cuts = gp_scratch(call, gp_ceil_div(division.steps.max, tile) + UINT64_C(1), 4);
    uint32_t pieces = piece_size != 0 ? gp_ceil_div(items.max, piece_size) : 0;
    division.pieces = gp_zeroed(call, 2 * pieces);
    gp_view steps = gp_scratch(call, 1, 4);
    uint32_t searches = division.cuts.items + pieces;
    gp_run(call,
           &(gp_pass){.name = "segments.divide",
                      .shader = "array/segments/divide.comp",
                      .threads = DIVIDE_THREADS,
                      .tile = DIVIDE_THREADS * OFFSETS_A_THREAD,
                      .count = gp_exactly(gp_max(segments.count.max, searches * OFFSETS_A_THREAD)),
                      .max_groups = gp_device_of(call)->tuning.resident_groups,
                      .buffers = {{"offsets", segments.offsets, GP_READ},
                                  {"cuts", division.cuts, GP_READ_WRITE},
                                  {"out_steps", steps, GP_WRITE}},
                      .params = {{"segment_max", segments.count.max},
                                 {"segment_latch", segments.count.latch},
                                 {"bad_offsets", division.bad_offsets},
                                 {"item_max", items.max},
                                 {"item_latch", items.latch},
                                 {"steps_a_tile", tile},
                                 {"pieces", division.pieces},
                                 {"piece_size", piece_size}}});
    if (items.latch != 0 || segments.count.latch != 0) {
        division.steps = gp_latch_count(call, steps, division.steps.max);
    }
    return division;
}

gp_division gp_divide_for_scan(gp_call *call, gp_pass *pass, gp_segments segments, gp_count items,
                               uint32_t components, bool indexed) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    uint32_t rows =
        indexed ? gp_min(tuning->segment_rows, MOST_INDEXED_ROWS) : tuning->segment_rows;
    uint32_t strip = 4 * (tuning->segment_threads * rows / components);
    gp_division division = gp_divide(call, segments, items, strip - STRIP_MARGIN, 0);
    pass->threads = tuning->segment_threads;
    pass->tile = division.tile;
    pass->count = division.steps;
    gp_add_define(pass, "ROW_COUNT", rows);
    gp_add_define(pass, "COMPONENTS", components);
    gp_add_division(pass, &division);
    return division;
}
