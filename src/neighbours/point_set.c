#include "neighbours/point_set.h"

#include "array/array.h"

#include <inttypes.h>
#include <stdio.h>

/* Records that a work group gathers; no run with a box is shorter. */
enum {
    GATHER_TILE = 512
};

/* A search loads up to three records past a range. */
enum {
    SPARE_RECORDS = 3
};

static uint64_t indices_offset(const gp_point_shape *shape) {
    uint64_t records = (uint64_t)shape->point_room + SPARE_RECORDS;
    return GP_HEADER_SIZE + gp_round_up(records * GP_RECORD_SIZE, 256);
}

uint64_t gp_point_table_offset(const gp_point_shape *shape) {
    return indices_offset(shape) + gp_round_up((uint64_t)shape->point_room * 4, 256);
}

void *gp_point_set_create(gp_call *call, size_t size, gp_structure structure, uint32_t dimensions,
                          const char *name) {
    if (dimensions > 3) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "dimensions is %" PRIu32 ", not 1, 2 or 3", dimensions);
    }
    gp_point_set *set = gp_object_create(
        call, size, structure == GP_POINT_TREE ? GPUPRIM_MODULE_POINT_TREE : GPUPRIM_MODULE_GRID);
    if (!set) {
        return NULL;
    }
    set->structure = structure;
    set->dimensions = dimensions ? dimensions : 3;
    const char *kind = structure == GP_POINT_TREE ? "point tree" : "grid";
    (void)snprintf(set->name, sizeof set->name, "%s", name ? name : kind);
    return set;
}

bool gp_point_set_check(gp_call *call, const gpuprim_context *gp, const char *field,
                        const gp_point_set *set) {
    if (!set) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", field);
        return false;
    }
    if (set->object.owner != gp) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s belongs to another gpuprim_context", field);
    }
    return gp_ok(call);
}

void gp_sort_short_keys(gp_call *call, gp_view keys, uint32_t bits, gp_count count,
                        gp_view out_keys, gp_view out_order) {
    const uint32_t digit_bits = 8;
    gp_sort_args args = {.order = {.type = GPUPRIM_U32, .bit_count = bits},
                         .keys = keys,
                         .count = count,
                         .out_keys = out_keys,
                         .out_values = out_order};
    gp_sort(call, &args);
    while (gp_preparing(call) && args.order.bit_count > digit_bits) {
        args.order.bit_count -= digit_bits;
        gp_sort(call, &args);
    }
}

/* As a checked view, so that the caller's own views cannot overlap it unnoticed. */
static gp_view claim_buffer(gp_call *call, const char *field, const gp_point_set *set,
                            unsigned flags) {
    return gp_check_view(call, field, (gpuprim_view){.buffer = set->object.storage.buffer}, 16,
                         (uint32_t)(set->object.storage.size / 16), flags);
}

gp_point_build gp_point_build_begin(gp_call *call, const char *field, gp_point_set *set,
                                    gpuprim_view points, gpuprim_count count) {
    gp_point_build build = {.set = set, .shape = set->planned};
    build.count = gp_check_count(call, "count", count);
    build.points = gp_check_view(call, "points", points, set->dimensions * sizeof(float),
                                 build.count.max, GP_READ);
    claim_buffer(call, field, set, GP_WRITE | GP_REBUILT);
    build.shape.gpu_count = build.count.slot != 0;
    build.shape.max = build.count.max;
    build.shape.point_room = gp_max(build.shape.point_room, build.count.max);
    return build;
}

