// Tries a plan of one depth: maps the keys to buckets, counts them, and so proves whether every bucket fits
// a tile of the finish. It does nothing if a shallower plan has held.
//
// Every group makes the same map from the same samples, which costs less than a dispatch for it would. The
// samples only say what is likely; the proof is the count of all keys. A shallow plan has a counter for each
// bucket. In a deep one many buckets share a counter, and none has more keys than that shows.
//
// On the tuned path, the last plan also prepares for passes without buckets. If the samples rule buckets out,
// it counts all the keys' digits. Otherwise it counts only the first digit, so that the first pass can start
// whatever the verdict is. If that is a failure, buckets_pack.comp counts the others beside that pass.
#define KEY_READS_AT_ONCE (4 * KEY_WORDS) // a processor runs only one group, so it has the registers
#include "array/each_key.glsl"
#include "array/sort/bucket_map.glsl"
#include "array/sort/digit_counts.glsl"
#include "array/sort/samples.glsl"
#include "lib/group/scan.glsl"

@in wide quads keys
@option DEPTH, COUNTER_WORDS // a word holds two counters of 16 bits
@param zeroed counters
@param uint room    // the keys in a tile of the finish
@param uint too_few // up to this many keys get no plan; at least SORT_SAMPLES

const uint WORDS = uint(COUNTER_WORDS);
const uint OWN_WORDS = WORDS / THREADS;
const uint BINS = uint(DEPTH) * DIGITS;
const bool IS_DEEP = uint(DEPTH) == SORT_DEEP;

// How much of the positions' whole range is used, in 65,536ths. Four of those are a shallow bucket.
const uint FULL_LENGTH = IS_DEEP ? 65536u : 8u * WORDS;

shared uint own_counters[WORDS];
shared uint bins[BINS]; // the samples in each cell, and later the keys with each digit of a bucket
shared bool is_uneven;
shared uint meetings;

bucket_map map;
uint counts_seen = 0u; // all ORed together

void give_verdict(bool fits) {
    atomicMax(gp_zeroed(plan_words + PLAN_VERDICT), 2u * uint(DEPTH) + uint(!fits));
}

// Returns the word of counters as it was before. Neighbouring buckets never share a counter.
uint add_to_bucket(uint bucket, uint keys_more) {
    uint counter = IS_DEEP ? (bucket + (bucket >> 14) * 0x9E3779B9u) % (2u * WORDS) : bucket;
    return atomicAdd(own_counters[counter / 2u], keys_more << counter % 2u * 16u);
}

// Counts the samples in each cell, and returns whether equal buckets would nearly fill a tile somewhere.
// Even keys put 64 samples in eight cells, and by chance up to 96, or up to 28 in one cell.
bool samples_are_uneven() {
    for (uint i = 0u; i < OWN_SAMPLES; i++) {
        atomicAdd(bins[position_in(map.range, samples[i]) >> 24], 1u);
    }
    GP_BARRIER();
    if (GP_THREAD < 256u) {
        uint in_eight = 0u;
        for (uint i = 0u; i < 8u; i++) {
            in_eight += bins[GP_THREAD + i];
        }
        in_eight = max(in_eight, 8u * max(bins[GP_THREAD], 16u) - 128u);
        uint in_a_bucket = in_eight * sample_gap() / (WORDS / 16u);
        if ((in_eight > 96u && in_a_bucket > room / 2u) || IS_DEEP || GP_TEST_FALLBACKS != 0) {
            is_uneven = true;
        }
    }
    GP_BARRIER();
    return is_uneven;
}

