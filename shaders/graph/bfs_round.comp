// One round of a breadth-first search. A large frontier is dealt out to all work groups, which
// expand it by one level. A small one is left to group 0, which keeps it in shared memory and runs
// level after level with one barrier each.
#include "graph/bfs_frontier.glsl"

@in offsets, edges
@inout depths, parents, queue
@option BATCH            // edges that an invocation has in flight
@option GROUP_QUEUE      // the largest frontier that one group expands alone
@param uint small_levels // the most levels that group 0 runs alone in one round
@param uint own_turn     // which of the three frontiers this round expands

// A round scans many times, and rolled loops would use up llvmpipe's iterations: see lib/opaque.glsl.
#undef GP_ROLLED
#define GP_ROLLED(bound) (bound)
#include "lib/group/scan.glsl"

// The work group's queue. A "step" is one filling of it: step s writes half s % 2 and counts in
// tally s % 3, so that one barrier is enough between steps.
shared uint found[2 * GROUP_QUEUE];
shared uint found_count[3]; // may pass GROUP_QUEUE: the rest went straight to the device's queue
shared uint found_long_edges[3];
shared uint found_place;

// The long edge lists of a tile, laid end to end.
shared uint list_start[THREADS];
shared uint list_edge[THREADS];
shared uint list_vertex[THREADS];

uint vertex_limit;
uint step_number;
Frontier next; // the frontier being filled. Its counts are not kept here, but in bfs_state and the tallies

// ---- Finding vertices ----

uint found_half(uint number) {
    return number % 2u * uint(GROUP_QUEUE);
}

void enqueue(uint vertex, uint degree) {
    if (degree > OWN_EDGES) {
        atomicAdd(found_long_edges[step_number % 3u], degree);
    }
    if (degree > uint(HUB_EDGES)) {
        uint hub = atomicAdd(FRONTIER(own_turn + 1u, HUB_COUNT), 1u);
        queue(hub_place(next.first_hub + hub)) = vertex;
        return;
    }
    uint place = atomicAdd(found_count[step_number % 3u], 1u);
    if (place < uint(GROUP_QUEUE)) {
        found[found_half(step_number) + place] = vertex;
    } else {
        place = atomicAdd(FRONTIER(own_turn + 1u, COUNT), 1u);
        queue(next.first + place) = vertex;
    }
}

bool names_vertex(uint target) {
    if (target >= vertex_limit) {
        gp_raise(GP_FAULT_INDEX_RANGE);
    }
    return target < vertex_limit;
}

// Every edge from the level above offers its vertex, and the lowest wins, whichever came first.
void offer_parent(uint target, uint old_depth, uint vertex) {
    if (HAS_parents != 0 && old_depth >= next.depth) {
        atomicMin(parents(target), vertex);
    }
}

uint degree_of(uint vertex) {
    return offsets(vertex + 1u) - offsets(vertex);
}

// A level lasts as long as its chain of dependent memory accesses, so each kind of access is issued for
// a batch of edges before any result is needed. Unwanted reads are pointed somewhere harmless, since a
// branch around each would serialise them.
void follow_batch(uint vertex, uint first_edge, uint edge_count) {
    uint targets[BATCH], old_depths[BATCH], degrees[BATCH];
    for (uint i = 0u; i < uint(BATCH); i++) {
        targets[i] = edges(first_edge + min(i, edge_count - 1u));
    }
    for (uint i = 0u; i < uint(BATCH); i++) {
        old_depths[i] = 0u;
        if (i < edge_count && names_vertex(targets[i])) {
            old_depths[i] = atomicMin(depths(targets[i]), next.depth);
        }
    }
    for (uint i = 0u; i < uint(BATCH); i++) {
        degrees[i] = degree_of(old_depths[i] == GP_NONE ? targets[i] : vertex);
    }
    for (uint i = 0u; i < uint(BATCH); i++) {
        offer_parent(targets[i], old_depths[i], vertex);
        if (old_depths[i] == GP_NONE) {
            enqueue(targets[i], degrees[i]);
        }
    }
}

// Where degrees are high, most edges lead to vertices found long ago, and a plain read spares the
// atomic. A stale depth is only ever too large, which costs just that atomic.
void follow_shared_edge(uint vertex, uint edge) {
    uint target = edges(edge);
    if (names_vertex(target) && depths(target) >= next.depth) {
        uint old_depth = atomicMin(depths(target), next.depth);
        offer_parent(target, old_depth, vertex);
        if (old_depth == GP_NONE) {
            enqueue(target, degree_of(target));
        }
    }
}

// Each invocation brings a list, perhaps empty, and all take equal shares of the edges.
void share_edges(uint vertex, uint first_edge, uint edge_count) {
    uint total;
    list_start[GP_THREAD] = gp_group_scan(edge_count, total);
    list_edge[GP_THREAD] = first_edge;
    list_vertex[GP_THREAD] = vertex;
    GP_BARRIER();
    for (uint i = GP_THREAD; i < total; i += THREADS) {
        uint list = 0u;
        for (uint jump = THREADS / 2u; jump > 0u; jump /= 2u) {
            list += list_start[list + jump] <= i ? jump : 0u;
        }
        follow_shared_edge(list_vertex[list], list_edge[list] + i - list_start[list]);
    }
    GP_BARRIER();
}

