// What the query kernels share: the structure's cursor, and this invocation's query.

#include "modules/neighbours/points.glsl"

#include "geometry/box.glsl"

#if STRUCTURE == GP_POINT_TREE
#include "modules/neighbours/tree_cursor.glsl"
#else
#define gpm_impl_HASHED (STRUCTURE == GP_HASHED_GRID)
#include "neighbours/grid_box.glsl"
#ifndef OWN_CURSOR
#include "modules/neighbours/grid_cursor.glsl"
#endif
#endif

struct Query {
    uint number;
    vec3 position;
    uint skip;
};

// Invocations take the queries in the structure's order, so that neighbours read the same points.
uint own_item() {
    return ORDERED != 0u ? query_order(gp_item()) : gp_item();
}

Query query_of(uint item) {
    gpm_work_budget = WORK_BUDGET;
#if HAS_queries
    uvec4 record = uvec4(LOAD_POSITION(queries_word, item), item);
#else
    uvec4 record = gpm_impl_record(item);
#endif
    return Query(record.w, uintBitsToFloat(record.xyz), SKIP_SELF != 0u ? record.w : GP_NONE);
}

// A loop that the driver cut has a fault of its own.
void end_query(bool complete) {
    if (!complete && gpm_impl_is_sound()) {
        gp_raise(GP_FAULT_WORK_BUDGET);
    }
}
