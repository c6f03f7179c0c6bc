/* The sort by buckets. A wrong plan can hide behind the full radix sort, so these tests also check
 * which way the GPU took. */
#include "sort_fixture.h"
#include "sort_keys.h"

#include "array/array.h"
#include "core/context.h"
#include "shaders/array/sort/buckets.h"

#include <string.h>

enum {
    BY_ALL_DIGITS = 0 /* otherwise a way is the number of passes before the finish */
};

/* Lowers the count at which buckets start, so that tests are quick and views fit a block. */
static uint32_t usual_count(test_env *env) {
    gp_tuning *tuning = &env->gp->device.tuning;
    if (tuning->sort_counter_words == 0) {
        skip_because("a small device does not sort by buckets");
    }
    const uint32_t fitting = (uint32_t)(env->info.limits.block_size / 32);
    tuning->sort_buckets_above = gp_min(tuning->sort_buckets_above, gp_min(fitting, 1 << 21));
    return tuning->sort_buckets_above + 4321;
}

/* The keys in a tile of the finish, for pairs. */
static uint32_t finish_room(test_env *env) {
    return 256 * env->gp->device.tuning.sort_finish_rows;
}

/* Checks the sort, and returns the way that it took. The gates are latched after the count. */
static uint32_t way_of(test_env *env, sort_case c) {
    check_stable_sort(env, c);
    gp_call *call = gp_begin(env->gp, "test");
    const uint32_t first_gate = c.spare != 0 ? 2 : 1;
    const uint32_t most_depth = c.order.type == GPUPRIM_U64 ? SORT_DEEP : SORT_SHALLOW;
    uint32_t way = BY_ALL_DIGITS;
    for (uint32_t depth = most_depth; depth >= SORT_SHALLOW; depth--) {
        const uint32_t latch = (first_gate + GATE_FINISH(depth)) * GP_LATCH_WORDS;
        way = gp_control_read(call, latch) != 0 ? depth : way;
    }
    assert_ok(env, gp_end(call));
    return way;
}

/* Pairs with random keys, which the caller may change through *out_keys. */
static sort_case pairs(test_env *env, gpuprim_type type, uint32_t **out_keys) {
    const uint32_t count = usual_count(env);
    *out_keys = keys_in_pattern(env, KEYS_RANDOM, type, count);
    return (sort_case){
        .order.type = type, .payload = WITH_VALUES, .keys = *out_keys, .count = count};
}

static void real_keys_take_buckets(void **state) {
    test_env *env = *state;
    mesh torus = mesh_torus(40, 20);
    for (sort_keys kind = CLOUD_DEPTHS; kind <= MORTON_CODES; kind++) {
        uint32_t *keys = NULL;
        sort_case c = pairs(env, kind < TILE_DEPTHS ? GPUPRIM_F32 : GPUPRIM_U64, &keys);
        make_sort_keys(&env->rng, kind, &torus, c.count, keys);
        c.order.descending = kind % 2;
        assert_int_not_equal(way_of(env, c), BY_ALL_DIGITS);
        test_release(env);
    }
    mesh_free(&torus);
}

static void even_keys_take_two_passes_in_every_form(void **state) {
    test_env *env = *state;
    const sort_case forms[] = {
        {.order.type = GPUPRIM_U32},
        {.order = {GPUPRIM_I32, .descending = true}, .pattern = KEYS_SORTED},
        {.order = {GPUPRIM_U32, .first_bit = 3, .bit_count = 27},
         .payload = WITH_VALUES,
         .spare = 999},
        {.order.type = GPUPRIM_U64, .payload = WITH_INDICES},
        {.order = {GPUPRIM_U64, .first_bit = 5, .bit_count = 53}, .payload = WITH_VALUES},
        /* llvmpipe compiles these only when it is thorough. */
        {.order.type = GPUPRIM_U32, .payload = WITH_INDICES, .layout = UNALIGNED},
        {.order.type = GPUPRIM_I32,
         .payload = WITH_VALUES,
         .out_keys = OUT_KEYS_APART,
         .layout = STRIDED},
        {.order.type = GPUPRIM_U32, .payload = WITH_INDICES, .out_keys = OUT_KEYS_IN_PLACE},
        {.order = {GPUPRIM_U32, .bit_count = 25}, .out_keys = OUT_KEYS_APART},
        {.order = {GPUPRIM_U64, .descending = true}, .layout = STRIDED, .spare = 5},
        {.order = {GPUPRIM_U64, .bit_count = 40},
         .payload = WITH_INDICES,
         .out_keys = OUT_KEYS_IN_PLACE}};
    for (size_t i = 0; i < (is_thorough(env) ? sizeof forms / sizeof *forms : 5); i++) {
        sort_case c = forms[i];
        c.count = usual_count(env);
        assert_int_equal(way_of(env, c), 2);
        test_release(env);
    }
}

