#include "common/array_cases.h"

#include "common/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SORT .operation = ARRAY_SORT, .in_place = true
#define DEPTHS(kind) SORT, .order.type = GPUPRIM_F32, .keys = (kind), .pairs = true
#define WIDE(kind) SORT, .order.type = GPUPRIM_U64, .keys = (kind), .pairs = true
#define AT(bits) .count = 1u << (bits)

/* Each of these runs at every size of the sweep. */
static const array_case swept[] = {
    {"copy", .operation = ARRAY_COPY},     {"reduce", .operation = ARRAY_REDUCE},
    {"scan", .operation = ARRAY_SCAN},     {"compact", .operation = ARRAY_COMPACT},
    {"search", .operation = ARRAY_SEARCH}, {"sort_keys", SORT},
    {"sort_pairs", SORT, .pairs = true},
};
static const uint32_t swept_bits[] = {12, 14, 16, 18, 20, 22, 24};

static const array_case single[] = {
    {"copy/26", .operation = ARRAY_COPY, AT(26)},
    {"sort_keys/26", SORT, AT(26)},
    {"sort_pairs_u64/24", WIDE(BY_PATTERN), AT(24)},
    {"sort_tiles_u64/24", WIDE(TILE_DEPTHS), AT(24)},
    {"sort_morton_u64/24", WIDE(MORTON_CODES), AT(24)},
    {"sort_depths/n=6000000", DEPTHS(CLOUD_DEPTHS), .count = 6000000},
    {"sort_depths/scene", DEPTHS(SCENE_DEPTHS), .count = 6000000},
    {"sort_depths/signed", DEPTHS(SIGNED_DEPTHS), .count = 6000000},
    {"sort_depths_indirect/n=3000", DEPTHS(CLOUD_DEPTHS), .count = 3000, .max = 1u << 22},
    {"sort_depths_indirect/20", SORT, AT(20), .max = 1u << 24,
     .order = {.type = GPUPRIM_F32, .descending = true}, .pairs = true},
    {"bitonic_keys/20", SORT, AT(20), .algorithm = GPUPRIM_SORT_BITONIC},
    {"balanced_keys/20", SORT, AT(20), .algorithm = GPUPRIM_SORT_BALANCED},
    {"sort_keys/n=5000", SORT, .count = 5000},
    {"sort_keys/n=1001000", SORT, .count = 1001000},
    {"sort_keys/n=12345678", SORT, .count = 12345678},
    {"sort_keys_sorted/24", SORT, AT(24), .pattern = KEYS_SORTED},
    {"sort_keys_few/24", SORT, AT(24), .pattern = KEYS_FEW},
    {"sort_keys_skewed/24", SORT, AT(24), .keys = SKEWED},
    {"sort_keys_repeated/24", SORT, AT(24), .keys = REPEATED},
    {"sort_keys_evasive/24", SORT, AT(24), .keys = EVASIVE},
    {"sort_keys_equal/24", SORT, AT(24), .pattern = KEYS_EQUAL},
    {"sort_keys_f32/24", SORT, AT(24), .order.type = GPUPRIM_F32},
    {"sort_keys_unaligned/24", SORT, AT(24), .offset = 4},
    {"sort_keys_strided/24", SORT, AT(24), .stride = 16, .ours_only = true},
    {"scan/n=12345678", .operation = ARRAY_SCAN, .count = 12345678},
    {"scan_f32/24", .operation = ARRAY_FLOAT_SCAN, AT(24)},
    {"scan_in_place/24", .operation = ARRAY_SCAN, AT(24), .in_place = true},
    {"scan_unaligned/24", .operation = ARRAY_SCAN, AT(24), .offset = 4},
    {"scan_strided/24", .operation = ARRAY_SCAN, AT(24), .stride = 16, .ours_only = true},
    {"reduce_unaligned/24", .operation = ARRAY_REDUCE, AT(24), .offset = 4},
    {"compact/n=12345678", .operation = ARRAY_COMPACT, .count = 12345678},
    {"compact_sparse/24", .operation = ARRAY_COMPACT, AT(24), .sparse = true},
    {"compact_unaligned/24", .operation = ARRAY_COMPACT, AT(24), .offset = 4},
    {"search/n=12345678", .operation = ARRAY_SEARCH, .count = 12345678},
    {"search_unaligned/24", .operation = ARRAY_SEARCH, AT(24), .offset = 4},
    {"expand/24", .operation = ARRAY_EXPAND, AT(24), .ours_only = true},
    {"gather/24", .operation = ARRAY_GATHER, AT(24)},
    {"gather/26", .operation = ARRAY_GATHER, AT(26)},
    {"search/26", .operation = ARRAY_SEARCH, AT(26)},
    {"portable/reduce/24", .operation = ARRAY_REDUCE, AT(24), .ours_only = true},
    {"portable/scan/24", .operation = ARRAY_SCAN, AT(24), .ours_only = true},
    {"portable/compact/24", .operation = ARRAY_COMPACT, AT(24), .ours_only = true},
    {"portable/search/24", .operation = ARRAY_SEARCH, AT(24), .ours_only = true},
    {"portable/sort_keys/12", SORT, AT(12), .ours_only = true},
    {"portable/sort_keys/20", SORT, AT(20), .ours_only = true},
    {"portable/sort_keys/24", SORT, AT(24), .ours_only = true},
    {"portable/sort_pairs/24", SORT, AT(24), .pairs = true, .ours_only = true},
    {"portable/bitonic_keys/20", SORT, AT(20), .algorithm = GPUPRIM_SORT_BITONIC,
     .ours_only = true},
};

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

