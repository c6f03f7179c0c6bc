// Keeps the items whose place is at most the limit.
#include "array/select/places.glsl"
#include "array/compact.glsl"

uvec3 limit;

bool survives(uint item, key_t key, key_t before) {
    uvec3 place = place_of(key, item);
    bool by_low_words = place.y < limit.y || (place.y == limit.y && place.x <= limit.x);
    return place.z < limit.z || (place.z == limit.z && by_low_words);
}

void main() {
    limit = read_limit();
    compact();
}
