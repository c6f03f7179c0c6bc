// Whether a sparse buffer still has its pages: see src/core/sparse.c. A lost structure is a fault. For
// a lost copy, `out_count` gets the items that must be done again.

void main() {
    bool lost = tagged(0u) != tag;
#if HAS_out_count
    out_count(0u) = lost ? gp_count_at(count_max, count_latch) : 0u;
#else
    if (lost) {
        gp_raise(GP_FAULT_MEMORY_LOST);
    }
#endif
}
