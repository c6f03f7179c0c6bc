// One work group chooses the cells and writes the grid's header, but for the finite count.
// Derived bounds may leave out the outer rings of grid_bounds.comp, whose points are then strays.
#include "modules/neighbours/points.h"
#include "neighbours/grid_rings.glsl"

@out header
@param count item_count
@param bool hashed                  // cells share the table's buckets by a hash
@param bool fits_cells              // this kernel chooses the cells' size and number
@param zeroed rings_at              // GP_NONE unless the bounds are derived
@param vec3 given_low, given_high   // the bounds, if they are not derived
@param vec3 per_period              // 1 / period, or 0 along an axis that does not wrap
@param float given_size             // a cell's size, or 0 if points_per_cell decides
@param float points_per_cell
@param float given_per_unit         // 1 / given_size; unused with fits_cells
@param uvec3 given_last             // the last cell along each axis; unused with fits_cells
@param uint table_limit, table_room // the most cells, and the table's room for cells and strays
@param uint stray_room, table_quad  // the most strays, and the table's first quad in the buffer

// This many strays slow the queries about as much as a doubled load in the cells.
const float STRAYS_PER_LOAD = 128.0;

struct Bounds {
    Box box; // empty unless derived
    uint strays;
    vec3 low;
    vec3 high;
};

uint point_count;

shared uint innermost; // the first ring that leaves few enough strays beyond it
shared uint cheapest;  // the least cost as float bits, with its ring in the lowest bits
shared uint too_small; // the largest cell size known to be too small, as float bits

// Loads the rings, and gives each the box of all rings up to it, and the count of the points beyond it.
void accumulate_rings() {
    uint own = GP_THREAD / RING_WORDS;
    uint word = GP_THREAD % RING_WORDS;
    if (own < RINGS) {
        rings[GP_THREAD] = rings_at != GP_NONE ? gp_zeroed(rings_at + GP_THREAD) : 0u;
    }
    GP_BARRIER();
    uint most = 0u;
    uint sum = 0u;
    for (uint ring = 0u; ring < RINGS; ring++) {
        uint value = rings[ring * RING_WORDS + word];
        most = max(most, ring <= own ? value : 0u);
        sum += ring > own ? value : 0u;
    }
    GP_BARRIER();
    if (own < RINGS) {
        rings[GP_THREAD] = word == RING_COUNT_WORD ? sum : most;
    }
    GP_BARRIER();
}

vec3 within_reach(uvec3 ordered) {
    return clamp(from_ordered(ordered), -LONGEST, LONGEST);
}

Bounds bounds_up_to(uint ring) {
    uint at = ring * RING_WORDS;
    Box box = Box(uvec3(rings[at], rings[at + 1u], rings[at + 2u]),
                  uvec3(rings[at + 3u], rings[at + 4u], rings[at + 5u]));
    bool derived = box.high.x != 0u;
    vec3 low = derived ? within_reach(~box.not_low) : given_low;
    vec3 high = derived ? within_reach(box.high) : given_high;
    return Bounds(box, rings[at + RING_COUNT_WORD], low, high);
}

// The list of the strays' cells takes its room from the table.
uint cell_limit(Bounds bounds) {
    return min(table_limit, table_room - bounds.strays);
}

// Past 2^24 a product of floats can round down, so the limit keeps a margin there.
float most_cells(Bounds bounds) {
    uint limit = cell_limit(bounds);
    float room = hashed ? LONGEST : float(limit - (limit >> 24) * 8u);
    if (given_size != 0.0) {
        return room;
    }
    return clamp(float(point_count) / points_per_cell, 1.0, room);
}

vec3 cells_across(Bounds bounds, float size) {
    precise vec3 cells = max(ceil((bounds.high - bounds.low) / size), 1.0);
    return cells;
}

bool makes_too_many(Bounds bounds, float size, float most) {
    vec3 cells = cells_across(bounds, size);
    return cells.x * cells.y * cells.z > most ||
           max(cells.x, max(cells.y, cells.z)) > float(MOST_CELLS_AN_AXIS);
}

// Returns the smallest allowed cell size that makes few enough cells. The group finds the float's bits a
// byte at a time, with its invocations sharing out the values of the byte.
float fit_cell_size(Bounds bounds) {
    uint least = floatBitsToUint(given_size != 0.0 ? given_size : bounds.low == bounds.high ? 1.0 : SHORTEST);
    float most = most_cells(bounds);
    uint known = least - 1u;
    too_small = known;
    for (int shift = 24; shift >= 0; shift -= 8) {
        GP_BARRIER();
        for (uint first = 0u; first < 256u; first += THREADS) {
            uint size = known + min((first + GP_THREAD) << shift, floatBitsToUint(4.0 * LONGEST) - known);
            if (makes_too_many(bounds, uintBitsToFloat(size), most)) {
                atomicMax(too_small, size);
            }
        }
        GP_BARRIER();
        known = too_small;
    }
    return uintBitsToFloat(known + 1u);
}

// Tells invocation r whether the bounds may end at ring r, leaving the points beyond it as strays.
bool may_end_here() {
    Bounds own = bounds_up_to(GP_THREAD % RINGS);
    return GP_THREAD < RINGS && own.strays <= min(stray_room, point_count / 16u) &&
           (own.strays == 0u || own.box.high.x != 0u);
}