bool array_case_at(size_t index, array_case *out) {
    const size_t sweep = COUNT_OF(swept) * COUNT_OF(swept_bits);
    if (index < sweep) {
        const array_case *family = &swept[index / COUNT_OF(swept_bits)];
        uint32_t bits = swept_bits[index % COUNT_OF(swept_bits)];
        *out = *family;
        out->count = 1u << bits;
        (void)snprintf(out->name, sizeof out->name, "%.32s/%u", family->name, bits);
    } else if (index - sweep < COUNT_OF(single)) {
        *out = single[index - sweep];
    } else {
        return false;
    }
    out->order.type = out->order.type != 0 ? out->order.type : GPUPRIM_U32;
    return true;
}

uint32_t array_capacity(const array_case *c) {
    return c->max != 0 ? c->max : c->count;
}

/* A radix sort, 8 bits at a time, since the tests' merge sort is too slow for 2^26 keys. */
static void sort_words(uint32_t *words, uint32_t count) {
    uint32_t *other = allocate_or_exit(count, 4);
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        const uint32_t *from = shift % 16 ? other : words;
        uint32_t *to = shift % 16 ? words : other;
        size_t starts[257] = {0};
        for (uint32_t i = 0; i < count; i++) {
            starts[(from[i] >> shift & 255) + 1]++;
        }
        for (size_t digit = 1; digit < 256; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (uint32_t i = 0; i < count; i++) {
            to[starts[from[i] >> shift & 255]++] = from[i];
        }
    }
    free(other);
}

array_data array_input(const array_case *c) {
    mesh bunny = {0};
    if (c->keys == MORTON_CODES) {
        const char *path = report_data_path(c->name, "stanford-bunny.obj");
        if (!path || !mesh_load(path, &bunny)) {
            return (array_data){0};
        }
    }
    rng r = {c->count};
    array_data data = {allocate_or_exit(c->count, reference_key_size(c->order.type)),
                       allocate_or_exit(c->count, 4)};
    if (c->keys == BY_PATTERN) {
        make_keys(&r, c->pattern, c->order.type, c->count, data.first);
    } else {
        make_sort_keys(&r, c->keys, &bunny, c->count, data.first);
    }
    mesh_free(&bunny);
    for (uint32_t i = 0; i < c->count; i++) {
        /* CUB orders NaNs by their bits, so a float key that would be one loses an exponent bit. */
        if (c->order.type == GPUPRIM_F32 && (data.first[i] << 1) > 0xFF000000u) {
            data.first[i] ^= 0x00800000u;
        }
        if (c->operation == ARRAY_COMPACT) {
            data.second[i] = rng_below(&r, c->sparse ? 1000 : 2) == 1;
        } else if (c->operation == ARRAY_EXPAND) {
            data.first[i] = i % 2 ? 2 - data.first[i - 1] : rng_below(&r, 3);
        } else if (c->operation == ARRAY_FLOAT_SCAN) {
            float value = rng_unit(&r);
            memcpy(&data.first[i], &value, sizeof value);
        } else if (c->operation == ARRAY_GATHER) {
            data.second[i] = rng_below(&r, c->count);
        } else {
            data.second[i] = c->operation == ARRAY_SEARCH ? rng_u32(&r) : i;
        }
    }
    if (c->operation == ARRAY_SEARCH) {
        sort_words(data.first, c->count);
    }
    return data;
}

