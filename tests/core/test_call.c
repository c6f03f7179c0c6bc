/* The internal call layer, where no public operation can reach all of it. */
#include "harness.h"

#include "array/array.h"
#include "compile/shader_files.h"
#include "core/call.h"

#include <stdlib.h>

/* The message comes from a step before gp_end, so the test empties it before gp_begin. */
#define assert_ends_with(env, call, status, part)                                                  \
    test_check_status(env, gp_end(call), status, part, __FILE__, __LINE__)

static gp_call *begin(test_env *env) {
    test_forget_messages(env);
    return gp_begin(env->gp, "test");
}

typedef struct shape {
    gpuprim_view view;
    uint32_t items, item_size;
} shape;

enum {
    ARENA_WORDS = 512
};

static shape random_shape(rng *r, uint32_t buffer) {
    shape s = {.items = rng_below(r, 12), .item_size = 4 + 4 * rng_below(r, 3)};
    s.view = (gpuprim_view){buffer, 4 * (size_t)rng_below(r, 100),
                            s.item_size + 4 * (size_t)rng_below(r, 24)};
    return s;
}

/* Whether any of the words was marked already. */
static bool mark_words(bool marked[ARENA_WORDS], shape s) {
    bool clash = false;
    for (size_t i = 0; i < s.items; i++) {
        for (size_t byte = 0; byte < s.item_size; byte += 4) {
            bool *word = &marked[(s.view.offset + i * s.view.stride + byte) / 4];
            clash |= *word;
            *word = true;
        }
    }
    return clash;
}

static void overlap_is_judged_word_for_word(void **state) {
    test_env *env = *state;
    uint32_t buffer = test_view_at(env, NULL, ARENA_WORDS, 4, 0, 0).buffer;
    uint32_t rounds = 20000 * env->effort, clashes = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        shape a = random_shape(&env->rng, buffer), b = random_shape(&env->rng, buffer);
        bool marked[ARENA_WORDS] = {false};
        mark_words(marked, a);
        bool clash = mark_words(marked, b);
        clashes += clash;
        for (unsigned access = GP_READ; access <= GP_WRITE; access++) {
            gp_call *call = begin(env);
            gp_check_view(call, "a", a.view, a.item_size, a.items, GP_READ);
            gp_check_view(call, "b", b.view, b.item_size, b.items, access);
            assert_int_equal(gp_end(call),
                             clash && access == GP_WRITE ? GPUPRIM_ERROR_OVERLAP : GPUPRIM_OK);
        }
    }
    assert_in_range(clashes, rounds / 10, rounds - rounds / 10);
}

static void copies_and_fills_follow_views_and_counts(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 30 * env->effort; round++) {
        uint32_t max = 1 + rng_below(&env->rng, 5000), n = rng_below(&env->rng, max + 1);
        uint32_t *words = test_array(env, max, 12);
        for (size_t i = 0; i < 3 * (size_t)max; i++) {
            words[i] = rng_u32(&env->rng);
        }
        gpuprim_view from = test_view_at(env, words, max, 12, 4 * (size_t)round, 16);
        gpuprim_view to = test_view_at(env, NULL, max, 12, 144, 0);

        gp_call *call = begin(env);
        gp_count count = gp_check_count(call, "count", test_gpu_count(env, n, max));
        gp_view target = gp_check_view(call, "to", to, 12, max, GP_WRITE);
        gp_fill(call, target, gp_exactly(max), 7);
        gp_copy(call, gp_check_view(call, "from", from, 12, max, GP_READ), target, count);
        assert_ok(env, gp_end(call));

        for (size_t i = 3 * (size_t)n; i < 3 * (size_t)max; i++) {
            words[i] = 7;
        }
        assert_view_equal(env, to, words, max, 12);
        test_release(env);
    }
}

static void scratch_is_junk_in_strict_mode(void **state) {
    test_env *env = *state;
    if (!env->desc.test_junk_scratch) {
        skip_because("GPUPRIM_TEST_STRICT is 0");
    }
    for (int round = 0; round < 2; round++) {
        gpuprim_view out = test_view(env, NULL, 1, 4);
        gp_call *call = begin(env);
        gp_view scratch = gp_scratch(call, 100, 4);
        gp_copy(call, gp_slice(scratch, 99, 1), gp_check_view(call, "out", out, 4, 1, GP_WRITE),
                gp_exactly(1));
        gp_fill(call, scratch, gp_exactly(100), 0);
        assert_ok(env, gp_end(call));
        assert_int_equal(test_read_word(env, out), 0xCDCDCDCDu);
    }
}

static void a_call_that_fails_late_has_run_nothing(void **state) {
    test_env *env = *state;
    gpuprim_view out = test_view(env, NULL, 1, 4);
    gp_call *call = begin(env);
    gp_fill(call, gp_check_view(call, "out", out, 4, 1, GP_WRITE), gp_exactly(1), 0);
    gp_scratch(call, UINT64_C(1) << 62, 8);
    assert_ends_with(env, call, GPUPRIM_ERROR_LIMIT, "storage block");
    assert_int_equal(test_read_word(env, out), TEST_GUARD);
}

