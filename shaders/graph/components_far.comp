// Joins the sampled edges that components_near.comp left. It also cuts the edges into tiles for
// components_rest.comp, and joins the first edge of each, so that a hub is sampled by its degree.
#include "graph/components_owner.glsl"
#include "graph/components_samples.glsl"
#include "graph/components_sets.glsl"

@out tile_owners // for each tile, and one past the last: the vertex that its first edge leaves
@option EDGE_TILE

void join_far_samples(uint vertex) {
    uvec2 samples = samples_of(vertex, list_of(vertex));
    bvec2 is_far = bvec2(!are_near(vertex, samples.x), !are_near(vertex, samples.y));
    if (any(is_far)) {
        uint root = join_sets(find_root(vertex), is_far.x ? samples.x : samples.y);
        if (all(is_far)) {
            join_sets(root, samples.y);
        }
    }
}

// The offsets may be broken.
void sample_tile(uint tile) {
    uint edge = tile * uint(EDGE_TILE);
    uint owner = owner_of(edge, 0u, gp_count());
    tile_owners(tile) = owner;
    uvec2 list = list_of(owner);
    join_sets(find_root(owner), edge >= list.x ? target_of(owner, list, edge - list.x) : owner);
}

void main() {
    join_far_samples(gp_item());
    uint tiles = gp_count() > 0u ? gp_ceil_div(edge_count(), uint(EDGE_TILE)) + 1u : 0u;
    for (uint tile = gp_item(); tile < tiles; tile += gp_group_count() * THREADS) {
        sample_tile(tile);
    }
}
