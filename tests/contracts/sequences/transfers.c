/* The buffer helpers: creation, uploads, downloads and destruction. */
#include "operations.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_DOWNLOADS = 64,
    LARGE_UPLOAD = 1 << 14 /* words; a driver may send this much by another route */
};

typedef struct download {
    gpuprim_download_desc desc;
    uint32_t number; /* of the buffer, which may be gone */
    uint64_t call;
    uint8_t *expected;
    gpuprim_ticket ticket;
    bool ended; /* it stays listed, so that the GPU's timing does not change the sequence */
} download;

typedef struct transfers {
    download downloads[MAX_DOWNLOADS];
    uint32_t count;
} transfers;

void transfers_create(sequence *s) {
    s->transfers = checked(calloc(1, sizeof *s->transfers));
}

void transfers_destroy(sequence *s) {
    free(s->transfers);
}

/* ---- Writing ---- */

void fill_with_junk(sequence *s, buffer *b) {
    for (uint32_t i = 0; i < b->size; i++) {
        b->words[i] = rng_u32(&s->random);
    }
}

static void create(sequence *s, buffer *b, const void *data) {
    const gpuprim_buffer_desc desc = {.size = (size_t)4 * b->size, .data = data};
    called(s, gpuprim_buffer_create(s->gp, &desc, &b->name), "gpuprim_buffer_create b%u size=%zu%s",
           b->number, desc.size, data ? "" : " with no data");
}

void upload_bytes(sequence *s, const buffer *b, size_t offset, size_t size) {
    /* The data is spoilt after the call, as the host is free to do. */
    void *data = memcpy(borrow(s, size, 1), (const uint8_t *)b->words + offset, size);
    const gpuprim_upload_desc desc = {b->name, offset, size, data};
    called(s, gpuprim_buffer_upload(s->gp, &desc), "gpuprim_buffer_upload b%u+%zu size=%zu",
           b->number, offset, size);
    memset(data, 0xA5, size);
}

void create_buffer(sequence *s, buffer *b) {
    if (!one_in(s, 3)) {
        create(s, b, b->words);
        return;
    }
    create(s, b, NULL);
    uint32_t first = 0;
    uint32_t end = b->size;
    while (first < end && b->words[first] == 0) {
        first++;
    }
    while (first < end && b->words[end - 1] == 0) {
        end--;
    }
    if (first < end) {
        upload_bytes(s, b, (size_t)4 * first, (size_t)4 * (end - first));
    }
}

void run_create_then_upload(sequence *s) {
    const uint32_t items = LARGE_UPLOAD + (one_in(s, 4) ? 0 : some_size(s, most_items(s, 1)));
    const uint32_t margin = one_in(s, 2) ? 0 : below(s, 1000);
    buffer *b = model_add(s, items + 2 * margin);
    create(s, b, NULL);
    array a = whole(b);
    a.first = margin;
    a.items = items;
    uint32_t *words = borrow_words(s, items);
    any_words().make(&s->random, words, items, NULL);
    write_items(a, items, words);
    upload_bytes(s, b, (size_t)4 * margin, (size_t)4 * items);
    store(s, a, items, words);
}

typedef struct byte_range {
    buffer *home;
    size_t offset, size;
} byte_range;

/* Bytes that the model knows, most often around a recent result. */
static byte_range some_bytes(sequence *s) {
    const model *m = s->model;
    for (uint32_t i = m->result_count; i-- > 0;) {
        const array recent = m->results[i].array;
        const array span = one_in(s, 4) ? whole(recent.home) : span_of(recent);
        if (span.items > 0 && one_in(s, 2) && !has_mark(span, OPEN)) {
            const uint32_t skipped = one_in(s, 2) ? 0 : below(s, 4 * span.items);
            const uint32_t rest = 4 * span.items - skipped;
            return (byte_range){span.home, (size_t)4 * span.first + skipped,
                                one_in(s, 2) ? rest : 1 + below(s, rest)};
        }
    }
    buffer *b = model_add(s, 1 + below(s, 1000));
    fill_with_junk(s, b);
    create_buffer(s, b);
    return (byte_range){b, 0, (size_t)4 * b->size};
}

