/* Inputs that are divided into segments, and the calls whose offsets can divide them. */
#ifndef GPUPRIM_TESTS_SEQUENCE_GROUPS_H
#define GPUPRIM_TESTS_SEQUENCE_GROUPS_H

#include "arguments.h"
#include "divisions.h"
#include "group_reference.h"

typedef struct grouped {
    array items;
    counted count;
    gpuprim_segments segments;
    division division; /* one segment of all items, if `segments` is zeros */
    uint32_t slots;    /* the items that an output needs if it has one per segment */
    bool sound;        /* if not, the fault is predicted and the outputs are open */
} grouped;

/* Makes an input with its count and, if `segmented`, its segments. Making the segments may take a
 * call of its own, which ends all claims, so call this before any other argument or note. */
grouped grouped_input(sequence *s, const char *field, uint32_t width, uint32_t most, content c,
                      bool segmented);

/* Stores the words, or leaves them open if the segments are not sound. */
void store_grouped(sequence *s, const grouped *g, array a, uint32_t count, const uint32_t *words);

/* ---- sorting.c ---- */

reference_order choose_order(sequence *s);
void note_order(sequence *s, reference_order order);
uint32_t key_width(reference_order order);

#endif
