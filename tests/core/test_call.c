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
    /* Without the fields that it declares. */
    static const gp_field none[] = {{0}};
    static const gp_kernel broken = {"core/count.comp", none}, absent = {"core/absent.comp", none};
    gp_run(call, &(gp_pass){&broken, .name = "broken"});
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
    gp_run(call, &(gp_pass){&absent, .name = "absent"});
    assert_ends_with(env, call, GPUPRIM_ERROR_COMPILE, "core/absent.comp");
}

static void a_pass_with_too_many_blocks_fails_the_call(void **state) {
    test_env *env = *state;
    gp_call *call = begin(env);
    const gp_view v = gp_scratch(call, 1, 4);
    GP_RUN(call, array_runs, .name = "crowded", .chain = {.chain_totals = v, .chain_prefixes = v},
           .compact = {.keys = v,
                       .records = v,
                       .out_indices = v,
                       .out_records = v,
                       .out_count = v,
                       .out_total = v});
    assert_ends_with(env, call, GPUPRIM_ERROR_LIMIT, "pass crowded has 8 blocks");
}

static void a_call_with_no_output_names_those_that_it_could_have(void **state) {
    test_env *env = *state;
    const gpuprim_view given = test_view(env, NULL, 1, 4), absent = {0};
    for (uint32_t form = 0; form < 3; form++) {
        const bool has_one = form == 1;
        const uint32_t items = form == 2 ? 0 : 1;
        gp_call *call = begin(env);
        gp_check_view(call, "optional", absent, 4, 1, GP_READ | GP_OPTIONAL);
        gp_check_view(call, "out_a", absent, 4, items, GP_OUTPUT);
        gp_check_view(call, "out_b", has_one ? given : absent, 4, items, GP_OUTPUT | GP_OUT_COUNT);
        gp_require_an_output(call);
        if (has_one || items == 0) {
            assert_ok(env, gp_end(call));
        } else {
            assert_ends_with(env, call, GPUPRIM_ERROR_MISSING, "at least one of out_a, out_b");
        }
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

/* Gives the way that it took as a million times its number, plus the size that the way saw. */
static uint32_t choose(gp_call *call, uint32_t size) {
    const uint32_t way = gp_is_within(call, &size, 0)     ? 1
                         : gp_is_within(call, &size, 10)  ? 2
                         : gp_is_within(call, &size, 100) ? 3
                                                          : 4;
    return 1000000 * way + size;
}

static void only_prepare_mode_takes_the_ways_for_smaller_sizes(void **state) {
    test_env *env = *state;
    const struct {
        bool preparing;
        uint32_t size, expected[4];
    } cases[] = {{false, 0, {1000000}},
                 {false, 10, {2000010}},
                 {false, 11, {3000011}},
                 {false, 101, {4000101}},
                 {true, 7, {2000007}},
                 {true, 40, {3000040, 2000010}},
                 {true, 500, {4000500, 3000100, 2000010}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint32_t taken[4] = {0}, listings = 0;
        assert_ok(env, gpuprim_set_prepare_mode(env->gp, cases[i].preparing));
        gp_call *call = begin(env);
        do {
            assert_in_range(listings, 0, 3);
            assert_int_equal(gp_scratch(call, 1, 4).offset, 0);
            assert_int_equal(gp_zeroed(call, 1), 0);
            taken[listings] = choose(call, cases[i].size);
            /* The same question again gets the same answer, and adds no listing. */
            assert_int_equal(choose(call, cases[i].size), taken[listings++]);
        } while (gp_list_again(call));
        assert_ok(env, gp_end(call));
        assert_memory_equal(taken, cases[i].expected, sizeof taken);
    }
}

static void prepare_mode_lists_each_combination_of_choices_once(void **state) {
    test_env *env = *state;
    uint32_t listed[8] = {0};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    gp_call *call = begin(env);
    do {
        const bool first = gp_foresees(call, 1), second = gp_foresees(call, 2);
        const bool only_after_the_first = first && gp_foresees(call, 3);
        listed[first + 2 * second + 4 * only_after_the_first]++;
    } while (gp_list_again(call));
    assert_ok(env, gp_end(call));
    assert_memory_equal(listed, ((uint32_t[8]){1, 1, 1, 1, 0, 1, 0, 1}), sizeof listed);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_is_judged_word_for_word),
        cmocka_unit_test(copies_and_fills_follow_views_and_counts),
        cmocka_unit_test(scratch_is_junk_in_strict_mode),
        cmocka_unit_test(a_call_that_fails_late_has_run_nothing),
        cmocka_unit_test(a_pass_with_too_many_blocks_fails_the_call),
        cmocka_unit_test(a_call_with_no_output_names_those_that_it_could_have),
        cmocka_unit_test(the_pool_of_zeroed_words_grows_and_is_renewed),
        cmocka_unit_test(only_prepare_mode_takes_the_ways_for_smaller_sizes),
        cmocka_unit_test(prepare_mode_lists_each_combination_of_choices_once),
        cmocka_unit_test(a_compile_error_names_the_file_and_the_line),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
