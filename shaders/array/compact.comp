// Keeps the items whose flag is not 0.
#include "array/compact.glsl"

bool survives(uint item, uint flag, uint before) {
    return flag != 0u;
}

void main() {
    compact();
}
