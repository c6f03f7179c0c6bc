/* A kd-tree with full leaves and a box for every subtree, built from the top down. A subtree is an
 * aligned run of slots, so splitting it is a sort along its widest axis. One sort of all the points
 * splits up to three upper levels; from one tile down, a work group does the rest in shared memory.
 * Queries trust only the boxes, so a split need not fall exactly on the median. */
#include "neighbours/point_tree.h"

#include "array/array.h"

enum {
    MOST_LEVELS_A_SORT = 3, /* more would cut slabs so thin that queries slow down */
    SPLIT_BITS = 20         /* the fewest key bits for a position, if they fit beside its run */
};

gpuprim_status gpuprim_point_tree_create(gpuprim_context *gp, const gpuprim_point_tree_desc *desc,
                                         gpuprim_point_tree **out_tree) {
    if (out_tree) {
        *out_tree = NULL;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_point_tree_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!GP_REQUIRE(call, out_tree)) {
        return gp_end(call);
    }
    *out_tree = gp_point_set_create(call, sizeof **out_tree, GP_POINT_TREE, desc->dimensions,
                                    desc->name ? desc->name : "point tree");
    return gp_end(call);
}

void gpuprim_point_tree_destroy(gpuprim_context *gp, gpuprim_point_tree *tree) {
    gp_object_destroy(gp, "gpuprim_point_tree_destroy", tree);
}

static void sort_runs(gp_call *call, const gp_point_build *build,
                      const gp_neighbours_point_set_gather_pass *gathered, gp_view keys) {
    const uint32_t level = gathered->run_level;
    uint32_t bits = level + SPLIT_BITS <= 24 ? 24 : 32;
    GP_RUN(call, neighbours_point_tree_keys, .name = "point_tree.keys", .count = build->count,
           .records = gathered->out_records, .out_keys = keys, .run_level = level,
           .split_bits = bits - level, .run_shift = gathered->run_shift,
           .boxes = gathered->out_boxes);
    gp_sort(call, &(gp_sort_args){.order = gp_low_bits(bits),
                                  .keys = keys,
                                  .count = build->count,
                                  .out_values = build->indices});
}

/* Each axis needs a sort of its own, if there are enough levels, or tiles would be columns. */
static uint32_t sorts_for(uint32_t levels) {
    return gp_max(gp_min(levels, 3), gp_ceil_div(levels, MOST_LEVELS_A_SORT));
}

/* Splits the levels above the tiles. The records alternate between the tree's own buffer and
 * `out_records`, and end in `out_records`. */
static void sort_into_tiles(gp_call *call, const gp_point_build *build, uint32_t levels,
                            gp_view out_records, gp_view out_boxes) {
    const gp_view keys = gp_scratch(call, build->count.max, 4);
    const uint32_t tile_shift = gp_ceil_log2(gp_device_of(call)->tuning.point_tree_tile);
    gp_neighbours_point_set_gather_pass gather =
        GP_PASS(neighbours_point_set_gather, .out_boxes = out_boxes);
    for (uint32_t sorts = sorts_for(levels); sorts > 0; sorts--) {
        gather.out_records = sorts % 2 ? build->records : out_records;
        gather.run_shift = tile_shift + levels - gather.run_level;
        gp_point_build_gather(call, build, gather);
        sort_runs(call, build, &gather, keys);
        gather.records = gather.out_records;
        gather.order = build->indices;
        gather.run_level += gp_ceil_div(levels - gather.run_level, sorts);
    }
    gather.out_records = out_records;
    gather.out_boxes = (gp_view){0};
    gp_point_build_gather(call, build, gather);
}

uint32_t gp_tree_upper_levels(const gp_call *call, uint32_t points) {
    return gp_ceil_log2(gp_max(gp_ceil_div(points, gp_device_of(call)->tuning.point_tree_tile), 1));
}

void gp_tree_finish(gp_call *call, const gp_point_build *build, gp_view records, gp_view boxes,
                    gp_count split_count) {
    const uint32_t tile = gp_device_of(call)->tuning.point_tree_tile;
    GP_RUN(call, neighbours_point_tree_finish, .name = "point_tree.finish",
           .threads = tile >> GP_LEAF_SHIFT, .tile = tile, .count = build->count,
           .records = records, .out_records = build->records, .out_indices = build->indices,
           .out_children = build->table, .boxes = boxes,
           .out_finite_count = gp_slice(build->header, GP_HEADER_FINITE_COUNT, 1),
           .ROW_COUNT = 1 << GP_LEAF_SHIFT,
           .upper_levels = gp_tree_upper_levels(call, build->count.max), .split_count = split_count,
           .finished = gp_zeroed(call, 1));
}

static void sort_into_leaves(gp_call *call, const gp_point_build *build) {
    uint32_t tiles = gp_ceil_div(build->count.max, gp_device_of(call)->tuning.point_tree_tile);
    uint32_t levels = gp_tree_upper_levels(call, build->count.max);
    gp_view boxes = gp_scratch(call, UINT64_C(1) << levels, GP_TREE_BOX_SIZE);
    GP_RUN(call, neighbours_point_tree_header, .name = "point_tree.header",
           .count = gp_exactly(boxes.items), .header = build->header, .out_boxes = boxes,
           .item_count = build->count, .leaf_shift = GP_LEAF_SHIFT,
           .table_quad = (uint32_t)(build->table.offset / 16));
    if (tiles == 0) {
        return;
    }
    gp_view records = gp_scratch(call, build->count.max, GP_RECORD_SIZE);
    if (gp_is_within(call, &tiles, 1)) {
        gp_point_build_gather(call, build,
                              GP_PASS(neighbours_point_set_gather, .out_records = records));
    } else {
        sort_into_tiles(call, build, levels, records, boxes);
    }
    gp_tree_finish(call, build, records, boxes, build->count);
}

static void build_tree(gp_call *call, const gpuprim_point_tree_build_desc *desc) {
    if (!gp_check_structure(call, "tree", desc->tree)) {
        return;
    }
    gp_point_build build =
        gp_point_build_begin(call, "tree", &desc->tree->set, desc->points, desc->count);
    gp_point_build_reserve(call, &build, gp_tree_table_boxes(build.shape.room), GP_TREE_BOX_SIZE);
    if (!gp_ok(call)) {
        return;
    }

    sort_into_leaves(call, &build);
    gp_point_build_end(call, &build);
}

GP_OPERATION(gpuprim_point_tree_build, gpuprim_point_tree_build_desc, build_tree)

gpuprim_status gpuprim_point_tree_get_info(gpuprim_context *gp, const gpuprim_point_tree *tree,
                                           gpuprim_point_tree_info *out_info) {
    gp_call *call = gp_begin(gp, "gpuprim_point_tree_get_info");
    if (!call) {
        return gp_refusal(gp);
    }
    gpuprim_point_tree_info info = {0};
    gp_point_set_describe(call, "tree", tree, &info);
    if (GP_REQUIRE(call, out_info) && gp_ok(call)) {
        *out_info = info;
    }
    return gp_end(call);
}
