// The k nearest for a large k, in one search. A team answers several queries, each with a squad of its
// lanes. The members of a squad all run the same cursor, and share out the points of each range. A whole
// team for one query would spend most of its time in that cursor.
#include "neighbours/squad_list.glsl"

// A squad tests a small subtree's points faster than it descends to the leaves. So this hook stops the
// tree's cursor there, and next_range widens the range of one point that the cursor then gives.
const uint WHOLE_LEAVES = max(SQUAD / 2u, 4u);
uint subtree_leaves;

bool takes_whole(uint leaves) {
    subtree_leaves = min(leaves, WHOLE_LEAVES);
    return leaves <= WHOLE_LEAVES;
}

#define gpm_impl_ONE_WILL_DO(search, first, size) takes_whole(size)
#define QUERY_PLACE (gp_group() * SQUADS + squad())
#include "neighbours/knn.glsl"

bool next_range(inout gpm_impl_search search, inout gpm_impl_cursor cursor) {
    bool found = gpm_impl_next_range(search, cursor, gpm_impl_NEAR_FIRST);
#if STRUCTURE == GP_POINT_TREE
    if (found) {
        uint end = min(search.slot + (subtree_leaves << gpm_impl_leaf_shift()), gpm_point_count());
        search.work += int(search.end - search.slot);
        gpm_impl_take(search, search.slot, end);
    }
#endif
    return found;
}

void test_point(gpm_impl_search search, gpm_impl_cursor cursor, uint slot, uvec4 record, uint skip) {
    vec3 point = uintBitsToFloat(record.xyz);
    uint key = gpm_impl_key(gpm_impl_delta(search, point));
    if (slot >= search.end) key = GP_NONE;
    if (record.w == skip) key = GP_NONE;
    if (!gpm_impl_belongs(search, cursor, point)) key = GP_NONE;
    offer(key, record.w, search.bound);
}

// Each member tests two of the range's next points. A squad whose range is used up offers nothing.
void test_next_points(inout gpm_impl_search search, gpm_impl_cursor cursor, uint skip) {
    uint slot = search.slot + member();
    uvec4 first = gpm_impl_record(min(slot, search.end));
    uvec4 second = gpm_impl_record(min(slot + SQUAD, search.end));
    test_point(search, cursor, slot, first, skip);
    test_point(search, cursor, slot + SQUAD, second, skip);
    search.slot = min(search.slot + 2u * SQUAD, search.end);
}

// No point can beat a list of zeros. Ending there keeps the search short among many duplicates.
void shrink_bound(inout gpm_impl_search search) {
    search.bound = worst_key();
    if (search.bound == 0u) {
        search.ended = true;
        search.slot = search.end;
    }
}

// The rank of a place after the first k wraps around. Testing the place itself would repeat the tests of
// clear_list, and let a compiler keep their results in registers throughout the search.
void write_row(uint number, uint row, ivec2 entry) {
    uint rank = wanted_k - 1u - place_in_row(row);
    if (rank < wanted_k) {
        out_indices(number * index_stride + rank) = uint(entry.y);
        out_keys(number * key_stride + rank) = entry.y == -1 ? gpm_impl_INFINITY_BITS : uint(entry.x);
    }
}

// A squad with no query, or a far one, must still vote. A negative radius makes its search find nothing.
void answer(uint item, uint work) {
    Query query = query_of(item);
    gpm_work_budget = work;
    bool has_query = QUERY_PLACE < gp_count();
    bool searches = has_query && !is_far(query.position);
    if (has_query && !searches && member() == 0u) {
        hand_on();
    }
    gpm_impl_search search = gpm_impl_begin(query.position, searches ? query_radius : -1.0);
    gpm_impl_cursor cursor = gpm_impl_start(search.position);
    clear_list(wanted_k, search.bound);

    bool goes_on = true;
    while (goes_on) {
        // Tests points until some squad needs a merge. The squads take their next ranges together, so that
        // the team runs the cursor's code once for them all.
        do {
            if (!any_in_team(search.slot < search.end)) {
                // Until the list is full the bound stays as it began, and the cursor could go very far.
                if (any_in_team(could_fill_list())) {
                    break;
                }
                goes_on = any_in_team(next_range(search, cursor));
                if (!goes_on) {
                    break;
                }
            }
            test_next_points(search, cursor, query.skip);
        } while (!any_in_team(lacks_room_for_two_offers()));

        if (any_in_team(waiting_count != 0u)) {
            merge_batch();
        }
        shrink_bound(search);
    }

    if (has_query) {
        GP_UNROLL(row, write_row(query.number, row, list[row]))
        if (member() == 0u) {
            end_part(search.ended);
        }
    }
}

void main() {
    if (gp_count() != 0u) {
        answer(query_at(min(QUERY_PLACE, gp_count() - 1u)), light_work());
    }
}
