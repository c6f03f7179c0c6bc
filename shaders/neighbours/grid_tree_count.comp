// If any query is heavy, starts a point tree over the grid's points: gives the points and those queries
// their buckets, and counts them.
//
// Every group first builds the same kd-tree over a sample. A bucket is a cell within a leaf of that tree, so
// buckets are about equally full, and neighbouring ones are close in space.
#include "neighbours/query.glsl"
#include "neighbours/grid_tree.glsl"

@out out_header, out_boxes         // the tree's header, and its upper boxes, which start empty
@param zeroed heavy_count
@param uint point_latch            // gets the number of points, or 0 if no tree is needed
@param uint query_latch            // gets the number of heavy queries, or 0 if the grid's order will do
@param uint box_count
@param uint table_quad, leaf_shift // header words: see modules/neighbours/points.h

// So few queries can test every point in less time than the sort and the splits would take.
const uint MOST_QUERIES_UNSORTED = 32u;

const uint SAMPLES = 1024u;
const uint LEAVES = 128u;
const uint OWN_SAMPLES = SAMPLES / THREADS;

shared uint heavy_queries;
shared uint words[BUCKETS];     // the samples' keys, and later the counts
shared uint boxes[6u * LEAVES]; // a Box for each node of one level, and in the end for each leaf
shared uvec2 splits[LEAVES];    // an axis and an ordered coordinate for each node; i's children are 2i, 2i + 1

uvec3 samples[OWN_SAMPLES];
uint places[OWN_SAMPLES]; // a node has an aligned run of places

#define EACH_SAMPLE(i) for (uint i = 0u; i < OWN_SAMPLES; i++)

uint along(uvec3 v, uint axis) {
    return axis == 0u ? v.x : axis == 1u ? v.y : v.z;
}

uint widest_axis(vec3 extent) {
    return extent.x >= max(extent.y, extent.z) ? 0u : extent.y >= extent.z ? 1u : 2u;
}

// A node's corners are halved, so that no sum or difference overflows.
vec3 halved_low(uint node) {
    return 0.5 * from_ordered(~uvec3(boxes[6u * node], boxes[6u * node + 1u], boxes[6u * node + 2u]));
}

vec3 halved_high(uint node) {
    return 0.5 * from_ordered(uvec3(boxes[6u * node + 3u], boxes[6u * node + 4u], boxes[6u * node + 5u]));
}

// Atomics on one word are slow, so a node's box is that of 16 of its samples at most.
void find_boxes(uint run) {
    for (uint i = GP_THREAD; i < 6u * LEAVES; i += THREADS) {
        boxes[i] = 0u;
    }
    GP_BARRIER();
    EACH_SAMPLE(i) {
        for (uint axis = 0u; axis < 3u && places[i] % max(run / 16u, 1u) == 0u; axis++) {
            atomicMax(boxes[6u * (places[i] / run) + axis], ~along(samples[i], axis));
            atomicMax(boxes[6u * (places[i] / run) + 3u + axis], along(samples[i], axis));
        }
    }
    GP_BARRIER();
}

// Sorts each run along its widest axis, by counting, and notes its median.
void split_runs(uint run) {
    uint axes[OWN_SAMPLES];
    EACH_SAMPLE(i) {
        axes[i] = widest_axis(halved_high(places[i] / run) - halved_low(places[i] / run));
        words[places[i]] = along(samples[i], axes[i]);
    }
    GP_BARRIER();
    EACH_SAMPLE(i) {
        uint key = along(samples[i], axes[i]);
        uint first = places[i] & (0u - run);
        uint rank = 0u;
        for (uint other = first; other < first + run; other += 4u) {
            uvec4 keys = uvec4(words[other], words[other + 1u], words[other + 2u], words[other + 3u]);
            uvec4 earlier = uvec4(lessThan(other + uvec4(0u, 1u, 2u, 3u), uvec4(places[i])));
            uvec4 before = uvec4(lessThan(keys, key + earlier));
            rank += before.x + before.y + before.z + before.w;
        }
        places[i] = first + rank;
        if (rank == run / 2u) {
            splits[(SAMPLES + first) / run] = uvec2(axes[i], key);
        }
    }
}

// The golden ratio spreads the samples evenly, and falls in step with no lattice.
void build_sample_tree() {
    EACH_SAMPLE(i) {
        places[i] = i * THREADS + GP_THREAD;
        uint slot, fraction;
        umulExtended(places[i] * 0x9E3779B9u, gpm_point_count(), slot, fraction);
        samples[i] = to_ordered(gpm_impl_record(slot).xyz);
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
    vec3 extent = halved_high(node - LEAVES) - halved_low(node - LEAVES);
    vec3 offset = 0.5 * uintBitsToFloat(bits) - halved_low(node - LEAVES);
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
        gp_control[query_latch] = heavy_queries > MOST_QUERIES_UNSORTED ? heavy_queries : 0u;
    }
    if (heavy_queries != 0u && gp_group() == 0u) {
        start_tree();
    }
    if (heavy_queries > MOST_QUERIES_UNSORTED) {
        build_sample_tree();
        for (uint set = POINTS; set <= gp_opaque(QUERIES); set++) {
            count_buckets(set, set == POINTS ? gpm_point_count() : heavy_queries);
        }
    }
}
