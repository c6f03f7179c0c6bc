/* The arguments of the BVH's queries: counts on the GPU, awkward views, and what is refused. */
#include "query_fixture.h"

enum {
    MAX = 300
};

static const uint32_t gpu_counts[] = {0, 1, 65, MAX, MAX + 1};

/* Neither packed nor aligned to more than a word. */
static gpuprim_view awkward(test_env *env, const void *data, size_t items, size_t item_size) {
    return test_view_at(env, data, items, item_size, 4, item_size + 4);
}

/* The rest of the view's `max` items must be untouched. */
static void assert_starts_with(test_env *env, gpuprim_view view, const void *expected,
                               uint32_t count, uint32_t max, size_t item_size) {
    assert_view_equal(env, view, expected, count, item_size);
    const uint32_t *words = test_read(env, view, max, item_size);
    for (size_t i = count * item_size / 4; i < max * item_size / 4; i++) {
        assert_int_equal(words[i], TEST_GUARD);
    }
}

/* Claims the fault of a count that is too large. */
static uint32_t clamped(test_env *env, uint32_t count) {
    assert_int_equal(test_take_faults(env), count > MAX ? GPUPRIM_FAULT_COUNT_CLAMPED : 0);
    return count > MAX ? MAX : count;
}

static subject ring(test_env *env) {
    const mesh m = test_torus(env, 10, 6);
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    return s;
}

static void points_take_any_count_and_view(void **state) {
    test_env *env = *state;
    subject s = ring(env);
    const float *points = subject_points(env, &s, MAX);
    const uint32_t *sides = check_inside(env, &s, points, MAX);
    for (size_t c = 0; c < sizeof gpu_counts / sizeof *gpu_counts; c++) {
        const gpuprim_query_closest_desc closest = {
            .bvh = s.bvh,
            .queries = awkward(env, points, MAX, 12),
            .count = test_gpu_count(env, gpu_counts[c], MAX),
            .out_hits = awkward(env, NULL, MAX, 16),
            .out_points = awkward(env, NULL, MAX, 12),
            .out_signed_distances = awkward(env, NULL, MAX, 4)};
        const gpuprim_query_inside_desc inside = {s.bvh, closest.queries, closest.count,
                                                  .out_flags = awkward(env, NULL, MAX, 4)};
        assert_ok(env, gpuprim_query_closest(env->gp, &closest));
        assert_ok(env, gpuprim_query_inside(env->gp, &inside));
        const uint32_t count = clamped(env, gpu_counts[c]);
        assert_starts_with(env, inside.out_flags, sides, count, MAX, 4);
        const gpuprim_hit *hits = test_read(env, closest.out_hits, MAX, 16);
        const float *nearest = test_read(env, closest.out_points, MAX, 12);
        float distances[MAX];
        for (size_t i = 0; i < count; i++) {
            assert_null(
                scene_check_closest(&s.scene, points + 3 * i, 1e19f, &hits[i], nearest + 3 * i));
            distances[i] = sides[i] ? -hits[i].t : hits[i].t;
        }
        assert_starts_with(env, closest.out_hits, hits, count, MAX, 16);
        assert_starts_with(env, closest.out_points, nearest, count, MAX, 12);
        assert_starts_with(env, closest.out_signed_distances, distances, count, MAX, 4);
    }
    subject_destroy(env, &s);
}

static void boxes_take_any_count_and_view(void **state) {
    test_env *env = *state;
    subject s = ring(env);
    const box *boxes = subject_boxes(env, &s, MAX);
    const overlaps all = check_overlaps(env, &s, boxes, MAX);
    for (size_t c = 0; c < sizeof gpu_counts / sizeof *gpu_counts; c++) {
        const gpuprim_count on_gpu = test_gpu_count(env, gpu_counts[c], MAX);
        const gpuprim_query_overlap_desc desc = {.bvh = s.bvh,
                                                 .boxes = awkward(env, boxes, MAX, sizeof *boxes),
                                                 .count = on_gpu,
                                                 .capacity = all.total,
                                                 .out_offsets = awkward(env, NULL, MAX + 1, 4),
                                                 .out_indices = awkward(env, NULL, all.total, 4),
                                                 .out_count = {on_gpu.buffer, on_gpu.offset, 0}};
        assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
        const uint32_t count = clamped(env, gpu_counts[c]);
        assert_int_equal(test_read_word(env, desc.out_count), all.offsets[count]);
        assert_starts_with(env, desc.out_offsets, all.offsets, count + 1, MAX + 1, 4);
        assert_starts_with(env, desc.out_indices, all.indices, all.offsets[count], all.total, 4);
    }
    subject_destroy(env, &s);
}

