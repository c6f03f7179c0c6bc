// Each work group strides over the input and leaves a partial result; the last to finish combines
// them. The order of operations depends on the count alone, so float sums repeat.
#include "array/operator.glsl"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"

// A unit is what fills a uvec4: four scalar items, or one item of several components.
const uint UNIT_ITEMS = COMPONENTS == 1 ? 4u : 1u;
const uint BATCH = TILE / THREADS / UNIT_ITEMS;

uvec4 load_unit(uint unit) {
#if COMPONENTS == 2
    return op_load4(values_pair(unit).xyxy);
#elif COMPONENTS == 3
    return op_load4(uvec4(values(unit), values_word(unit, 1u), values_word(unit, 2u), 0u));
#else
    return op_load4(values_quad(unit));
#endif
}

uvec4 reduce_own_units() {
    uint units = gp_count() / UNIT_ITEMS;
    uvec4 sum = uvec4(GP_IDENTITY);
    for (uint start = gp_group() * BATCH * THREADS + GP_THREAD; start < units;
         start += gp_group_count() * BATCH * THREADS) {
        uvec4 batch[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            batch[k] = load_unit(min(start + k * THREADS, units - 1u));
        }
        for (uint k = 0u; k < BATCH; k++) {
            sum = start + k * THREADS < units ? op_combine4(sum, batch[k]) : sum;
        }
    }
#if COMPONENTS == 1
    uint left_over = 4u * units + gp_item();
    sum.x = op_fold(sum);
    sum.x = left_over < gp_count() ? op_combine(sum.x, op_load(values(left_over))) : sum.x;
#endif
    return sum;
}

uvec4 reduce_group(uvec4 sum) {
    for (uint c = 0u; c < uint(COMPONENTS); c++) {
        uint total;
        gp_group_scan(sum[c], total);
        sum[c] = total;
    }
    return sum;
}

uvec4 reduce_own_partials() {
    uvec4 sum = uvec4(GP_IDENTITY);
    for (uint group = GP_THREAD; group < gp_group_count(); group += THREADS) {
        for (uint c = 0u; c < uint(COMPONENTS); c++) {
            sum[c] = op_combine(sum[c], gp_receive(partials_word(group, c)));
        }
    }
    return sum;
}

void main() {
    uvec4 sum = reduce_group(reduce_own_units());
    if (gp_group_count() > 1u) {
        if (GP_THREAD < uint(COMPONENTS)) {
            gp_send(partials_word(gp_group(), GP_THREAD), sum[GP_THREAD]);
        }
        if (!gp_finishes_last(finished)) {
            return;
        }
        sum = reduce_group(reduce_own_partials());
    }
    for (uint c = 0u; c < uint(COMPONENTS); c++) {
        if (GP_THREAD == 0u) {
            out_total_word(0u, c) = op_store(sum[c]);
        }
    }
}
