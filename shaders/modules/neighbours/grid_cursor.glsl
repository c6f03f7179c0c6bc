// The grid's cursor. It visits shells of cells around the query's home cell, each shell row by row
// from the middle outwards, and clips every row to the ball that the search's bound leaves. Cells
// that follow each other in x have adjacent slots, in a hashed grid too, so a row is one range.
// In a periodic grid it then starts again from each further image of the query: see period.glsl.

#include "modules/neighbours/grid_cells.glsl"

// A row is named by its offset in y and z from the home cell, mirrored so that +1 is the nearer side.
struct gpm_impl_cursor {
    vec3 place;
    float slack; // in cells: an upper bound on the rounding of the query's place plus a point's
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
#if GP_WRAPS
    uint image;
    int sure_steps; // up to this far from home, every point of a row belongs
#endif
};

gpm_impl_cursor gpm_impl_start_at(vec3 place) {
    gpm_impl_cursor cursor;
    cursor.place = place;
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

#if GP_WRAPS

// How many steps from home stay within half a period of the query. The last cell may be two cells wide.
float gpm_impl_sure_along(float period, float from_home) {
    return period == 0.0 ? 1e9 : 0.499 * period * gpm_impl_cells_per_unit() - abs(from_home) - 2.0;
}

gpm_impl_cursor gpm_impl_start_from(vec3 position, uint image, vec3 shift) {
    vec3 moved = shift * gpm_impl_cells_per_unit();
    gpm_impl_cursor cursor = gpm_impl_start_at(gpm_impl_place(position) + moved);
    cursor.slack += 1.6e-6 * max(abs(moved.x), max(abs(moved.y), abs(moved.z)));
    cursor.image = image;
    cursor.sure_steps = gpm_impl_HASHED ? -1 : 0x7FFFFFFF;
    if (gpm_impl_is_periodic()) {
        vec3 period = gpm_impl_period();
        vec3 from_home = cursor.place - vec3(cursor.home);
        cursor.sure_steps = int(floor(min(gpm_impl_sure_along(period.x, from_home.x),
                                          min(gpm_impl_sure_along(period.y, from_home.y),
                                              gpm_impl_sure_along(period.z, from_home.z)))));
    }
    return cursor;
}

#define gpm_impl_start(position) gpm_impl_start_from(position, 0u, vec3(0.0))

// Restarts from the query's next image in reach, if any. Their order does not depend on the bound.
void gpm_impl_next_image(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    if (gpm_impl_is_periodic()) {
        uint images = gpm_impl_images_in_reach(search.position, search.bound);
        images &= 0xFFFFFFFEu << cursor.image;
        if (images != 0u) {
            uint image = gp_lowest_bit(images);
            search.shift = gpm_impl_image_shift(image);
            search.ended = false;
            cursor = gpm_impl_start_from(search.position, image, search.shift);
        }
    }
}

#else

#define gpm_impl_start(position) gpm_impl_start_at(gpm_impl_place(position))

#endif

// The radius, in cells, of a ball that holds every point whose key is below the bound. The 2e-19 covers
// distances whose squares underflow.
float gpm_impl_reach(gpm_impl_cursor cursor, uint bound) {
    float radius = sqrt(uintBitsToFloat(bound - 1u)) * 1.00001 + 2e-19;
    return min(radius * gpm_impl_cells_per_unit() + cursor.slack, 268435456.0);
}

// The orders in which a search can visit cells. The first two values are also how many steps the first
// shell reaches. ANY_ORDER takes all remaining cells as one shell, since small shells gain nothing once
// the bound has stopped shrinking.
#define gpm_impl_NEAREST_FIRST 0
#define gpm_impl_NEAR_FIRST 1
#define gpm_impl_ANY_ORDER 2

// Opens the next shell, or ends the search if the shells so far cover the ball. Except with ANY_ORDER,
// neither the shells nor the switch to a scan of all points depend on the bound.
void gpm_impl_next_shell(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    float reach = gpm_impl_reach(cursor, search.bound);
    ivec3 down = cursor.home - gpm_impl_cell_at(cursor.place - reach);
    ivec3 up = gpm_impl_cell_at(cursor.place + reach) - cursor.home;
#ifdef gpm_impl_NO_HIGHER_LAYERS // for a kernel that wants no cell above home in z
    up.z = 0;
#endif
    int needed = gpm_impl_largest(max(down, up));
    search.ended = needed <= cursor.outer || cursor.scanning;
    if (search.ended) {
        return;
    }
    int grown = max(cursor.outer + 1 + (max(cursor.outer, 0) >> 2), order);
    cursor.inner = cursor.outer;
    cursor.outer = order == gpm_impl_ANY_ORDER ? needed : grown;

    vec3 size = vec3(min(cursor.home + cursor.outer, gpm_impl_last_cell()) -
                     max(cursor.home - cursor.outer, gpm_impl_first_cell()) + 1);
    cursor.scanning = size.x * size.y * size.z > float(min(gpm_point_count(), gpm_cell_count()));
    int most = cursor.scanning ? 0 : cursor.outer;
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

// After a shell's last row, the row returns to (0, 0).
void gpm_impl_next_row(inout gpm_impl_cursor cursor) {
    int next_layer = gpm_impl_zigzag(cursor.row.y, cursor.ahead.y, cursor.behind.y);
    cursor.row.x = gpm_impl_zigzag(cursor.row.x, cursor.ahead.x, cursor.behind.x);
    cursor.row.y = cursor.row.x == 0 ? next_layer : cursor.row.y;
}

ivec2 gpm_impl_row_cell(gpm_impl_cursor cursor) {
    return cursor.home.yz + cursor.row * cursor.mirror;
}

// Limits the row to the cells that the ball touches. Border cells extend outwards without end, so the
// query may lie outside its home cell. The gap is therefore taken as 0 on an axis where the offset is 0.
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

// Takes the row's next cells, up to the hole (cells that earlier shells covered) or the table's end.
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

bool gpm_impl_next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor, int order) {
    search.slot = search.end;
    while (gpm_impl_keep_looking(search)) {
        if (cursor.x > cursor.last_x) {
            gpm_impl_next_row(cursor);
            if ((cursor.row.x | cursor.row.y) == 0) {
                gpm_impl_next_shell(search, cursor, order);
                if (search.ended) {
#if GP_WRAPS
                    gpm_impl_next_image(search, cursor);
                    continue;
#else
                    break;
#endif
                }
                if (cursor.scanning) {
                    gpm_impl_take(search, 0u, gpm_point_count());
                    break;
                }
            }
            gpm_impl_clip_row(cursor, search.bound);
        }
        gpm_impl_take_cells(search, cursor);
    }
    return search.slot < search.end;
}

// Whether the current range may have points that do not count in it. A hashed bucket also holds other cells'
// points, a scan repeats the earlier shells, and far from home a periodic grid has points that are nearer to
// another image.
bool gpm_impl_is_mixed(gpm_impl_cursor cursor) {
#if GP_WRAPS
    return cursor.outer > cursor.sure_steps || cursor.scanning;
#else
    return gpm_impl_HASHED || cursor.scanning;
#endif
}

// Whether the point counts in the current range, so that none is met twice.
bool gpm_impl_belongs(gpm_impl_search search, gpm_impl_cursor cursor, vec3 point) {
    bool belongs = true;
    if (gpm_impl_is_mixed(cursor)) {
        ivec3 cell = gpm_impl_cell_at(gpm_impl_place(point));
        bool beyond_shells = gpm_impl_largest(abs(cell - cursor.home)) > cursor.inner;
        int x = min(max(cell.x, cursor.range_x), cursor.x - 1);
        ivec3 off_range = cell ^ ivec3(x, gpm_impl_row_cell(cursor));
        bool in_range = (off_range.x | off_range.y | off_range.z) == 0;
        belongs = cursor.scanning ? beyond_shells : in_range;
#if GP_WRAPS
        if (gpm_impl_is_periodic()) {
            belongs = belongs && gpm_impl_nearest_image(point - search.position) == cursor.image;
        }
#endif
    }
    return belongs;
}
