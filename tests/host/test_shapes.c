/* The three shapes of a host's pass: a count of items, a count of work groups, and an extent. */
#include "harness.h"

#include "gpuprim/dispatch.h"
#include "harness/strict.h"

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* What one invocation saw. */
typedef struct record {
    uint32_t runs, item, item_count, group;
    uint32_t group_id[3], group_count[3], global_id[3];
} record;

/* Reads the IDs whole, as positions, only if POSITIONS is 1. Otherwise it reads what is allowed
 * under a count. The barrier and the shared word need each group to run whole. */
static const char recorder_source[] =
    "struct Record { uint runs, item, item_count, group, ids[9]; };\n"
    "layout(std430, binding = 0) buffer Records { Record records[]; };\n"
    "shared uint group;\n"
    "void put(uint at, uint first, uvec3 id) {\n"
    "    for (uint k = 0u; k < 3u; k++) records[at].ids[first + k] = id[k];\n"
    "}\n"
    "void main() {\n"
    "    const uint size = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;\n"
    "    if (gl_LocalInvocationIndex == size - 1u) group = gpuprim_group();\n"
    "    barrier();\n"
    "    uint at = min(group * size + gl_LocalInvocationIndex, uint(records.length()) - 1u);\n"
    "    atomicAdd(records[at].runs, 1u);\n"
    "    records[at].item = gpuprim_item();\n"
    "    records[at].item_count = gpuprim_item_count();\n"
    "    records[at].group = gpuprim_group();\n"
    "#if POSITIONS\n"
    "    put(at, 0u, gl_WorkGroupID);\n"
    "    put(at, 3u, gl_NumWorkGroups);\n"
    "    put(at, 6u, gl_GlobalInvocationID);\n"
    "#else\n"
    "    records[at].ids[0] = gl_WorkGroupID.x;\n"
    "    records[at].ids[3] = gl_NumWorkGroups.x;\n"
    "#endif\n"
    "}\n";

typedef struct recorder {
    gpuprim_kernel *kernel;
    uint32_t size[3], threads;
    bool positions;
} recorder;

static gpuprim_kernel *compile(test_env *env, const uint32_t size[3], bool positions,
                               const char *body) {
    char source[2048];
    (void)snprintf(source, sizeof source,
                   "#define POSITIONS %d\n"
                   "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;\n%s",
                   positions, size[0], size[1], size[2], body);
    gpuprim_kernel *kernel = NULL;
    const gpuprim_kernel_desc desc = {.source = source, .name = "mine"};
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    return kernel;
}

static recorder make_recorder(test_env *env, const uint32_t size[3], bool positions) {
    return (recorder){compile(env, size, positions, recorder_source),
                      {size[0], size[1], size[2]},
                      size[0] * size[1] * size[2],
                      positions};
}

static gpuprim_status run(test_env *env, gpuprim_pass pass) {
    return gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1});
}

static test_env with_few_groups(test_env *env) {
    test_env low = *env;
    low.desc.limits.group_count = 16;
    low.gp = test_context(&low, &low.desc);
    strict_current_rules()->limits.group_count = 16;
    return low;
}

/* ---- The reference ---- */

/* A dispatch as the kernel should see it. `extent` is all 0 under a count. */
typedef struct dispatch {
    uint32_t groups[3], extent[3], item_count;
} dispatch;

static void position_of(uint32_t index, const uint32_t size[3], uint32_t out_position[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        out_position[axis] = index % size[axis];
        index /= size[axis];
    }
}

static record expected_record(const recorder *r, const dispatch *d, uint32_t at) {
    record e = {.runs = 1, .item = at, .item_count = d->item_count, .group = at / r->threads};
    uint32_t local[3];
    position_of(at % r->threads, r->size, local);
    position_of(e.group, d->groups, e.group_id);
    bool inside = true;
    for (size_t axis = 0; axis < 3; axis++) {
        e.group_count[axis] = d->groups[axis];
        e.global_id[axis] = e.group_id[axis] * r->size[axis] + local[axis];
        inside &= e.global_id[axis] < d->extent[axis];
    }
    if (d->extent[0] != 0) {
        const uint32_t *id = e.global_id;
        e.item = inside ? id[0] + d->extent[0] * (id[1] + d->extent[1] * id[2]) : d->item_count;
    }
    if (!r->positions) {
        e = (record){1, e.item, e.item_count, e.group, {e.group_id[0]}, {e.group_count[0]}, {0}};
    }
    return e;
}

