/* A build copies the items, sorts them along a curve, and merges neighbours into a binary tree: see
 * shaders/bvh/merge.comp. It gathers that into nodes of four children, and fits their boxes. A
 * refit copies the items again, and fits the boxes of the nodes that it has. */
#include "bvh/build.h"

#include "array/steps.h"
#include "geometry/curve.h"

#include <inttypes.h>
#include <math.h>

typedef struct bvh_build {
    gp_bvh_input input;
    gp_shape shape;
    gp_bvh_layout layout;
    gp_view tree;
    uint32_t refused; /* in segments: a zeroed word, set if they are bad */
} bvh_build;

/* shaders/bvh/plan.glsl explains this bound. To the nodes above it, a segment is one more leaf. */
static uint32_t most_nodes(uint32_t leaves, gp_segments segments) {
    const uint32_t sections =
        segments.offsets.buffer ? gp_saturate(segments.count.max + UINT64_C(2)) : 0;
    return gp_saturate(2 * ((uint64_t)leaves + gp_min(sections, leaves)) / 3);
}

/* The room kept from earlier builds is dropped if the kind of items changes. */
static gp_shape shape_of_build(const gpuprim_bvh *bvh, const gp_bvh_input *input) {
    gp_shape shape = gp_begin_build(&bvh->base, input->count);
    shape.traits = input->kind;
    shape.cuts = input->thorough && input->kind == GP_BVH_TRIANGLES;
    if (bvh->base.planned.traits != input->kind) {
        shape.room = shape.max;
        shape.table_room = 0;
        shape.segment_room = 0;
    }
    shape.segments = input->segments.count.max;
    shape.segment_room = gp_max(shape.segment_room, shape.segments);
    shape.meshes = gp_result_count(input->segments);
    shape.table_limit =
        most_nodes(shape.cuts ? gp_bvh_most_pieces(shape.max) : shape.max, input->segments);
    shape.table_room = gp_max(shape.table_room, shape.table_limit);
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
    if (input->segments.offsets.buffer && input->segments.count.max != shape.segments) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "refit is set with %" PRIu32 " segments, but bvh is built in %" PRIu32,
                input->segments.count.max, shape.segments);
    }
    return shape;
}

static gp_bvh_layout lay_out(gp_call *call, const gpuprim_bvh_build_desc *desc, gp_shape *shape) {
    if (shape->traits == GP_BVH_INSTANCES) {
        return gp_bvh_place_meshes(call, desc, shape);
    }
    desc->bvh->listed_regions = 0;
    return (gp_bvh_layout){
        .rows = gp_bvh_rows_for(call, desc->bvh, gp_bvh_end_row(shape, shape->table_room))};
}

/* What a buffer holds until a build has run: no kind, and no root. */
static void write_empty_header(gp_call *call, const gp_structure *base) {
    uint32_t words[4 * GP_BVH_HEADER_ROWS] = {[GP_BVH_HEADER_ROOT] = GP_BVH_NONE};
    for (uint32_t i = 0; i < 6; i++) {
        words[GP_BVH_HEADER_BOUNDS + i] = gp_float_bits(i < 3 ? INFINITY : -INFINITY);
    }
    words[GP_BVH_HEADER_TAG] = GP_TAG_OF(base->module);
    gp_structure_write(call, base, words, sizeof words);
}

static gp_view reserve(gp_call *call, gpuprim_bvh *bvh, const gp_shape *shape, uint64_t rows) {
    gp_structure *base = &bvh->base;
    uint64_t size = rows * GP_BVH_ROW_SIZE;
    uint64_t limit = gp_bvh_size_limit(call);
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
    const bool of_meshes = input->kind == GP_BVH_INSTANCES;
    return (gp_bvh_inputs_part){.source = input->source,
                                .indices = input->indices,
                                .masks = input->masks,
                                .by_columns = input->column_major,
                                .high_word = input->high_word,
                                .KIND = input->kind,
                                .INDEX_SIZE = input->index_size,
                                .source_count =
                                    of_meshes ? build->layout.meshes : input->source_count,
                                .first_half = input->halves.first,
                                .halves_apart = input->halves.apart,
                                .whole_words = input->indices.items,
                                .mesh_table_row = build->layout.mesh_table_row};
}

