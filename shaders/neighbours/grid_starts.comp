// Finds each cell's first slot by binary search of the sorted keys, so the cost is the same however many
// points a cell has and however long a run of empty cells is. After the starts come the strays' cells,
// in ascending order.
#include "modules/neighbours/points.h"

@inout header
@in keys, strays // the points' cells, sorted, and the strays' cells, in any order
@out out_starts

uint keys_below(uint cell, uint point_count) {
    uint low = 0u;
    uint high = point_count;
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (keys(middle) < cell) {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return low;
}

// A stray's place in the sorted list. There are few enough strays to sort them by counting.
uint rank_of_stray(uint stray, uint stray_count) {
    uint cell = strays(stray);
    uint rank = 0u;
    for (uint i = 0u; i < stray_count; i++) {
        rank += uint(strays(i) < cell + uint(i < stray));
    }
    return rank;
}

void main() {
    uint i = gp_item();
    uint cell_count = header(GP_HEADER_CELL_COUNT);
    uint point_count = header(GP_HEADER_COUNT);
    uint stray_count = header(GP_HEADER_STRAY_COUNT);
    if (i <= cell_count) {
        uint start = keys_below(i, point_count);
        out_starts(i) = start;
        if (i == cell_count) {
            header(GP_HEADER_FINITE_COUNT) = start;
        }
    }
    if (i < stray_count) {
        out_starts(cell_count + 1u + rank_of_stray(i, stray_count)) = strays(i);
    }
}
