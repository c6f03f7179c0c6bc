/* Overlap queries: boxes that barely touch, long lists, capacities and budgets. */
#include "query_fixture.h"

static const box everything = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};

static box *subject_of_cubes(test_env *env, subject *s, uint32_t count) {
    box *cubes = test_array(env, count, sizeof *cubes);
    random_cubes(&env->rng, cubes, count);
    subject_set_boxes(env, s, cubes, count, false);
    return cubes;
}

/* A block of 5 by 5 by 5 cubes that share faces, edges and corners; then the same, one float apart.
 * Its middle cube starts at -0 where its neighbour ends at +0. */
static void boxes_that_only_touch_are_included(void **state) {
    test_env *env = *state;
    box cubes[125];
    subject s = {0};
    for (int apart = 0; apart < 2; apart++) {
        for (int i = 0; i < 3 * 125; i++) {
            const int place[3] = {i / 3 % 5, i / 15 % 5, i / 75};
            const float low = -(float)(2 - place[i % 3]);
            const float short_of = low == -1 ? -1e-30f : nextafterf(low + 1, low);
            cubes[i / 3].low[i % 3] = low;
            cubes[i / 3].high[i % 3] = apart ? short_of : low + 1;
        }
        subject_set_boxes(env, &s, cubes, 125, false);
        const uint32_t touching = apart ? 125 : 13 * 13 * 13;
        assert_int_equal(check_overlaps(env, &s, cubes, 125).total, touching);
        assert_int_equal(check_overlaps(env, &s, NULL, 125).total, (touching - 125) / 2);
    }
    subject_destroy(env, &s);
}

static void the_box_of_a_triangle_is_exact(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, 120);
    box queries[120];
    for (uint32_t i = 0; i < 120; i++) {
        box *q = &queries[i];
        *q = box_of_triangle(&m, i);
        const uint32_t axis = i % 3;
        const float face = i / 6 % 2 ? q->high[axis] : q->low[axis];
        q->low[axis] = q->high[axis] = i % 2 ? nextafterf(face, i / 6 % 2 ? 9 : -9) : face;
    }
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    assert_true(check_overlaps(env, &s, queries, 120).total >= 60);
    subject_destroy(env, &s);
}

/* At the full size, a walk over every item would exceed Mesa's loop limit. */
static void one_box_around_all_finds_them_all(void **state) {
    test_env *env = *state;
    const uint32_t count = env->loop_limit ? 3000 : 30000;
    subject s = {0};
    box *cubes = subject_of_cubes(env, &s, count);
    const box queries[] = {everything, {{-1, -1, -1}, {2, 2, 2}}};
    assert_int_equal(check_overlaps(env, &s, queries, 2).total, 2 * count);
    cubes[0] = queries[1];
    cubes[count / 2] = (box){{-1e30f, -1e30f, -1e30f}, {1e30f, 1e30f, 1e30f}};
    subject_set_boxes(env, &s, cubes, count, false);
    assert_int_equal(check_overlaps(env, &s, NULL, count).offsets[1], count - 1);
    subject_destroy(env, &s);
}

static void senseless_boxes_touch_nothing(void **state) {
    test_env *env = *state;
    subject s = {0};
    subject_of_cubes(env, &s, 100);
    box queries[13];
    for (int i = 0; i < 12; i++) {
        queries[i] = everything;
        float *low = &queries[i].low[i % 3];
        float *high = &queries[i].high[i % 3];
        *low = (float[]){NAN, -9, 0.501f, INFINITY}[i / 3];
        *high = (float[]){9, NAN, 0.5f, INFINITY}[i / 3];
    }
    queries[12] = EMPTY_BOX;
    assert_int_equal(check_overlaps(env, &s, queries, 13).total, 0);
    subject_destroy(env, &s);
}

static void the_first_results_survive_a_full_output(void **state) {
    test_env *env = *state;
    const uint32_t count = 300;
    subject s = {0};
    const box *cubes = subject_of_cubes(env, &s, count);
    for (int pairs = 0; pairs < 2; pairs++) {
        const overlaps all = check_overlaps(env, &s, pairs ? NULL : cubes, count);
        const uint32_t capacities[] = {1, all.total / 2, all.total - 1, all.total};
        for (size_t c = 0; c < sizeof capacities / sizeof *capacities; c++) {
            const uint32_t capacity = capacities[c];
            const gpuprim_query_overlap_desc desc = {
                .bvh = s.bvh,
                .boxes = pairs ? (gpuprim_view){0} : test_view(env, cubes, count, sizeof *cubes),
                .count.max = pairs ? 0 : count,
                .queries_are_items = pairs,
                .capacity = capacity,
                .out_offsets = test_view(env, NULL, count + 1, 4),
                .out_indices = test_view(env, NULL, capacity, 4),
                .out_count = test_view(env, NULL, 1, 4),
                .out_total = test_view(env, NULL, 1, 4)};
            assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
            assert_int_equal(test_take_faults(env),
                             capacity < all.total ? GPUPRIM_FAULT_OUTPUT_FULL : 0);
            assert_int_equal(test_read_word(env, desc.out_count), capacity);
            assert_int_equal(test_read_word(env, desc.out_total), all.total);
            assert_view_equal(env, desc.out_indices, all.indices, capacity, 4);
            const uint32_t *offsets = test_read(env, desc.out_offsets, count + 1, 4);
            for (uint32_t i = 0; i <= count; i++) {
                assert_int_equal(offsets[i], all.offsets[i] < capacity ? all.offsets[i] : capacity);
            }
        }
    }
    subject_destroy(env, &s);
}

