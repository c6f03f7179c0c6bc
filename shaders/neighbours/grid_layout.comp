// Chooses the cells and writes the grid's header, but for the finite count. To derive the bounds, the first
// work group estimates the points' bulk while the others find their box. The last to finish goes on.
#include "geometry/group_box.glsl"
#include "lib/device/last_group.glsl"
#include "modules/neighbours/points.h"
#include "neighbours/grid_bulk.glsl"

@in points                        // only if the bounds are derived
@out header
@option DIMENSIONS
@param zeroed findings            // see grid_build.h
@param bool hashed                // cells share the table's buckets by a hash
@param bool fits_cells            // this kernel chooses the cells' size and number
@param vec3 given_low, given_high // the bounds, or zeros if they are derived
@param vec3 per_period            // 1 / period, or 0 along an axis that does not wrap
@param float given_size           // a cell's size, or 0 if points_per_cell decides
@param float points_per_cell
@param float given_per_unit       // 1 / given_size; unused with fits_cells
@param uvec3 given_last           // the last cell along each axis; unused with fits_cells
@param uint table_limit           // the most cells
@param uint table_quad            // the table's first quad in the buffer

// The cells cover all the points if that makes them at most a quarter larger in volume. This is its log2.
const float SMALL_GAIN = 0.32;

Bounds whole; // the given bounds, or those of all finite points
Bounds bulk;  // within `whole`

shared uint found_words[FOUND_FINISHED];
shared uint longest; // the best length so far in a search, as float bits

uvec3 position_of(uint item) {
    return LOAD_POSITION(points_word, item);
}

// Reads past the end repeat the last point, which does no harm to a box.
void send_box_of_tiles(uint first_tile, uint stride) {
    Box box = EMPTY_BOX;
    for (uint first = first_tile * TILE; first < gp_count(); first += stride * TILE) {
        uvec3 batch[BATCH];
        GP_WRITTEN_OUT(k, batch[k] = position_of(min(first + k * THREADS + GP_THREAD, gp_count() - 1u)))
        GP_WRITTEN_OUT(k, box = join(box, box_around(batch[k])))
    }
    join_boxes(box, THREADS);
    if (GP_THREAD < 6u) {
        atomicMax(gp_zeroed(findings + FOUND_WHOLE + GP_THREAD), box_word(0u, GP_THREAD));
    }
}

void send_vector(uint place, uvec3 value) {
    gp_send(gp_zeroed(findings + place), value.x);
    gp_send(gp_zeroed(findings + place + 1u), value.y);
    gp_send(gp_zeroed(findings + place + 2u), value.z);
}

void send_bulk() {
    Box box = find_bulk();
    if (box.high.x != 0u) {
        send_vector(FOUND_BULK, box.not_low);
        send_vector(FOUND_BULK + 3u, box.high);
    }
}

Bounds found_or(uint place, Bounds otherwise) {
    Box box = Box(uvec3(found_words[place], found_words[place + 1u], found_words[place + 2u]),
                  uvec3(found_words[place + 3u], found_words[place + 4u], found_words[place + 5u]));
    if (box.high.x == 0u) {
        return otherwise;
    }
    return bounds_of(box);
}

Bounds grown(Bounds bounds, float reach) {
    precise vec3 low = max(bounds.low - reach, whole.low);
    precise vec3 high = min(bounds.high + reach, whole.high);
    return Bounds(low, high);
}

// Sets `whole` and `bulk` in the last group to finish, and returns false in the others.
bool derive_bounds() {
    uint measuring_groups = max(gp_group_count() - 1u, 1u);
    if (gp_group() == 0u) {
        send_bulk();
        GP_BARRIER(); // the boxes' shared memory is used again
    }
    if (gp_group() != 0u || gp_group_count() == 1u) {
        send_box_of_tiles(gp_group() % measuring_groups, measuring_groups);
    }
    if (!gp_finishes_last(findings + FOUND_FINISHED)) {
        return false;
    }
    if (GP_THREAD < FOUND_FINISHED) {
        found_words[GP_THREAD] = gp_receive(gp_zeroed(findings + GP_THREAD));
    }
    GP_BARRIER();
    whole = found_or(FOUND_WHOLE, whole);
    bulk = grown(found_or(FOUND_BULK, whole), 0.0);
    return true;
}

