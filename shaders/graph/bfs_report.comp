// Reports the greatest depth so far, and whether the search has ended.
#include "graph/bfs_frontier.glsl"

@out out_max_depth, out_done
@param uint own_turn // which of the three frontiers the last round filled

void main() {
    Frontier frontier = read_frontier(own_turn);
    if (GP_THREAD != 0u) {
        return;
    }
    bool ended = frontier.count == 0u && frontier.hub_count == 0u;
    // An empty frontier lies one past the deepest vertices, unless nothing was expanded.
    bool is_past = ended && frontier.depth > 0u && BROKEN == 0u;
    out_max_depth(0u) = frontier.depth - (is_past ? 1u : 0u);
    out_done(0u) = ended ? 1u : 0u;
    gp_ask_for_more(!ended);
}
