#include "gpuprim/graph.h"
#include "graphs.h"
#include "harness.h"

#include <string.h>

#define NONE GPUPRIM_NONE
#define LENGTH(array) (sizeof(array) / sizeof *(array))

static gpuprim_components_desc describe(test_env *env, const graph *g) {
    return (gpuprim_components_desc){.offsets = test_view(env, g->offsets, g->vertex_count + 1, 4),
                                     .vertex_count.max = g->vertex_count,
                                     .edges = test_view(env, g->edges, g->edge_count, 4),
                                     .edge_count.max = g->edge_count,
                                     .out_labels = test_view(env, NULL, g->vertex_count, 4),
                                     .out_count = test_view(env, NULL, 1, 4)};
}

/* Frees the graph, and gives the number of components. */
static uint32_t compare(test_env *env, const gpuprim_components_desc *desc, graph g) {
    uint32_t *labels = test_array(env, g.vertex_count, sizeof *labels);
    const uint32_t count = graph_components(&g, labels);
    assert_view_equal(env, desc->out_labels, labels, g.vertex_count, 4);
    assert_int_equal(test_read_word(env, desc->out_count), count);
    graph_free(&g);
    return count;
}

static uint32_t expect_components(test_env *env, graph g) {
    const gpuprim_components_desc desc = describe(env, &g);
    assert_ok(env, gpuprim_components(env->gp, &desc));
    return compare(env, &desc, g);
}

static void labels_by_the_lowest_vertex(void **state) {
    test_env *env = *state;
    const graph_edge list[] = {{6, 4}, {1, 4}, {2, 2}, {5, 0}, {5, 0}, {0, 5}};
    graph g = graph_from_edges(7, list, LENGTH(list), false);
    const gpuprim_components_desc desc = describe(env, &g);
    assert_ok(env, gpuprim_components(env->gp, &desc));
    assert_view_equal(env, desc.out_labels, (uint32_t[]){0, 1, 2, 3, 1, 0, 1}, 7, 4);
    assert_int_equal(compare(env, &desc, g), 4);
}

static void takes_graphs_with_nothing_in_them(void **state) {
    test_env *env = *state;
    assert_int_equal(expect_components(env, graph_from_edges(0, NULL, 0, false)), 0);
    assert_int_equal(expect_components(env, graph_from_edges(700, NULL, 0, false)), 700);

    gpuprim_components_desc desc = {.out_count = test_view(env, NULL, 1, 4)};
    assert_ok(env, gpuprim_components(env->gp, &desc));
    assert_int_equal(test_read_word(env, desc.out_count), 0);
    desc.offsets = test_view(env, (uint32_t[]){0, 0, 0}, 3, 4);
    desc.vertex_count.max = 2;
    desc.out_labels = test_view(env, NULL, 2, 4);
    assert_ok(env, gpuprim_components(env->gp, &desc));
    assert_view_equal(env, desc.out_labels, (uint32_t[]){0, 1}, 2, 4);
}

/* Linking by vertex number would give the ordered paths a tree a million deep. */
static void joins_a_path_of_a_million_however_numbered(void **state) {
    test_env *env = *state;
    const uint32_t count = 1000000;
    for (int numbering = 0; numbering < 3; numbering++) {
        uint32_t *order = test_array(env, count, sizeof *order);
        graph_edge *list = test_array(env, count, sizeof *list);
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t other = numbering == 2 ? rng_below(&env->rng, i + 1) : i;
            order[i] = order[other];
            order[other] = numbering == 1 ? count - 1 - i : i;
        }
        for (uint32_t i = 1; i < count; i++) {
            list[i - 1] = (graph_edge){order[i - 1], order[i]};
        }
        assert_int_equal(expect_components(env, graph_from_edges(count, list, count - 1, false)),
                         1);
        test_release(env);
    }
}

/* The edges leave the hub, enter it, or both. They are too many for one loop on Mesa 22.3. */
static void joins_a_star(void **state) {
    test_env *env = *state;
    const uint32_t count = 200000;
    graph_edge *list = test_array(env, count, sizeof *list);
    for (uint32_t form = 0; form < 3; form++) {
        const uint32_t hub = form * (count - 1) / 2;
        for (uint32_t i = 0; i < count; i++) {
            list[i] = form == 1 ? (graph_edge){i, hub} : (graph_edge){hub, i};
        }
        assert_int_equal(expect_components(env, graph_from_edges(count, list, count, form == 2)),
                         1);
    }
}

