/* Generates the kernels that other GPUs would get. The GL table poses as each, and every operation
 * is prepared on it. scripts/check-shaders then validates the text that the library wrote. */
#include "harness/pose.h"
#include "harness/strict.h"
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

/* The device itself reports these limits, and the library's kernels are held to them. */
static gpuprim_context *with_groups(test_env *env, pose p, strict_group group) {
    p.integers[0].name = GL_MAX_COMPUTE_SHARED_MEMORY_SIZE;
    p.integers[0].value = (int32_t)group.shared_size;
    p.integers[1].name = GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS;
    p.integers[2].name = GL_MAX_COMPUTE_WORK_GROUP_SIZE;
    p.integers[1].value = p.integers[2].value = (int32_t)group.invocations;
    strict_current_rules()->group = group;
    test_env own = *env;
    own.desc.limits.shared_size = 0;
    return with_large_blocks(&own, p);
}

/* The name keeps the tuned path, and a phone's limits rule out NVIDIA's own tuning. */
static const pose phone = {.vendor = "NVIDIA"};
static const strict_group phone_groups[] = {{128, 16384}, {256, 32768}};

static void the_tunings_for_phones_link(void **state) {
    for (size_t i = 0; i < sizeof phone_groups / sizeof *phone_groups; i++) {
        prepare_every_operation(*state, with_groups(*state, phone, phone_groups[i]),
                                (operation_options){.size = 50000});
    }
}

/* Narrow subgroups need the most shared memory. The size is enough for the sort's longest tiles. */
static void kernels_fit_a_phone_with_any_subgroups(void **state) {
    test_env *env = *state;
    const struct {
        strict_group group;
        uint32_t lanes;
    } cases[] = {{{128, 16384}, 8}, {{128, 32768}, 16}, {{1024, 16384}, 64}, {{256, 32768}, 8}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pose p = pose_of_card("ARM");
        p.lanes = cases[i].lanes;
        gpuprim_context *gp = with_groups(env, p, cases[i].group);
        prepare_every_operation(env, gp, (operation_options){270000, .gpu_counts = true});
    }
}

static uint64_t digest_on(test_env *env, gpuprim_context *gp, size_t index, uint32_t size) {
    operation *op = operation_begin(env, gp, index, (operation_options){.size = size});
    assert_ok(env, operation_run(op));
    uint64_t digest = operation_digest(op);
    operation_end(op);
    return digest;
}

/* Only the sorts and the graph search are compared, since their tiles differ most. */
static void compare_results(test_env *env, strict_group group) {
    gpuprim_context *gp = with_groups(env, phone, group);
    strict_current_rules()->group = (strict_group){0}; /* the usual context compiles too */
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

static void phones_give_the_same_results(void **state) {
    for (size_t i = 0; i < sizeof phone_groups / sizeof *phone_groups; i++) {
        compare_results(*state, phone_groups[i]);
    }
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
        cmocka_unit_test(the_tunings_for_phones_link),
        cmocka_unit_test(kernels_fit_a_phone_with_any_subgroups),
        cmocka_unit_test(phones_give_the_same_results),
        cmocka_unit_test(gpus_with_khr_subgroups_prepare_every_operation),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
