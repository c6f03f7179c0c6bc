// Finds a float's bin exactly. Float arithmetic is enough unless the value is very near an edge between
// bins. Then integers decide: edge k has been reached if value * bins >= (bins - k) * low + k * high.
//
// The integers count units of 2^unit_exponent, in four words, the lowest first. The two sides may
// overflow harmlessly, since only their difference matters, and that is small.

@param float first_value, first_place // the least float in range, and its distance from `low` in bins
@param float scale                    // bins for each unit of value
@option PLACES_ARE_EXACT              // floats do not round here, so the integers' registers are saved
@param int unit_exponent
@param uvec4 low_bound, high_bound    // `low` and `high` as such integers
@param float range_in_top_word        // high - low, in units of the integers' top word

const float DOUBT = 1.0 / 2097152.0; // 2^-21, the relative error of a place in floats

uvec4 wide_add(uvec4 a, uvec4 b) {
    uvec4 sum = a + b;
    bool carry = sum.x < a.x;
    for (int i = 1; i < 4; i++) {
        sum[i] += uint(carry);
        carry = sum[i] < a[i] || (carry && sum[i] == a[i]);
    }
    return sum;
}

uvec4 wide_times(uvec4 a, uint factor) {
    uvec4 high, low;
    umulExtended(a, uvec4(factor), high, low);
    return wide_add(low, uvec4(0u, high.xyz));
}

// The word shifted left by each amount, or right by a negative one.
uvec4 shifted(uint word, ivec4 by) {
    uvec4 moved = uvec4(word) << uvec4(clamp(by, 0, 31)) >> uvec4(clamp(-by, 0, 31));
    return moved * uvec4(lessThan(abs(by), ivec4(32)));
}

// value * bins, rounded down to a unit.
uvec4 scaled_value(uint bits) {
    uint exponent = bits >> 23u & 0xFFu;
    int mantissa = int(bits & 0x7FFFFFu | min(exponent, 1u) << 23u);
    int high, low;
    imulExtended(bits >> 31u != 0u ? -mantissa : mantissa, int(bin_count), high, low);
    ivec4 by = int(max(exponent, 1u)) - 150 - unit_exponent - ivec4(0, 32, 64, 96);
    return shifted(uint(low), by) | shifted(uint(high), by + 32) | shifted(uint(high >> 31), max(by + 64, 0));
}

// Returns the top word of the value's distance past the edge, which is negative below the edge.
int past_edge(uvec4 value, uint edge) {
    uvec4 at_edge = wide_add(wide_times(low_bound, bin_count - edge), wide_times(high_bound, edge));
    return int(~wide_add(~value, at_edge).w); // ~(~a + b) is a - b
}

// Returns the value's bin. For a value outside the range, the result is junk.
uint float_bin(uint bits) {
    // No term is negative, so rounding moves the place by less than DOUBT times itself.
    precise float place = (uintBitsToFloat(bits) - first_value) * scale + first_place;
    float nearest_edge = roundEven(place);
    if (PLACES_ARE_EXACT != 0 || !(abs(place - nearest_edge) < place * DOUBT)) {
        return uint(max(place, 0.0));
    }
    uvec4 value = scaled_value(bits);
    uint edge = min(uint(nearest_edge), bin_count);
    if (CACHED != 0) {
        // With as many as a million bins, the float estimate can be off by whole bins.
        edge += uint(int(roundEven(float(past_edge(value, edge)) / range_in_top_word)));
    }
    return past_edge(value, edge) < 0 ? edge - 1u : edge;
}