static gp_bvh_built_part built_of(const bvh_build *build) {
    return (gp_bvh_built_part){.item_kind = build->input.kind,
                               .item_shift = build->shape.item_shift,
                               .node_row = (uint32_t)gp_bvh_node_row(&build->shape),
                               .segment_count = build->shape.segments,
                               .most_nodes = build->shape.table_limit};
}

static gp_bvh_clusters load(gp_call *call, const bvh_build *build) {
    const gp_count count = build->input.count;
    const bool cuts = build->shape.cuts && count.max > 0;
    const gp_view quads =
        cuts ? (gp_view){0} : gp_scratch(call, UINT64_C(2) * gp_max(count.max, 1), 16);
    if (count.max > 0) {
        GP_RUN(call, bvh_load, .name = "bvh.load", .count = count, .tree = build->tree,
               .out_clusters = quads, .built = built_of(build), .inputs = inputs_of(build));
    }
    return cuts ? gp_bvh_cut_triangles(call, build->tree, count, build->input.segments)
                : (gp_bvh_clusters){quads, count};
}

/* Starts a binary tree, with its clusters in order. */
static gp_bvh_forks line_up(gp_call *call, const bvh_build *build, gp_bvh_clusters clusters) {
    const gp_count count = clusters.count;
    const uint32_t slots = gp_max(count.max, 1);
    gp_bvh_forks binary = {count, .order.order = gp_scratch(call, slots, 4)};
    if (count.max > 0) {
        const gp_view boxes = {clusters.quads.buffer, count.max, clusters.quads.offset, 32,
                               6 * sizeof(float)};
        gp_curve_order_items(call, boxes, count, binary.order.order);
    }
    if (build->input.segments.offsets.buffer) {
        binary.sections = gp_scratch(call, slots, 4);
        binary.order.order = gp_bvh_order_sections(call, &build->input, clusters,
                                                   binary.order.order, binary.sections);
        binary.order.IN_SEGMENTS = true;
    }
    binary.forks = gp_scratch(call, slots, 8);
    binary.ups = gp_scratch(call, slots, 4);
    if (build->input.thorough) {
        binary.branches = gp_scratch(call, UINT64_C(4) * slots, 16);
    }
    return binary;
}

static void merge(gp_call *call, const bvh_build *build, gp_view clusters,
                  const gp_bvh_forks *binary) {
    gp_count places = binary->count;
    for (uint32_t level = 0; gp_ok(call); level++) {
        const uint32_t kept = gp_ceil_div(places.max, GP_BVH_TILE) * GP_BVH_KEPT;
        const gp_view out_clusters = gp_scratch(call, UINT64_C(3) * gp_max(kept, 1), 16);
        GP_RUN(call, bvh_merge, .name = "bvh.merge", .tile = GP_BVH_TILE, .count = places,
               .tree = build->tree, .clusters = clusters, .out_forks = binary->forks,
               .out_ups = binary->ups, .out_branches = binary->branches,
               .out_clusters = out_clusters, .own_level = level, .item_count = build->input.count,
               .first_count = binary->count, .refused = build->refused, .built = built_of(build),
               .order = binary->order);
        if (places.max <= GP_BVH_TILE) {
            break;
        }
        clusters = out_clusters;
        places = gp_exactly(kept);
    }
}

