#include "group_reference.h"

#include <math.h>
#include <string.h>

void reference_segmented_reduce(gpuprim_type type, gpuprim_op op, uint32_t components,
                                const uint32_t *values, const uint32_t *offsets,
                                uint32_t segment_count, uint32_t *out_totals,
                                uint32_t *out_indices) {
    for (size_t s = 0; s < segment_count; s++) {
        for (size_t c = 0; c < components; c++) {
            uint32_t total = reference_identity(type, op);
            for (size_t i = offsets[s]; i < offsets[s + 1]; i++) {
                total = reference_combine(type, op, total, values[i * components + c]);
            }
            out_totals[s * components + c] = total;
            if (out_indices) {
                uint32_t i = offsets[s];
                while (i < offsets[s + 1] && values[(size_t)i * components + c] != total) {
                    i++;
                }
                out_indices[s * components + c] = i < offsets[s + 1] ? i : GPUPRIM_NONE;
            }
        }
    }
}

void reference_segmented_scan(gpuprim_type type, gpuprim_op op, bool inclusive,
                              const uint32_t *values, const uint32_t *offsets,
                              uint32_t segment_count, uint32_t *out_values, uint32_t *out_totals) {
    for (uint32_t s = 0; s < segment_count; s++) {
        out_totals[s] = reference_scan(type, op, inclusive, values + offsets[s],
                                       offsets[s + 1] - offsets[s], out_values + offsets[s]);
    }
}

void reference_segmented_sort(reference_order order, const uint32_t *keys, const uint32_t *offsets,
                              uint32_t segment_count, uint32_t *out_indices) {
    size_t key_words = reference_key_size(order.type) / 4;
    for (uint32_t s = 0; s < segment_count; s++) {
        uint32_t first = offsets[s];
        reference_sort(order, keys + first * key_words, offsets[s + 1] - first,
                       out_indices + first);
        for (uint32_t i = first; i < offsets[s + 1]; i++) {
            out_indices[i] += first;
        }
    }
}

uint32_t reference_runs(reference_order order, const uint32_t *keys, uint32_t count,
                        uint32_t *out_offsets) {
    uint32_t runs = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || reference_compare(order, keys, i - 1, keys, i) != 0) {
            out_offsets[runs++] = i;
        }
    }
    out_offsets[runs] = count;
    return runs;
}

/* The sign of a sum of products, exactly. Each product is split into two doubles, and the sum is
 * kept as terms that do not overlap, from the least up (Shewchuk 1997). */
static bool is_negative(const double factors[3][2]) {
    double terms[6];
    for (size_t count = 0; count < 6; count++) {
        const double *f = factors[count / 2];
        const double product = f[0] * f[1];
        double sum = count % 2 ? product : fma(f[0], f[1], -product);
        for (size_t i = 0; i < count; i++) {
            const double next = sum + terms[i], part = next - sum;
            terms[i] = (sum - (next - part)) + (terms[i] - part);
            sum = next;
        }
        terms[count] = sum;
    }
    size_t top = 5;
    while (top > 0 && terms[top] == 0) {
        top--;
    }
    return terms[top] < 0;
}

static uint32_t float_bin(reference_bins bins, double value) {
    if (!(value >= bins.low && value < bins.high)) {
        return GPUPRIM_NONE;
    }
    const double edge = round((value - bins.low) / (bins.high - bins.low) * bins.count);
    const double past[3][2] = {
        {value, bins.count}, {bins.low, edge - bins.count}, {bins.high, -edge}};
    return (uint32_t)edge - is_negative(past);
}

/* In units of 2^-16, where the product takes up to 81 bits. */
static uint32_t integer_bin(reference_bins bins, int64_t value) {
    __extension__ typedef unsigned __int128 wide;
    const int64_t unit = 1 << 16;
    int64_t low = (int64_t)(bins.low * (double)unit), high = (int64_t)(bins.high * (double)unit);
    if (value * unit < low || value * unit >= high) {
        return GPUPRIM_NONE;
    }
    return (uint32_t)((wide)(value * unit - low) * bins.count / (wide)(high - low));
}

uint32_t reference_bin(reference_bins bins, uint32_t value) {
    if (bins.low == 0 && bins.high == 0) {
        bins.high = bins.count;
    }
    if (bins.type == GPUPRIM_F32) {
        float real;
        memcpy(&real, &value, sizeof real);
        return float_bin(bins, real);
    }
    return integer_bin(bins, bins.type == GPUPRIM_I32 ? (int64_t)(int32_t)value : (int64_t)value);
}

void reference_histogram(reference_bins bins, const uint32_t *values, uint32_t count,
                         uint32_t *out_counts) {
    memset(out_counts, 0, sizeof *out_counts * bins.count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bin = reference_bin(bins, values[i]);
        if (bin != GPUPRIM_NONE) {
            out_counts[bin]++;
        }
    }
}
