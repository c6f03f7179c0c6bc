/* Memory that can be lost. NVIDIA's driver has been seen to take away all the pages of a sparse
 * buffer, with no error; writes then vanish, and reads give zeros. So each sparse buffer holds a
 * tag. A call checks the tag after its other passes, and so notices a loss at any earlier time. */
#include "core/context.h"

enum {
    COPY_TAG = 0x7F9B1C00,
    COPY_START = 256 /* bytes; the tag comes first */
};

static void look_for_tag(gp_call *call, gp_view word, uint32_t tag, gp_count count,
                         gp_view out_count) {
    GP_RUN(call, core_check_tag, .name = "check_tag", .threads = 1, .tagged = word, .tag = tag,
           .items = count, .out_count = out_count);
}

/* ---- The copy ---- */

static gp_view tag_of_copy(gp_call *call) {
    return gp_packed_view(call, GP_SPARSE_BUFFER, 0, 1, 4);
}

gp_view gp_copy_to_sparse(gp_call *call, gp_view view, gp_count count, gp_count reads,
                          float items_a_read) {
    gp_view copy = gp_packed_view(call, GP_SPARSE_BUFFER, COPY_START, count.max, view.item_size);
    uint64_t end = COPY_START + (uint64_t)copy.items * copy.item_size;
    call->sparse_peak = end > call->sparse_peak ? end : call->sparse_peak;
    const gp_count copied = gp_take_latch(call, count.max);
    GP_RUN(call, core_start_copy, .name = "start_copy", .threads = 1, .out_tag = tag_of_copy(call),
           .tag = COPY_TAG, .latch = copied.latch, .items_a_read = items_a_read, .items = count,
           .reads = reads);
    gp_size_dispatches(call, copied);
    gp_copy(call, view, copy, copied);
    return copy;
}

gp_count gp_if_copy_lost(gp_call *call, gp_count count) {
    gp_view word = gp_scratch(call, 1, 4);
    look_for_tag(call, tag_of_copy(call), COPY_TAG, count, word);
    return gp_latch_count(call, word, count.max);
}

/* ---- Structures ---- */

void gp_watch(gp_call *call, const gp_object *object) {
    if (!object || object->tag == 0) {
        return;
    }
    const gp_object **watched = call->watched.items;
    for (uint32_t i = 0; i < call->watched.count; i++) {
        if (watched[i] == object) {
            return;
        }
    }
    watched = gp_list_add(&call->gp->error, &call->watched, sizeof(const gp_object *));
    if (watched) {
        *watched = object;
    }
}

void gp_check_watched(gp_call *call) {
    const gp_object *const *watched = call->watched.items;
    for (uint32_t i = 0; i < call->watched.count && gp_ok(call); i++) {
        const gp_object *object = watched[i];
        gp_view word =
            gp_packed_view(call, object->storage.buffer, UINT64_C(4) * object->tag_word, 1, 4);
        look_for_tag(call, word, object->tag, gp_exactly(0), (gp_view){0});
    }
    call->watched.count = 0;
}

void gp_note_faults(gpuprim_context *gp, uint32_t faults) {
    gp->known_faults |= faults;
    if (faults & GPUPRIM_FAULT_MEMORY_LOST) {
        gp->device.tuning.sparse_above = 0;
        gp->device.tuning.copied_reads_from = 0;
    }
}
