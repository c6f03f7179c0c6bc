// What the ray tree and the BVH do to a ray before they walk it.

const uint gpm_impl_infinity = 0x7F800000u;
const float gpm_impl_huge = 3e38;
const float gpm_impl_farthest = 1e18; // of an origin, on any axis

float gpm_impl_largest(vec3 v) {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// The largest magnitude as bits, where NaN is above infinity. A compiler may assume floats to be finite.
uint gpm_impl_largest_bits(vec3 v) {
    uvec3 bits = floatBitsToUint(v) & 0x7FFFFFFFu;
    return max(max(bits.x, bits.y), bits.z);
}

bool gpm_impl_is_valid(vec3 origin, vec3 direction, float t_min, float t_max) {
    uint longest = gpm_impl_largest_bits(direction);
    return gpm_impl_largest_bits(origin) <= floatBitsToUint(gpm_impl_farthest) &&
           longest >= 0x00800000u && longest < gpm_impl_infinity &&
           gpm_impl_largest_bits(vec3(t_min, t_max, 0.0)) <= gpm_impl_infinity && t_min <= t_max;
}

// The power of two that brings the largest component near 1: from 1 to 4, unless it is 0.
float gpm_impl_scale_of(vec3 v) {
    uint exponent = min(gpm_impl_largest_bits(v) >> 23u, 253u);
    return uintBitsToFloat((254u - exponent) << 23u);
}

// Inverts a component of a scaled direction. A tiny one becomes 0, with a huge but finite reciprocal.
void gpm_impl_invert(inout float direction, out float reciprocal) {
    bool still = abs(direction) < 1e-30;
    reciprocal = still ? gpm_impl_huge : 1.0 / direction;
    direction = still ? 0.0 : direction;
}
