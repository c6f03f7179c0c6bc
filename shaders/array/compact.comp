// Keeps the items whose flag is not 0.
#include "array/compact.glsl"

bool survives(uint item) {
    return flags(item) != 0u;
}

void main() {
    compact();
}
