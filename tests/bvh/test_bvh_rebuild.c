/* A BVH over its life: refits, rebuilds and its memory. */
#include "bvh_models.h"

#include <math.h>
#include <string.h>

enum {
    MESHES = 3
};

/* ---- Refits ---- */

static void a_refit_keeps_the_shape_however_far_items_move(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 2, 3, 257, env->software ? 5000 : 80000};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            bvh_model model = model_of_kind(env, kind, counts[i], meshes, MESHES);
            const uint64_t shape = model_build(env, &model).shape;
            const uint32_t buffer = model_info(env, &model).buffer;
            for (uint32_t round = 0; round < 2 * env->effort; round++) {
                model_shuffle(env, &model);
                assert_int_equal(model_refit(env, &model).shape, shape);
                assert_int_equal(model_info(env, &model).buffer, buffer);
            }
            gpuprim_bvh_destroy(env->gp, model.bvh);
        }
    }
    models_destroy(env, meshes, MESHES);
}

static void a_refit_back_to_the_start_gives_the_tree_that_was_built(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 3000);
    uint64_t built = model_build(env, &model).digest;
    bvh_model moved = model;
    model_replace_items(&moved, model_scatter(env, TRIANGLE_ITEMS, model.count));
    assert_int_not_equal(model_refit(env, &moved).digest, built);
    assert_int_equal(model_refit(env, &model).digest, built);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void items_break_and_mend_in_a_refit(void **state) {
    test_env *env = *state;
    const uint32_t count = 700, steps[] = {1, count, 2, 3, 1, count};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = {0};
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            model_replace_items(&model, model_of_kind(env, kind, count, meshes, MESHES));
            for (uint32_t index = 0; index < count; index += steps[i]) {
                model_item(&model, index)[index % 6] = NAN;
            }
            (i == 0 ? model_build : model_refit)(env, &model);
        }
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

static void a_refit_with_another_count_is_an_error(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, BOX_ITEMS, 101);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    model.count = 100;
    model_build(env, &model);
    desc.refit = true;
    const uint32_t counts[] = {0, 99, 101};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        desc.count.max = counts[i];
        assert_error(env, GPUPRIM_ERROR_VALUE, "100", gpuprim_bvh_build(env->gp, &desc));
    }
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* A max of 0 puts the count on the CPU. */
typedef struct placed_count {
    uint32_t value, max;
} placed_count;

static gpuprim_count count_of(test_env *env, placed_count c) {
    return c.max ? test_gpu_count(env, c.value, c.max) : (gpuprim_count){.max = c.value};
}

static void a_refit_with_another_count_on_the_gpu_is_a_fault(void **state) {
    test_env *env = *state;
    const placed_count cases[][2] = {
        {{300, 900}, {300, 900}}, {{300, 900}, {300, 0}},   {{300, 0}, {300, 900}},
        {{300, 900}, {299, 900}}, {{300, 900}, {900, 900}}, {{300, 900}, {0, 900}},
        {{0, 900}, {300, 900}},   {{1, 900}, {2, 900}},     {{300, 900}, {10, 0}},
        {{300, 900}, {900, 0}},   {{300, 0}, {10, 20}},     {{300, 0}, {900, 900}},
        {{300, 900}, {0, 0}},     {{0, 0}, {5, 900}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const placed_count built = cases[i][0], refitted = cases[i][1];
        bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 900);
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        desc.count = count_of(env, built);
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));

        model_shuffle(env, &model);
        desc = model_build_desc(env, &model);
        desc.count = count_of(env, refitted);
        desc.refit = true;
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(test_take_faults(env),
                         built.value != refitted.value ? GPUPRIM_FAULT_COUNT_CHANGED : 0);
        model.count = built.value;
        for (uint32_t index = refitted.value; index < built.value; index++) {
            model_item(&model, index)[0] = NAN;
        }
        model_validate(env, &model);

        /* The count to match is still the build's. */
        model_replace_items(&model, model_scatter(env, TRIANGLE_ITEMS, built.value));
        model_refit(env, &model);
        assert_int_equal(test_take_faults(env), 0);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
}

