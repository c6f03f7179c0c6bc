// Checks the offsets, and finds where the tiles of division.glsl begin. For a sort it also finds the
// long segments: see sort/pieces.glsl.
#include "array/segments/division.glsl"

const uint BATCH = TILE / THREADS;
const uint PROBES = 7u; // reads in flight in a search

uint boundary_count;

// The first boundary s for which offsets(s) + weight * s reaches the target, or boundary_count.
uint find_boundary(uint target, uint weight) {
    uint low = 0u;
    uint high = boundary_count;
    while (low < high) {
        uint gap = (high - low) / (PROBES + 1u) + 1u;
        uint passed = 0u;
        for (uint k = 1u; k <= GP_ROLLED(PROBES); k++) {
            uint probe = low + k * gap - 1u;
            passed += uint(offsets(min(probe, high - 1u)) + weight * probe < target) & uint(probe < high);
        }
        low += passed * gap;
        high = min(high, low + gap - 1u);
    }
    return low;
}

bool own_offsets_are_good(uint items) {
    uint wrong = 0u;
    for (uint start = gp_group() * TILE + GP_THREAD; start < boundary_count;
         start += gp_group_count() * TILE) {
        for (uint k = 0u; k < GP_ROLLED(BATCH); k++) {
            uint s = min(start + k * THREADS, boundary_count - 1u);
            uint offset = offsets(s);
            wrong |= uint(offset > items) | uint(offset < offsets(max(s, 1u) - 1u));
        }
    }
    return wrong == 0u;
}

void find_long_segment(uint piece) {
    uint after = find_boundary(piece * piece_size + 1u, 0u);
    uint begin = offsets(max(after, 1u) - 1u);
    uint end = offsets(min(after, boundary_count - 1u));
    if (end - begin > piece_size) {
        gp_zeroed(pieces + 2u * piece) = begin;
        gp_zeroed(pieces + 2u * piece + 1u) = end;
    }
}

void main() {
    boundary_count = segment_count() + 1u;
    uint items = gp_count_at(item_max, item_latch);
    uint steps = items + boundary_count;
    uint cut_count = gp_ceil_div(steps, steps_a_tile) + 1u;
    uint threads = gp_group_count() * THREADS;
    for (uint cut = gp_item(); cut < cut_count; cut += threads) {
        cuts(cut) = find_boundary(cut * steps_a_tile, 1u);
    }
    uint piece_count = piece_size != 0u ? gp_ceil_div(items, piece_size) : 0u;
    // From the other end, so that no invocation makes both searches.
    for (uint piece = threads - 1u - gp_item(); piece < piece_count; piece += threads) {
        find_long_segment(piece);
    }
    if (!own_offsets_are_good(items)) {
        gp_send(gp_zeroed(bad_offsets), 1u);
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    if (gp_item() == 0u) {
        out_steps(0u) = steps;
    }
}
