// Periodic space. A search goes through the grid once for each image of its query that is in reach, and
// accepts a point only from the image that is nearest to that point.

// Whether the grid is periodic. The library's own kernels include this file only for grids that are.
bool gpm_impl_is_periodic() {
#ifdef gpm_impl_TAG
    return gpm_impl_header(GP_HEADER_PERIODIC) != 0u;
#else
    return true;
#endif
}

// The period and its reciprocal are both 0 along an axis that does not wrap.
vec3 gpm_impl_period() {
    return uintBitsToFloat(gpm_impl_header3(GP_HEADER_PERIOD));
}

vec3 gpm_impl_per_period() {
    return uintBitsToFloat(gpm_impl_header3(GP_HEADER_PER_PERIOD));
}

vec3 gpm_impl_period_start() {
    return uintBitsToFloat(gpm_impl_header3(GP_HEADER_ORIGIN));
}

vec3 gpm_impl_period_end() {
    return uintBitsToFloat(gpm_impl_header3(GP_HEADER_PERIOD_END));
}

float gpm_impl_wrap_axis(float x, float low, float high, float period, float per_period) {
    precise float moved = x - floor((x - low) * per_period) * period;
    float inside = moved >= low && moved < high ? moved : low;
    return period == 0.0 || (x >= low && x < high) ? x : inside;
}

// Moves a position into the bounds by whole periods. Wrapping the result again changes nothing.
vec3 gpm_impl_wrap(vec3 position) {
    if (gpm_impl_is_periodic()) {
        vec3 low = gpm_impl_period_start();
        vec3 high = gpm_impl_period_end();
        vec3 period = gpm_impl_period();
        vec3 per_period = gpm_impl_per_period();
        position = vec3(gpm_impl_wrap_axis(position.x, low.x, high.x, period.x, per_period.x),
                        gpm_impl_wrap_axis(position.y, low.y, high.y, period.y, per_period.y),
                        gpm_impl_wrap_axis(position.z, low.z, high.z, period.z, per_period.z));
    }
    return position;
}

// An image of a wrapped query is a number below 27, with a digit for each axis: 0 where the query
// stays, 1 where it moves a period up, and 2 where it moves a period down.
float gpm_impl_digit_shift(uint digit, float period) {
    return digit == 0u ? 0.0 : digit == 1u ? period : -period;
}

vec3 gpm_impl_image_shift(uint image) {
    vec3 period = gpm_impl_period();
    return vec3(gpm_impl_digit_shift(image % 3u, period.x),
                gpm_impl_digit_shift(image / 3u % 3u, period.y),
                gpm_impl_digit_shift(image / 9u, period.z));
}

uint gpm_impl_nearest_digit(float delta, float period) {
    return period == 0.0 || abs(delta) <= 0.5 * period ? 0u : delta > 0.0 ? 1u : 2u;
}

// The image that is nearest to a point at that difference from the query.
uint gpm_impl_nearest_image(vec3 delta) {
    vec3 period = gpm_impl_period();
    return gpm_impl_nearest_digit(delta.x, period.x) +
           3u * gpm_impl_nearest_digit(delta.y, period.y) +
           9u * gpm_impl_nearest_digit(delta.z, period.z);
}

// The same difference, but from that image.
vec3 gpm_impl_nearest_delta(vec3 delta) {
    vec3 period = gpm_impl_period();
    vec3 shift = mix(vec3(0.0), sign(delta) * period, greaterThan(abs(delta), 0.5 * period));
    precise vec3 nearest = delta - shift;
    return nearest;
}

// Along each axis, the gap between a box and the image nearest to it. It rounds as a point's delta does.
vec3 gpm_impl_nearest_gap(vec3 position, vec3 low, vec3 high) {
    precise vec3 ahead = low - position;
    precise vec3 behind = position - high;
    precise vec3 around = gpm_impl_period() + min(ahead, behind);
    return max(min(max(ahead, behind), mix(around, vec3(3e38), equal(gpm_impl_period(), vec3(0.0)))), 0.0);
}

// A mask with bit (digit * weight) set, for the digit of the image nearest to this end of the period.
// The digit is 0 if no point there can have a key below the bound.
uint gpm_impl_digit_bit(float to_end, float period, uint bound, uint weight) {
    precise float gap = abs(to_end) - period;
    precise float gap2 = gap * gap;
    uint digit = floatBitsToUint(gap2) < bound ? gpm_impl_nearest_digit(to_end, period) : 0u;
    return 1u << (digit * weight);
}

uint gpm_impl_digit_bits(float to_low, float to_high, float period, uint bound, uint weight) {
    return 1u | gpm_impl_digit_bit(to_low, period, bound, weight) |
           gpm_impl_digit_bit(to_high, period, bound, weight);
}

// A bit for each image that can be the nearest to a point with a key below the bound. Multiplying the
// three axes' masks sets one bit for every combination of their digits.
uint gpm_impl_images_in_reach(vec3 position, uint bound) {
    precise vec3 to_low = gpm_impl_period_start() - position;
    precise vec3 to_high = gpm_impl_period_end() - position;
    vec3 period = gpm_impl_period();
    return gpm_impl_digit_bits(to_low.x, to_high.x, period.x, bound, 1u) *
           gpm_impl_digit_bits(to_low.y, to_high.y, period.y, bound, 3u) *
           gpm_impl_digit_bits(to_low.z, to_high.z, period.z, bound, 9u);
}
