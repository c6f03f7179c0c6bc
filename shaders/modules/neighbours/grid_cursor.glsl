// The grid's cursor. It visits shells of cells around the query's home cell, each shell row by row
// from the middle outwards, and clips every row to the ball that the search's bound leaves. Cells
// that follow each other in x have adjacent slots, in a hashed grid too, so a row is one range.
//
// Border cells reach outwards without end, which leaves a query far outside little to clip. But
// derived bounds come with a box that holds all the points except a few listed strays. A far query
// for the k nearest first searches the box, whose cells do end, and then the strays' cells for the
// strays alone.

#ifndef gpm_impl_HASHED
#define gpm_impl_HASHED (gpm_impl_header(GP_HEADER_HASHED) != 0u)
#endif

float gpm_cell_size() {
    return uintBitsToFloat(gpm_impl_header(GP_HEADER_CELL_SIZE));
}

uint gpm_cell_count() {
    return gpm_impl_header(GP_HEADER_CELL_COUNT);
}

// NVIDIA turns a computed component into a jump table, so this selects.
uint gpm_cell_start(uint cell) {
    uvec4 quad = gpm_impl_data[gpm_impl_table() + (cell >> 2)];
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

vec3 gpm_impl_clamp_to_box(vec3 position) {
    return clamp(position, uintBitsToFloat(gpm_impl_header3(GP_HEADER_BOX_LOW)),
                 uintBitsToFloat(gpm_impl_header3(GP_HEADER_BOX_HIGH)));
}

ivec3 gpm_impl_ordered(uvec3 bits) {
    return ivec3(bits) ^ ((ivec3(bits) >> 31) & 0x7FFFFFFF);
}

// Compares integers, as the build did: floats may be flushed to zero.
bool gpm_impl_is_stray(vec3 point) {
    ivec3 at = gpm_impl_ordered(floatBitsToUint(point));
    return at != clamp(at, gpm_impl_ordered(gpm_impl_header3(GP_HEADER_BOX_LOW)),
                       gpm_impl_ordered(gpm_impl_header3(GP_HEADER_BOX_HIGH)));
}

uint gpm_impl_stray_count() {
    return gpm_impl_header(GP_HEADER_STRAY_COUNT);
}

// The first cell with a stray from this one on, or gpm_NONE.
uint gpm_impl_stray_cell_from(uint cell) {
    uint found = gpm_NONE;
    uint low = 0u;
    uint high = gpm_impl_stray_count();
    while (low < high) {
        uint middle = (low + high) / 2u;
        uint listed = gpm_cell_start(gpm_cell_count() + 1u + middle);
        if (listed < cell) {
            low = middle + 1u;
        } else {
            high = middle;
            found = listed;
        }
    }
    return found;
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
    return gpm_impl_cell_number(gpm_impl_cell_at(gpm_impl_place(position)));
}

// A slot near the position.
uint gpm_impl_locate(vec3 position) {
    return min(gpm_cell_start(gpm_cell(position)), max(gpm_point_count(), 1u) - 1u);
}

int gpm_impl_largest(ivec3 v) {
    return max(v.x, max(v.y, v.z));
}

// Bits of a cursor's mode, which is 0 for nearly every query.
#define gpm_impl_SCANNING 1 // the last range of the shells is all the points
#define gpm_impl_FAR 2      // the shells leave out the strays
#define gpm_impl_STRAYS 4   // the shells are done, and the strays have their turn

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
    int range_x; // the first cell of the current range; among strays, the next cell's number
    int x;       // the cells that the row has left
    int last_x;
    int mode;
    bool may_be_far; // a constant: walks do without the far code, which would slow them all
};

bool gpm_impl_is(gpm_impl_cursor cursor, int mode) {
    return (cursor.mode & mode) != 0;
}

bool gpm_impl_is_far(gpm_impl_cursor cursor) {
    return cursor.may_be_far && gpm_impl_is(cursor, gpm_impl_FAR);
}

