// Orders the items that share a key of curve_keys.comp, as those of a tiny object in a vast scene do. Each
// run of equal keys is sorted by the items' own coordinates, which have lost nothing to rounding.
//
// Most scenes have no such runs, so this must be one dispatch. Like array/sort/small.comp, it counts: a
// group orders its tile, then counts how many of the runs' other items fall into each gap of the tile.
#include "geometry/float_code.glsl"
#include "geometry/places.glsl"
#include "geometry/sample.glsl"
#include "lib/group/scan.glsl"

@in wide keys // sorted
@in order     // the item in each slot
@out out_order

const uint SHORT = 8u;          // runs of under twice this many items do no harm, and stay as they are
const uint LONGEST = 1u << 16u; // counting is quadratic, so longer runs are sorted in pieces of this many
const uint PROBES = 16u;

// The slots that are sorted together. An item that stays in its slot is a run of its own.
struct Run {
    uint start;
    uint end;
};

shared bool has_ties;
shared Run first_run, last_run; // only these can reach beyond the tile
shared uint codes[3u * THREADS];
shared uint gaps[THREADS]; // gap i is just before place i of the ordered tile

uint tile_start, tile_end;

uvec3 code_of(uint slot) {
    return float_code(position_of(order(slot)));
}

uvec3 code_at(uint place) {
    return uvec3(codes[place], codes[THREADS + place], codes[2u * THREADS + place]);
}

void put_code(uint place, uvec3 code) {
    codes[place] = code.x;
    codes[THREADS + place] = code.y;
    codes[2u * THREADS + place] = code.z;
}

bool precedes(uvec3 code, uvec3 other, bool wins_ties) {
    bool less = code.z != other.z ? code.z < other.z : wins_ties;
    less = code.y != other.y ? code.y < other.y : less;
    return code.x != other.x ? code.x < other.x : less;
}

// How many slots next to `slot` have its key, in a direction of 1 or -1 with `room` slots.
uint count_equal(uint slot, uint direction, uint room) {
    uvec2 key = keys_pair(slot);
    uint found = 0u;
    while (found < room) {
        uint middle = room - (room - found) / 2u;
        bool same = keys_pair(slot + direction * middle) == key;
        found = same ? middle : found;
        room = same ? room : middle - 1u;
    }
    return found;
}

// No order can separate items that lie at one point, so a run is skipped if a sample of it does.
bool is_spread(Run run) {
    uvec3 first = position_of(order(run.start));
    for (uint i = 1u; i <= GP_ROLLED(PROBES); i++) {
        uint offset = sampled_item(i, run.end - run.start);
        if (position_of(order(run.start + offset)) != first) {
            return true;
        }
    }
    return false;
}

// All slots of a run give the same answer, whichever tiles they are in.
Run run_of(uint slot) {
    Run alone = Run(slot, slot + 1u);
    uint after = gp_count() - 1u - slot;
    uvec2 key = keys_pair(slot);
    uvec2 earlier = keys_pair(slot - min(slot, SHORT)), later = keys_pair(slot + min(after, SHORT));
    if ((slot < SHORT || earlier != key) && (after < SHORT || later != key)) {
        return alone;
    }
    uint start = slot - count_equal(slot, ~0u, slot) % LONGEST;
    Run run = Run(start, slot + 1u + count_equal(slot, 1u, min(after, LONGEST - 1u - (slot - start))));
    return run.end - run.start >= 2u * SHORT && is_spread(run) ? run : alone;
}

// The places in the tile that a run has.
Run within_tile(Run run) {
    return Run(max(run.start, tile_start) - tile_start, min(run.end, tile_end) - tile_start);
}

// Leaves `codes` in order within each run, and returns the place of this invocation's item among them.
uint order_tile(uint slot, Run run) {
    uvec3 code = code_of(slot);
    put_code(GP_THREAD, code);
    GP_BARRIER();
    Run own = gp_item() == slot ? within_tile(run) : Run(GP_THREAD, GP_THREAD);
    uint place = own.start;
    for (uint other = own.start; other < own.end; other++) {
        place += uint(precedes(code_at(other), code, other < GP_THREAD));
    }
    GP_BARRIER();
    put_code(place, code);
    GP_BARRIER();
    return place;
}

// Adds to `gaps` the slots from `start` to `end`, which belong to `run` and lie on one side of the tile.
void count_outsiders(Run run, uint start, uint end) {
    for (uint slot = start + GP_THREAD; slot < end; slot += THREADS) {
        uvec3 code = code_of(slot);
        Run range = within_tile(run);
        while (range.start < range.end) {
            uint middle = (range.start + range.end) / 2u;
            bool before = precedes(code, code_at(middle), slot < tile_start);
            range.start = before ? range.start : middle + 1u;
            range.end = before ? middle : range.end;
        }
        if (range.start < THREADS) {
            atomicAdd(gaps[range.start], 1u);
        }
    }
}

// The whole group must call this together.
uint sorted_slot(uint slot, Run run) {
    gaps[GP_THREAD] = 0u;
    if (GP_THREAD == 0u) {
        first_run = run;
    }
    if (GP_THREAD == THREADS - 1u) {
        last_run = run;
    }
    uint place = order_tile(slot, run);
    count_outsiders(first_run, first_run.start, tile_start);
    count_outsiders(last_run, tile_end, last_run.end);
    GP_BARRIER();
    uint total;
    uint in_gap = gaps[GP_THREAD];
    uint outsiders_before = gp_group_scan(in_gap, total) + in_gap;
    gaps[GP_THREAD] = outsiders_before;
    GP_BARRIER();
    return first_run.start + place + gaps[place];
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    tile_start = gp_group() * THREADS;
    tile_end = min(tile_start + THREADS, gp_count());
    if (GP_THREAD == 0u) {
        has_ties = false;
    }
    GP_BARRIER();
    uint slot = min(gp_item(), tile_end - 1u);
    uint item = order(slot);
    Run run = run_of(slot);
    if (run.end - run.start > 1u) {
        has_ties = true;
    }
    GP_BARRIER();
    if (has_ties) {
        slot = sorted_slot(slot, run);
    }
    if (gp_item() < tile_end) {
        out_order(slot) = item;
    }
}
