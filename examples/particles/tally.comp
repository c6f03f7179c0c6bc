// Adds the new grains to the totals. This is its own pass, since emit.comp reads the old totals.
#include "grain.glsl"

layout(local_size_x = 1) in;

layout(std430, binding = 1) buffer Totals { Counters counters; };

void main() {
    counters.alive += counters.newborn;
    counters.emitted += counters.newborn;
}
