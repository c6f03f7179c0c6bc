#include "gl/staging.h"

#include "gl/memory.h"

enum {
    SMALLEST = 256,
    CHUNK = 1 << 23 /* the most that a blocking transfer stages at once */
};

typedef struct gp_staging {
    gp_storage storage;
    GLenum usage;
    gpuprim_ticket ticket; /* 0 when idle */
    GLsync fence;
    uint64_t used;
} gp_staging;

/* An idle buffer of the size's power of two, or null after failing the call. An upload may also
 * take a larger one. */
static gp_staging *acquire(gp_call *call, uint64_t size, GLenum usage) {
    gp_list *list = &call->gp->stagings;
    uint64_t rounded = SMALLEST;
    while (rounded < size) {
        rounded *= 2;
    }
    gp_staging *stagings = list->items;
    for (uint32_t i = 0; i < list->count && gp_ok(call); i++) {
        uint64_t room = stagings[i].storage.size;
        bool fits = room == rounded || (room > rounded && usage == GL_STREAM_DRAW);
        if (stagings[i].ticket == 0 && stagings[i].usage == usage && fits) {
            return &stagings[i];
        }
    }
    gp_storage storage = {.buffer =
                              gp_buffer_allocate(call, rounded, NULL, usage, "gpuprim staging"),
                          .size = rounded};
    gp_staging *staging = gp_ok(call) ? gp_list_add(call, list, sizeof *staging) : NULL;
    if (staging) {
        *staging = (gp_staging){.storage = storage, .usage = usage};
    } else {
        gp_storage_free(call->gp, &storage);
    }
    return staging;
}

static uint64_t chunk_of(uint64_t size) {
    return size < CHUNK ? size : CHUNK;
}

void gp_upload(gp_call *call, GLuint buffer, uint64_t offset, uint64_t size, const void *data) {
    const gp_staging *staging = acquire(call, chunk_of(size), GL_STREAM_DRAW);
    for (uint64_t done = 0; staging && done < size; done += CHUNK) {
        gp_range part = {staging->storage.buffer, 0, chunk_of(size - done)};
        gp_buffer_write(call->gp, part.buffer, 0, part.size, (const char *)data + done);
        gp_buffer_copy(call->gp, part, buffer, offset + done);
    }
}

void gp_staging_reserve(gp_call *call, uint64_t size) {
    (void)acquire(call, chunk_of(size), GL_STREAM_READ);
}

void gp_download(gp_call *call, GLuint buffer, uint64_t offset, uint64_t size, void *out_data) {
    const gp_staging *staging = acquire(call, chunk_of(size), GL_STREAM_READ);
    for (uint64_t done = 0; staging && done < size; done += CHUNK) {
        gp_range part = {buffer, offset + done, chunk_of(size - done)};
        gp_buffer_copy(call->gp, part, staging->storage.buffer, 0);
        gp_buffer_read(call->gp, staging->storage.buffer, part.size, (char *)out_data + done);
    }
    gp_check_no_reset(call);
}

gpuprim_ticket gp_download_request(gp_call *call, GLuint buffer, uint64_t offset, uint64_t size) {
    gpuprim_context *gp = call->gp;
    gp_staging *staging = acquire(call, size, GL_STREAM_READ);
    if (!staging) {
        return 0;
    }
    gp_buffer_copy(gp, (gp_range){buffer, offset, size}, staging->storage.buffer, 0);
    staging->fence = gp->gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!staging->fence) {
        gp_check_no_reset(call);
        gp_fail(call, GPUPRIM_ERROR_MEMORY, "the driver could not create a fence");
        return 0;
    }
    staging->used = size;
    staging->ticket = ++gp->last_ticket;
    return staging->ticket;
}

static void end_ticket(const gpuprim_context *gp, gp_staging *staging) {
    gp->gl.DeleteSync(staging->fence);
    staging->fence = NULL;
    staging->ticket = 0;
}

bool gp_download_collect(gp_call *call, gpuprim_ticket ticket, void *out_data) {
    const gpuprim_context *gp = call->gp;
    gp_staging *stagings = gp->stagings.items;
    for (uint32_t i = 0; i < gp->stagings.count && ticket != 0; i++) {
        gp_staging *staging = &stagings[i];
        if (staging->ticket != ticket) {
            continue;
        }
        if (out_data) {
            GLenum wait = gp->gl.ClientWaitSync(staging->fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0);
            if (wait == GL_WAIT_FAILED) {
                gp_fail_after_reset(call); /* the fence is valid, so nothing else fails a wait */
            }
            gp_check_no_reset(call);
            if (wait == GL_TIMEOUT_EXPIRED || !gp_ok(call)) {
                return false;
            }
            gp_buffer_read(gp, staging->storage.buffer, staging->used, out_data);
            gp_check_no_reset(call);
        }
        end_ticket(gp, staging);
        return true;
    }
    gp_fail(call, GPUPRIM_ERROR_VALUE, "ticket %llu is not in flight", (unsigned long long)ticket);
    return false;
}

bool gp_is_staging(const gpuprim_context *gp, GLuint buffer) {
    const gp_staging *stagings = gp->stagings.items;
    for (uint32_t i = 0; i < gp->stagings.count; i++) {
        if (stagings[i].storage.buffer == buffer) {
            return true;
        }
    }
    return false;
}

void gp_staging_free(gpuprim_context *gp, bool in_flight_too) {
    gp_staging *stagings = gp->stagings.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < gp->stagings.count; i++) {
        if (stagings[i].ticket != 0 && in_flight_too) {
            end_ticket(gp, &stagings[i]);
        }
        if (stagings[i].ticket == 0) {
            gp_storage_free(gp, &stagings[i].storage);
        } else {
            stagings[kept++] = stagings[i];
        }
    }
    gp->stagings.count = kept;
}
