#include "gpuprim/graph.h"
#include "graphs.h"
#include "harness.h"

#include <string.h>

#define NONE GPUPRIM_NONE
#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* A search on the GPU, and what the serial one says of it. */
typedef struct search {
    gpuprim_bfs_desc desc;
    uint32_t vertex_count, max_depth;
    uint32_t *depths, *parents;
} search;

static search expect(test_env *env, const graph *g, const uint32_t *sources, uint32_t count) {
    search s = {.vertex_count = g->vertex_count,
                .depths = test_array(env, g->vertex_count + 1, 4),
                .parents = test_array(env, g->vertex_count + 1, 4)};
    s.max_depth = graph_search(g, sources, count, s.parents, s.depths);
    graph_parents(g, s.depths, s.parents);
    return s;
}

/* Frees the graph. */
static search set_up(test_env *env, graph g, const uint32_t *sources, uint32_t source_count) {
    search s = expect(env, &g, sources, source_count);
    s.desc = (gpuprim_bfs_desc){.offsets = test_view(env, g.offsets, g.vertex_count + 1, 4),
                                .vertex_count.max = g.vertex_count,
                                .edges = test_view(env, g.edges, g.edge_count, 4),
                                .edge_count.max = g.edge_count,
                                .sources = test_view(env, sources, source_count, 4),
                                .source_count.max = source_count,
                                .out_depths = test_view(env, NULL, g.vertex_count, 4),
                                .out_parents = test_view(env, NULL, g.vertex_count, 4),
                                .out_max_depth = test_view(env, NULL, 1, 4),
                                .out_done = test_view(env, NULL, 1, 4)};
    graph_free(&g);
    return s;
}

static search from_zero(test_env *env, graph g) {
    return set_up(env, g, (const uint32_t[]){0}, 1);
}

static void assert_complete(test_env *env, const search *s) {
    assert_view_equal(env, s->desc.out_depths, s->depths, s->vertex_count, 4);
    if (s->desc.out_parents.buffer) {
        assert_view_equal(env, s->desc.out_parents, s->parents, s->vertex_count, 4);
    }
    assert_int_equal(test_read_word(env, s->desc.out_max_depth), s->max_depth);
    assert_int_equal(test_read_word(env, s->desc.out_done), 1);
}

static void run_and_compare(test_env *env, const search *s) {
    assert_ok(env, gpuprim_bfs(env->gp, &s->desc));
    assert_complete(env, s);
}

/* Vertex 0 leads to vertices 1 to `degree`, and each of those to one more. */
static graph star(test_env *env, uint32_t degree) {
    graph_edge *list = test_array(env, 2 * (size_t)degree, sizeof *list);
    for (uint32_t i = 0; i < degree; i++) {
        list[i] = (graph_edge){0, 1 + i};
        list[degree + i] = (graph_edge){1 + i, 1 + degree + i};
    }
    return graph_from_edges(1 + 2 * degree, list, 2 * (size_t)degree, false);
}

/* ---- Answers ---- */

static void follows_edges_not_vertex_order(void **state) {
    test_env *env = *state;
    const graph_edge list[] = {{0, 4}, {4, 1}, {1, 3}, {3, 2}};
    const search s = from_zero(env, graph_from_edges(5, list, LENGTH(list), false));
    run_and_compare(env, &s);
    assert_view_equal(env, s.desc.out_depths, (uint32_t[]){0, 2, 4, 3, 1}, 5, 4);
    assert_view_equal(env, s.desc.out_parents, (uint32_t[]){NONE, 4, 3, 1, 0}, 5, 4);
}

static void ignores_self_loops_and_repeats(void **state) {
    test_env *env = *state;
    const graph_edge list[] = {{3, 3}, {3, 0}, {3, 0}, {1, 0}, {0, 0}, {0, 2}, {4, 3}};
    const search s =
        set_up(env, graph_from_edges(5, list, LENGTH(list), false), (uint32_t[]){3, 1, 3, 3}, 4);
    run_and_compare(env, &s);
    assert_view_equal(env, s.desc.out_depths, (uint32_t[]){1, 0, 2, 0, NONE}, 5, 4);
    assert_view_equal(env, s.desc.out_parents, (uint32_t[]){1, NONE, 0, NONE, NONE}, 5, 4);
}

