/* The buffers and structures of a frame. Each is made when an operation first needs it, and made
 * again after it has been destroyed. */
#include "soak.h"

#include <stdlib.h>

gpuprim_view uploaded(soak *s, const void *data, size_t size) {
    upload *u = s->uploads;
    while (u < s->uploads + s->upload_count && u->data != data) {
        u++;
    }
    if (u == s->uploads + s->upload_count) {
        if (s->upload_count++ == MAX_UPLOADS) {
            abort();
        }
        u->data = data;
    }
    if (u->buffer == 0) {
        const gpuprim_buffer_desc desc = {.size = size, .data = data};
        require(s, gpuprim_buffer_create(s->gp, &desc, &u->buffer));
    }
    return (gpuprim_view){.buffer = u->buffer};
}

static void destroy_buffer(soak *s, uint32_t *buffer) {
    gpuprim_buffer_destroy(s->gp, *buffer);
    *buffer = 0;
}

static gpuprim_view take(soak *s, gpuprim_count words, bool is_set) {
    if (s->current->output_count == MAX_OUTPUTS) {
        abort();
    }
    output *o = &s->current->outputs[s->current->output_count++];
    if (o->buffer == 0 || o->room < words.max) {
        destroy_buffer(s, &o->buffer);
        o->room = words.max;
        const gpuprim_buffer_desc desc = {.size = (size_t)4 * o->room};
        require(s, gpuprim_buffer_create(s->gp, &desc, &o->buffer));
    }
    o->words = words;
    o->is_set = is_set;
    return (gpuprim_view){.buffer = o->buffer};
}

gpuprim_view take_output(soak *s, uint32_t words) {
    return take(s, (gpuprim_count){.max = words}, false);
}

gpuprim_view take_list(soak *s, uint32_t capacity, gpuprim_view length) {
    return take(s, (gpuprim_count){capacity, length.buffer, length.offset}, false);
}

gpuprim_view take_set(soak *s, uint32_t capacity, gpuprim_view length) {
    return take(s, (gpuprim_count){capacity, length.buffer, length.offset}, true);
}

gpuprim_view take_copy(soak *s, gpuprim_view from, uint32_t words) {
    const gpuprim_copy_desc desc = {.records = {from.buffer, from.offset, 0},
                                    .record_size = 4,
                                    .count.max = words,
                                    .out_records = take_output(s, words)};
    called(s, gpuprim_copy(s->gp, &desc));
    return desc.out_records;
}

/* The periods are primes, so that renewals meet each input and each other in every combination.
 * All are due in one early frame, so that a short run has them too. */
static bool is_due(const soak *s, bool all, uint32_t period, uint32_t delay) {
    return all || s->frame == INPUTS + 1 || (s->frame > INPUTS && (s->frame + delay) % period == 0);
}

static void renew_buffers(soak *s, bool all) {
    for (uint32_t i = 0; i < s->step_count * MAX_OUTPUTS; i++) {
        if (is_due(s, all, 211, i)) {
            destroy_buffer(s, &s->steps[i / MAX_OUTPUTS].outputs[i % MAX_OUTPUTS].buffer);
        }
    }
    for (uint32_t i = 0; i < s->upload_count; i++) {
        if (is_due(s, all, 1009, 7 * i)) {
            destroy_buffer(s, &s->uploads[i].buffer);
        }
    }
}

#define RENEW(destroy, object, period, delay)                                                      \
    if (is_due(s, all, period, delay)) {                                                           \
        destroy(s->gp, object);                                                                    \
        (object) = NULL;                                                                           \
    }

void renew_resources(soak *s, bool all) {
    renew_buffers(s, all);
    RENEW(gpuprim_grid_destroy, s->made.grid, 17, 0)
    RENEW(gpuprim_point_tree_destroy, s->made.tree, 19, 0)
    RENEW(gpuprim_bvh_destroy, s->made.mesh, 23, 0)
    RENEW(gpuprim_bvh_destroy, s->made.instances, 29, 0)
    RENEW(gpuprim_bvh_destroy, s->made.pipes, 31, 0)
    RENEW(gpuprim_bvh_destroy, s->made.boxes, 37, 0)
    /* These are renewed seldom, since each takes the CPU as long as many frames do. */
    RENEW(gpuprim_kernel_destroy, s->made.crowding, 4001, 0)
    RENEW(gpuprim_kernel_destroy, s->made.holes, 4003, 2000)
    for (uint32_t i = 0; i < INPUTS; i++) {
        RENEW(gpuprim_ray_tree_destroy, s->made.ray_trees[i], 3001, 1000 * i)
    }
    if (is_due(s, all, 251, 0)) {
        require(s, gpuprim_scratch_release(s->gp));
    }
}
