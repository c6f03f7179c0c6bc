// Counts the grains that each nozzle of the spout must emit in this frame.
#include "params.glsl"

layout(local_size_x = 64) in;

layout(std430, binding = 2) writeonly buffer Counts { uint counts[]; };

void main() {
    uint nozzle = gpuprim_item();
    if (nozzle < gpuprim_item_count()) {
        counts[nozzle] = (nozzle_clock(nozzle) + params.steps) / params.nozzle_period;
    }
}
