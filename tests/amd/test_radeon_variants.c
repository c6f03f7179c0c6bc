/* Has the library write the kernels that a Radeon would get, for scripts/drivers/amd to compile. */
#include "harness/pose.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

enum {
    LARGE = 270000,      /* past the sizes from which sorts and traces take other kernels */
    BY_BUCKETS = 1 << 24 /* the same for the sort by buckets, which is too large for every form */
};

/* Prepares the call, then undoes the change. A value that the call refuses gives no kernel. */
static void prepare_changed(const operation *op, const void *usual_desc) {
    assert_int_not_equal(operation_run(op), GPUPRIM_ERROR_COMPILE);
    memcpy(op->desc, usual_desc, op->desc_size);
}

/* The fields that choose a variant are optional views, enums, and a number of words or neighbours.
 */
static void prepare_each_form(const operation *op) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 8, 16, 32};
    const void *usual = memcpy(test_array(op->env, 1, op->desc_size), op->desc, op->desc_size);
    assert_ok(op->env, operation_run(op));
    for (const operation_field *f = op->fields; f < op->fields + op->field_count; f++) {
        if (f->kind == FIELD_INPUT || f->kind == FIELD_OUTPUT) {
            memset(f->address, 0, sizeof(gpuprim_view));
            prepare_changed(op, usual);
        }
        for (size_t i = 0; f->kind == FIELD_NUMBER && i < sizeof numbers / sizeof *numbers; i++) {
            field_set_number(f, numbers[i]);
            prepare_changed(op, usual);
        }
    }
}

static void prepare_sorts_by_buckets(test_env *env, gpuprim_context *gp) {
    const gpuprim_view keys = test_view(env, NULL, BY_BUCKETS, 8);
    const gpuprim_view values = test_view(env, NULL, BY_BUCKETS, 4);
    for (gpuprim_type type = GPUPRIM_U32; type <= GPUPRIM_U64; type++) {
        gpuprim_sort_desc sort = {
            .keys.buffer = keys.buffer, .key_type = type, .count.max = BY_BUCKETS};
        assert_int_equal(gpuprim_sort(gp, &sort), GPUPRIM_OK);
        sort.values = values;
        assert_int_equal(gpuprim_sort(gp, &sort), GPUPRIM_OK);
    }
}

static void a_radeon_prepares_every_form_of_every_operation(void **state) {
    test_env env = *(test_env *)*state;
    env.desc.limits.block_size = 0;
    env.desc.test_junk_scratch = false;
    gpuprim_context *gp = pose_as(&env, (pose){"AMD", "AMD Radeon RX 6800 (radeonsi, navi21)",
                                               .gains = {"GL_KHR_shader_subgroup"}, .lanes = 64,
                                               .compiles_none = true});
    gpuprim_info info;
    assert_ok(&env, gpuprim_get_info(gp, &info));
    assert_int_equal(info.subgroup_size, env.desc.portable ? 0 : 64);
    assert_ok(&env, gpuprim_set_prepare_mode(gp, true));
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op =
            operation_begin(&env, gp, index, (operation_options){LARGE, .gpu_counts = true});
        if (!op->creates) {
            prepare_each_form(op);
        }
        operation_end(op);
        test_release(&env);
    }
    prepare_sorts_by_buckets(&env, gp);
    test_release(&env);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_radeon_prepares_every_form_of_every_operation)};
    return test_main(argc, argv, tests, 1);
}
