#include "walk_fixture.h"

#include "gpuprim/dispatch.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static const char preamble[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) readonly buffer Queries { float queries[]; };\n"
    "layout(std430, binding = 1) buffer Answers { uint answers[]; };\n"
    "layout(std430, binding = 2) writeonly buffer Complete { uint complete[]; };\n"
    "GPUPRIM_PARAMS { uint mask; } params;\n"
    "float one(uint at) { return queries[gpuprim_word(0u, gpuprim_item()) + at]; }\n"
    "vec3 three(uint at) { return vec3(one(at), one(at + 1u), one(at + 2u)); }\n"
    "#define RAY three(0u), three(4u), one(3u), one(7u)\n"
    "bool answer(uint first);\n"
    "void main() {\n"
    "    if (gpuprim_item() >= gpuprim_item_count()) return;\n"
    "    bvh_mask = params.mask;\n"
    "    complete[gpuprim_word(2u, gpuprim_item())] = uint(answer(gpuprim_word(1u, "
    "gpuprim_item())));\n"
    "}\n";

#define WALK(start)                                                                                \
    "bool answer(uint first) {\n"                                                                  \
    "    bvh_walk walk = " start ";\n"                                                             \
    "    bvh_for_each(walk, item) answers[first + item.index]++;\n"                                \
    "    return bvh_walk_complete(walk);\n"                                                        \
    "}\n"

static const char box_walk[] = WALK("bvh_walk_box(three(0u), three(3u))");
static const char ray_walk[] = WALK("bvh_walk_ray(RAY)");
static const char thick_ray_walk[] = WALK("bvh_walk_ray(RAY, one(8u))");
static const char sphere_walk[] = WALK("bvh_walk_sphere(three(0u), one(3u))");
static const char winding[] = "bool answer(uint first) {\n"
                              "    bvh_crossings crossings = bvh_count_crossings(RAY);\n"
                              "    answers[first] = uint(crossings.winding);\n"
                              "    return crossings.complete;\n"
                              "}\n";

const void *run_module_batch(test_env *env, const subject *s, module_batch b) {
    const gpuprim_glsl_desc module = {.module = GPUPRIM_MODULE_BVH,
                                      .prefix = "bvh",
                                      .binding = 3,
                                      .accept = b.accept,
                                      .accept_closest = b.accept_closest};
    const size_t size = sizeof preamble + strlen(b.source);
    char *source = test_array(env, size, 1);
    snprintf(source, size, "%s%s", preamble, b.source);
    const gpuprim_kernel_desc desc = {.source = source, .modules = &module, .module_count = 1};
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, s->bvh, &info));

    const size_t answer_size = 4 * (size_t)(b.answer_words ? b.answer_words : 1);
    const gpuprim_view queries = test_view(env, b.queries, b.count, b.query_size);
    const gpuprim_view answers =
        test_view(env, test_array(env, b.count, answer_size), b.count, answer_size);
    const gpuprim_view flags = test_view(env, NULL, b.count, 4);
    const gpuprim_pass pass = {.kernel = kernel,
                               .bindings = {{queries, b.query_size, b.count},
                                            {answers, answer_size, b.count},
                                            {flags, 4, b.count},
                                            {.view.buffer = info.buffer}},
                               .count.max = b.count,
                               .params = &s->placed.query_mask,
                               .params_size = 4};
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    const uint32_t *complete = test_read(env, flags, b.count, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
    for (uint32_t i = 0; i < b.count; i++) {
        assert_int_equal(complete[i], 1);
    }
    return test_read(env, answers, b.count, answer_size);
}

static const uint32_t *walk(test_env *env, const subject *s, const char *source,
                            const void *queries, size_t query_size, uint32_t count) {
    return run_module_batch(
        env, s, (module_batch){source, queries, query_size, count, .answer_words = s->items.count});
}

static void check_visits(const subject *s, const uint32_t *all, size_t query, uint32_t item,
                         bool must, bool may) {
    const uint32_t visits = all[query * s->items.count + item];
    if (!placed_is_seen(&s->placed, item)) {
        must = may = false;
    }
    if (visits < must || visits > may) {
        fail_msg("walk %zu meets item %u %u times, not %d to %d", query, item, visits, must, may);
    }
}

const uint32_t *check_box_walks(test_env *env, const subject *s, const box *boxes, uint32_t count) {
    const box_set *items = &s->items;
    const uint32_t *visits = walk(env, s, box_walk, boxes, sizeof *boxes, count);
    for (size_t i = 0; i < count; i++) {
        for (uint32_t item = 0; item < items->count; item++) {
            check_visits(s, visits, i, item, boxes_touch(&items->inner[item], &boxes[i]),
                         boxes_touch(&items->outer[item], &boxes[i]));
        }
    }
    return visits;
}

