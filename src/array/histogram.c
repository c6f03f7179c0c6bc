/* The histogram: which values count, and the line that maps them to bins. */
#include "array/steps.h"

#include "shaders/array/histogram.h"

#include <float.h>
#include <math.h>

enum {
    KEYS_A_GROUP = 4096,    /* at least */
    FLOAT_RANGE_BITS = 112, /* of 128: the rest hold a distance of many bins, and its sign */
    UNIT = 1 << 16          /* the bounds of integer bins are whole numbers of its inverse */
};

void gp_shape_key_visits(const gp_call *call, gp_pass *pass) {
    const gp_tuning *tuning = &gp_device_of(call)->tuning;
    pass->threads = tuning->histogram_threads;
    pass->tile = KEYS_A_GROUP;
    pass->max_groups = tuning->histogram_groups;
}

/* The values that count, as ranks of array/key_order.glsl: none unless first < end. */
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

/* Adds a bound in units of 2^unit, modulo 2^128, as four params from the lowest word up. It has
 * bits below the unit only if it is under 2^-59 of the other bound, and is then rounded up. */
static void add_bound(gp_pass *pass, const char *const names[4], double bound, int unit) {
    double rest = ceil(ldexp(bound, -unit));
    for (uint32_t i = 0; i < 4; i++) {
        double above = floor(rest * 0x1p-32);
        gp_add_param(pass, names[i], (uint32_t)(rest - above * 0x1p32));
        rest = above;
    }
}

/* Adds the params of array/float_bins.glsl. */
static ranks map_floats(gp_call *call, gp_pass *pass, double low, double high, uint32_t bin_count,
                        bool include_high) {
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
    gp_add_param(pass, "first_value", gp_float_bits(first));
    gp_add_param(pass, "first_place", gp_float_bits((float)fmin((first - low) * scale, bin_count)));
    gp_add_param(pass, "scale", gp_float_bits((float)scale));
    gp_add_param(pass, "doubt", gp_float_bits(is_exact ? 0 : 0x1p-21f));

    const int unit = ilogb(high - low) - FLOAT_RANGE_BITS;
    gp_add_param(pass, "unit_exponent", (uint32_t)unit);
    gp_add_param(pass, "range_in_top_word", gp_float_bits((float)ldexp(high - low, -unit - 96)));
    add_bound(pass, (const char *const[]){"low_0", "low_1", "low_2", "low_3"}, low, unit);
    add_bound(pass, (const char *const[]){"high_0", "high_1", "high_2", "high_3"}, high, unit);
    return (ranks){float_rank(first), float_rank(end) + (include_high && end == high)};
}

/* Adds a * b / divisor as four params: the whole part, then 96 bits after the point, rounded up. A
 * bin's edge is then off by less than the least distance of any value that is not on it. */
static void add_ratio(gp_pass *pass, const char *const names[4], uint64_t a, uint32_t b,
                      uint64_t divisor) {
    uint32_t words[4] = {0};
    uint64_t rest = 0;
    for (uint32_t bit = 0; bit < 128; bit++) {
        rest = 2 * rest + (bit < 32 && b << bit >> 31 ? a : 0);
        words[bit / 32] = 2 * words[bit / 32] + (uint32_t)(rest / divisor);
        rest %= divisor;
    }
    uint32_t carry = 1;
    for (uint32_t i = 4; i-- > 0;) {
        gp_add_param(pass, names[i], words[i] + carry);
        carry &= words[i] == UINT32_MAX;
    }
}

static bool is_in_units(double bound) {
    return bound >= -0x1p32 && bound <= 0x1p32 && (double)(int64_t)(bound * UNIT) == bound * UNIT;
}

/* The rank of the least integer that is not below the bound, among those from `least` on. */
static int64_t integer_rank(int64_t units, int64_t least) {
    int64_t above = units - least * UNIT;
    int64_t rank = above > 0 ? (above + UNIT - 1) / UNIT : 0;
    return rank < INT64_C(1) << 32 ? rank : INT64_C(1) << 32;
}