/* Runs the query only to count, and returns the total. */
static uint32_t total_with_budget(test_env *env, const subject *s, const box *queries,
                                  uint32_t count, uint32_t budget) {
    const gpuprim_query_overlap_desc desc = {.bvh = s->bvh,
                                             .boxes =
                                                 test_view(env, queries, count, sizeof *queries),
                                             .count.max = count,
                                             .work_budget = budget,
                                             .out_total = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    return test_read_word(env, desc.out_total);
}

static void the_total_saturates(void **state) {
    test_env *env = *state;
    if (env->software) {
        skip_because("2^32 results need a GPU");
    }
    const uint32_t count = 66000;
    subject s = {0};
    box *queries = subject_of_cubes(env, &s, count);
    for (uint32_t i = 0; i < count; i++) {
        queries[i] = everything;
    }
    assert_int_equal(total_with_budget(env, &s, queries, count, 0), UINT32_MAX);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_OUTPUT_FULL);
    subject_destroy(env, &s);
}

/* The pass that counts and the pass that writes must stop at the same item. */
static void a_budget_leaves_the_first_results(void **state) {
    test_env *env = *state;
    const uint32_t count = 500;
    const box queries[2] = {everything, everything};
    subject s = {0};
    subject_of_cubes(env, &s, count);
    const overlaps all = check_overlaps(env, &s, queries, 1);
    const gpuprim_query_overlap_desc desc = {.bvh = s.bvh,
                                             .boxes = test_view(env, queries, 2, sizeof *queries),
                                             .count.max = 2,
                                             .work_budget = 100,
                                             .capacity = count,
                                             .out_offsets = test_view(env, NULL, 3, 4),
                                             .out_indices = test_view(env, NULL, count, 4)};
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_WORK_BUDGET);
    const uint32_t *offsets = test_read(env, desc.out_offsets, 3, 4);
    const uint32_t *indices = test_read(env, desc.out_indices, count, 4);
    const uint32_t each = offsets[1];
    assert_in_range(each, 1, 100);
    assert_int_equal(offsets[2], 2 * each);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(indices[i], i < 2 * each ? all.indices[i % each] : TEST_GUARD);
    }
    assert_int_equal(total_with_budget(env, &s, queries, 1, 2 * count), count);
    subject_destroy(env, &s);
}

/* A far item, one around all the others, or a hundred whose sizes double. */
static void a_few_far_or_huge_items_add_little_work(void **state) {
    test_env *env = *state;
    const uint32_t count = 20000;
    subject s = {0};
    box *cubes = subject_of_cubes(env, &s, count);
    const box *queries = subject_boxes(env, &s, 200);
    const float sizes[] = {1e4f, 1e7f, 1e12f, 1e30f};
    for (uint32_t round = 0; round < 9; round++) {
        for (int i = 0; i < (round < 8 ? 1 : 100); i++) {
            const float high = round < 8 ? sizes[round / 2] : ldexpf(4, i);
            const float low = round % 2 ? -high : high / 2;
            cubes[i] = (box){{low, low, low}, {high, high, high}};
        }
        subject_set_boxes(env, &s, cubes, count, false);
        assert_int_equal(total_with_budget(env, &s, queries, 200, 800),
                         check_overlaps(env, &s, queries, 200).total);
        assert_int_equal(test_take_faults(env), 0);
    }
    subject_destroy(env, &s);
}

/* First three half spaces, and then boxes with any of their sides at either infinity. */
static void infinite_boxes_are_found(void **state) {
    test_env *env = *state;
    box boxes[603];
    random_cubes(&env->rng, boxes, 603);
    for (size_t axis = 0; axis < 3; axis++) {
        boxes[axis] = everything;
        boxes[axis].high[axis] = 0.3f;
    }
    subject s = {0};
    for (int round = 0; round < 3; round++) {
        subject_set_boxes(env, &s, boxes, 603, round == 1);
        assert_true(check_overlaps(env, &s, NULL, 603).offsets[3] > 400);
        check_overlaps(env, &s, boxes, 603);
        for (size_t i = 0; i < 300; i++) {
            box *b = &boxes[3 + rng_below(&env->rng, 600)];
            (i % 2 ? b->high : b->low)[i % 3] = (i % 2 == 1) == (i % 10 < 8) ? INFINITY : -INFINITY;
        }
    }
    subject_destroy(env, &s);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_that_only_touch_are_included),
        cmocka_unit_test(the_box_of_a_triangle_is_exact),
        cmocka_unit_test(one_box_around_all_finds_them_all),
        cmocka_unit_test(senseless_boxes_touch_nothing),
        cmocka_unit_test(the_first_results_survive_a_full_output),
        cmocka_unit_test(the_total_saturates),
        cmocka_unit_test(a_budget_leaves_the_first_results),
        cmocka_unit_test(a_few_far_or_huge_items_add_little_work),
        cmocka_unit_test(infinite_boxes_are_found),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
