#include "operations_common.h"

#include "bvh_models.h"

static bvh_model bvh_items(const operation *op, item_kind kind, uint32_t n) {
    test_env env = *op->env;
    env.rng = (rng){n};
    return model_of_kind(&env, kind, n, &(bvh_model){0}, 1);
}

static void describe_items(operation *op, gpuprim_bvh_build_desc *d, item_kind kind, uint32_t n) {
    const bvh_model items = bvh_items(op, kind, n);
    if (kind == TRIANGLE_ITEMS) {
        INPUT(vertices, items.floats, 3 * (size_t)n, 12);
        NUMBER(vertex_count, 3 * n);
        INPUT(indices, multiples_of(op, 3 * (size_t)n, 1), n, 12);
        NUMBER(index_size, 4);
    } else if (kind == BOX_ITEMS) {
        INPUT(boxes, items.floats, n, 24);
    } else {
        d->meshes = (const gpuprim_bvh *const *)&op->mesh;
        d->mesh_count = 1;
        INPUT(transforms, items.floats, n, 48);
        INPUT(mesh_indices, items.mesh_indices, n, 4);
        INPUT(masks, multiples_of(op, n, 1), n, 4);
    }
    COUNT(count, n);
}

/* Builds a BVH for the operation to use. The build's views are not listed among its fields. */
static gpuprim_bvh *built_bvh(operation *op, item_kind kind, uint32_t n) {
    if (kind == INSTANCE_ITEMS) {
        op->mesh = built_bvh(op, TRIANGLE_ITEMS, 20);
    }
    operation helper = *op;
    helper.options.strided = false;
    gpuprim_bvh_build_desc desc = {0};
    assert_ok(op->env, gpuprim_bvh_create(op->gp, &(gpuprim_bvh_desc){0}, &desc.bvh));
    describe_items(&helper, &desc, kind, n);
    assert_ok(op->env, gpuprim_bvh_build(op->gp, &desc));
    return desc.bvh;
}

/* Uses a quarter of the items, so that the largest BVH fits OpenGL's smallest block limit. */
CALLER(bvh_build)
static void bvh_build(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 16);
    describe_items(op, d, (item_kind)kind, n / 4);
}

static void bvh_thorough_build(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 16);
    d->thorough = true;
    describe_items(op, d, (item_kind)kind, n / 4);
}

static void bvh_build_in_segments(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 16);
    describe_items(op, d, (item_kind)kind, n / 4);
    INPUT(segments.offsets, multiples_of(op, 4, n / 16), 4, 4);
    d->segments.count.max = 3;
}

static void bvh_refit(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, n / 4);
    d->refit = op->fixed_count = true;
    INPUT(vertices, unit_floats(op, 9 * (size_t)(n / 4)), 3 * (size_t)(n / 4), 12);
    COUNT(count, n / 4);
}

CALLER(query_closest)
static void closest(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(query_closest, gpuprim_query_closest_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(queries, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    NUMBER(max_distance, 0);
    NUMBER(work_budget, 0);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_points, n, 12);
    OUTPUT(out_signed_distances, n, 4);
    OUTPUT(out_instances, n, 4);
}

CALLER(query_inside)
static void inside(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(query_inside, gpuprim_query_inside_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(queries, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    OUTPUT(out_flags, n, 4);
}

CALLER(query_overlap)
static void overlap(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(query_overlap, gpuprim_query_overlap_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(boxes, bvh_items(op, BOX_ITEMS, n).floats, n, 24);
    COUNT(count, n);
    NUMBER(work_budget, 0);
    NUMBER(capacity, 4 * n);
    OUTPUT(out_offsets, n + 1, 4);
    OUTPUT(out_indices, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(trace)
static void trace_bvh(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(trace, gpuprim_trace_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(rays, unit_floats(op, 8 * (size_t)n), n, sizeof(gpuprim_ray));
    COUNT(count, n);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_instances, n, 4);
    OUTPUT(out_crossings, n, 4);
    NUMBER(mask, 0);
    NUMBER(cull_back_faces, false);
}

const operation_entry bvh_operations[] = {
    ENTRY(bvh_build, TRIANGLE_ITEMS),     ENTRY(bvh_build, BOX_ITEMS),
    ENTRY(bvh_build, INSTANCE_ITEMS),     ENTRY(bvh_thorough_build, TRIANGLE_ITEMS),
    ENTRY(bvh_thorough_build, BOX_ITEMS), ENTRY(bvh_build_in_segments, TRIANGLE_ITEMS),
    ENTRY(bvh_refit, TRIANGLE_ITEMS),     ENTRY(closest, TRIANGLE_ITEMS),
    ENTRY(closest, INSTANCE_ITEMS),       ENTRY(inside, TRIANGLE_ITEMS),
    ENTRY(inside, INSTANCE_ITEMS),        ENTRY(overlap, BOX_ITEMS),
    ENTRY(trace_bvh, INSTANCE_ITEMS),     {0},
};
