// Closes the starts of the queries' lists with their total, and writes the offsets and the counts.

void write_totals(uint wanted) {
    starts(gp_count()) = wanted;
    if (wanted > CAPACITY || wanted == GP_NONE) {
        gp_raise(GP_FAULT_OUTPUT_FULL);
    }
#if HAS_out_offsets
    out_offsets(gp_count()) = min(wanted, CAPACITY);
#endif
#if HAS_out_count
    out_count(0u) = WRITES_RESULTS != 0u ? min(wanted, CAPACITY) : 0u;
#endif
#if HAS_out_total
    out_total(0u) = wanted;
#endif
}

void main() {
    uint i = gp_item();
#if HAS_out_offsets
    if (i < gp_count()) {
        out_offsets(i) = min(starts(i), CAPACITY);
    }
#endif
    if (i == 0u) {
        write_totals(total(0u));
    }
}
