// A batch of queries on a structure: see src/geometry/batch.h.
#include "geometry/tag.h"
#include "modules/stored_rows.glsl"

@structure structure
@in queries                // absent if the kernel reads them elsewhere
@in query_order
@param count ordered_count // 0 if the queries are taken in their own order
@param uint work_budget

// The query at a place in the order that they are taken in.
uint query_at(uint place) {
    return ordered_count() != 0u ? query_order(place) : place;
}
