#include "sort_keys.h"

#include "float_bits.h"

#include "shaders/array/sort/buckets.h"

#include <math.h>
#include <string.h>

static uint32_t cloud_depth(rng *r) {
    const float far = 40 * rng_unit(r);
    return bits_of(0.5f + far * rng_unit(r));
}

static uint32_t scene_depth(rng *r) {
    const float u = rng_unit(r);
    return bits_of(rng_below(r, 5) != 0 ? 4 + 4 * u : 0.2f * powf(1000, u));
}

static void make_repeated(rng *r, uint32_t count, uint32_t *keys) {
    uint32_t key = 0;
    for (uint32_t i = 0; i < count; i++) {
        key = i % 64 == 0 ? rng_u32(r) : key;
        const uint32_t place = rng_below(r, i + 1);
        keys[i] = keys[place];
        keys[place] = key;
    }
}

void mislead_samples(rng *r, uint32_t key_words, uint32_t count, uint32_t *keys) {
    const uint32_t gap = count / SORT_SAMPLES;
    for (uint32_t i = 0; i < SORT_SAMPLES; i++) {
        for (size_t word = 0; word < key_words; word++) {
            keys[(size_t)SORT_WINDOW_SAMPLE(i, gap) * key_words + word] = rng_u32(r);
            keys[(size_t)SORT_SAMPLE(i, gap) * key_words + word] = rng_u32(r);
        }
    }
}

/* The code of a random point of a random triangle, within the cube around the mesh. */
static uint64_t morton_code(rng *r, const mesh *m, const float low[3], float side) {
    const uint32_t triangle = rng_below(r, m->triangle_count);
    const float along = sqrtf(rng_unit(r)), across = rng_unit(r);
    const float weights[3] = {1 - along, along * (1 - across), along * across};
    uint64_t code = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float place = -low[axis];
        for (uint32_t corner = 0; corner < 3; corner++) {
            place += weights[corner] * mesh_corner(m, triangle, corner)[axis];
        }
        const uint64_t cell = (uint64_t)fminf(fmaxf(place / side * 0x1p21f, 0), 0x1p21f - 1);
        for (uint32_t bit = 0; bit < 21; bit++) {
            code |= (cell >> bit & 1) << (3 * bit + axis);
        }
    }
    return code;
}

static void make_morton_codes(rng *r, const mesh *m, uint32_t count, uint32_t *keys) {
    float low[3], high[3];
    mesh_bounds(m, low, high);
    const float side = fmaxf(high[0] - low[0], fmaxf(high[1] - low[1], high[2] - low[2]));
    for (size_t i = 0; i < count; i++) {
        const uint64_t code = morton_code(r, m, low, side);
        memcpy(&keys[2 * i], &code, sizeof code);
    }
}

void make_sort_keys(rng *r, sort_keys kind, const mesh *surface, uint32_t count,
                    uint32_t *out_keys) {
    for (size_t i = 0; i < count; i++) {
        if (kind == SKEWED) {
            out_keys[i] = rng_u32(r);
            out_keys[i] >>= rng_below(r, 32);
        } else if (kind == EVASIVE) {
            out_keys[i] = 0x5A5A5000u | rng_below(r, 1u << 12);
        } else if (kind == CLOUD_DEPTHS) {
            out_keys[i] = cloud_depth(r);
        } else if (kind == SCENE_DEPTHS) {
            out_keys[i] = scene_depth(r);
        } else if (kind == SIGNED_DEPTHS) {
            out_keys[i] = bits_of(40 * rng_unit(r) - 20);
        } else if (kind == TILE_DEPTHS) {
            out_keys[2 * i] = cloud_depth(r);
            out_keys[2 * i + 1] = rng_below(r, 8160);
        }
    }
    if (kind == MORTON_CODES) {
        make_morton_codes(r, surface, count, out_keys);
    } else if (kind == REPEATED) {
        make_repeated(r, count, out_keys);
    } else if (kind == EVASIVE) {
        mislead_samples(r, 1, count, out_keys);
    }
}