// A quick estimate of fit_cell_size, which lets a side that is longer than a cell hold a fraction of one.
float estimate_cell_size(Bounds bounds, float most) {
    vec3 logs = log2(max(bounds.high - bounds.low, SHORTEST));
    float line = max(logs.x, max(logs.y, logs.z)) - log2(most);
    float volume = logs.x + logs.y + logs.z - log2(most);
    float area = volume - min(logs.x, min(logs.y, logs.z));
    float size = exp2(max(line, max(area / 2.0, volume / 3.0)));
    return max(size, max(given_size, SHORTEST));
}

// Picks the last ring by weighing the strays against the cells' load, which is 1 for the tightest
// bounds. The factor of 1.05 keeps points from being left out for a gain of only a few percent.
uint cheapest_ring(Bounds tightest) {
    if (may_end_here()) {
        float most = most_cells(tightest);
        Bounds own = bounds_up_to(GP_THREAD);
        vec3 cells = max((own.high - own.low) / estimate_cell_size(tightest, most), 1.0);
        float load = max(cells.x * cells.y * cells.z / most, 1.0);
        float cost = own.strays == 0u ? load : 1.05 * load + float(own.strays) / STRAYS_PER_LOAD;
        atomicMin(cheapest, (floatBitsToUint(cost) & ~(RINGS - 1u)) | GP_THREAD);
    }
    GP_BARRIER();
    return cheapest % RINGS;
}

void write_vector(int word, uvec3 value) {
    header(word) = value.x;
    header(word + 1) = value.y;
    header(word + 2) = value.z;
}

bvec3 periodic_axes() {
    return notEqual(per_period, vec3(0.0));
}

// A periodic axis has only whole cells, as in count_cells of src/neighbours/grid.c.
vec3 cells_of_size(Bounds bounds, float size) {
    vec3 cells = cells_across(bounds, size);
    vec3 exact = (bounds.high - bounds.low) / size;
    vec3 whole = clamp(floor(exact + min(exact * 1e-6, 0.01)), vec3(1.0), cells);
    return mix(cells, whole, periodic_axes());
}

void write_period(Bounds bounds) {
    vec3 period = mix(vec3(0.0), bounds.high - bounds.low, periodic_axes());
    write_vector(GP_HEADER_PERIOD, floatBitsToUint(period));
    header(GP_HEADER_PERIODIC) = uint(any(periodic_axes()));
    write_vector(GP_HEADER_PERIOD_END, floatBitsToUint(bounds.high));
    write_vector(GP_HEADER_PER_PERIOD, floatBitsToUint(per_period));
}

void write_header(Bounds bounds, float size) {
    float per_unit = given_per_unit;
    uvec3 last = given_last;
    uvec3 first = hashed ? 0u - last : uvec3(0u);
    if (fits_cells) {
        per_unit = 1.0 / size;
        last = uvec3(cells_of_size(bounds, size)) - 1u;
    }

    uint buckets = 1u << gp_highest_bit(min(cell_limit(bounds), max(2u * point_count, 1u)));
    uint cell_count = hashed ? buckets : (last.x + 1u) * (last.y + 1u) * (last.z + 1u);
    write_vector(GP_HEADER_ORIGIN, floatBitsToUint(bounds.low));
    header(GP_HEADER_CELL_SIZE) = floatBitsToUint(size);
    write_vector(GP_HEADER_FIRST_CELL, first);
    header(GP_HEADER_CELL_COUNT) = cell_count;
    write_vector(GP_HEADER_LAST_CELL, last);
    header(GP_HEADER_CELLS_PER_UNIT) = floatBitsToUint(per_unit);
    header(GP_HEADER_COUNT) = point_count;
    header(GP_HEADER_TABLE_QUAD) = table_quad;
    header(GP_HEADER_HASHED) = uint(hashed);
    // With more rows of cells than points, testing all the points is quicker.
    bool few_rows = float(last.y + 1u) * float(last.z + 1u) <= float(point_count);
    header(GP_HEADER_SEARCH_BOX) = uint(bounds.box.high.x != 0u && few_rows);
    write_vector(GP_HEADER_BOX_LOW, floatBitsToUint(from_ordered(~bounds.box.not_low)));
    header(GP_HEADER_STRAY_COUNT) = bounds.strays;
    write_vector(GP_HEADER_BOX_HIGH, floatBitsToUint(from_ordered(bounds.box.high)));
}

void main() {
    point_count = item_count();
    innermost = GP_NONE;
    cheapest = GP_NONE;
    accumulate_rings();
    if (may_end_here()) {
        atomicMin(innermost, GP_THREAD);
    }
    GP_BARRIER();

    Bounds bounds = bounds_up_to(innermost);
    if (bounds.strays != 0u) {
        bounds = bounds_up_to(cheapest_ring(bounds));
    }
    float size = fits_cells ? fit_cell_size(bounds) : given_size;
    if (GP_THREAD == 0u) {
        write_header(bounds, size);
        write_period(bounds);
    }
}
