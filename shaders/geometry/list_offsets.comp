// Runs between the two runs of lists.glsl. Appends the total to `starts`, and writes offsets and counts.

@inout starts           // the exclusive scan of the lists' lengths, with room for one more
@in total               // the sum of the lengths, which saturates at GP_NONE
@out out_offsets, out_count, out_total
@param uint capacity
@param bool has_results // the lists will be written, and not only counted

void write_totals(uint wanted) {
    starts(gp_count()) = wanted;
    if (wanted > capacity || wanted == GP_NONE) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
    out_offsets(gp_count()) = min(wanted, capacity);
    out_count(0u) = has_results ? min(wanted, capacity) : 0u;
    out_total(0u) = wanted;
}

void main() {
    uint i = gp_item();
    if (i < gp_count()) {
        out_offsets(i) = min(starts(i), capacity);
    }
    if (i == 0u) {
        write_totals(total(0u));
    }
}
