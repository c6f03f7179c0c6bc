// GLSL's float division may be off by 2.5 units in the last place. divide() rounds as C does, so a
// point on a voxel's face is in the same voxel on every GPU. The divisor is positive.
#ifdef GL_ES

// A float's magnitude as x * 2^y, with 24 bits in x.
ivec2 unpacked(float value) {
    int bits = floatBitsToInt(value) & 0x7FFFFFFF;
    int exponent = bits >> 23;
    int digits = exponent > 0 ? bits & 0x7FFFFF | 0x800000 : bits;
    int shift = 23 - findMSB(digits);
    return ivec2(digits << shift, max(exponent, 1) - 150 - shift);
}

// Where there are no doubles, this uses long division. The caller needs only the floor of the
// quotient, so a quotient that would be denormal is made larger.
float divide(float dividend, float divisor) {
    ivec2 a = unpacked(dividend);
    ivec2 b = unpacked(divisor);
    a = a.x < b.x ? ivec2(2 * a.x, a.y - 1) : a;
    int digits = 0;
    for (int i = 0; i < 25; i++) {
        int digit = int(a.x >= b.x);
        digits = 2 * digits + digit;
        a.x = 2 * (a.x - digit * b.x);
    }
    // Rounding needs no rule for ties: a quotient of floats is never halfway between two floats.
    int exponent = a.y - b.y;
    float magnitude = exponent < -150 ? 0.0 : ldexp(float((digits + 1) / 2), max(exponent, -99) - 23);
    return floatBitsToInt(dividend) < 0 ? -magnitude : magnitude;
}

vec3 divide(vec3 dividend, float divisor) {
    return vec3(divide(dividend.x, divisor), divide(dividend.y, divisor),
                divide(dividend.z, divisor));
}

#else

vec3 divide(vec3 dividend, float divisor) {
    precise vec3 quotient = vec3(dvec3(dividend) / double(divisor));
    return quotient;
}

#endif