static void pairs_follow_the_count_of_the_build(void **state) {
    test_env *env = *state;
    box cubes[MAX];
    random_cubes(&env->rng, cubes, MAX);
    subject s = {0};
    for (size_t c = 0; c < sizeof gpu_counts / sizeof *gpu_counts; c++) {
        const uint32_t count = gpu_counts[c] < MAX ? gpu_counts[c] : MAX;
        subject_set_boxes(env, &s, cubes, count, false);
        const overlaps expected = check_overlaps(env, &s, NULL, count);
        const gpuprim_bvh_build_desc build = {.bvh = s.bvh,
                                              .boxes = test_view(env, cubes, MAX, sizeof *cubes),
                                              .count = test_gpu_count(env, gpu_counts[c], MAX)};
        assert_ok(env, gpuprim_bvh_build(env->gp, &build));
        clamped(env, gpu_counts[c]);
        const gpuprim_query_overlap_desc desc = {.bvh = s.bvh,
                                                 .queries_are_items = true,
                                                 .capacity = 8 * MAX,
                                                 .out_offsets = test_view(env, NULL, MAX + 1, 4),
                                                 .out_indices = test_view(env, NULL, 8 * MAX, 4)};
        assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
        assert_starts_with(env, desc.out_offsets, expected.offsets, count + 1, MAX + 1, 4);
        assert_starts_with(env, desc.out_indices, expected.indices, expected.total, 8 * MAX, 4);
    }
    subject_destroy(env, &s);
}

/* Crossings can be asked for without hits, and take precedence over any_hit. */
static void rays_take_any_count_and_view(void **state) {
    test_env *env = *state;
    subject s = ring(env);
    const gpuprim_ray *rays = subject_rays(env, &s, MAX);
    const traced all = check_rays(env, &s, rays, MAX);
    for (size_t c = 0; c < sizeof gpu_counts / sizeof *gpu_counts; c++) {
        const gpuprim_trace_desc desc = {.bvh = s.bvh,
                                         .rays = awkward(env, rays, MAX, sizeof *rays),
                                         .count = test_gpu_count(env, gpu_counts[c], MAX),
                                         .any_hit = true,
                                         .out_instances = awkward(env, NULL, MAX, 4),
                                         .out_crossings = awkward(env, NULL, MAX, 4)};
        assert_ok(env, gpuprim_trace(env->gp, &desc));
        const uint32_t count = clamped(env, gpu_counts[c]);
        assert_starts_with(env, desc.out_instances, all.instances, count, MAX, 4);
        assert_starts_with(env, desc.out_crossings, all.crossings, count, MAX, 4);
    }
    subject_destroy(env, &s);
}

/* A sound call of each query. They share one input and one output. */
typedef struct calls {
    gpuprim_trace_desc trace;
    gpuprim_query_closest_desc closest;
    gpuprim_query_inside_desc inside;
    gpuprim_query_overlap_desc overlap;
} calls;

static calls calls_on(test_env *env, const gpuprim_bvh *bvh) {
    const gpuprim_view in = test_view(env, NULL, 4, sizeof(gpuprim_ray));
    const gpuprim_view out = test_view(env, NULL, 4, sizeof(gpuprim_hit));
    return (calls){{.bvh = bvh, .rays = in, .count.max = 4, .out_hits = out},
                   {.bvh = bvh, .queries = in, .count.max = 4, .out_hits = out},
                   {.bvh = bvh, .queries = in, .count.max = 4, .out_flags = out},
                   {.bvh = bvh, .boxes = in, .count.max = 4, .out_offsets = out}};
}

/* Expects a refusal from closest, inside and trace, and perhaps from overlap. */
static void assert_refused(test_env *env, const gpuprim_bvh *bvh, bool by_overlap,
                           gpuprim_status status, const char *message) {
    const calls c = calls_on(env, bvh);
    assert_error(env, status, message, gpuprim_query_closest(env->gp, &c.closest));
    assert_error(env, status, message, gpuprim_query_inside(env->gp, &c.inside));
    assert_error(env, status, message, gpuprim_trace(env->gp, &c.trace));
    if (by_overlap) {
        assert_error(env, status, message, gpuprim_query_overlap(env->gp, &c.overlap));
    }
    assert_int_equal(test_read_word(env, c.trace.out_hits), TEST_GUARD);
}

