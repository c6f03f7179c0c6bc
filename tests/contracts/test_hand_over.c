/* Words that one work group hands to another, on a simulated GPU that orders no more than the
 * specifications promise. Once an invocation has changed a counter, it receives only zeros until it
 * fences. */
#include "bvh_models.h"

#include "gpuprim/array.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

/* The library reads a handed-over word with atomicOr(word, 0u), so that call is weakened. */
static const char weak_atomics[] =
    "bool unfenced = false;\n"
    "void fence() { memoryBarrierBuffer(); unfenced = false; }\n"
    "uint counted(uint old) { unfenced = true; return old; }\n"
    "#define memoryBarrierBuffer() fence()\n"
    "#define atomicAdd(word, value) counted(atomicAdd(word, value))\n"
    "#define atomicXor(word, value) counted(atomicXor(word, value))\n"
    "#define atomicOr(word, value) (unfenced && (value) == 0u ? 0u : atomicOr(word, value))\n";

/* Each kernel, and its declaration of the block that it receives from, which must be coherent. */
static const char *const coherent_blocks[][2] = {
    {"// kernel: array/reduce.comp", "GP_RECEIVED buffer gp_partials_"},
    {"// kernel: array/histogram.comp", "#define GP_POLLED GP_RECEIVED"},
    {"// kernel: array/sort/small.comp", "GP_RECEIVED buffer gp_sorted_"},
    {"#define PHASE 1\n", "GP_RECEIVED buffer gp_chain_totals_"},
    {"// kernel: bvh/fit.comp", "GP_RECEIVED buffer gp_exact_bounds_"},
    {"// kernel: bvh/replan.comp", "GP_RECEIVED buffer gp_branches_"},
    {"// kernel: bvh/replan.comp", "GP_RECEIVED buffer gp_plans_"}};

static uint32_t declared; /* a bit for each of those that was seen */

static void GLAD_API_PTR weaken(GLuint shader, GLsizei count, const GLchar *const *texts,
                                const GLint *lengths) {
    assert_true(count == 1 && !lengths);
    const char *body = strstr(texts[0], "// kernel: ");
    assert_non_null(strstr(texts[0], "#define GP_QUIRK_orders_atomics 0"));
    for (uint32_t i = 0; i < sizeof coherent_blocks / sizeof *coherent_blocks; i++) {
        bool has_both = strstr(body, coherent_blocks[i][0]) && strstr(body, coherent_blocks[i][1]);
        declared |= (uint32_t)has_both << i;
    }
    const GLint parts[] = {(GLint)(body - texts[0]), -1, -1};
    glShaderSource(shader, 3, (const char *[]){texts[0], weak_atomics, body}, parts);
}

static gpuprim_proc weak_driver(const char *name) {
    return strcmp(name, "glShaderSource") == 0 ? (gpuprim_proc)weaken
                                               : strict_get_proc_address(name);
}

static test_env on_weak_gpu(test_env *env) {
    test_env weak = *env;
    weak.desc.get_proc_address = weak_driver;
    weak.desc.portable = true; /* this path trusts no driver to order atomics */
    weak.gp = test_context(env, &weak.desc);
    declared = 0;
    return weak;
}

static void the_last_group_sees_what_the_others_sent(void **state) {
    test_env env = on_weak_gpu(*state);
    const uint32_t count = 100000, few = 100;
    uint32_t *values = test_array(&env, count, 4), *sums = test_array(&env, count, 4);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = 1 - i % 2;
        sums[i] = (i + 1) / 2;
    }
    const gpuprim_view view = test_view(&env, values, count, 4),
                       out = test_view(&env, NULL, count, 4);
    assert_ok(&env,
              gpuprim_reduce(env.gp, &(gpuprim_reduce_desc){view, GPUPRIM_U32, .count.max = count,
                                                            .out_total = out}));
    assert_int_equal(test_read_word(&env, out), count / 2);
    assert_ok(&env, gpuprim_histogram(
                        env.gp, &(gpuprim_histogram_desc){view, GPUPRIM_U32, .count.max = count,
                                                          .bin_count = 2, .out_counts = out}));
    assert_view_equal(&env, out, (uint32_t[]){count / 2, count / 2}, 2, 4);
    assert_ok(&env, gpuprim_scan(env.gp, &(gpuprim_scan_desc){view, GPUPRIM_U32, .count.max = count,
                                                              .out_values = out}));
    assert_view_equal(&env, out, sums, count, 4);

    assert_ok(&env,
              gpuprim_sort(env.gp, &(gpuprim_sort_desc){view, GPUPRIM_U32, .count.max = few}));
    for (uint32_t i = 0; i < few; i++) {
        values[i] = i >= few / 2;
    }
    assert_view_equal(&env, view, values, few, 4);
    assert_int_equal(declared, 15);
}

static void a_node_sees_the_boxes_that_its_other_children_sent(void **state) {
    test_env env = on_weak_gpu(*state);
    bvh_model model = model_scatter(&env, BOX_ITEMS, 3000);
    model_build(&env, &model);
    model_shuffle(&env, &model);
    model_refit(&env, &model);
    assert_true(declared & 16);
    gpuprim_bvh_destroy(env.gp, model.bvh);
}

/* A lost box or plan would leave a valid tree, but another one. */
static void a_thorough_build_sees_what_the_other_subtree_sent(void **state) {
    test_env *own = *state, env = on_weak_gpu(own);
    bvh_model on_weak = model_scatter(&env, BOX_ITEMS, 3000);
    on_weak.thorough = true;
    bvh_model model = on_weak;
    assert_int_equal(model_build(&env, &on_weak).digest, model_build(own, &model).digest);
    assert_int_equal(declared & 96, 96);
    gpuprim_bvh_destroy(env.gp, on_weak.bvh);
    gpuprim_bvh_destroy(own->gp, model.bvh);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_group_sees_what_the_others_sent),
        cmocka_unit_test(a_node_sees_the_boxes_that_its_other_children_sent),
        cmocka_unit_test(a_thorough_build_sees_what_the_other_subtree_sent),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
