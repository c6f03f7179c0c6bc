/* What prepare mode must foresee: compiles that a driver puts off, and structures of several sizes.
 * test_failures.c has its promise for each operation alone. */
#include "harness/strict.h"
#include "neighbours.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

/* ---- llvmpipe compiles a program at its first launch ---- */

static GLint launched[1024];
static size_t launched_count;

static void note_launch(void) {
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    size_t i = 0;
    while (i < launched_count && launched[i] != program) {
        i++;
    }
    assert_true(i < sizeof launched / sizeof *launched);
    launched[i] = program;
    launched_count += i == launched_count;
}

/* Mesa skips a direct launch of no groups. */
static void GLAD_API_PTR launch(GLuint x, GLuint y, GLuint z) {
    if (x > 0 && y > 0 && z > 0) {
        note_launch();
    }
    ((PFNGLDISPATCHCOMPUTEPROC)strict_get_proc_address("glDispatchCompute"))(x, y, z);
}

static void GLAD_API_PTR launch_indirect(GLintptr offset) {
    note_launch();
    ((PFNGLDISPATCHCOMPUTEINDIRECTPROC)strict_get_proc_address("glDispatchComputeIndirect"))(
        offset);
}

static gpuprim_proc watching_driver(const char *name) {
    return strcmp(name, "glDispatchCompute") == 0           ? (gpuprim_proc)launch
           : strcmp(name, "glDispatchComputeIndirect") == 0 ? (gpuprim_proc)launch_indirect
                                                            : strict_get_proc_address(name);
}

static void a_prepared_call_launches_no_program_for_the_first_time(void **state) {
    test_env *env = *state;
    launched_count = 0;
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = watching_driver;
    gpuprim_context *gp = test_context(env, &desc);
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op =
            operation_begin(env, gp, index, (operation_options){.size = 300, .gpu_counts = true});
        uint64_t digest = operation_digest(op);
        assert_ok(env, gpuprim_set_prepare_mode(gp, true));
        assert_ok(env, operation_run(op));
        assert_ok(env, gpuprim_set_prepare_mode(gp, false));
        size_t before = launched_count;
        assert_true(op->grid || op->point_tree || operation_digest(op) == digest);
        assert_ok(env, operation_run(op));
        assert_int_equal(launched_count, before);
        operation_end(op);
        test_release(env);
    }
}

/* A range of 0 to 1 has a kernel of its own, but a host may change the range in every frame. */
static void a_histogram_is_prepared_for_any_range(void **state) {
    test_env *env = *state;
    const double highs[] = {1, 0.7};
    for (size_t i = 0; i < 2; i++) {
        gpuprim_context *gp = test_context(env, &env->desc);
        gpuprim_histogram_desc desc = {.values = test_view(env, (const float[]){0.6f}, 1, 4),
                                       .type = GPUPRIM_F32,
                                       .count.max = 1,
                                       .bin_count = 2,
                                       .high = highs[i],
                                       .out_counts = test_view(env, NULL, 2, 4)};
        assert_ok(env, gpuprim_set_prepare_mode(gp, true));
        assert_ok(env, gpuprim_histogram(gp, &desc));
        assert_ok(env, gpuprim_set_prepare_mode(gp, false));
        gpuprim_info before, after;
        assert_ok(env, gpuprim_get_info(gp, &before));
        desc.high = highs[1 - i];
        assert_ok(env, gpuprim_histogram(gp, &desc));
        assert_ok(env, gpuprim_get_info(gp, &after));
        assert_int_equal(after.program_count, before.program_count);
        assert_view_equal(env, desc.out_counts, ((const uint32_t[]){0, 1}), 2, 4);
    }
}

/* ---- A query of a structure's own points ---- */

enum {
    MANY = 16000,
    FEW = 100
};

typedef enum query_kind {
    RADIUS,
    KNN,
    KNN_GRID,
    QUERY_KINDS
} query_kind;

/* Every view is the start of a buffer with room for that many points. */
static gpuprim_status query(test_env *env, const structure *s, query_kind kind, uint32_t points) {
    gpuprim_view out = test_view(env, NULL, points + 1, 16);
    if (kind == RADIUS) {
        return gpuprim_query_radius(env->gp,
                                    &(gpuprim_query_radius_desc){.grid = s->grid,
                                                                 .tree = s->tree,
                                                                 .queries_are_points = true,
                                                                 .radius = 0.01f,
                                                                 .out_offsets = out});
    }
    if (kind == KNN || !s->grid) {
        return gpuprim_query_knn(env->gp, &(gpuprim_query_knn_desc){.grid = s->grid,
                                                                    .tree = s->tree,
                                                                    .queries_are_points = true,
                                                                    .k = 4,
                                                                    .out_indices = out});
    }
    return gpuprim_query_knn_grid(
        env->gp, &(gpuprim_query_knn_grid_desc){.grid = s->grid,
                                                .queries_are_points = true,
                                                .k = 4,
                                                .values = test_view(env, NULL, points, 16),
                                                .out_sums = out});
}

static void prepare_a_smaller_build(test_env *env, const structure *s) {
    gpuprim_view points = test_cloud_view(env, test_uniform_cloud(env, FEW, 3), (placement){0});
    assert_ok(env, s->grid
                       ? gpuprim_grid_build(env->gp, &(gpuprim_grid_build_desc){.grid = s->grid,
                                                                                .points = points,
                                                                                .count.max = FEW})
                       : gpuprim_point_tree_build(env->gp, &(gpuprim_point_tree_build_desc){
                                                               s->tree, points, {.max = FEW}}));
}

static void a_query_is_prepared_for_the_largest_build(void **state) {
    test_env *env = *state;
    for (structure_kind kind = HASHED_GRID; kind <= POINT_TREE; kind++) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = test_uniform_cloud(env, MANY, 3)});
        for (query_kind q = RADIUS; q < QUERY_KINDS; q++) {
            assert_ok(env, gpuprim_scratch_release(env->gp));
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
            prepare_a_smaller_build(env, &s);
            assert_ok(env, query(env, &s, q, MANY));
            assert_ok(env, query(env, &s, q, FEW)); /* views need only fit the last build */
            assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
            test_steady_state(env, true);
            assert_ok(env, query(env, &s, q, MANY));
            test_steady_state(env, false);
        }
        structure_destroy(env, &s);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_call_launches_no_program_for_the_first_time),
        cmocka_unit_test(a_histogram_is_prepared_for_any_range),
        cmocka_unit_test(a_query_is_prepared_for_the_largest_build),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
