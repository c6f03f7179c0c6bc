// If any query is heavy, starts a point tree over the grid's points: gives the points and those queries
// their buckets, and counts them.
//
// Every group first builds the same kd-tree over a sample. A bucket is a cell within a leaf of that tree, so
// buckets are about equally full, and neighbouring ones are close in space.
#include "neighbours/query.glsl"
#include "geometry/sample.glsl"
#define GP_UNROLL_COUNT 8
#include "lib/unroll.glsl"
#include "neighbours/grid_tree.glsl"
#include "neighbours/point_tree.glsl"

@out out_header, out_boxes         // the tree's header, and its upper boxes, which start empty
@param zeroed heavy_count
@param uint point_latch            // gets the number of points, or 0 if no tree is needed
@param uint query_latch            // gets the number of heavy queries, or 0 if the grid's order will do
@param uint most_unsorted          // the most heavy queries for which that order will do
@param uint box_count
@param uint table_quad, leaf_shift // header words: see modules/neighbours/points.h

const uint SAMPLES = 1024u;
const uint LEAVES = 128u;
const uint OWN_SAMPLES = SAMPLES / THREADS;

shared uint heavy_queries;
shared uint words[BUCKETS];     // the samples' keys, and later the counts
shared uint boxes[6u * LEAVES]; // a Box for each node of one level, and in the end for each leaf
shared uvec2 splits[LEAVES];    // node i's axis and ordered coordinate; its children are 2i and 2i + 1

uvec3 samples[OWN_SAMPLES];
uint places[OWN_SAMPLES]; // a node has an aligned run of places

#define EACH_SAMPLE(i) for (uint i = 0u; i < OWN_SAMPLES; i++)

#define box_word(node, w) boxes[6u * (node) + (w)]

// Atomics on one word are slow, so a node's box is that of 16 of its samples at most.
void find_boxes(uint run) {
    for (uint i = GP_THREAD; i < 6u * LEAVES; i += THREADS) {
        boxes[i] = 0u;
    }
    GP_BARRIER();
    EACH_SAMPLE(i) {
        for (uint axis = 0u; axis < 3u && places[i] % max(run / 16u, 1u) == 0u; axis++) {
            atomicMax(box_word(places[i] / run, axis), ~along(samples[i], axis));
            atomicMax(box_word(places[i] / run, 3u + axis), along(samples[i], axis));
        }
    }
    GP_BARRIER();
}

// Sorts each run along its widest axis, by counting, and notes its median. Places make the keys unique.
void split_runs(uint run) {
    uint keys[OWN_SAMPLES];
    EACH_SAMPLE(i) {
        Box box = LOAD_BOX(box_word, places[i] / run);
        vec3 inside = from_ordered(clamp(samples[i], ~box.not_low, box.high));
        keys[i] = split_key(box, floatBitsToUint(inside), 22u) * SAMPLES + places[i];
        words[places[i]] = keys[i];
    }
    GP_BARRIER();
    EACH_SAMPLE(i) {
        uint first = places[i] & (0u - run);
        places[i] = first;
        for (uint other = first; other < first + run; other += uint(GP_UNROLL_COUNT)) {
            GP_UNROLL(j, places[i] += uint(words[other + j] < keys[i]))
        }
        if (places[i] == first + run / 2u) {
            uint axis = widest_axis(extent_of(LOAD_BOX(box_word, first / run)));
            splits[(SAMPLES + first) / run] = uvec2(axis, along(samples[i], axis));
        }
    }
    GP_BARRIER();
}

void build_sample_tree() {
    EACH_SAMPLE(i) {
        places[i] = i * THREADS + GP_THREAD;
        samples[i] = to_ordered(gpm_impl_record(sampled_item(places[i], gpm_point_count())).xyz);
    }
    for (uint run = SAMPLES;; run /= 2u) {
        find_boxes(run);
        if (run == SAMPLES / LEAVES) {
            break;
        }
        split_runs(run);
    }
}

// Descends to a leaf, and then halves the leaf's box again and again.
uint bucket_of(uvec3 bits) {
    uint node = 1u;
    while (node < LEAVES) {
        uvec2 split = splits[node];
        node = 2u * node + uint(along(to_ordered(bits), split.x) >= split.y);
    }
    Box leaf = LOAD_BOX(box_word, node - LEAVES);
    vec3 extent = extent_of(leaf);
    vec3 offset = uintBitsToFloat(bits) - from_ordered(~leaf.not_low);
    while (node < uint(BUCKETS)) {
        vec3 step = 0.5 * extent * vec3(equal(uvec3(widest_axis(extent)), uvec3(0u, 1u, 2u)));
        bool above = uintBitsToFloat(along(floatBitsToUint(offset - step), widest_axis(extent))) > 0.0;
        node = 2u * node + uint(above);
        offset -= above ? step : vec3(0.0);
        extent -= step;
    }
    return node - uint(BUCKETS);
}

// The list is copied, so that the next pass can write it in order.
uvec3 load_item(uint set, uint i) {
    if (set == POINTS) {
        return gpm_impl_record(i).xyz;
    }
    tally(bucket_at(set, i) + 1u) = heavy_list(i);
    return floatBitsToUint(gpm_impl_wrap(query_of(heavy_list(i)).position));
}

void count_buckets(uint set, uint count) {
    GP_BARRIER();
    for (uint bucket = GP_THREAD; bucket < uint(BUCKETS); bucket += THREADS) {
        words[bucket] = 0u;
    }
    GP_BARRIER();
    uvec2 items = items_of(gp_group(), count);
    for (uint i = items.x + GP_THREAD; i < items.y; i += THREADS) {
        uint bucket = bucket_of(load_item(set, i));
        tally(bucket_at(set, i)) = bucket;
        atomicAdd(words[bucket], 1u);
    }
    GP_BARRIER();
    for (uint bucket = GP_THREAD; bucket < uint(BUCKETS); bucket += THREADS) {
        tally(counts_at(set, gp_group()) + bucket) = words[bucket];
    }
}

// The header is the grid's, for the sake of its period. The tree's finish adds up the finite count.
void start_tree() {
    for (uint i = GP_THREAD; i < 6u * box_count; i += THREADS) {
        out_boxes_word(i / 6u, i % 6u) = 0u;
    }
    int word = int(GP_THREAD);
    if (word < GP_HEADER_WORDS) {
        out_header(word) = word == GP_HEADER_TABLE_QUAD     ? table_quad
                           : word == GP_HEADER_LEAF_SHIFT   ? leaf_shift
                           : word == GP_HEADER_FINITE_COUNT ? 0u
                                                            : gpm_impl_header(word);
    }
}

void main() {
    if (GP_THREAD == 0u) {
        heavy_queries = gp_zeroed(heavy_count);
    }
    GP_BARRIER();
    if (gp_item() == 0u) {
        gp_control[point_latch] = heavy_queries != 0u ? gpm_point_count() : 0u;
        gp_control[query_latch] = heavy_queries > most_unsorted ? heavy_queries : 0u;
    }
    if (heavy_queries != 0u && gp_group() == 0u) {
        start_tree();
    }
    if (heavy_queries > most_unsorted) {
        build_sample_tree();
        for (uint set = POINTS; set <= gp_opaque(QUERIES); set++) {
            count_buckets(set, set == POINTS ? gpm_point_count() : heavy_queries);
        }
    }
}
