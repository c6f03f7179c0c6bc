// Finds each cell's first slot by binary search of the sorted keys, so the cost is the same however many
// points a cell has and however long a run of empty cells is.
#include "modules/neighbours/points.h"

@inout header
@in keys // the points' cells, sorted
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

void main() {
    uint i = gp_item();
    uint cell_count = header(GP_HEADER_CELL_COUNT);
    uint point_count = header(GP_HEADER_COUNT);
    if (i <= cell_count) {
        uint start = keys_below(i, point_count);
        out_starts(i) = start;
        if (i == cell_count) {
            header(GP_HEADER_FINITE_COUNT) = start;
        }
    }
}
