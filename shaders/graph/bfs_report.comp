// Tells how far the search has come.
#include "graph/bfs_frontier.glsl"

void main() {
    Frontier frontier = read_frontier(TURN);
    bool ended = frontier.count == 0u && frontier.hub_count == 0u;
#if HAS_out_max_depth
    // An empty frontier lies one past the deepest vertices, unless nothing was expanded.
    bool is_past = ended && frontier.depth > 0u && BROKEN == 0u;
    out_max_depth(0u) = frontier.depth - (is_past ? 1u : 0u);
#endif
#if HAS_out_done
    out_done(0u) = ended ? 1u : 0u;
#endif
    gp_ask_for_more(!ended);
}