/* Any surplus invocation would show in the record after the last. */
static void check(test_env *env, const recorder *r, gpuprim_pass pass, dispatch d) {
    const uint32_t n = d.groups[0] * d.groups[1] * d.groups[2] * r->threads;
    record *expected = test_array(env, n + 1, sizeof *expected);
    const gpuprim_view records = test_view(env, expected, n + 1, sizeof *expected);
    pass.kernel = r->kernel;
    pass.bindings[0] = (gpuprim_binding){records, sizeof *expected, n + 1};
    assert_ok(env, run(env, pass));
    for (uint32_t at = 0; at < n; at++) {
        expected[at] = expected_record(r, &d, at);
    }
    assert_view_equal(env, records, expected, n + 1, sizeof *expected);
    test_release(env);
}

static void check_items(test_env *env, const recorder *r, uint32_t n, gpuprim_count count) {
    check(env, r, (gpuprim_pass){.count = count},
          (dispatch){{(n + r->threads - 1) / r->threads, 1, 1}, .item_count = n});
}

static void check_groups(test_env *env, const recorder *r, uint32_t n, gpuprim_count count) {
    check(env, r, (gpuprim_pass){.count = count, .count_is_groups = true},
          (dispatch){{n, 1, 1}, .item_count = n * r->threads});
}

static void check_extent(test_env *env, const recorder *r, const uint32_t extent[3]) {
    gpuprim_pass pass = {0};
    dispatch d = {.item_count = 1};
    for (size_t axis = 0; axis < 3; axis++) {
        pass.extent[axis] = extent[axis];
        d.extent[axis] = extent[axis] != 0 ? extent[axis] : 1;
        d.groups[axis] = (d.extent[axis] + r->size[axis] - 1) / r->size[axis];
        d.item_count *= d.extent[axis];
    }
    check(env, r, pass, d);
}

/* ---- What runs ---- */

static const uint32_t local_sizes[][3] = {{1, 1, 1}, {13, 1, 1}, {8, 8, 1}, {3, 5, 2}};

static void an_extent_has_the_ids_of_gl(void **state) {
    test_env *env = *state;
    const uint32_t extents[][3] = {{1, 0, 0},  {0, 0, 1},   {1000, 0, 0}, {0, 70, 0},  {0, 0, 9},
                                   {16, 8, 0}, {67, 41, 0}, {9, 0, 7},    {24, 40, 4}, {14, 9, 5}};
    for (size_t i = 0; i < COUNT_OF(local_sizes); i++) {
        const recorder r = make_recorder(env, local_sizes[i], true);
        for (size_t j = 0; j < COUNT_OF(extents); j++) {
            check_extent(env, &r, extents[j]);
        }
        for (uint32_t round = 0; round < 5 * env->effort; round++) {
            uint32_t extent[3];
            position_of(1 + rng_below(&env->rng, 7999), (uint32_t[]){20, 20, 20}, extent);
            check_extent(env, &r, extent);
        }
        gpuprim_kernel_destroy(env->gp, r.kernel);
    }
}

static void one_kernel_serves_every_shape_in_turn(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {0, 1, 2, 65, 300};
    for (size_t i = 0; i < COUNT_OF(local_sizes); i++) {
        const recorder r = make_recorder(env, local_sizes[i], local_sizes[i][1] == 1);
        for (size_t j = 0; j < COUNT_OF(counts); j++) {
            const uint32_t n = counts[j];
            check_groups(env, &r, n, (gpuprim_count){.max = n});
            check_items(env, &r, n, test_gpu_count(env, n, n + 2));
            check_extent(env, &r, (uint32_t[]){n, 3, 2});
            check_groups(env, &r, n, test_gpu_count(env, n, n + 2));
            check_groups(env, &r, n, test_gpu_count(env, n, UINT32_MAX / r.threads));
            check_items(env, &r, n, test_gpu_count(env, n, UINT32_MAX));
            check_extent(env, &r, (uint32_t[]){5, n, 0});
            check_items(env, &r, n, (gpuprim_count){.max = n});
        }
        gpuprim_kernel_destroy(env->gp, r.kernel);
    }
}

