/* What every buffer should hold, word by word. */
#ifndef GPUPRIM_TESTS_MODEL_H
#define GPUPRIM_TESTS_MODEL_H

#include "sequence.h"

typedef enum mark {
    CLAIMED = 1,   /* an argument of the operation that is being set up */
    UNCHECKED = 2, /* a result of this batch */
    OPEN = 4       /* a result that a judge will decide */
} mark;

typedef struct buffer {
    uint32_t name;   /* 0 until it is created */
    uint32_t number; /* for people: GL reuses names */
    uint32_t size;   /* words */
    uint32_t *words;
    uint8_t *marks;
} buffer;

/* A view, in words. It is absent if it has no home. */
typedef struct array {
    buffer *home;
    uint32_t first, stride, width, items;
    const char *field;
} array;

/* An array that a call wrote. */
typedef struct result {
    array array;
    uint32_t written; /* items */
    uint64_t call;
} result;

/* Returns the first item that is wrong, or GPUPRIM_NONE. When a judge runs, load() returns what the
 * GPU wrote. */
typedef uint32_t judge(sequence *s, const void *evidence);

enum {
    MAX_BUFFERS = 1024,
    MAX_RESULTS = 512,
    MAX_CLAIMS = 64
};

typedef struct model {
    buffer *buffers[MAX_BUFFERS];
    uint32_t buffer_count;
    uint32_t buffers_ever;
    result results[MAX_RESULTS]; /* oldest first */
    uint32_t result_count;
    array claims[MAX_CLAIMS];
    uint32_t claim_count;
    struct trial *trials;
    struct loan *loans;
} model;

/* Ends the program if an allocation failed. */
void *checked(void *memory);

/* Returns zeroed memory that lasts until the batch has been checked. */
void *borrow(sequence *s, size_t count, size_t size);
uint32_t *borrow_words(sequence *s, size_t count);

/* Frees memory of malloc's once no judge can need it. */
void free_later(sequence *s, void *memory);

void model_create(sequence *s);
void model_destroy(sequence *s);

/* A buffer of zeros that exists only in the model so far. */
buffer *model_add(sequence *s, uint32_t size);
void model_remove(sequence *s, buffer *b);

array whole(buffer *b);
gpuprim_view view_of(array a);

/* From the array's first word to its last, gaps included. */
array span_of(array a);

bool has_mark(array a, unsigned marks);
void claim(sequence *s, array a);
void release_claims(sequence *s);

/* These copy between an array's first `count` items and packed words. */
void read_items(array a, uint32_t count, uint32_t *out_words);
void write_items(array a, uint32_t count, const uint32_t *words);

/* Returns the model's first `count` items as packed words, or null for an absent array. */
uint32_t *load(sequence *s, array a, uint32_t count);

/* Offers the array to later calls. */
void remember(sequence *s, array a, uint32_t written);

/* These predict what the last call wrote, and ignore an absent array. */
void store(sequence *s, array a, uint32_t count, const uint32_t *words);
void store_word(sequence *s, array a, uint32_t word);
void leave_open(sequence *s, array a, uint32_t count);

/* Runs `decide` at the batch's end, on a copy of `evidence`. It names an item of `subject`. */
void judge_later(sequence *s, array subject, judge *decide, const void *evidence, size_t size);

/* Reads every buffer back, compares, and runs the judges. The model then holds what the GPU does,
 * so open words become inputs, and an error is reported once. */
void model_check(sequence *s);

#endif
