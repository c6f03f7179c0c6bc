#include "common/group_cases.h"

#include "common/report.h"
#include "random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ITEMS (1u << 24)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const group_division divisions[] = {
    {"none", .least = 0, .most = 0},
    {"short", .least = 1, .most = 64},
    {"medium", .least = 1, .most = 4096},
    {"long", .least = ITEMS / 16, .most = ITEMS / 16},
    {"4", .least = 4, .most = 4},
    {"64", .least = 64, .most = 64},
    {"1000", .least = 1000, .most = 1000},
    {"5000", .least = 5000, .most = 5000},
    {"20000", .least = 20000, .most = 20000},
    {"one", .least = ITEMS, .most = ITEMS},
    {"mixed", .least = 4, .most = 4, .first = ITEMS / 2},
    {"skewed", .least = 4, .most = 1u << 18, .log_uniform = true},
};

/* A case for each division that is listed, or for all of them. */
typedef struct segmented_family {
    const char *name;
    group_operation operation;
    gpuprim_type type;
    const char *divisions;
    const char *with_baseline;
} segmented_family;

static const segmented_family families[] = {
    {"segmented_sort", GROUP_SORT_PAIRS, GPUPRIM_U32, NULL, " short medium long "},
    {"segmented_sort_keys", GROUP_SORT_KEYS, GPUPRIM_U32, " none 4 medium long ", ""},
    {"segmented_reduce", GROUP_SUM, GPUPRIM_F32, NULL, " short medium long "},
    {"segmented_argmin", GROUP_ARGMIN, GPUPRIM_F32, " none 4 medium one ", ""},
    {"segmented_scan", GROUP_SCAN, GPUPRIM_U32, NULL, ""},
    {"segmented_scan_f32", GROUP_SCAN, GPUPRIM_F32, " none 4 medium one ", ""},
};

static const group_case single[] = {
    {"runs/24", GROUP_RUNS, GPUPRIM_U32, .division = {.least = 1, .most = 16},
     .has_baseline = true},
    {"histogram/24", GROUP_HISTOGRAM, GPUPRIM_F32, .slots = 256, .has_baseline = true},
    {"histogram_equal/24", GROUP_HISTOGRAM, GPUPRIM_F32, .slots = 256, .pattern = GROUP_EQUAL,
     .has_baseline = true},
    {"histogram_64k/24", GROUP_HISTOGRAM, GPUPRIM_U32, .slots = 1u << 16},
    {"histogram_64k_equal/24", GROUP_HISTOGRAM, GPUPRIM_U32, .slots = 1u << 16,
     .pattern = GROUP_EQUAL},
    {"histogram_4m/24", GROUP_HISTOGRAM, GPUPRIM_U32, .slots = 1u << 22},
    {"histogram_4m_equal/24", GROUP_HISTOGRAM, GPUPRIM_U32, .slots = 1u << 22,
     .pattern = GROUP_EQUAL},
    {"argmin/24", GROUP_ARGMIN, GPUPRIM_F32, .has_baseline = true},
    {"select/24", GROUP_SELECT, GPUPRIM_F32, .slots = 1024, .has_baseline = true},
    {"select_equal/24", GROUP_SELECT, GPUPRIM_F32, .slots = 1024, .pattern = GROUP_EQUAL},
    {"select_falling/24", GROUP_SELECT, GPUPRIM_F32, .slots = 1024, .pattern = GROUP_FALLING},
    {"reduce_27/20", GROUP_SUM, GPUPRIM_F32, .count = ITEMS / 16, .components = 27},
    {"scatter/24", GROUP_SCATTER, GPUPRIM_U32, .count = ITEMS},
};

static bool is_listed(const char *list, const char *name) {
    char word[16];
    (void)snprintf(word, sizeof word, " %s ", name);
    return !list || strstr(list, word);
}

