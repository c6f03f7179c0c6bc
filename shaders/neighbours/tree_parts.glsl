// Where the query is shared, makes every later search start at this invocation's part of the point tree.
#define gpm_impl_STARTS_AGAIN (STRUCTURE != GP_POINT_TREE && work_budget == GP_NONE)
#include "geometry/heavy.glsl"
#include "neighbours/query.glsl"

#if SHARED

gpm_impl_cursor own_subtree;
#define gpm_impl_start(position) own_subtree

uint count_leaves() {
    return gp_ceil_div(gpm_point_count(), 1u << gpm_impl_leaf_shift());
}

// The upper boxes of a tree over a grid overlap, so a descent would often meet distant points first. This
// makes a search of the whole tree start in the tile that grid_tree_scatter.comp noted for the query. The
// sibling of each of the tile's ancestors is still to be visited.
void start_near_query() {
    uint leaf = round_word(0u, list_room + own_query) >> gpm_impl_leaf_shift();
    uint first = min(leaf, max(count_leaves(), 1u) - 1u) & (0u - tile_leaves);
    own_subtree = gpm_impl_cursor(first, tile_leaves, 0u, 0u);
    for (uint size = tile_leaves; size < count_leaves(); size *= 2u) {
        own_subtree.pending |= ((first ^ size) & (0u - size)) < count_leaves() ? size : 0u;
    }
}

// Descends until the subtree is this part's alone. The nearer of two wanted children gets the lower half of
// their parts. Returns the number of points in the subtree.
uint find_own_subtree(gpm_impl_search search) {
    uint leaf_count = count_leaves();
    gpm_impl_cursor cursor = gpm_impl_cursor(0u, search.ended ? 0u : leaf_count, 0u, 0u);
    uint parts = part_count;
    while (parts > 1u && cursor.size > 1u) {
        gpm_impl_descend(search, cursor, cursor.size);
        parts /= cursor.pending != 0u ? 2u : 1u;
        if (cursor.pending != 0u && (own_part & parts) != 0u) {
            gpm_impl_backtrack(cursor);
        }
        cursor.pending = 0u;
        cursor.size = min(cursor.size, leaf_count - cursor.first);
    }
    cursor.size = own_part % parts == 0u ? cursor.size : 0u;
    own_subtree = cursor;
    uint first = cursor.first << gpm_impl_leaf_shift();
    return min(cursor.size << gpm_impl_leaf_shift(), gpm_point_count() - first);
}

#else

#define find_own_subtree(search) gpm_point_count()

#endif
