// Finds whether a sparse buffer still has its pages: see src/core/sparse.c. A lost structure is a fault.

@in tagged     // the word that holds `tag` unless the pages were lost
@out out_count // only for a sparse copy: how many items to do again, which is `items` or 0
@param uint tag
@param count items

void main() {
    bool lost = tagged(0u) != tag;
    out_count(0u) = lost ? items() : 0u;
    if (lost && HAS_out_count == 0) {
        gp_raise(GP_FAULT_MEMORY_LOST);
    }
}
