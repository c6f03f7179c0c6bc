// Totals each segment that lies wholly in a tile of division.glsl. What comes before the tile's first
// boundary and after its last is left in `rims`, for join.comp.
//
// The items go to shared memory, under a pyramid in which each entry is the total of RUN entries
// below it. An invocation then totals any range from a few entries of each level. That takes less
// than half the instructions of a scan, which would also work out a value for every item.
#include "array/results.glsl"
#include "array/segments/division.glsl"
#include "array/segments/rims.glsl"

const uint N = uint(COMPONENTS);
const uint ROWS = (TILE * N + THREADS - 1u) / THREADS;
const uint RUN_BITS = 3u;
const uint RUN = 1u << RUN_BITS;
const uint TOP_LEVEL = 3u;

// A spare word after every 32 spreads strided reads over the banks.
#define padded(i) ((i) + (i) / 32u)

shared uint item_words[padded(ROWS * THREADS)];
shared gp_value pyramid[padded(TILE * N / (RUN - 1u) + 1u)];

span own;

void load_items() {
    uint last = (own.end_item - own.first_item) * N - 1u;
    uint words[ROWS];
    for (uint row = 0u; row < ROWS; row++) {
        uint i = min(row * THREADS + GP_THREAD, last);
        words[row] = values_word(own.first_item + i / N, i % N);
    }
    for (uint row = 0u; row < ROWS; row++) {
        item_words[padded(row * THREADS + GP_THREAD)] = words[row];
    }
}

gp_value item(uint i, uint component) {
    return op_item(item_words[padded(i * N + component)], own.first_item + i, 0u);
}

// `start` is where the level begins, in entries.
#define entry(start, i, component) pyramid[padded(((start) + (i)) * N + (component))]

uint level_size(uint level) {
    return TILE >> RUN_BITS * level;
}

// Ends with a barrier. Entries that reach past the tile's items hold junk, and are never read.
void build_pyramid() {
    for (uint e = GP_THREAD; e < level_size(1u) * N; e += THREADS) {
        gp_value sum = item(e / N * RUN, e % N);
        for (uint k = 1u; k < GP_ROLLED(RUN); k++) {
            sum = op_join(sum, item(e / N * RUN + k, e % N));
        }
        entry(0u, e / N, e % N) = sum;
    }
    GP_BARRIER();
    uint below = 0u;
    for (uint level = 2u; level <= GP_ROLLED(TOP_LEVEL); level++) {
        uint start = below + level_size(level - 1u);
        for (uint e = GP_THREAD; e < level_size(level) * N; e += THREADS) {
            gp_value sum = entry(below, e / N * RUN, e % N);
            for (uint k = 1u; k < GP_ROLLED(RUN); k++) {
                sum = op_join(sum, entry(below, e / N * RUN + k, e % N));
            }
            entry(start, e / N, e % N) = sum;
        }
        below = start;
        GP_BARRIER();
    }
}

// The part of a range that whole runs cover; if there is none, an empty one at its end.
uvec2 whole_runs(uvec2 range) {
    uvec2 whole = uvec2(range.x + RUN - 1u, range.y) & ~(RUN - 1u);
    return whole.x < whole.y ? whole : range.yy;
}

// The i-th of the range's entries that are outside its whole runs.
uint loose(uvec2 range, uvec2 whole, uint i) {
    return range.x + i < whole.x ? range.x + i : range.x + i + (whole.y - whole.x);
}

uint loose_count(uvec2 range, uvec2 whole) {
    return (range.y - range.x) - (whole.y - whole.x);
}

gp_value total_of(uint first_item, uint end_item, uint component) {
    uvec2 range = uvec2(first_item, end_item) - own.first_item;
    uvec2 whole = whole_runs(range);
    gp_value sum = GP_IDENTITY;
    for (uint i = 0u; i < loose_count(range, whole); i++) {
        sum = op_join(sum, item(loose(range, whole, i), component));
    }
    uint start = 0u;
    for (uint level = 1u; whole.x < whole.y; level++) {
        range = whole / RUN;
        whole = level < TOP_LEVEL ? whole_runs(range) : range.yy;
        for (uint i = 0u; i < loose_count(range, whole); i++) {
            sum = op_join(sum, entry(start, loose(range, whole, i), component));
        }
        start += level_size(level);
    }
    return sum;
}

// The boundaries cut the tile into one more part than there are of them.
void total_parts() {
    uint boundaries = own.end_boundary - own.first_boundary;
    for (uint e = GP_THREAD; e < (boundaries + 1u) * N; e += THREADS) {
        uint part = e / N;
        uint s = own.first_boundary + part;
        uint first = offsets(max(s, 1u) - 1u);
        uint end = offsets(min(s, segment_count()));
        gp_value total = total_of(part > 0u ? first : own.first_item,
                                  part < boundaries ? end : own.end_item, e % N);
        if (part > 0u && part < boundaries) {
            write_result(s - 1u, e % N, total);
        } else {
            GP_EACH_WORD(w) {
                rim_word(gp_group(), e % N, part < boundaries ? OPENING : CLOSING, w) = gp_word(total, w);
            }
        }
    }
}

void main() {
    own = span_of(gp_group());
    if (own.first_item < own.end_item) {
        load_items();
    }
    GP_BARRIER();
    build_pyramid();
    total_parts();
}