gpm_impl_cursor gpm_impl_start(vec3 position, bool may_be_far) {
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
    vec3 outside = abs(cursor.place - vec3(cursor.home));
    bool far = max(outside.x, max(outside.y, outside.z)) > 4.0 &&
               gpm_impl_header(GP_HEADER_HAS_BOX) != 0u;
    cursor.mode = may_be_far && far ? gpm_impl_FAR : 0;
    cursor.may_be_far = may_be_far;
    return cursor;
}

// The radius, in cells, of a ball that holds every point below the bound. The small length covers
// squares that underflow.
float gpm_impl_reach(gpm_impl_cursor cursor, uint bound) {
    float radius = sqrt(uintBitsToFloat(bound - 1u)) * 1.00001 + 2e-19;
    return min(radius * gpm_impl_cells_per_unit() + cursor.slack, 268435456.0);
}

// Orders of a search. The first two are how many steps the first shell reaches; a bound that will
// not shrink gains nothing from small shells, and takes all the rest as one.
#define gpm_impl_NEAREST_FIRST 0
#define gpm_impl_NEAR_FIRST 1
#define gpm_impl_ANY_ORDER 2

// Opens the next shell, or ends the search if the ball is covered. Unless any order will do, the
// shells and the switch to a scan do not depend on the bound.
void gpm_impl_next_shell(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order,
                         bool far) {
    float reach = gpm_impl_reach(cursor, search.bound);
    ivec3 down = cursor.home - gpm_impl_cell_at(cursor.place - reach);
    ivec3 up = gpm_impl_cell_at(cursor.place + reach) - cursor.home;
    int needed = gpm_impl_largest(max(down, up));
    search.ended = needed <= cursor.outer || gpm_impl_is(cursor, gpm_impl_SCANNING);
    if (search.ended) {
        return;
    }
    int grown = max(cursor.outer + 1 + (max(cursor.outer, 0) >> 2), order);
    // A far query's ball meets the box in a wide, shallow cap, whose rows each shell passes again.
    grown = far ? max(8 * cursor.outer, 1) : grown;
    cursor.inner = cursor.outer;
    cursor.outer = order == gpm_impl_ANY_ORDER ? needed : grown;

    vec3 size = vec3(min(cursor.home + cursor.outer, gpm_impl_last_cell()) -
                     max(cursor.home - cursor.outer, gpm_impl_first_cell()) + 1);
    // In a dense grid, a far query pays for rows rather than cells.
    size.x = far && !gpm_impl_HASHED ? 1.0 : size.x;
    bool scan = size.x * size.y * size.z > float(min(gpm_point_count(), gpm_cell_count()));
    cursor.mode |= scan ? gpm_impl_SCANNING : 0;
    int most = scan ? 0 : cursor.outer;
    ivec2 above = min(up.yz, most);
    ivec2 below = min(down.yz, most);
    cursor.ahead.x = cursor.mirror.x > 0 ? above.x : below.x;
    cursor.ahead.y = cursor.mirror.y > 0 ? above.y : below.y;
    cursor.behind = above + below - cursor.ahead;
}

// The offset after this one in 0, 1, -1, 2, -2 and so on, or 0 if none is left within the limits.
int gpm_impl_zigzag(int offset, int ahead, int behind) {
    int next_ahead = abs(offset) + 1;
    int next_behind = max(offset, 1 - offset);
    int if_behind = next_behind <= behind ? -next_behind : 0;
    int if_ahead = next_ahead <= ahead ? next_ahead : 0;
    int preferred = offset > 0 ? if_behind : if_ahead;
    int other = offset > 0 ? if_ahead : if_behind;
    return preferred != 0 ? preferred : other;
}

// After a shell's last row, this comes back to (0, 0).
void gpm_impl_next_row(inout gpm_impl_cursor cursor) {
    int next_layer = gpm_impl_zigzag(cursor.row.y, cursor.ahead.y, cursor.behind.y);
    cursor.row.x = gpm_impl_zigzag(cursor.row.x, cursor.ahead.x, cursor.behind.x);
    cursor.row.y = cursor.row.x == 0 ? next_layer : cursor.row.y;
}

ivec2 gpm_impl_row_cell(gpm_impl_cursor cursor) {
    return cursor.home.yz + cursor.row * cursor.mirror;
}