/* Clusters that are far apart, and each far narrower than a bucket of two digits. */
static void long_keys_that_crowd_take_a_third_pass(void **state) {
    test_env *env = *state;
    uint32_t *keys = NULL;
    sort_case c = pairs(env, GPUPRIM_U64, &keys);
    const uint32_t clusters = c.count / finish_room(env) / 2;
    for (size_t i = 0; i < c.count; i++) {
        keys[2 * i + 1] = rng_below(&env->rng, clusters) * (UINT32_MAX / clusters) +
                          rng_below(&env->rng, 1u << 15);
    }
    assert_int_equal(way_of(env, c), 3);
    c.payload = WITH_INDICES;
    assert_int_equal(way_of(env, c), 3);
}

/* Each is rare enough to fit a bucket. Even floats alone must keep their bits and order. */
static void zeros_nans_and_outliers_take_buckets(void **state) {
    test_env *env = *state;
    const uint32_t special[] = {0, 0x80000000, 0x7FC00000, 0xFFC00001, 0x7F800000, 0xFF800000, 1};
    for (sort_keys kind = CLOUD_DEPTHS; kind <= SIGNED_DEPTHS; kind++) {
        uint32_t *keys = NULL;
        sort_case c = pairs(env, GPUPRIM_F32, &keys);
        make_sort_keys(&env->rng, kind, NULL, c.count, keys);
        for (uint32_t i = 0; i < (kind == CLOUD_DEPTHS ? 1 : 100); i++) {
            keys[rng_below(&env->rng, c.count)] = special[i % 7];
        }
        c.payload = kind == SIGNED_DEPTHS ? KEYS_ALONE : WITH_VALUES;
        assert_int_equal(way_of(env, c), 2);
        keys[SORT_WINDOW_SAMPLE(1000u, c.count / SORT_SAMPLES)] = special[2];
        check_stable_sort(env, c);
        test_release(env);
    }
}

static void crowded_keys_take_all_digits(void **state) {
    test_env *env = *state;
    sort_case c = {.order.type = GPUPRIM_U32, .count = usual_count(env)};
    for (c.pattern = KEYS_FEW; c.pattern <= KEYS_EQUAL; c.pattern++) {
        for (c.payload = KEYS_ALONE; c.payload <= WITH_VALUES; c.payload++) {
            assert_int_equal(way_of(env, c), BY_ALL_DIGITS);
            test_release(env);
        }
    }
}

/* The plan has then counted only their first digit. */
static void keys_that_fool_every_plan_take_all_digits(void **state) {
    test_env *env = *state;
    for (uint32_t words = 1; words <= 2; words++) {
        uint32_t *keys = NULL;
        const sort_case c = pairs(env, words == 1 ? GPUPRIM_U32 : GPUPRIM_U64, &keys);
        for (size_t i = 0; i < c.count; i += 2) {
            memset(&keys[i * words], 0x5A, words * sizeof *keys);
        }
        mislead_samples(&env->rng, words, c.count, keys);
        assert_int_equal(way_of(env, c), BY_ALL_DIGITS);
        test_release(env);
    }
}

/* Without buckets, the first pass would only copy these. */
static void keys_with_equal_first_digits_take_buckets(void **state) {
    test_env *env = *state;
    uint32_t *keys = NULL;
    const sort_case c = pairs(env, GPUPRIM_U32, &keys);
    for (uint32_t i = 0; i < c.count; i++) {
        keys[i] |= 0xFF;
    }
    assert_int_equal(way_of(env, c), 2);
}

/* The keys ascend, but for a run that is one bucket, and of which the samples see nothing. */
static void a_hidden_bucket_is_found_before_any_pass(void **state) {
    test_env *env = *state;
    const uint32_t room = finish_room(env);
    for (uint32_t size = room / 2; size < 2 * room; size += room) {
        uint32_t *keys = NULL;
        const sort_case c = pairs(env, GPUPRIM_U32, &keys);
        make_keys(&env->rng, KEYS_SORTED, GPUPRIM_U32, c.count, keys);
        for (uint32_t i = 0; i < size; i++) {
            keys[c.count / 2 + i] = 0x80001000u + rng_below(&env->rng, 16);
        }
        mislead_samples(&env->rng, 1, c.count, keys);
        assert_int_equal(way_of(env, c), size < room ? 2 : BY_ALL_DIGITS);
        test_release(env);
    }
}