static void a_refit_needs_a_build_of_the_same_kind(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = model_of_kind(env, kind, 10, meshes, MESHES);
        gpuprim_bvh_build_desc refit = model_build_desc(env, &model);
        test_prepare_bvh(env, &refit);
        refit.refit = true;
        assert_error(env, GPUPRIM_ERROR_STATE, "built", gpuprim_bvh_build(env->gp, &refit));
        for (unsigned step = 1; step < ITEM_KINDS; step++) {
            model_replace_items(&model,
                                model_of_kind(env, (kind + step) % ITEM_KINDS, 10, meshes, MESHES));
            model_build(env, &model);
            assert_error(env, GPUPRIM_ERROR_STATE, "built", gpuprim_bvh_build(env->gp, &refit));
            model_validate(env, &model);
        }
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

/* ---- Rebuilds and memory ---- */

static void a_rebuild_is_as_good_as_a_first_build(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = {0};
    for (uint32_t round = 0; round < 30 * env->effort; round++) {
        item_kind kind = (item_kind)rng_below(&env->rng, ITEM_KINDS);
        uint32_t count = rng_below(&env->rng, 2u << rng_below(&env->rng, 4 + round % 9));
        bvh_model fresh = model_of_kind(env, kind, count, meshes, MESHES);
        model_replace_items(&model, fresh);
        assert_int_equal(model_build(env, &model).digest, model_build(env, &fresh).digest);
        gpuprim_bvh_destroy(env->gp, fresh.bvh);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

/* Instances are the largest kind of item, so all the later builds fit. */
static void the_buffer_keeps_its_name_unless_it_must_grow(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {1000, 0, 7, 999};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 1000, meshes, MESHES);
    model_build(env, &model);
    const gpuprim_bvh_info first = model_info(env, &model);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            model_replace_items(&model, model_of_kind(env, kind, counts[i], meshes, MESHES));
            model_build(env, &model);
            assert_int_equal(model_info(env, &model).buffer, first.buffer);
            assert_int_equal(model_info(env, &model).size, first.size);
        }
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

/* Each size is a little above the last, which would show any headroom. A prepared build has none.
 */
static void a_triangle_takes_at_most_96_bytes_and_128_of_scratch(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 100000);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    const uint32_t counts[] = {20000, 20001, 99000, 100000};
    assert_ok(env, gpuprim_scratch_release(env->gp));
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        desc.count.max = counts[i];
        test_prepare_bvh(env, &desc);
        gpuprim_info info;
        assert_ok(env, gpuprim_get_info(env->gp, &info));
        assert_in_range(model_info(env, &model).size, 1, 96 * counts[i]);
        assert_in_range(info.scratch_size, 1, 128 * counts[i]);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void a_bvh_that_grows_takes_headroom(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 3000);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    size_t size = 0;
    uint32_t buffers = 0;
    for (desc.count.max = 1000; desc.count.max <= model.count; desc.count.max += 100) {
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        buffers += model_info(env, &model).size != size;
        size = model_info(env, &model).size;
        assert_in_range(size, 1, (buffers == 1 ? 96 : 96 * 3 / 2) * desc.count.max);
    }
    assert_in_range(buffers, 2, 4);
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void a_build_past_the_block_size_leaves_the_old_contents(void **state) {
    test_env *env = *state;
    gpuprim_context_desc small = env->desc;
    small.limits.block_size = 1 << 20;
    test_env own = *env;
    own.gp = test_context(env, &small);

    bvh_model mesh = model_scatter(&own, TRIANGLE_ITEMS, 6000);
    model_build(&own, &mesh);
    bvh_model too_many = mesh;
    model_replace_items(&too_many, model_scatter(&own, TRIANGLE_ITEMS, 12000));
    gpuprim_bvh_build_desc desc = model_build_desc(&own, &too_many);
    assert_error(env, GPUPRIM_ERROR_LIMIT, "1048576", gpuprim_bvh_build(own.gp, &desc));
    assert_non_null(strstr(gpuprim_error_message(own.gp), "12000"));
    model_validate(&own, &mesh);

    /* Here it is the meshes that do not fit. */
    bvh_model pair[] = {mesh, model_scatter(&own, TRIANGLE_ITEMS, 6000)};
    model_build(&own, &pair[1]);
    bvh_model model = model_instances(&own, 4, pair, 1);
    model_build(&own, &model);
    too_many = model;
    model_replace_items(&too_many, model_instances(&own, 4, pair, 2));
    desc = model_build_desc(&own, &too_many);
    assert_error(env, GPUPRIM_ERROR_LIMIT, "1048576", gpuprim_bvh_build(own.gp, &desc));
    model_validate(&own, &model);
    model_refit(&own, &model);

    /* A build that would fit a new BVH must succeed, whatever memory the earlier builds needed. */
    model_replace_items(&mesh, model_instances(&own, 100, &pair[1], 1));
    model_build(&own, &mesh);
    model_replace_items(&mesh, model_scatter(&own, BOX_ITEMS, 13000));
    model_build(&own, &mesh);
    model_replace_items(&mesh, model_scatter(&own, TRIANGLE_ITEMS, 10900));
    model_build(&own, &mesh);
    gpuprim_bvh_destroy(own.gp, model.bvh);
    models_destroy(&own, pair, 2);
}

static void a_prepared_build_leaves_the_old_contents(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (unsigned pair = 0; pair < ITEM_KINDS * ITEM_KINDS; pair++) {
        bvh_model model = model_of_kind(env, pair / ITEM_KINDS, 50, meshes, MESHES);
        uint64_t built = model_build(env, &model).digest;
        bvh_model larger = model;
        model_replace_items(&larger, model_of_kind(env, pair % ITEM_KINDS, 2000, meshes, MESHES));
        gpuprim_bvh_build_desc desc = model_build_desc(env, &larger);
        test_prepare_bvh(env, &desc);
        assert_int_equal(model_validate(env, &model).digest, built);
        model_shuffle(env, &model);
        model_refit(env, &model);

        test_steady_state(env, true);
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        test_steady_state(env, false);
        model_validate(env, &larger);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refit_keeps_the_shape_however_far_items_move),
        cmocka_unit_test(a_refit_back_to_the_start_gives_the_tree_that_was_built),
        cmocka_unit_test(items_break_and_mend_in_a_refit),
        cmocka_unit_test(a_refit_with_another_count_is_an_error),
        cmocka_unit_test(a_refit_with_another_count_on_the_gpu_is_a_fault),
        cmocka_unit_test(a_refit_needs_a_build_of_the_same_kind),
        cmocka_unit_test(a_rebuild_is_as_good_as_a_first_build),
        cmocka_unit_test(the_buffer_keeps_its_name_unless_it_must_grow),
        cmocka_unit_test(a_triangle_takes_at_most_96_bytes_and_128_of_scratch),
        cmocka_unit_test(a_bvh_that_grows_takes_headroom),
        cmocka_unit_test(a_build_past_the_block_size_leaves_the_old_contents),
        cmocka_unit_test(a_prepared_build_leaves_the_old_contents),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
