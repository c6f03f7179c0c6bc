// Finds the next digit of the limit (see places.glsl). The groups make a histogram of that digit over
// the items that match the limit's known bits, and the last to finish picks the k-th item's digit.
#include "array/select/places.glsl"
#include "array/each_key.glsl"
#include "lib/group/scan.glsl"
#include "lib/device/last_group.glsl"

@in wide quads keys
@param zeroed histogram, finished // SELECT_DIGITS counts, and a counter of finished groups
@param uint kth, room // the search ends once at most `room` candidates include the first `kth` items
@param uvec3 known    // a mask of the limit's bits that earlier passes found
@param uint digit_word, digit_bits, digit_shift // this digit's word of a place, its mask and its shift

shared uint digit_counts[SELECT_DIGITS];

uvec3 limit;

void visit_key(key_t key, uint index) {
    uvec3 place = place_of(key, index);
    uvec3 differs = (place ^ limit) & known;
    if ((differs.x | differs.y | differs.z) == 0u) {
        uint word = digit_word == 0u ? place.x : digit_word == 1u ? place.y : place.z;
        atomicAdd(digit_counts[(word & digit_bits) >> digit_shift], 1u);
    }
}

void count_digits() {
    for (uint digit = GP_THREAD; digit < SELECT_DIGITS; digit += THREADS) {
        digit_counts[digit] = 0u;
    }
    GP_BARRIER();
    visit_own_share();
    GP_BARRIER();
    for (uint digit = GP_THREAD; digit < SELECT_DIGITS; digit += THREADS) {
        if (digit_counts[digit] != 0u) {
            atomicAdd(gp_zeroed(histogram + digit), digit_counts[digit]);
        }
    }
}

// Scans the histogram to find the digit that the k-th item has, and adds that digit to the limit.
void pick_digit() {
    const uint RUN = SELECT_DIGITS / THREADS;
    uint first = GP_THREAD * RUN;
    uint below = state(SELECT_BELOW);
    uint counts[RUN];
    uint sum = 0u;
    for (uint i = 0u; i < RUN; i++) {
        counts[i] = gp_receive(gp_zeroed(histogram + first + i));
        sum += counts[i];
    }
    memoryBarrierBuffer();
    uint total;
    below += gp_group_scan(sum, total);
    for (uint i = 0u; i < RUN; i++) {
        if (below < kth && kth <= below + counts[i]) {
            atomicOr(state(SELECT_LIMIT + digit_word), ~(first + i << digit_shift) & digit_bits);
            state(SELECT_BELOW) = below;
            state(SELECT_DONE) = uint(below + counts[i] <= room);
        }
        below += counts[i];
    }
}

void main() {
    limit = read_limit();
    if (gp_count() > room && state(SELECT_DONE) == 0u) {
        count_digits();
        if (gp_finishes_last(finished)) {
            pick_digit();
        }
    }
}
