/* The public buffer helpers. */
#include "core/memory.h"
#include "core/staging.h"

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

gpuprim_status gpuprim_buffer_create(gpuprim_context *gp, const gpuprim_buffer_desc *desc,
                                     uint32_t *out_buffer) {
    if (out_buffer) {
        *out_buffer = 0;
    }
    gp_call *call = gp_begin(gp, "gpuprim_buffer_create", desc);
    if (!call) {
        return GPUPRIM_ERROR_MISSING;
    }
    require(call, out_buffer, "out_buffer");
    if (out_buffer) {
        *out_buffer = gp_buffer_allocate(call, desc->size, desc->data, GL_DYNAMIC_COPY,
                                         desc->name ? desc->name : "gpuprim buffer");
        if (gp_ok(call) && !desc->data && desc->size > 0) {
            gp_buffer_clear(gp, *out_buffer, desc->size, 0);
        }
    }
    return gp_end(call);
}

void gpuprim_buffer_destroy(gpuprim_context *gp, uint32_t buffer) {
    if (gp) {
        gp_storage_free(gp, &(gp_storage){.buffer = buffer});
    }
}

gpuprim_status gpuprim_buffer_upload(gpuprim_context *gp, const gpuprim_upload_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_upload", desc);
    if (!call) {
        return GPUPRIM_ERROR_MISSING;
    }
    check_bytes(call, desc->buffer, desc->offset, desc->size);
    if (desc->size > 0) {
        require(call, desc->data, "data");
    }
    if (!gp_ok(call) || desc->size == 0) {
        return gp_end(call);
    }
    if (gp_buffer_query(gp, desc->buffer).writable) {
        gp->gl.MemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        gp_buffer_write(gp, desc->buffer, desc->offset, desc->size, desc->data);
    } else {
        gp_upload_staged(call, desc->buffer, desc->offset, desc->size, desc->data);
    }
    return gp_end(call);
}

gpuprim_status gpuprim_buffer_download(gpuprim_context *gp, const gpuprim_download_desc *desc) {
    gp_call *call = gp_begin(gp, "gpuprim_buffer_download", desc);
    if (!call) {
        return GPUPRIM_ERROR_MISSING;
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
        return GPUPRIM_ERROR_MISSING;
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
        return GPUPRIM_ERROR_MISSING;
    }
    bool ended = gp_download_collect(call, ticket, out_data);
    return gp_ok(call) && !ended ? GPUPRIM_NOT_READY : gp_end(call);
}
