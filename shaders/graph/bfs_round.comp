// One round of a breadth-first search. All work groups expand a wide frontier by one level. A narrow one
// is left to group 0, which runs level after level.
#include "graph/bfs_frontier.glsl"

@in offsets, edges
@inout depths, parents, queue
@param uint small_levels // the most levels that group 0 runs alone in one round
@param uint own_turn     // which of the three frontiers this round expands

#include "graph/bfs_narrow.glsl"
#include "graph/bfs_wide.glsl"

// Completes the next round's frontier, and clears the one that the next round will fill.
void hand_over() {
    FRONTIER(own_turn + 1u, DEPTH) = next.depth;
    FRONTIER(own_turn + 1u, FIRST) = next.first;
    FRONTIER(own_turn + 1u, FIRST_HUB) = next.first_hub;
    FRONTIER(own_turn + 2u, COUNT) = 0u;
    FRONTIER(own_turn + 2u, HUB_COUNT) = 0u;
    FRONTIER(own_turn + 2u, EDGE_COUNT) = 0u;
}

void main() {
    clear_tally(0u);
    Frontier frontier = read_frontier(own_turn);
    next = Frontier(frontier.depth + 1u, frontier.first + frontier.count, 0u,
                    frontier.first_hub + frontier.hub_count, 0u, 0u);
    vertex_limit = vertex_count();
    step_number = 0u;

    if (!is_narrow(frontier.count, frontier.edge_count)) {
        run_wide_level(frontier);
    } else if (gp_group() == 0u) {
        run_narrow_levels(frontier);
    }
    if (gp_item() == 0u) {
        hand_over();
    }
}
