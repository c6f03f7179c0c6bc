/* The histogram. The CPU works out which values count, and the linear map from values to bins. */
#include "array/steps.h"

#include <float.h>
#include <math.h>

enum {
    OTHER_RANGES = 1,       /* an id for gp_foresees */
    KEYS_A_GROUP = 4096,    /* at least */
    FLOAT_RANGE_BITS = 112, /* of 128 bits; the others hold a signed distance of many bins */
    UNIT = 1 << 16          /* for integers, the bounds must be multiples of 1 / UNIT */
};

void gp_shape_key_visits(const gp_call *call, gp_pass *pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    pass->threads = tuning->histogram_threads;
    pass->tile = KEYS_A_GROUP;
    pass->max_groups = tuning->histogram_groups;
}

/* The values that are counted, as ranks (array/key_order.glsl). Empty unless first < end. */
typedef struct ranks {
    int64_t first, end;
} ranks;

/* The least float that is not below the bound. */
static float float_from(double bound) {
    float nearest = (float)bound;
    return nearest < bound ? nextafterf(nearest, INFINITY) : nearest;
}

static int64_t float_rank(float value) {
    uint32_t bits = gp_float_bits(value);
    int64_t magnitude = bits & 0x7FFFFFFFu;
    return 0x7F800000 + (bits >> 31 ? -magnitude : magnitude);
}

/* A bound as a 128-bit integer in units of 2^unit, modulo 2^128, lowest word first. It needs
 * rounding, which is upwards, only if it is smaller than 2^-59 times the other bound. */
static gp_uvec4 in_units(double bound, int unit) {
    gp_uvec4 words;
    double rest = ceil(ldexp(bound, -unit));
    for (uint32_t i = 0; i < 4; i++) {
        double above = floor(rest * 0x1p-32);
        words.v[i] = (uint32_t)(rest - above * 0x1p32);
        rest = above;
    }
    return words;
}

static ranks map_floats(gp_call *call, gp_array_float_bins_part *part, double low, double high,
                        uint32_t bin_count, bool include_high) {
    double scale = bin_count / (high - low);
    if (low < -FLT_MAX || high > FLT_MAX || high - low > FLT_MAX || scale < FLT_MIN ||
        scale > 0x1p100) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "low is %g and high is %g, but the range must fit a float, and a bin must be from "
                "2^-100 to 2^126 wide",
                low, high);
        return (ranks){0};
    }
    const float first = float_from(low), end = float_from(high);
    int exponent;
    const bool is_exact = low == 0 && frexp(scale, &exponent) == 0.5 && scale * high == bin_count;
    const int unit = ilogb(high - low) - FLOAT_RANGE_BITS;
    *part =
        (gp_array_float_bins_part){.first_value = first,
                                   .first_place = (float)fmin((first - low) * scale, bin_count),
                                   .scale = (float)scale,
                                   .PLACES_ARE_EXACT = is_exact != gp_foresees(call, OTHER_RANGES),
                                   .unit_exponent = unit,
                                   .range_in_top_word = (float)ldexp(high - low, -unit - 96),
                                   .low_bound = in_units(low, unit),
                                   .high_bound = in_units(high, unit)};
    return (ranks){float_rank(first), float_rank(end) + (include_high && end == high)};
}

/* a * b / divisor in fixed point: the whole part, then 96 bits after the point, rounded up. The
 * error is too small to move a bin's edge past any integer, so every value finds its exact bin. */
