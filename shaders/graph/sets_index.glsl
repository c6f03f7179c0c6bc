// A node's place among the labels, and what it gives as one.
uint index_of(uint node) {
#if HAS_indices
    return indices(node);
#else
    return node;
#endif
}