static void takes_graphs_with_nothing_in_them(void **state) {
    test_env *env = *state;
    search s = set_up(env, graph_from_edges(3, NULL, 0, false), (uint32_t[]){1}, 1);
    s.desc.edges = (gpuprim_view){0};
    run_and_compare(env, &s);

    s.desc.source_count = test_gpu_count(env, 0, 1);
    s.depths[1] = NONE;
    run_and_compare(env, &s);

    s.desc.vertex_count.max = 0;
    s.desc.offsets = s.desc.out_depths = s.desc.out_parents = (gpuprim_view){0};
    s.desc.out_done = test_view(env, NULL, 1, 4);
    assert_ok(env, gpuprim_bfs(env->gp, &s.desc));
    assert_int_equal(test_read_word(env, s.desc.out_done), 1);
}

/* Whatever the tuning, the limits of a narrow level and of a hub are 1, 3 or 5 times a power of
 * two. */
static void takes_every_degree(void **state) {
    test_env *env = *state;
    for (uint32_t power = 128; power <= 1024; power *= 2) {
        for (uint32_t limit = power; limit <= 5 * power; limit += 2 * power) {
            for (uint32_t degree = limit - 1; degree <= limit + 1; degree++) {
                const search s = from_zero(env, star(env, degree));
                run_and_compare(env, &s);
                test_release(env);
            }
        }
    }
}

static void completes_a_hub_of_200000_edges(void **state) {
    test_env *env = *state;
    const search s = from_zero(env, star(env, 200000));
    run_and_compare(env, &s);
    assert_int_equal(s.max_depth, 2);
}

/* On llvmpipe, more hubs than a work group has invocations; elsewhere, what a strict block holds.
 */
static void completes_a_level_of_hubs(void **state) {
    test_env *env = *state;
    const uint32_t hubs = env->software ? 150 : 780;
    const uint32_t degree = env->software ? 600 : 5200;
    const uint32_t vertex_count = 2 + hubs + 20000;
    graph_edge *list = test_array(env, (size_t)hubs * (degree + 1) + 1, sizeof *list);
    size_t count = 0;
    list[count++] = (graph_edge){0, 1};
    for (uint32_t hub = 2; hub < 2 + hubs; hub++) {
        list[count++] = (graph_edge){1, hub};
        for (uint32_t i = 0; i < degree; i++) {
            list[count++] = (graph_edge){hub, rng_below(&env->rng, vertex_count)};
        }
    }
    const search s = from_zero(env, graph_from_edges(vertex_count, list, count, false));
    run_and_compare(env, &s);
}

/* Narrow levels find a hub, alone and beside an ordinary vertex, and go on after it. */
static void leaves_narrow_levels_at_a_hub(void **state) {
    test_env *env = *state;
    const uint32_t length = 20;
    const uint32_t repeats = 6000;
    graph_edge *list = test_array(env, length + 2 * repeats + 1, sizeof *list);
    size_t count = 0;
    for (uint32_t v = 0; v < length; v++) {
        list[count++] = (graph_edge){v, v + 1};
    }
    for (uint32_t i = 0; i < repeats; i++) {
        list[count++] = (graph_edge){5, 5 + i % 2};
        list[count++] = (graph_edge){12, 13};
    }
    list[count++] = (graph_edge){11, length + 1};
    const search s = from_zero(env, graph_from_edges(length + 2, list, count, false));
    run_and_compare(env, &s);
}

/* Deeper than one round runs, and than one batch of the blocking form. */
static void completes_a_long_chain(void **state) {
    test_env *env = *state;
    const search s = from_zero(env, graph_lattice(env->software ? 5000 : 200000, 1, 1));
    run_and_compare(env, &s);
}

/* The frontier grows out of one group and shrinks back into it. */
static void completes_a_lattice(void **state) {
    test_env *env = *state;
    const uint32_t side = env->software ? 36 : 80;
    search s = from_zero(env, graph_lattice(side, side, side));
    run_and_compare(env, &s);
    assert_int_equal(s.max_depth, 3 * (side - 1));

    s.desc.out_depths = test_view(env, NULL, s.vertex_count, 4);
    s.desc.out_parents = (gpuprim_view){0};
    run_and_compare(env, &s);
}