/* The first samples ascend, and show only a sliver of the keys' range. */
static void windows_that_differ_are_not_believed(void **state) {
    test_env *env = *state;
    uint32_t *keys = NULL;
    const sort_case c = pairs(env, GPUPRIM_U32, &keys);
    for (uint32_t i = 0; i < SORT_SAMPLES; i++) {
        keys[SORT_WINDOW_SAMPLE(i, c.count / SORT_SAMPLES)] = 0x80000000u + (i << 19);
    }
    assert_int_equal(way_of(env, c), 2);
}

/* The samples take the place of some keys, so the clumps' sizes are counted over the others. */
static void buckets_around_the_size_of_a_tile(void **state) {
    test_env *env = *state;
    const uint32_t room = finish_room(env);
    const uint32_t sizes[] = {room / 2 + 1, room - 8, room + 1};
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {
        uint32_t *keys = NULL;
        const sort_case c = pairs(env, GPUPRIM_U32, &keys);
        memset(keys, 0, (size_t)c.count * 4);
        mislead_samples(&env->rng, 1, c.count, keys);
        for (uint32_t i = 0, placed = 0; i < c.count; i++) {
            if (keys[i] == 0) {
                const uint32_t clump = placed++ / sizes[k];
                keys[i] = clump * (UINT32_MAX / (c.count / sizes[k] + 1)) +
                          (k == 0 ? rng_below(&env->rng, 64) : 0);
            }
        }
        assert_int_equal(way_of(env, c), sizes[k] < room ? 2 : BY_ALL_DIGITS);
        test_release(env);
    }
}

/* Clumps of near or equal keys, which crowd the bins of a tile in every way. */
static void add_clumps(rng *r, uint32_t key_words, uint32_t count, uint32_t *keys) {
    const uint32_t longest = 2u << rng_below(r, 8);
    for (size_t first = 0; first + longest <= count; first += longest) {
        const uint64_t varying = (UINT64_C(1) << rng_below(r, 32 * key_words - 12)) - 1;
        for (size_t i = first + rng_below(r, longest); i > first; i--) {
            for (size_t w = 0; w < key_words; w++) {
                keys[i * key_words + w] =
                    keys[first * key_words + w] ^ (rng_u32(r) & (uint32_t)(varying >> 32 * w));
            }
        }
    }
}

static void check_clumps(test_env *env, uint32_t rounds, uint32_t way_of_long_keys) {
    for (uint32_t round = 0; round < rounds; round++) {
        const uint32_t key_words = round % 3 == 2 ? 2 : 1;
        uint32_t *keys = NULL;
        sort_case c = pairs(env, key_words == 2 ? GPUPRIM_U64 : GPUPRIM_U32, &keys);
        c.payload = round % 3 == 0 ? KEYS_ALONE : WITH_VALUES;
        c.order.descending = rng_below(&env->rng, 2);
        add_clumps(&env->rng, key_words, c.count, keys);
        mislead_samples(&env->rng, key_words, c.count, keys);
        assert_int_equal(way_of(env, c), key_words == 2 ? way_of_long_keys : 2);
        test_release(env);
    }
}

static void sorts_clumps(void **state) {
    test_env *env = *state;
    check_clumps(env, 12 * env->effort, 2);
}

/* The plan then samples twice, uses cells, believes any samples, and is deep for long keys. Every
 * batch has two parts, and every other one is retried. */
static void survives_every_rare_route(void **state) {
    test_env cramped = with_fallbacks(*state);
    check_clumps(&cramped, 3, 3);
    const sort_case few = {
        .order.type = GPUPRIM_U32, .pattern = KEYS_FEW, .count = usual_count(&cramped)};
    assert_int_equal(way_of(&cramped, few), BY_ALL_DIGITS);
}

/* Tiles that are full of ties defeat the bins, until the rest no longer try them. */
static void sorts_buckets_of_few_keys(void **state) {
    test_env *env = *state;
    const uint32_t room = finish_room(env);
    const uint32_t count = usual_count(env) + 200 * room;
    uint32_t *keys = test_array(env, count, 4);
    const uint32_t clumps = count / (room / 4);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = rng_below(&env->rng, clumps) * (UINT32_MAX / clumps) + rng_below(&env->rng, 2);
    }
    assert_int_equal(way_of(env, (sort_case){.order.type = GPUPRIM_U32,
                                             .payload = WITH_VALUES,
                                             .keys = keys,
                                             .count = count}),
                     2);
}

