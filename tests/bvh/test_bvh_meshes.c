/* The copies of meshes in a BVH of instances: when they are made, and how the buffer grows. */
#include "bvh_models.h"

#include <string.h>

enum {
    MESHES = 3
};

/* Since the timings were last read. */
static uint32_t copies_timed(test_env *env) {
    const gpuprim_timing *timings = NULL;
    uint32_t count = 0, copies = 0;
    assert_ok(env, gpuprim_timings_read(env->gp, &timings, &count));
    for (uint32_t i = 0; i < count; i++) {
        copies += strcmp(timings[i].name, "bvh.copy_mesh") == 0 ? timings[i].runs : 0;
    }
    return copies;
}

static uint32_t meshes_copied_by(test_env *env, bvh_report (*update)(test_env *, bvh_model *),
                                 bvh_model *model) {
    assert_ok(env, gpuprim_set_timing(env->gp, true));
    update(env, model);
    const uint32_t copies = copies_timed(env);
    assert_ok(env, gpuprim_set_timing(env->gp, false));
    return copies;
}

static void rebuild_mesh(test_env *env, bvh_model *mesh, uint32_t count) {
    model_replace_items(mesh, model_scatter(env, TRIANGLE_ITEMS, count));
    model_build(env, mesh);
}

static void only_meshes_that_changed_are_copied_again(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    assert_int_equal(meshes_copied_by(env, model_build, &model), MESHES);
    assert_int_equal(meshes_copied_by(env, model_build, &model), 0);
    assert_int_equal(meshes_copied_by(env, model_refit, &model), 0);

    model_shuffle(env, &meshes[0]);
    model_refit(env, &meshes[0]);
    assert_int_equal(meshes_copied_by(env, model_refit, &model), 1);
    rebuild_mesh(env, &meshes[1], meshes[1].count);
    assert_int_equal(meshes_copied_by(env, model_build, &model), 1);

    /* A mesh keeps its room, and one that outgrows it moves alone. */
    rebuild_mesh(env, &meshes[0], 2);
    assert_int_equal(meshes_copied_by(env, model_build, &model), 1);
    rebuild_mesh(env, &meshes[2], 500);
    assert_int_equal(meshes_copied_by(env, model_refit, &model), 1);
    rebuild_mesh(env, &meshes[1], 100);
    assert_int_equal(meshes_copied_by(env, model_refit, &model), 1);

    model.count = 10;
    assert_int_equal(meshes_copied_by(env, model_build, &model), 0);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void instances_show_a_mesh_as_it_was(void **state) {
    test_env *env = *state;
    bvh_model *mesh = model_build_meshes(env, 1);
    const bvh_model old = *mesh;
    bvh_model model = model_instances(env, 5, &old, 1);
    model_build(env, &model);
    rebuild_mesh(env, mesh, 300);
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, mesh, 1);
}

