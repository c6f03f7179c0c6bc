// What the query kernels share: the structure's cursor, and this invocation's query.

#include "modules/neighbours/points.glsl"

#if STRUCTURE == GP_POINT_TREE
#include "modules/neighbours/tree_cursor.glsl"
#else
#define gpm_impl_HASHED (STRUCTURE == GP_HASHED_GRID)
#include "modules/neighbours/grid_cursor.glsl"
#endif

#include "geometry/box.glsl"

struct Query {
    uint number;
    vec3 position;
    uint skip;
};

// Invocations take the queries in the structure's order, so that neighbours read the same points.
Query begin_query() {
    gpm_work_budget = WORK_BUDGET;
    uint item = ORDERED != 0u ? query_order(gp_item()) : gp_item();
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
