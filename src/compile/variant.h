/* A variant: a kernel of the library, with the settings that it is compiled for. */
#ifndef GPUPRIM_COMPILE_VARIANT_H
#define GPUPRIM_COMPILE_VARIANT_H

#include "compile/dialect.h"
#include "compile/kernel.h"
#include "shaders/lib/args.h"

/* What all variants of one context are compiled for. */
typedef struct gp_target {
    gp_dialect dialect;
    gp_quirks quirks;
    bool tuned;           /* GP_TUNED in GLSL */
    bool khr_subgroups;   /* GP_SUBGROUP_KHR: shuffles and arithmetic too */
    uint32_t lanes;       /* GP_LANES */
    uint32_t group_limit; /* GP_GROUP_LIMIT: work groups along an axis */
    bool test_fallbacks;  /* GP_TEST_FALLBACKS */
} gp_target;

/* What the text of a variant depends on, for one of the kernel's fields. */
typedef struct gp_setting {
    uint32_t value;    /* an option's value, or the words in a block's item (0 if absent) */
    uint16_t place;    /* a block's binding, or a param's first word in gp_args */
    bool packed;       /* the block's stride is its item size, and so a constant */
    bool vector_block; /* a second block sees the binding as vectors */
} gp_setting;

/* The cache compares variants byte by byte, so this struct must have no padding. */
typedef struct gp_variant {
    const gp_kernel *kernel;
    uint32_t threads, tile;
    gp_setting settings[GP_MAX_FIELDS];
} gp_variant;

/* How many words one vector access to the block moves, or 0 if the block has no such access. */
static inline uint32_t gp_vector_words(const gp_field *block, uint32_t item_words) {
    if (item_words == 1) {
        return block->qualifiers & GP_QUADS ? 4 : 0;
    }
    return block->qualifiers & GP_WIDE && (item_words == 2 || item_words == 4) ? item_words : 0;
}

/* The #extension lines of the tuned path. It writes nothing on the portable one. */
void gp_write_subgroup_extensions(gp_source *source, const gp_target *target);

void gp_write_variant(gp_source *source, const gp_target *target, const gp_variant *variant);

#endif
