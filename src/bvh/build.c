/* A build copies the items, sorts them along a curve, and merges neighbours level by level: see
 * shaders/bvh/merge.comp. A refit copies the items again, and updates the existing tree's boxes. */
#include "bvh/build.h"

#include "geometry/curve.h"
#include "shaders/bvh/build.h"

#include <inttypes.h>
#include <math.h>

typedef struct bvh_build {
    gp_bvh_input input;
    gp_shape shape;
    gp_view tree;
} bvh_build;

/* If the kind of items changes, the room kept from earlier builds is dropped. */
static gp_shape shape_of_build(const gpuprim_bvh *bvh, const gp_bvh_input *input) {
    gp_shape shape = gp_begin_build(&bvh->base, input->count);
    shape.traits = input->kind;
    if (bvh->base.planned.traits != input->kind) {
        shape.room = shape.max;
        shape.table_room = 0;
    }
    return shape;
}

static gp_shape shape_of_refit(gp_call *call, const gpuprim_bvh *bvh, const gp_bvh_input *input) {
    gp_shape shape = gp_shape_to_reuse(call, "bvh", &bvh->base);
    if (shape.traits != input->kind) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "refit is set with %s, but bvh is built over %s",
                gp_bvh_noun(input->kind), gp_bvh_noun(shape.traits));
    }
    if (!shape.gpu_count && input->count.latch == 0 && input->count.max != shape.max) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "refit is set with a count of %" PRIu32 ", but bvh is built over %" PRIu32 " %s",
                input->count.max, shape.max, gp_bvh_noun(shape.traits));
    }
    return shape;
}

/* What a buffer holds until a build has run: no kind, and a root with no children. */
static void write_empty_header(gp_call *call, const gp_structure *base) {
    uint32_t words[4 * GP_BVH_HEADER_ROWS] = {GP_BVH_NONE, GP_BVH_NONE};
    for (uint32_t i = 0; i < 12; i++) {
        words[GP_BVH_HEADER_BOUNDS + i] = gp_float_bits(i % 6 < 3 ? INFINITY : -INFINITY);
    }
    words[GP_BVH_HEADER_TAG] = GP_TAG_OF(base->module);
    gp_structure_write(call, base, words, sizeof words);
}

static gp_view reserve(gp_call *call, gpuprim_bvh *bvh, const gp_shape *shape, uint64_t rows) {
    gp_structure *base = &bvh->base;
    uint64_t size = rows * GP_BVH_ROW_SIZE;
    uint64_t limit = gp_device_of(call)->limits.block_size;
    if (size > limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "\"%s\" needs %" PRIu64 " bytes for %" PRIu32 " %s%s, and a block holds %" PRIu64,
                base->name, size, shape->room, gp_bvh_noun(shape->traits),
                shape->traits == GP_BVH_INSTANCES ? " and their meshes" : "", limit);
    }
    if (!gp_ok(call)) {
        return (gp_view){0};
    }
    const gp_storage before = base->object.storage;
    gp_structure_reserve_sparse(call, base, size, GP_BVH_HEADER_TAG);
    if (before.buffer == 0) {
        write_empty_header(call, base);
    } else if (before.sparse && before.buffer != base->object.storage.buffer) {
        gp_bvh_forget_meshes(bvh);
    }
    return gp_packed_view(call, base->object.storage.buffer, 0, rows, GP_BVH_ROW_SIZE);
}

static gp_bvh_inputs_part inputs_of(const bvh_build *build) {
    const gp_bvh_input *input = &build->input;
    return (gp_bvh_inputs_part){.source = input->source,
                                .indices = input->indices,
                                .KIND = input->kind,
                                .INDEX_SIZE = input->index_size,
                                .source_count = input->source_count,
                                .first_half = input->halves.first,
                                .halves_apart = input->halves.apart,
                                .whole_words = input->indices.items,
                                .mesh_table_row = (uint32_t)gp_bvh_mesh_table_row(&build->shape),
                                .end_row = build->tree.items};
}

