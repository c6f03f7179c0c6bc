/* A kd-tree with full leaves and a box for every subtree, built from the top down. A subtree is an
 * aligned run of slots, so splitting it is a sort along its widest axis. One sort of all the points
 * splits up to three upper levels; from one tile down, a work group does the rest in shared memory.
 * Queries trust only the boxes, so a split need not fall exactly on the median. */
#include "array/array.h"
#include "neighbours/point_set.h"

enum {
    LEAF_SHIFT = 4,
    MOST_LEVELS_A_SORT = 3, /* more would cut slabs so thin that queries slow down */
    SPLIT_BITS = 20,        /* that a key has at least, where they fit beside its run */
    BOX_SIZE = 24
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

/* Also empties the boxes of the upper levels. */
static void write_header(gp_call *call, const gp_point_build *build, gp_view out_boxes) {
    gp_run(call,
           &(gp_pass){
               .name = "point_tree.header",
               .shader = "neighbours/point_tree_header.comp",
               .count = gp_exactly(out_boxes.items),
               .buffers = {{"header", build->header, GP_WRITE}, {"out_boxes", out_boxes, GP_WRITE}},
               .defines = {{"LEAF_SHIFT", LEAF_SHIFT}},
               .params = {{"COUNT_MAX", build->count.max},
                          {"COUNT_LATCH", build->count.latch},
                          {"TABLE_QUAD", (uint32_t)(build->table.offset / 16)}},
           });
}

static void sort_runs(gp_call *call, const gp_point_build *build, const gp_point_gather *gathered,
                      uint32_t level, gp_view keys) {
    uint32_t bits = level + SPLIT_BITS <= 24 ? 24 : 32;
    gp_run(call, &(gp_pass){
                     .name = "point_tree.keys",
                     .shader = "neighbours/point_tree_keys.comp",
                     .count = build->count,
                     .buffers = {{"records", gathered->out_records, GP_READ | GP_WIDE},
                                 {"boxes", gathered->out_boxes, GP_READ},
                                 {"out_keys", keys, GP_WRITE}},
                     .params = {{"LEVEL", level},
                                {"SPLIT_BITS", bits - level},
                                {"RUN_SHIFT", gathered->top_shift - level}},
                 });
    gp_sort_short_keys(call, keys, bits, build->count, (gp_view){0}, build->indices);
}

typedef struct tiling {
    const gp_point_build *build;
    gp_view out_records, out_boxes;
} tiling;

static void fill_one_tile(gp_call *call, const void *args, uint32_t tiles) {
    (void)tiles;
    const tiling *t = args;
    gp_point_build_gather(call, t->build, &(gp_point_gather){.out_records = t->out_records});
}

/* Each axis should have a turn, or tiles would be columns. */
static uint32_t sorts_for(uint32_t levels) {
    return gp_max(gp_min(levels, 3), gp_ceil_div(levels, MOST_LEVELS_A_SORT));
}

/* Splits the levels above the tiles. The records pass to and fro between the tree's own and
 * `out_records`, where they end. */
static void sort_into_tiles(gp_call *call, const void *args, uint32_t tiles) {
    const tiling *t = args;
    const gp_point_build *build = t->build;
    uint32_t levels = gp_ceil_log2(tiles);
    gp_view keys = gp_scratch(call, build->count.max, 4);
    gp_point_gather gather = {
        .out_boxes = t->out_boxes,
        .top_shift = gp_ceil_log2(gp_device_of(call)->tuning.point_tree_tile) + levels};
    uint32_t level = 0;
    for (uint32_t sorts = sorts_for(levels);; sorts--) {
        gather.out_records = sorts % 2 ? build->records : t->out_records;
        gather.first_level = gather.end_level;
        gather.end_level = gp_min(level + 1, levels);
        gp_point_build_gather(call, build, &gather);
        if (sorts == 0) {
            break;
        }
        sort_runs(call, build, &gather, level, keys);
        gather.records = gather.out_records;
        gather.order = build->indices;
        level += gp_ceil_div(levels - level, sorts);
    }
}

static void sort_into_leaves(gp_call *call, const gp_point_build *build) {
    uint32_t tile = gp_device_of(call)->tuning.point_tree_tile;
    uint32_t tiles = gp_ceil_div(build->count.max, tile);
    uint32_t levels = gp_ceil_log2(gp_max(tiles, 1));
    gp_view boxes = gp_scratch(call, UINT64_C(1) << levels, BOX_SIZE);
    write_header(call, build, boxes);
    if (tiles == 0) {
        return;
    }
    gp_view records = gp_scratch(call, build->count.max, GP_RECORD_SIZE);
    const gp_way ways[] = {{1, fill_one_tile}, {UINT32_MAX, sort_into_tiles}};
    gp_choose(call, ways, &(tiling){build, records, boxes}, tiles);

    gp_view finite_count = gp_slice(build->header, GP_HEADER_FINITE_COUNT, 1);
    gp_run(call, &(gp_pass){
                     .name = "point_tree.finish",
                     .shader = "neighbours/point_tree_finish.comp",
                     .threads = tile >> LEAF_SHIFT,
                     .tile = tile,
                     .count = build->count,
                     .buffers = {{"records", records, GP_READ | GP_WIDE},
                                 {"boxes", boxes, GP_READ},
                                 {"out_records", build->records, GP_WRITE | GP_WIDE},
                                 {"out_indices", build->indices, GP_WRITE},
                                 {"out_children", build->table, GP_WRITE},
                                 {"out_finite_count", finite_count, GP_READ_WRITE}},
                     .defines = {{"ROW_COUNT", 1 << LEAF_SHIFT}},
                     .params = {{"LEVELS", levels}},
                 });
}

gpuprim_status gpuprim_point_tree_build(gpuprim_context *gp,
                                        const gpuprim_point_tree_build_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_point_tree_build", desc);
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

    sort_into_leaves(call, &build);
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
    if (GP_REQUIRE(call, out_info) && gp_ok(call)) {
        *out_info = info;
    }
    return gp_end(call);
}
