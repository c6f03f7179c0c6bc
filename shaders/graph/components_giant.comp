// Picks the giant, marks the vertices outside it, and points every vertex at its root. No sets are joined
// meanwhile, so every work group picks the same one. If the offsets are broken, it undoes all joins instead.
#include "graph/components_outsiders.glsl"

@in offsets, edges
@inout parents
@param zeroed bad_offsets
@param count edge_count

#define ROWS (TILE / THREADS)
#define VOTERS 32u

shared bool broken;
shared uint votes[VOTERS];
shared uint winner; // the number of equal votes, times VOTERS, plus the voter
shared uint tile_bits[TILE / 32u];

uint vertex_of_row(uint row) {
    return gp_group() * TILE + row * THREADS + GP_THREAD;
}

void clear_shared_memory() {
    if (GP_THREAD == 0u) {
        winner = 0u;
    }
    if (GP_THREAD < TILE / 32u) {
        tile_bits[GP_THREAD] = 0u;
    }
}

// A vote is for the set that one of VOTERS evenly spread edges leads to. The offsets may be broken.
uint pick_candidate() {
    uint begin = offsets(0u), end = min(offsets(gp_count()), edge_count());
    uint edge = begin < end ? begin + (end - begin) / VOTERS * (GP_THREAD % VOTERS) : 0u;
    return min(edges(edge), gp_count() - 1u);
}

// Finds the roots of the invocation's vertices, and then of its candidate. It climbs from all at once, so
// that their reads overlap. It shortens no path, since that could restore a join that was undone.
void find_roots(out uint roots[ROWS + 1u]) {
    for (uint row = 0u; row < ROWS; row++) {
        roots[row] = min(vertex_of_row(row), gp_count() - 1u);
    }
    roots[ROWS] = GP_THREAD < VOTERS ? pick_candidate() : roots[0];
    for (uint moved = 1u; moved != 0u;) {
        moved = 0u;
        for (uint i = 0u; i <= ROWS; i++) {
            uint parent = parents(roots[i]);
            moved |= parent ^ roots[i];
            roots[i] = parent;
        }
    }
}

uint elect_giant(uint vote) {
    if (GP_THREAD < VOTERS) {
        votes[GP_THREAD] = vote;
    }
    GP_BARRIER();
    if (GP_THREAD < VOTERS) {
        uint equal_votes = 0u;
        for (uint voter = 0u; voter < VOTERS; voter++) {
            equal_votes += votes[voter] == vote ? 1u : 0u;
        }
        atomicMax(winner, equal_votes * VOTERS + GP_THREAD);
    }
    GP_BARRIER();
    return votes[winner % VOTERS];
}

void write_sets(uint roots[ROWS + 1u], uint giant) {
    for (uint row = 0u; row < ROWS; row++) {
        uint vertex = vertex_of_row(row);
        if (vertex < gp_count()) {
            parents(vertex) = broken ? vertex : roots[row];
        }
        if (roots[row] != giant) {
            atomicOr(tile_bits[vertex % TILE / 32u], 1u << vertex % 32u);
        }
    }
    GP_BARRIER();
    if (GP_THREAD < TILE / 32u && gp_group() * TILE + 32u * GP_THREAD < gp_count()) {
        outsider_bits(gp_group() * (TILE / 32u) + GP_THREAD) = tile_bits[GP_THREAD];
    }
}

void main() {
    // Only one invocation reads the flag, since volatile reads of one word queue up. It is not a voter.
    if (GP_THREAD == THREADS - 1u) {
        broken = gp_zeroed(bad_offsets) != 0u || gp_count() == 0u;
        if (gp_group() == 0u) {
            SKIPS_THE_REST = broken ? 1u : 0u;
        }
    }
    if (gp_count() > 0u) {
        clear_shared_memory();
        uint roots[ROWS + 1u];
        find_roots(roots);
        write_sets(roots, elect_giant(roots[ROWS]));
    }
}
