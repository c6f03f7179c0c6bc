// Joins the ends of every edge that has an end outside the giant. A work group takes a tile of edges.
#include "graph/components_outsiders.glsl"
#include "graph/components_owner.glsl"
#include "graph/components_sets.glsl"

@in offsets, edges, tile_owners
@param count vertex_count

#define ROWS (TILE / THREADS)

shared uint from_outside[TILE / 32u]; // a bit for each edge: set if it may leave a vertex outside the giant

// The edges of the tile that belong to a vertex, and a run of vertices that has all of them.
struct Tile {
    uint begin, end, first_owner, owner_count;
};

uint edge_of_row(uint row) {
    return gp_group() * TILE + row * THREADS + GP_THREAD;
}

// Sets the bits from `begin` up to `end`.
void mark_edges(uint begin, uint end) {
    for (uint at = begin; at < end; at = (at | 31u) + 1u) {
        atomicOr(from_outside[at / 32u], 0xFFFFFFFFu >> (32u - min(end - at, 32u)) << at % 32u);
    }
}

// A tile that spans very many vertices, most of them with no edges, has all its edges marked.
void mark_edges_of_outsiders(Tile tile) {
    bool marks_all = tile.owner_count > 2u * TILE;
    if (GP_THREAD < TILE / 32u) {
        from_outside[GP_THREAD] = marks_all ? 0xFFFFFFFFu : 0u;
    }
    GP_BARRIER();
    for (uint i = GP_THREAD; i < (marks_all ? 0u : tile.owner_count); i += THREADS) {
        uint vertex = tile.first_owner + i;
        if (is_outsider(vertex)) {
            uvec2 list = clamp(uvec2(offsets(vertex), offsets(vertex + 1u)), tile.begin, tile.end);
            mark_edges(list.x - gp_group() * TILE, list.y - gp_group() * TILE);
        }
    }
    GP_BARRIER();
}

// A bit for each of the invocation's edges: set if it leads out of the giant, or to no vertex.
uint find_edges_to_outsiders(Tile tile) {
    uint targets[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        targets[row] = edges(min(edge_of_row(row), tile.end - 1u));
    }
    uint last_vertex = vertex_count() - 1u, rows = 0u;
    for (uint row = 0u; row < ROWS; row++) {
        bool leaves = is_outsider(min(targets[row], last_vertex));
        rows |= leaves || targets[row] > last_vertex ? 1u << row : 0u;
    }
    return rows;
}

// The same, for the edges that mark_edges_of_outsiders marked.
uint find_edges_from_outsiders() {
    uint rows = 0u;
    for (uint row = 0u; row < ROWS; row++) {
        rows |= (from_outside[(row * THREADS + GP_THREAD) / 32u] >> GP_THREAD % 32u & 1u) << row;
    }
    return rows;
}

// Each invocation goes straight to its next edge, so few wait while others search the sets.
void join_edges(Tile tile, uint rows) {
    for (; rows != 0u; rows &= rows - 1u) {
        uint edge = edge_of_row(gp_lowest_bit(rows));
        if (edge < tile.begin || edge >= tile.end) {
            continue;
        }
        uint target = edges(edge);
        if (target < vertex_count()) {
            join_sets(find_root(owner_of(edge, tile.first_owner, tile.owner_count)), target);
        } else {
            gp_raise(GP_FAULT_INDEX_RANGE);
        }
    }
}

void main() {
    uint begin = gp_group() * TILE, first_owner = tile_owners(gp_group());
    Tile tile = Tile(max(begin, offsets(0u)), min(begin + TILE, offsets(vertex_count())), first_owner,
                     tile_owners(gp_group() + 1u) - first_owner + 1u);
    if (SKIPS_THE_REST != 0u || tile.begin >= tile.end) {
        return;
    }
    uint to_outside = find_edges_to_outsiders(tile);
    mark_edges_of_outsiders(tile);
    join_edges(tile, to_outside | find_edges_from_outsiders());
}
