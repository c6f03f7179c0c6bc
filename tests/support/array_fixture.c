#include "array_fixture.h"

#include <stdlib.h>
#include <string.h>

gpuprim_view view_in(test_env *env, layout how, const void *data, size_t items, size_t item_size) {
    return how == PACKED
               ? test_view(env, data, items, item_size)
               : test_view_at(env, data, items, item_size, 148, how == STRIDED ? item_size + 8 : 0);
}

gpuprim_count count_with_spare(test_env *env, uint32_t count, uint32_t spare) {
    return spare ? test_gpu_count(env, count, count + spare) : (gpuprim_count){.max = count};
}

uint32_t *untouched_items(test_env *env, size_t items, size_t item_size) {
    return memset(test_array(env, items, item_size), TEST_GUARD & 0xFF, items * item_size);
}

uint32_t *copy_of_items(test_env *env, const void *data, size_t items, size_t item_size) {
    return memcpy(test_array(env, items, item_size), data, items * item_size);
}

uint32_t *keys_in_pattern(test_env *env, key_pattern pattern, gpuprim_type type, uint32_t count) {
    uint32_t *keys = test_array(env, count, reference_key_size(type));
    make_keys(&env->rng, pattern, type, count, keys);
    return keys;
}

uint32_t *operands_in_pattern(test_env *env, key_pattern pattern, gpuprim_type type, gpuprim_op op,
                              uint32_t count) {
    uint32_t *values = keys_in_pattern(env, pattern, GPUPRIM_U32, count);
    for (uint32_t i = 0; type == GPUPRIM_F32 && op == GPUPRIM_SUM && i < count; i++) {
        float whole = (float)(values[i] % 7) - 3.0f;
        memcpy(&values[i], &whole, sizeof whole);
    }
    return values;
}

division divide(test_env *env, division_pattern pattern, uint32_t first, uint32_t end) {
    division made = make_division(&env->rng, pattern, first, end);
    division kept = {copy_of_items(env, made.offsets, made.count + 1, 4), made.count};
    free(made.offsets);
    return kept;
}

division division_or_whole(test_env *env, division d, uint32_t item_count) {
    return d.offsets ? d : divide(env, DIVIDE_WHOLE, 0, item_count);
}

gpuprim_segments segments_in(test_env *env, layout how, division d, uint32_t spare) {
    if (!d.offsets) {
        return (gpuprim_segments){0};
    }
    uint32_t words = d.count + spare + 1;
    uint32_t *offsets = keys_in_pattern(env, KEYS_RANDOM, GPUPRIM_U32, words);
    memcpy(offsets, d.offsets, sizeof *offsets * (d.count + 1));
    return (gpuprim_segments){view_in(env, how, offsets, words, 4),
                              count_with_spare(env, d.count, spare)};
}

void allow_what_was_written(test_env *env, gpuprim_view view, uint32_t *expected, uint32_t items,
                            size_t size) {
    if (view.buffer) {
        memcpy(expected, test_read(env, view, items, size), items * size);
    }
}

test_env with_new_context(test_env *env) {
    test_env other = *env;
    other.gp = test_context(env, &other.desc);
    other.rng.state = rng_u64(&env->rng);
    return other;
}

test_env with_fallbacks(test_env *env) {
    test_env other = *env;
    other.desc.test_fallbacks = true;
    other.desc.limits.group_count = 32;
    return with_new_context(&other);
}

size_t scratch_size_of(test_env *env) {
    gpuprim_info info;
    assert_ok(env, gpuprim_get_info(env->gp, &info));
    return info.scratch_size;
}

bool is_thorough(const test_env *env) {
    return !env->software || env->effort > 1;
}
