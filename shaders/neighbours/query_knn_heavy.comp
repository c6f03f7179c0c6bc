// The k nearest of heavy queries. Each part finds the nearest in its own subtree, and they merge their lists.

// A part offers its next key and its own number, and the least pair wins.
#define GP_VALUE_WORDS 2
#define GP_IDENTITY uvec2(GP_NONE)
#define GP_COMBINE(a, b) (a.x < b.x || (a.x == b.x && a.y < b.y) ? a : b)

#include "neighbours/knn_list.glsl"

void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = work;
    gpm_impl_rounds rounds = gpm_impl_begin_rounds(query.position, query_radius, query.skip);
    find_own_subtree(rounds.start);
    if (tile_leaves != 0u && own_round == 0u && part_count == 1u) {
        start_near_query();
    }
    uint left = 0u; // the entries of this part's list that are not written yet
    for (uint rank = 0u; rank < wanted_k; rank++) {
        if (left == 0u) {
            left = min(wanted_k - rank, uint(gpm_impl_ROOM));
            gpm_impl_next_round(rounds, left);
        }
        uint key = gpm_impl_RANKED_INDEX(0u) != gpm_NONE ? gpm_impl_RANKED_KEY(0u) : GP_NONE;
        if (join_in_group(uvec2(key, own_part)).y == own_part && !is_idle) {
            out_indices(query.number * index_stride + rank) = gpm_impl_RANKED_INDEX(0u);
            out_keys(query.number * key_stride + rank) = gpm_impl_RANKED_KEY(0u);
            gpm_impl_drop_last();
            left--;
        }
    }
    end_part(rounds.complete);
}

void main() {
    answer_queries();
}
