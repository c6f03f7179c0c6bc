// What the kernels of the k nearest share.
#include "neighbours/tree_parts.glsl"

@out quads out_indices, out_keys     // arrays of words, with k for each query; a key is a squared distance
@param uint index_stride, key_stride // words from one query's results to the next's
@param uint wanted_k
@param float query_radius

// A search from far outside a grid's cells is sure to be heavy, since border cells reach outwards for ever.
bool is_far(vec3 position) {
#if STRUCTURE == GP_POINT_TREE || GP_WRAPS
    return false;
#else
    vec3 place = gpm_impl_place(position);
    vec3 outside = abs(place - vec3(gpm_impl_cell_at(place)));
    float reach = query_radius * gpm_impl_cells_per_unit();
    float cells = min(max(outside.x, max(outside.y, outside.z)), reach);
    return cells > 4.0 && list_room != 0u && gpm_impl_finite(position);
#endif
}