static gp_uvec4 ratio(uint64_t a, uint32_t b, uint64_t divisor) {
    gp_uvec4 words = {{0}};
    uint64_t rest = 0;
    for (uint32_t bit = 0; bit < 128; bit++) {
        rest = 2 * rest + (bit < 32 && b << bit >> 31 ? a : 0);
        words.v[bit / 32] = 2 * words.v[bit / 32] + (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    bool carry = true;
    for (uint32_t i = 4; carry && i-- > 0;) {
        carry = ++words.v[i] == 0;
    }
    return words;
}

static bool is_in_units(double bound) {
    return bound >= -0x1p32 && bound <= 0x1p32 && (double)(int64_t)(bound * UNIT) == bound * UNIT;
}

/* The rank of the least integer at or above the bound `units` / UNIT. `least` has rank 0. */
static int64_t integer_rank(int64_t units, int64_t least) {
    int64_t above = units - least * UNIT;
    int64_t rank = above > 0 ? (above + UNIT - 1) / UNIT : 0;
    return rank < INT64_C(1) << 32 ? rank : INT64_C(1) << 32;
}

static ranks map_integers(gp_call *call, gp_array_histogram_pass *pass, double low, double high,
                          uint32_t bin_count, bool include_high, int64_t least) {
    if (!is_in_units(low) || !is_in_units(high)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "low is %.17g and high is %.17g, but for integers each must be a multiple of "
                "2^-16, from -2^32 to 2^32",
                low, high);
        return (ranks){0};
    }
    int64_t low_units = (int64_t)(low * UNIT);
    int64_t high_units = (int64_t)(high * UNIT);
    ranks counted = {integer_rank(low_units, least),
                     integer_rank(high_units + include_high, least)};
    uint64_t width = (uint64_t)(high_units - low_units);
    uint64_t lead =
        counted.first < counted.end ? (uint64_t)((counted.first + least) * UNIT - low_units) : 0;
    pass->bin_slope = ratio(UNIT, bin_count, width);
    pass->bin_start = ratio(lead, bin_count, width);
    return counted;
}

/* Sets the params of the kernel's bin_of. */
static ranks map_values(gp_call *call, gp_array_histogram_pass *pass,
                        const gpuprim_histogram_desc *desc) {
    double low = desc->low;
    double high = low == 0 && desc->high == 0 ? desc->bin_count : desc->high;
    if (desc->bin_count == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "bin_count is 0, and has no default");
    } else if (!(low < high)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "low is %g and high is %g, but low must be below high",
                low, high);
    } else if (desc->type == GPUPRIM_F32) {
        return map_floats(call, &pass->float_bins, low, high, desc->bin_count, desc->include_high);
    } else {
        return map_integers(call, pass, low, high, desc->bin_count, desc->include_high,
                            desc->type == GPUPRIM_I32 ? INT32_MIN : 0);
    }
    return (ranks){0};
}

static void histogram(gp_call *call, const gpuprim_histogram_desc *desc) {
    gp_check_scalar_type(call, desc->type);
    gp_array_histogram_pass pass =
        GP_PASS(array_histogram, .name = "histogram", .bin_count = desc->bin_count);
    ranks counted = map_values(call, &pass, desc);
    uint32_t bins = desc->bin_count;
    pass.count = gp_check_count(call, "count", desc->count);
    pass.keys = gp_check_view(call, "values", desc->values, 4, pass.count.max, GP_READ);
    gp_view counts = gp_check_view(call, "out_counts", desc->out_counts, 4, bins, GP_OUTPUT);
    gp_view offsets = gp_check_view(call, "out_offsets", desc->out_offsets, 4,
                                    gp_saturate(bins + UINT64_C(1)), GP_OUTPUT);
    gp_require_an_output(call);
    counts = counts.buffer != 0 ? counts : gp_slice(offsets, 0, bins);
    pass.SHARED_WORDS = gp_device_of(call)->tuning.histogram_words;
    pass.CACHED = bins > pass.SHARED_WORDS;
    if (pass.CACHED) {
        gp_fill(call, counts, gp_exactly(bins), 0);
    }

    if (counted.first >= counted.end) {
        pass.count = gp_exactly(0);
    }
    pass.counts = counts;
    pass.totals = gp_zeroed(call, pass.CACHED ? 0 : bins + 1);
    pass.first_rank = (uint32_t)counted.first;
    pass.rank_span = (uint32_t)(counted.end - 1 - counted.first);
    pass.key_order = gp_key_order_part((gp_key_order){.type = desc->type, .bit_count = 32});
    gp_shape_key_visits(call, &pass.pass);
    gp_run(call, &pass.pass);

    if (offsets.buffer != 0) {
        gp_scan(call, &(gp_scan_args){.op.type = GPUPRIM_U32,
                                      .values = counts,
                                      .count = gp_exactly(bins),
                                      .out_values = gp_slice(offsets, 0, bins),
                                      .out_total = gp_slice(offsets, bins, 1)});
    }
}

GP_OPERATION(gpuprim_histogram, gpuprim_histogram_desc, histogram)