void run_upload(sequence *s) {
    const byte_range range = some_bytes(s);
    uint8_t *bytes = (uint8_t *)range.home->words + range.offset;
    for (size_t i = 0; i < range.size; i++) {
        bytes[i] = (uint8_t)rng_u32(&s->random);
    }
    upload_bytes(s, range.home, range.offset, range.size);
}

/* ---- Reading ---- */

static download plan_download(const sequence *s, byte_range range) {
    const uint8_t *bytes = (const uint8_t *)range.home->words + range.offset;
    return (download){
        .desc = {range.home->name, range.offset, range.size, checked(calloc(range.size, 1))},
        .number = range.home->number,
        .call = s->calls + 1,
        .expected = memcpy(checked(malloc(range.size)), bytes, range.size)};
}

static void free_download(download *d) {
    free(d->desc.out_data);
    free(d->expected);
}

static void check_download(sequence *s, const download *d) {
    const uint8_t *actual = d->desc.out_data;
    for (size_t i = 0; i < d->desc.size; i++) {
        if (actual[i] != d->expected[i]) {
            wrong(s, "call %" PRIu64 " downloaded 0x%02X, not 0x%02X, from b%u+%zu", d->call,
                  actual[i], d->expected[i], d->number, d->desc.offset + i);
            return;
        }
    }
}

void run_download(sequence *s) {
    download d = plan_download(s, some_bytes(s));
    called(s, gpuprim_buffer_download(s->gp, &d.desc), "gpuprim_buffer_download b%u+%zu size=%zu",
           d.number, d.desc.offset, d.desc.size);
    check_download(s, &d);
    free_download(&d);
}

static void request(sequence *s, byte_range range) {
    transfers *t = s->transfers;
    if (t->count < MAX_DOWNLOADS) {
        download *d = &t->downloads[t->count++];
        *d = plan_download(s, range);
        called(s, gpuprim_buffer_download_request(s->gp, &d->desc, &d->ticket),
               "gpuprim_buffer_download_request b%u+%zu size=%zu", d->number, range.offset,
               range.size);
    }
}

void run_download_request(sequence *s) {
    request(s, some_bytes(s));
}

/* Collects a download. Returns GPUPRIM_OK if the status is one that the ticket's state allows. */
static gpuprim_status collect(sequence *s, download *d, bool wanted) {
    const gpuprim_status status =
        gpuprim_buffer_download_collect(s->gp, d->ticket, wanted ? d->desc.out_data : NULL);
    if (d->ended) {
        if (status != GPUPRIM_ERROR_VALUE) {
            wrong(s, "the ticket of call %" PRIu64 " outlived its end", d->call);
        }
        return GPUPRIM_OK;
    }
    d->ended = status == GPUPRIM_OK;
    if (d->ended && wanted) {
        check_download(s, d);
    }
    return status == GPUPRIM_NOT_READY && wanted ? GPUPRIM_OK : status;
}

void run_download_collect(sequence *s) {
    transfers *t = s->transfers;
    if (t->count == 0) {
        run_download_request(s);
    }
    download *d = &t->downloads[below(s, t->count)];
    const bool wanted = !one_in(s, 6);
    called(s, collect(s, d, wanted), "gpuprim_buffer_download_collect of call %" PRIu64 "%s",
           d->call, wanted ? "" : " with no out_data");
}

void finish_downloads(sequence *s, bool all) {
    transfers *t = s->transfers;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < t->count; i++) {
        download *d = &t->downloads[i];
        if (!all && one_in(s, 4)) {
            t->downloads[kept++] = *d;
            continue;
        }
        while (!d->ended) {
            require(s, collect(s, d, true));
        }
        free_download(d);
    }
    t->count = kept;
}

/* ---- Destroying ---- */

void destroy_buffer(sequence *s, buffer *b) {
    gpuprim_buffer_destroy(s->gp, b->name);
    called(s, GPUPRIM_OK, "gpuprim_buffer_destroy b%u", b->number);
    model_remove(s, b);
}

/* Destroys a buffer that calls in flight use. A download first keeps their results checkable. */
void run_buffer_destroy(sequence *s) {
    buffer *b = some_bytes(s).home;
    if (has_mark(whole(b), OPEN)) {
        b = model_add(s, 1 + below(s, 1000));
        create_buffer(s, b);
    } else if (has_mark(whole(b), UNCHECKED)) {
        request(s, (byte_range){b, 0, (size_t)4 * b->size});
    }
    destroy_buffer(s, b);
}
