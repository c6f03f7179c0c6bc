// Each cell's first slot, by binary search of the sorted keys: the cost is the same however many
// points a cell has and however long a run of empty cells is.

// Words of the header.
const uint CELL_COUNT = 7u;
const uint POINT_COUNT = 12u;
const uint FINITE_COUNT = 13u;

uint keys_below(uint cell) {
    uint low = 0u;
    uint high = header(POINT_COUNT);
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
    uint cell = gp_item();
    if (cell <= header(CELL_COUNT)) {
        uint start = keys_below(cell);
        out_starts(cell) = start;
        if (cell == header(CELL_COUNT)) {
            header(FINITE_COUNT) = start;
        }
    }
}