static void agrees_on_random_graphs(void **state) {
    test_env *env = *state;
    rng *r = &env->rng;
    for (uint32_t round = 0; round < (env->software ? 24 : 200) * env->effort; round++) {
        const uint32_t vertex_count = 1 + rng_below(r, 2u << rng_below(r, env->software ? 14 : 17));
        const uint32_t edge_count = rng_below(r, vertex_count << rng_below(r, 5));
        const uint32_t source_count = 1 + rng_below(r, 1u << rng_below(r, 13));
        uint32_t *sources = test_array(env, source_count, 4);
        for (uint32_t i = 0; i < source_count; i++) {
            sources[i] = rng_below(r, vertex_count);
        }
        const graph g = graph_random(r, vertex_count, edge_count, 1 + rng_below(r, 6));
        const search s = set_up(env, g, sources, source_count);
        run_and_compare(env, &s);
        test_release(env);
    }
}

static void check_road_network(test_env *env, const char *file, uint32_t vertex_count,
                               uint32_t max_depth, uint64_t depth_sum) {
    graph g;
    assert_true(graph_load(test_data_path(env, file), &g));
    assert_int_equal(g.vertex_count, vertex_count);
    const search s = from_zero(env, g);
    run_and_compare(env, &s);

    const uint32_t *depths = test_read(env, s.desc.out_depths, vertex_count, 4);
    uint64_t sum = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        sum += depths[v];
    }
    assert_int_equal(sum, depth_sum);
    assert_int_equal(test_read_word(env, s.desc.out_max_depth), max_depth);
}

static void crosses_new_york(void **state) {
    check_road_network(*state, "NY.gr.xz", 264346, 619, 90771609);
}

static void crosses_florida(void **state) {
    check_road_network(*state, "FLA.gr.xz", 1070376, 1920, 1206725808);
}

/* ---- Views and counts ---- */

static void takes_strided_views_and_gpu_counts(void **state) {
    test_env *env = *state;
    const uint32_t n = 3000;
    const uint32_t room = 500;
    graph g = graph_random(&env->rng, n, 4 * n, 3);
    const uint32_t sources[] = {17, 2999, 0, 5};
    search s = expect(env, &g, sources, 2);

    uint32_t *offsets = test_array(env, n + room + 1, 4);
    uint32_t *edges = test_array(env, g.edge_count + room, 4);
    memcpy(offsets, g.offsets, (n + 1) * sizeof *offsets);
    memcpy(edges, g.edges, g.edge_count * sizeof *edges);
    s.desc =
        (gpuprim_bfs_desc){.offsets = test_view_at(env, offsets, n + room + 1, 4, 4, 12),
                           .vertex_count = test_gpu_count(env, n, n + room),
                           .edges = test_view_at(env, edges, g.edge_count + room, 4, 144, 8),
                           .edge_count = test_gpu_count(env, g.edge_count, g.edge_count + room),
                           .sources = test_view_at(env, sources, 4, 4, 20, 16),
                           .source_count = test_gpu_count(env, 2, 4),
                           .out_depths = test_view_at(env, NULL, n + room, 4, 260, 8),
                           .out_parents = test_view_at(env, NULL, n + room, 4, 12, 20),
                           .out_max_depth = test_view_at(env, NULL, 1, 4, 36, 4),
                           .out_done = test_view_at(env, NULL, 1, 4, 4, 4)};
    graph_free(&g);
    run_and_compare(env, &s);

    const uint32_t *depths = test_read(env, s.desc.out_depths, n + room, 4);
    const uint32_t *parents = test_read(env, s.desc.out_parents, n + room, 4);
    for (uint32_t v = n; v < n + room; v++) {
        assert_int_equal(depths[v], TEST_GUARD);
        assert_int_equal(parents[v], TEST_GUARD);
    }
}

/* ---- Rounds ---- */

