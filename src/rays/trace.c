/* Traces a buffer of rays, in a better order than their own where that pays. */
#include "array/array.h"
#include "geometry/structure.h"
#include "geometry/window.h"

enum {
    KEY_BITS = 16 /* a third pass of the sort costs as much as the finer order gains */
};

/* The permutation to trace in. Its count is 0 if the rays' own order will do. */
typedef struct ray_order {
    gp_view indices;
    gp_count count;
} ray_order;

/* Runs a pass with what shaders/rays/rays.glsl needs. */
static void run_on_rays(gp_call *call, gp_view rays, gp_pass *pass) {
    bool quads = rays.stride % 16 == 0;
    gp_add_define(pass, "RAY_QUADS", quads);
    gp_add_param(pass, "quads_per_ray", rays.stride / 16);
    if (quads) {
        rays.items = (rays.items - 1) * (rays.stride / 16) + 2;
        rays.item_size = rays.stride = 16;
    }
    gp_add_buffer(pass, "rays", rays, quads ? GP_READ | GP_WIDE : GP_READ);
    gp_run(call, pass);
}

/* Only the GPU knows whether a sort will pay, so the sort follows a count that may be 0. */
static ray_order order_rays(gp_call *call, gp_view tree, gp_view rays, gp_count count,
                            uint64_t output_size) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    gp_view word = gp_scratch(call, 1, 4);
    if (count.max < tuning->ordered_rays_from ||
        tree.items < tuning->ordered_rays_tree_size / tree.item_size) {
        return (ray_order){.indices = word};
    }
    run_on_rays(call, rays,
                &(gp_pass){.name = "trace.survey",
                           .shader = "rays/order.comp",
                           .threads = 128,
                           .buffers = {{"tree", tree, GP_READ}, {"out_words", word, GP_WRITE}},
                           .defines = {{"SURVEY", 1}},
                           .params = {{"ray_max", count.max},
                                      {"ray_latch", count.latch},
                                      {"fewest_rays", tuning->ordered_rays_from}}});
    ray_order order = {gp_scratch(call, count.max, 4), gp_latch_count(call, word, count.max)};
    gp_view keys = gp_scratch(call, count.max, 4);
    gp_windows windows = gp_choose_windows(call, count.max, gp_span(rays) + output_size);
    run_on_rays(
        call, rays,
        &(gp_pass){.name = "trace.keys",
                   .shader = "rays/order.comp",
                   .count = order.count,
                   .buffers = {{"tree", tree, GP_READ}, {"out_words", keys, GP_WRITE}},
                   .defines = {{"SURVEY", 0}},
                   .params = {{"place_bits", KEY_BITS - windows.bits}, {"window", windows.items}}});
    gp_sort(call, &(gp_sort_args){.order = {.type = GPUPRIM_U32, .bit_count = KEY_BITS},
                                  .keys = keys,
                                  .count = order.count,
                                  .out_values = order.indices});
    return order;
}

/* On the tuned path a thread takes several rays, once there are enough to fill the GPU. */
static uint32_t max_groups(const gp_device *device, uint32_t rays) {
    const gp_tuning *tuning = &device->tuning;
    uint32_t to_fill = tuning->resident_groups * 256 / tuning->ray_threads;
    uint32_t to_cover = gp_ceil_div(rays, tuning->ray_threads * tuning->rays_per_thread);
    return device->tuned ? gp_max(to_fill, to_cover) : 0;
}

gpuprim_status gpuprim_trace(gpuprim_context *gp, const gpuprim_trace_desc *desc) {
    gp_call *call = GP_BEGIN(gp, "gpuprim_trace", &desc);
    if (!call) {
        return gp_refusal(gp);
    }
    if (!gp_check_structure(call, "tree", desc->tree)) {
        return gp_end(call);
    }
    gp_view tree = gp_structure_claim(call, "tree", (const gp_structure *)desc->tree, GP_READ);
    gp_count n = gp_check_count(call, "count", desc->count);
    gp_view rays = gp_check_view(call, "rays", desc->rays, sizeof(gpuprim_ray), n.max, GP_READ);
    gp_view hits = gp_check_view(call, "out_hits", desc->out_hits, sizeof(gpuprim_hit), n.max,
                                 GP_WRITE | GP_OPTIONAL);
    gp_view flags = gp_check_view(call, "out_flags", desc->out_flags, sizeof(uint32_t), n.max,
                                  GP_WRITE | GP_OPTIONAL);
    if (!desc->out_hits.buffer && !desc->out_flags.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_hits and out_flags are both absent");
    }
    if (!gp_ok(call) || n.max == 0) {
        return gp_end(call);
    }

    const gp_device *device = gp_device_of(call);
    ray_order order = order_rays(call, tree, rays, n, gp_span(hits) + gp_span(flags));
    run_on_rays(call, rays,
                &(gp_pass){.name = desc->any_hit ? "trace.any" : "trace.closest",
                           .shader = "rays/trace.comp",
                           .threads = device->tuning.ray_threads,
                           .count = n,
                           .max_groups = max_groups(device, n.max),
                           .buffers = {{"gpm", tree, GP_READ | GP_OWN_BLOCK},
                                       {"ray_order", order.indices, GP_READ},
                                       {"out_hits", hits, GP_WRITE | GP_WIDE},
                                       {"out_flags", flags, GP_WRITE}},
                           .defines = {{"ANY_HIT", desc->any_hit},
                                       {"REFILL_PERCENT", device->tuning.ray_refill_percent}},
                           .params = {{"order_latch", order.count.latch}}});
    return gp_end(call);
}
