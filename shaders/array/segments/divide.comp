// Runs divide.glsl alone, for callers that need nothing else from the pass.
#include "array/segments/divide.glsl"

void note_segment(uint segment, uint begin, uint end) {}

void main() {
    divide();
}
