/* The k nearest for a large k, which the tuned path finds with a squad of lanes for each query,
 * and the portable path in rounds. takes_every_range_of_k, in test_neighbours.c, has the other
 * sizes of squad. */
#include "neighbours.h"

#include <math.h>

/* One variant serves all k from LEAST_K to MOST_K, and every test takes the same kinds of view. */
enum {
    LEAST_K = 33,
    MOST_K = 48
};

static const placement strided = {.offset = 4, .gap = 12};

/* The sizes lie around a leaf, a batch, k and a subtree that is taken whole. */
static void takes_few_points_and_few_queries(void **state) {
    test_env *env = *state;
    static const uint32_t sizes[] = {0, 1, 16, 17, 33, 40, 64, 65, 129, 700};
    FOR_EACH_KIND(kind) {
        for (uint32_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            structure s = structure_build(
                env,
                &(structure_desc){.kind = kind, .points = test_uniform_cloud(env, sizes[i], 3)});
            search q = {.queries = test_uniform_cloud(env, 2 * i + 1, 3),
                        .place = strided,
                        .k = i % 2 ? LEAST_K + i : MOST_K,
                        .skip_self = i % 3 == 0};
            q.queries.points[i].at[1] = i % 4 == 3 ? NAN : 2;
            q.place.spare = i;
            expect_knn(env, &s, &q);
            q.radius = 0.25f;
            expect_knn(env, &s, &q);
            structure_destroy(env, &s);
        }
    }
}

/* The budget is too small for a search that crosses the empty cells or tests all the duplicates. */
static void ends_soon_among_duplicates_and_in_a_lone_cluster(void **state) {
    test_env *env = *state;
    cloud c = test_uniform_cloud(env, 4000, 3);
    cloud_transform((cloud){c.points, LEAST_K + 1, 3}, 0.001f, 0);
    for (uint32_t i = LEAST_K + 1; i < c.count; i++) {
        c.points[i] = (point){{1, 1, 1}};
    }
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = c, .cells.cell_size = 0.1f});
        search q = {
            .queries = {c.points, 1, 3}, .place = strided, .k = LEAST_K, .work_budget = 300};
        expect_knn(env, &s, &q);
        q.queries.points = &c.points[c.count - 1];
        assert_true(expect_knn(env, &s, &q)[LEAST_K - 1] == 0);
        structure_destroy(env, &s);
    }
}

static gpuprim_view strided_rows(test_env *env, uint32_t count) {
    const size_t stride = sizeof(uint32_t[MOST_K]) + strided.gap;
    gpuprim_view view = test_view(env, NULL, count, stride);
    view.stride = stride;
    return view;
}

static void gives_what_it_found_within_a_budget_and_repeats_it(void **state) {
    test_env *env = *state;
    enum {
        QUERIES = 50
    };
    cloud c = test_cloud(env, 900, 3);
    cloud_on_lattice(c, &env->rng);
    FOR_EACH_KIND(kind) {
        structure s = structure_build(env, &(structure_desc){.kind = kind, .points = c});
        gpuprim_query_knn_desc desc = {.grid = s.grid,
                                       .tree = s.tree,
                                       .queries = test_cloud_view(env, c, strided),
                                       .count.max = QUERIES,
                                       .k = MOST_K};
        for (desc.work_budget = 0; desc.work_budget <= 60; desc.work_budget += 60) {
            const uint32_t *indices[2];
            for (size_t run = 0; run < 2; run++) {
                desc.out_indices = strided_rows(env, QUERIES);
                desc.out_distances2 = strided_rows(env, QUERIES);
                assert_ok(env, gpuprim_query_knn(env->gp, &desc));
                assert_int_equal(test_take_faults(env),
                                 desc.work_budget ? GPUPRIM_FAULT_WORK_BUDGET : 0);
                indices[run] = test_read(env, desc.out_indices, QUERIES, sizeof(uint32_t[MOST_K]));
            }
            assert_memory_equal(indices[0], indices[1], sizeof(uint32_t[QUERIES][MOST_K]));
            const float *distances2 =
                test_read(env, desc.out_distances2, QUERIES, sizeof(uint32_t[MOST_K]));
            for (uint32_t i = 0; i < QUERIES * MOST_K; i++) {
                const uint32_t index = indices[0][i];
                assert_true(index < c.count || (index == GPUPRIM_NONE && i % MOST_K != 0));
                assert_true(distances2[i] ==
                            (index == GPUPRIM_NONE
                                 ? INFINITY
                                 : point_distance2(c.points[index], c.points[i / MOST_K])));
            }
        }
        structure_destroy(env, &s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_few_points_and_few_queries),
        cmocka_unit_test(ends_soon_among_duplicates_and_in_a_lone_cluster),
        cmocka_unit_test(gives_what_it_found_within_a_budget_and_repeats_it),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
