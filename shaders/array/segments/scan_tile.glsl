// The functions of array/scan_tile.glsl, for a tile of division.glsl. The group's places start on a quad
// of the array, and reach at least one beyond the tile's items at each end, so that every boundary has a
// place on each side.
#include "array/segments/division.glsl"

const uint PLACES = 4u * ROWS * THREADS;

span own;
uint base;         // the item at place 0
uvec2 in_segments; // the range of the tile's items that belong to some segment

shared uint start_bits[PLACES / 32u];

void mark_starts() {
    for (uint i = GP_THREAD; i < PLACES / 32u; i += THREADS) {
        start_bits[i] = 0u;
    }
    GP_BARRIER();
    for (uint s = own.first_boundary + GP_THREAD; s < own.end_boundary; s += THREADS) {
        uint place = offsets(s) - base;
        atomicOr(start_bits[place / 32u], 1u << place % 32u);
    }
    GP_BARRIER();
}

// Which items of this invocation's quad start a segment, from bit 0 up.
uint starts_of(uint row) {
    return start_bits[gp_tile_quad(row) / 8u] >> gp_tile_quad(row) % 8u * 4u;
}

// Which items of that quad are at least `range.x` and below `range.y`.
bvec4 items_within(uint row, uvec2 range) {
    uint first = base + 4u * gp_tile_quad(row) - range.x;
    return lessThan(uvec4(0u, 1u, 2u, 3u) + first, uvec4(range.y - range.x));
}

uvec4 identity_where(bvec4 condition, uvec4 bits) {
    uint identity = op_store(OP_IDENTITY);
    return uvec4(condition.x ? identity : bits.x, condition.y ? identity : bits.y,
                 condition.z ? identity : bits.z, condition.w ? identity : bits.w);
}

op_quad items_of(uint row, uvec4 bits) {
    return op_items(identity_where(not(items_within(row, in_segments)), bits), 0u, starts_of(row));
}

void load_tile(uint tile, out op_quad rows[ROWS]) {
    own = span_of(tile);
    base = (max(own.first_item, 1u) - 1u) & ~3u;
    in_segments = clamp(uvec2(offsets(0u), offsets(segment_count())), own.first_item, own.end_item);
    uvec4 bits[ROWS];
    load_quads(base, item_count(), bits);
    mark_starts();
    EACH_ROW(rows[row] = items_of(row, bits[row]))
}

// Only the items after the tile's last boundary count, and those may come in any order.
gp_value tile_share(uint tile) {
    span other = span_of(tile);
    bool starts = other.first_boundary < other.end_boundary;
    uint first = starts ? offsets(other.end_boundary - 1u) : other.first_item;
    return op_join(op_value(OP_IDENTITY, 0u, uint(starts && GP_THREAD == 0u)),
                   share_of(first, other.end_item));
}

// The running number at each place, for the segments' totals. Item k of every quad is stored in plane k,
// so that neighbouring lanes use different banks.
shared uint running_numbers[HAS_out_total != 0 ? PLACES : 1u];

#define running_at(quad, k) running_numbers[(k) * (PLACES / 4u) + (quad)]

void store_quad(uint tile, uint row, op_quad running) {
    uvec4 bits = op_store4(running);
    for (uint k = 0u; HAS_out_total != 0 && k < 4u; k++) {
        running_at(gp_tile_quad(row), k) = bits[k];
    }
    uint restarts = inclusive_scan ? 0u : starts_of(row);
    bits = identity_where(bvec4(uvec4(1u, 2u, 4u, 8u) & restarts), bits);
    uint quad = base / 4u + gp_tile_quad(row);
    bvec4 wanted = items_within(row, in_segments);
    if (wanted.x && wanted.w) {
        out_values_set_quad(quad, bits);
    } else {
        for (uint k = 0u; k < 4u; k++) {
            if (wanted[k]) {
                out_values(4u * quad + k) = bits[k];
            }
        }
    }
}

// Copies each segment's total from the running number at its end, so that the two agree to the bit.
void finish_tile(uint tile, gp_value through) {
#if HAS_out_total // otherwise the barrier and the shared memory are not needed
    GP_BARRIER();
    for (uint s = max(own.first_boundary, 1u) + GP_THREAD; s < own.end_boundary; s += THREADS) {
        uint place = offsets(s) - base - uint(inclusive_scan);
        bool empty = offsets(s) == offsets(s - 1u);
        out_total(s - 1u) = empty ? op_store(OP_IDENTITY) : running_at(place / 4u, place % 4u);
    }
#endif
}
