/* Traces a buffer of rays, in a better order than their own where that pays. */
#include "array/array.h"
#include "bvh/bvh.h"
#include "geometry/window.h"
#include "shaders/modules/ray_tree.h"

enum {
    KEY_BITS = 16 /* a third pass of the sort costs as much as the finer order gains */
};

/* A ray tree or a BVH. */
typedef struct scene {
    gp_view whole;
    uint32_t low_word; /* where the corners of its bounds are */
    uint32_t high_word;
    uint32_t bvh_kinds; /* 0 for a ray tree */
} scene;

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
static ray_order order_rays(gp_call *call, const scene *s, gp_view rays, gp_count count,
                            uint64_t output_size) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    const gp_view tree = s->whole;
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
                           .params = {{"low_word", s->low_word},
                                      {"high_word", s->high_word},
                                      {"tree_rows", s->bvh_kinds != 0 ? tree.items : 0},
                                      {"ray_max", count.max},
                                      {"ray_latch", count.latch},
                                      {"fewest_rays", tuning->ordered_rays_from}}});
    ray_order order = {gp_scratch(call, count.max, 4), gp_latch_count(call, word, count.max)};
    gp_view keys = gp_scratch(call, count.max, 4);
    gp_windows windows = gp_choose_windows(call, count.max, gp_span(rays) + output_size);
    run_on_rays(call, rays,
                &(gp_pass){.name = "trace.keys",
                           .shader = "rays/order.comp",
                           .count = order.count,
                           .buffers = {{"tree", tree, GP_READ}, {"out_words", keys, GP_WRITE}},
                           .defines = {{"SURVEY", 0}},
                           .params = {{"low_word", s->low_word},
                                      {"high_word", s->high_word},
                                      {"place_bits", KEY_BITS - windows.bits},
                                      {"window", windows.items}}});
    gp_sort(call, &(gp_sort_args){.order = {.type = GPUPRIM_U32, .bit_count = KEY_BITS},
                                  .keys = keys,
                                  .count = order.count,
                                  .out_values = order.indices});
    return order;
}

/* On the tuned path a thread takes several rays, once there are enough to fill the GPU. */
static uint32_t max_groups(const gp_device *device, uint32_t rays, uint32_t threads) {
    const gp_tuning *tuning = &device->tuning;
    uint32_t to_fill = tuning->resident_groups * 256 / threads;
    uint32_t to_cover = gp_ceil_div(rays, threads * tuning->rays_per_thread);
    return device->tuned ? gp_max(to_fill, to_cover) : 0;
}

static scene check_scene(gp_call *call, const gpuprim_trace_desc *desc) {
    if (desc->tree && desc->bvh) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "tree and bvh are both set");
    } else if (desc->bvh) {
        const uint32_t kinds = GP_BVH_TRIANGLES | GP_BVH_INSTANCES;
        gp_bvh_source source = gp_bvh_read(call, desc->bvh, kinds);
        return (scene){source.whole, GP_BVH_HEADER_BOUNDS, GP_BVH_HEADER_BOUNDS + 3,
                       source.shape.traits & kinds};
    } else if (!desc->tree) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "tree is null, and so is bvh");
    } else if (desc->out_instances.buffer || desc->out_crossings.buffer) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "%s needs a bvh, not a tree",
                desc->out_instances.buffer ? "out_instances" : "out_crossings");
    } else if (gp_check_structure(call, "tree", desc->tree)) {
        return (scene){gp_structure_claim(call, "tree", (const gp_structure *)desc->tree, GP_READ),
                       GP_RAY_HEADER_MIN, GP_RAY_HEADER_MAX, 0};
    }
    return (scene){0};
}

gpuprim_status gpuprim_trace(gpuprim_context *gp, const gpuprim_trace_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_trace", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    scene s = check_scene(call, desc);
    gp_count n = gp_check_count(call, "count", desc->count);
    const unsigned out = GP_WRITE | GP_OPTIONAL;
    gp_view rays = gp_check_view(call, "rays", desc->rays, sizeof(gpuprim_ray), n.max, GP_READ);
    gp_view hits = gp_check_view(call, "out_hits", desc->out_hits, sizeof(gpuprim_hit), n.max, out);
    gp_view flags = gp_check_view(call, "out_flags", desc->out_flags, 4, n.max, out);
    gp_view instances = gp_check_view(call, "out_instances", desc->out_instances, 4, n.max, out);
    gp_view crossings = gp_check_view(call, "out_crossings", desc->out_crossings, 4, n.max, out);
    if (!hits.buffer && !flags.buffer && !instances.buffer && !crossings.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "out_hits and out_flags are both absent%s",
                desc->bvh ? ", as are out_instances and out_crossings" : "");
    }
    if (!gp_ok(call) || n.max == 0) {
        return gp_end(call);
    }

    const gp_device *device = gp_device_of(call);
    uint64_t output_size = gp_span(hits) + gp_span(flags) + gp_span(instances) + gp_span(crossings);
    ray_order order = order_rays(call, &s, rays, n, output_size);
    /* One pass, but for a prepared BVH that has held both kinds. */
    uint32_t kinds = s.bvh_kinds;
    do {
        uint32_t kind = kinds & (0 - kinds);
        uint32_t refill =
            kind ? device->tuning.bvh_refill_percent : device->tuning.ray_refill_percent;
        uint32_t threads = kind == GP_BVH_INSTANCES ? device->tuning.instance_ray_threads
                                                    : device->tuning.ray_threads;
        run_on_rays(call, rays,
                    &(gp_pass){.name = desc->any_hit ? "trace.any" : "trace.closest",
                               .shader = kind ? "rays/trace_bvh.comp" : "rays/trace_tree.comp",
                               .threads = threads,
                               .count = n,
                               .max_groups = max_groups(device, n.max, threads),
                               .buffers = {{"gpm", s.whole, GP_READ | GP_OWN_BLOCK},
                                           {"ray_order", order.indices, GP_READ},
                                           {"out_hits", hits, GP_WRITE | GP_WIDE},
                                           {"out_flags", flags, GP_WRITE},
                                           {"out_instances", instances, GP_WRITE},
                                           {"out_crossings", crossings, GP_WRITE}},
                               .defines = {{"ANY_HIT", desc->any_hit},
                                           {"gpm_impl_TRACED", kind},
                                           {"gpm_impl_TAG",
                                            gp_structure_tag(kind ? GPUPRIM_MODULE_BVH
                                                                  : GPUPRIM_MODULE_RAY_TREE)},
                                           {"REFILL_PERCENT", refill}},
                               .params = {{"order_latch", order.count.latch}}});
        kinds -= kind;
    } while (kinds != 0);
    return gp_end(call);
}