/* Scratch for `count` clusters, of two quads each. */
static gp_view take_clusters(gp_call *call, uint32_t count) {
    return gp_scratch(call, UINT64_C(2) * gp_max(count, 1), 16);
}

static void merge(gp_call *call, const bvh_build *build, gp_view clusters, gp_view order) {
    const gp_count items = build->input.count;
    gp_count places = items;
    for (uint32_t level = 0; gp_ok(call); level++) {
        uint32_t kept = gp_ceil_div(places.max, GP_BVH_TILE) * GP_BVH_KEPT;
        gp_view out_clusters = take_clusters(call, kept);
        GP_RUN(call, bvh_merge, .name = "bvh.merge", .threads = GP_BVH_TILE, .count = places,
               .tree = build->tree, .clusters = clusters, .order = order,
               .out_clusters = out_clusters, .own_level = level, .item_count = items,
               .item_kind = build->input.kind,
               .node_row = (uint32_t)gp_bvh_node_row(&build->shape));
        if (places.max <= GP_BVH_TILE) {
            break;
        }
        clusters = out_clusters;
        places = gp_exactly(kept);
    }
}

static void build_anew(gp_call *call, const bvh_build *build) {
    const gp_count count = build->input.count;
    gp_view clusters = take_clusters(call, count.max);
    gp_view order = gp_scratch(call, gp_max(count.max, 1), 4);
    if (count.max > 0) {
        GP_RUN(call, bvh_load, .name = "bvh.load", .count = count, .tree = build->tree,
               .out_clusters = clusters, .inputs = inputs_of(build));
        gp_view boxes = {clusters.buffer, count.max, clusters.offset, 32, 6 * sizeof(float)};
        gp_curve_order_items(call, boxes, count, order);
    }
    merge(call, build, clusters, order);
}

/* The pass covers the items of the last build, however many the host gives now. */
static void refit(gp_call *call, const bvh_build *build) {
    const gp_count given = build->input.count;
    if (build->shape.max > 0 || given.max > 0) {
        GP_RUN(call, bvh_refit, .name = "bvh.refit", .count = gp_exactly(build->shape.max),
               .tree = build->tree, .given_count = given,
               .node_row = (uint32_t)gp_bvh_node_row(&build->shape), .inputs = inputs_of(build));
    }
}

static void commit(gp_call *call, gp_object *object) {
    gpuprim_bvh *bvh = (gpuprim_bvh *)object;
    const uint64_t earlier = bvh->base.built.serial;
    gp_commit_build(call, object);
    if (bvh->base.built.serial != earlier) {
        gp_bvh_remember_meshes(bvh);
    }
}

static void build_bvh(gp_call *call, const gpuprim_bvh_build_desc *desc) {
    if (!gp_check_structure(call, "bvh", desc->bvh)) {
        return;
    }
    gpuprim_bvh *bvh = desc->bvh;
    bvh_build build = {.input = gp_bvh_check_input(call, desc)};
    gp_structure_claim(call, "bvh", &bvh->base, GP_WRITE);
    build.shape =
        desc->refit ? shape_of_refit(call, bvh, &build.input) : shape_of_build(bvh, &build.input);
    uint64_t rows = gp_bvh_place_meshes(call, desc, &build.shape);
    build.tree = reserve(call, bvh, &build.shape, rows);
    if (!gp_ok(call)) {
        return;
    }

    gp_structure_copy_in(call, &bvh->base, build.input.halves.last_half,
                         GP_BVH_HEADER_LAST_INDEX * sizeof(uint32_t));
    gp_bvh_copy_meshes(call, desc, build.tree);
    if (desc->refit) {
        refit(call, &build);
    } else {
        build_anew(call, &build);
    }
    bvh->base.listed = build.shape;
    gp_on_success(call, commit, &bvh->base.object);
}

GP_OPERATION(gpuprim_bvh_build, gpuprim_bvh_build_desc, build_bvh)