/* Checks that an unfinished search has written only whole levels. Returns the greatest depth. */
static uint32_t assert_partial(test_env *env, const search *s) {
    const uint32_t reached = test_read_word(env, s->desc.out_max_depth);
    const uint32_t *depths = test_read(env, s->desc.out_depths, s->vertex_count, 4);
    const uint32_t *parents = test_read(env, s->desc.out_parents, s->vertex_count, 4);
    for (uint32_t v = 0; v < s->vertex_count; v++) {
        assert_int_equal(depths[v], s->depths[v] <= reached ? s->depths[v] : NONE);
        assert_int_equal(parents[v], s->depths[v] <= reached ? s->parents[v] : NONE);
    }
    return reached;
}

static void resumes_after_any_round(void **state) {
    test_env *env = *state;
    for (uint32_t rounds = 1; rounds <= 4; rounds++) {
        search s = from_zero(env, graph_random(&env->rng, 30000, 90000, rounds));
        search other = from_zero(env, graph_lattice(9, 9, 1));
        s.desc.rounds = rounds;
        for (uint32_t reached = 0, done = 0; !done;) {
            assert_ok(env, gpuprim_bfs_advance(env->gp, &s.desc));
            done = test_read_word(env, s.desc.out_done);
            const uint32_t before = reached;
            reached = assert_partial(env, &s);
            assert_true(done || reached >= before + rounds);

            /* Nothing of the search lives in the context. */
            run_and_compare(env, &other);
            s.desc.resume = true;
            s.desc.sources = (gpuprim_view){0};
            s.desc.source_count = (gpuprim_count){0};
        }
        assert_complete(env, &s);
        assert_ok(env, gpuprim_bfs_advance(env->gp, &s.desc));
        assert_complete(env, &s);
        test_release(env);
    }
}

static void finishes_what_rounds_began(void **state) {
    test_env *env = *state;
    search s = from_zero(env, star(env, 9000));
    s.desc.rounds = 1;
    assert_ok(env, gpuprim_bfs_advance(env->gp, &s.desc));
    assert_int_equal(test_read_word(env, s.desc.out_done), 0);
    assert_int_equal(assert_partial(env, &s), 1);

    s.desc.rounds = 0;
    s.desc.resume = true;
    run_and_compare(env, &s);
}

static void runs_many_small_levels_in_a_round(void **state) {
    test_env *env = *state;
    search s = from_zero(env, graph_lattice(12, 12, 1));
    s.desc.rounds = 1;
    assert_ok(env, gpuprim_bfs_advance(env->gp, &s.desc));
    assert_complete(env, &s);
}

static void is_steady_after_preparing(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    search s = from_zero(env, graph_lattice(60, 60, 10));
    s.desc.rounds = s.max_depth;
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    assert_ok(env, gpuprim_bfs_advance(gp, &s.desc));
    s.desc.rounds = 0;
    assert_ok(env, gpuprim_bfs(gp, &s.desc));
    assert_ok(env, gpuprim_set_prepare_mode(gp, false));
    assert_int_equal(test_read_word(env, s.desc.out_depths), TEST_GUARD);

    test_steady_state(env, true);
    s.desc.rounds = 1;
    assert_ok(env, gpuprim_bfs_advance(gp, &s.desc));
    s.desc.rounds = s.max_depth;
    s.desc.resume = true;
    assert_ok(env, gpuprim_bfs_advance(gp, &s.desc));
    test_steady_state(env, false);
    assert_complete(env, &s);

    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_in_range(info.scratch_size, 4 * s.vertex_count, 6 * s.vertex_count + (1u << 20));
}

/* ---- Faults and errors ---- */

static void skips_what_names_no_vertex(void **state) {
    test_env *env = *state;
    const uint32_t degrees[] = {3, 400, 9000}; /* a narrow level, a list and a hub */
    for (size_t i = 0; i < LENGTH(degrees); i++) {
        graph g = star(env, degrees[i]);
        g.edges[0] = g.vertex_count;
        g.edges[2] = NONE;
        const search s = from_zero(env, g);
        run_and_compare(env, &s);
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    }
    const search s = set_up(env, graph_lattice(4, 1, 1), (uint32_t[]){4, 3, NONE}, 3);
    run_and_compare(env, &s);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
}

