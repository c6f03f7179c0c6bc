/* A kd-tree with full leaves and a box for every subtree, built from the top down. A subtree is an
 * aligned run of slots, so splitting it is a sort along its widest axis. One sort of all the points
 * splits each upper level; from one tile down, a work group does the rest in shared memory.
 * Queries trust only the boxes, so a split need not fall exactly on the median. */
#include "array/array.h"
#include "neighbours/point_set.h"

enum {
    LEAF_SHIFT = 4,
    BOX_SIZE = 24
};

gpuprim_status gpuprim_point_tree_create(gpuprim_context *gp, const gpuprim_point_tree_desc *desc,
                                         gpuprim_point_tree **out_tree) {
    if (out_tree) {
        *out_tree = NULL;
    }
    gp_call *call = GP_BEGIN(gp, "gpuprim_point_tree_create", &desc);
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
    gp_structure_destroy(gp, "gpuprim_point_tree_destroy", tree);
}

static void write_header(gp_call *call, const gp_point_build *build) {
    gp_run(call, &(gp_pass){
                     .name = "point_tree.header",
                     .shader = "neighbours/point_tree_header.comp",
                     .threads = 1,
                     .count = gp_exactly(1),
                     .buffers = {{"header", build->header, GP_WRITE}},
                     .defines = {{"LEAF_SHIFT", LEAF_SHIFT}},
                     .params = {{"COUNT_MAX", build->count.max},
                                {"COUNT_LATCH", build->count.latch},
                                {"TABLE_QUAD", (uint32_t)(build->table.offset / 16)}},
                 });
}

static void split_level(gp_call *call, const gp_point_build *build, const gp_point_gather *gathered,
                        uint32_t level, gp_view keys) {
    gp_run(call, &(gp_pass){
                     .name = "point_tree.keys",
                     .shader = "neighbours/point_tree_keys.comp",
                     .count = build->count,
                     .buffers = {{"records", gathered->out_records, GP_READ | GP_WIDE},
                                 {"boxes", gathered->out_boxes, GP_READ},
                                 {"out_keys", keys, GP_WRITE},
                                 {"out_children", build->table, GP_WRITE}},
                     .defines = {{"LEAF_SHIFT", LEAF_SHIFT}},
                     .params = {{"LEVEL", level}, {"RUN_SHIFT", gathered->run_shift}},
                 });
    gp_sort(call, &(gp_sort_args){
                      .order = {.type = GPUPRIM_U32, .bit_count = 32},
                      .keys = keys,
                      .count = build->count,
                      .out_keys = keys,
                      .out_values = build->indices,
                  });
}

typedef struct tiling {
    const gp_point_build *build;
    gp_view out_records;
} tiling;

static void fill_one_tile(gp_call *call, const void *args, uint32_t tiles) {
    (void)tiles;
    const tiling *t = args;
    gp_point_build_gather(call, t->build, &(gp_point_gather){.out_records = t->out_records});
}

/* Splits the levels above the tiles. The records pass to and fro between the tree's own and
 * `out_records`, where they end. */
static void sort_into_tiles(gp_call *call, const void *args, uint32_t tiles) {
    const gp_point_build *build = ((const tiling *)args)->build;
    const gp_view out_records = ((const tiling *)args)->out_records;
    uint32_t tile_shift = gp_ceil_log2(gp_device_of(call)->tuning.point_tree_tile);
    uint32_t levels = gp_ceil_log2(tiles);
    uint32_t box_count = (UINT32_C(1) << levels) - 1;
    gp_view keys = gp_scratch(call, build->count.max, 4);
    gp_view boxes = gp_scratch(call, box_count, BOX_SIZE);
    gp_fill(call, boxes, gp_exactly(box_count), 0);
    gp_point_gather gather = {0};
    for (uint32_t level = 0; level < levels; level++) {
        uint32_t runs = UINT32_C(1) << level;
        gather.out_records = (levels - level) % 2 ? build->records : out_records;
        gather.out_boxes = gp_slice(boxes, runs - 1, runs);
        gather.run_shift = tile_shift + levels - level;
        gp_point_build_gather(call, build, &gather);
        split_level(call, build, &gather, level, keys);
        gather = (gp_point_gather){.records = gather.out_records, .order = build->indices};
    }
    gather.out_records = out_records;
    gp_point_build_gather(call, build, &gather);
}

static void sort_into_leaves(gp_call *call, const gp_point_build *build) {
    uint32_t tile = gp_device_of(call)->tuning.point_tree_tile;
    gp_view records = gp_scratch(call, build->count.max, GP_RECORD_SIZE);
    const gp_way ways[] = {{1, fill_one_tile}, {UINT32_MAX, sort_into_tiles}};
    gp_choose(call, ways, &(tiling){build, records}, gp_ceil_div(build->count.max, tile));

    gp_view finite_count = gp_slice(build->header, GP_HEADER_FINITE_COUNT, 1);
    gp_run(call, &(gp_pass){
                     .name = "point_tree.finish",
                     .shader = "neighbours/point_tree_finish.comp",
                     .threads = tile >> LEAF_SHIFT,
                     .tile = tile,
                     .count = build->count,
                     .buffers = {{"records", records, GP_READ | GP_WIDE},
                                 {"out_records", build->records, GP_WRITE | GP_WIDE},
                                 {"out_indices", build->indices, GP_WRITE},
                                 {"out_children", build->table, GP_WRITE},
                                 {"out_finite_count", finite_count, GP_READ_WRITE}},
                     .defines = {{"LEAF_SHIFT", LEAF_SHIFT}},
                 });
}

gpuprim_status gpuprim_point_tree_build(gpuprim_context *gp,
                                        const gpuprim_point_tree_build_desc *desc) {
    gp_call *call = GP_BEGIN(gp, "gpuprim_point_tree_build", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!gp_check_structure(call, "tree", desc->tree)) {
        return gp_end(call);
    }
    gp_point_build build =
        gp_point_build_begin(call, "tree", &desc->tree->set, desc->points, desc->count);
    uint64_t nodes = gp_ceil_div(build.shape.room, 1u << LEAF_SHIFT);
    gp_point_build_reserve(call, &build, 2 * nodes, BOX_SIZE);
    if (!gp_ok(call)) {
        return gp_end(call);
    }

    write_header(call, &build);
    if (build.count.max > 0) {
        sort_into_leaves(call, &build);
    }
    return gp_end_build(call, &build.set->base, build.shape);
}

gpuprim_status gpuprim_point_tree_get_info(gpuprim_context *gp, const gpuprim_point_tree *tree,
                                           gpuprim_point_tree_info *out_info) {
    gp_call *call = gp_begin(gp, "gpuprim_point_tree_get_info");
    if (!call) {
        return gp_refusal(gp);
    }
    gpuprim_point_tree_info info = {0};
    gp_point_set_describe(call, "tree", tree, &info);
    GP_GIVE(call, &info, out_info);
    return gp_end(call);
}
