// A work group counts in shared memory, and adds its counts to the output at its end. If the bins do
// not fit there, it is CACHED: the first bins that come claim its counters, and the others go
// straight to the output. A bin that many values share comes early, so they do not queue for a word.
#include "array/each_key.glsl"
#include "array/histogram.h"

const uint COUNTERS = HISTOGRAM_SHARED_WORDS / (CACHED != 0 ? 2u : 1u);

shared uint counters[COUNTERS];

#if CACHED
shared uint counter_bins[COUNTERS];

bool claim(uint counter, uint bin) {
    uint owner = counter_bins[counter];
    if (owner == GP_NONE) {
        owner = atomicCompSwap(counter_bins[counter], GP_NONE, bin);
    }
    return owner == bin || owner == GP_NONE;
}

// A bin has two chances, so that two busy ones seldom shut each other out.
void add(uint bin, uint amount) {
    uint hash = bin * 0x9E3779B1u;
    uint first = (hash >> 21) % COUNTERS;
    uint second = (hash >> 10) % COUNTERS;
    uint counter = claim(first, bin) ? first : claim(second, bin) ? second : GP_NONE;
    if (counter != GP_NONE) {
        atomicAdd(counters[counter], amount);
    } else {
        atomicAdd(counts(bin), amount);
    }
}
#else
void add(uint bin, uint amount) {
    atomicAdd(counters[bin], amount);
}
#endif

#if FLOAT_KEYS
uint bin_of(uint key, uint above_first) {
    precise float place = (uintBitsToFloat(key) - uintBitsToFloat(low)) * uintBitsToFloat(scale);
    return min(uint(max(place, 0.0)), bin_count - 1u);
}
#else
// The high word of a * b + c + d.
uint carry_of(uint a, uint b, uint c, uint d) {
    uint high_word, low_word;
    umulExtended(a, b, high_word, low_word);
    return high_word + uint(low_word + c < c) + uint(low_word + c + d < d);
}

// The whole part of slope * above_first + start, which have three words after the point.
uint bin_of(uint key, uint above_first) {
    uint carry = carry_of(above_first, slope_3, start_3, 0u);
    carry = carry_of(above_first, slope_2, start_2, carry);
    carry = carry_of(above_first, slope_1, start_1, carry);
    return above_first * slope_0 + start_0 + carry;
}
#endif

// An invocation adds a streak of values in one bin at once.
uint streak_bin = GP_NONE;
uint streak = 0u;

void end_streak() {
    if (streak_bin != GP_NONE) {
        add(streak_bin, streak);
    }
}

void visit_key(key_t key, uint index) {
    uint above_first = key_rank(key) - first_rank;
    uint bin = bin_of(key, above_first);
    bin = above_first <= rank_span ? bin : GP_NONE;
    if (bin != streak_bin) {
        end_streak();
    }
    streak = bin == streak_bin ? streak + 1u : 1u;
    streak_bin = bin;
}

void main() {
    uint used = min(bin_count, COUNTERS);
    for (uint i = GP_THREAD; i < used; i += THREADS) {
        counters[i] = 0u;
#if CACHED
        counter_bins[i] = GP_NONE;
#endif
    }
    GP_BARRIER();
    visit_own_tiles();
    end_streak();
    GP_BARRIER();
    for (uint i = GP_THREAD; i < used; i += THREADS) {
        if (counters[i] != 0u) {
#if CACHED
            atomicAdd(counts(counter_bins[i]), counters[i]);
#else
            atomicAdd(counts(i), counters[i]);
#endif
        }
    }
}
