// array/scan_tile.glsl for segments.
#include "array/segments/tile.glsl"

// Only the items after the tile's last boundary count, and those may come in any order.
gp_value tile_share(uint tile) {
    span other = span_of(tile);
    bool starts = other.first_boundary < other.end_boundary;
    uint first = starts ? offsets(other.end_boundary - 1u) : other.first_item;
    gp_value share = op_value(OP_IDENTITY, 0u, uint(starts && GP_THREAD == 0u));
    for (uint i = first + GP_THREAD; i < other.end_item; i += THREADS) {
        share = op_join(share, op_item(values(i), 0u, 0u));
    }
    return share;
}

void store_quad(uint tile, uint row, op_quad running) {
#if HAS_out_total
    keep_running(row, running);
#endif
    uvec4 bits = op_store4(running);
    uint restarts = inclusive_scan != 0u ? 0u : starts_of(row);
    for (uint k = 0u; k < 4u; k++) {
        bits[k] = (restarts >> k & 1u) != 0u ? op_store(OP_IDENTITY) : bits[k];
    }
    uint first = own.base + place_of(row);
    uint wanted = items_within(first, own.first_item, own.end_item) &
                  items_within(first, offsets(0u), offsets(segment_count()));
    if (wanted == 15u) {
        out_values_set_quad(first / 4u, bits);
    } else {
        for (uint k = 0u; k < 4u; k++) {
            if ((wanted >> k & 1u) != 0u) {
                out_values(first + k) = bits[k];
            }
        }
    }
}

void finish_tile(uint tile, gp_value through) {
#if HAS_out_total
    GP_BARRIER();
    write_totals(max(own.first_boundary, 1u), inclusive_scan);
#endif
}
