// One invocation chooses the cells and writes the grid's header, but for the finite count.

#include "spatial/points.glsl"

// As in grid.c. Cell coordinates stay exact as floats, and lengths can be added and inverted.
const float MOST_CELLS_AN_AXIS = 16777216.0;
const float SHORTEST = 1e-30;
const float LONGEST = 1e30;

void find_bounds(out vec3 low, out vec3 high) {
    low = uintBitsToFloat(uvec3(LOW_X, LOW_Y, LOW_Z));
    high = uintBitsToFloat(uvec3(HIGH_X, HIGH_Y, HIGH_Z));
    if (BOX_AT != GP_NONE && gp_zeroed(BOX_AT) != 0u) {
        uvec3 not_low = uvec3(gp_zeroed(BOX_AT), gp_zeroed(BOX_AT + 1u), gp_zeroed(BOX_AT + 2u));
        uvec3 top = uvec3(gp_zeroed(BOX_AT + 3u), gp_zeroed(BOX_AT + 4u), gp_zeroed(BOX_AT + 5u));
        low = clamp(from_ordered(~not_low), -LONGEST, LONGEST);
        high = clamp(from_ordered(top), -LONGEST, LONGEST);
    }
}

vec3 cells_across(vec3 extent, float size) {
    precise vec3 cells = max(ceil(extent / size), 1.0);
    return cells;
}

// The smallest cell size, from `least` up, that makes at most `most` cells: bisection on its bits.
float fit_cell_size(vec3 extent, float least, float most) {
    uint low = floatBitsToUint(least);
    uint high = floatBitsToUint(4.0 * LONGEST);
    while (low < high) {
        uint middle = (low + high) / 2u;
        vec3 cells = cells_across(extent, uintBitsToFloat(middle));
        if (cells.x * cells.y * cells.z <= most &&
            max(cells.x, max(cells.y, cells.z)) <= MOST_CELLS_AN_AXIS) {
            high = middle;
        } else {
            low = middle + 1u;
        }
    }
    return uintBitsToFloat(high);
}

// Past 2^24 a product of floats can round down, so the limit keeps a margin there.
float most_cells(uint point_count) {
    float room = HASHED != 0u ? LONGEST : float(CELL_LIMIT - (CELL_LIMIT >> 24) * 8u);
    if (CELL_SIZE != 0u) {
        return room;
    }
    return clamp(float(point_count) / uintBitsToFloat(POINTS_PER_CELL), 1.0, room);
}

void write_quad(uint quad, uvec4 value) {
    header(4u * quad) = value.x;
    header(4u * quad + 1u) = value.y;
    header(4u * quad + 2u) = value.z;
    header(4u * quad + 3u) = value.w;
}

void main() {
    uint point_count = gp_count_at(COUNT_MAX, COUNT_SLOT);
    vec3 low, high;
    find_bounds(low, high);

    float size = uintBitsToFloat(CELL_SIZE);
    float per_unit = uintBitsToFloat(CELLS_PER_UNIT);
    uvec3 last = uvec3(LAST_X, LAST_Y, LAST_Z);
    uvec3 first = HASHED != 0u ? 0u - last : uvec3(0u);
    if (FIT != 0u) {
        float least = CELL_SIZE != 0u ? size : low == high ? 1.0 : SHORTEST;
        size = fit_cell_size(high - low, least, most_cells(point_count));
        per_unit = 1.0 / size;
        last = uvec3(cells_across(high - low, size)) - 1u;
    }

    uint buckets = 1u << findMSB(min(CELL_LIMIT, max(2u * point_count, 1u)));
    uint cell_count = HASHED != 0u ? buckets : (last.x + 1u) * (last.y + 1u) * (last.z + 1u);
    write_quad(0u, floatBitsToUint(vec4(low, size)));
    write_quad(1u, uvec4(first, cell_count));
    write_quad(2u, uvec4(last, floatBitsToUint(per_unit)));
    write_quad(3u, uvec4(point_count, 0u, TABLE_QUAD, 2u));
    header(16u) = HASHED;
}
