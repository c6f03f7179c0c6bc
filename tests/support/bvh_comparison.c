#include "bvh_comparison.h"

#include "walk_fixture.h"

#include <string.h>

query_set subject_queries(test_env *env, const subject *s, uint32_t count) {
    query_set queries = {.rays = subject_rays(env, s, count), .count = count};
    queries.points = subject_points(env, s, count);
    queries.boxes = subject_boxes(env, s, count);
    return queries;
}

static void assert_same(const char *what, const void *a, const void *b, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        if (memcmp((const char *)a + i * size, (const char *)b + i * size, size) != 0) {
            fail_msg("the two BVHs differ in the %s of query %zu", what, i);
        }
    }
}

static const gpuprim_hit *compare_traces(test_env *env, const subject *a, const subject *b,
                                         const gpuprim_ray *rays, uint32_t count) {
    const traced first = check_rays(env, a, rays, count), second = check_rays(env, b, rays, count);
    assert_same("hit", first.hits, second.hits, count, sizeof(gpuprim_hit));
    assert_same("instance", first.instances, second.instances, count, 4);
    assert_same("crossings", first.crossings, second.crossings, count, 4);
    return first.hits;
}

/* Each ray is traced again with its hit as both of its limits, so a box must hold that very point.
 */
static void compare_rays(test_env *env, const subject *a, const subject *b, query_set q) {
    const gpuprim_hit *hits = compare_traces(env, a, b, q.rays, q.count);
    const int32_t *windings = check_windings(env, a, q.rays, q.count);
    assert_same("winding", windings, check_windings(env, b, q.rays, q.count), q.count, 4);

    gpuprim_ray *pinned = test_array(env, q.count, sizeof *pinned);
    for (uint32_t i = 0; i < q.count; i++) {
        pinned[i] = q.rays[i];
        pinned[i].t_min = pinned[i].t_max = hits[i].triangle != GPUPRIM_NONE ? hits[i].t : 0;
    }
    compare_traces(env, a, b, pinned, q.count);
}

static void compare_points(test_env *env, const subject *a, const subject *b, query_set q) {
    const gpuprim_hit *nearest = check_closest(env, a, q.points, q.count, 0);
    assert_same("closest point", nearest, check_closest(env, b, q.points, q.count, 0), q.count,
                sizeof *nearest);
    const uint32_t *sides = check_inside(env, a, q.points, q.count);
    assert_same("side", sides, check_inside(env, b, q.points, q.count), q.count, 4);
}

/* The brute force allows a choice only among instances, and then the lengths tell lists apart. */
static void compare_overlaps(test_env *env, const subject *a, const subject *b, const box *boxes,
                             uint32_t count) {
    const uint32_t *offsets = check_overlaps(env, a, boxes, count).offsets;
    assert_same("overlaps", offsets + 1, check_overlaps(env, b, boxes, count).offsets + 1, count,
                4);
}

static void compare_walks(test_env *env, const subject *a, const subject *b, query_set q) {
    const size_t size = 4 * (size_t)a->items.count;
    const uint32_t *visits = check_box_walks(env, a, q.boxes, q.count);
    assert_same("box walk", visits, check_box_walks(env, b, q.boxes, q.count), q.count, size);
    visits = check_ray_walks(env, a, q.rays, q.count);
    assert_same("ray walk", visits, check_ray_walks(env, b, q.rays, q.count), q.count, size);
}

void assert_same_answers(test_env *env, const subject *a, const subject *b, query_set queries) {
    if (a->scene.runs || a->scene.instances) {
        compare_rays(env, a, b, queries);
    }
    if (a->scene.runs) {
        compare_points(env, a, b, queries);
    }
    compare_overlaps(env, a, b, queries.boxes, queries.count);
    /* A walk among long triangles visits most of the tree, which Mesa's loop limit would cut short.
     */
    if (!env->loop_limit || a->items.count <= 4000) {
        compare_walks(env, a, b, queries);
    }
}

void assert_same_pairs(test_env *env, const subject *a, const subject *b) {
    compare_overlaps(env, a, b, NULL, a->items.count);
}
