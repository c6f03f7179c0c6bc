// A grid whose bounds are derived from its points has a box that holds all but a few of them. Those few
// are its "strays", and their cells are listed after the cell starts.

#include "geometry/box.glsl"
#include "modules/neighbours/grid_cells.glsl"

uvec3 box_low_bits() {
    return gpm_impl_header3(GP_HEADER_BOX_LOW);
}

uvec3 box_high_bits() {
    return gpm_impl_header3(GP_HEADER_BOX_HIGH);
}

// Compares ordered integers, as the build did, since a float comparison may flush denormals to zero.
bool is_stray(vec3 point) {
    uvec3 at = to_ordered(floatBitsToUint(point));
    return at != clamp(at, to_ordered(box_low_bits()), to_ordered(box_high_bits()));
}

uint stray_count() {
    return gpm_impl_header(GP_HEADER_STRAY_COUNT);
}

// The cell of stray i. The list ascends, and a cell with several strays appears several times.
uint stray_cell(uint i) {
    return gpm_cell_start(gpm_cell_count() + 1u + i);
}

// Whether a query is so far outside the cells that far_cursor.glsl serves it better.
bool is_far(vec3 position) {
    vec3 place = gpm_impl_place(position);
    vec3 outside = abs(place - vec3(gpm_impl_cell_at(place)));
    return max(outside.x, max(outside.y, outside.z)) > 4.0 &&
           gpm_impl_header(GP_HEADER_SEARCH_BOX) != 0u;
}
