// A grid's cells, and which of them a position is in.

#ifndef gpm_impl_HASHED
#define gpm_impl_HASHED (gpm_impl_header(GP_HEADER_HASHED) != 0u)
#endif

float gpm_cell_size() {
    return uintBitsToFloat(gpm_impl_header(GP_HEADER_CELL_SIZE));
}

uint gpm_cell_count() {
    return gpm_impl_header(GP_HEADER_CELL_COUNT);
}

// Selects with ?:, because NVIDIA compiles a variable component index into a jump table.
uint gpm_cell_start(uint cell) {
    uvec4 quad = gpm_impl_row(gpm_impl_table() + (cell >> 2));
    uint low = (cell & 1u) == 0u ? quad.x : quad.y;
    uint high = (cell & 1u) == 0u ? quad.z : quad.w;
    return (cell & 2u) == 0u ? low : high;
}

float gpm_impl_cells_per_unit() {
    return uintBitsToFloat(gpm_impl_header(GP_HEADER_CELLS_PER_UNIT));
}

ivec3 gpm_impl_first_cell() {
    return ivec3(gpm_impl_header3(GP_HEADER_FIRST_CELL));
}

ivec3 gpm_impl_last_cell() {
    return ivec3(gpm_impl_header3(GP_HEADER_LAST_CELL));
}

// A position in units of cells. Cells end at 2^24, so the clamp only brings a far query nearer.
vec3 gpm_impl_place(vec3 position) {
    vec3 origin = uintBitsToFloat(gpm_impl_header3(GP_HEADER_ORIGIN));
    precise vec3 place = (position - origin) * gpm_impl_cells_per_unit();
    return clamp(place, -33554432.0, 33554432.0);
}

ivec3 gpm_impl_cell_at(vec3 place) {
    return clamp(ivec3(floor(place)), gpm_impl_first_cell(), gpm_impl_last_cell());
}

uint gpm_impl_cell_number(ivec3 cell) {
    uvec3 at = uvec3(cell);
    if (gpm_impl_HASHED) {
        uint row = at.y * 0x9E3779B1u + at.z * 0x85EBCA77u;
        row = (row ^ (row >> 15)) * 0x2C1B3C6Du;
        return ((row ^ (row >> 13)) + at.x) & (gpm_cell_count() - 1u);
    }
    uvec3 size = uvec3(gpm_impl_last_cell()) + 1u;
    return (at.z * size.y + at.y) * size.x + at.x;
}

uint gpm_cell(vec3 position) {
    return gpm_impl_cell_number(gpm_impl_cell_at(gpm_impl_place(gpm_impl_wrap(position))));
}

// The slot of some point near the position, by which the library orders queries.
uint gpm_impl_locate(vec3 position) {
    return min(gpm_cell_start(gpm_cell(position)), max(gpm_point_count(), 1u) - 1u);
}

int gpm_impl_largest(ivec3 v) {
    return max(v.x, max(v.y, v.z));
}