static void a_count_of_groups_is_folded(void **state) {
    test_env *env = *state;
    recorder r = make_recorder(env, (uint32_t[]){2, 1, 1}, true);
    for (uint32_t n = 65535; n <= 65537; n++) {
        check_groups(env, &r, n, (gpuprim_count){.max = n});
        check_groups(env, &r, n, test_gpu_count(env, n, 200000));
    }
    gpuprim_kernel_destroy(env->gp, r.kernel);

    test_env low = with_few_groups(env);
    r = make_recorder(&low, (uint32_t[]){3, 1, 1}, true);
    const uint32_t counts[] = {16, 17, 256, 257, 1001, 4095, 4096};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        check_groups(&low, &r, counts[i], (gpuprim_count){.max = counts[i]});
        check_groups(&low, &r, counts[i], test_gpu_count(&low, counts[i], 4096));
    }
    check_extent(&low, &r, (uint32_t[]){48, 16, 16});
    gpuprim_kernel_destroy(low.gp, r.kernel);
}

static void a_count_of_groups_above_its_max_is_clamped(void **state) {
    test_env *env = *state;
    const recorder r = make_recorder(env, (uint32_t[]){4, 1, 1}, true);
    const uint32_t counts[] = {5001, 0x40000000u, UINT32_MAX};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        const uint32_t max = i % 2 ? 5000 : 3;
        check_groups(env, &r, max, test_gpu_count(env, counts[i / 2], max));
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_COUNT_CLAMPED);
    }
    gpuprim_kernel_destroy(env->gp, r.kernel);
}

/* Counts the runs of the first 256 items, and of the last 256. */
static const char ends_source[] = "layout(std430, binding = 0) buffer Runs { uint runs[]; };\n"
                                  "void main() {\n"
                                  "    uint i = gpuprim_item(), n = gpuprim_item_count();\n"
                                  "    if (i >= n) return;\n"
                                  "    if (i < 256u) atomicAdd(runs[0], 1u);\n"
                                  "    if (n - i <= 256u) atomicAdd(runs[1], 1u);\n"
                                  "}\n";

