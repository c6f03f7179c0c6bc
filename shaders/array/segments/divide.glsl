// Checks the offsets, and finds where the tiles of division.glsl begin.
#include "array/segments/division.glsl"
#include "array/segments/find_boundary.glsl"
#include "lib/device/last_group.glsl"

@out out_cuts, out_steps            // the later passes' `cuts`, and their count of steps
@param zeroed bad_offsets, finished // a flag, and a counter of the groups that have checked their offsets

const uint BATCH = TILE / THREADS;

// The kernel defines this. It sees each segment whose offsets are valid, and some extra empty ones.
void note_segment(uint segment, uint begin, uint end);

bool own_offsets_are_good(uint checker, uint items) {
    uint last = segment_count();
    bool good = true;
    for (uint start = checker * TILE + GP_THREAD; start <= last; start += gp_group_count() * TILE) {
        uvec2 ends[BATCH];
        for (uint k = 0u; k < BATCH; k++) {
            uint s = min(start + k * THREADS, last);
            ends[k] = uvec2(offsets(s), offsets(min(s + 1u, last)));
        }
        for (uint k = 0u; k < BATCH; k++) {
            if (ends[k].x <= ends[k].y && ends[k].y <= items) {
                note_segment(start + k * THREADS, ends[k].x, ends[k].y);
            } else {
                good = false;
            }
        }
    }
    return good;
}

void divide() {
    uint items = item_count();
    uint steps = items + segment_count() + 1u;
    uint cut_count = gp_ceil_div(steps, steps_a_tile) + 1u;
    for (uint cut = gp_item(); cut < cut_count; cut += gp_group_count() * THREADS) {
        out_cuts(cut + 1u) = find_boundary(cut * steps_a_tile, 1u);
    }
    // The first groups are busy with the searches above, so the checks are dealt out from the last group.
    uint checker = gp_group_count() - 1u - gp_group();
    uint checkers = min(segment_count() / TILE + 1u, gp_group_count());
    if (checker >= checkers) {
        return;
    }
    if (!own_offsets_are_good(checker, items)) {
        gp_send(gp_zeroed(bad_offsets), 1u);
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    // Later passes read a copy of the flag in scratch, since NVIDIA serialises reads of a zeroed word.
    if (gp_finishes_last_of(checkers, finished) && GP_THREAD == 0u) {
        out_cuts(0u) = gp_receive(gp_zeroed(bad_offsets));
        out_steps(0u) = steps;
    }
}
