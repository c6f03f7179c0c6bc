/* The public buffer helpers. */
#include "core/context.h"
#include "gl/staging.h"

#include <stdlib.h>

static void check_bytes(gp_call *call, uint32_t buffer, size_t offset, size_t size) {
    uint64_t buffer_size = gp_check_buffer(call, "buffer", buffer);
    if (offset > buffer_size || size > buffer_size - offset) {
        gp_fail(call, GPUPRIM_ERROR_RANGE,
                "size is %llu at offset %llu, but buffer %u has %llu bytes",
                (unsigned long long)size, (unsigned long long)offset, buffer,
                (unsigned long long)buffer_size);
    }
}

/* On NVIDIA, the host's glBufferSubData can overtake a pending transfer to the buffer, even that of
 * glBufferData, and is then overwritten. A pending read keeps them in order, so this adds one. */
static void hold_back_later_writes(gp_call *call, uint32_t buffer, size_t offset, size_t size) {
    if (gp_ok(call) && size > 0) {
        gp_range sink = gp_control_words(call->gp, GP_CONTROL_SINK, 1);
        gp_buffer_copy(call->gp->driver, (gp_range){buffer, offset, size < 4 ? size : 4},
                       sink.buffer, sink.offset);
    }
}

static uint32_t create(gp_call *call, const gpuprim_buffer_desc *desc) {
    bool needs_zeros = !desc->data && desc->size > 0 && desc->size <= PTRDIFF_MAX;
    void *zeros = needs_zeros ? calloc(1, desc->size) : NULL;
    if (needs_zeros && !zeros) {
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "out of host memory for %llu bytes of zeros",
                (unsigned long long)desc->size);
    }
    uint32_t buffer =
        gp_buffer_allocate(call->gp->driver, desc->size, zeros ? zeros : desc->data, GP_FOR_KERNELS,
                           desc->name ? desc->name : "gpuprim buffer");
    free(zeros);
    hold_back_later_writes(call, buffer, 0, desc->size);
    return buffer;
}

gpuprim_status gpuprim_buffer_create(gpuprim_context *gp, const gpuprim_buffer_desc *desc,
                                     uint32_t *out_buffer) {
    if (out_buffer) {
        *out_buffer = 0;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_buffer_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (GP_REQUIRE(call, out_buffer)) {
        *out_buffer = create(call, desc);
    }
    return gp_end(call);
}

/* Lists the buffer as a destroyed object, which the next call with a current GL context frees. */
static void delete_later(gpuprim_context *gp, uint32_t buffer) {
    bool is_hosts = !gp_is_private(gp, buffer) && !gp_object_of(gp, buffer);
    gp_object *object = is_hosts ? gp_object_add(gp, sizeof *object) : NULL;
    if (object) {
        object->storage.buffer = buffer;
        gp_object_mark_destroyed(object);
    }
}

void gpuprim_buffer_destroy(gpuprim_context *gp, uint32_t buffer) {
    const char *name = "gpuprim_buffer_destroy";
    if (!gp || buffer == 0 || gp_refuse_inner_call(gp, name)) {
        return;
    }
    gp_call *call = gp_begin(gp, name);
    if (!call) {
        delete_later(gp, buffer);
        return;
    }
    gp_check_owner(call, "buffer", buffer, GP_WRITE);
    if (gp_ok(call)) {
        gp_buffer_delete(gp->driver, buffer);
    }
    (void)gp_end(call);
}

gpuprim_status gpuprim_buffer_upload(gpuprim_context *gp, const gpuprim_upload_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_buffer_upload", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    gp_check_owner(call, "buffer", desc->buffer, GP_WRITE);
    const void *data = desc->data;
    if (desc->size > 0 && GP_REQUIRE(call, data)) {
        gp_upload(gp->driver, desc->buffer, desc->offset, desc->size, data);
        hold_back_later_writes(call, desc->buffer, desc->offset, desc->size);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download(gpuprim_context *gp, const gpuprim_download_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_buffer_download", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    void *out_data = desc->out_data;
    if (desc->size > 0 && GP_REQUIRE(call, out_data)) {
        gp_download(gp->driver, desc->buffer, desc->offset, desc->size, out_data);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download_request(gpuprim_context *gp,
                                               const gpuprim_download_desc *desc,
                                               gpuprim_ticket *out_ticket) {
    if (out_ticket) {
        *out_ticket = 0;
    }
    gp_call *call = gp_begin_with(gp, "gpuprim_buffer_download_request", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    if (GP_REQUIRE(call, out_ticket) && gp_ok(call)) {
        *out_ticket = gp_download_request(gp->driver, desc->buffer, desc->offset, desc->size);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download_collect(gpuprim_context *gp, gpuprim_ticket ticket,
                                               void *out_data) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_download_collect");
    if (!call) {
        return gp_refusal(gp);
    }
    bool ended = gp_download_collect(gp->driver, ticket, out_data);
    gpuprim_status status = gp_end(call);
    return status == GPUPRIM_OK && !ended ? GPUPRIM_NOT_READY : status;
}
