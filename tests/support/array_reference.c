#include "array_reference.h"

#include "float_bits.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

uint32_t reference_identity(gpuprim_type type, gpuprim_op op) {
    if (op == GPUPRIM_SUM) {
        return 0;
    }
    if (type == GPUPRIM_F32) {
        return bits_of(op == GPUPRIM_MIN ? INFINITY : -INFINITY);
    }
    if (type == GPUPRIM_I32) {
        return (uint32_t)(op == GPUPRIM_MIN ? INT32_MAX : INT32_MIN);
    }
    return op == GPUPRIM_MIN ? UINT32_MAX : 0;
}

static bool is_less(gpuprim_type type, uint32_t a, uint32_t b) {
    if (type == GPUPRIM_F32) {
        return float_of(a) < float_of(b) || (a == bits_of(-0.0f) && b == bits_of(0.0f));
    }
    return type == GPUPRIM_I32 ? (int32_t)a < (int32_t)b : a < b;
}

uint32_t reference_combine(gpuprim_type type, gpuprim_op op, uint32_t a, uint32_t b) {
    if (op == GPUPRIM_SUM) {
        return type == GPUPRIM_F32 ? bits_of(float_of(a) + float_of(b)) : a + b;
    }
    return (op == GPUPRIM_MIN ? is_less(type, b, a) : is_less(type, a, b)) ? b : a;
}

uint32_t reference_scan(gpuprim_type type, gpuprim_op op, bool inclusive, const uint32_t *values,
                        uint32_t count, uint32_t *out_values) {
    uint32_t total = reference_identity(type, op);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t next = reference_combine(type, op, total, values[i]);
        out_values[i] = inclusive ? next : total;
        total = next;
    }
    return total;
}

uint32_t reference_compact(const uint32_t *flags, uint32_t count, uint32_t *out_indices) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (flags[i] != 0) {
            out_indices[kept++] = i;
        }
    }
    return kept;
}

uint32_t reference_expand(const uint32_t *counts, uint32_t count, uint32_t capacity,
                          uint32_t *out_sources, uint32_t *out_ranks) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t rank = 0; rank < counts[i] && total + rank < capacity; rank++) {
            out_sources[total + rank] = i;
            out_ranks[total + rank] = rank;
        }
        total += counts[i];
    }
    return total < UINT32_MAX ? (uint32_t)total : UINT32_MAX;
}

void reference_gather(const void *records, size_t record_size, uint32_t record_count,
                      const uint32_t *indices, uint32_t count, void *out_records) {
    for (uint32_t i = 0; i < count; i++) {
        char *out = (char *)out_records + i * record_size;
        if (indices[i] < record_count) {
            memcpy(out, (const char *)records + indices[i] * record_size, record_size);
        } else {
            memset(out, 0, record_size);
        }
    }
}

size_t reference_key_size(gpuprim_type type) {
    return type == GPUPRIM_U64 ? 8 : 4;
}

static uint64_t compared_bits(reference_order order, const uint32_t *keys, size_t i) {
    uint64_t key =
        order.type == GPUPRIM_U64 ? (uint64_t)keys[2 * i + 1] << 32 | keys[2 * i] : keys[i];
    key >>= order.first_bit;
    return order.bit_count % 64 != 0 ? key % (UINT64_C(1) << order.bit_count) : key;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int reference_compare(reference_order order, const uint32_t *a, size_t i, const uint32_t *b,
                      size_t j) {
    int sign;
    if (order.type == GPUPRIM_F32) {
        float x = float_of(a[i]);
        float y = float_of(b[j]);
        sign = isnan(x) || isnan(y) ? (isnan(x) != 0) - (isnan(y) != 0) : COMPARE(x, y);
    } else if (order.type == GPUPRIM_I32) {
        sign = COMPARE((int32_t)a[i], (int32_t)b[j]);
    } else {
        sign = COMPARE(compared_bits(order, a, i), compared_bits(order, b, j));
    }
    return order.descending ? -sign : sign;
}

static void merge(reference_order order, const uint32_t *keys, const uint32_t *from, size_t middle,
                  size_t end, uint32_t *to) {
    size_t left = 0;
    size_t right = middle;
    for (size_t i = 0; i < end; i++) {
        bool take_left =
            right == end ||
            (left < middle && reference_compare(order, keys, from[left], keys, from[right]) <= 0);
        to[i] = from[take_left ? left++ : right++];
    }
}

void reference_sort(reference_order order, const uint32_t *keys, uint32_t count,
                    uint32_t *out_indices) {
    uint32_t *previous = malloc(sizeof *previous * count + 1);
    if (!previous) {
        abort();
    }
    for (uint32_t i = 0; i < count; i++) {
        out_indices[i] = i;
    }
    for (size_t width = 1; width < count; width *= 2) {
        memcpy(previous, out_indices, sizeof *previous * count);
        for (size_t first = 0; first + width < count; first += 2 * width) {
            size_t end = count - first < 2 * width ? count - first : 2 * width;
            merge(order, keys, previous + first, width, end, out_indices + first);
        }
    }
    free(previous);
}

uint32_t reference_search(reference_order order, gpuprim_search_mode mode, const uint32_t *keys,
                          uint32_t key_count, const uint32_t *query) {
    int limit = mode == GPUPRIM_SEARCH_UPPER_BOUND ? 1 : 0;
    uint32_t bound = 0;
    for (uint32_t step = 1u << 30; step > 0; step /= 2) {
        if (bound + step <= key_count &&
            reference_compare(order, keys, bound + step - 1, query, 0) < limit) {
            bound += step;
        }
    }
    bool found = bound < key_count && reference_compare(order, keys, bound, query, 0) == 0;
    return mode == GPUPRIM_SEARCH_EXACT && !found ? GPUPRIM_NONE : bound;
}

void make_keys(rng *r, key_pattern pattern, gpuprim_type type, uint32_t count, uint32_t *out_keys) {
    static const uint32_t special[16] = {0x00000000, 0x80000000, 0x7F800000, 0xFF800000,
                                         0x7FC00000, 0xFFC00000, 0x7F800001, 0xFF800001,
                                         0x00000001, 0x80000001, 0x7FFFFFFF, 0xFFFFFFFF,
                                         0x3F800000, 0xBF800000, 0x7F7FFFFF, 0xFF7FFFFF};
    uint32_t few[16];
    for (size_t i = 0; i < 16; i++) {
        few[i] = rng_u32(r);
    }
    size_t words = reference_key_size(type) / 4;
    for (size_t word = 0; word < count * words; word++) {
        uint32_t ramp = (uint32_t)(word / words) * (UINT32_MAX / count);
        switch (pattern) {
        case KEYS_FEW:
            out_keys[word] = few[rng_below(r, 16)];
            break;
        case KEYS_EQUAL:
            out_keys[word] = few[0];
            break;
        case KEYS_SORTED:
            out_keys[word] = ramp;
            break;
        case KEYS_REVERSED:
            out_keys[word] = ~ramp;
            break;
        case KEYS_SPECIAL:
            out_keys[word] = special[rng_below(r, 16)];
            break;
        default:
            out_keys[word] = rng_u32(r);
        }
    }
}
