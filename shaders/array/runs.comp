// Keeps each key that does not tie with the one before it. The survivors' indices are the runs'
// offsets; one more index than `capacity` is written, which ends the last run that fits.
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
