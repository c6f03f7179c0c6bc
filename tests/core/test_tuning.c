/* Which GPU the library takes a driver for, and what follows from that. */
#include "core/context.h"
#include "harness/pose.h"
#include "harness/strict.h"

/* A context that has the pose's own limits, even under GPUPRIM_TEST_SMALL. */
static const gpuprim_context *context_as(const test_env *env, pose p) {
    test_env own = *env;
    own.desc.limits.shared_size = 0;
    strict_current_rules()->group = (strict_group){0};
    return pose_as(&own, p);
}

/* The context's kernels are never compiled, so the device needs none of these extensions. */
static const gpuprim_context *context_on(test_env *env, const char *vendor, const char *renderer) {
    pose p = pose_of_card(vendor);
    p.renderer = renderer;
    p.gains[1] = "GL_ARB_buffer_storage";
    p.gains[2] = "GL_ARB_sparse_buffer";
    p.gains[3] = "GL_NVX_gpu_memory_info";
    p.gains[4] = "GL_ARB_gpu_shader_int64";
    test_env tuned = *env;
    tuned.desc.portable = false;
    return context_as(&tuned, p);
}

static gp_tuning tuning_on(test_env *env, const char *vendor, const char *renderer) {
    return context_on(env, vendor, renderer)->device.tuning;
}

static const char *const nvidia_under_zink =
    "zink Vulkan 1.4(NVIDIA GeForce RTX 4070 (NVIDIA_PROPRIETARY))";
static const char *const radeon_under_zink =
    "zink Vulkan 1.4(AMD Radeon RX 6800 (RADV NAVI21) (MESA_RADV))";

static void the_gpu_behind_zink_is_known_by_the_renderer(void **state) {
    const gp_tuning native =
        tuning_on(*state, "NVIDIA Corporation", "NVIDIA GeForce RTX 4070/PCIe/SSE2");
    const gp_tuning zink = tuning_on(*state, "Mesa", nvidia_under_zink);
    const gp_tuning radeon = tuning_on(*state, "Mesa", radeon_under_zink);
    const gp_tuning direct3d =
        tuning_on(*state, "Microsoft Corporation", "D3D12 (NVIDIA GeForce RTX 4070)");
    assert_int_equal(zink.sort_large_rows, native.sort_large_rows);
    assert_int_not_equal(radeon.sort_large_rows, native.sort_large_rows);
    assert_memory_equal(&direct3d, &radeon, sizeof radeon);
    assert_int_equal(zink.sparse_above, 0);
}

static void quirks_follow_the_driver_and_the_path(void **state) {
    test_env env = *(test_env *)*state;
    const gp_quirks native =
        context_on(&env, "NVIDIA Corporation", "NVIDIA H100")->cache.target.quirks;
    const gp_quirks zink = context_on(&env, "Mesa", nvidia_under_zink)->cache.target.quirks;
    const gp_quirks radeon = context_on(&env, "Mesa", radeon_under_zink)->cache.target.quirks;
    assert_true(native.honours_volatile && !zink.honours_volatile);
    assert_true(native.orders_atomics && !zink.orders_atomics && !radeon.orders_atomics);
    assert_true(native.starts_groups_in_order && zink.starts_groups_in_order &&
                !radeon.starts_groups_in_order);
    assert_int_equal(zink.splits_vectors, !env.info.es);
    assert_false(native.splits_vectors || radeon.splits_vectors);

    env.desc.portable = true;
    const gp_quirks portable =
        context_as(&env, pose_of_card("NVIDIA Corporation"))->cache.target.quirks;
    assert_false(portable.orders_atomics || portable.honours_volatile ||
                 portable.reads_sparse_faster);
}

static void counts_of_groups_follow_the_processors(void **state) {
    test_env env = *(test_env *)*state;
    env.desc.portable = false;
    const uint32_t sm_count = 0x933B; /* of NV_shader_thread_group, which OpenGL ES lacks */
    pose p = pose_of_card("NVIDIA Corporation");
    p.gains[1] = "GL_NV_shader_thread_group";
    p.integers[1].name = sm_count;
    p.integers[1].value = 20;
    const gp_tuning t = context_as(&env, p)->device.tuning;
    const uint32_t processors = env.info.es ? 132 : 20;
    assert_int_equal(t.bfs_groups, processors);
    assert_int_equal(t.resident_groups, 8 * processors);
    assert_int_equal(t.sort_medium_limit, 8192 * processors);
}

static void a_host_can_do_without_sparse_buffers(void **state) {
    test_env env = *(test_env *)*state;
    for (int refused = 0; refused < 2; refused++) {
        env.desc.no_sparse_buffers = refused;
        const gp_tuning t = tuning_on(&env, "NVIDIA Corporation", "NVIDIA H100");
        const bool sparse = !refused && !env.info.es;
        assert_int_equal(t.sparse_above != 0, sparse);
        assert_int_equal(t.copied_reads_from != 0, sparse);
    }
}

static void a_card_keeps_its_longest_list_on_the_portable_path(void **state) {
    test_env env = *(test_env *)*state;
    const gp_tuning tuned = tuning_on(&env, "NVIDIA Corporation", "NVIDIA H100");
    const gp_tuning unknown = tuning_on(&env, "AMD", "Radeon");
    env.desc.portable = true;
    const gp_tuning portable = context_as(&env, pose_of_card("NVIDIA Corporation"))->device.tuning;
    assert_int_equal(portable.sort_large_rows, unknown.sort_large_rows);
    assert_int_equal(portable.nearest_a_round, tuned.nearest_a_round);
    assert_true(unknown.nearest_a_round < tuned.nearest_a_round);
}

static void threads_follow_the_limits(void **state) {
    const uint32_t most_invocations = 0x90EB; /* GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS */
    const struct {
        int32_t invocations, shared_size;
        uint32_t threads;
    } cases[] = {{128, 16384, 128}, {255, 49152, 128}, {1024, 32767, 128},
                 {256, 32768, 256}, {896, 49152, 256}, {1024, 32768, 512}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pose p = pose_of_card("NVIDIA Corporation");
        p.integers[0].value = cases[i].shared_size;
        p.integers[1].name = most_invocations;
        p.integers[1].value = cases[i].invocations;
        const gp_tuning t = context_as(*state, p)->device.tuning;
        assert_int_equal(t.bfs_threads, cases[i].threads);
        assert_int_equal(t.sort_counter_words == 0, cases[i].threads == 128);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_behind_zink_is_known_by_the_renderer),
        cmocka_unit_test(quirks_follow_the_driver_and_the_path),
        cmocka_unit_test(counts_of_groups_follow_the_processors),
        cmocka_unit_test(a_host_can_do_without_sparse_buffers),
        cmocka_unit_test(a_card_keeps_its_longest_list_on_the_portable_path),
        cmocka_unit_test(threads_follow_the_limits),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
