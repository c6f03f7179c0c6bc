/* Traces a batch of rays, sorting them first where that pays. */
#include "bvh/bvh.h"
#include "geometry/batch.h"
#include "shaders/modules/ray_tree.h"

enum {
    KEY_BITS = 16 /* a third sort pass would cost as much as the finer order gains */
};

/* A BVH or a ray tree. */
typedef struct scene {
    gp_view whole;
    uint32_t bvh_kind; /* 0 for a ray tree */
    gp_rays_start_part bounds;
} scene;

/* The name of a field that is set and that a ray tree cannot honour, or null. */
static const char *field_for_a_bvh(const gpuprim_trace_desc *desc) {
    return desc->out_instances.buffer   ? "out_instances"
           : desc->out_crossings.buffer ? "out_crossings"
           : desc->cull_back_faces      ? "cull_back_faces"
                                        : NULL;
}

static scene check_scene(gp_call *call, const gpuprim_trace_desc *desc) {
    if (desc->tree && desc->bvh) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "tree and bvh are both set");
    } else if (desc->bvh) {
        gp_bvh_source source = gp_bvh_read(call, desc->bvh, GP_BVH_TRIANGLES | GP_BVH_INSTANCES);
        return (scene){source.whole,
                       source.shape.traits,
                       {.low_word = GP_BVH_HEADER_BOUNDS, .high_word = GP_BVH_HEADER_BOUNDS + 3}};
    } else if (!desc->tree) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "tree is null, and so is bvh");
    } else if (field_for_a_bvh(desc)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s needs a bvh, not a tree", field_for_a_bvh(desc));
    } else if (gp_check_structure(call, "tree", desc->tree)) {
        return (scene){gp_structure_claim(call, "tree", (const gp_structure *)desc->tree, GP_READ),
                       0,
                       {.low_word = GP_RAY_HEADER_MIN, .high_word = GP_RAY_HEADER_MAX}};
    }
    return (scene){0};
}

/* If the rays' stride is a multiple of 16, kernels read them as quads instead of as `queries`. */
static gp_rays_rays_part take_as_quads(gp_batch *batch) {
    const gp_view rays = batch->part.queries;
    if (rays.stride % 16 != 0) {
        return (gp_rays_rays_part){0};
    }
    batch->part.queries = (gp_view){0};
    return (gp_rays_rays_part){.ray_quads = gp_as_items_of(rays, 16),
                               .quads_per_ray = rays.stride / 16};
}

/* Only the GPU can tell whether sorting will pay. If it will not, the sort's GPU count is 0. */
static void order_rays(gp_call *call, const scene *s, gp_batch *batch, gp_rays_rays_part rays) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const uint32_t least_size =
        s->bvh_kind != 0 ? tuning->ordered_rays_bvh_size : tuning->ordered_rays_tree_size;
    if (batch->count.max < tuning->ordered_rays_from || s->whole.items < least_size / 16) {
        return;
    }
    const gp_view word = gp_scratch(call, 1, 4), cube = gp_scratch(call, 1, 16);
    GP_RUN(call, rays_survey, .name = "trace.survey", .threads = 128, .out_count = word,
           .out_cube = cube, .ray_count = batch->count, .fewest_rays = tuning->ordered_rays_from,
           .bvh_rows = s->bvh_kind != 0 ? s->whole.items : 0, .batch = batch->part, .rays = rays,
           .start = s->bounds);
    const gp_count count = gp_latch_count(call, word, batch->count.max);
    const gp_geometry_order_keys_part keys = gp_take_order_keys(call, batch, KEY_BITS);
    GP_RUN(call, rays_keys, .name = "trace.keys", .count = count, .cube = cube, .order_keys = keys,
           .batch = batch->part, .rays = rays, .start = s->bounds);
    gp_sort_batch(call, batch, keys, count, (gp_view){0});
}

/* On the tuned path a thread takes several rays, once there are enough to fill the GPU. */
static uint32_t max_groups(const gp_device *device, const gp_batch *batch) {
    uint32_t to_fill = device->tuning.resident_groups * 256 / batch->threads;
    uint32_t to_cover =
        gp_ceil_div(batch->count.max, batch->threads * device->tuning.rays_per_thread);
    return device->tuned ? gp_max(to_fill, to_cover) : 0;
}

static void trace(gp_call *call, const gpuprim_trace_desc *desc) {
    const scene s = check_scene(call, desc);
    gp_batch batch =
        gp_check_batch(call, s.whole, "rays", desc->rays, sizeof(gpuprim_ray), desc->count, 0);
    gp_rays_hits_part hits = {.ANY_HIT = desc->any_hit};
    gp_view instances = {0}, crossings = {0};
    hits.out_hits =
        gp_check_each(call, &batch, "out_hits", desc->out_hits, sizeof(gpuprim_hit), GP_OUTPUT);
    hits.out_flags = gp_check_each(call, &batch, "out_flags", desc->out_flags, 4, GP_OUTPUT);
    if (desc->bvh) {
        instances = gp_check_each(call, &batch, "out_instances", desc->out_instances, 4, GP_OUTPUT);
        crossings = gp_check_each(call, &batch, "out_crossings", desc->out_crossings, 4, GP_OUTPUT);
    }
    gp_require_an_output(call);

    const gp_device *device = gp_device_of(call);
    const gp_rays_rays_part rays = take_as_quads(&batch);
    order_rays(call, &s, &batch, rays);
    if (s.bvh_kind == GP_BVH_INSTANCES && device->tuned) {
        /* One team per group: in larger ones, NVIDIA fetches a node in pieces to save registers. */
        batch.threads = gp_max(device->lanes, 32);
    }
    const char *name = desc->any_hit ? "trace.any" : "trace.closest";
    if (desc->bvh) {
        GP_RUN_BATCH(call, &batch, rays_trace_bvh, .name = name,
                     .max_groups = max_groups(device, &batch), .KIND = s.bvh_kind,
                     .CULLS = desc->cull_back_faces, .ray_mask = desc->mask,
                     .out_instances = instances, .out_crossings = crossings, .rays = rays,
                     .hits = hits, .supply.rays_taken = gp_zeroed(call, 1));
    } else {
        GP_RUN_BATCH(call, &batch, rays_trace_tree, .name = name,
                     .max_groups = max_groups(device, &batch), .rays = rays, .hits = hits,
                     .supply.rays_taken = gp_zeroed(call, 1));
    }
}

GP_OPERATION(gpuprim_trace, gpuprim_trace_desc, trace)
