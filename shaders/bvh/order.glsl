// The order in which merge.comp takes the first clusters.

// For each place, its cluster. In segments, a second word has the rank of the cluster's section, and
// merge.comp replaces the first cluster of each section with a link to the section's root.
@inout order
@option IN_SEGMENTS

bool starts_section(uint place) {
    return IN_SEGMENTS != 0 && (place == 0u || order_word(place, 1u) != order_word(place - 1u, 1u));
}
