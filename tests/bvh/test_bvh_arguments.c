/* What a BVH's creation and builds refuse. test_descriptors has the bad views and counts that all
 * operations refuse. */
#include "bvh_models.h"

enum {
    ITEMS = 20
};

/* Copies the descriptor `good` to `d`, applies `change`, and expects the build to be refused. */
#define REFUSE(change, status, message)                                                            \
    do {                                                                                           \
        gpuprim_bvh_build_desc d = good;                                                           \
        change;                                                                                    \
        assert_error(env, GPUPRIM_ERROR_##status, message, gpuprim_bvh_build(env->gp, &d));        \
    } while (0)

static void refuses_null_and_unbuilt_and_foreign_bvhs(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, BOX_ITEMS, ITEMS);
    const gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    gpuprim_bvh *made = model.bvh;
    assert_error(env, GPUPRIM_ERROR_MISSING, "descriptor",
                 gpuprim_bvh_create(env->gp, NULL, &made));
    assert_null(made);
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_bvh",
                 gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, NULL));
    assert_int_equal(gpuprim_bvh_create(NULL, &(gpuprim_bvh_desc){0}, &made),
                     GPUPRIM_ERROR_MISSING);
    gpuprim_bvh_destroy(env->gp, NULL);

    gpuprim_bvh_info info;
    assert_error(env, GPUPRIM_ERROR_MISSING, "bvh is null",
                 gpuprim_bvh_get_info(env->gp, NULL, &info));
    assert_error(env, GPUPRIM_ERROR_STATE, "bvh has not been built",
                 gpuprim_bvh_get_info(env->gp, model.bvh, &info));
    REFUSE(d.bvh = NULL, MISSING, "bvh is null");
    REFUSE(d.refit = true, STATE, "bvh has not been built");

    model_build(env, &model);
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_info",
                 gpuprim_bvh_get_info(env->gp, model.bvh, NULL));
    gpuprim_context *other = test_context(env, &env->desc);
    assert_error(env, GPUPRIM_ERROR_STATE, "another context", gpuprim_bvh_build(other, &good));
    assert_error(env, GPUPRIM_ERROR_STATE, "another context",
                 gpuprim_bvh_get_info(other, model.bvh, &info));
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void needs_one_kind_of_items_from_outside_itself(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, BOX_ITEMS, ITEMS);
    model_build(env, &model);
    const gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    REFUSE(d.boxes.buffer = 0, MISSING, "no vertices, boxes or meshes");
    REFUSE(d.vertices = d.boxes, VALUE, "vertices or indices and boxes are both set");
    REFUSE(d.indices = d.boxes, VALUE, "vertices or indices and boxes are both set");
    REFUSE(d.transforms = d.boxes, VALUE, "boxes and meshes or transforms are both set");
    REFUSE(d.mesh_indices = d.boxes, VALUE, "both set");
    REFUSE(d.mesh_count = 1, VALUE, "both set");

    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, model.bvh, &info));
    REFUSE((d.boxes = info.bounds, d.count.max = 1), OVERLAP, "boxes");
    REFUSE(d.count = info.count, OVERLAP, "count");
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void refuses_bad_vertices_and_indices(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, ITEMS);
    model_build(env, &model);
    gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    REFUSE(d.vertex_count = 3 * ITEMS - 1, RANGE, "vertex_count is 59");
    REFUSE(d.vertex_count = 1000, RANGE, "vertices");
    REFUSE(d.count.max = 0x55555556u, RANGE, "vertices"); /* three times that wraps to 2 */

    assert_ok(env, gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){.size = 6 * ITEMS},
                                         &good.indices.buffer));
    good.vertex_count = 3 * ITEMS;
    good.index_size = 2;
    REFUSE(d.vertices.buffer = 0, MISSING, "vertices");
    REFUSE(d.vertex_count = 0, MISSING, "vertex_count");
    REFUSE(d.index_size = 0, MISSING, "index_size is 0");
    REFUSE(d.index_size = 1, VALUE, "index_size is 1");
    REFUSE(d.index_size = 8, VALUE, "index_size is 8");
    REFUSE(d.index_size = 4, RANGE, "indices");
    REFUSE((d.index_size = 4, d.indices.offset = 2, d.count.max = 1), ALIGNMENT, "indices.offset");
    REFUSE(d.indices.buffer = 0x7FFFFFF0, BUFFER, "indices");
    REFUSE(d.indices.offset = 1, ALIGNMENT, "indices.offset is 1");
    REFUSE(d.indices.stride = 7, ALIGNMENT, "indices.stride 7");
    REFUSE(d.indices.stride = 4, VALUE, "indices.stride is 4");
    REFUSE(d.indices.stride = 8, RANGE, "indices");
    REFUSE(d.indices.stride = SIZE_MAX - 1, RANGE, "indices");
    REFUSE(d.indices.offset = 2, RANGE, "which has 120 bytes");
    REFUSE(d.indices.offset = SIZE_MAX - 1, RANGE, "indices");
    REFUSE(d.count.max = ITEMS + 1, RANGE, "21 triangles");
    REFUSE(d.count.max = UINT32_MAX, RANGE, "indices");
    gpuprim_buffer_destroy(env->gp, good.indices.buffer);
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void refuses_bad_meshes(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, 2);
    bvh_model model = model_instances(env, ITEMS, meshes, 2);
    model_build(env, &model);
    gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    REFUSE(d.meshes = NULL, MISSING, "meshes is null");
    REFUSE((d.meshes = NULL, d.mesh_count = 0), MISSING, "meshes is null");
    REFUSE(d.mesh_count = 0, MISSING, "mesh_count is 0");
    REFUSE(d.transforms.buffer = 0, MISSING, "transforms");
    REFUSE(d.mesh_indices.buffer = 0, MISSING, "mesh_indices");

    bvh_model others[] = {model_scatter(env, TRIANGLE_ITEMS, 1), model_scatter(env, BOX_ITEMS, 1),
                          model_instances(env, 1, meshes, 1)};
    const gpuprim_bvh_build_desc only_prepared = model_build_desc(env, &others[0]);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_bvh_build(env->gp, &only_prepared));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    model_build(env, &others[1]);
    model_build(env, &others[2]);
    gpuprim_context *other = test_context(env, &env->desc);
    gpuprim_bvh *foreign = NULL;
    assert_ok(env, gpuprim_bvh_create(other, &(gpuprim_bvh_desc){0}, &foreign));
    const gpuprim_bvh *list[] = {meshes[1].bvh, NULL};
    good.meshes = list;
    REFUSE(list[1] = foreign, STATE, "meshes[1] belongs to another context");
    REFUSE(list[1] = others[0].bvh, STATE, "meshes[1] has not been built");
    REFUSE(list[1] = others[1].bvh, STATE, "meshes[1] is built over boxes");
    REFUSE(list[1] = others[2].bvh, STATE, "meshes[1] is built over instances");
    REFUSE(list[1] = d.bvh = meshes[0].bvh, VALUE, "meshes[1] is the BVH that is being built");

    /* The refused calls had a good first mesh. None of them may have marked that mesh as copied. */
    model_validate(env, &model);
    model.meshes = (bvh_model[]){meshes[1], meshes[0]};
    model_refit(env, &model);
    gpuprim_bvh_destroy(other, foreign);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, others, 3);
    models_destroy(env, meshes, 2);
}

/* The list is far shorter than it claims, so reading on would crash. */
static void refuses_too_many_meshes_at_once(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, 1);
    bvh_model model = model_instances(env, ITEMS, meshes, 1);
    const gpuprim_bvh_build_desc good = model_build_desc(env, &model);
    REFUSE(d.mesh_count = 1u << 25, LIMIT, "mesh_count is 33554432");
    REFUSE(d.mesh_count = UINT32_MAX, LIMIT, "mesh_count is 4294967295");
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, 1);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_null_and_unbuilt_and_foreign_bvhs),
        cmocka_unit_test(needs_one_kind_of_items_from_outside_itself),
        cmocka_unit_test(refuses_bad_vertices_and_indices),
        cmocka_unit_test(refuses_bad_meshes),
        cmocka_unit_test(refuses_too_many_meshes_at_once),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
