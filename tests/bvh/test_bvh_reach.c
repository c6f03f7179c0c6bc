/* Queries that reach beyond their shape: thick rays, spheres, and overlaps with a margin. */
#include "walk_fixture.h"

#include <float.h>
#include <string.h>

enum {
    QUERIES = 120,
    ITEMS = 400
};

enum {
    TRIANGLES,
    CUT_TRIANGLES,
    BOXES,
    INSTANCES,
    KINDS
};

/* A subject of each kind, in the unit cube. */
static subject *subjects_build(test_env *env) {
    subject *s = test_array(env, KINDS, sizeof *s);
    const mesh soup = test_random_soup(env, ITEMS);
    points_in_box(&(box){{0, 0, 0}, {1, 1, 1}}, &env->rng, soup.positions, 3 * ITEMS / 20);
    s[CUT_TRIANGLES].thorough = true;
    subject_set_mesh(env, &s[TRIANGLES], &soup, false);
    subject_set_mesh(env, &s[CUT_TRIANGLES], &soup, false);
    assert_true(subject_validate(env, &s[CUT_TRIANGLES]).pieces > 0);

    box *boxes = test_array(env, ITEMS, sizeof *boxes);
    random_cubes(&env->rng, boxes, ITEMS);
    subject_set_boxes(env, &s[BOXES], boxes, ITEMS, false);

    transform *transforms = test_array(env, ITEMS, sizeof *transforms);
    uint32_t *masks = test_array(env, ITEMS, sizeof *masks);
    for (size_t i = 0; i < ITEMS; i++) {
        transforms[i] = random_transform(&env->rng, (float[]){0.02f, -0.05f, 0.1f}, boxes[i].low);
        masks[i] = boxes[i].low[0] < 0.5f ? 4 : rng_below(&env->rng, 4);
    }
    s[INSTANCES].placed.masks = masks;
    subject_set_instances(env, &s[INSTANCES], s, 1, transforms, ITEMS, false);
    return s;
}

static void subjects_destroy(test_env *env, subject *s) {
    for (size_t kind = 0; kind < KINDS; kind++) {
        subject_destroy(env, &s[kind]);
    }
}

static uint32_t sum_of(const uint32_t *words, size_t count) {
    uint32_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += words[i];
    }
    return sum;
}

/* ---- Walks ---- */

static float radius_number(test_env *env, size_t i) {
    const float odd[] = {0, -0.0f, -1e-3f, NAN, INFINITY, FLT_MAX, 1e30f, 50};
    return i < sizeof odd / sizeof *odd ? odd[i] : 0.3f * powf(100, -rng_unit(&env->rng));
}

/* One query in eight is far away, with a radius that ends among the items. */
static void check_walks(test_env *env, const subject *s) {
    const gpuprim_ray *thin = subject_rays(env, s, QUERIES);
    const float *points = subject_points(env, s, QUERIES);
    thick_ray rays[QUERIES];
    ball spheres[QUERIES];
    for (size_t i = 0; i < QUERIES; i++) {
        const float *p = points + 3 * i;
        rays[i] = (thick_ray){thin[i], radius_number(env, i)};
        spheres[i] = (ball){{p[0], p[1], p[2]}, rays[i].radius};
        if (i % 8 == 7) {
            rays[i].ray.origin[i % 3] = spheres[i].centre[i % 3] = 3000.5f;
            rays[i].ray.direction[i % 3] = 0;
            rays[i].radius = spheres[i].radius = 3000;
        }
    }
    spheres[8].centre[0] = NAN;
    spheres[9].centre[1] = INFINITY;
    const size_t words = (size_t)QUERIES * s->items.count;
    assert_in_range(sum_of(check_thick_ray_walks(env, s, rays, QUERIES), words), 1, words / 2);
    assert_in_range(sum_of(check_sphere_walks(env, s, spheres, QUERIES), words), 1, words / 2);
}

static void thick_rays_and_spheres_meet_each_item_in_reach_once(void **state) {
    test_env *env = *state;
    subject *s = subjects_build(env);
    for (size_t kind = 0; kind < KINDS; kind++) {
        check_walks(env, &s[kind]);
    }
    subjects_destroy(env, s);
}

