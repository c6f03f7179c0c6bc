// Each work group strides over the input and leaves a partial result; the last to finish combines them.
// The order of operations depends on the count alone, so float sums are reproducible.
//
// Each invocation totals one component, and a group reads WIDTH whole items at a time, one a column. If
// items have a single component, each invocation reads a quad of items instead.
#include "array/results.glsl"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"

@in quads values
@inout received partials // each group's result for each component
@option COMPONENTS
@param zeroed finished   // counts the groups that have finished

const uint WIDTH = THREADS / uint(COMPONENTS);
const uint UNIT_ITEMS = COMPONENTS == 1 ? 4u : 1u;
const uint BATCH = TILE / WIDTH / UNIT_ITEMS;

// Invocations whose column is WIDTH or more are left over: what they compute is never used.
#define column (GP_THREAD / uint(COMPONENTS))
#define component (GP_THREAD % uint(COMPONENTS))

gp_value load_unit(uint unit) {
#if COMPONENTS == 1
    return op_fold(op_items(values_quad(unit), 4u * unit, 0u));
#else
    return op_item(values_word(unit, component), unit, 0u);
#endif
}

gp_value reduce_own_units() {
    uint units = gp_count() / UNIT_ITEMS;
    gp_value sum = GP_IDENTITY;
    for (uint start = gp_group() * BATCH * WIDTH + column; start < units;
         start += gp_group_count() * BATCH * WIDTH) {
        gp_value batch[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            batch[k] = load_unit(min(start + k * WIDTH, units - 1u));
        }
        for (uint k = 0u; k < BATCH; k++) {
            sum = start + k * WIDTH < units ? op_join(sum, batch[k]) : sum;
        }
    }
    uint left_over = UNIT_ITEMS * units + gp_item();
    if (UNIT_ITEMS > 1u && left_over < gp_count()) {
        sum = op_join(sum, op_item(values(left_over), left_over, 0u));
    }
    return sum;
}

#if COMPONENTS == 1
#define reduce_columns gp_group_reduce
#else
shared gp_value column_sums[THREADS];

// Combines the columns' sums for each component. Only the invocations of column 0 get the results.
gp_value reduce_columns(gp_value sum) {
    for (uint width = GP_ROLLED(WIDTH); width > 1u; width -= width / 2u) {
        column_sums[GP_THREAD] = sum;
        GP_BARRIER();
        if (column < width / 2u) {
            sum = op_join(sum, column_sums[GP_THREAD + (width - width / 2u) * uint(COMPONENTS)]);
        }
        GP_BARRIER();
    }
    return sum;
}
#endif

#define partial_word(group, w) partials_word((group) * uint(COMPONENTS) + component, w)

gp_value reduce_own_partials() {
    const uint IN_FLIGHT = COMPONENTS == 1 ? 1u : 8u;
    uint groups = gp_group_count();
    gp_value sum = GP_IDENTITY;
    for (uint start = column; start < groups; start += IN_FLIGHT * WIDTH) {
        for (uint k = 0u; k < GP_ROLLED(IN_FLIGHT); k++) {
            gp_value partial;
            GP_EACH_WORD(w) {
                gp_word(partial, w) = gp_receive(partial_word(min(start + k * WIDTH, groups - 1u), w));
            }
            sum = start + k * WIDTH < groups ? op_join(sum, partial) : sum;
        }
    }
    return sum;
}

void main() {
    gp_value sum = reduce_columns(reduce_own_units());
    if (gp_group_count() > 1u) {
        if (column == 0u) {
            GP_EACH_WORD(w) {
                gp_send(partial_word(gp_group(), w), gp_word(sum, w));
            }
        }
        if (!gp_finishes_last(finished)) {
            return;
        }
        sum = reduce_columns(reduce_own_partials());
    }
    if (column == 0u) {
        write_result(0u, component, sum);
    }
}
