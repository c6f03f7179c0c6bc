// A tile of division.glsl in registers, for the scans of lib/group/tile_scan.glsl, and the totals of
// the segments that end in it.
//
// Each component has a strip of the tile, and a scan runs through all the strips in turn. A strip
// starts at a whole quad of the array. It has at least one empty place before the tile's items and
// one after, so every boundary has a place on either side of it.
#include "array/results.glsl"
#include "array/segments/division.glsl"
#include "lib/group/tile_scan.glsl"

const uint PLACES = 4u * ROWS * THREADS;
const uint STRIP = TILE + 8u;

struct span {
    uint first_boundary, end_boundary;
    uint first_item, end_item;
    uint base; // the item at a strip's place 0; it wraps in the first tile
};

span span_of(uint tile) {
    uvec2 boundaries = boundaries_of(tile);
    uvec2 steps = uvec2(tile * TILE, min(tile * TILE + TILE, gp_count()));
    uvec4 both = offsets_are_bad() ? uvec4(0u) : uvec4(boundaries, steps - boundaries);
    return span(both.x, both.y, both.z, both.w, (both.z - 1u) & ~3u);
}

span own;

shared uint start_bits[STRIP / 32u + 1u]; // by place in a strip

void mark_starts() {
    for (uint i = GP_THREAD; i <= STRIP / 32u; i += THREADS) {
        start_bits[i] = i == 0u && COMPONENTS > 1 ? 1u : 0u; // strips stay apart
    }
    GP_BARRIER();
    for (uint s = own.first_boundary + GP_THREAD; s < own.end_boundary; s += THREADS) {
        uint place = offsets(s) - own.base;
        atomicOr(start_bits[place / 32u], 1u << place % 32u);
    }
    GP_BARRIER();
}

// The place in its strip of this invocation's quad.
uint place_of(uint row) {
    return COMPONENTS == 1 ? 4u * gp_tile_quad(row) : 4u * gp_tile_quad(row) % STRIP;
}

// A bit for each item of the quad at which a segment starts.
uint starts_of(uint row) {
    return start_bits[place_of(row) / 32u] >> place_of(row) % 32u;
}

// Bit k says whether item `first` + k is from `begin` up to `end`.
uint items_within(uint first, uint begin, uint end) {
    uint skipped = uint(clamp(int(begin - first), 0, 4));
    return (1u << uint(clamp(int(end - first), 0, 4))) - 1u >> skipped << skipped;
}

// Empty places get the identity.
uvec4 load_quad(uint row, uint present) {
    uint first = own.base + place_of(row);
#if COMPONENTS == 1
    if (present == 15u) {
        return values_quad(first / 4u);
    }
#endif
    uint component = min(4u * gp_tile_quad(row) / STRIP, uint(COMPONENTS) - 1u);
    uvec4 bits = uvec4(op_store(OP_IDENTITY));
    for (uint k = 0u; k < 4u; k++) {
        if ((present >> k & 1u) != 0u) {
            bits[k] = values_word(first + k, component);
        }
    }
    return bits;
}

void load_tile(uint tile, out op_quad rows[ROWS]) {
    own = span_of(tile);
    uvec4 bits[ROWS];
    uint present[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        present[row] = items_within(own.base + place_of(row), own.first_item, own.end_item);
        bits[row] = load_quad(row, present[row]);
    }
    mark_starts();
    for (uint row = 0u; row < ROWS; row++) {
        rows[row] = op_items(bits[row], own.base + place_of(row), starts_of(row));
#if INDEXED
        op_index(rows[row].x) |= (present[row] & 1u) - 1u;
        op_index(rows[row].y) |= (present[row] >> 1 & 1u) - 1u;
        op_index(rows[row].z) |= (present[row] >> 2 & 1u) - 1u;
        op_index(rows[row].w) |= (present[row] >> 3 & 1u) - 1u;
#endif
    }
}

#if HAS_out_total || INDEXED

// The running value at each place. Each item of a quad has a plane, so that lanes use all banks.
shared uint running_words[(1u + uint(INDEXED)) * PLACES];

#define running_word(w, quad, k) running_words[(4u * uint(w) + (k)) * (PLACES / 4u) + (quad)]

// Needs a barrier before running_at.
void keep_running(uint row, op_quad running) {
    for (uint w = 0u; w <= uint(INDEXED); w++) {
        running_word(w, gp_tile_quad(row), 0u) = gp_word(running.x, w);
        running_word(w, gp_tile_quad(row), 1u) = gp_word(running.y, w);
        running_word(w, gp_tile_quad(row), 2u) = gp_word(running.z, w);
        running_word(w, gp_tile_quad(row), 3u) = gp_word(running.w, w);
    }
}

gp_value running_at(uint component, uint place) {
    place += component * STRIP;
    return op_value(running_word(0, place / 4u, place % 4u),
                    running_word(INDEXED, place / 4u, place % 4u), 0u);
}

// Writes the totals of the segments that end at the boundaries from `first` on. `lag` is 1 if the
// running values include their own item, and otherwise 0.
void write_totals(uint first, uint lag) {
    const uint N = uint(COMPONENTS);
    for (uint i = GP_THREAD; first + i / N < own.end_boundary; i += THREADS) {
        uint s = first + i / N;
        uint end = offsets(s);
        gp_value total = running_at(i % N, end - own.base - lag);
        write_result(s - 1u, i % N, end == offsets(s - 1u) ? GP_IDENTITY : total);
    }
}

#endif
