// Narrow levels, which one work group runs with one barrier each. Such a level lasts as long as its chain
// of dependent memory accesses. So the group keeps the frontier's edges in shared memory, and not its
// vertices: an invocation reads an edge, and then its target's depth and offsets at once.
#include "graph/bfs_level.glsl"

// Step s lists edges in half s % 2 of `room`. If parents are wanted, each edge's vertex is listed too.
#define NARROW_EDGES (uint(GROUP_EDGES) / (HAS_parents != 0 ? 2u : 1u))
#define listed_edge(number, i) room[(number) % 2u * uint(GROUP_EDGES) + (i)]
#define listed_vertex(number, i) listed_edge(number, uint(GROUP_EDGES) - 1u - (i))

// A narrow frontier has no hub.
bool is_narrow(uint vertices, uint edge_count) {
    return max(vertices, edge_count) <= NARROW_EDGES;
}

// Edges that do not fit are only tallied, since their level will be a wide one.
void list_edges(uint vertex, uint first_edge, uint degree) {
    uint place = atomicAdd(found_edges[step_number % 3u], degree);
    uint fitting = place + degree <= NARROW_EDGES ? degree : 0u;
    for (uint i = 0u; i < fitting; i++) {
        listed_edge(step_number, place + i) = first_edge + i;
        if (HAS_parents != 0) {
            listed_vertex(step_number, place + i) = vertex;
        }
    }
}

// The device's queue gets the vertex too, in case the next level is left to another round.
void add_to_narrow_level(uint vertex, uint first_edge, uint degree) {
    if (is_hub(degree)) {
        enqueue_hub(vertex);
    } else {
        uint place = atomicAdd(found_vertices[step_number % 3u], 1u);
        queue(next.first + place) = vertex;
    }
    list_edges(vertex, first_edge, degree);
}

// Follows an edge that the last step listed.
void follow_listed_edge(uint i) {
    uint target = edges(listed_edge(step_number - 1u, i));
    if (!names_vertex(target)) {
        return;
    }
    uint begin = offsets(target), end = offsets(target + 1u);
    uint old_depth = atomicMin(depths(target), next.depth);
    offer_parent(target, old_depth, listed_vertex(step_number - 1u, i));
    if (old_depth == GP_NONE) {
        add_to_narrow_level(target, begin, end - begin);
    }
}

void run_narrow_levels(Frontier frontier) {
    for (uint i = GP_THREAD; i < frontier.count; i += THREADS) {
        uint vertex = queue(frontier.first + i);
        list_edges(vertex, offsets(vertex), offsets(vertex + 1u) - offsets(vertex));
    }
    uvec2 found = uvec2(frontier.count, finish_step().y);
    next.depth = frontier.depth;
    next.first = frontier.first;
    while (found.x > 0u && is_narrow(found.x, found.y) && step_number <= small_levels) {
        next.depth++;
        next.first += found.x;
        for (uint i = GP_THREAD; i < found.y; i += THREADS) {
            follow_listed_edge(i);
        }
        found = finish_step();
    }
    if (GP_THREAD == 0u) {
        FRONTIER(own_turn + 1u, COUNT) = found.x;
        FRONTIER(own_turn + 1u, EDGE_COUNT) = found.y;
    }
}