/* A giant, and as many other vertices, each with at most one edge that matters. That edge is listed
 * from one end only, after self-loops that keep it out of the sample. Some lists are longer than a
 * tile of edges, and with a `spacing` above 1 a tile spans many vertices that have no edges. */
static graph hide_edges(test_env *env, uint32_t half, uint32_t spacing) {
    rng *r = &env->rng;
    graph_edge *list = test_array(env, 40 * (size_t)half, sizeof *list);
    size_t count = 0;
    for (uint32_t i = 0; i < 8 * half; i++) {
        list[count++] = (graph_edge){i % half * 2 * spacing, rng_below(r, half) * 2 * spacing};
    }
    for (uint32_t i = 0; i < half; i++) {
        const uint32_t own = (2 * i + 1) * spacing;
        const uint32_t other = rng_below(r, 2 * half) * spacing;
        const uint32_t loops = i % 500 == 0 ? 2500 : 2 + rng_below(r, 8);
        for (uint32_t loop = 0; loop < loops; loop++) {
            list[count++] = (graph_edge){own, own};
        }
        if (i % 3 != 2) {
            list[count++] = i % 3 ? (graph_edge){other, own} : (graph_edge){own, other};
        }
    }
    return graph_from_edges(2 * half * spacing, list, count, false);
}

static void finds_edges_that_the_sample_misses(void **state) {
    test_env *env = *state;
    expect_components(env, hide_edges(env, 5000, 1));
    expect_components(env, hide_edges(env, 1000, 50));
}

/* The graphs range from many small components, through the birth of a giant one, to that alone. */
static void agrees_on_random_graphs(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 60 * env->effort; round++) {
        const uint32_t most = env->software ? 14 : 20;
        const uint32_t vertices = 1 + rng_below(&env->rng, 2u << rng_below(&env->rng, most));
        const uint32_t edges = rng_below(&env->rng, round % 4 ? vertices : 4 * vertices);
        expect_components(env, graph_random(&env->rng, vertices, edges, 1 + round % 3));
        test_release(env);
    }
}

static void finds_each_road_network_whole(void **state) {
    test_env *env = *state;
    static const char *const files[] = {"NY.gr.xz", "FLA.gr.xz"};
    for (size_t i = 0; i < LENGTH(files); i++) {
        graph g;
        assert_true(graph_load(test_data_path(env, files[i]), &g));
        assert_int_equal(expect_components(env, g), 1);
    }
}

/* The edges before the first offset and after the last belong to no vertex, and name none. */
static void takes_strided_views_and_gpu_counts(void **state) {
    test_env *env = *state;
    const uint32_t spare = 3000;
    for (uint32_t vertices = 0; vertices <= 2000; vertices += 2000) {
        graph g = graph_random(&env->rng, vertices, vertices / 2, 1);
        uint32_t *offsets = test_array(env, vertices + spare + 1, 4);
        uint32_t *edges = test_array(env, g.edge_count + spare, 4);
        memset(edges, 0xFF, (g.edge_count + spare) * sizeof *edges);
        memcpy(edges + 5, g.edges, g.edge_count * sizeof *edges);
        for (uint32_t i = 0; i <= vertices; i++) {
            offsets[i] = g.offsets[i] + 5;
        }
        const gpuprim_components_desc desc = {
            .offsets = test_view_at(env, offsets, vertices + spare + 1, 4, 4, 12),
            .vertex_count = test_gpu_count(env, vertices, vertices + spare),
            .edges = test_view_at(env, edges, g.edge_count + spare, 4, 260, 8),
            .edge_count = test_gpu_count(env, g.edge_count + 9, g.edge_count + spare),
            .out_labels = test_view_at(env, NULL, vertices + spare, 4, 8, 20),
            .out_count = test_view_at(env, NULL, 1, 4, 12, 0)};
        assert_ok(env, gpuprim_components(env->gp, &desc));
        compare(env, &desc, g);
        const uint32_t *labels = test_read(env, desc.out_labels, vertices + spare, 4);
        for (uint32_t i = vertices; i < vertices + spare; i++) {
            assert_int_equal(labels[i], TEST_GUARD);
        }
    }
}

