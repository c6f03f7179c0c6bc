// Copies a grid's cells to bins of a fixed size, with an invocation for each place in a bin.
#include "modules/neighbours/points.glsl"
#include "modules/neighbours/grid_cells.glsl"

@structure grid
@out out_loads, out_indices // for each cell: how many points its bin holds, and their indices
@inout out_overflow         // counts the points that do not fit; the caller zeroes it
@param uint slots_per_cell
@param uint places          // invocations for each cell: its slots, or 1 if there are no out_indices

shared uint group_overflow;

uint export_place(uint cell, uint place) {
    uint start = gpm_cell_start(cell);
    uint size = gpm_cell_start(cell + 1u) - start;
    uint kept = min(size, slots_per_cell);
    out_indices_word(cell, place) = place < kept ? gpm_index(start + place) : GP_NONE;
    if (place != 0u) {
        return 0u;
    }
    out_loads(cell) = kept;
    return size - kept;
}

void main() {
    group_overflow = 0u;
    GP_BARRIER();
    uint cell = gp_item() / places;
    uint overflow = cell < gpm_cell_count() ? export_place(cell, gp_item() % places) : 0u;
    if (overflow != 0u) {
        atomicAdd(group_overflow, overflow);
    }
    GP_BARRIER();
    if (GP_THREAD == 0u && group_overflow != 0u) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
        if (HAS_out_overflow != 0) {
            atomicAdd(out_overflow(0u), group_overflow);
        }
    }
}
