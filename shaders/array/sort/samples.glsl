// The samples from which a plan is made. Every group takes the same ones; buckets.h says which.
//
// Each page of memory that the samples touch delays the whole sort, so the first try takes them from a few
// short *windows*. That is enough for shuffled keys. If the windows differ from each other, they may miss
// what lies between them, and samples from everywhere replace them.
#include "array/sort/buckets.h"
#include "array/sort/rank_range.glsl"

const uint OWN_SAMPLES = SORT_SAMPLES / THREADS; // an even number

key_t samples[OWN_SAMPLES]; // as ranks

// Each word compares two windows: how many more of their samples are less than are greater, one for one.
shared uint votes[SORT_SAMPLES / SORT_WINDOW_SAMPLES / 2u];
shared bool windows_differ;

uint sample_gap() {
    return gp_count() / SORT_SAMPLES;
}

// A barrier must follow before settle_samples.
void take_samples() {
    for (uint i = 0u; i < OWN_SAMPLES; i++) {
        samples[i] = key_rank(read_key(SORT_WINDOW_SAMPLE(i * THREADS + GP_THREAD, sample_gap())));
    }
    if (GP_THREAD < uint(votes.length())) {
        votes[GP_THREAD] = 0u;
    }
    windows_differ = GP_TEST_FALLBACKS != 0;
    clear_extremes();
}

// Two windows differ if every comparison between them goes the same way. It acts as a barrier.
void settle_samples() {
    for (uint i = 0u; i < OWN_SAMPLES; i += 2u) {
        key_t one = samples[i], other = samples[i + 1u];
        uint vote = uint(rank_less(one, other)) - uint(rank_less(other, one));
        uint sum = vote + atomicAdd(votes[(i / 2u * THREADS + GP_THREAD) / SORT_WINDOW_SAMPLES], vote);
        if (sum == SORT_WINDOW_SAMPLES || sum + SORT_WINDOW_SAMPLES == 0u) {
            windows_differ = true;
        }
    }
    GP_BARRIER();
    if (windows_differ) {
        for (uint i = 0u; i < OWN_SAMPLES; i++) {
            samples[i] = key_rank(read_key(SORT_SAMPLE(i * THREADS + GP_THREAD, sample_gap())));
        }
    }
}

// The samples' range, widened at each end by a 64th for the keys that the samples missed.
rank_range sampled_range() {
    key_t least = samples[0], most = samples[0];
    for (uint i = 1u; i < OWN_SAMPLES; i++) {
        least = least_of(least, samples[i]);
        most = most_of(most, samples[i]);
    }
    rank_range range = group_range(least, most);
#if KEY_WORDS == 2
    key_t margin = uvec2(rank_word(range.width, 6u), range.width.y >> 6);
#else
    key_t margin = range.width >> 6;
#endif
    key_t above = rank_minus(~range.least, range.width); // how many ranks are above the range
    return range_between(rank_minus(range.least, least_of(range.least, margin)),
                         ~rank_minus(above, least_of(above, margin)));
}
