// Cuts keys into batches for the finish after a deep plan, whose counters do not say where buckets start.
// Batch b starts with the bucket of key b * spacing. Two invocations search for that bucket's two ends, so
// that it can be a part on its own.
#include "array/sort/bucket_map.glsl"

@in wide keys
@out out_cuts // see buckets_finish.comp
@param count key_count
@param uint spacing
@param uint room // no bucket has more keys

// Each step of a search reads this many keys at once, since its time is that of waiting for them.
const uint PROBES = 7u;
const uint NEAR = 511u; // most buckets end within this many keys, which take three steps

// The first key from `low` up to `high` whose bucket is at least `bucket`, or `high`.
uint find_bucket(bucket_map map, uint bucket, uint low, uint high) {
    while (low < high) {
        uint step = (high - low) / (PROBES + 1u) + 1u;
        key_t probes[PROBES];
        for (uint i = 0u; i < PROBES; i++) {
            probes[i] = read_key(min(low + (i + 1u) * step, high) - 1u);
        }
        uint below = 0u;
        for (uint i = 0u; i < PROBES; i++) {
            below += uint(bucket_of(map, key_rank(probes[i])) < bucket);
        }
        low = min(low + below * step, high);
        high = min(low + step - 1u, high);
    }
    return low;
}

void main() {
    if (gp_count() == 0u) {
        return;
    }
    uint at = min(gp_item() / 2u * spacing, key_count() - 1u);
    uint is_end = gp_item() % 2u;
    uint near = is_end != 0u ? min(at + NEAR, key_count() - 1u) : at - min(at, NEAR);
    uvec2 words = load_plan();
    key_t key = read_key(at);
    key_t near_key = read_key(near);
    keep_plan(words);
    GP_BARRIER();
    bucket_map map = planned_map();
    uint bucket = bucket_of(map, key_rank(key));
    uint reach = bucket_of(map, key_rank(near_key)) == bucket ? room : NEAR;
    uvec2 within = is_end != 0u ? uvec2(at + 1u, min(at + reach, key_count()))
                                : uvec2(at - min(at, reach), at);
    if (gp_item() < 2u * gp_count()) {
        out_cuts(gp_item()) = find_bucket(map, bucket + is_end, within.x, within.y);
    }
    if (gp_item() == 0u) {
        out_cuts(2u * gp_count()) = key_count();
    }
}
