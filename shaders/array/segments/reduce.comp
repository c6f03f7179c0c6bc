// Totals each segment that lies wholly in a tile of division.glsl. What comes before the tile's first
// boundary and after its last is left in `rim_totals`, for join.comp.
//
// The items go to shared memory, under a pyramid in which each entry is the total of RUN entries
// below it. An invocation then totals any range from a few entries of each level. That takes less
// than half the instructions of a scan, which would also work out a value for every item.
#include "array/results.glsl"
#include "array/segments/division.glsl"
#include "array/segments/rims.glsl"
#include "lib/group/scan.glsl"

@in values
@out rim_totals
@option COMPONENTS

const uint N = uint(COMPONENTS);
const uint ROWS = (TILE * N + THREADS - 1u) / THREADS;
const uint RUN_BITS = 3u;
const uint RUN = 1u << RUN_BITS;
const uint FEW_BOUNDARIES = 2u;
const uint BATCH = 4u; // entries whose reads are in flight together

// A spare word after every 32 spreads strided reads over the banks.
#define padded(i) ((i) + (i) / 32u)

shared uint numbers[padded(ROWS * THREADS)];
shared gp_value pyramid[padded(TILE * N / (RUN - 1u) + 1u)];

span own;

uint words[ROWS];

void read_words() {
    uint last = (own.end_item - own.first_item) * N - 1u;
    for (uint row = 0u; row < ROWS; row++) {
        uint i = min(row * THREADS + GP_THREAD, last);
        words[row] = values_word(own.first_item + i / N, i % N);
    }
}

void share_words() {
    for (uint row = 0u; row < ROWS; row++) {
        numbers[padded(row * THREADS) + padded(GP_THREAD)] = op_load(words[row]);
    }
}

gp_value item(uint i, uint component) {
    return op_value(numbers[padded(i * N + component)], own.first_item + i, 0u);
}

// item(first + k). With one component, no spare word falls within a run, so the address is simpler.
gp_value item_of_run(uint first, uint k, uint component) {
    return N == 1u ? op_value(numbers[padded(first) + k], own.first_item + first + k, 0u)
                   : item(first + k, component);
}

// Entry i of the pyramid's level that begins at entry `start`.
#define entry(start, i, component) pyramid[padded(((start) + (i)) * N + (component))]

uint level_size(uint level) {
    return TILE >> RUN_BITS * level;
}

// Ends with a barrier. Entries that reach past the tile's items hold junk, and are never read.
void build_pyramid() {
    for (uint e = GP_THREAD; e < level_size(1u) * N; e += THREADS) {
        gp_value sum = item_of_run(e / N * RUN, 0u, e % N);
        for (uint k = 1u; k < GP_ROLLED(RUN); k++) {
            sum = op_follow(sum, item_of_run(e / N * RUN, k, e % N));
        }
        entry(0u, e / N, e % N) = sum;
    }
    GP_BARRIER();
    for (uint e = GP_THREAD; e < level_size(2u) * N; e += THREADS) {
        gp_value sum = entry(0u, e / N * RUN, e % N);
        for (uint k = 1u; k < GP_ROLLED(RUN); k++) {
            sum = op_follow(sum, entry(0u, e / N * RUN + k, e % N));
        }
        entry(level_size(1u), e / N, e % N) = sum;
    }
    GP_BARRIER();
}

// The part of a range that whole runs cover; if there is none, an empty one at its end.
uvec2 whole_runs(uvec2 range) {
    uvec2 whole = uvec2(range.x + RUN - 1u, range.y) & ~(RUN - 1u);
    return whole.x < whole.y ? whole : range.yy;
}

// Adds the range's entries that are outside its whole runs to `sum`. `read` is an expression of i.
// Reads past the end repeat the last entry. A minimum or maximum is unharmed, but a sum must mask them.
#define ADD_LOOSE(read, join)                                                                      \
    uint skipped = whole.y - whole.x;                                                              \
    for (uint next = range.x; next + skipped < range.y; next += BATCH) {                           \
        for (uint k = 0u; k < BATCH; k++) {                                                        \
            uint place = next + k < whole.x ? next + k : next + k + skipped;                       \
            uint i = min(place, range.y - 1u);                                                     \
            gp_value more = read;                                                                  \
            sum = OP != GPUPRIM_SUM || place == i ? join(sum, more) : sum;                         \
        }                                                                                          \
    }

