// The range of a work group's ranks, and an even map of that range onto the 32-bit numbers.
#include "array/key_order.glsl"

// A rank's *position* is (rank - least >> shift) * factor. The shift leaves 26 bits at most, so the
// factor is large enough that little is lost by rounding it.
struct rank_range {
    key_t least, width; // the greatest rank is least + width
    uint shift, factor;
};

key_t rank_minus(key_t rank, key_t less) {
#if KEY_WORDS == 2
    return rank - less - uvec2(0u, uint(rank.x < less.x));
#else
    return rank - less;
#endif
}

// The 32 bits from `bit` up.
uint rank_word(key_t rank, uint bit) {
#if KEY_WORDS == 2
    uvec2 words = bit < 32u ? rank : uvec2(rank.y, 0u);
    return words.x >> (bit & 31u) | words.y << 1 << (~bit & 31u);
#else
    return rank >> bit;
#endif
}

// How many bits a number needs, but at least 1.
uint bits_in(key_t number) {
    uvec2 words = uvec2(number);
    return KEY_WORDS == 2 && words.y != 0u ? 33u + gp_highest_bit(words.y)
                                           : 1u + gp_highest_bit(words.x | 1u);
}

rank_range range_between(key_t least, key_t most) {
    key_t width = rank_minus(most, least);
    uint shift = max(bits_in(width), 26u) - 26u;
    return rank_range(least, width, shift, GP_NONE / (rank_word(width, shift) + 1u));
}

uint position_in(rank_range range, key_t rank) {
    return rank_word(rank_minus(rank, range.least), range.shift) * range.factor;
}

key_t least_of(key_t a, key_t b) {
#if KEY_WORDS == 2
    return rank_less(a, b) ? a : b;
#else
    return min(a, b);
#endif
}

key_t most_of(key_t a, key_t b) {
#if KEY_WORDS == 2
    return rank_less(a, b) ? b : a;
#else
    return max(a, b);
#endif
}

// The same for any rank: one outside the range counts as its nearest end.
uint nearest_position(rank_range range, key_t rank) {
    key_t offset = least_of(rank_minus(most_of(rank, range.least), range.least), range.width);
    return rank_word(offset, range.shift) * range.factor;
}

// For each word of a rank, its least value in the group and then the complement of its greatest.
shared uint extremes[2 * KEY_WORDS];

// Needs a barrier before group_range.
void clear_extremes() {
    if (GP_THREAD < 2u * uint(KEY_WORDS)) {
        extremes[GP_THREAD] = GP_NONE;
    }
}

// NVIDIA's compiler combines a team's atomics on one word, in fewer instructions than shuffles take.
uvec2 group_extremes(uint word, uint least, uint most) {
    atomicMin(extremes[2u * word], least);
    atomicMin(extremes[2u * word + 1u], ~most);
    GP_BARRIER();
    return uvec2(extremes[2u * word], ~extremes[2u * word + 1u]);
}

// The range that holds every invocation's two ranks. It acts as a barrier.
rank_range group_range(key_t least, key_t most) {
#if KEY_WORDS == 2
    uvec2 high = group_extremes(1u, least.y, most.y);
    uvec2 low = group_extremes(0u, least.y == high.x ? least.x : GP_NONE, most.y == high.y ? most.x : 0u);
    return range_between(uvec2(low.x, high.x), uvec2(low.y, high.y));
#else
    uvec2 both = group_extremes(0u, least, most);
    return range_between(both.x, both.y);
#endif
}
