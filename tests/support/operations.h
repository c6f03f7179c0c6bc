/* A valid call of every operation, with its descriptor's fields listed, for the tests of what all
 * operations promise. A new operation needs an entry in its operations_FAMILY.c, and no more. */
#ifndef GPUPRIM_TESTS_OPERATIONS_H
#define GPUPRIM_TESTS_OPERATIONS_H

#include "harness.h"

#include "gpuprim/gpuprim.h"

typedef enum field_kind {
    FIELD_INPUT,  /* a gpuprim_view */
    FIELD_OUTPUT, /* a gpuprim_view, perhaps read too */
    FIELD_COUNT,  /* a gpuprim_count */
    FIELD_NUMBER  /* an integer, an enum, a float or a bool */
} field_kind;

typedef struct operation_field {
    const char *name;
    field_kind kind;
    void *address;
    size_t size;  /* of a view's item, or of a number */
    size_t items; /* of a view */
} operation_field;

/* Sets a number field to the low bits of `bits`, or a bool field to whether `bits` is not 0. */
void field_set_number(const operation_field *field, uint64_t bits);

typedef struct operation_options {
    uint32_t size; /* items, points, rays or vertices: at least 16 */
    bool gpu_counts;
    bool strided; /* views are neither packed nor aligned */
} operation_options;

/* All of it is freed after the test, except that operation_end destroys the library's objects. */
typedef struct operation {
    const char *name;
    test_env *env;
    gpuprim_context *gp;
    operation_options options;
    gpuprim_status (*call)(gpuprim_context *gp, const void *desc);
    void *desc;
    size_t desc_size;
    bool blocks, creates; /* either exempts it from the steady-state checks */
    bool fixed_count;     /* a smaller count is an error */
    operation_field fields[24];
    size_t field_count;

    gpuprim_grid *grid;
    gpuprim_point_tree *point_tree;
    gpuprim_ray_tree *ray_tree;
    gpuprim_bvh *bvh, *mesh;
    gpuprim_kernel *kernel;
} operation;

size_t operation_count(void);
const char *operation_name(size_t index);

/* The same index and options always give the same data. */
operation *operation_begin(test_env *env, gpuprim_context *gp, size_t index,
                           operation_options options);
void operation_end(operation *op);

static inline gpuprim_status operation_run(const operation *op) {
    return op->call(op->gp, op->desc);
}

/* A hash of all that the operation reads or writes. */
uint64_t operation_digest(const operation *op);

#endif
