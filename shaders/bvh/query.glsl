// What the BVH's query kernels share.
#include "geometry/batch.glsl"

#define gpm_impl_TAG GP_TAG_OF(GPUPRIM_MODULE_BVH)
#include "modules/bvh/cursor.glsl"

vec3 query_corner(uint query, uint first) {
    return uintBitsToFloat(uvec3(queries_word(query, first), queries_word(query, first + 1u),
                                 queries_word(query, first + 2u)));
}

// Raises a fault if the query ran out of budget. A cut loop or a lost buffer has a fault of its own.
void end_query(bool complete) {
    if (!complete && gpm_impl_is_sound(gpm_impl_KINDS)) {
        gp_raise(GP_FAULT_WORK_BUDGET);
    }
}
