// The sample of edges that is joined before the rest: the first two of each vertex.

@in offsets, edges
@option NEAR_VERTICES // vertices are near each other if they are in the same aligned run of this many
@param count edge_count

bool are_near(uint a, uint b) {
    return a / uint(NEAR_VERTICES) == b / uint(NEAR_VERTICES);
}

// Where the vertex's edges begin and end. A vertex past the last has none.
uvec2 list_of(uint vertex) {
    return uvec2(offsets(min(vertex, gp_count())), offsets(min(vertex + 1u, gp_count())));
}

bool is_sound(uvec2 list) {
    return list.x <= list.y && list.y <= edge_count();
}

// The vertex that edge `i` of the list leads to, or `vertex` if there is no such edge or vertex.
uint target_of(uint vertex, uvec2 list, uint i) {
    bool exists = is_sound(list) && i < list.y - list.x;
    uint target = edges(exists ? list.x + i : 0u);
    return exists && target < gp_count() ? target : vertex;
}

// The targets of the vertex's sampled edges, the lower first.
uvec2 samples_of(uint vertex, uvec2 list) {
    uint a = target_of(vertex, list, 0u), b = target_of(vertex, list, 1u);
    return uvec2(min(a, b), max(a, b));
}