/* The first group's 16-bit counter wraps round to a count that would fit a tile. */
static void a_bucket_that_overflows_its_counter_is_found(void **state) {
    test_env own = with_new_context(*state);
    test_env *env = &own;
    env->gp->device.tuning.sort_histogram_groups = 4;
    const uint32_t count = gp_max(usual_count(env), 4 * 70000);
    uint32_t *keys = test_array(env, count, 4);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, count, keys);
    for (uint32_t i = 0; i < 65536 + 300; i++) {
        keys[i] = 0x80001000u + i % 16;
    }
    mislead_samples(&env->rng, 1, count, keys);
    assert_int_equal(
        way_of(env, (sort_case){.order.type = GPUPRIM_U32, .keys = keys, .count = count}),
        BY_ALL_DIGITS);
}

static void follows_a_gpu_count(void **state) {
    test_env *env = *state;
    const uint32_t max = usual_count(env) + 1;
    const uint32_t too_few = env->gp->device.tuning.sort_buckets_above / 2;
    const uint32_t counts[] = {0, 1, 9001, too_few, too_few + 1, max - 1};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        const sort_case c = {.order.type = GPUPRIM_U32,
                             .payload = WITH_VALUES,
                             .count = counts[i],
                             .spare = max - counts[i]};
        assert_int_equal(way_of(env, c), counts[i] > too_few ? SORT_SHALLOW : BY_ALL_DIGITS);
        test_release(env);
    }
}

/* Then no pass is needed to size the gates' dispatches, but its barrier still is. */
static void gates_work_with_direct_dispatches(void **state) {
    test_env own = with_new_context(*state);
    test_env *env = &own;
    env->gp->device.tuning.direct_groups = UINT32_MAX;
    sort_case c = {.order.type = GPUPRIM_U32, .count = usual_count(env)};
    assert_int_equal(way_of(env, c), 2);
    c.pattern = KEYS_FEW;
    assert_int_equal(way_of(env, c), BY_ALL_DIGITS);
}

/* A structure's build sorts several times, and needs its own count after that. */
static void gives_its_latches_back(void **state) {
    test_env *env = *state;
    const uint32_t max = 2 * usual_count(env); /* a GPU count needs more keys for buckets */
    const gpuprim_count count = test_gpu_count(env, max - 7, max);
    const gpuprim_view filled = test_view(env, untouched_items(env, max, 4), max, 4);
    const gpuprim_view keys =
        test_view(env, keys_in_pattern(env, KEYS_FEW, GPUPRIM_U32, max), max, 4);
    gp_call *call = gp_begin(env->gp, "test");
    const gp_view view = gp_check_view(call, "keys", keys, 4, max, GP_READ_WRITE);
    const gp_sort_args sort = {.order = gp_low_bits(32),
                               .keys = view,
                               .out_keys = view,
                               .count = gp_check_count(call, "count", count)};
    for (uint32_t i = 0; i < GP_LATCHES; i++) {
        gp_sort(call, &sort);
    }
    gp_fill(call, gp_check_view(call, "filled", filled, 4, max, GP_WRITE), sort.count, 1);
    assert_ok(env, gp_end(call));
    const uint32_t *words = test_read(env, filled, max, 4);
    assert_int_equal(words[max - 8], 1);
    assert_int_equal(words[max - 7], TEST_GUARD);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_keys_take_buckets),
        cmocka_unit_test(even_keys_take_two_passes_in_every_form),
        cmocka_unit_test(long_keys_that_crowd_take_a_third_pass),
        cmocka_unit_test(zeros_nans_and_outliers_take_buckets),
        cmocka_unit_test(crowded_keys_take_all_digits),
        cmocka_unit_test(keys_that_fool_every_plan_take_all_digits),
        cmocka_unit_test(keys_with_equal_first_digits_take_buckets),
        cmocka_unit_test(a_hidden_bucket_is_found_before_any_pass),
        cmocka_unit_test(windows_that_differ_are_not_believed),
        cmocka_unit_test(buckets_around_the_size_of_a_tile),
        cmocka_unit_test(sorts_clumps),
        cmocka_unit_test(survives_every_rare_route),
        cmocka_unit_test(sorts_buckets_of_few_keys),
        cmocka_unit_test(a_bucket_that_overflows_its_counter_is_found),
        cmocka_unit_test(follows_a_gpu_count),
        cmocka_unit_test(gates_work_with_direct_dispatches),
        cmocka_unit_test(gives_its_latches_back),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
