#include "gl/staging.h"

#include "gl/current.h"
#include "gl/table.h"

enum {
    SMALLEST = 256,
    CHUNK = 1 << 23 /* the most that a blocking transfer stages at once */
};

typedef struct gp_staging {
    gp_storage storage;
    gp_usage usage;
    gpuprim_ticket ticket; /* 0 when idle */
    GLsync fence;
    uint64_t used;
} gp_staging;

/* Finds or creates an idle buffer of `size` rounded up to a power of two; an upload may also get a
 * larger one. Returns null after reporting an error. */
static gp_staging *acquire(gp_driver *driver, uint64_t size, gp_usage usage) {
    gp_list *list = &driver->stagings;
    uint64_t rounded = SMALLEST;
    while (rounded < size) {
        rounded *= 2;
    }
    gp_staging *stagings = list->items;
    for (uint32_t i = 0; i < list->count && !gp_failed(driver->error); i++) {
        uint64_t room = stagings[i].storage.size;
        bool fits = room == rounded || (room > rounded && usage == GP_FOR_UPLOADS);
        if (stagings[i].ticket == 0 && stagings[i].usage == usage && fits) {
            return &stagings[i];
        }
    }
    gp_storage storage = {.buffer =
                              gp_buffer_allocate(driver, rounded, NULL, usage, "gpuprim staging"),
                          .size = rounded};
    gp_staging *staging =
        !gp_failed(driver->error) ? gp_list_add(driver->error, list, sizeof *staging) : NULL;
    if (staging) {
        *staging = (gp_staging){.storage = storage, .usage = usage};
    } else {
        gp_storage_free(driver, &storage);
    }
    return staging;
}

static uint64_t chunk_of(uint64_t size) {
    return size < CHUNK ? size : CHUNK;
}

void gp_upload(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
               const void *data) {
    const gp_staging *staging = acquire(driver, chunk_of(size), GP_FOR_UPLOADS);
    for (uint64_t done = 0; staging && done < size; done += CHUNK) {
        gp_range part = {staging->storage.buffer, 0, chunk_of(size - done)};
        gp_buffer_write(driver, part.buffer, 0, part.size, (const char *)data + done);
        gp_buffer_copy(driver, part, buffer, offset + done);
    }
}

void gp_staging_reserve(gp_driver *driver, uint64_t size) {
    (void)acquire(driver, chunk_of(size), GP_FOR_DOWNLOADS);
}

void gp_download(gp_driver *driver, uint32_t buffer, uint64_t offset, uint64_t size,
                 void *out_data) {
    const gp_staging *staging = acquire(driver, chunk_of(size), GP_FOR_DOWNLOADS);
    for (uint64_t done = 0; staging && done < size && !gp_failed(driver->error); done += CHUNK) {
        gp_range part = {buffer, offset + done, chunk_of(size - done)};
        gp_buffer_copy(driver, part, staging->storage.buffer, 0);
        gp_buffer_read(driver, staging->storage.buffer, part.size, (char *)out_data + done);
    }
}

gpuprim_ticket gp_download_request(gp_driver *driver, uint32_t buffer, uint64_t offset,
                                   uint64_t size) {
    gp_staging *staging = acquire(driver, size, GP_FOR_DOWNLOADS);
    if (!staging) {
        return 0;
    }
    gp_buffer_copy(driver, (gp_range){buffer, offset, size}, staging->storage.buffer, 0);
    staging->fence = driver->gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!staging->fence) {
        gp_check_no_reset(driver);
        gp_report(driver->error, GPUPRIM_ERROR_MEMORY, "the driver could not create a fence");
        return 0;
    }
    /* After a copy from a buffer, Zink forgets that a kernel read it, and moves the next write
     * ahead of that kernel. It moves nothing across a flush. */
    driver->gl.Flush();
    staging->used = size;
    staging->ticket = ++driver->last_ticket;
    return staging->ticket;
}

static void end_ticket(const gp_driver *driver, gp_staging *staging) {
    driver->gl.DeleteSync(staging->fence);
    staging->fence = NULL;
    staging->ticket = 0;
}

static gp_staging *find_ticket(gp_driver *driver, gpuprim_ticket ticket) {
    gp_staging *stagings = driver->stagings.items;
    for (uint32_t i = 0; i < driver->stagings.count && ticket != 0; i++) {
        if (stagings[i].ticket == ticket) {
            return &stagings[i];
        }
    }
    gp_report(driver->error, GPUPRIM_ERROR_VALUE, "ticket %llu is not in flight",
              (unsigned long long)ticket);
    return NULL;
}

bool gp_download_peek(gp_driver *driver, gpuprim_ticket ticket, void *out_data) {
    const gp_staging *staging = find_ticket(driver, ticket);
    if (!staging) {
        return false;
    }
    GLenum wait = driver->gl.ClientWaitSync(staging->fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0);
    if (wait == GL_WAIT_FAILED) {
        gp_report_reset(driver); /* the fence is valid, so nothing else fails a wait */
    }
    gp_check_no_reset(driver);
    if (wait == GL_TIMEOUT_EXPIRED || gp_failed(driver->error)) {
        return false;
    }
    gp_buffer_read(driver, staging->storage.buffer, staging->used, out_data);
    return !gp_failed(driver->error);
}

bool gp_download_collect(gp_driver *driver, gpuprim_ticket ticket, void *out_data) {
    gp_staging *staging = find_ticket(driver, ticket);
    bool ends = staging && (!out_data || gp_download_peek(driver, ticket, out_data));
    if (ends) {
        end_ticket(driver, staging);
    }
    return ends;
}

void gp_download_drop(gp_driver *driver, gpuprim_ticket ticket) {
    if (ticket != 0) {
        (void)gp_download_collect(driver, ticket, NULL);
    }
}

bool gp_is_staging(const gp_driver *driver, uint32_t buffer) {
    const gp_staging *stagings = driver->stagings.items;
    for (uint32_t i = 0; i < driver->stagings.count; i++) {
        if (stagings[i].storage.buffer == buffer) {
            return true;
        }
    }
    return false;
}

void gp_staging_free(gp_driver *driver, bool in_flight_too) {
    gp_staging *stagings = driver->stagings.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < driver->stagings.count; i++) {
        if (stagings[i].ticket != 0 && in_flight_too) {
            end_ticket(driver, &stagings[i]);
        }
        if (stagings[i].ticket == 0) {
            gp_storage_free(driver, &stagings[i].storage);
        } else {
            stagings[kept++] = stagings[i];
        }
    }
    driver->stagings.count = kept;
}
