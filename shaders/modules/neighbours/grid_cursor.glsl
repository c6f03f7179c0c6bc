// The grid's cursor. It visits shells of cells around the query's home cell, each shell row by row
// from the middle outwards, and clips every row to the ball that the search's bound leaves. Cells
// that follow each other in x have adjacent slots, in a hashed grid too, so a row is one range.

#ifndef gpm_impl_HASHED
#define gpm_impl_HASHED (gpm_impl_data[4].x != 0u)
#endif

float gpm_cell_size() {
    return uintBitsToFloat(gpm_impl_data[0].w);
}

uint gpm_cell_count() {
    return gpm_impl_data[1].w;
}

uint gpm_cell_start(uint cell) {
    return gpm_impl_data[gpm_impl_table() + (cell >> 2)][cell & 3u];
}

float gpm_impl_cells_per_unit() {
    return uintBitsToFloat(gpm_impl_data[2].w);
}

ivec3 gpm_impl_first_cell() {
    return ivec3(gpm_impl_data[1].xyz);
}

ivec3 gpm_impl_last_cell() {
    return ivec3(gpm_impl_data[2].xyz);
}

// A position in units of cells. Cells end at 2^24, so the clamp only brings a far query nearer.
vec3 gpm_impl_place(vec3 position) {
    vec3 origin = uintBitsToFloat(gpm_impl_data[0].xyz);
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
    return gpm_impl_cell_number(gpm_impl_cell_at(gpm_impl_place(position)));
}

// A slot near the position.
uint gpm_impl_locate(vec3 position) {
    return gpm_cell_start(gpm_cell(position));
}

int gpm_impl_largest(ivec3 v) {
    return max(v.x, max(v.y, v.z));
}

// Rows are named by their offset in y and z from the home cell, mirrored so that +1 is the nearer.
struct gpm_impl_cursor {
    vec3 place;
    float slack; // in cells: more than rounding can have moved the query and a point together
    ivec3 home;
    ivec2 mirror;
    int inner; // the shell: cells more than `inner` steps from home, and at most `outer`
    int outer;
    ivec2 ahead; // the shell's offsets run from -behind to ahead
    ivec2 behind;
    ivec2 row;
    int range_x; // the first cell of the current range
    int x;       // the cells that the row has left
    int last_x;
    bool scanning; // the last range is all the points
};

gpm_impl_cursor gpm_impl_start(vec3 position) {
    gpm_impl_cursor cursor;
    cursor.place = gpm_impl_place(position);
    vec3 size = abs(cursor.place);
    cursor.slack = 8e-7 * (max(size.x, max(size.y, size.z)) + 2.0);
    cursor.home = gpm_impl_cell_at(cursor.place);
    vec2 within = cursor.place.yz - vec2(cursor.home.yz);
    cursor.mirror = ivec2(within.x < 0.5 ? -1 : 1, within.y < 0.5 ? -1 : 1);
    cursor.inner = -1;
    cursor.outer = -1;
    cursor.ahead = ivec2(0);
    cursor.behind = ivec2(0);
    cursor.row = ivec2(0);
    cursor.range_x = 0;
    cursor.x = 1;
    cursor.last_x = 0;
    cursor.scanning = false;
    return cursor;
}

// The radius, in cells, of a ball that holds every point below the bound. The small length covers
// squares that underflow.
float gpm_impl_reach(gpm_impl_cursor cursor, uint bound) {
    float radius = sqrt(uintBitsToFloat(bound - 1u)) * 1.00001 + 2e-19;
    return min(radius * gpm_impl_cells_per_unit() + cursor.slack, 268435456.0);
}

// Opens the next shell, of at least `least_outer` steps, unless the ball is covered already.
bool gpm_impl_next_shell(inout gpm_impl_cursor cursor, uint bound, int least_outer) {
    float reach = gpm_impl_reach(cursor, bound);
    ivec3 down = cursor.home - gpm_impl_cell_at(cursor.place - reach);
    ivec3 up = gpm_impl_cell_at(cursor.place + reach) - cursor.home;
    if (cursor.scanning || gpm_impl_largest(max(down, up)) <= cursor.outer) {
        return false;
    }
    cursor.inner = cursor.outer;
    cursor.outer = max(cursor.outer + 1 + (max(cursor.outer, 0) >> 2), least_outer);
    down = min(down, cursor.outer);
    up = min(up, cursor.outer);

    vec3 size = vec3(down + up + 1);
    cursor.scanning = size.x * size.y * size.z > float(min(gpm_point_count(), gpm_cell_count()));
    cursor.ahead = ivec2(cursor.mirror.x > 0 ? up.y : down.y, cursor.mirror.y > 0 ? up.z : down.z);
    cursor.behind = up.yz + down.yz - cursor.ahead;
    cursor.row = ivec2(0);
    if (cursor.scanning) {
        cursor.ahead = ivec2(0);
        cursor.behind = ivec2(0);
    }
    return true;
}