// Stretches each cell by its samples, and by two more for the keys that they missed. Dense keys may reach
// into a cell from a neighbour, so it gets as much as they do. Deep plans can spare less for that.
void make_cells() {
    uint cell = GP_THREAD % 256u;
    uint beside = max(bins[max(cell, 1u) - 1u], bins[cell + 1u]);
    uint weight = 2u + max(bins[cell], IS_DEEP ? beside / 2u : beside);
    uint total;
    uint before = gp_group_scan(GP_THREAD == cell ? weight : 0u, total);
#if MAY_USE_CELLS
    if (GP_THREAD == cell) {
        uint first = before * FULL_LENGTH / total;
        plan[PLAN_CELLS + cell] = first << 16 | (before + weight) * FULL_LENGTH / total - first;
    }
#endif
    GP_BARRIER();
}

// Shortens the positions' range until a whole number of even buckets nearly fills a tile. A bucket that
// has a tile to itself must leave more room, since it cannot do without.
uint even_factor() {
    uint tiles = gp_count() / (room - room / 10u) + 1u;
    uint buckets = max(2u * WORDS / tiles * tiles, min(tiles + tiles / 8u, 2u * WORDS));
    uint high, low;
    umulExtended(map.range.factor, buckets << 17, high, low);
    return high << 1 | low >> 31;
}

// Whether the samples foretell counters that are too full. Two samples meet in a counter with a chance
// that is the share of the keys in a typical key's counter.
bool samples_are_crowded() {
    uint buckets[OWN_SAMPLES];
    for (uint i = 0u; i < OWN_SAMPLES; i++) {
        buckets[i] = bucket_of(map, samples[i]);
        uint both = add_to_bucket(buckets[i], 1u);
        if (both != 0u) {
            atomicAdd(meetings, (both & 0xFFFFu) + (both >> 16));
        }
    }
    GP_BARRIER();
    for (uint i = 0u; i < OWN_SAMPLES; i++) {
        add_to_bucket(buckets[i], GP_NONE); // takes the sample out again
    }
    if (GP_TEST_FALLBACKS != 0) {
        return KEY_WORDS == 2 && !IS_DEEP;
    }
    return meetings > room * SORT_SAMPLES / sample_gap();
}

void make_map() {
    take_samples();
    for (uint bin = GP_THREAD; bin < BINS; bin += THREADS) {
        bins[bin] = 0u;
    }
    for (uint i = 0u; i < OWN_WORDS; i++) {
        own_counters[i * THREADS + GP_THREAD] = 0u;
    }
    is_uneven = false;
    meetings = 0u;
    GP_BARRIER();
    settle_samples();
    map = bucket_map(uint(DEPTH), false, sampled_range());
    map.uses_cells = MAY_USE_CELLS != 0 && samples_are_uneven();
    if (map.uses_cells) {
        make_cells();
    } else {
        map.range.factor = even_factor();
    }
    if (GP_THREAD < 256u) {
        bins[GP_THREAD] = 0u;
    }
}

void publish_map() {
#if MAY_USE_CELLS
    if (GP_THREAD < 256u && map.uses_cells) {
        gp_zeroed(plan_words + PLAN_CELLS + GP_THREAD) = plan[PLAN_CELLS + GP_THREAD];
    }
#endif
    if (GP_THREAD == 0u) {
        gp_zeroed(plan_words + PLAN_USES_CELLS) = uint(map.uses_cells);
        gp_zeroed(plan_words + PLAN_SHIFT) = map.range.shift;
        gp_zeroed(plan_words + PLAN_FACTOR) = map.range.factor;
        for (uint w = 0u; w < 2u; w++) {
            gp_zeroed(plan_words + PLAN_LEAST + w) = uvec2(map.range.least)[w];
            gp_zeroed(plan_words + PLAN_WIDTH + w) = uvec2(map.range.width)[w];
        }
        give_verdict(true);
    }
}

// Atomics on one word queue up, so an invocation adds a run of keys of one bucket all at once.
uint run_bucket = 0u, run_length = 0u;

void end_run() {
    counts_seen |= add_to_bucket(run_bucket, run_length);
    run_length = 0u;
}

