#include "reduce_fixture.h"

#include <string.h>

const uint32_t *check_reduction(test_env *env, reduce_case c) {
    uint32_t components = c.components ? c.components : 1;
    size_t size = 4 * (size_t)components;
    uint32_t max = c.count + c.spare;
    uint32_t *values = operands_in_pattern(env, c.pattern, c.type, c.op, max * components);
    if (c.values) {
        memcpy(values, c.values, c.count * size);
    }
    division d = division_or_whole(env, c.segments, c.count);
    uint32_t slots = d.count + c.spare_segments;
    gpuprim_reduce_desc desc = {.values = view_in(env, c.layout, values, max, size),
                                .type = c.type,
                                .components = c.components,
                                .count = count_with_spare(env, c.count, c.spare),
                                .op = c.op,
                                .segments =
                                    segments_in(env, c.layout, c.segments, c.spare_segments)};
    if (c.outputs != INDICES_ALONE) {
        desc.out_total = view_in(env, c.layout, NULL, slots, size);
    }
    if (c.outputs != TOTAL_ALONE) {
        desc.out_indices = view_in(env, c.layout, NULL, slots, size);
    }
    assert_ok(env, gpuprim_reduce(env->gp, &desc));

    uint32_t *totals = untouched_items(env, slots, size);
    uint32_t *indices = untouched_items(env, slots, size);
    bool sound = division_is_sound(d, c.count);
    assert_int_equal(test_take_faults(env), sound ? 0 : GPUPRIM_FAULT_INDEX_RANGE);
    if (sound) {
        reference_segmented_reduce(c.type, c.op, components, values, d.offsets, d.count, totals,
                                   indices);
    } else {
        allow_what_was_written(env, desc.out_total, totals, d.count, size);
        allow_what_was_written(env, desc.out_indices, indices, d.count, size);
    }
    assert_output_equal(env, desc.out_total, totals, slots, size);
    assert_output_equal(env, desc.out_indices, indices, slots, size);
    assert_view_equal(env, desc.values, values, max, size);
    assert_output_equal(env, desc.segments.offsets, d.offsets, d.count + 1, 4);
    return indices;
}
