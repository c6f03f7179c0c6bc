/* What the tests of array operations share: views, counts, segments and contexts. All memory and
 * buffers are the harness's. */
#ifndef GPUPRIM_TESTS_ARRAY_FIXTURE_H
#define GPUPRIM_TESTS_ARRAY_FIXTURE_H

#include "divisions.h"
#include "group_reference.h"
#include "harness.h"

#undef UNALIGNED /* a macro of Windows's C library */

typedef enum layout {
    PACKED,    /* and aligned */
    UNALIGNED, /* but packed */
    STRIDED    /* and unaligned */
} layout;

gpuprim_view view_in(test_env *env, layout how, const void *data, size_t items, size_t item_size);

/* Returns a GPU count whose max is count + spare, or a CPU count if `spare` is 0. */
gpuprim_count count_with_spare(test_env *env, uint32_t count, uint32_t spare);

/* Returns items full of guard bytes, which is what an output holds where nothing was written. */
uint32_t *untouched_items(test_env *env, size_t items, size_t item_size);

uint32_t *copy_of_items(test_env *env, const void *data, size_t items, size_t item_size);
uint32_t *keys_in_pattern(test_env *env, key_pattern pattern, gpuprim_type type, uint32_t count);

/* Words to reduce or scan. Float sums get small whole numbers, which add exactly in any order. */
uint32_t *operands_in_pattern(test_env *env, key_pattern pattern, gpuprim_type type, gpuprim_op op,
                              uint32_t count);

division divide(test_env *env, division_pattern pattern, uint32_t first, uint32_t end);

/* Returns `d`, or one segment of all the items if `d` has no offsets. */
division division_or_whole(test_env *env, division d, uint32_t item_count);

/* Uploads `d`, with junk offsets for `spare` more segments. Returns zeros if `d` has no offsets. */
gpuprim_segments segments_in(test_env *env, layout how, division d, uint32_t spare);

/* For outputs that the contract leaves unspecified: copies the view's first items to `expected`, so
 * that a later comparison accepts them. Does nothing if the view is absent. */
void allow_what_was_written(test_env *env, gpuprim_view view, uint32_t *expected, uint32_t items,
                            size_t size);

/* The environment with a new context, whose scratch is empty. */
test_env with_new_context(test_env *env);

/* Likewise, with forced fallbacks, and dispatches folded over several axes. */
test_env with_fallbacks(test_env *env);

size_t scratch_size_of(test_env *env);

/* Whether there is time for many kernel variants: on a GPU, or with more than the usual effort. */
bool is_thorough(const test_env *env);

/* Like assert_view_equal, but does nothing if the view is absent. */
#define assert_output_equal(env, view, ...)                                                        \
    ((view).buffer ? assert_view_equal(env, view, __VA_ARGS__) : (void)0)

#endif