// Past 2^24 a product of floats can round down, so the limit keeps a margin there.
float most_cells() {
    float room = hashed ? LONGEST : float(table_limit - (table_limit >> 24) * 8u);
    return given_size != 0.0 ? room : clamp(float(gp_count()) / points_per_cell, 1.0, room);
}

vec3 cells_across(Bounds bounds, float size) {
    precise vec3 cells = max(ceil((bounds.high - bounds.low) / size), 1.0);
    return cells;
}

bool fits(Bounds bounds, float size) {
    vec3 cells = cells_across(bounds, size);
    return cells.x * cells.y * cells.z <= most_cells() &&
           max(cells.x, max(cells.y, cells.z)) <= float(MOST_CELLS_AN_AXIS);
}

// Returns the bits of the longest length, from `known` on, that passes a test. If `grows`, the bounds must
// still fit when grown by that length. Otherwise cells of that length must be too small to fit.
// The group finds the bits a byte at a time, with its invocations sharing out the values of the byte.
uint longest_length(Bounds bounds, bool grows, uint known) {
    longest = known;
    for (int shift = 24; shift >= 0; shift -= 8) {
        GP_BARRIER();
        for (uint first = 0u; first < 256u; first += THREADS) {
            uint bits = known + min((first + GP_THREAD) << shift, floatBitsToUint(4.0 * LONGEST) - known);
            float trial = uintBitsToFloat(bits);
            if (grows ? fits(grown(bounds, trial), given_size) : !fits(bounds, trial)) {
                atomicMax(longest, bits);
            }
        }
        GP_BARRIER();
        known = longest;
    }
    return known;
}

// Cells keep a given size if they can cover the bulk, and then reach as far beyond it as there is room for.
// Otherwise they get the smallest size that fits.
void fit_cells(inout Bounds bounds, inout float size) {
    bool keeps_size = given_size != 0.0 && fits(bulk, given_size);
    if (keeps_size || log_cell_volume(whole) > log_cell_volume(bulk) + SMALL_GAIN) {
        bounds = bulk;
    }
    float least = given_size != 0.0 ? given_size : bounds.low == bounds.high ? 1.0 : SHORTEST;
    uint bits = longest_length(bounds, keeps_size, keeps_size ? 0u : floatBitsToUint(least) - 1u);
    if (keeps_size) {
        bounds = grown(bounds, uintBitsToFloat(bits));
    } else {
        size = uintBitsToFloat(bits + 1u);
    }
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

    uint buckets = 1u << gp_highest_bit(min(table_limit, max(2u * gp_count(), 1u)));
    uint cell_count = hashed ? buckets : (last.x + 1u) * (last.y + 1u) * (last.z + 1u);
    write_vector(GP_HEADER_ORIGIN, floatBitsToUint(bounds.low));
    header(GP_HEADER_CELL_SIZE) = floatBitsToUint(size);
    write_vector(GP_HEADER_FIRST_CELL, first);
    header(GP_HEADER_CELL_COUNT) = cell_count;
    write_vector(GP_HEADER_LAST_CELL, last);
    header(GP_HEADER_CELLS_PER_UNIT) = floatBitsToUint(per_unit);
    header(GP_HEADER_COUNT) = gp_count();
    header(GP_HEADER_TABLE_QUAD) = table_quad;
    header(GP_HEADER_HASHED) = uint(hashed);
}

void main() {
    whole = Bounds(given_low, given_high);
    bulk = whole;
#if HAS_points
    if (gp_count() != 0u) {
        if (!derive_bounds()) {
            return;
        }
    }
#endif
    Bounds bounds = whole;
    float size = given_size;
    if (fits_cells) {
        fit_cells(bounds, size);
    }
    if (GP_THREAD == 0u) {
        write_header(bounds, size);
        write_period(bounds);
    }
}
