// Periodic space. Only code that sets gpm_impl_MAY_WRAP pays anything for it.

#ifndef gpm_impl_MAY_WRAP
#define gpm_impl_MAY_WRAP 0
#endif

bool gpm_impl_is_periodic() {
#if gpm_impl_MAY_WRAP
    return gpm_impl_header(GP_HEADER_PERIODIC) != 0u;
#else
    return false;
#endif
}

// 0 along an axis that does not wrap.
vec3 gpm_impl_period() {
    return uintBitsToFloat(gpm_impl_header3(GP_HEADER_PERIOD));
}

float gpm_impl_wrap_axis(float x, float low, float high, float period, float per_period) {
    precise float moved = x - floor((x - low) * per_period) * period;
    bool stays = period == 0.0 || (x >= low && x < high);
    return stays ? x : moved >= low && moved < high ? moved : low;
}

// The image of a position that lies within the bounds. To wrap that again changes nothing.
vec3 gpm_impl_wrap(vec3 position) {
    if (gpm_impl_is_periodic()) {
        vec3 low = uintBitsToFloat(gpm_impl_header3(GP_HEADER_ORIGIN));
        vec3 high = uintBitsToFloat(gpm_impl_header3(GP_HEADER_PERIOD_END));
        vec3 period = gpm_impl_period();
        vec3 per_period = uintBitsToFloat(gpm_impl_header3(GP_HEADER_PER_PERIOD));
        position = vec3(gpm_impl_wrap_axis(position.x, low.x, high.x, period.x, per_period.x),
                        gpm_impl_wrap_axis(position.y, low.y, high.y, period.y, per_period.y),
                        gpm_impl_wrap_axis(position.z, low.z, high.z, period.z, per_period.z));
    }
    return position;
}

// From the difference of two wrapped positions, that of their nearest images.
vec3 gpm_impl_nearest_image(vec3 delta, vec3 period) {
    precise vec3 other = delta - sign(delta) * period;
    return mix(delta, other, lessThan(abs(other), abs(delta)));
}

// The same without its signs, which is quicker.
vec3 gpm_impl_nearest_gap(vec3 delta, vec3 period) {
    precise vec3 other = period - abs(delta);
    return min(abs(delta), abs(other));
}
