// A batch of queries on a structure: see src/geometry/batch.h.
#include "geometry/tag.h"
#include "modules/stored_rows.glsl"

@structure structure
@in queries                // absent if they are a point set's own points, or rays that are read as quads
@in query_order            // the queries' indices, in the order in which to take them
@param count ordered_count // 0 if query_order is not used, and the queries keep their own order
@param uint work_budget

// Returns the index of the query that is taken at that place.
uint query_at(uint place) {
    return ordered_count() != 0u ? query_order(place) : place;
}