/* Whether the ray meets the box at a point whose coordinates floats can hold. */
static bool ray_meets(const gpuprim_ray *ray, const box *b, double margin) {
    double first = ray->t_min, last = ray->t_max;
    for (size_t axis = 0; axis < 3; axis++) {
        const double step = ray->direction[axis];
        const double low = fmax(b->low[axis], -FLT_MAX) - margin - ray->origin[axis];
        const double high = fmin(b->high[axis], FLT_MAX) + margin - ray->origin[axis];
        if (box_is_empty(b) || low > high || (step == 0 && (low > 0 || high < 0))) {
            return false;
        }
        if (step != 0) {
            first = fmax(first, fmin(low / step, high / step));
            last = fmin(last, fmax(low / step, high / step));
        }
    }
    return first <= last;
}

/* A walk may include a box that its ray misses by this much. A side at infinity adds nothing. */
static double near_miss(const gpuprim_ray *ray, const box *b) {
    double reach = 0, place = 0;
    for (size_t i = 0; i < 6; i++) {
        const double side = i < 3 ? b->low[i] : b->high[i - 3];
        reach = fmax(reach, fabs((isinf(side) ? 0 : side) - ray->origin[i % 3]));
        place = fmax(place, isinf(side) ? 0 : fabs(side));
    }
    return 2e-5 * reach + 4e-7 * place + 1e-29;
}

/* A ray with no direction meets nothing. Far along a ray, rounding may take it off a plane that it
 * runs in, since the reciprocal of a direction's 0 is finite. */
static bool must_meet(gpuprim_ray ray, const box *b, double radius) {
    const double speed = length(widen(ray.direction));
    ray.t_min = (float)fmax(ray.t_min, -1e30 / speed);
    ray.t_max = (float)fmin(ray.t_max, 1e30 / speed);
    return speed > 0 && ray_meets(&ray, b, radius);
}

static bool is_huge(const box *b) {
    const float huge = 1e37f;
    const box moderate = {{-huge, -huge, -huge}, {huge, huge, huge}};
    return !box_is_empty(b) && !(box_holds(&moderate, b->low) && box_holds(&moderate, b->high));
}

static void check_ray_visits(const subject *s, const uint32_t *visits, size_t query,
                             const gpuprim_ray *ray, double radius) {
    /* A ray with no end may meet a huge box beyond the range of floats. */
    const bool endless = isinf(ray->t_min) || isinf(ray->t_max);
    for (uint32_t item = 0; item < s->items.count; item++) {
        const box *outer = &s->items.outer[item];
        const bool may =
            radius >= 0 && ((endless && is_huge(outer)) ||
                            ray_meets(ray, outer, near_miss(ray, outer) + radius * 1.00002));
        check_visits(s, visits, query, item, may && must_meet(*ray, &s->items.inner[item], radius),
                     may);
    }
}

const uint32_t *check_ray_walks(test_env *env, const subject *s, const gpuprim_ray *rays,
                                uint32_t count) {
    const uint32_t *visits = walk(env, s, ray_walk, rays, sizeof *rays, count);
    for (size_t i = 0; i < count; i++) {
        check_ray_visits(s, visits, i, &rays[i], 0);
    }
    return visits;
}

const uint32_t *check_thick_ray_walks(test_env *env, const subject *s, const thick_ray *rays,
                                      uint32_t count) {
    const uint32_t *visits = walk(env, s, thick_ray_walk, rays, sizeof *rays, count);
    for (size_t i = 0; i < count; i++) {
        check_ray_visits(s, visits, i, &rays[i].ray, rays[i].radius);
    }
    return visits;
}

const uint32_t *check_sphere_walks(test_env *env, const subject *s, const ball *spheres,
                                   uint32_t count) {
    const uint32_t *visits = walk(env, s, sphere_walk, spheres, sizeof *spheres, count);
    for (size_t i = 0; i < count; i++) {
        const double radius = spheres[i].radius;
        for (uint32_t item = 0; item < s->items.count; item++) {
            check_visits(s, visits, i, item,
                         box_distance(&s->items.inner[item], spheres[i].centre) <= radius,
                         box_distance(&s->items.outer[item], spheres[i].centre) <=
                             radius * 1.000001);
        }
    }
    return visits;
}

const int32_t *check_windings(test_env *env, const subject *s, const gpuprim_ray *rays,
                              uint32_t count) {
    const int32_t *windings = run_module_batch(
        env, s, (module_batch){winding, rays, sizeof *rays, count, .answer_words = 1});
    for (uint32_t i = 0; i < count; i++) {
        const crossing_range range = scene_crossings(&s->scene, &rays[i]);
        assert_true(range.least != range.most || windings[i] == range.winding);
    }
    return windings;
}