static void a_compile_error_names_the_file_and_the_line(void **state) {
    test_env *env = *state;
    gp_call *call = begin(env);
    /* Without its buffers, params and defines. */
    gp_run(call, &(gp_pass){.name = "broken", .shader = "core/count.comp"});
    assert_ends_with(env, call, GPUPRIM_ERROR_COMPILE, "core/count.comp:");

    const char *at = strstr(gpuprim_error_message(env->gp), "core/count.comp:");
    unsigned long line = strtoul(at + strlen("core/count.comp:"), NULL, 10);
    const gp_shader_file *file = gp_shader_files;
    while (strcmp(file->path, "core/count.comp") != 0) {
        file++;
    }
    unsigned long first_use = 1;
    for (const char *c = file->text; strncmp(c, "(latch,", 7) != 0; c++) {
        first_use += *c == '\n';
    }
    assert_int_equal(line, first_use);

    call = begin(env);
    gp_run(call, &(gp_pass){.name = "absent", .shader = "core/absent.comp"});
    assert_ends_with(env, call, GPUPRIM_ERROR_COMPILE, "core/absent.comp");
}

static void a_pass_with_too_much_in_a_list_fails_the_call(void **state) {
    test_env *env = *state;
    const uint32_t rooms[] = {GP_MAX_BUFFERS, GP_MAX_DEFINES, GP_MAX_PARAMS};
    for (size_t list = 0; list < 3; list++) {
        gp_pass pass = {.name = "crowded", .shader = "core/copy.comp"};
        for (uint32_t i = 0; i <= rooms[list]; i++) {
            const char *name = i < rooms[list] ? "fits" : "surplus";
            if (list == 0) {
                gp_add_buffer(&pass, name, (gp_view){0}, GP_READ);
            } else {
                (list == 1 ? gp_add_define : gp_add_param)(&pass, name, i);
            }
        }
        gp_call *call = begin(env);
        gp_run(call, &pass);
        assert_ends_with(env, call, GPUPRIM_ERROR_LIMIT, "pass crowded has no room for surplus");
    }
}

/* A reduce counts its finished groups in a zeroed word, which here lies past the pool's least size.
 */
static void the_pool_of_zeroed_words_grows_and_is_renewed(void **state) {
    test_env *env = *state;
    const uint32_t count = 100000, words = 270000;
    gpuprim_context *gp = test_context(env, &env->desc);
    gpuprim_view values = test_view(env, NULL, count, 4);
    for (uint32_t round = 0; round < 6; round++) {
        gpuprim_view total = test_view(env, NULL, 1, 4);
        gp_call *call = gp_begin(gp, "test");
        gp_zeroed(call, words);
        gp_reduce(call, &(gp_reduce_args){
                            .op = {.type = GPUPRIM_U32, .op = GPUPRIM_SUM},
                            .values = gp_check_view(call, "values", values, 4, count, GP_READ),
                            .count = gp_exactly(count),
                            .out_total = gp_check_view(call, "total", total, 4, 1, GP_WRITE)});
        assert_ok(env, gp_end(call));
        assert_int_equal(test_read_word(env, total), count * TEST_GUARD);
    }
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_true(info.scratch_size > 4 * (size_t)words);
    assert_ok(env, gpuprim_scratch_release(gp));
    assert_ok(env, gpuprim_get_info(gp, &info));
    assert_int_equal(info.scratch_size, 0);
}

/* ---- Ways by size ---- */

/* Each way that ran, as a million times its number plus its size. */
static uint32_t taken[4], taken_count;

static void take_first(gp_call *call, const void *args, uint32_t size) {
    assert_int_equal(gp_scratch(call, size, 4).offset, 0);
    assert_ptr_equal(args, taken);
    taken[taken_count++] = 1000000 + size;
}

static void take_second(gp_call *call, const void *args, uint32_t size) {
    take_first(call, args, size);
    taken[taken_count - 1] += 1000000;
}

static void only_prepare_mode_takes_the_ways_for_smaller_sizes(void **state) {
    test_env *env = *state;
    /* The third holds no size that the second does not. */
    const gp_way ways[] = {
        {10, take_first}, {100, take_second}, {50, take_first}, {UINT32_MAX, take_first}};
    const struct {
        bool preparing;
        uint32_t size, expected[4];
    } cases[] = {{false, 0, {1000000}},
                 {false, 10, {1000010}},
                 {false, 11, {2000011}},
                 {false, 101, {1000101}},
                 {true, 7, {1000007}},
                 {true, 40, {2000040, 1000010}},
                 {true, 500, {1000500, 1000010, 2000100}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        memset(taken, 0, sizeof taken);
        taken_count = 0;
        assert_ok(env, gpuprim_set_prepare_mode(env->gp, cases[i].preparing));
        gp_call *call = begin(env);
        gp_choose(call, ways, taken, cases[i].size);
        assert_ok(env, gp_end(call));
        assert_memory_equal(taken, cases[i].expected, sizeof taken);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_is_judged_word_for_word),
        cmocka_unit_test(copies_and_fills_follow_views_and_counts),
        cmocka_unit_test(scratch_is_junk_in_strict_mode),
        cmocka_unit_test(a_call_that_fails_late_has_run_nothing),
        cmocka_unit_test(a_pass_with_too_much_in_a_list_fails_the_call),
        cmocka_unit_test(the_pool_of_zeroed_words_grows_and_is_renewed),
        cmocka_unit_test(only_prepare_mode_takes_the_ways_for_smaller_sizes),
        cmocka_unit_test(a_compile_error_names_the_file_and_the_line),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
