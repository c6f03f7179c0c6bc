/* Finds or makes the views and counts of a call. Each is claimed until the operation ends, so none
 * overlaps another, and each is noted in the journal under its field's name. */
#ifndef GPUPRIM_TESTS_ARGUMENTS_H
#define GPUPRIM_TESTS_ARGUMENTS_H

#include "model.h"

/* What an input must hold for the model to be exact. `count` is in words. */
typedef struct content {
    bool (*accepts)(const uint32_t *words, size_t count, const void *detail); /* null: anything */
    void (*make)(rng *r, uint32_t *out_words, size_t count, const void *detail);
    const void *detail;
} content;

/* Any bits at all. */
content any_words(void);

/* Words below *bound, which must not be 0. */
content words_below(const uint32_t *bound);

/* n words, in which each value below n occurs at most once and the rest are GPUPRIM_NONE. */
content permutation_with_holes(void);

/* Whole numbers as floats, so small that every sum of them is exact. */
content summable_floats(void);

/* The most items of that many words that an array should have. */
uint32_t most_items(const sequence *s, uint32_t width);

/* An earlier call's result if one suits, or else new data. */
array input_up_to(sequence *s, const char *field, uint32_t width, uint32_t most, content c);
array input_of(sequence *s, const char *field, uint32_t width, uint32_t items, content c);

/* Uses this particular result as an input. It must not be claimed already. */
array input_again(sequence *s, const char *field, array a);

/* An input that holds exactly these words. */
array input_from(sequence *s, const char *field, uint32_t width, uint32_t items,
                 const uint32_t *words);

/* Places an output in a new buffer, over old data, or between the items of another argument. */
array output(sequence *s, const char *field, uint32_t width, uint32_t items);

/* Whether the palette has this optional field. */
bool uses(const sequence *s, const char *field);
array optional_output(sequence *s, const char *field, uint32_t width, uint32_t items);

/* Like output and optional_output, for a one-word count or total. */
array output_word(sequence *s, const char *field);
array optional_word(sequence *s, const char *field);

typedef struct counted {
    gpuprim_count count;
    uint32_t value; /* clamped */
    array word;     /* absent for a count on the CPU */
} counted;

/* Makes a count on the CPU or the GPU; an earlier call may have written a GPU count. It also
 * predicts any fault that the count will raise. */
counted count_up_to(sequence *s, const char *field, uint32_t max);

/* Makes a count whose value is `value`. */
counted count_of(sequence *s, const char *field, uint32_t value, uint32_t max);

/* An optional out_count, which may be the word of `count`. */
array optional_out_count(sequence *s, counted count);

/* Room for `wanted` results, or less if the batch may overflow. Never 0, nor above `most`. */
uint32_t capacity_for(sequence *s, uint32_t wanted, uint32_t most);

#endif