bool group_case_at(size_t index, group_case *out) {
    for (size_t i = 0; i < COUNT_OF(families) * COUNT_OF(divisions); i++) {
        const segmented_family *family = &families[i / COUNT_OF(divisions)];
        const group_division *division = &divisions[i % COUNT_OF(divisions)];
        if (is_listed(family->divisions, division->name) && index-- == 0) {
            *out = (group_case){.operation = family->operation,
                                .type = family->type,
                                .count = ITEMS,
                                .components = 1,
                                .division = *division,
                                .has_baseline = is_listed(family->with_baseline, division->name)};
            (void)snprintf(out->name, sizeof out->name, "%s/%s", family->name, division->name);
            return true;
        }
    }
    if (index >= COUNT_OF(single)) {
        return false;
    }
    *out = single[index];
    out->count = out->count != 0 ? out->count : ITEMS;
    out->components = out->components != 0 ? out->components : 1;
    return true;
}

static uint32_t next_length(rng *r, const group_division *d) {
    if (d->log_uniform) {
        return (uint32_t)(d->least * pow((double)d->most / d->least, (double)rng_unit(r)));
    }
    return d->most != 0 ? d->least + rng_below(r, d->most - d->least + 1) : UINT32_MAX;
}

static void divide(const group_case *c, group_input *input) {
    rng r = {1};
    input->offsets = allocate_or_exit((size_t)c->count + 1, 4);
    for (uint32_t end = 0; end < c->count;) {
        uint32_t length =
            end == 0 && c->division.first != 0 ? c->division.first : next_length(&r, &c->division);
        end += length < c->count - end ? length : c->count - end;
        input->offsets[++input->segment_count] = end;
    }
}

static void make_values(const group_case *c, group_input *input) {
    rng r = {c->count};
    input->value_words = (size_t)c->count * c->components;
    input->values = allocate_or_exit(input->value_words, 4);
    for (size_t i = 0; i < input->value_words; i++) {
        if (c->pattern == GROUP_EQUAL && i > 0) {
            input->values[i] = input->values[0];
        } else if (c->type == GPUPRIM_F32) {
            float value = c->pattern == GROUP_FALLING ? (float)(c->count - 1 - i) / (float)c->count
                                                      : rng_unit(&r);
            memcpy(&input->values[i], &value, sizeof value);
        } else {
            input->values[i] =
                c->operation == GROUP_HISTOGRAM ? rng_below(&r, c->slots) : rng_u32(&r);
        }
    }
}

/* The lowest bit alternates, so that no two runs join by chance. */
static void make_runs(group_input *input) {
    for (uint32_t run = 0; run < input->segment_count; run++) {
        uint32_t key = input->values[input->offsets[run]] << 1 | run % 2;
        for (uint32_t i = input->offsets[run]; i < input->offsets[run + 1]; i++) {
            input->values[i] = key;
        }
    }
}

static uint32_t *make_indices(uint32_t count, bool shuffled) {
    rng r = {2};
    uint32_t *indices = allocate_or_exit(count, 4);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = shuffled ? rng_below(&r, i + 1) : i;
        indices[i] = indices[other];
        indices[other] = i;
    }
    return indices;
}

group_input group_input_make(const group_case *c) {
    group_input input = {.result_words = c->slots != 0 ? c->slots : c->count};
    divide(c, &input);
    make_values(c, &input);
    if (c->operation == GROUP_RUNS) {
        make_runs(&input);
        input.result_words++;
    } else if (c->operation == GROUP_SORT_PAIRS || c->operation == GROUP_SCATTER) {
        input.indices = make_indices(c->count, c->operation == GROUP_SCATTER);
    } else if (c->operation == GROUP_SUM || c->operation == GROUP_ARGMIN) {
        input.result_words = (size_t)input.segment_count * c->components;
    }
    return input;
}

void group_input_free(group_input input) {
    free(input.values);
    free(input.indices);
    free(input.offsets);
}

bool group_has_second(const group_case *c) {
    return c->operation == GROUP_SORT_PAIRS || c->operation == GROUP_ARGMIN ||
           c->operation == GROUP_RUNS || c->operation == GROUP_SELECT;
}
