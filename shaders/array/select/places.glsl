// An item's place is a number of three words that orders it as the stable sort does: its index, then
// its key's rank, the lowest word first. The candidates are the items whose place is at most a limit.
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

// Its bits that are not known yet are ones.
uvec3 read_limit() {
    uint top = KEY_WORDS == 2 ? state(SELECT_LIMIT + 2u) : 0u;
    return ~uvec3(state(SELECT_LIMIT), state(SELECT_LIMIT + 1u), top);
}