static void check_ends(test_env *env, const uint32_t size[3], gpuprim_pass pass) {
    gpuprim_kernel *kernel = compile(env, size, false, ends_source);
    pass.kernel = kernel;
    pass.bindings[0].view = test_view(env, (uint32_t[]){0, 0}, 2, 4);
    assert_ok(env, run(env, pass));
    assert_view_equal(env, pass.bindings[0].view, (uint32_t[]){256, 256}, 2, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void the_largest_passes_do_not_wrap(void **state) {
    test_env *env = *state;
    if (env->software) {
        skip_because("2^32 invocations are too slow for llvmpipe");
    }
    const uint32_t size[3] = {96, 1, 1};
    check_ends(env, size, (gpuprim_pass){.count.max = UINT32_MAX});
    check_ends(env, size, (gpuprim_pass){.count.max = UINT32_MAX / 96, .count_is_groups = true});
    check_ends(env, (uint32_t[]){8, 8, 2}, (gpuprim_pass){.extent = {65535, 65537}});
    if (env->effort > 1) { /* this dispatch takes seconds */
        check_ends(env, (uint32_t[]){1, 1, 1}, (gpuprim_pass){.count.max = UINT32_MAX});
    }
}

static void prepare_mode_checks_every_shape_and_runs_none(void **state) {
    test_env *env = *state;
    gpuprim_kernel *kernel = compile(env, (uint32_t[]){8, 8, 1}, false, ends_source);
    const gpuprim_view runs = test_view(env, (uint32_t[]){0, 0}, 2, 4);
    gpuprim_pass passes[] = {
        {kernel, {{.view = runs}}, .extent = {30, 30}},
        {kernel, {{.view = runs}}, test_gpu_count(env, 9, 100000), .count_is_groups = true}};
    const gpuprim_dispatch_desc desc = {passes, 2};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_dispatch(env->gp, &desc));
    assert_error(env, GPUPRIM_ERROR_LIMIT, "extent[2]",
                 run(env, (gpuprim_pass){kernel, {{.view = runs}}, .extent[2] = 65536}));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    assert_view_equal(env, runs, (uint32_t[]){0, 0}, 2, 4);
    test_steady_state(env, true);
    assert_ok(env, gpuprim_dispatch(env->gp, &desc));
    assert_view_equal(env, runs, (uint32_t[]){512, 512}, 2, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

/* ---- What is refused ---- */

typedef struct refusal {
    gpuprim_pass pass;
    gpuprim_status status;
    const char *message;
} refusal;

/* Each bad pass follows a good one, which must not run either. */
static void check_refusals(test_env *env, const refusal *cases, size_t count) {
    gpuprim_kernel *kernel = compile(env, (uint32_t[]){8, 4, 2}, false, ends_source);
    const gpuprim_view runs = test_view(env, (uint32_t[]){0, 0}, 2, 4);
    for (size_t i = 0; i < count; i++) {
        gpuprim_pass passes[] = {{kernel, {{.view = runs}}, .extent = {1}}, cases[i].pass};
        passes[1].kernel = kernel;
        passes[1].bindings[0].view = runs;
        assert_error(env, cases[i].status, cases[i].message,
                     gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){passes, 2}));
    }
    assert_view_equal(env, runs, (uint32_t[]){0, 0}, 2, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void bad_shapes_are_refused(void **state) {
    test_env *env = *state;
    const gpuprim_status value = GPUPRIM_ERROR_VALUE, limit = GPUPRIM_ERROR_LIMIT;
    const gpuprim_count unbounded = test_gpu_count(env, 1, 0);
    const refusal cases[] = {
        {{.count.max = 4, .extent = {4}}, value, "passes[1] has both an extent and a count"},
        {{.count = unbounded, .extent[2] = 1}, value, "both an extent and a count"},
        {{.count_is_groups = true, .extent = {4, 4}}, value, "an extent and count_is_groups"},
        {{.count = unbounded, .count_is_groups = true}, GPUPRIM_ERROR_MISSING, "count.max is 0"},
        {{.count.max = 1u << 26, .count_is_groups = true}, limit, "at most 67108863 groups"},
        {{.count = test_gpu_count(env, 1, UINT32_MAX), .count_is_groups = true}, limit, "32 bits"},
        {{.extent = {8 * 65535 + 1}}, limit, "passes[1].extent[0] is 524281"},
        {{.extent = {1, 4 * 65535 + 1}}, limit, "needs 65536 work groups of 4"},
        {{.extent = {UINT32_MAX, UINT32_MAX, UINT32_MAX}}, limit, "extent[0]"},
        {{.extent = {65536, 65536}}, limit, "65536 x 65536 x 1, but a pass numbers"},
        {{.extent = {2048, 2048, 1024}}, limit, "32 bits"},
    };
    check_refusals(env, cases, COUNT_OF(cases));

    test_env low = with_few_groups(env);
    const refusal past_the_limit[] = {
        {{.extent = {129}}, limit, "limits.group_count is 16"},
        {{.extent = {128, 64, 33}}, limit, "extent[2] is 33"},
        {{.count.max = 4097, .count_is_groups = true}, limit, "4097 work groups"},
    };
    check_refusals(&low, past_the_limit, COUNT_OF(past_the_limit));
}

static void a_count_of_groups_gives_no_position(void **state) {
    test_env *env = *state;
    const recorder r = make_recorder(env, (uint32_t[]){8, 8, 1}, true);
    const gpuprim_pass pass = {.kernel = r.kernel,
                               .bindings[0].view = test_view(env, NULL, 64, sizeof(record)),
                               .count.max = 1,
                               .count_is_groups = true};
    assert_error(env, GPUPRIM_ERROR_VALUE, "give the pass an extent", run(env, pass));
    gpuprim_kernel_destroy(env->gp, r.kernel);
}

static void a_forgotten_item_size_is_refused_in_every_shape(void **state) {
    test_env *env = *state;
    const recorder r = make_recorder(env, (uint32_t[]){4, 1, 1}, false);
    const gpuprim_view view = test_view(env, NULL, 24, sizeof(record));
    const gpuprim_pass passes[] = {
        {r.kernel, {{view, .item_count = 24}}, .extent = {4, 3, 2}},
        {r.kernel, {{view, .item_count = 24}}, .count.max = 6, .count_is_groups = true},
        {r.kernel, {{view, .item_count = 6}}, .count.max = 6, .count_is_groups = true}};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        assert_error(env, GPUPRIM_ERROR_VALUE, "set item_size", run(env, passes[i]));
    }
    gpuprim_kernel_destroy(env->gp, r.kernel);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extent_has_the_ids_of_gl),
        cmocka_unit_test(one_kernel_serves_every_shape_in_turn),
        cmocka_unit_test(a_count_of_groups_is_folded),
        cmocka_unit_test(a_count_of_groups_above_its_max_is_clamped),
        cmocka_unit_test(the_largest_passes_do_not_wrap),
        cmocka_unit_test(prepare_mode_checks_every_shape_and_runs_none),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(a_count_of_groups_gives_no_position),
        cmocka_unit_test(a_forgotten_item_size_is_refused_in_every_shape),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
