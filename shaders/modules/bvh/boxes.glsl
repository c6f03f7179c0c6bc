// Boxes, for a BVH's builds and queries.

#include "modules/ray.glsl"

#define gpm_NONE 0xFFFFFFFFu
#define gpm_UNLIMITED uintBitsToFloat(gpm_impl_infinity)
#define gpm_impl_FLOAT_MAX uintBitsToFloat(gpm_impl_infinity - 1u)

struct gpm_impl_box {
    vec3 low;
    vec3 high;
};

#define gpm_impl_EMPTY gpm_impl_box(vec3(gpm_UNLIMITED), vec3(-gpm_UNLIMITED))

gpm_impl_box gpm_impl_join(gpm_impl_box a, gpm_impl_box b) {
    return gpm_impl_box(min(a.low, b.low), max(a.high, b.high));
}

gpm_impl_box gpm_impl_box_around(mat3 corners) {
    return gpm_impl_box(min(min(corners[0], corners[1]), corners[2]),
                        max(max(corners[0], corners[1]), corners[2]));
}

bool gpm_impl_touch(gpm_impl_box a, gpm_impl_box b) {
    return a.low.x <= b.high.x && a.low.y <= b.high.y && a.low.z <= b.high.z &&
           b.low.x <= a.high.x && b.low.y <= a.high.y && b.low.z <= a.high.z;
}

// Whether low <= high on every axis, and no coordinate's magnitude, as bits, is above `limit`.
bool gpm_impl_is_box(gpm_impl_box box, uint limit) {
    return max(gpm_impl_largest_bits(box.low), gpm_impl_largest_bits(box.high)) <= limit &&
           gpm_impl_touch(box, box);
}

vec3 gpm_impl_finite_part(vec3 v) {
    return mix(v, vec3(0.0), equal(floatBitsToUint(v) & 0x7FFFFFFFu, uvec3(gpm_impl_infinity)));
}

// Part of a triangle test's rounding error grows with the distance, and part with the triangle's size.
// The ray-box test allows for the first and this padding for the second, so no box hides a triangle that
// is hit. Finite sides stay finite, and opposite sides never end up as the same infinity.
gpm_impl_box gpm_impl_padded(gpm_impl_box box) {
    const float share = 9.5367432e-7; // 2^-20
    vec3 low = gpm_impl_finite_part(box.low);
    vec3 high = gpm_impl_finite_part(box.high);
    precise float by_size = gpm_impl_largest(high * share - low * share) + 1e-30;
    precise vec3 pad = by_size + max(abs(low), abs(high)) * (share / 8.0);
    return gpm_impl_box(min(box.low, clamp(box.low - pad, -gpm_impl_FLOAT_MAX, gpm_impl_FLOAT_MAX)),
                        max(box.high, clamp(box.high + pad, -gpm_impl_FLOAT_MAX, gpm_impl_FLOAT_MAX)));
}