void gp_point_build_reserve(gp_call *call, gp_point_build *build, uint64_t table_items,
                            size_t table_item_size) {
    gp_storage *storage = &build->set->object.storage;
    uint64_t table = gp_point_table_offset(&build->shape);
    uint64_t size = table + gp_round_up(table_items * table_item_size, 256);
    uint64_t limit = gp_device_of(call)->limits.block_size;
    if (size > limit) {
        gp_fail(call, GPUPRIM_ERROR_LIMIT,
                "\"%s\" needs %" PRIu64 " bytes for count.max %" PRIu32
                ", and a block holds %" PRIu64,
                build->set->name, size, build->shape.point_room, limit);
    }
    if (!gp_ok(call)) {
        return;
    }
    gp_storage_reserve(call, storage, size, build->set->name);
    if (!build->set->planned.valid) {
        const uint32_t empty[GP_HEADER_SIZE / 4] = {[GP_HEADER_TAG] =
                                                        gp_object_tag(build->set->object.module)};
        gp_storage_upload(call, storage, 0, empty, sizeof empty);
    }
    uint32_t max = build->shape.max;
    build->whole = gp_storage_view(call, storage, 0, size / 16, 16);
    build->header = gp_storage_view(call, storage, 0, GP_HEADER_SIZE / 4, 4);
    build->records = gp_storage_view(call, storage, GP_HEADER_SIZE, max, GP_RECORD_SIZE);
    build->indices = gp_storage_view(call, storage, indices_offset(&build->shape), max, 4);
    build->table = gp_storage_view(call, storage, table, table_items, table_item_size);
}

void gp_point_build_gather(gp_call *call, const gp_point_build *build,
                           const gp_point_gather *args) {
    bool tree = build->set->structure == GP_POINT_TREE;
    gp_view points = args->order.buffer ? (gp_view){0} : build->points;
    gp_run(call, &(gp_pass){
                     .name = tree ? "point_tree.gather" : "grid.gather",
                     .shader = "neighbours/point_set_gather.comp",
                     .threads = GATHER_TILE / 2,
                     .tile = GATHER_TILE,
                     .count = build->count,
                     .buffers = {{"points", points, GP_READ},
                                 {"records", args->records, GP_READ | GP_WIDE},
                                 {"order", args->order, GP_READ},
                                 {"out_records", args->out_records, GP_WRITE | GP_WIDE},
                                 {"out_boxes", args->out_boxes, GP_READ_WRITE}},
                     .defines = {{"DIMENSIONS", points.item_size / 4}},
                     .params = {{"RUN_SHIFT", args->run_shift}},
                 });
}

gpuprim_status gp_point_build_end(gp_call *call, const gp_point_build *build) {
    bool preparing = gp_preparing(call);
    gpuprim_status status = gp_end(call);
    if (status == GPUPRIM_OK) {
        build->set->planned = build->shape;
        build->set->planned.valid = true;
        if (!preparing) {
            build->set->built = build->set->planned;
        }
    }
    return status;
}

gp_point_source gp_point_set_read(gp_call *call, const gpuprim_context *gp, const char *field,
                                  const gp_point_set *set) {
    gp_point_source source = {.set = set};
    if (gp_point_set_check(call, gp, field, set)) {
        source.shape = gp_preparing(call) ? set->planned : set->built;
        source.shape.gpu_count |= set->built.gpu_count;
        source.shape.may_have_strays |= set->built.may_have_strays;
        source.most_points = gp_preparing(call) ? source.shape.point_room : source.shape.max;
        if (!source.shape.valid) {
            gp_fail(call, GPUPRIM_ERROR_STATE, "%s has not been built", field);
        }
        source.whole = claim_buffer(call, field, set, GP_READ);
    }
    return source;
}

gp_point_shape gp_point_set_describe(gp_call *call, const gpuprim_context *gp, const char *field,
                                     const gp_point_set *set, gpuprim_point_tree_info *out_info) {
    if (!gp_point_set_check(call, gp, field, set)) {
        return (gp_point_shape){0};
    }
    gp_point_shape shape = set->built.valid && !gp_preparing(call) ? set->built : set->planned;
    if (!shape.valid) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s has not been built", field);
        return shape;
    }
    uint32_t buffer = set->object.storage.buffer;
    *out_info = (gpuprim_point_tree_info){
        .buffer = buffer,
        .size = (size_t)set->object.storage.size,
        .sorted_points = {buffer, GP_HEADER_SIZE, GP_RECORD_SIZE},
        .sorted_indices = {buffer, (size_t)indices_offset(&shape), 4},
    };
    if (shape.max > 0) {
        out_info->count = (gpuprim_count){shape.max, buffer, GP_HEADER_COUNT * sizeof(uint32_t)};
        out_info->finite_count = out_info->count;
        out_info->finite_count.offset = GP_HEADER_FINITE_COUNT * sizeof(uint32_t);
    }
    return shape;
}