/* The values are input indices. If each pair of key and index comes from the input, and the pairs
 * strictly ascend, the result can only be the stable order. */
static bool is_sorted_pairs(const array_case *c, array_data input, array_data result) {
    size_t words = reference_key_size(c->order.type) / 4;
    for (uint32_t i = 0; i < c->count; i++) {
        uint32_t source = result.second[i];
        int sign = i > 0 ? reference_compare(c->order, result.first, i - 1, result.first, i) : -1;
        if (source >= c->count || sign > 0 || (sign == 0 && result.second[i - 1] >= source) ||
            memcmp(&result.first[i * words], &input.first[source * words], 4 * words) != 0) {
            return false;
        }
    }
    return true;
}

/* Whether the result is in order and has the same keys as the input. */
static bool is_sorted_keys(const array_case *c, array_data input, array_data result) {
    for (uint32_t i = 1; i < c->count; i++) {
        if (reference_compare(c->order, result.first, i - 1, result.first, i) > 0) {
            return false;
        }
    }
    if (c->order.type != GPUPRIM_U32) {
        sort_words(result.first, c->count);
    }
    sort_words(input.first, c->count);
    return memcmp(input.first, result.first, (size_t)c->count * 4) == 0;
}

static bool are_lower_bounds(const array_case *c, array_data input, const uint32_t *bounds) {
    for (uint32_t i = 0; i < c->count; i++) {
        uint32_t bound = bounds[i];
        if (bound > c->count || (bound > 0 && input.first[bound - 1] >= input.second[i]) ||
            (bound < c->count && input.first[bound] < input.second[i])) {
            return false;
        }
    }
    return true;
}

/* The order of the additions is unspecified, so each sum need only be near the exact one. */
static bool are_float_sums(const array_case *c, array_data input, const uint32_t *sums) {
    double exact = 0;
    for (uint32_t i = 0; i < c->count; i++) {
        float value, sum;
        memcpy(&value, &input.first[i], sizeof value);
        memcpy(&sum, &sums[i], sizeof sum);
        exact += (double)value;
        if (!(fabs((double)sum - exact) <= 1e-5 * exact)) {
            return false;
        }
    }
    return true;
}

bool array_verify(const array_case *c, array_data input, array_data result, uint32_t total) {
    if (c->operation == ARRAY_SORT) {
        return c->pairs ? is_sorted_pairs(c, input, result) : is_sorted_keys(c, input, result);
    }
    if (c->operation == ARRAY_SEARCH) {
        return are_lower_bounds(c, input, result.first);
    }
    if (c->operation == ARRAY_FLOAT_SCAN) {
        return are_float_sums(c, input, result.first);
    }
    uint32_t *expected = allocate_or_exit(c->count, 4);
    uint32_t *spare = allocate_or_exit(c->count, 4);
    uint32_t outputs = c->count;
    bool total_matches = true;
    if (c->operation == ARRAY_COPY) {
        memcpy(expected, input.first, (size_t)c->count * 4);
    } else if (c->operation == ARRAY_GATHER) {
        reference_gather(input.first, 4, c->count, input.second, c->count, expected);
    } else if (c->operation == ARRAY_COMPACT) {
        outputs = reference_compact(input.second, c->count, spare);
        reference_gather(input.first, 4, c->count, spare, outputs, expected);
        total_matches = total == outputs;
    } else if (c->operation == ARRAY_EXPAND) {
        total_matches = total == reference_expand(input.first, c->count, c->count, expected, spare);
    } else {
        uint32_t sum =
            reference_scan(GPUPRIM_U32, GPUPRIM_SUM, false, input.first, c->count, expected);
        outputs = c->operation == ARRAY_SCAN ? c->count : 0;
        total_matches = c->operation == ARRAY_SCAN || total == sum;
    }
    bool same = outputs == 0 || memcmp(expected, result.first, (size_t)outputs * 4) == 0;
    free(expected);
    free(spare);
    return same && total_matches;
}

void array_data_free(array_data data) {
    free(data.first);
    free(data.second);
}