/* The new mesh may get the old one's address, and has the same size and number of builds. */
static void a_new_mesh_is_not_taken_for_one_that_was_destroyed(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    model_build(env, &model);
    for (uint32_t round = 0; round < 8; round++) {
        bvh_model next = model_scatter(env, TRIANGLE_ITEMS, meshes[1].count);
        gpuprim_bvh_destroy(env->gp, meshes[1].bvh);
        meshes[1] = next;
        model_build(env, &meshes[1]);
        assert_int_equal(meshes_copied_by(env, round % 2 ? model_refit : model_build, &model), 1);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void the_list_of_meshes_may_change_in_any_way(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    rebuild_mesh(env, &meshes[0], meshes[1].count);
    bvh_model list[8] = {meshes[0], meshes[1], meshes[2]};
    bvh_model model = model_instances(env, 24, list, MESHES);
    model_build(env, &model);
    list[0] = meshes[1];
    list[1] = meshes[0];
    assert_int_equal(meshes_copied_by(env, model_build, &model), 2);

    /* A mesh may be listed twice, and a list may lose meshes and get them back. */
    for (uint32_t round = 0; round < 40 * env->effort; round++) {
        uint32_t length = 1 + rng_below(&env->rng, 8);
        bool refit = rng_below(&env->rng, 2) == 0;
        uint32_t count = refit ? model.count : length + rng_below(&env->rng, 2 * round + 1);
        for (uint32_t i = 0; i < 8; i++) {
            bool changes = !list[i].bvh || rng_below(&env->rng, 8) == 0;
            list[i] = changes ? meshes[rng_below(&env->rng, MESHES)] : list[i];
        }
        model_replace_items(&model, model_instances(env, count, list, length));
        assert_in_range(meshes_copied_by(env, refit ? model_refit : model_build, &model), 0,
                        length);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void meshes_are_copied_again_after_other_items_took_their_place(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    model_build(env, &model);
    bvh_model boxes = model;
    model_replace_items(&boxes, model_scatter(env, BOX_ITEMS, 200));
    model_build(env, &boxes);
    assert_int_equal(meshes_copied_by(env, model_build, &model), MESHES);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void a_prepared_build_is_no_copy_and_no_change(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    test_prepare_bvh(env, &desc);
    assert_int_equal(meshes_copied_by(env, model_build, &model), MESHES);

    rebuild_mesh(env, &meshes[1], meshes[1].count);
    test_prepare_bvh(env, &desc);
    assert_int_equal(meshes_copied_by(env, model_build, &model), 1);

    const gpuprim_bvh_build_desc mesh_desc = model_build_desc(env, &meshes[0]);
    test_prepare_bvh(env, &mesh_desc);
    assert_int_equal(meshes_copied_by(env, model_build, &model), 0);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

/* The mesh is never built for real before the instances are prepared. */
static void a_whole_frame_can_be_prepared(void **state) {
    test_env *env = *state;
    bvh_model mesh = model_scatter(env, TRIANGLE_ITEMS, 400);
    gpuprim_bvh_build_desc builds[2] = {model_build_desc(env, &mesh)};
    bvh_model model = model_instances(env, 30, &mesh, 1);
    builds[1] = model_build_desc(env, &model);
    assert_ok(env, gpuprim_scratch_release(env->gp));
    for (uint32_t i = 0; i < 4; i++) {
        builds[i % 2].refit = i >= 2;
        test_prepare_bvh(env, &builds[i % 2]);
    }
    test_steady_state(env, true);
    for (uint32_t i = 0; i < 8; i++) {
        builds[0].count.max = mesh.count = i < 4 ? 100 : 400;
        builds[i % 2].refit = i % 4 >= 2;
        assert_ok(env, gpuprim_bvh_build(env->gp, &builds[i % 2]));
    }
    test_steady_state(env, false);
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    gpuprim_bvh_destroy(env->gp, mesh.bvh);
}

static void one_more_instance_a_frame_copies_no_mesh(void **state) {
    test_env *env = *state;
    const uint32_t frames = 1000;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, frames, meshes, MESHES);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    model.count = 1;
    model_build(env, &model);
    size_t size = model_info(env, &model).size;
    const size_t first_size = size;
    uint32_t buffers = 1;
    assert_ok(env, gpuprim_set_timing(env->gp, true));
    for (desc.count.max = 2; desc.count.max <= frames; desc.count.max++) {
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(copies_timed(env), 0);
        buffers += model_info(env, &model).size != size;
        size = model_info(env, &model).size;
        assert_in_range(size, 1, (first_size + 171 * (size_t)desc.count.max) * 3 / 2);
    }
    assert_ok(env, gpuprim_set_timing(env->gp, false));
    assert_in_range(buffers, 2, 20);
    model.count = frames;
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

/* The buffer may be packed now and then, which moves the others. */
static void meshes_that_grow_seldom_move_the_others(void **state) {
    test_env *env = *state;
    const uint32_t frames = 40;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    rebuild_mesh(env, &meshes[2], 3000);
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    model_build(env, &model);
    uint32_t copies = 0;
    for (uint32_t frame = 0; frame < frames; frame++) {
        rebuild_mesh(env, &meshes[0], meshes[0].count + 20);
        rebuild_mesh(env, &meshes[1], meshes[1].count + 10);
        copies += meshes_copied_by(env, frame % 3 ? model_refit : model_build, &model);
    }
    assert_in_range(copies, 2 * frames, 2 * frames + 2);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void a_longer_list_copies_only_its_new_meshes(void **state) {
    test_env *env = *state;
    const uint32_t most = 20;
    bvh_model *meshes = model_build_meshes(env, most);
    rebuild_mesh(env, &meshes[0], 3000);
    bvh_model model = {0};
    for (uint32_t count = 1; count <= most; count++) {
        model_replace_items(&model, model_instances(env, count, meshes, count));
        assert_int_equal(meshes_copied_by(env, model_build, &model), 1);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, most);
}

static void a_null_mesh_is_empty(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES), list[MESHES];
    bvh_model model = model_instances(env, 30, meshes, MESHES);
    model.meshes = list;
    for (uint32_t round = 0; round < 2u << MESHES; round++) {
        for (uint32_t i = 0; i < MESHES; i++) {
            list[i] = round >> i & 1 ? meshes[i] : (bvh_model){0};
        }
        (round % 3 ? model_refit : model_build)(env, &model);
    }
    assert_int_equal(test_take_faults(env), 0);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_meshes_that_changed_are_copied_again),
        cmocka_unit_test(instances_show_a_mesh_as_it_was),
        cmocka_unit_test(a_new_mesh_is_not_taken_for_one_that_was_destroyed),
        cmocka_unit_test(the_list_of_meshes_may_change_in_any_way),
        cmocka_unit_test(meshes_are_copied_again_after_other_items_took_their_place),
        cmocka_unit_test(a_prepared_build_is_no_copy_and_no_change),
        cmocka_unit_test(a_whole_frame_can_be_prepared),
        cmocka_unit_test(one_more_instance_a_frame_copies_no_mesh),
        cmocka_unit_test(meshes_that_grow_seldom_move_the_others),
        cmocka_unit_test(a_longer_list_copies_only_its_new_meshes),
        cmocka_unit_test(a_null_mesh_is_empty),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
