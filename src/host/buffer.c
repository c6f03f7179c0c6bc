/* The public buffer helpers. */
#include "gl/memory.h"
#include "gl/staging.h"

#include <stdlib.h>

static void require(gp_call *call, const void *pointer, const char *field) {
    if (!pointer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "%s is null", field);
    }
}

static void check_bytes(gp_call *call, uint32_t buffer, size_t offset, size_t size) {
    uint64_t buffer_size = gp_check_buffer(call, "buffer", buffer);
    if (offset > buffer_size || size > buffer_size - offset) {
        gp_fail(call, GPUPRIM_ERROR_RANGE,
                "size is %llu at offset %llu, but buffer %u has %llu bytes",
                (unsigned long long)size, (unsigned long long)offset, buffer,
                (unsigned long long)buffer_size);
    }
}

/* NVIDIA lets a glBufferSubData of the host's overtake a pending transfer to the buffer, even the
 * data of glBufferData, which then overwrites it. It keeps the order if a read is pending too. */
static void hold_back_later_writes(gp_call *call, uint32_t buffer, size_t offset, size_t size) {
    if (gp_ok(call) && size > 0) {
        gp_buffer_copy(call->gp, (gp_range){buffer, offset, size < 4 ? size : 4},
                       call->gp->control.storage.buffer, sizeof(uint32_t) * GP_CONTROL_SINK);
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
        gp_buffer_allocate(call, desc->size, zeros ? zeros : desc->data, GL_DYNAMIC_COPY,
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
    gp_call *call = gp_begin(gp, "gpuprim_buffer_create", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    require(call, out_buffer, "out_buffer");
    if (out_buffer) {
        *out_buffer = create(call, desc);
    }
    return gp_end(call);
}

void gpuprim_buffer_destroy(gpuprim_context *gp, uint32_t buffer) {
    gp_call *call = buffer != 0 ? gp_begin(gp, "gpuprim_buffer_destroy", gp) : NULL;
    if (!call) {
        return;
    }
    gp_check_owner(call, "buffer", buffer, GP_WRITE);
    if (gp_ok(call)) {
        gp->gl.DeleteBuffers(1, &buffer);
    }
    (void)gp_end(call);
}

gpuprim_status gpuprim_buffer_upload(gpuprim_context *gp, const gpuprim_upload_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_upload", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    gp_check_owner(call, "buffer", desc->buffer, GP_WRITE);
    if (desc->size > 0) {
        require(call, desc->data, "data");
        gp_upload(call, desc->buffer, desc->offset, desc->size, desc->data);
        hold_back_later_writes(call, desc->buffer, desc->offset, desc->size);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download(gpuprim_context *gp, const gpuprim_download_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_download", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    if (desc->size > 0) {
        require(call, desc->out_data, "out_data");
        gp_download(call, desc->buffer, desc->offset, desc->size, desc->out_data);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download_request(gpuprim_context *gp,
                                               const gpuprim_download_desc *desc,
                                               gpuprim_ticket *out_ticket) {
    if (out_ticket) {
        *out_ticket = 0;
    }
    gp_call *call = gp_begin(gp, "gpuprim_buffer_download_request", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    require(call, out_ticket, "out_ticket");
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    if (out_ticket && gp_ok(call)) {
        *out_ticket = gp_download_request(call, desc->buffer, desc->offset, desc->size);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download_collect(gpuprim_context *gp, gpuprim_ticket ticket,
                                               void *out_data) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_download_collect", gp);
    if (!call) {
        return gp_refusal(gp);
    }
    bool ended = gp_download_collect(call, ticket, out_data);
    gpuprim_status status = gp_end(call);
    return status == GPUPRIM_OK && !ended ? GPUPRIM_NOT_READY : status;
}
