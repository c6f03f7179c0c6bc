// A histogram. Each work group counts in shared memory and adds its counts to `totals`, which the last
// group copies to `counts`. With CACHED, the bins do not fit shared memory, and `counts` starts as zeros.
// The first bins that a group meets claim its counters, and the others are added straight to `counts`. A
// popular bin is likely to be met early, so its values do not queue for one word of global memory.
#include "array/each_key.glsl"
#include "lib/device/last_group.glsl"

@in quads keys
@inout counts
@option CACHED, SHARED_WORDS
@param zeroed totals              // a word for each bin, then a counter of finished groups
@param uint bin_count
@param uint first_rank, rank_span // keys count if their rank is at most rank_span above first_rank
@param uvec4 bin_slope, bin_start // for integer keys: a whole part, then three words after the point

const uint COUNTERS = uint(SHARED_WORDS) / (CACHED != 0 ? 2u : 1u);

shared uint counters[COUNTERS];

#if CACHED
shared uint counter_bins[COUNTERS];

// Returns whether the counter belongs to the bin, and takes it for the bin if it is free.
bool claim(uint counter, uint bin) {
    uint owner = counter_bins[counter];
    if (owner == GP_NONE) {
        owner = atomicCompSwap(counter_bins[counter], GP_NONE, bin);
    }
    return owner == bin || owner == GP_NONE;
}

// A bin may use either of two counters, so that two popular bins seldom shut each other out.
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

// An invocation saves up consecutive values of one bin, and adds them with one atomic.
uint streak_bin = GP_NONE;
uint streak = 0u;

void end_streak() {
    if (streak_bin != GP_NONE) {
        add(streak_bin, streak);
    }
}

void count_value(uint bin) {
    if (bin != streak_bin) {
        end_streak();
    }
    streak = bin == streak_bin ? streak + 1u : 1u;
    streak_bin = bin;
}

void write_counts() {
    end_streak();
    GP_BARRIER();
    for (uint i = GP_THREAD; i < COUNTERS; i += THREADS) {
        if (counters[i] != 0u) {
            atomicAdd(counts(counter_bins[i]), counters[i]);
        }
    }
}
#else
void count_value(uint bin) {
    if (bin != GP_NONE) {
        atomicAdd(counters[bin], 1u);
    }
}

void write_counts() {
    GP_BARRIER();
    for (uint bin = GP_THREAD; bin < bin_count; bin += THREADS) {
        if (counters[bin] != 0u) {
            atomicAdd(gp_zeroed(totals + bin), counters[bin]);
        }
    }
    if (gp_finishes_last(totals + bin_count)) {
        for (uint bin = GP_THREAD; bin < bin_count; bin += THREADS) {
            counts(bin) = gp_receive(gp_zeroed(totals + bin));
        }
    }
}
#endif

#if FLOAT_KEYS
#include "array/float_bins.glsl"

uint bin_of(uint key, uint above_first) {
    return float_bin(key);
}
#else
// The high word of a * b + c + d.
uint carry_of(uint a, uint b, uint c, uint d) {
    uint high_word, low_word;
    umulExtended(a, b, high_word, low_word);
    return high_word + uint(low_word + c < c) + uint(low_word + c + d < d);
}

// The whole part of bin_slope * above_first + bin_start.
uint bin_of(uint key, uint above_first) {
    uint carry = carry_of(above_first, bin_slope.w, bin_start.w, 0u);
    carry = carry_of(above_first, bin_slope.z, bin_start.z, carry);
    carry = carry_of(above_first, bin_slope.y, bin_start.y, carry);
    return above_first * bin_slope.x + bin_start.x + carry;
}
#endif

void visit_key(key_t key, uint index) {
    uint above_first = key_rank(key) - first_rank;
    uint bin = min(bin_of(key, above_first), bin_count - 1u); // `high` itself may count
    count_value(above_first <= rank_span ? bin : GP_NONE);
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
    visit_own_share();
    write_counts();
}
