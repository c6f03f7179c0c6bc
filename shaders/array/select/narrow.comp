// Finds the next digit of the k-th item, and so narrows the range (see state.h). The groups make a
// histogram of that digit over the items in the range, and the last to finish picks the k-th item's.
#include "array/select/chunks.glsl"
#include "lib/device/last_group.glsl"

@in wide quads keys
@inout floors, state
@param zeroed histogram, finished   // SELECT_DIGITS counts, and a counter of finished groups
@param uint wanted, room            // the search ends once at most `room` candidates include the first k
@param uint candidate_latch         // receives the number of candidates
@param uint digit_word, digit_shift // where the digit is in a rank,
@param uint known_bits              // and a mask of the bits of that word that earlier passes found

shared uint digit_counts[SELECT_DIGITS];
shared uint tile_floors[THREADS];

uvec2 first_rank = uvec2(0u); // of the range
uint below = 0u;
uvec2 own_chunks;
uint least = GP_NONE; // of the keys that this invocation has visited in the current chunk

#define word_of(pair) (KEY_WORDS == 2 && digit_word == 1u ? (pair).y : (pair).x)

// The first pass finds junk in `state` and `floors`.
bool is_first_pass() {
    return digit_word == uint(KEY_WORDS) - 1u && known_bits == 0u;
}

void visit_rank(key_t rank) {
    uint word = word_of(uvec2(rank));
    uint differs = (word ^ word_of(first_rank)) & known_bits;
#if KEY_WORDS == 2
    if (digit_word == 0u && rank.y != first_rank.y) {
        word = rank.y < first_rank.y ? 0u : GP_NONE;
        differs = 1u;
    }
#endif
    least = min(least, word);
    if (differs == 0u) {
        atomicAdd(digit_counts[(word & ~known_bits) >> digit_shift], 1u);
    }
}

void leave_chunk(uint chunk) {
    atomicMin(tile_floors[chunk - own_chunks.x], least);
    least = GP_NONE;
}

// list_live_chunks for the first pass.
uint list_all_chunks() {
    live_chunks[GP_THREAD] = own_chunks.x + GP_THREAD;
    GP_BARRIER();
    return own_chunks.y - own_chunks.x;
}

void count_digits() {
    for (uint digit = GP_THREAD; digit < SELECT_DIGITS; digit += THREADS) {
        digit_counts[digit] = 0u;
    }
    tile_floors[GP_THREAD] = GP_NONE;
    visit_live_chunks(is_first_pass() ? list_all_chunks() : list_live_chunks(gp_group()));
    GP_BARRIER();
    for (uint digit = GP_THREAD; digit < SELECT_DIGITS; digit += THREADS) {
        if (digit_counts[digit] != 0u) {
            atomicAdd(gp_zeroed(histogram + digit), digit_counts[digit]);
        }
    }
    if (own_chunks.x + GP_THREAD < own_chunks.y) {
        floors(own_chunks.x + GP_THREAD) = tile_floors[GP_THREAD];
    }
}

// `before` items have a lower rank than this digit allows, and `through` items have no higher.
void narrow_to(uint digit, uint before, uint through) {
    uint first = word_of(first_rank) | digit << digit_shift;
    uint last = first | (1u << digit_shift) - 1u;
    state(SELECT_FIRST + digit_word) = first;
    state(SELECT_LAST + digit_word) = last;
    if (digit_word == 1u) {
        state(SELECT_FIRST) = 0u;
        state(SELECT_LAST) = GP_NONE;
    }
    state(SELECT_BELOW) = before;
    state(SELECT_BAR) = last;
    state(SELECT_DONE) = uint(through <= room);
    gp_control[candidate_latch] = through <= room ? through : wanted;
}

// Scans the histogram to find the digit that the k-th item has. With no items, that is digit 0.
void pick_digit() {
    const uint RUN = SELECT_DIGITS / THREADS;
    uint first = GP_THREAD * RUN;
    uint counts[RUN];
    uint sum = 0u;
    for (uint i = 0u; i < GP_ROLLED(RUN); i++) {
        counts[i] = gp_receive(gp_zeroed(histogram + first + i));
        sum += counts[i];
    }
    uint total;
    uint before = below + gp_group_scan(sum, total);
    uint kth = min(wanted, key_count());
    for (uint i = 0u; i < GP_ROLLED(RUN); i++) {
        if ((before < kth || first + i == 0u) && kth <= before + counts[i]) {
            narrow_to(first + i, before, before + counts[i]);
        }
        before += counts[i];
    }
}

void main() {
    if (!is_first_pass()) {
        first_rank = uvec2(state_rank(SELECT_FIRST));
        below = state(SELECT_BELOW);
        if (state(SELECT_DONE) != 0u) {
            return;
        }
    }
    own_chunks = chunks_of(gp_group());
    count_digits();
    if (gp_finishes_last(finished)) {
        pick_digit();
    }
}
