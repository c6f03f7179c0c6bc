/* A variant: the file of a kernel of the library, with the declarations that it is compiled with.
 */
#ifndef GPUPRIM_COMPILE_VARIANT_H
#define GPUPRIM_COMPILE_VARIANT_H

#include "compile/dialect.h"
#include "shaders/lib/args.h"

enum {
    GP_MAX_DEFINES = 16
};

/* What all variants of one context are compiled for. */
typedef struct gp_target {
    gp_dialect dialect;
    bool tuned;           /* GP_TUNED in GLSL */
    bool khr_subgroups;   /* GP_SUBGROUP_KHR: shuffles and arithmetic too */
    uint32_t lanes;       /* GP_LANES */
    uint32_t group_limit; /* GP_GROUP_LIMIT: work groups along an axis */
    bool test_fallbacks;  /* GP_TEST_FALLBACKS */
    bool limits_loops;    /* GP_LOOP_LIMIT: see shaders/lib/opaque.glsl */
    bool checks_lanes;    /* GP_CHECKS_LANES */
    bool polls_by_loads;  /* GP_POLLS_BY_LOADS */
    bool orders_atomics;  /* GP_ORDERS_ATOMICS */
    bool quads_in_halves; /* GP_QUADS_IN_HALVES */
} gp_target;

/* How a kernel sees one buffer. */
typedef struct gp_block {
    const char *name;
    uint32_t item_words; /* 0 if the buffer is absent */
    bool written;
    bool polled;
    bool received;
    bool own;          /* the kernel declares the block itself */
    bool packed;       /* the stride is a constant */
    bool wide;         /* it has accessors for vectors */
    bool vector_block; /* and a second block, which sees the binding as vectors, serves them */
} gp_block;

static inline uint32_t gp_vector_words(const gp_block *block) {
    return block->item_words == 2 ? 2 : 4;
}

typedef struct gp_value {
    const char *name;
    uint32_t value;
} gp_value;

/* Each list ends when it is full, or at a null name. */
typedef struct gp_variant {
    const char *shader;
    uint32_t threads;
    uint32_t tile;
    gp_block blocks[GP_MAX_BUFFERS];
    const gp_value *defines;
    const gp_value *params; /* only their names count */
} gp_variant;

void gp_write_variant(gp_source *source, const gp_target *target, const gp_variant *variant);

#endif
