// Numbers the segments of a tile that are not empty, for a kernel that defines SEGMENTED as 1.
#include "array/sort/sort_tile.glsl"

#if SEGMENTED
#include "array/sort/segment_starts.glsl"

shared uint starts_before[START_WORDS];

// The tile must hold just these segments. It acts as a barrier.
void number_segments(uint first_segment, uint end_segment) {
    mark_starts(first_segment, end_segment);
    uint word = min(GP_THREAD, START_WORDS - 1u);
    uint total;
    uint before = gp_group_scan(GP_THREAD == word ? gp_bit_count(start_bits[word]) : 0u, total);
    if (GP_THREAD == word) {
        starts_before[word] = before;
    }
}

uint segment_number(uint source) {
    return starts_before[source / 32u] + gp_bit_count(starts_through(source)) - 1u;
}

// Leaves in stage[s] where segment s starts, and after them the tile's size. It acts as a barrier.
void list_segment_starts() {
    if (GP_THREAD < START_WORDS) {
        uint segment = starts_before[GP_THREAD];
        for (uint bits = start_bits[GP_THREAD]; bits != 0u; bits &= bits - 1u) {
            stage[segment++] = 32u * GP_THREAD + gp_lowest_bit(bits);
        }
    }
    GP_BARRIER();
}
#else
#define segment_number(source) 0u
#endif
