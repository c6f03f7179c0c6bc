/* Programs that were built for another version. tests/packaging has the released programs. */
#include "ray_fixture.h"

#include "base/version.h"

#include <string.h>

static void the_library_tells_its_version(void **state) {
    (void)state;
    assert_int_equal(gpuprim_version() >> 16, GPUPRIM_VERSION_MAJOR);
    assert_int_equal(gpuprim_version() >> 8 & 0xFF, GPUPRIM_VERSION_MINOR);
    assert_int_equal(gpuprim_version() & 0xFF, GPUPRIM_VERSION_PATCH);
}

static void later_headers_are_refused_but_for_a_patch(void **state) {
    test_env *env = *state;
    const struct {
        uint32_t version;
        gpuprim_status status;
        const char *message;
    } cases[] = {{0, GPUPRIM_ERROR_VALUE, "version is 0"},
                 {0x000100, GPUPRIM_OK, ""},
                 {GPUPRIM_VERSION | 0xFF, GPUPRIM_OK, ""},
                 {GPUPRIM_VERSION + 0x100, GPUPRIM_ERROR_UNSUPPORTED, "was built for"},
                 {0x070000, GPUPRIM_ERROR_UNSUPPORTED, "built for libgpuprim 7.0"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        gpuprim_message message;
        gpuprim_context_desc desc = env->desc;
        desc.out_message = &message;
        gpuprim_context *gp = NULL;
        assert_int_equal(gpuprim_create_versioned(cases[i].version, &desc, &gp), cases[i].status);
        assert_non_null(strstr(message.text, cases[i].message));
        assert_true((gp != NULL) == (cases[i].status == GPUPRIM_OK));
        gpuprim_destroy(gp);
    }
}

/* The first new field lies in what was padding. */
typedef struct old_struct {
    uint64_t first;
    uint32_t last;
} old_struct;

typedef struct grown_struct {
    uint64_t first;
    uint32_t last;
    uint32_t in_padding;
    uint64_t beyond;
} grown_struct;

static gp_sizes sizes_of_grown(void) {
    return _Generic((grown_struct){0}, GP_SIZES_CASE(grown_struct, last) default : (gp_sizes){0});
}

static void junk_behind_an_old_struct_is_never_read(void **state) {
    (void)state;
    old_struct old[4];
    memset(old, 0xA5, sizeof old);
    for (uint32_t i = 0; i < 3; i++) {
        old[i].first = 10 + i;
        old[i].last = 20 + i;
    }
    for (uint32_t i = 0; i < 3; i++) {
        grown_struct read;
        memset(&read, 0xC3, sizeof read);
        gp_read_struct(0x000100, sizes_of_grown(), old, i, &read);
        assert_memory_equal(&read, (&(grown_struct){.first = 10 + i, .last = 20 + i}), sizeof read);
    }

    const grown_struct today[] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
    grown_struct read;
    gp_read_struct(GPUPRIM_VERSION, sizes_of_grown(), today, 1, &read);
    assert_memory_equal(&read, &today[1], sizeof read);
}

static void nothing_is_written_behind_an_old_struct(void **state) {
    (void)state;
    old_struct old[3], expected[3];
    memset(old, 0xA5, sizeof old);
    memset(expected, 0xA5, sizeof expected);
    expected[1].first = 1;
    expected[1].last = 2;
    gp_write_struct(0x000100, sizes_of_grown(), &(grown_struct){1, 2, 3, 4}, old, 1);
    assert_memory_equal(old, expected, sizeof old);
}

/* The test destroys its context. */
static test_env made_for_0_1(const test_env *env) {
    test_env old = *env;
    assert_int_equal(gpuprim_create_versioned(0x000100, &env->desc, &old.gp), GPUPRIM_OK);
    return old;
}

static void fill_with_junk(void *from, void *end) {
    memset(from, 0xA5, (size_t)((char *)end - (char *)from));
}

/* Padding included. Each new field would change the result if it were read. */
#define JUNK_AFTER(desc, last_field) fill_with_junk(&(desc).last_field + 1, &(desc) + 1)

static void arrays_for_0_1_ignore_segments_and_the_new_outputs(void **state) {
    test_env *env = *state;
    test_env old = made_for_0_1(env);
    const gpuprim_view values = test_view(env, (uint32_t[]){3, 1, 2}, 3, 4);
    gpuprim_reduce_desc reduce = {.values = values,
                                  .type = GPUPRIM_U32,
                                  .count.max = 3,
                                  .out_total = test_view(env, NULL, 1, 4)};
    gpuprim_scan_desc scan = {.values = values,
                              .type = GPUPRIM_U32,
                              .count.max = 3,
                              .out_values = test_view(env, NULL, 3, 4)};
    gpuprim_sort_desc sort = {.keys = values, .key_type = GPUPRIM_U32, .count.max = 3};
    JUNK_AFTER(reduce, out_total);
    JUNK_AFTER(scan, out_total);
    JUNK_AFTER(sort, out_indices);
    assert_ok(&old, gpuprim_reduce(old.gp, &reduce));
    assert_ok(&old, gpuprim_scan(old.gp, &scan));
    assert_ok(&old, gpuprim_sort(old.gp, &sort));
    assert_int_equal(test_read_word(env, reduce.out_total), 6);
    assert_view_equal(env, scan.out_values, (uint32_t[]){0, 3, 4}, 3, 4);
    assert_view_equal(env, values, (uint32_t[]){1, 2, 3}, 3, 4);
    gpuprim_destroy(old.gp);
}

/* The points would be neighbours across the bounds. */
static void neighbours_for_0_1_ignore_periods_and_radii(void **state) {
    test_env *env = *state;
    test_env old = made_for_0_1(env);
    gpuprim_grid_build_desc build = {.points =
                                         test_view(env, (float[]){0.1f, 1, 1, 3.9f, 1, 1}, 2, 12),
                                     .count.max = 2,
                                     .bounds_max = {4, 4, 4},
                                     .cell_size = 4};
    assert_ok(&old, gpuprim_grid_create(old.gp, &(gpuprim_grid_desc){0}, &build.grid));
    gpuprim_query_radius_desc query = {.grid = build.grid,
                                       .queries = build.points,
                                       .count.max = 2,
                                       .radius = 0.3f,
                                       .out_total = test_view(env, NULL, 1, 4)};
    JUNK_AFTER(build, points_per_cell);
    JUNK_AFTER(query, out_total);
    assert_ok(&old, gpuprim_grid_build(old.gp, &build));
    assert_ok(&old, gpuprim_query_radius(old.gp, &query));
    assert_int_equal(test_read_word(env, query.out_total), 2);
    gpuprim_grid_destroy(old.gp, build.grid);
    gpuprim_destroy(old.gp);
}

/* Were the junk read, it would name a BVH beside the tree, and two outputs. */
static void a_trace_for_0_1_ignores_the_fields_of_the_bvh(void **state) {
    test_env *env = *state;
    test_env old = made_for_0_1(env);
    mesh m = test_soup(env, (float[]){-1, -1, 1, 2, -1, 1, -1, 2, 1}, 1);
    gpuprim_ray_tree *tree = test_ray_tree(&old, &m, NULL);
    const gpuprim_ray rays[] = {{{0, 0, 0}, 0, {0, 0, 1}, 9}, {{0, 0, 0}, 0, {0, 0, -1}, 9}};
    gpuprim_trace_desc desc = {.tree = tree,
                               .rays = test_view(env, rays, 2, sizeof *rays),
                               .count.max = 2,
                               .out_flags = test_view(env, NULL, 2, 4)};
    JUNK_AFTER(desc, out_flags);
    assert_ok(&old, gpuprim_trace(old.gp, &desc));
    assert_view_equal(env, desc.out_flags, (uint32_t[]){1, 0}, 2, 4);
    gpuprim_ray_tree_destroy(old.gp, tree);
    gpuprim_destroy(old.gp);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_tells_its_version),
        cmocka_unit_test(later_headers_are_refused_but_for_a_patch),
        cmocka_unit_test(junk_behind_an_old_struct_is_never_read),
        cmocka_unit_test(nothing_is_written_behind_an_old_struct),
        cmocka_unit_test(arrays_for_0_1_ignore_segments_and_the_new_outputs),
        cmocka_unit_test(neighbours_for_0_1_ignore_periods_and_radii),
        cmocka_unit_test(a_trace_for_0_1_ignores_the_fields_of_the_bvh),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
