/* How the files operations_FAMILY.c describe their calls. */
#ifndef GPUPRIM_TESTS_OPERATIONS_COMMON_H
#define GPUPRIM_TESTS_OPERATIONS_COMMON_H

#include "operations.h"

typedef struct operation_entry {
    const char *name;
    void (*describe)(operation *op, uint32_t n, uint32_t choice);
    uint32_t choice;
} operation_entry;

#define ENTRY(describe, choice)                                                                    \
    { #describe " " #choice, describe, choice }

/* Each ends at a null name. */
extern const operation_entry host_operations[], array_operations[], neighbour_operations[],
    bvh_operations[], ray_operations[], graph_operations[];

void add_field(operation *op, operation_field field);
void add_view(operation *op, operation_field field, const void *data);
void add_count(operation *op, const char *name, gpuprim_count *count, uint32_t n);

/* These take the operation as `op`, and its descriptor as `d`. */
#define DESCRIBE(function, type)                                                                   \
    type *d = op->desc = test_array(op->env, 1, sizeof *d);                                        \
    op->desc_size = sizeof *d;                                                                     \
    op->call = call_##function
#define VIEW(kind, member, data, items, size)                                                      \
    add_view(op, (operation_field){#member, kind, &d->member, size, items}, data)
#define INPUT(member, data, items, size) VIEW(FIELD_INPUT, member, data, items, size)
#define OUTPUT(member, items, size) VIEW(FIELD_OUTPUT, member, NULL, items, size)
#define COUNT(member, n) add_count(op, #member, &d->member, n)
#define NUMBER(member, value)                                                                      \
    d->member = value;                                                                             \
    add_field(op, (operation_field){#member, FIELD_NUMBER, &d->member, sizeof d->member, 0})

#define CALLER(function)                                                                           \
    static gpuprim_status call_##function(gpuprim_context *gp, const void *desc) {                 \
        return gpuprim_##function(gp, desc);                                                       \
    }

/* Data that depends on the arguments alone. */
uint32_t *random_words_below(const operation *op, size_t n, uint32_t bound);
uint32_t *multiples_of(const operation *op, size_t n, uint32_t step);
float *unit_floats(const operation *op, size_t n);

#endif
