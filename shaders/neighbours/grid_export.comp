// Bins of a fixed size, with one invocation for each place in a bin. The overflow is zero before.

#include "modules/neighbours/points.glsl"

#include "modules/neighbours/grid_cells.glsl"

shared uint group_overflow;

uint export_place(uint cell, uint place) {
    uint start = gpm_cell_start(cell);
    uint size = gpm_cell_start(cell + 1u) - start;
    uint kept = min(size, SLOTS_PER_CELL);
#if HAS_out_indices
    out_indices_word(cell, place) = place < kept ? gpm_index(start + place) : GP_NONE;
#endif
    if (place != 0u) {
        return 0u;
    }
#if HAS_out_loads
    out_loads(cell) = kept;
#endif
    return size - kept;
}

void main() {
    group_overflow = 0u;
    GP_BARRIER();
    uint cell = gp_item() / PLACES;
    uint overflow = cell < gpm_cell_count() ? export_place(cell, gp_item() % PLACES) : 0u;
    if (overflow != 0u) {
        atomicAdd(group_overflow, overflow);
    }
    GP_BARRIER();
    if (GP_THREAD == 0u && group_overflow != 0u) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
#if HAS_out_overflow
        atomicAdd(out_overflow(0u), group_overflow);
#endif
    }
}