static void every_walk_keeps_to_its_mask(void **state) {
    test_env *env = *state;
    subject *s = subjects_build(env);
    for (uint32_t mask = 1; mask < 8; mask += 2) {
        subject *one = &s[mask == 7 ? BOXES : INSTANCES];
        one->placed.query_mask = mask == 7 ? 0x80000000u : mask;
        check_walks(env, one);
        check_box_walks(env, one, subject_boxes(env, one, QUERIES), QUERIES);
        check_ray_walks(env, one, subject_rays(env, one, QUERIES), QUERIES);
    }
    /* The root shows that nothing below it is seen. */
    const char source[] = "bool answer(uint first) {\n"
                          "    bvh_work_budget = 1u;\n"
                          "    bvh_walk walk = bvh_walk_sphere(three(0u), 9.0);\n"
                          "    bvh_for_each(walk, item) answers[first]++;\n"
                          "    return bvh_walk_complete(walk);\n"
                          "}\n";
    s[INSTANCES].placed.query_mask = 8;
    assert_int_equal(
        *(const uint32_t *)run_module_batch(
            env, &s[INSTANCES], (module_batch){source, (float[3]){0}, 12, 1, .answer_words = 1}),
        0);
    subjects_destroy(env, s);
}

static void a_sphere_that_shrinks_finds_the_nearest_box_soon(void **state) {
    test_env *env = *state;
    const char source[] =
        "bool answer(uint first) {\n"
        "    vec3 centre = three(0u);\n"
        "    bvh_walk walk = bvh_walk_sphere(centre, bvh_UNLIMITED);\n"
        "    bvh_for_each(walk, item) {\n"
        "        float gap = distance(centre, clamp(centre, item.low, item.high));\n"
        "        if (gap < walk.radius) answers[first] = item.index;\n"
        "        walk.radius = min(walk.radius, gap);\n"
        "        answers[first + 1u]++;\n"
        "    }\n"
        "    return bvh_walk_complete(walk);\n"
        "}\n";
    subject *all = subjects_build(env);
    for (const subject *s = all; s < all + KINDS; s++) {
        const float *points = subject_points(env, s, QUERIES);
        const uint32_t *got = run_module_batch(
            env, s, (module_batch){source, points, 12, QUERIES, .answer_words = 2});
        uint32_t visits = 0;
        for (size_t i = 0; i < QUERIES; i++) {
            const double least = box_distance(&s->items.outer[got[2 * i]], points + 3 * i);
            assert_true(least >= 0);
            for (size_t item = 0; item < ITEMS; item++) {
                assert_false(box_distance(&s->items.inner[item], points + 3 * i) <
                             least * 0.999999);
            }
            visits += got[2 * i + 1];
        }
        assert_in_range(visits, QUERIES, 12 * QUERIES);
    }
    subjects_destroy(env, all);
}

/* ---- Margins ---- */

/* The rule of bvh.h, in floats. */
static bool are_within(const box *a, const box *b, float margin) {
    bool within = !box_is_empty(a) && !box_is_empty(b);
    for (size_t axis = 0; axis < 3; axis++) {
        const float low = fmaxf(a->low[axis], b->low[axis]),
                    high = fminf(a->high[axis], b->high[axis]);
        const float gap = low <= high ? 0 : low - high;
        within = within && gap <= margin;
    }
    return within;
}

/* Without `boxes`, the queries are the items. Returns the number of results. */
static uint32_t check_margin(test_env *env, const subject *s, const box *boxes, float margin) {
    const uint32_t count = s->items.count;
    const gpuprim_query_overlap_desc desc = {
        .bvh = s->bvh,
        .boxes = boxes ? test_view(env, boxes, count, sizeof *boxes) : (gpuprim_view){0},
        .count.max = boxes ? count : 0,
        .queries_are_items = !boxes,
        .capacity = count * count,
        .out_offsets = test_view(env, NULL, count + 1, 4),
        .out_indices = test_view(env, NULL, (size_t)count * count, 4),
        .margin = margin};
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    const uint32_t *offsets = test_read(env, desc.out_offsets, count + 1, 4);
    const uint32_t *indices = test_read(env, desc.out_indices, desc.capacity, 4);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *met = test_array(env, count, sizeof *met);
        for (uint32_t at = offsets[i]; at < offsets[i + 1]; at++) {
            assert_in_range(indices[at], 0, count - 1);
            met[indices[at]]++;
        }
        for (uint32_t j = 0; j < count; j++) {
            const bool listed = boxes || j > i;
            const bool must = listed && are_within(boxes ? &boxes[i] : &s->items.inner[i],
                                                   &s->items.inner[j], margin);
            const bool may = listed && are_within(boxes ? &boxes[i] : &s->items.outer[i],
                                                  &s->items.outer[j], margin);
            assert_in_range(met[j], must, may);
        }
    }
    return offsets[count];
}