void visit_key(key_t key, uint index) {
    count_digits(key_rank(key), 0u, map.depth == 0u ? uint(PASSES) : 1u);
    if (map.depth == 0u) {
        return;
    }
    uint bucket = bucket_of(map, key_rank(key));
    if (bucket != run_bucket) {
        end_run();
    }
    run_bucket = bucket;
    run_length++;
    for (uint digit = 0u; IS_DEEP && digit < SORT_DEEP; digit++) {
        atomicAdd(bins[digit * DIGITS + (bucket >> DIGIT_BITS * digit) % DIGITS], 1u);
    }
}

// Each call of this gets its own copy of the loop, which does not test for cells at each key.
void count_keys(bool uses_cells) {
    map.depth = uint(DEPTH);
    map.uses_cells = uses_cells;
    visit_own_share();
    end_run();
}

// In a shallow plan, the counters give the counts of both digits. A row of 64 words has one high digit. An
// invocation totals a column, and then a part of a row, which it starts where its neighbours do not.
void count_digits_by_counters() {
    uvec2 in_column = uvec2(0u);
    uint in_row = 0u;
    for (uint i = 0u; i < OWN_WORDS; i++) {
        uint both = own_counters[i * THREADS + GP_THREAD];
        in_column += uvec2(both & 0xFFFFu, both >> 16);
        both = own_counters[GP_THREAD * OWN_WORDS + (i + GP_THREAD * OWN_WORDS / 32u) % OWN_WORDS];
        in_row += (both & 0xFFFFu) + (both >> 16);
    }
    atomicAdd(bins[GP_THREAD % 64u * 2u], in_column.x);
    atomicAdd(bins[GP_THREAD % 64u * 2u + 1u], in_column.y);
    atomicAdd(bins[DIGITS + GP_THREAD * OWN_WORDS / 64u], in_row);
    GP_BARRIER();
}

// Adds the group's counts to those of all groups. The last group to add to a counter sees its total. A
// counter that overflows was seen to be too full before, in a group or here.
void add_up_counts() {
    uint before[OWN_WORDS];
    for (uint i = 0u; i < OWN_WORDS; i++) {
        uint word = i * THREADS + GP_THREAD;
        before[i] = atomicAdd(gp_zeroed(counters + word), own_counters[word]);
    }
    if (!IS_DEEP) {
        count_digits_by_counters();
    }
    for (uint bin = GP_THREAD; bin < BINS; bin += THREADS) {
        if (bins[bin] != 0u) {
            atomicAdd(gp_zeroed(plan_words + PLAN_DIGIT_COUNTS(uint(DEPTH)) + bin), bins[bin]);
        }
    }
    uint fullest = 0u;
    for (uint i = 0u; i < OWN_WORDS; i++) {
        uint own = own_counters[i * THREADS + GP_THREAD];
        fullest = max(fullest, max((before[i] & 0xFFFFu) + (own & 0xFFFFu), (before[i] >> 16) + (own >> 16)));
    }
    if (fullest > room || (counts_seen & 0x80008000u) != 0u) {
        give_verdict(false);
    }
}

void count_buckets() {
    if (gp_group() == 0u) {
        publish_map();
    }
    if (map.uses_cells) {
        count_keys(true);
    } else {
        count_keys(false);
    }
    GP_BARRIER();
    add_up_counts();
}

void count_only_digits() {
    map.depth = 0u;
    GP_BARRIER();
    visit_own_share();
    GP_BARRIER();
}

void main() {
    if (gp_count() == 0u || (IS_DEEP && gp_zeroed(plan_words + PLAN_VERDICT) == 2u * SORT_SHALLOW)) {
        return;
    }
    clear_digit_counts();
    bool is_promising = gp_count() > too_few;
    if (is_promising) {
        make_map();
        is_promising = !samples_are_crowded();
    }
    if (is_promising) {
        count_buckets();
    } else if (PASSES != 0) {
        count_only_digits();
    }
    add_to_histogram();
    clear_tile_state();
}
