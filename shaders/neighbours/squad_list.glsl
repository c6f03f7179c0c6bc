// The best candidates so far, as a sorted list in a squad's registers. New ones wait in shared memory, and
// bitonic networks merge them into the list a batch at a time, much as in WarpSelect (Johnson, Douze and
// Jegou, 2017). An entry is a key and an index. Keys are signed here, so that -1 lies below them all.
#include "neighbours/squad.glsl"

@option LIST_ROWS // the list's entries in each lane: 4 to 16

#define GP_UNROLL_COUNT LIST_ROWS
#include "lib/unroll.glsl"

// Writes the statement out for each bit of a member's number, which NVIDIA runs 5% faster than a loop.
#define EACH_BIT(bit, s) GP_TIMES_4(bit, 0, if (bit < uint(SQUAD_BITS)) { s; })

// Puts two entries of one lane in order.
void order(inout ivec2 low, inout ivec2 high) {
    ivec2 was_low = low;
    if (high.x < low.x) {
        low.y = high.y;
        high.y = was_low.y;
    }
    low.x = min(low.x, high.x);
    high.x = max(was_low.x, high.x);
}

// One lane's half of ordering two lanes' entries. On a tie each keeps its own, so that none is lost.
ivec2 pick(ivec2 own, ivec2 other, bool lower) {
    int key = lower ? min(own.x, other.x) : max(own.x, other.x);
    return ivec2(key, key == own.x ? own.y : other.y);
}

// ---- A batch: four entries in each lane, of which member 0 gets the best. ----

// A larger batch needs fewer merges, but loses more than that by its registers and its older bound.
const uint BATCH_SIZE = 4u * SQUAD;
#define EACH_OF_BATCH(s) GP_TIMES_4(row, 0, s)

ivec2 batch[4];

// Sorts a lane's four entries if they are bitonic. Otherwise the middle two may still be out of order.
void order_own_four() {
    order(batch[0], batch[2]);
    order(batch[1], batch[3]);
    order(batch[0], batch[1]);
    order(batch[2], batch[3]);
}

void order_batch_across(uint step) {
    EACH_OF_BATCH(batch[row] = pick(batch[row], from_partner(batch[row], step), (member() & step) == 0u))
}

// Joins sorted runs of 2^bit lanes in pairs.
void join_runs(uint bit) {
    ivec2 mirrored[4];
    EACH_OF_BATCH(mirrored[row] = from_partner(batch[3u - row], (2u << bit) - 1u))
    EACH_OF_BATCH(batch[row] = pick(batch[row], mirrored[row], (member() & 1u << bit) == 0u))
    EACH_BIT(below, if (below < bit) order_batch_across(1u << (bit - 1u - below)))
    order_own_four();
}

void sort_batch() {
    order_own_four();
    order(batch[1], batch[2]);
    EACH_BIT(bit, join_runs(bit))
}

// ---- The list: worst first, and keys of -1 after the first k. A row has one place in each lane. ----

ivec2 list[LIST_ROWS];
uint blanks; // the places among the first k that hold no point yet

uint place_in_row(uint row) {
    return row * SQUAD + member();
}

// The same for every member.
uint worst_key() {
    return uint(from_partner(list[0], member()).x);
}

// A row past the end would hold keys of -1, which never move.
#define ORDER_ROWS(step)                                                                           \
    GP_UNROLL(row, if ((row & step) == 0u && row + step < uint(LIST_ROWS))                         \
                       order(list[(row + step) % uint(LIST_ROWS)], list[row]))

void order_list_across(uint step) {
    GP_UNROLL(row, list[row] = pick(list[row], from_partner(list[row], step), (member() & step) != 0u))
}

// Sorts a list whose keys first rise and then fall.
void sort_bitonic_list() {
    ORDER_ROWS(8u)
    ORDER_ROWS(4u)
    ORDER_ROWS(2u)
    ORDER_ROWS(1u)
    EACH_BIT(bit, order_list_across(SQUAD / 2u >> bit))
}

// ---- The waiting candidates: a stack for each squad, with room for a batch and two more rows. ----

shared ivec2 waiting[(BATCH_SIZE + 2u * SQUAD) * SQUADS];
uint waiting_count;

uint waiting_at(uint place) {
    return place * SQUADS + squad();
}

// The list starts as k blanks, whose key is the bound.
void clear_list(uint k, uint bound) {
    GP_UNROLL(row, list[row] = ivec2(place_in_row(row) < k ? int(bound) : -1, -1))
    blanks = k;
    waiting_count = 0u;
}

// Each member offers a candidate, which waits if its key is below the bound.
void offer(uint key, uint index, uint bound) {
    uint takers = squad_ballot(key < bound);
    uint place = waiting_count + gp_bit_count(takers & ((1u << member()) - 1u));
    if (key < bound) {
        waiting[waiting_at(place)] = ivec2(key, index);
    }
    waiting_count += gp_bit_count(takers);
}

bool lacks_room_for_two_offers() {
    return waiting_count > BATCH_SIZE;
}

// Whether the list has blanks, and enough candidates are waiting to fill them all.
bool could_fill_list() {
    return blanks - 1u < waiting_count;
}

// Merges the last batch of waiting candidates, or as many as there are. Sorted, they pass through their own
// places in the stack to get the list's layout. Each then replaces the entry at its place, if it is better:
// the best candidate meets the worst entry, so the best k survive, and the keys rise and then fall.
void merge_batch() {
    uint size = min(waiting_count, BATCH_SIZE);
    waiting_count -= size;
    uint by_rows = waiting_at(waiting_count + member());
    uint by_lanes = waiting_at(waiting_count + 4u * member());

    GP_BARRIER();
    EACH_OF_BATCH(batch[row] = waiting[by_rows + row * THREADS];
                  if (place_in_row(row) >= size) batch[row].x = 0x7FFFFFFF)
    sort_batch();
    GP_BARRIER();
    EACH_OF_BATCH(waiting[by_lanes + row * SQUADS] = batch[row])
    GP_BARRIER();
    EACH_OF_BATCH(list[row] = pick(list[row], waiting[by_rows + row * THREADS], true))
    GP_BARRIER();
    sort_bitonic_list();
    blanks -= min(blanks, size);
}
