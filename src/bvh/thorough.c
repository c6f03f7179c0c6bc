/* What a thorough build adds: it cuts long triangles before the merge, and moves subtrees after. */
#include "bvh/build.h"

enum {
    ROUNDS = 12
};

/* Returns the output of bundle.comp. */
static gp_view make_bundles(gp_call *call, gp_view tree, gp_count count, gp_segments segments,
                            uint32_t class_counts) {
    const gp_view bundles = gp_scratch(call, count.max, 8);
    const uint64_t mark = gp_scratch_mark(call);
    const gp_view wastes = gp_scratch(call, count.max, 4), keys = gp_scratch(call, count.max, 8);
    const gp_view order = gp_scratch(call, count.max, 4);
    GP_RUN(call, bvh_weigh, .name = "bvh.weigh", .count = count, .tree = tree, .out_wastes = wastes,
           .out_keys = keys, .sections = gp_bvh_sections_of(segments));
    gp_sort(call, &(gp_sort_args){.order = {.type = GPUPRIM_U64, .bit_count = 64},
                                  .keys = keys,
                                  .count = count,
                                  .out_keys = keys,
                                  .out_values = order});
    GP_RUN(call, bvh_bundle, .name = "bvh.bundle", .count = count, .tree = tree, .keys = keys,
           .order = order, .wastes = wastes, .out_bundles = bundles, .class_counts = class_counts);
    gp_scratch_rewind(call, mark);
    return bundles;
}

gp_bvh_clusters gp_bvh_cut_triangles(gp_call *call, gp_view tree, gp_count count,
                                     gp_segments segments) {
    const uint32_t most = gp_bvh_most_pieces(count.max);
    const gp_view clusters = gp_scratch(call, UINT64_C(2) * most, 16);
    const gp_view total = gp_scratch(call, 1, 4);
    const uint64_t mark = gp_scratch_mark(call);
    const uint32_t class_counts = gp_zeroed(call, GP_BVH_CLASSES);
    const gp_view bundles = make_bundles(call, tree, count, segments, class_counts);
    const gp_view bar = gp_scratch(call, 1, 4);
    const gp_view counts = gp_scratch(call, count.max, 4), starts = gp_scratch(call, count.max, 4);
    GP_RUN(call, bvh_set_bar, .name = "bvh.set_bar", .out_bar = bar, .class_counts = class_counts,
           .triangle_count = count);
    GP_RUN(call, bvh_cut, .name = "bvh.count_pieces", .count = count, .tree = tree,
           .bundles = bundles, .bar = bar, .out_counts = counts);
    gp_scan(call, &(gp_scan_args){.op.type = GPUPRIM_U32,
                                  .values = counts,
                                  .count = count,
                                  .out_values = starts,
                                  .out_total = total});
    GP_RUN(call, bvh_cut, .name = "bvh.cut", .count = count, .tree = tree, .bundles = bundles,
           .bar = bar, .starts = starts, .out_clusters = clusters);
    gp_scratch_rewind(call, mark);
    return (gp_bvh_clusters){clusters, gp_latch_count(call, total, most)};
}

void gp_bvh_move_subtrees(gp_call *call, const gp_bvh_forks *f) {
    const uint64_t mark = gp_scratch_mark(call);
    const uint32_t slots = f->count.max;
    const gp_bvh_moves_part moves = {.wishes = gp_scratch(call, slots, 8),
                                     .claims = gp_scratch(call, slots, 4)};
    const gp_view verdicts = gp_scratch(call, slots, 4), plans = gp_scratch(call, slots, 16);
    gp_fill(call, moves.claims, f->count, 0);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        GP_RUN(call, bvh_find_moves, .name = "bvh.find_moves", .threads = 64, .count = f->count,
               .forks = f->forks, .branches = f->branches, .ups = f->ups, .own_round = round,
               .slot_bits = gp_ceil_log2(slots), .moves = moves);
        GP_RUN(call, bvh_check_moves, .name = "bvh.check_moves", .count = f->count, .ups = f->ups,
               .out_verdicts = verdicts, .moves = moves);
        GP_RUN(call, bvh_make_moves, .name = "bvh.make_moves", .count = f->count, .forks = f->forks,
               .branches = f->branches, .ups = f->ups, .verdicts = verdicts, .moves = moves);
        /* The claims are zeros now, and counting the arrivals in them leaves them so. */
        GP_RUN(call, bvh_replan, .name = "bvh.replan", .threads = 64, .count = f->count,
               .forks = f->forks, .branches = f->branches, .ups = f->ups, .plans = plans,
               .arrivals = moves.claims, .PLANS = round + 1 == ROUNDS);
    }
    gp_scratch_rewind(call, mark);
}