// Follows a vertex's edges. The whole group calls this together, with GP_NONE where there is no vertex.
void expand(uint vertex, bool any_long_list) {
    uint first_edge = 0u, degree = 0u;
    if (vertex != GP_NONE) {
        first_edge = offsets(vertex);
        degree = offsets(vertex + 1u) - first_edge;
    }
    uint own = degree <= OWN_EDGES ? degree : 0u;
    for (uint done = 0u; done < own; done += uint(BATCH)) {
        follow_batch(vertex, first_edge + done, own - done);
    }
    if (any_long_list) {
        share_edges(vertex, first_edge, degree - own);
    }
}

// ---- The group's queue ----

void clear_tally(uint number) {
    if (GP_THREAD == 0u) {
        found_count[number % 3u] = 0u;
        found_long_edges[number % 3u] = 0u;
    }
}

void finish_step() {
    clear_tally(step_number + 1u);
    GP_BARRIER();
    step_number++;
}

// Moves what the last step found to the device's queue, with one atomic for all of it.
void flush() {
    uint last = step_number - 1u;
    uint count = min(found_count[last % 3u], uint(GROUP_QUEUE));
    if (GP_THREAD == 0u) {
        found_place = next.first + atomicAdd(FRONTIER(own_turn + 1u, COUNT), count);
        if (found_long_edges[last % 3u] > 0u) {
            atomicAdd(FRONTIER(own_turn + 1u, LONG_EDGES), found_long_edges[last % 3u]);
        }
    }
    GP_BARRIER();
    for (uint i = GP_THREAD; i < count; i += THREADS) {
        queue(found_place + i) = found[found_half(last) + i];
    }
}

// ---- Levels ----

// Whether one group can expand the frontier alone. The limit on long edges also rules out any hub.
bool is_small(uint count, uint long_edges) {
    return count <= uint(GROUP_QUEUE) && long_edges <= uint(HUB_EDGES);
}

// Expands level after level in shared memory, for as long as the frontier stays small.
void run_small_levels(Frontier frontier) {
    uint count = frontier.count, long_edges = frontier.long_edges;
    for (uint i = GP_THREAD; i < count; i += THREADS) {
        found[found_half(0u) + i] = queue(frontier.first + i);
    }
    finish_step();
    next.depth = frontier.depth;
    while (count > 0u && is_small(count, long_edges) && step_number <= small_levels) {
        next.depth++;
        for (uint first = 0u; first < count; first += THREADS) {
            uint i = first + GP_THREAD;
            expand(i < count ? found[found_half(step_number - 1u) + i] : GP_NONE, long_edges > 0u);
        }
        finish_step();
        count = found_count[(step_number - 1u) % 3u];
        long_edges = found_long_edges[(step_number - 1u) % 3u];
    }
    flush();
}

// Tiles shrink until every group has one, since a few groups would saturate their cores' memory paths.
void expand_ordinary_vertices(Frontier frontier) {
    uint groups = gp_group_count();
    uint tile = min(gp_ceil_div(frontier.count, groups), THREADS);
    for (uint first = gp_group() * tile; first < frontier.count; first += groups * tile) {
        uint i = first + GP_THREAD;
        bool has_vertex = GP_THREAD < tile && i < frontier.count;
        expand(has_vertex ? queue(frontier.first + i) : GP_NONE, frontier.long_edges > 0u);
        finish_step();
        flush();
    }
}

// Every group takes a slice of every hub's edges.
void expand_hubs(Frontier frontier) {
    for (uint first = 0u; first < frontier.hub_count; first += THREADS) {
        uint vertex = 0u, begin = 0u, end = 0u;
        if (first + GP_THREAD < frontier.hub_count) {
            vertex = queue(hub_place(frontier.first_hub + first + GP_THREAD));
            uint degree = degree_of(vertex);
            uint slice = gp_ceil_div(degree, gp_group_count());
            begin = offsets(vertex) + min(gp_group() * slice, degree);
            end = offsets(vertex) + min((gp_group() + 1u) * slice, degree);
        }
        share_edges(vertex, begin, end - begin);
        finish_step();
        flush();
    }
}

// Completes the next round's frontier, and clears the one that the next round will fill.
void hand_over() {
    FRONTIER(own_turn + 1u, DEPTH) = next.depth;
    FRONTIER(own_turn + 1u, FIRST) = next.first;
    FRONTIER(own_turn + 1u, FIRST_HUB) = next.first_hub;
    FRONTIER(own_turn + 2u, COUNT) = 0u;
    FRONTIER(own_turn + 2u, HUB_COUNT) = 0u;
    FRONTIER(own_turn + 2u, LONG_EDGES) = 0u;
}

void main() {
    clear_tally(0u);
    Frontier frontier = read_frontier(own_turn);
    next = Frontier(frontier.depth + 1u, frontier.first + frontier.count, 0u,
                    frontier.first_hub + frontier.hub_count, 0u, 0u);
    vertex_limit = vertex_count();
    step_number = 0u;

    if (!is_small(frontier.count, frontier.long_edges)) {
        expand_ordinary_vertices(frontier);
        expand_hubs(frontier);
    } else if (gp_group() == 0u) {
        run_small_levels(frontier);
    }
    if (gp_item() == 0u) {
        hand_over();
    }
}
