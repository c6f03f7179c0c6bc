/* Generates the kernels that other GPUs would get. The GL table poses as each, and every operation
 * is prepared on it. scripts/check-shaders then validates the text that the library wrote. */
#include "harness/pose.h"
#include "operations.h"

#include <glad/gl.h>

#include <string.h>

static gpuprim_context *with_large_blocks(test_env *env, pose p) {
    test_env large = *env;
    large.desc.limits.block_size = 0;
    return pose_as(&large, p);
}

static void prepare_every_operation(test_env *env, gpuprim_context *gp, operation_options options) {
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    for (size_t index = 0; index < operation_count(); index++) {
        operation *op = operation_begin(env, gp, index, options);
        assert_ok(env, operation_run(op));
        operation_end(op);
        test_release(env);
    }
}

/* The name keeps the tuned path, and these limits rule out NVIDIA's own tuning. */
static const pose least_device = {"NVIDIA",
                                  .integers = {{GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, 32768},
                                               {GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, 256}}};

/* The real compiler sees these, and refuses a kernel with more shared memory than it has. */
static void the_tuning_for_the_least_device_links(void **state) {
    prepare_every_operation(*state, with_large_blocks(*state, least_device),
                            (operation_options){.size = 50000});
}

static uint64_t digest_on(test_env *env, gpuprim_context *gp, size_t index, uint32_t size) {
    operation *op = operation_begin(env, gp, index, (operation_options){.size = size});
    assert_ok(env, operation_run(op));
    uint64_t digest = operation_digest(op);
    operation_end(op);
    return digest;
}

/* Only the sorts and the graph search are compared, since they use larger groups elsewhere. */
static void the_least_device_gives_the_same_results(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = with_large_blocks(env, least_device);
    uint32_t compared = 0;
    for (size_t index = 0; index < operation_count(); index++) {
        const char *name = operation_name(index);
        bool sampled = strstr(name, "sort_pairs") || strstr(name, "bfs 0");
        for (uint32_t size = 1000; sampled && size <= 20000; size *= 20) {
            assert_int_equal(digest_on(env, gp, index, size), digest_on(env, env->gp, index, size));
            test_release(env);
            compared++;
        }
    }
    assert_true(compared >= 8);
}

static void gpus_with_khr_subgroups_prepare_every_operation(void **state) {
    test_env *env = *state;
    const pose poses[] = {pose_of_card("NVIDIA"),
                          {"ARM", "Mali-G715", .gains = {"GL_KHR_shader_subgroup"},
                           .integers = {{GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, 32768}}, .lanes = 64,
                           .compiles_none = true}};
    for (size_t i = 0; i < sizeof poses / sizeof *poses; i++) {
        gpuprim_context *gp = with_large_blocks(env, poses[i]);
        gpuprim_info info;
        assert_ok(env, gpuprim_get_info(gp, &info));
        assert_int_equal(info.subgroup_size, env->desc.portable ? 0 : poses[i].lanes);
        if (info.tuned) {
            prepare_every_operation(env, gp, (operation_options){.size = 50000});
            prepare_every_operation(env, gp, (operation_options){300, true, true});
        }
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tuning_for_the_least_device_links),
        cmocka_unit_test(the_least_device_gives_the_same_results),
        cmocka_unit_test(gpus_with_khr_subgroups_prepare_every_operation),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