static void check_margins(test_env *env) {
    const float margins[] = {0, 0.01f, 0.3f, INFINITY};
    subject *all = subjects_build(env);
    for (const subject *s = all; s < all + KINDS; s++) {
        uint32_t before = 0;
        for (size_t i = 0; i < sizeof margins / sizeof *margins; i++) {
            check_margin(env, s, subject_boxes(env, s, ITEMS), margins[i]);
            const uint32_t pairs = check_margin(env, s, NULL, margins[i]);
            assert_true(pairs > before);
            before = pairs;
        }
    }
    subjects_destroy(env, all);
}

static void boxes_within_the_margin_touch(void **state) {
    check_margins(*state);
    test_env slow = test_with_fallbacks(*state);
    check_margins(&slow);
}

/* Tenths are not exact, so many gaps lie within rounding of the margin, on either side of it. */
static void a_pair_does_not_depend_on_which_box_asks(void **state) {
    test_env *env = *state;
    box boxes[ITEMS];
    for (size_t i = 0; i < 3 * ITEMS; i++) {
        const float tenths = (float)rng_below(&env->rng, 30) - 10;
        boxes[i / 3].low[i % 3] = 0.1f * tenths;
        boxes[i / 3].high[i % 3] = 0.1f * (tenths + 1);
    }
    subject s = {0};
    subject_set_boxes(env, &s, boxes, ITEMS, false);
    for (int tenths = 1; tenths < 16; tenths *= 3) {
        const float margin = 0.1f * (float)tenths;
        assert_int_equal(check_margin(env, &s, boxes, margin),
                         ITEMS + 2 * check_margin(env, &s, NULL, margin));
    }
    subject_destroy(env, &s);
}

static void infinite_and_broken_boxes_keep_their_rules(void **state) {
    test_env *env = *state;
    const float far = INFINITY;
    const box boxes[] = {{{-far, -far, -far}, {far, 0, far}}, {{0, 1, 0}, {1, 2, 1}},
                         {{far, 1, 0}, {far, 2, 1}},          {{-far, 3, 0}, {-far, 4, 1}},
                         {{0, 2.5f, 0}, {1, 2, 1}},           {{0, NAN, 0}, {1, 2, 1}},
                         {{-3e38f, 3, 0}, {-3e38f, 3, 0}},    {{3e38f, 3, 0}, {far, 3, 0}}};
    const uint32_t count = sizeof boxes / sizeof *boxes;
    const float margins[] = {0.5f, 1, 3, FLT_MAX, INFINITY};
    subject s = {0};
    subject_set_boxes(env, &s, boxes, count, false);
    for (size_t i = 0; i < sizeof margins / sizeof *margins; i++) {
        assert_int_equal(check_margin(env, &s, boxes, margins[i]),
                         count - 2 + 2 * check_margin(env, &s, NULL, margins[i]));
    }
    check_sphere_walks(env, &s, (ball[]){{{0, 3, 0}, 1}, {{0, 3, 0}, 3}, {{0, 3, 0}, far}}, 3);
    check_thick_ray_walks(
        env, &s,
        (thick_ray[]){{{{0, 3, 0}, 0, {0, 0, 1}, 9}, 1}, {{{0, 3, 0}, 0, {0, -1, 1}, 1}, 2}}, 2);
    subject_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thick_rays_and_spheres_meet_each_item_in_reach_once),
        cmocka_unit_test(every_walk_keeps_to_its_mask),
        cmocka_unit_test(a_sphere_that_shrinks_finds_the_nearest_box_soon),
        cmocka_unit_test(boxes_within_the_margin_touch),
        cmocka_unit_test(a_pair_does_not_depend_on_which_box_asks),
        cmocka_unit_test(infinite_and_broken_boxes_keep_their_rules),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
