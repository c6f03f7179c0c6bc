// The core of a set of items: the centre and half the width of a cube that holds most of a sample of
// them. Unlike their bounds, it costs no pass over them all, and no far item can stretch it.

#include "geometry/group_box.glsl"
#include "geometry/places.glsl"

shared uvec3 samples[THREADS]; // ordered, or zeros if not finite

// The box of this sample along the axes where it is not among the outermost, and empty on the others.
Box inner_part(Box own) {
    uvec3 below = uvec3(0u);
    uvec3 above = uvec3(0u);
    uint finite = 0u;
    for (uint i = 0u; i < GP_ROLLED(THREADS); i++) {
        uvec3 other = samples[i];
        if (other.x != 0u) {
            below += uvec3(lessThanEqual(other, own.high));
            above += uvec3(greaterThanEqual(other, own.high));
            finite++;
        }
    }
    uvec3 inner = uvec3(greaterThan(min(below, above), uvec3(finite / 16u)));
    return Box(own.not_low * inner, own.high * inner);
}

void main() {
    uint count = gp_count_at(COUNT_MAX, COUNT_LATCH);
    uint item, fraction;
    umulExtended(GP_THREAD * 2654435769u, count, item, fraction);
    Box own = box_around(count > 0u ? place_of(item) : uvec3(GP_NONE));
    samples[GP_THREAD] = own.high;
    GP_BARRIER();
    join_boxes(inner_part(own), THREADS);
    if (GP_THREAD == 0u) {
        Box core = load_box(0u);
        vec3 low = core.high.x != 0u ? from_ordered(~core.not_low) * 0.5 : vec3(0.0);
        vec3 high = core.high.x != 0u ? from_ordered(core.high) * 0.5 : vec3(0.0);
        vec3 halves = high - low;
        float half_width = max(max(halves.x, halves.y), halves.z);
        // A core that is one point says nothing of the rest: guess that they are near 1 in size.
        half_width = half_width > 0.0 ? clamp(half_width, 1e-37, 1e37) : 1e-9;
        out_core_set_quad(0u, floatBitsToUint(vec4(low + high, half_width)));
    }
}
