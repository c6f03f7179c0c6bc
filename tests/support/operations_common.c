#include "operations_common.h"

void add_field(operation *op, operation_field field) {
    assert_true(op->field_count < sizeof op->fields / sizeof *op->fields);
    op->fields[op->field_count++] = field;
}

void add_view(operation *op, operation_field field, const void *data) {
    *(gpuprim_view *)field.address =
        op->options.strided
            ? test_view_at(op->env, data, field.items, field.size, 4, field.size + 4)
            : test_view(op->env, data, field.items, field.size);
    add_field(op, field);
}

void add_count(operation *op, const char *name, gpuprim_count *count, uint32_t n) {
    *count = op->options.gpu_counts ? test_gpu_count(op->env, n, n) : (gpuprim_count){.max = n};
    add_field(op, (operation_field){name, FIELD_COUNT, count, 0, 0});
}

uint32_t *random_words_below(const operation *op, size_t n, uint32_t bound) {
    rng r = {n + bound};
    uint32_t *words = test_array(op->env, n, sizeof *words);
    for (size_t i = 0; i < n; i++) {
        words[i] = rng_below(&r, bound);
    }
    return words;
}

uint32_t *multiples_of(const operation *op, size_t n, uint32_t step) {
    uint32_t *words = test_array(op->env, n, sizeof *words);
    for (uint32_t i = 0; i < n; i++) {
        words[i] = i * step;
    }
    return words;
}

float *unit_floats(const operation *op, size_t n) {
    rng r = {n};
    float *floats = test_array(op->env, n, sizeof *floats);
    for (size_t i = 0; i < n; i++) {
        floats[i] = rng_unit(&r);
    }
    return floats;
}