// Leaves the row the shell's cells between two places.
void gpm_impl_span_row(inout gpm_impl_cursor cursor, float from, float to) {
    int first = max(cursor.home.x - cursor.outer, gpm_impl_first_cell().x);
    int last = min(cursor.home.x + cursor.outer, gpm_impl_last_cell().x);
    cursor.x = clamp(int(floor(from)), first, cursor.home.x);
    cursor.last_x = clamp(int(floor(to)), cursor.home.x, last);
}

// Border cells reach outwards without end, so no gap is claimed to the home row's own layers.
void gpm_impl_clip_row(inout gpm_impl_cursor cursor, uint bound) {
    vec2 to_face = vec2(gpm_impl_row_cell(cursor)) - cursor.place.yz;
    vec2 gap = mix(max(to_face, -1.0 - to_face), vec2(0.0), equal(cursor.row, ivec2(0)));
    float reach = gpm_impl_reach(cursor, bound);
    float room = reach * reach - dot(gap, gap);
    if (room >= 0.0) {
        float half_width = sqrt(room);
        gpm_impl_span_row(cursor, cursor.place.x - half_width, cursor.place.x + half_width);
    }
}

// From the query to the nearest that a point of the box can be, in this row.
vec3 gpm_impl_gap_to_row(gpm_impl_cursor cursor, vec3 position) {
    vec2 origin = uintBitsToFloat(gpm_impl_header3(GP_HEADER_ORIGIN).yz);
    vec2 cell = vec2(gpm_impl_row_cell(cursor));
    vec2 low = origin + cell * gpm_cell_size() * 0.999999;
    vec2 high = origin + (cell + 1.0) * gpm_cell_size() * 1.000001;
    vec3 nearest = gpm_impl_clamp_to_box(position);
    nearest.yz = mix(clamp(nearest.yz, low, high), nearest.yz, equal(cursor.row, ivec2(0)));
    return nearest - position;
}

// From afar, rounding makes many points tie, and a reach with any slack would take them all in.
// So a row is judged by its key, which is rounded as theirs are. One that is too far ends its side
// of the layer or, if it is the middle row, its side of the shell.
void gpm_impl_clip_boxed_row(inout gpm_impl_cursor cursor, gpm_impl_search search) {
    vec3 gap = gpm_impl_gap_to_row(cursor, search.position);
    bool within = gpm_impl_key(gap) < search.bound;
    if (cursor.row.x == 0) {
        int above = min(gpm_impl_last_cell().y - cursor.home.y, cursor.outer);
        int below = min(cursor.home.y, cursor.outer);
        cursor.ahead.x = cursor.mirror.x > 0 ? above : below;
        cursor.behind.x = above + below - cursor.ahead.x;
    }
    if (within) {
        float room = uintBitsToFloat(search.bound - 1u) * 1.000001 - min(dot(gap.yz, gap.yz), 3e38);
        float half_width = sqrt(max(room, 0.0)) * 1.000001 + 2e-19;
        gpm_impl_span_row(cursor, gpm_impl_place(search.position - half_width).x,
                          gpm_impl_place(search.position + half_width).x);
    } else {
        cursor.ahead.x = cursor.row.x >= 0 ? 0 : cursor.ahead.x;
        cursor.behind.x = cursor.row.x <= 0 ? 0 : cursor.behind.x;
        cursor.ahead.y = cursor.row.x == 0 && cursor.row.y >= 0 ? 0 : cursor.ahead.y;
        cursor.behind.y = cursor.row.x == 0 && cursor.row.y <= 0 ? 0 : cursor.behind.y;
    }
}

// Takes the next cell with a stray that the ball may reach, or ends the search.
void gpm_impl_take_strays(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    uint first = gpm_impl_is(cursor, gpm_impl_STRAYS) ? uint(cursor.range_x) : 0u;
    uint last = gpm_cell_count() - 1u;
    if (!gpm_impl_HASHED) {
        float reach = gpm_impl_reach(cursor, search.bound);
        first = max(first, gpm_impl_cell_number(gpm_impl_cell_at(cursor.place - reach)));
        last = gpm_impl_cell_number(gpm_impl_cell_at(cursor.place + reach));
    }
    uint cell = gpm_impl_stray_cell_from(first);
    cursor.mode |= gpm_impl_STRAYS;
    cursor.range_x = int(cell + 1u);
    search.ended = cell > last;
    if (!search.ended) {
        gpm_impl_take(search, gpm_cell_start(cell), gpm_cell_start(cell + 1u));
    }
}

