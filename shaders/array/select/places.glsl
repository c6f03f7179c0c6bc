// An item's place is a number of three words that orders items as the stable sort does. The lowest word is
// its index, and the others are its key's rank. Candidates are the items with a place up to the limit.
#include "array/key_order.glsl"
#include "array/select/state.h"

@param zeroed select_state

#define state(word) gp_zeroed(select_state + (word))

uvec3 place_of(key_t key, uint index) {
#if KEY_WORDS == 2
    return uvec3(index, key_rank(key));
#else
    return uvec3(index, key_rank(key), GP_NONE);
#endif
}

// Returns the limit, with ones in the bits that are not known yet.
uvec3 read_limit() {
    uint top = KEY_WORDS == 2 ? state(SELECT_LIMIT + 2u) : 0u;
    return ~uvec3(state(SELECT_LIMIT), state(SELECT_LIMIT + 1u), top);
}
