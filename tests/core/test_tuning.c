/* Which GPU the library takes a driver for, and what follows from that. */
#include "core/context.h"
#include "harness/pose.h"

/* The context's kernels are never compiled, so the device needs none of these extensions. */
static gp_tuning tuning_on(test_env *env, const char *vendor, const char *renderer) {
    pose p = pose_of_card(vendor);
    p.renderer = renderer;
    p.gains[1] = "GL_ARB_buffer_storage";
    p.gains[2] = "GL_ARB_sparse_buffer";
    p.gains[3] = "GL_NVX_gpu_memory_info";
    p.gains[4] = "GL_ARB_gpu_shader_int64";
    test_env tuned = *env;
    tuned.desc.portable = false;
    return pose_as(&tuned, p)->device.tuning;
}

static void the_gpu_behind_zink_is_known_by_the_renderer(void **state) {
    const gp_tuning native =
        tuning_on(*state, "NVIDIA Corporation", "NVIDIA GeForce RTX 4070/PCIe/SSE2");
    const gp_tuning zink =
        tuning_on(*state, "Mesa", "zink Vulkan 1.4(NVIDIA GeForce RTX 4070 (NVIDIA_PROPRIETARY))");
    const gp_tuning radeon =
        tuning_on(*state, "Mesa", "zink Vulkan 1.4(AMD Radeon RX 6800 (RADV NAVI21) (MESA_RADV))");
    const gp_tuning direct3d =
        tuning_on(*state, "Microsoft Corporation", "D3D12 (NVIDIA GeForce RTX 4070)");
    assert_int_equal(zink.sort_large_rows, native.sort_large_rows);
    assert_int_not_equal(radeon.sort_large_rows, native.sort_large_rows);
    assert_memory_equal(&direct3d, &radeon, sizeof radeon);
    assert_true(native.polls_by_loads && !zink.polls_by_loads);
    assert_true(native.orders_atomics && !zink.orders_atomics && !radeon.orders_atomics);
    assert_int_equal(zink.sparse_above, 0);
    assert_int_equal(zink.quads_in_halves, !((test_env *)*state)->info.es);
    assert_false(native.quads_in_halves || radeon.quads_in_halves);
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
    const gp_tuning portable = pose_as(&env, pose_of_card("NVIDIA Corporation"))->device.tuning;
    assert_int_equal(portable.sort_large_rows, unknown.sort_large_rows);
    assert_int_equal(portable.nearest_a_round, tuned.nearest_a_round);
    assert_true(unknown.nearest_a_round < tuned.nearest_a_round);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gpu_behind_zink_is_known_by_the_renderer),
        cmocka_unit_test(a_host_can_do_without_sparse_buffers),
        cmocka_unit_test(a_card_keeps_its_longest_list_on_the_portable_path),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