// The offset after this one in 0, 1, -1, 2, -2 and so on, or 0 if none is left within the limits.
int gpm_impl_zigzag(int offset, int ahead, int behind) {
    if (offset > 0) {
        return offset <= behind ? -offset : offset < ahead ? offset + 1 : 0;
    }
    return -offset < ahead ? 1 - offset : -offset < behind ? offset - 1 : 0;
}

bool gpm_impl_next_row(inout gpm_impl_cursor cursor) {
    cursor.row.x = gpm_impl_zigzag(cursor.row.x, cursor.ahead.x, cursor.behind.x);
    if (cursor.row.x == 0) {
        cursor.row.y = gpm_impl_zigzag(cursor.row.y, cursor.ahead.y, cursor.behind.y);
    }
    return cursor.row != ivec2(0);
}

ivec2 gpm_impl_row_cell(gpm_impl_cursor cursor) {
    return cursor.home.yz + cursor.row * cursor.mirror;
}

// Border cells reach outwards without end, so no gap is claimed to the home row's own layers.
void gpm_impl_clip_row(inout gpm_impl_cursor cursor, uint bound) {
    vec2 to_face = vec2(gpm_impl_row_cell(cursor)) - cursor.place.yz;
    vec2 gap = mix(max(to_face, -1.0 - to_face), vec2(0.0), equal(cursor.row, ivec2(0)));
    float reach = gpm_impl_reach(cursor, bound);
    float room = reach * reach - dot(gap, gap);
    if (room >= 0.0) {
        float half_width = sqrt(room);
        int first = max(cursor.home.x - cursor.outer, gpm_impl_first_cell().x);
        int last = min(cursor.home.x + cursor.outer, gpm_impl_last_cell().x);
        cursor.x = clamp(int(floor(cursor.place.x - half_width)), first, cursor.home.x);
        cursor.last_x = clamp(int(floor(cursor.place.x + half_width)), cursor.home.x, last);
    }
}

// Takes the row's next cells: up to the hole of the earlier shells, or to the end of the table.
bool gpm_impl_take_cells(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    int last = cursor.last_x;
    if (max(abs(cursor.row.x), abs(cursor.row.y)) <= cursor.inner) {
        if (cursor.x < cursor.home.x - cursor.inner) {
            last = cursor.home.x - cursor.inner - 1;
        } else {
            cursor.x = max(cursor.x, cursor.home.x + cursor.inner + 1);
        }
    }
    if (cursor.x > last) {
        return false;
    }
    uint cell = gpm_impl_cell_number(ivec3(cursor.x, gpm_impl_row_cell(cursor)));
    uint cells = min(uint(last - cursor.x) + 1u, gpm_cell_count() - cell);
    cursor.range_x = cursor.x;
    cursor.x += int(cells);
    gpm_impl_take(search, gpm_cell_start(cell), gpm_cell_start(cell + cells));
    return search.slot < search.end;
}

// How far the first shell reaches: a bound that will not shrink gains nothing from small shells.
#define gpm_impl_NEAREST_FIRST 0
#define gpm_impl_NEAR_FIRST 1
#define gpm_impl_ANY_ORDER 0x4000000

bool gpm_impl_next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    while (search.work > 0 && !search.ended) {
        search.work--;
        if (cursor.x > cursor.last_x) {
            if (!gpm_impl_next_row(cursor)) {
                search.ended = !gpm_impl_next_shell(cursor, search.bound, order);
                if (search.ended) {
                    break;
                }
                if (cursor.scanning) {
                    gpm_impl_take(search, 0u, gpm_point_count());
                    return true;
                }
            }
            gpm_impl_clip_row(cursor, search.bound);
        }
        if (gpm_impl_take_cells(search, cursor)) {
            return true;
        }
    }
    return false;
}

// A bucket also holds the points of other cells, and a scan those of the shells before it.
bool gpm_impl_belongs(gpm_impl_cursor cursor, vec3 point) {
    if (!gpm_impl_HASHED && !cursor.scanning) {
        return true;
    }
    ivec3 cell = gpm_impl_cell_at(gpm_impl_place(point));
    if (cursor.scanning) {
        return gpm_impl_largest(abs(cell - cursor.home)) > cursor.inner;
    }
    return cell.yz == gpm_impl_row_cell(cursor) && cell.x >= cursor.range_x && cell.x < cursor.x;
}
