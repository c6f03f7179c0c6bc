// Copies the grid's records into the order of their buckets. It is stable, so the tree depends only on them.
#include "lib/group/scan.glsl"
#include "neighbours/grid_tree.glsl"

@in wide records
@in buckets, counts // from grid_tree_count.comp
@out wide out_records
@option BUCKETS
@param count point_count
@param count sorted_count // 0 if there are no buckets, and the records keep their order

shared uint next_places[BUCKETS]; // where this group's next point of each bucket goes
shared uint row_buckets[THREADS];

void find_first_places() {
    uint start = 0u;
    for (uint first = 0u; first < GP_ROLLED(uint(BUCKETS)); first += THREADS) {
        uint bucket = first + GP_THREAD;
        uint in_all = 0u, in_earlier = 0u;
        for (uint group = 0u; group < gp_group_count(); group++) {
            uint count = counts(group * uint(BUCKETS) + bucket);
            in_all += count;
            in_earlier += group < gp_group() ? count : 0u;
        }
        uint total;
        next_places[bucket] = start + gp_group_scan(in_all, total) + in_earlier;
        start += total;
    }
}

// The whole group must call it together. Invocations without a point come last, so no other sees them.
uint take_place(uint bucket) {
    row_buckets[GP_THREAD] = bucket;
    GP_BARRIER();
    uint place = next_places[bucket];
    for (uint other = 0u; other < GP_ROLLED(THREADS); other++) {
        place += uint(row_buckets[other] == bucket && other < GP_THREAD);
    }
    GP_BARRIER();
    atomicAdd(next_places[bucket], 1u);
    return place;
}

void main() {
    bool sorts = sorted_count() != 0u;
    if (sorts) {
        find_first_places();
    }
    uvec2 slots = own_slots(point_count());
    for (uint first = slots.x; first < slots.y; first += THREADS) {
        uint slot = min(first + GP_THREAD, slots.y - 1u);
        uvec4 record = records_quad(slot);
        uint place = slot;
        if (sorts) {
            place = take_place(buckets(slot));
        }
        if (first + GP_THREAD < slots.y) {
            out_records_set_quad(place, record);
        }
    }
}