static void refuses_the_wrong_bvh(void **state) {
    test_env *env = *state;
    subject shape = ring(env);
    subject s = {0};
    assert_refused(env, NULL, true, GPUPRIM_ERROR_MISSING, "bvh");
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &s.bvh));
    assert_refused(env, s.bvh, true, GPUPRIM_ERROR_STATE, "built");
    subject_set_boxes(env, &s, shape.items.inner, 5, false);
    assert_refused(env, s.bvh, false, GPUPRIM_ERROR_STATE, "boxes");
    test_env other = *env;
    other.gp = test_context(env, &env->desc);
    assert_refused(&other, shape.bvh, true, GPUPRIM_ERROR_STATE, "another context");
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* Runs one of the sound calls, after the change that is its last argument. */
#define assert_spoiled(function, which, status, message, ...)                                      \
    do {                                                                                           \
        calls c = sound;                                                                           \
        __VA_ARGS__;                                                                               \
        assert_error(env, GPUPRIM_ERROR_##status, message, function(env->gp, &c.which));           \
    } while (0)
#define assert_bad_trace(...) assert_spoiled(gpuprim_trace, trace, __VA_ARGS__)
#define assert_bad_closest(...) assert_spoiled(gpuprim_query_closest, closest, __VA_ARGS__)
#define assert_bad_inside(...) assert_spoiled(gpuprim_query_inside, inside, __VA_ARGS__)
#define assert_bad_overlap(...) assert_spoiled(gpuprim_query_overlap, overlap, __VA_ARGS__)

/* test_descriptors has the bad views and counts that every operation refuses. */
static void refuses_bad_fields(void **state) {
    test_env *env = *state;
    subject s = ring(env);
    gpuprim_ray_tree *tree = test_ray_tree(env, &s.scene.mesh, NULL);
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, s.bvh, &info));
    const calls sound = calls_on(env, s.bvh);
    const gpuprim_view none = {0};
    const gpuprim_view out = sound.trace.out_hits;
    const gpuprim_view in_bvh = {info.buffer, 0, 0};
    const gpuprim_view spare = test_view(env, NULL, 4, 4);

    assert_bad_trace(VALUE, "both", c.trace.tree = tree);
    assert_bad_trace(VALUE, "out_instances", c.trace.tree = tree, c.trace.bvh = NULL,
                     c.trace.out_instances = spare);
    assert_bad_trace(VALUE, "out_crossings", c.trace.tree = tree, c.trace.bvh = NULL,
                     c.trace.out_crossings = spare);
    assert_bad_trace(OVERLAP, "out_instances", c.trace.out_instances = out);
    assert_bad_trace(OVERLAP, "bvh", c.trace.out_crossings = in_bvh);

    assert_bad_closest(MISSING, "output", c.closest.out_hits = none);
    assert_bad_closest(VALUE, "max_distance", c.closest.max_distance = -1);
    assert_bad_closest(VALUE, "max_distance", c.closest.max_distance = NAN);
    assert_bad_closest(OVERLAP, "out_points", c.closest.out_points = c.closest.queries);
    assert_bad_closest(OVERLAP, "bvh", c.closest.out_signed_distances = in_bvh);
    assert_bad_closest(OVERLAP, "out_instances", c.closest.out_instances = out);
    assert_bad_closest(RANGE, "out_instances",
                       c.closest.out_instances = (gpuprim_view){spare.buffer, 1 << 20, 0});

    assert_bad_inside(MISSING, "out_flags", c.inside.out_flags = none);
    assert_bad_inside(MISSING, "queries", c.inside.queries = none);
    assert_bad_inside(OVERLAP, "bvh", c.inside.out_flags = in_bvh);

    assert_bad_overlap(MISSING, "output", c.overlap.out_offsets = none);
    assert_bad_overlap(MISSING, "boxes", c.overlap.boxes = none);
    assert_bad_overlap(MISSING, "capacity", c.overlap.out_indices = spare);
    assert_bad_overlap(VALUE, "queries_are_items", c.overlap.queries_are_items = true);
    assert_bad_overlap(RANGE, "out_offsets", c.overlap.queries_are_items = true,
                       c.overlap.boxes = none, c.overlap.count.max = 0);
    assert_bad_overlap(OVERLAP, "bvh", c.overlap.out_total = in_bvh);
    assert_bad_overlap(VALUE, "margin is -0.5, not 0 or more", c.overlap.margin = -0.5f);
    assert_bad_overlap(VALUE, "margin", c.overlap.margin = NAN);

    assert_int_equal(gpuprim_query_closest(env->gp, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_query_inside(env->gp, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_query_overlap(env->gp, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(test_read_word(env, out), TEST_GUARD);
    gpuprim_ray_tree_destroy(env->gp, tree);
    subject_destroy(env, &s);
}

static void no_queries_are_no_error(void **state) {
    test_env *env = *state;
    subject s = ring(env);
    calls c = calls_on(env, s.bvh);
    c.trace.count.max = c.closest.count.max = c.inside.count.max = c.overlap.count.max = 0;
    assert_ok(env, gpuprim_trace(env->gp, &c.trace));
    assert_ok(env, gpuprim_query_closest(env->gp, &c.closest));
    assert_ok(env, gpuprim_query_inside(env->gp, &c.inside));
    assert_int_equal(test_read_word(env, c.trace.out_hits), TEST_GUARD);
    assert_int_equal(check_overlaps(env, &s, s.items.inner, 0).total, 0);
    subject_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_take_any_count_and_view),
        cmocka_unit_test(boxes_take_any_count_and_view),
        cmocka_unit_test(pairs_follow_the_count_of_the_build),
        cmocka_unit_test(rays_take_any_count_and_view),
        cmocka_unit_test(refuses_the_wrong_bvh),
        cmocka_unit_test(refuses_bad_fields),
        cmocka_unit_test(no_queries_are_no_error),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