static void make_nodes(gp_call *call, const bvh_build *build, const gp_bvh_forks *binary) {
    const gp_view marks = gp_scratch(call, binary->count.max, 4);
    const gp_view node_ends = gp_scratch(call, binary->count.max, 4);
    GP_RUN(call, bvh_choose, .name = "bvh.choose", .count = binary->count, .forks = binary->forks,
           .ups = binary->ups, .out_marks = marks);
    gp_scan(call, &(gp_scan_args){.op.type = GPUPRIM_U32,
                                  .inclusive = true,
                                  .values = marks,
                                  .count = binary->count,
                                  .out_values = node_ends});
    GP_RUN(call, bvh_link, .name = "bvh.link", .count = binary->count, .tree = build->tree,
           .forks = binary->forks, .ups = binary->ups, .node_ends = node_ends,
           .sections = binary->sections, .built = built_of(build), .order = binary->order);
}

static void build_anew(gp_call *call, bvh_build *build) {
    const uint64_t mark = gp_scratch_mark(call);
    if (build->input.segments.offsets.buffer) {
        build->refused = gp_zeroed(call, 1);
        build->input.count = gp_bvh_check_segments(call, &build->input, build->tree,
                                                   built_of(build), build->refused);
    }
    const gp_bvh_clusters clusters = load(call, build);
    const gp_bvh_forks binary = line_up(call, build, clusters);
    merge(call, build, clusters.quads, &binary);
    if (clusters.count.max > 0) {
        if (build->input.thorough) {
            gp_bvh_move_subtrees(call, &binary);
        }
        make_nodes(call, build, &binary);
    }
    gp_scratch_rewind(call, mark);
}

/* The pass covers the items in the buffer, however many the host gives now. They may be more than
 * the last build's, if the GPU dropped that one. */
static void reload(gp_call *call, const bvh_build *build) {
    const gp_count given = build->input.count;
    if (build->shape.room > 0 || given.max > 0 || build->layout.meshes > 0) {
        GP_RUN(call, bvh_reload, .name = "bvh.reload", .count = gp_exactly(build->shape.room),
               .tree = build->tree, .given_count = given, .built = built_of(build),
               .inputs = inputs_of(build));
    }
}

static void fit(gp_call *call, const bvh_build *build, bool refit) {
    const uint32_t nodes = gp_max(build->shape.table_limit, 1);
    const gp_bvh_exact_bounds_part exact = {.tree = build->tree,
                                            .exact_bounds =
                                                gp_scratch(call, nodes, 8 * sizeof(float)),
                                            .KIND = build->input.kind,
                                            .CUTS = build->shape.cuts};
    GP_RUN(call, bvh_fit, .name = "bvh.fit", .threads = 64, .count = gp_exactly(nodes),
           .built = built_of(build), .exact_bounds = exact);
    if (build->shape.segments > 0) {
        GP_RUN(call, bvh_fit_segments, .name = "bvh.fit_segments", .threads = 64,
               .count = gp_exactly(build->shape.segments + 1),
               .offsets = refit ? build->input.segments.offsets : (gp_view){0},
               .built = built_of(build), .exact_bounds = exact);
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
    build.layout = lay_out(call, desc, &build.shape);
    /* The room kept from earlier builds gives way if the BVH would not fit with it. */
    if (!desc->refit && gp_ok(call) &&
        build.layout.rows * GP_BVH_ROW_SIZE > gp_bvh_size_limit(call)) {
        build.shape.room = build.shape.max;
        build.shape.table_room = build.shape.table_limit;
        build.shape.segment_room = build.shape.segments;
        build.shape.item_shift = 0;
        build.layout = lay_out(call, desc, &build.shape);
    }
    build.tree = reserve(call, bvh, &build.shape, build.layout.rows);
    if (!gp_ok(call)) {
        return;
    }

    gp_structure_copy_in(call, &bvh->base, build.input.halves.last_half,
                         GP_BVH_HEADER_LAST_INDEX * sizeof(uint32_t));
    gp_bvh_copy_meshes(call, bvh, build.tree);
    if (desc->refit) {
        reload(call, &build);
    } else {
        build_anew(call, &build);
    }
    fit(call, &build, desc->refit);
    bvh->base.listed = build.shape;
    gp_on_success(call, commit, &bvh->base.object);
}

GP_OPERATION(gpuprim_bvh_build, gpuprim_bvh_build_desc, build_bvh)
