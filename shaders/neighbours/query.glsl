// What the query kernels share: the structure's cursor, and this invocation's query.
#include "modules/neighbours/points.glsl"
#include "geometry/batch.glsl"
#include "geometry/box.glsl"

@option STRUCTURE, DIMENSIONS // GP_POINT_TREE or a kind of grid, and the words in an item of `queries`
@option GP_WRAPS              // the grid is periodic
@param bool skip_self         // query i ignores the point with index i
@param uint tile_leaves       // in a tile of a tree over a grid's points; 0 for any other structure

#if STRUCTURE == GP_POINT_TREE
#include "modules/neighbours/tree_cursor.glsl"
#else
#define gpm_impl_HASHED (STRUCTURE == GP_HASHED_GRID)
#include "modules/neighbours/grid_cursor.glsl"
#endif

struct Query {
    uint number;
    vec3 position;
    uint skip;
};

// Loads a query, and sets the host's work budget. If `queries` is absent, the query is the point in slot
// `item`. If its items have four words, they are such points too.
Query query_of(uint item) {
    gpm_work_budget = work_budget;
    uint number = DIMENSIONS == 4 ? queries_word(item, 3u) : item;
    uvec4 record =
        HAS_queries != 0 ? uvec4(LOAD_POSITION(queries_word, item), number) : gpm_impl_record(item);
    return Query(record.w, uintBitsToFloat(record.xyz), skip_self ? record.w : GP_NONE);
}

// Raises a fault if the query ran out of budget. A loop that the driver cut has a fault of its own.
void end_query(bool complete) {
    if (!complete && gpm_impl_is_sound()) {
        gp_raise(GP_FAULT_WORK_BUDGET);
    }
}