static void is_steady_after_preparing_in_little_memory(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = test_context(env, &env->desc);
    graph g = graph_random(&env->rng, 20000, 200000, 2);
    const gpuprim_components_desc desc = describe(env, &g);
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    assert_ok(env, gpuprim_components(gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(gp, false));
    assert_int_equal(test_read_word(env, desc.out_labels), TEST_GUARD);

    test_steady_state(env, true);
    assert_ok(env, gpuprim_components(gp, &(gpuprim_components_desc){.out_count = desc.out_count}));
    assert_ok(env, gpuprim_components(gp, &desc));
    test_steady_state(env, false);
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_in_range(info.scratch_size, 1,
                    4 * g.vertex_count + g.vertex_count / 8 + g.edge_count / 128 + 4096);
    compare(env, &desc, g);
}

static void skips_an_edge_that_names_no_vertex(void **state) {
    test_env *env = *state;
    const graph_edge list[] = {{0, 4}, {0, 1}, {2, NONE}, {3, 2}};
    assert_int_equal(expect_components(env, graph_from_edges(4, list, LENGTH(list), false)), 2);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);

    graph whole = graph_lattice(20, 20, 20); /* all other edges are within the giant */
    whole.edges[whole.offsets[4210] + 5] = whole.vertex_count;
    assert_int_equal(expect_components(env, whole), 1);
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
}

static void follows_no_edge_if_the_offsets_are_broken(void **state) {
    test_env *env = *state;
    const uint32_t broken[][4] = {{0, 3, 1, 4}, {0, 1, 3, 5}, {NONE, 1, 3, 4}};
    graph g = graph_lattice(3, 1, 1);
    for (size_t i = 0; i < LENGTH(broken); i++) {
        gpuprim_components_desc desc = describe(env, &g);
        desc.offsets = test_view(env, broken[i], 4, 4);
        assert_ok(env, gpuprim_components(env->gp, &desc));
        assert_view_equal(env, desc.out_labels, (uint32_t[]){0, 1, 2}, 3, 4);
        assert_int_equal(test_read_word(env, desc.out_count), 3);
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    }
    graph_free(&g);
}

/* Other work groups have joined their vertices by the time that the fault is known. */
static void undoes_all_joins_if_one_offset_is_broken(void **state) {
    test_env *env = *state;
    graph g = graph_random(&env->rng, 20000, 60000, 1);
    g.offsets[15000] = 0;
    const gpuprim_components_desc desc = describe(env, &g);
    assert_ok(env, gpuprim_components(env->gp, &desc));
    compare(env, &desc, graph_from_edges(g.vertex_count, NULL, 0, false));
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    graph_free(&g);
}

static void refuses_bad_arguments(void **state) {
    test_env *env = *state;
    graph g = graph_lattice(5, 1, 1);
    const gpuprim_components_desc good = describe(env, &g);
    graph_free(&g);
    gpuprim_components_desc d = good;
    d.out_labels.buffer = 0;
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_labels", gpuprim_components(env->gp, &d));
    d.out_labels = d.edges;
    assert_error(env, GPUPRIM_ERROR_OVERLAP, "out_labels", gpuprim_components(env->gp, &d));
    d = good;
    d.vertex_count.max = UINT32_MAX;
    assert_error(env, GPUPRIM_ERROR_LIMIT, "vertex_count", gpuprim_components(env->gp, &d));
    assert_int_equal(test_read_word(env, good.out_labels), TEST_GUARD);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_by_the_lowest_vertex),
        cmocka_unit_test(takes_graphs_with_nothing_in_them),
        cmocka_unit_test(joins_a_path_of_a_million_however_numbered),
        cmocka_unit_test(joins_a_star),
        cmocka_unit_test(finds_edges_that_the_sample_misses),
        cmocka_unit_test(agrees_on_random_graphs),
        cmocka_unit_test(finds_each_road_network_whole),
        cmocka_unit_test(takes_strided_views_and_gpu_counts),
        cmocka_unit_test(is_steady_after_preparing_in_little_memory),
        cmocka_unit_test(skips_an_edge_that_names_no_vertex),
        cmocka_unit_test(follows_no_edge_if_the_offsets_are_broken),
        cmocka_unit_test(undoes_all_joins_if_one_offset_is_broken),
        cmocka_unit_test(refuses_bad_arguments),
    };
    return test_main_once(argc, argv, tests, LENGTH(tests));
}
