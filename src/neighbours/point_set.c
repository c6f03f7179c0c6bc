#include "neighbours/point_set.h"

#include <inttypes.h>

/* A search may load up to three records past the end of a range. */
enum {
    SPARE_RECORDS = 3
};

uint64_t gp_point_records_end(const gp_shape *shape) {
    uint64_t records = (uint64_t)shape->room + SPARE_RECORDS;
    return GP_HEADER_SIZE + gp_round_up(records * GP_RECORD_SIZE, 256);
}

uint64_t gp_point_table_offset(const gp_shape *shape) {
    return gp_point_records_end(shape) + gp_round_up((uint64_t)shape->room * 4, 256);
}

void *gp_point_set_create(gp_call *call, size_t size, uint32_t kind, uint32_t dimensions,
                          const char *name) {
    if (dimensions > 3) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "dimensions is %" PRIu32 ", not 1, 2 or 3", dimensions);
    }
    gpuprim_module module = kind == GP_POINT_TREE ? GPUPRIM_MODULE_POINT_TREE : GPUPRIM_MODULE_GRID;
    gp_point_set *set = gp_structure_create(call, size, module, name);
    if (set) {
        set->kind = kind;
        set->dimensions = dimensions ? dimensions : 3;
    }
    return set;
}

gp_point_build gp_point_build_begin(gp_call *call, const char *field, gp_point_set *set,
                                    gpuprim_view points, gpuprim_count count) {
    gp_point_build build = {.set = set};
    build.count = gp_check_count(call, "count", count);
    build.points = gp_check_view(call, "points", points, set->dimensions * sizeof(float),
                                 build.count.max, GP_READ);
    gp_structure_claim(call, field, &set->base, GP_WRITE);
    build.shape = gp_begin_build(&set->base, build.count);
    build.shape.traits = GP_PLAIN;
    return build;
}

void gp_point_build_reserve(gp_call *call, gp_point_build *build, uint64_t table_items,
                            size_t table_item_size) {
    gp_structure *base = &build->set->base;
    uint64_t table = gp_point_table_offset(&build->shape);
    uint64_t size = table + gp_round_up(table_items * table_item_size, 256);
    uint64_t limit = gp_device_of(call)->limits.block_size;
    if (size > limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "\"%s\" needs %" PRIu64 " bytes for count.max %" PRIu32
                ", and a block holds %" PRIu64,
                base->name, size, build->shape.room, limit);
    }
    if (!gp_ok(call)) {
        return;
    }
    gp_structure_reserve(call, base, size);
    if (!base->planned.valid) {
        const uint32_t empty[GP_HEADER_WORDS] = {[GP_HEADER_TAG] = GP_TAG_OF(base->module)};
        gp_structure_write(call, base, empty, sizeof empty);
    }
    uint32_t buffer = base->object.storage.buffer;
    uint32_t max = build->shape.max;
    build->whole = gp_packed_view(call, buffer, 0, size / 16, 16);
    build->header = gp_packed_view(call, buffer, 0, GP_HEADER_WORDS, 4);
    build->records = gp_packed_view(call, buffer, GP_HEADER_SIZE, max, GP_RECORD_SIZE);
    build->indices = gp_packed_view(call, buffer, gp_point_records_end(&build->shape), max, 4);
    build->table = gp_packed_view(call, buffer, table, table_items, table_item_size);
}

void gp_point_build_gather(gp_call *call, const gp_point_build *build,
                           gp_neighbours_point_set_gather_pass pass) {
    pass.name = build->set->kind == GP_POINT_TREE ? "point_tree.gather" : "grid.gather";
    /* A run of records that gets a box is never shorter than a tile. */
    pass.tile = 2 * gp_device_of(call)->tuning.group_threads;
    pass.count = build->count;
    pass.points = pass.order.buffer ? (gp_view){0} : build->points;
    pass.DIMENSIONS = pass.points.item_size / 4;
    gp_run(call, &pass.pass);
}

void gp_point_build_end(gp_call *call, const gp_point_build *build) {
    build->set->base.listed = build->shape;
    gp_on_success(call, gp_commit_build, &build->set->base.object);
}

gp_point_source gp_point_set_read(gp_call *call, const char *field, const void *handle) {
    gp_point_source source = {.set = handle};
    if (gp_check_structure(call, field, handle)) {
        source.shape = gp_shape_to_query(call, field, &source.set->base, UINT32_MAX);
        source.whole = gp_structure_claim(call, field, &source.set->base, GP_READ);
    }
    return source;
}

gp_view gp_point_source_records(gp_call *call, const gp_point_source *source) {
    return gp_packed_view(call, source->whole.buffer, GP_HEADER_SIZE, source->shape.most,
                          GP_RECORD_SIZE);
}

gp_view gp_point_source_indices(gp_call *call, const gp_point_source *source) {
    return gp_packed_view(call, source->whole.buffer, gp_point_records_end(&source->shape),
                          source->shape.most, 4);
}

gp_count gp_point_source_finite_count(gp_call *call, const gp_point_source *source) {
    uint64_t offset = GP_HEADER_FINITE_COUNT * sizeof(uint32_t);
    return gp_latch_count(call, gp_packed_view(call, source->whole.buffer, offset, 1, 4),
                          source->shape.most);
}

gp_shape gp_point_set_describe(gp_call *call, const char *field, const void *handle,
                               gpuprim_point_tree_info *out_info) {
    if (!gp_check_structure(call, field, handle)) {
        return (gp_shape){0};
    }
    const gp_point_set *set = handle;
    gp_shape shape = gp_shape_to_describe(call, field, &set->base);
    uint32_t buffer = set->base.object.storage.buffer;
    *out_info = (gpuprim_point_tree_info){
        .buffer = buffer,
        .size = (size_t)set->base.object.storage.size,
        .sorted_points = {buffer, GP_HEADER_SIZE, GP_RECORD_SIZE},
        .sorted_indices = {buffer, (size_t)gp_point_records_end(&shape), 4},
    };
    if (shape.max > 0) {
        out_info->count = (gpuprim_count){shape.max, buffer, GP_HEADER_COUNT * sizeof(uint32_t)};
        out_info->finite_count = out_info->count;
        out_info->finite_count.offset = GP_HEADER_FINITE_COUNT * sizeof(uint32_t);
    }
    return shape;
}
