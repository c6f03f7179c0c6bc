/* What a build in segments adds: see shaders/bvh/sections.glsl. */
#include "bvh/build.h"

gp_count gp_bvh_check_segments(gp_call *call, const gp_bvh_input *input, gp_view tree,
                               gp_bvh_built_part built, uint32_t refused) {
    const gp_view word = gp_scratch(call, 1, 4);
    GP_RUN(call, bvh_check_segments, .name = "bvh.check_segments", .tree = tree, .out_count = word,
           .triangle_count = input->count, .refused = refused, .built = built,
           .sections = gp_bvh_sections_of(input->segments));
    return input->count.max > 0 ? gp_latch_count(call, word, input->count.max) : input->count;
}

gp_view gp_bvh_order_sections(gp_call *call, const gp_bvh_input *input, gp_bvh_clusters clusters,
                              gp_view order, gp_view out_sections) {
    const gp_count count = clusters.count;
    const gp_view pairs = gp_scratch(call, gp_max(count.max, 1), 8);
    if (count.max == 0) {
        return pairs;
    }
    const uint64_t mark = gp_scratch_mark(call);
    const gp_view ranks = gp_scratch(call, input->segments.count.max + UINT64_C(2), 4);
    const gp_view keys = gp_scratch(call, count.max, 4);
    GP_RUN(call, bvh_find_sections, .name = "bvh.find_sections", .count = count, .order = order,
           .clusters = input->thorough ? clusters.quads : (gp_view){0},
           .out_sections = out_sections, .out_ranks = ranks,
           .sections = gp_bvh_sections_of(input->segments));
    GP_RUN(call, bvh_rank_sections, .name = "bvh.rank_sections", .count = count,
           .sections = out_sections, .ranks = ranks, .out_keys = keys);
    gp_sort(call, &(gp_sort_args){.order = gp_low_bits(gp_max(gp_ceil_log2(count.max), 1)),
                                  .keys = keys,
                                  .values = order,
                                  .count = count,
                                  .out_keys = {pairs.buffer, count.max, pairs.offset + 4, 8, 4},
                                  .out_values = {pairs.buffer, count.max, pairs.offset, 8, 4}});
    gp_scratch_rewind(call, mark);
    return pairs;
}
