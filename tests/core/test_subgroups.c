/* Drivers whose subgroups are not what the probe saw, or may not be. */
#include "harness/pose.h"
#include "operations.h"

#include <string.h>

static gpuprim_info info_of(const gpuprim_context *gp) {
    gpuprim_info info;
    assert_int_equal(gpuprim_get_info(gp, &info), GPUPRIM_OK);
    return info;
}

static void need_the_tuned_path(const test_env *env) {
    if (!env->info.tuned) {
        skip_because("the portable path uses no subgroups");
    }
}

static void a_width_that_is_not_promised_means_the_portable_path(void **state) {
    need_the_tuned_path(*state);
    const pose radeon = {"AMD", "AMD Radeon RX 6800 (radeonsi, navi21)",
                         .lacks = "KHR_shader_subgroup"};
    const pose arc = {"Mesa", "zink (Intel(R) Arc(tm) A770 Graphics)",
                      .gains = {"GL_KHR_shader_subgroup"}, .lanes = 16, .compiles_none = true};
    assert_false(info_of(pose_as(*state, radeon)).tuned);
    assert_false(info_of(pose_as(*state, arc)).tuned);
}

/* Every kernel is compiled anew for the wrong width, which is slow on llvmpipe. So only these
 * operations run there. */
static bool is_sampled(const char *name) {
    const char *const parts[] = {"scan GPUPRIM_U32", "compact", "SORT_RADIX", "trace", "bfs 0"};
    bool found = false;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        found |= strstr(name, parts[i]) != NULL;
    }
    return found;
}

/* The probe's answer is forged, so all later kernels are compiled for teams of the wrong width. */
static void with_the_wrong_width_each_operation_is_right_or_faults(void **state) {
    test_env *env = *state;
    need_the_tuned_path(env);
    const operation_options options = {.size = 20000};
    const uint32_t real = env->info.subgroup_size;
    /* Kernels do not check their subgroups on NVIDIA, so a GPU poses as another vendor's. */
    gpuprim_context *gp = pose_as(
        env, (pose){env->software ? NULL : "Unknown", .lanes = real < 64 ? 2 * real : real / 2});
    assert_true(info_of(gp).tuned && info_of(gp).subgroup_size != real);

    uint32_t faulted = 0;
    for (size_t index = 0; index < operation_count(); index++) {
        if (env->software && !is_sampled(operation_name(index))) {
            continue;
        }
        operation *op = operation_begin(env, gp, index, options);
        gpuprim_status status = operation_run(op);
        uint32_t faults = 0;
        assert_ok(env, gpuprim_faults_read(gp, &faults));
        assert_ok(env, gpuprim_faults_clear(gp));
        if (faults & GPUPRIM_FAULT_SUBGROUP_WIDTH) {
            faulted++;
            assert_int_equal(status, op->blocks ? GPUPRIM_ERROR_STATE : GPUPRIM_OK);
        } else {
            operation *reference = operation_begin(env, env->gp, index, options);
            assert_ok(env, operation_run(reference));
            if (status != GPUPRIM_OK || operation_digest(op) != operation_digest(reference)) {
                fail_msg("%s is wrong, with no fault", op->name);
            }
            operation_end(reference);
        }
        operation_end(op);
        test_release(env);
    }
    assert_true(faulted > 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_width_that_is_not_promised_means_the_portable_path),
        cmocka_unit_test(with_the_wrong_width_each_operation_is_right_or_faults),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
