#include "geometry/structure.h"

#include "core/context.h"

#include <stdio.h>

void *gp_structure_create(gp_call *call, size_t size, gpuprim_module module, const char *name) {
    gp_structure *structure = gp_object_create(call, size);
    if (structure) {
        structure->module = module;
        (void)snprintf(structure->name, sizeof structure->name, "%s", name);
    }
    return structure;
}

bool gp_check_structure(gp_call *call, const char *field, const void *handle) {
    const gp_structure *structure = handle;
    if (!structure) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", field);
    } else if (structure->object.owner != call->gp) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s belongs to another context", field);
    }
    return gp_ok(call);
}

const gp_structure *gp_structure_of(const gpuprim_context *gp, uint32_t buffer) {
    return (const gp_structure *)gp_object_of(gp, buffer); /* only structures have storage */
}

gp_view gp_structure_claim(gp_call *call, const char *field, const gp_structure *structure,
                           unsigned access) {
    return gp_check_view(call, field, (gpuprim_view){.buffer = structure->object.storage.buffer},
                         16, (uint32_t)(structure->object.storage.size / 16), access | GP_REBUILT);
}

void gp_structure_reserve(gp_call *call, gp_structure *structure, uint64_t size) {
    gp_storage_reserve(call->gp->driver, &structure->object.storage, size, structure->name);
}

void gp_structure_reserve_sparse(gp_call *call, gp_structure *structure, uint64_t size,
                                 uint32_t tag_word) {
    gp_driver *driver = call->gp->driver;
    gp_object *object = &structure->object;
    const uint32_t sparse_above = gp_device_of(call)->tuning.sparse_above;
    const uint64_t kept = object->storage.size;
    if (size <= kept && !(object->storage.sparse && sparse_above == 0)) {
        return;
    }
    size = size > kept ? size : kept;
    gp_storage next = sparse_above != 0 && size > sparse_above
                          ? gp_storage_allocate_sparse(driver, size, structure->name)
                          : gp_storage_allocate(driver, size, structure->name);
    if (next.buffer != 0) {
        gp_storage_replace(driver, &object->storage, next, kept);
    }
    if (next.sparse) {
        object->tag = GP_TAG_OF(structure->module);
        object->tag_word = tag_word;
        gp_watch(call, object);
    }
}

void gp_structure_write(gp_call *call, const gp_structure *structure, const void *data,
                        size_t size) {
    if (gp_ok(call)) {
        gp_buffer_write(call->gp->driver, structure->object.storage.buffer, 0, size, data);
    }
}

void gp_structure_copy_in(gp_call *call, const gp_structure *structure, gp_range from,
                          uint64_t offset) {
    if (gp_ok(call) && from.size != 0) {
        gp_buffer_copy(call->gp->driver, from, structure->object.storage.buffer, offset);
    }
}

gp_shape gp_begin_build(const gp_structure *structure, gp_count count) {
    return (gp_shape){.valid = true,
                      .gpu_count = count.latch != 0,
                      .max = count.max,
                      .room = gp_max(structure->planned.room, count.max),
                      .most = count.max,
                      .table_room = structure->planned.table_room,
                      .segment_room = structure->planned.segment_room};
}

void gp_commit_build(gp_call *call, gp_object *structure) {
    gp_structure *s = (gp_structure *)structure;
    s->planned = s->listed;
    s->planned.serial = ++call->gp->build_count;
    s->built = call->gp->preparing ? s->built : s->planned;
}

static gp_shape checked(gp_call *call, const char *field, gp_shape shape) {
    if (!shape.valid) {
        gp_fail(call, GPUPRIM_ERROR_STATE, "%s has not been built", field);
    }
    return shape;
}

/* A query in prepare mode must get ready for three builds: the last one listed, the one that is in
 * the buffer, and the largest so far. */
gp_shape gp_shape_to_query(gp_call *call, const char *field, const gp_structure *structure,
                           uint32_t traits) {
    const gp_shape *built = &structure->built;
    if (!call->gp->preparing) {
        return checked(call, field, *built);
    }
    gp_shape shape = structure->planned;
    shape.gpu_count |= built->gpu_count;
    shape.most = shape.room;
    if ((built->traits & traits & ~shape.traits) &&
        (!(shape.traits & traits) || gp_foresees(call, shape.serial))) {
        shape.traits = built->traits;
    }
    return checked(call, field, shape);
}

gp_shape gp_shape_to_reuse(gp_call *call, const char *field, const gp_structure *structure) {
    return checked(call, field, call->gp->preparing ? structure->planned : structure->built);
}

gp_shape gp_shape_to_describe(gp_call *call, const char *field, const gp_structure *structure) {
    bool built = structure->built.valid && !call->gp->preparing;
    return checked(call, field, built ? structure->built : structure->planned);
}
