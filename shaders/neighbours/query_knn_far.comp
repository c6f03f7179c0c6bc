// The k nearest for the queries that query_knn.comp listed as far. If there are few, several invocations
// share each query. Each finds the nearest points in its own rows of cells, and they merge their lists.

// This keeps query.glsl from including the grid's usual cursor.
#define OWN_CURSOR
#include "neighbours/query.glsl"

#include "neighbours/far_cursor.glsl"

#include "neighbours/knn.glsl"

shared uint heads[THREADS]; // each invocation's next key, or GP_NONE

const uint MOST_SIDE = 8u;
const uint MOST_SHARERS = 1u << 18; // sharing adds work, and this many invocations fill a GPU
const uint SHARERS_STEP = 256u;

// The widest square of invocations that every listed query can have. It affects which of tied points
// wins, so it must not depend on the size of a group.
int choose_side(uint listed) {
    uint available = min(gp_ceil_div(gp_count(), SHARERS_STEP), MOST_SHARERS / SHARERS_STEP) * SHARERS_STEP;
    uint side = MOST_SIDE;
    while (side > 1u && listed > available / (side * side)) {
        side /= 2u;
    }
    return int(side);
}

// Whether this invocation holds the query's next nearest point. On a tie, the lowest invocation does.
bool has_nearest(uint key) {
    GP_BARRIER();
    heads[GP_THREAD] = key;
    GP_BARRIER();
    bool nearest = true;
    for (int other = 0; other < far_side * far_side; other++) {
        uint its_key = heads[int(GP_THREAD) - far_share + other];
        nearest = nearest && (key < its_key || (key == its_key && far_share <= other));
    }
    return nearest;
}

void write_nearest(uint number, uint rank) {
    out_indices(number * index_stride + rank) = gpm_impl_RANKED_INDEX(0u);
    out_keys(number * key_stride + rank) = gpm_impl_RANKED_KEY(0u);
}

// The whole group must call it together.
void answer(Query query, bool has_query) {
    gpm_impl_rounds rounds =
        gpm_impl_begin_rounds(query.position, query_radius, query.skip);
    rounds.start.ended = rounds.start.ended || !has_query;
    uint left = 0u; // the entries of this invocation's list that are not written yet
    for (uint rank = 0u; rank < wanted_k; rank++) {
        if (left == 0u) {
            left = min(wanted_k - rank, uint(gpm_impl_ROOM));
            gpm_impl_next_round(rounds, left);
        }
        bool found = gpm_impl_RANKED_INDEX(0u) != gpm_NONE;
        if (has_nearest(found ? gpm_impl_RANKED_KEY(0u) : GP_NONE) && has_query) {
            write_nearest(query.number, rank);
            gpm_impl_drop_last();
            left--;
        }
    }
    end_query(rounds.complete);
}

void main() {
    uint listed = gp_zeroed(far_count);
    far_side = choose_side(listed);
    uint sharers = uint(far_side * far_side);
    far_share = int(GP_THREAD % sharers);
    uint step = THREADS / sharers;
    for (uint first = gp_group() * step; first < listed; first += gp_group_count() * step) {
        uint own = first + GP_THREAD / sharers;
        answer(query_of(far_queries(min(own, listed - 1u))), own < listed);
    }
}
