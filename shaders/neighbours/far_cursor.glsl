// A grid's cursor for queries from far outside. Border cells reach outwards without end, so the usual
// cursor can rule few of them out. This one clips the cells to the box of grid_box.glsl, and searches
// those. Then it searches the strays' cells, for the strays alone.
//
// A far query's ball meets the box in a wide, shallow cap of up to thousands of rows. So a square of
// invocations shares the query: each takes every `far_side`th row in y and in z. On each axis the cursor
// goes up from the home cell until the cells are too far, and then downwards.

#include "neighbours/grid_box.glsl"

// The kernel sets these before the search.
int far_side;  // the side of the square of invocations
int far_share; // this invocation's number in the square

struct gpm_impl_cursor {
    ivec3 home;
    ivec3 at;      // the cell to try next; in x, the end of a run that is nearer to home
    ivec3 heading; // on each axis 1, and later -1. A z of 0 means that only the strays are left
    ivec2 row;     // y and z of the current run, of which the cells from x to last_x are left
    int range_x;   // the first cell of the current range
    int x;
    int last_x;
    uint next_stray;
};

// Where an axis starts, or starts again in the other direction.
ivec3 first_cells(ivec3 home, int heading) {
    return home + ivec3(0, far_share % far_side, far_share / far_side) -
           (heading > 0 ? ivec3(0) : ivec3(1, far_side, far_side));
}

gpm_impl_cursor gpm_impl_start(vec3 position) {
    ivec3 home = gpm_impl_cell_at(gpm_impl_place(position));
    return gpm_impl_cursor(home, first_cells(home, 1), ivec3(1), ivec2(0), 0, 1, 0, uint(far_share));
}

// The vector from the query to the nearest place in a cell that is also in the box. From afar, rounding
// makes many points tie, and a test with any slack would admit them all. So cells are judged by this
// vector's key, which is rounded just as the points' keys are.
vec3 gap_to_cell(vec3 position, ivec3 home, ivec3 cell) {
    vec3 origin = uintBitsToFloat(gpm_impl_header3(GP_HEADER_ORIGIN));
    vec3 low = origin + vec3(cell) * gpm_cell_size() * 0.999999;
    vec3 high = origin + (vec3(cell) + 1.0) * gpm_cell_size() * 1.000001;
    vec3 nearest =
        clamp(position, uintBitsToFloat(box_low_bits()), uintBitsToFloat(box_high_bits()));
    nearest = mix(nearest, max(nearest, low), greaterThan(cell, home));
    nearest = mix(nearest, min(nearest, high), lessThan(cell, home));
    return nearest - position;
}

// The highest axis on which the next cell is too far or past the grid's end, or -1.
int spent_axis(gpm_impl_search search, gpm_impl_cursor cursor) {
    vec3 to_home = gap_to_cell(search.position, cursor.home, cursor.home);
    vec3 gap = gap_to_cell(search.position, cursor.home, cursor.at);
    bvec3 outside = greaterThan(uvec3(cursor.at), uvec3(gpm_impl_last_cell()));
    return outside.z || gpm_impl_key(vec3(to_home.xy, gap.z)) >= search.bound  ? 2
           : outside.y || gpm_impl_key(vec3(to_home.x, gap.yz)) >= search.bound ? 1
           : outside.x || gpm_impl_key(gap) >= search.bound                     ? 0
                                                                                : -1;
}

// Reverses along that axis or, if it is reversed already, steps along the next. Lower axes start again.
void leave_axis(inout gpm_impl_cursor cursor, int axis) {
    ivec3 is_axis = ivec3(equal(ivec3(0, 1, 2), ivec3(axis)));
    ivec3 is_lower = ivec3(lessThan(ivec3(0, 1, 2), ivec3(axis)));
    ivec3 heading = cursor.heading * is_axis;
    if (heading.x + heading.y + heading.z > 0) {
        cursor.at += is_axis * (first_cells(cursor.home, -1) - cursor.at);
        cursor.heading -= 2 * is_axis;
    } else {
        cursor.at.yz += is_axis.xy * cursor.heading.yz * far_side;
        is_lower += is_axis;
    }
    cursor.at += is_lower * (first_cells(cursor.home, 1) - cursor.at);
    cursor.heading += is_lower * (1 - cursor.heading);
    cursor.heading.z = heading.z < 0 ? 0 : cursor.heading.z;
}

// Starts the next run of cells along x. Runs get longer away from home, so an empty row takes few steps.
void open_run(inout gpm_impl_cursor cursor) {
    int from = cursor.at.x;
    cursor.at.x += cursor.heading.x * max(3 * abs(from - cursor.home.x), 1);
    int to = clamp(cursor.at.x - cursor.heading.x, 0, gpm_impl_last_cell().x);
    cursor.x = min(from, to);
    cursor.last_x = max(from, to);
    cursor.row = cursor.at.yz;
}

// Takes the run's next range of cells. In a hashed grid a run may wrap round the table, and need several.
void take_cells(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    uint cell = gpm_impl_cell_number(ivec3(cursor.x, cursor.row));
    uint cells = min(uint(cursor.last_x + 1 - cursor.x), gpm_cell_count() - cell);
    cursor.range_x = cursor.x;
    cursor.x += int(cells);
    gpm_impl_take(search, gpm_cell_start(cell), gpm_cell_start(cell + cells));
}

void take_strays(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    uint i = cursor.next_stray;
    cursor.next_stray += uint(far_side * far_side);
    search.ended = i >= stray_count();
    if (!search.ended && (i == 0u || stray_cell(i - 1u) != stray_cell(i))) {
        gpm_impl_take(search, gpm_cell_start(stray_cell(i)), gpm_cell_start(stray_cell(i) + 1u));
    }
}

#define gpm_impl_NEAR_FIRST 0 // the only order

bool gpm_impl_next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    search.slot = search.end;
    while (gpm_impl_keep_looking(search)) {
        if (cursor.heading.z == 0) {
            take_strays(search, cursor);
        } else if (cursor.x > cursor.last_x) {
            int axis = spent_axis(search, cursor);
            if (axis < 0) {
                open_run(cursor);
            } else {
                leave_axis(cursor, axis);
            }
        }
        if (cursor.x <= cursor.last_x) {
            take_cells(search, cursor);
        }
    }
    return search.slot < search.end;
}

// Whether to test the point now. A range mixes strays with other points, and a bucket mixes cells.
bool gpm_impl_belongs(gpm_impl_cursor cursor, vec3 point) {
    if (cursor.heading.z == 0) {
        return is_stray(point);
    }
    ivec3 cell = gpm_impl_cell_at(gpm_impl_place(point));
    bool in_range = cell.yz == cursor.row && cell.x >= cursor.range_x && cell.x < cursor.x;
    return !is_stray(point) && (!gpm_impl_HASHED || in_range);
}
