/* Keys as programs really sort them, and some that are hard on the sort by buckets. */
#ifndef GPUPRIM_TESTS_SORT_KEYS_H
#define GPUPRIM_TESTS_SORT_KEYS_H

#include "mesh.h"

typedef enum sort_keys {
    BY_PATTERN,    /* none of these */
    SKEWED,        /* random, and shifted down by 0 to 31 bits */
    REPEATED,      /* random, and each comes 64 times */
    EVASIVE,       /* random where the sort samples; all others share their top 20 bits */
    CLOUD_DEPTHS,  /* floats 0.5 + 40 u v, for uniform u and v */
    SCENE_DEPTHS,  /* four fifths uniform in 4 to 8, and the rest log-uniform in 0.2 to 200 */
    SIGNED_DEPTHS, /* uniform in -20 to 20 */
    TILE_DEPTHS,   /* 64 bits: one of 8,160 tiles, above a cloud's depth */
    MORTON_CODES   /* 63 bits, of points on a surface */
} sort_keys;

/* Only MORTON_CODES needs a surface. */
void make_sort_keys(rng *r, sort_keys kind, const mesh *surface, uint32_t count,
                    uint32_t *out_keys);

/* Makes the keys that the sort samples random, so that it cannot foresee the others. */
void mislead_samples(rng *r, uint32_t key_words, uint32_t count, uint32_t *keys);

#endif