// Takes the row's next cells: up to the hole that the earlier shells leave, or to the table's end.
void gpm_impl_take_cells(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    int hole = max(abs(cursor.row.x), abs(cursor.row.y)) <= cursor.inner ? cursor.inner : -1;
    int beyond_hole = max(cursor.x, cursor.home.x + hole + 1);
    cursor.x = min(hole, cursor.x - cursor.home.x + hole) >= 0 ? beyond_hole : cursor.x;
    if (cursor.x <= cursor.last_x) {
        int before_hole = cursor.home.x - hole - cursor.x;
        int left = cursor.last_x + 1 - cursor.x;
        uint cell = gpm_impl_cell_number(ivec3(cursor.x, gpm_impl_row_cell(cursor)));
        uint cells = uint(min(hole, before_hole) >= 0 ? before_hole : left);
        cells = min(cells, gpm_cell_count() - cell);
        cursor.range_x = cursor.x;
        cursor.x += int(cells);
        gpm_impl_take(search, gpm_cell_start(cell), gpm_cell_start(cell + cells));
    }
}

// Ends with a range, the end of the shells, or the end of the budget.
void gpm_impl_search_shells(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order,
                            bool far) {
    while (gpm_impl_keep_looking(search)) {
        if (cursor.x > cursor.last_x) {
            gpm_impl_next_row(cursor);
            if ((cursor.row.x | cursor.row.y) == 0) {
                gpm_impl_next_shell(search, cursor, order, far);
                if (search.ended) {
                    break;
                }
                if (gpm_impl_is(cursor, gpm_impl_SCANNING)) {
                    gpm_impl_take(search, 0u, gpm_point_count());
                    break;
                }
            }
            if (far) {
                gpm_impl_clip_boxed_row(cursor, search);
            } else {
                gpm_impl_clip_row(cursor, search.bound);
            }
        }
        gpm_impl_take_cells(search, cursor);
    }
}

// Each kind of query gets its own copy of the loop, so that near ones pay little for far ones.
// NVIDIA's compiler is touchy here: equivalent forms ran near queries up to 70% slower.
bool gpm_impl_next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    search.slot = search.end;
    if (!gpm_impl_is_far(cursor)) {
        gpm_impl_search_shells(search, cursor, order, false);
    } else if (gpm_impl_keep_looking(search)) {
        if (!gpm_impl_is(cursor, gpm_impl_STRAYS)) {
            gpm_impl_search_shells(search, cursor, order, true);
        }
        if (search.ended || gpm_impl_is(cursor, gpm_impl_STRAYS)) {
            gpm_impl_take_strays(search, cursor);
        }
    }
    return search.slot < search.end;
}

// A bucket also holds the points of other cells, a scan those of the shells before it, and a far
// query's range both strays and others.
bool gpm_impl_belongs(gpm_impl_cursor cursor, vec3 point) {
    bool belongs = true;
    if (gpm_impl_HASHED || cursor.mode != 0) {
        ivec3 cell = gpm_impl_cell_at(gpm_impl_place(point));
        bool beyond_shells = gpm_impl_largest(abs(cell - cursor.home)) > cursor.inner;
        int x = min(max(cell.x, cursor.range_x), cursor.x - 1);
        ivec3 off_range = cell ^ ivec3(x, gpm_impl_row_cell(cursor));
        bool in_range = !gpm_impl_HASHED || (off_range.x | off_range.y | off_range.z) == 0;
        belongs = gpm_impl_is(cursor, gpm_impl_SCANNING) ? beyond_shells : in_range;
        if (gpm_impl_is_far(cursor)) {
            bool stray = gpm_impl_is_stray(point);
            belongs = gpm_impl_is(cursor, gpm_impl_STRAYS) ? stray : belongs && !stray;
        }
    }
    return belongs;
}