static ranks map_integers(gp_call *call, gp_pass *pass, double low, double high, uint32_t bin_count,
                          bool include_high, int64_t least) {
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
    add_ratio(pass, (const char *const[]){"slope_0", "slope_1", "slope_2", "slope_3"}, UNIT,
              bin_count, width);
    add_ratio(pass, (const char *const[]){"start_0", "start_1", "start_2", "start_3"}, lead,
              bin_count, width);
    return counted;
}

/* Adds the params of the kernel's bin_of. */
static ranks map_values(gp_call *call, gp_pass *pass, const gpuprim_histogram_desc *desc) {
    double low = desc->low;
    double high = low == 0 && desc->high == 0 ? desc->bin_count : desc->high;
    if (desc->bin_count == 0) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "bin_count is 0, and has no default");
    } else if (!(low < high)) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "low is %g and high is %g, but low must be below high",
                low, high);
    } else if (desc->type == GPUPRIM_F32) {
        return map_floats(call, pass, low, high, desc->bin_count, desc->include_high);
    } else {
        return map_integers(call, pass, low, high, desc->bin_count, desc->include_high,
                            desc->type == GPUPRIM_I32 ? INT32_MIN : 0);
    }
    return (ranks){0};
}

gpuprim_status gpuprim_histogram(gpuprim_context *gp, const gpuprim_histogram_desc *desc) {
    gp_call *call = gp_begin_with(gp, "gpuprim_histogram", desc);
    if (!call) {
        return gp_refusal(gp);
    }
    gp_check_scalar_type(call, desc->type);
    if (!desc->out_counts.buffer && !desc->out_offsets.buffer) {
        gp_fail(call, GPUPRIM_ERROR_MISSING, "there is no output: set out_counts or out_offsets");
    }
    gp_pass pass = {.name = "histogram", .shader = "array/histogram.comp"};
    ranks counted = map_values(call, &pass, desc);
    const unsigned output = GP_WRITE | GP_OPTIONAL;
    uint32_t bins = desc->bin_count;
    pass.count = gp_check_count(call, "count", desc->count);
    gp_view values = gp_check_view(call, "values", desc->values, 4, pass.count.max, GP_READ);
    gp_view counts = gp_check_view(call, "out_counts", desc->out_counts, 4, bins, output);
    gp_view offsets = gp_check_view(call, "out_offsets", desc->out_offsets, 4,
                                    gp_saturate(bins + UINT64_C(1)), output);
    if (!gp_ok(call)) {
        return gp_end(call);
    }
    counts = counts.buffer != 0 ? counts : gp_slice(offsets, 0, bins);
    bool cached = bins > HISTOGRAM_SHARED_WORDS;
    if (cached) {
        gp_fill(call, counts, gp_exactly(bins), 0);
    }

    if (counted.first >= counted.end) {
        pass.count = gp_exactly(0);
    }
    gp_add_buffer(&pass, "keys", values, GP_READ | GP_WIDE);
    gp_add_buffer(&pass, "counts", counts, GP_READ_WRITE);
    gp_add_define(&pass, "CACHED", cached);
    gp_add_param(&pass, "totals", gp_zeroed(call, cached ? 0 : bins + 1));
    gp_add_param(&pass, "bin_count", bins);
    gp_add_param(&pass, "first_rank", (uint32_t)counted.first);
    gp_add_param(&pass, "rank_span", (uint32_t)(counted.end - 1 - counted.first));
    gp_shape_key_visits(call, &pass);
    gp_run_ordered(call, &pass, (gp_key_order){.type = desc->type, .bit_count = 32});

    if (offsets.buffer != 0) {
        gp_scan(call, &(gp_scan_args){.op.type = GPUPRIM_U32,
                                      .values = counts,
                                      .count = gp_exactly(bins),
                                      .out_values = gp_slice(offsets, 0, bins),
                                      .out_total = gp_slice(offsets, bins, 1)});
    }
    return gp_end(call);
}