static void stops_at_broken_offsets(void **state) {
    test_env *env = *state;
    const uint32_t broken[][4] = {{0, 3, 1, 4}, {0, 1, 3, 5}, {NONE, 1, 3, 4}};
    for (size_t i = 0; i < LENGTH(broken); i++) {
        search s = from_zero(env, graph_lattice(3, 1, 1));
        s.desc.offsets = test_view(env, broken[i], 4, 4);
        s.depths = (uint32_t[]){0, NONE, NONE};
        s.parents = (uint32_t[]){NONE, NONE, NONE};
        s.max_depth = 0;
        run_and_compare(env, &s);
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    }
}

static void stops_when_resuming_from_junk(void **state) {
    test_env *env = *state;
    const uint32_t junk[] = {1, NONE - 1, NONE};
    search s = from_zero(env, graph_lattice(3, 1, 1));
    s.desc.out_depths = test_view(env, junk, 3, 4);
    s.desc.resume = true;
    assert_ok(env, gpuprim_bfs(env->gp, &s.desc));
    assert_view_equal(env, s.desc.out_depths, junk, 3, 4);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
}

static void refuses_bad_arguments(void **state) {
    test_env *env = *state;
    const search s = from_zero(env, graph_lattice(5, 1, 1));
    assert_int_equal(gpuprim_bfs(NULL, &s.desc), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_bfs(env->gp, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(gpuprim_bfs_advance(env->gp, NULL), GPUPRIM_ERROR_MISSING);

    gpuprim_bfs_desc d = s.desc;
    assert_error(env, GPUPRIM_ERROR_MISSING, "rounds", gpuprim_bfs_advance(env->gp, &d));
    d.rounds = GPUPRIM_MAX_BFS_ROUNDS + 1;
    assert_error(env, GPUPRIM_ERROR_VALUE, "rounds", gpuprim_bfs_advance(env->gp, &d));
    d.rounds = 1;
    assert_error(env, GPUPRIM_ERROR_VALUE, "rounds", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.source_count.max = 0;
    assert_error(env, GPUPRIM_ERROR_MISSING, "source_count", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.out_depths.buffer = 0;
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_depths", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.out_parents = d.out_depths;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_parents", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.out_depths = d.edges;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_depths", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.edge_count.max = 1000000;
    assert_error(env, GPUPRIM_ERROR_RANGE, "edges", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.offsets.offset += 2;
    assert_error(env, GPUPRIM_ERROR_ALIGNMENT, "offsets", gpuprim_bfs(env->gp, &d));
    d = s.desc;
    d.vertex_count.max = UINT32_MAX;
    assert_error(env, GPUPRIM_ERROR_LIMIT, "vertex_count", gpuprim_bfs(env->gp, &d));
    assert_int_equal(test_read_word(env, s.desc.out_depths), TEST_GUARD);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_edges_not_vertex_order),
        cmocka_unit_test(ignores_self_loops_and_repeats),
        cmocka_unit_test(takes_graphs_with_nothing_in_them),
        cmocka_unit_test(takes_every_degree),
        cmocka_unit_test(completes_a_hub_of_200000_edges),
        cmocka_unit_test(completes_a_level_of_hubs),
        cmocka_unit_test(leaves_narrow_levels_at_a_hub),
        cmocka_unit_test(completes_a_long_chain),
        cmocka_unit_test(completes_a_lattice),
        cmocka_unit_test(agrees_on_random_graphs),
        cmocka_unit_test(crosses_new_york),
        cmocka_unit_test(crosses_florida),
        cmocka_unit_test(takes_strided_views_and_gpu_counts),
        cmocka_unit_test(resumes_after_any_round),
        cmocka_unit_test(finishes_what_rounds_began),
        cmocka_unit_test(runs_many_small_levels_in_a_round),
        cmocka_unit_test(is_steady_after_preparing),
        cmocka_unit_test(skips_what_names_no_vertex),
        cmocka_unit_test(stops_at_broken_offsets),
        cmocka_unit_test(stops_when_resuming_from_junk),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return test_main_once(argc, argv, tests, LENGTH(tests));
}
