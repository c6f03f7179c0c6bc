// A division, and nothing more.
#include "array/segments/divide.glsl"

void note_segment(uint segment, uint begin, uint end) {}

void main() {
    divide();
}
