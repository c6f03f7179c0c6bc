// Copies the grid's records, and the list of heavy queries, into the order of their buckets. It is stable, so
// the tree depends only on the grid.
#include "lib/group/scan.glsl"
#include "neighbours/grid_tree.glsl"

@in wide records
@out wide out_records
@param bool holds_slots  // a record gets its slot in the grid, in place of its index
@param count point_count
@param count query_count // 0 if there are no buckets, and the records keep their order

const uint RUN = 64u; // the invocations that take their places at once

shared uint next_places[BUCKETS]; // where the chunk's next item of each bucket goes
shared uint row_buckets[THREADS];

// An invocation takes four buckets at a time.
void find_first_places(uint set, uint own_chunk) {
    uint start = 0u;
    for (uint first = 0u; first < GP_ROLLED(uint(BUCKETS)); first += 4u * THREADS) {
        uint bucket = first + 4u * GP_THREAD;
        uvec4 in_all = uvec4(0u), in_earlier = uvec4(0u);
        for (uint chunk = 0u; chunk < set_groups; chunk++) {
            uvec4 counts = tally_quad((counts_at(set, chunk) + bucket) / 4u);
            in_all += counts;
            in_earlier += counts * uint(chunk < own_chunk);
        }
        uint total;
        uint place = start + gp_group_scan(in_all.x + in_all.y + in_all.z + in_all.w, total);
        start += total;
        for (uint i = 0u; i < 4u; i++) {
            next_places[bucket + i] = place + in_earlier[i];
            place += in_all[i];
        }
    }
}

// The whole group must call it together. Invocations without an item come last, so no other sees them.
uint take_place(uint bucket) {
    row_buckets[GP_THREAD] = bucket;
    GP_BARRIER();
    uint place = 0u;
    for (uint i = 0u; i < GP_ROLLED(RUN); i++) {
        place += uint(row_buckets[GP_THREAD / RUN * RUN + i] == bucket && i < GP_THREAD % RUN);
    }
    for (uint run = 0u; run < GP_ROLLED(THREADS / RUN); run++) {
        if (run == GP_THREAD / RUN) {
            place += next_places[bucket];
        }
        GP_BARRIER();
        if (run == GP_THREAD / RUN) {
            atomicAdd(next_places[bucket], 1u);
        }
        GP_BARRIER();
    }
    return place;
}

// Notes the middle slot of each query's bucket. `next_places` must be those of the points' middle chunk.
void note_near_slots(uvec2 items) {
    GP_BARRIER();
    for (uint i = items.x + GP_THREAD; i < items.y; i += THREADS) {
        uint at = bucket_at(QUERIES, i);
        heavy_list(query_count_max + tally(at + 1u)) = next_places[tally(at)];
    }
    GP_BARRIER();
}

void main() {
    uint set = gp_group() / set_groups, chunk = gp_group() % set_groups;
    uvec2 items = items_of(chunk, set == POINTS ? point_count() : query_count());
    bool sorts = query_count() != 0u && items.x < items.y;
    if (sorts && set == QUERIES) {
        find_first_places(POINTS, set_groups / 2u);
        note_near_slots(items);
    }
    if (sorts) {
        find_first_places(set, chunk);
    }
    for (uint first = items.x; first < items.y; first += THREADS) {
        uint i = min(first + GP_THREAD, items.y - 1u);
        uint place = i;
        if (sorts) {
            place = take_place(tally(bucket_at(set, i)));
        }
        if (first + GP_THREAD < items.y && set == POINTS) {
            uvec4 record = records_quad(i);
            out_records_set_quad(place, uvec4(record.xyz, holds_slots ? i : record.w));
        } else if (first + GP_THREAD < items.y) {
            heavy_list(place) = tally(bucket_at(set, i) + 1u);
        }
    }
}
