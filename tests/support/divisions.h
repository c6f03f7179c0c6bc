/* Ways to divide items into segments, and ways to make their offsets invalid. */
#ifndef GPUPRIM_TESTS_DIVISIONS_H
#define GPUPRIM_TESTS_DIVISIONS_H

#include "random.h"

#include <stdbool.h>

typedef struct division {
    uint32_t *offsets; /* count + 1 of them; null if there is no division */
    uint32_t count;
} division;

/* Every kernel's tile is a multiple of this many items. */
#define LEAST_TILE 256u

typedef enum division_pattern {
    DIVIDE_INTO_NONE,    /* no segment */
    DIVIDE_INTO_EMPTY,   /* a thousand segments with no item */
    DIVIDE_WHOLE,        /* one segment */
    DIVIDE_SINGLY,       /* an item each */
    DIVIDE_TINY,         /* 0 to 3 items each */
    DIVIDE_SHORT,        /* 1 to 64 */
    DIVIDE_MEDIUM,       /* 1 to 4,096 */
    DIVIDE_IN_SIXTEEN,   /* equal parts */
    DIVIDE_MIXED,        /* lengths of every magnitude, from 0 to 32,767 */
    DIVIDE_SPARSELY,     /* more segments than items: empty ones first, last and in stretches */
    DIVIDE_AROUND_GIANT, /* half of the items in one segment, among segments of one */
    DIVIDE_AROUND_TILES, /* on each tile's edge, and on either side of it */
    DIVIDE_ON_TILES,     /* on the edges of some tiles, near and far apart */
    DIVIDE_NEAR_TILES,   /* likewise, but often one item off */
    DIVIDE_LIKE_TILES,   /* lengths that are a power of two or a radix tile, or one off */
    DIVISION_PATTERNS
} division_pattern;

/* DIVIDE_LIKE_TILES takes this many items to give each of its lengths once. */
#define LIKE_TILES_ITEMS 530000u

/* Divides the items from `first` up to `end`. The caller frees the offsets. */
division make_division(rng *r, division_pattern pattern, uint32_t first, uint32_t end);

typedef enum division_flaw {
    FLAW_END_PAST_COUNT, /* by one item */
    FLAW_END_HUGE,
    FLAW_ALL_PAST_COUNT, /* though none decreases */
    FLAW_FIRST_HIGH,
    FLAW_LAST_LOW,
    FLAW_STEP_BACK, /* one offset is 1 less than the offset before it */
    FLAW_DIP,       /* one is 0, so that segments overlap */
    FLAW_SPIKE,     /* one is huge */
    FLAW_REVERSED,
    FLAW_ZIGZAG, /* every other segment has all of the items */
    FLAW_SHUFFLED,
    FLAW_JUNK,
    DIVISION_FLAWS
} division_flaw;

/* Leaves offsets that decrease or pass `item_count`. Needs a segment and an item. */
void spoil_division(rng *r, division_flaw flaw, division d, uint32_t item_count);

/* Whether the offsets neither decrease nor pass `item_count`. */
bool division_is_sound(division d, uint32_t item_count);

#endif
