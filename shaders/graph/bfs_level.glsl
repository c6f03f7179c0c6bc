// What the wide and the narrow levels of bfs_round.comp share.

// Each kind of level lays this out in its own way.
shared uint room[2 * GROUP_EDGES];

// A work group finds vertices in steps, and tallies them and their edges. Step s uses tally s % 3, so that
// one barrier is enough between steps.
shared uint found_vertices[3];
shared uint found_edges[3];

uint step_number;
uint vertex_limit;
Frontier next; // the frontier being filled. Its counts are not kept here, but in bfs_state and the tallies

void clear_tally(uint number) {
    if (GP_THREAD == 0u) {
        found_vertices[number % 3u] = 0u;
        found_edges[number % 3u] = 0u;
    }
}

// Gives the step's numbers of ordinary vertices and of edges. The whole group calls this together.
uvec2 finish_step() {
    uint tally = step_number % 3u;
    step_number++;
    clear_tally(step_number);
    GP_BARRIER();
    return uvec2(found_vertices[tally], found_edges[tally]);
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

void enqueue_hub(uint vertex) {
    uint hub = atomicAdd(FRONTIER(own_turn + 1u, HUB_COUNT), 1u);
    queue(hub_place(next.first_hub + hub)) = vertex;
}
