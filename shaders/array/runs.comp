// Keeps each key that does not tie with the one before it, so the survivors' indices are the runs'
// offsets. out_indices has room for `capacity` + 1 of them, so that the last run that fits has an end.
#include "array/compact.glsl"

bool survives(uint item, key_t key, key_t before) {
    return key_rank(key) != key_rank(before) || item == 0u;
}

void main() {
    uint runs = compact();
    if (runs < index_capacity) {
        out_indices(runs) = gp_count();
    }
}
