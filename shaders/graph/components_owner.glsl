// The vertex that an edge leaves, given `count` vertices from `first` on that include it. Whoever includes
// this declares `offsets`.
uint owner_of(uint edge, uint first, uint count) {
    for (; count > 1u; count -= count / 2u) {
        first += offsets(first + count / 2u) <= edge ? count / 2u : 0u;
    }
    return first;
}
