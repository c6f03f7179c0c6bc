// The rounding error of a * b (Dekker 1971). An fma would give it, but not all drivers really fuse one.
vec3 gpm_impl_product_error(vec3 a, vec3 b) {
    vec3 a_high = uintBitsToFloat(floatBitsToUint(a) & 0xFFFFF000u);
    vec3 b_high = uintBitsToFloat(floatBitsToUint(b) & 0xFFFFF000u);
    precise vec3 a_low = a - a_high;
    precise vec3 b_low = b - b_high;
    precise vec3 error = a_high * b_high - a * b + a_high * b_low + a_low * b_high + a_low * b_low;
    return error;
}