// Totals a range of the tile's items: at each level, the entries that the level above does not cover.
gp_value total_of(uvec2 range, uint component) {
    uvec2 whole = whole_runs(range);
    gp_value sum = INDEXED != 0 && range.x < range.y ? item(range.x, component) : GP_IDENTITY;
    ADD_LOOSE(item(i, component), op_follow)
    uint start = 0u;
    for (uint level = 1u; whole.x < whole.y; level++) {
        range = whole / RUN;
        whole = level < 2u ? whole_runs(range) : range.yy; // the second level is the top
        ADD_LOOSE(entry(start, i, component), op_join)
        start += level_size(level);
    }
    return sum;
}

// A tile's n boundaries cut it into n + 1 parts. Returns the offsets of the segment that a part belongs
// to, which may reach outside the tile.
uvec2 read_part(uint part) {
    uint s = min(own.first_boundary + part, segment_count() + 1u);
    return uvec2(offsets(max(s, 1u) - 1u), offsets(min(s, segment_count())));
}

bool is_last(uint part) {
    return own.first_boundary + part == own.end_boundary;
}

// Clips read_part's offsets to the tile, and counts them from the tile's first item.
uvec2 range_of(uint part, uvec2 ends) {
    return uvec2(part == 0u ? own.first_item : ends.x, is_last(part) ? own.end_item : ends.y) -
           own.first_item;
}

// A part between two boundaries is a whole segment. The first and last parts are the tile's rims.
void write_part(uint part, uint component, gp_value total) {
    if (part > 0u && !is_last(part)) {
        write_result(own.first_boundary + part - 1u, component, total);
    } else {
        GP_EACH_WORD(w) {
            rim_word(gp_group(), component, is_last(part) ? CLOSING : OPENING, w) = gp_word(total, w);
        }
    }
}

// For a tile with no boundary, which is all one part.
void total_whole_tile() {
    uint first = own.first_item + GP_THREAD;
    gp_value sum = op_item(values(first), first, 0u);
    for (uint row = 1u; row < ROWS; row++) {
        sum = op_follow(sum, op_item(values(first + row * THREADS), first + row * THREADS, 0u));
    }
    sum = gp_group_reduce(sum);
    if (GP_THREAD == 0u) {
        write_part(0u, 0u, sum);
    }
}

// Few parts need no pyramid: the whole group totals each in turn.
void total_few_parts() {
    uvec2 range = uvec2(0u);
    for (uint part = 0u; part <= own.end_boundary - own.first_boundary; part++) {
        range = uvec2(range.y, own.end_item - own.first_item);
        if (!is_last(part)) {
            range.y = offsets(own.first_boundary + part) - own.first_item;
        }
        gp_value sum = GP_IDENTITY;
        for (uint row = 0u; row < ROWS; row++) {
            uint i = row * THREADS + GP_THREAD;
            if (i - range.x < range.y - range.x) {
                sum = op_join(sum, op_item(words[row], own.first_item + i, 0u));
            }
        }
        sum = gp_group_reduce(sum);
        if (GP_THREAD == 0u) {
            write_part(part, 0u, sum);
        }
    }
}

// The last loop reads each part's offsets one iteration early, to hide the latency.
void main() {
    own = span_of(gp_group());
#if COMPONENTS == 1
    if (own.end_item - own.first_item == TILE) {
        total_whole_tile();
        return;
    }
#endif
    if (own.first_item < own.end_item) {
        read_words();
    }
#if COMPONENTS == 1
    if (own.end_boundary - own.first_boundary <= FEW_BOUNDARIES) {
        total_few_parts();
        return;
    }
#endif
    uvec2 ends = read_part(GP_THREAD / N);
    share_words();
    GP_BARRIER();
    build_pyramid();
    for (uint e = GP_THREAD; e / N <= own.end_boundary - own.first_boundary; e += THREADS) {
        uvec2 next_ends = read_part((e + THREADS) / N);
        write_part(e / N, e % N, total_of(range_of(e / N, ends), e % N));
        ends = next_ends;
    }
}
