/* A point tree over a grid's points, for the queries that meet crowded cells or empty space. Only
 * the GPU knows whether there are any, so every call pays for these passes' dispatches. The point
 * tree's own build has over twenty. Here one counting sort by a tree of samples fills the tiles,
 * which makes the upper boxes overlap a little. */
#include "neighbours/point_tree.h"
#include "neighbours/query.h"

enum {
    MOST_GROUPS = 128, /* each reads the counts of all */
    LEAST_ITEMS_A_GROUP = 4096
};

/* The parts of a tree in scratch. It needs no indices. */
static gp_point_build take_tree(gp_call *call, uint32_t points) {
    const uint64_t table = gp_point_records_end(&(gp_shape){.room = points});
    const uint64_t boxes = gp_tree_table_boxes(points);
    const gp_view whole = gp_scratch(call, (table + boxes * GP_TREE_BOX_SIZE) / 16, 16);
    return (gp_point_build){
        .count = gp_take_latch(call, points),
        .whole = whole,
        .header = gp_packed_view(call, whole.buffer, whole.offset, GP_HEADER_WORDS, 4),
        .records = gp_packed_view(call, whole.buffer, whole.offset + GP_HEADER_SIZE, points,
                                  GP_RECORD_SIZE),
        .table = gp_packed_view(call, whole.buffer, whole.offset + table, boxes, GP_TREE_BOX_SIZE)};
}

/* The groups' counts may take a quarter of a block. */
static uint32_t groups_for(const gp_call *call, uint32_t items) {
    const gp_device *device = gp_device_of(call);
    const uint64_t counts_size = UINT64_C(2) * device->tuning.histogram_words * sizeof(uint32_t);
    const uint32_t room = gp_max(gp_saturate(device->limits.block_size / 4 / counts_size), 1);
    return gp_min(gp_min(gp_ceil_div(items, LEAST_ITEMS_A_GROUP), MOST_GROUPS), room);
}

gp_point_build gp_tree_over_grid(gp_call *call, const gp_query *query, gp_geometry_heavy_part heavy,
                                 gp_grid_tree_args args) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint32_t points = query->source.shape.most;
    const gp_point_build tree = take_tree(call, points);
    const uint64_t mark = gp_scratch_mark(call);
    const gp_count query_count = gp_take_latch(call, heavy.list_room);
    const uint32_t groups = groups_for(call, gp_max(points, heavy.list_room));
    const gp_view records = gp_scratch(call, points, GP_RECORD_SIZE);
    const gp_view boxes =
        gp_scratch(call, UINT64_C(1) << gp_tree_upper_levels(call, points), GP_TREE_BOX_SIZE);
    const uint64_t counts = UINT64_C(2) * groups * tuning->histogram_words;
    const gp_neighbours_grid_tree_part sort = {
        .tally = gp_scratch(call, counts + points + UINT64_C(2) * heavy.list_room, 4),
        .heavy_list = gp_slice(heavy.heavy, 0, 2 * heavy.list_room),
        .BUCKETS = tuning->histogram_words,
        .most_points = points,
        .set_groups = groups};

    GP_RUN(call, neighbours_grid_tree_count, .name = "grid_tree.count", .tile = 1,
           .threads = tuning->histogram_threads, .count = gp_exactly(groups),
           .batch = query->batch.part, .query = query->part, .grid_tree = sort,
           .out_header = tree.header, .out_boxes = boxes, .heavy_count = heavy.heavy_state,
           .point_latch = tree.count.latch, .query_latch = query_count.latch,
           .most_unsorted = args.most_unsorted, .box_count = boxes.items,
           .leaf_shift = GP_LEAF_SHIFT,
           .table_quad = (uint32_t)((tree.table.offset - tree.whole.offset) / 16));
    gp_size_dispatches(call, tree.count);
    GP_RUN(call, neighbours_grid_tree_scatter, .name = "grid_tree.scatter", .tile = 1,
           .threads = tuning->histogram_threads, .count = gp_exactly(2 * groups),
           .records = gp_point_source_records(call, &query->source), .out_records = records,
           .grid_tree = sort, .point_count = tree.count, .query_count = query_count,
           .holds_slots = args.holds_slots);
    gp_tree_finish(call, &tree, records, boxes, query_count);
    gp_scratch_rewind(call, mark);
    return tree;
}
