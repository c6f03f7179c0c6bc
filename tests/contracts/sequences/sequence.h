/* Random sequences of calls, made as a host makes them, against a CPU model of every buffer.
 *
 * The calls of a batch follow each other with no read-back; the model runs beside them. Then all
 * buffers are read, whole, and compared. Where the API allows several answers, the model leaves
 * those words open: no later call of the batch may touch them, and a judge decides at its end.
 *
 * An operation is a function that takes its arguments from arguments.h, makes its call with RUN,
 * and stores what it predicts. operations.h lists them. */
#ifndef GPUPRIM_TESTS_SEQUENCE_H
#define GPUPRIM_TESTS_SEQUENCE_H

#include "float_bits.h"
#include "gpuprim/gpuprim.h"
#include "random.h"

#include <string.h>

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define LENGTH(items) ((uint32_t)(sizeof(items) / sizeof *(items)))

typedef struct options {
    const char *program;
    uint32_t seed;
    uint32_t calls;   /* 0: no limit */
    uint32_t seconds; /* likewise */
    uint32_t max_items;
    uint32_t variants;   /* the most that an operation may have; 0: no limit */
    const char *skipped; /* optional: operations, with commas between */
    const char *path;    /* optional: "tuned" or "portable" */
    bool plant;
} options;

typedef struct sequence {
    options options;
    gpuprim_context *gp;
    rng random;
    uint64_t calls;
    uint64_t wrong;
    uint64_t fed_inputs, fed_counts; /* how many came from an earlier call of the same batch */
    uint64_t batch;

    uint64_t palette; /* with the variant's number, it fixes the answers of variant() */
    uint32_t variant;

    uint32_t allowed_faults; /* those that this batch provokes */
    uint32_t faults;         /* predicted, since the last clear */
    uint32_t call_faults;    /* predicted for the call in the making, if it runs */

    bool must_not_prepare; /* until the operation ends */

    /* Each belongs to the file of that name. */
    struct journal *journal;
    struct model *model;
    struct transfers *transfers;
    struct structures *structures;
    struct bvhs *bvhs;
    struct scene *scene;
    gpuprim_kernel *mover;
} sequence;

static inline uint32_t least(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t greatest(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* ---- choices.c ---- */

uint32_t below(sequence *s, uint32_t bound);
bool one_in(sequence *s, uint32_t times);

/* Returns a number below `bound`, for a choice that costs a compile. The palette is the seed of
 * these choices, and a name keeps its answer until the palette changes. Operations that ask by the
 * same name agree, so a search can use the order of a sort. */
uint32_t variant(const sequence *s, const char *name, uint32_t bound);

/* Like variant(), for a choice that costs no compile. The answer lasts for one batch. */
uint32_t fashion(const sequence *s, const char *name, uint32_t bound);

/* Mostly small, often on a kernel's seam, and now and then near `most`. */
uint32_t some_size(sequence *s, uint32_t most);

/* Whether to provoke this fault now. Fault bits stay set, so most batches must provoke none. */
bool may_provoke(sequence *s, gpuprim_fault fault);

/* ---- journal.c: the calls of a batch, and what was wrong with them ---- */

void journal_create(sequence *s);
void journal_destroy(sequence *s);

/* Adds to the description of the call in the making. */
void note(sequence *s, const char *format, ...) PRINTF_LIKE(2, 3);
void forget_notes(sequence *s);

/* Counts and lists a call that was made. The run ends if `status` is an error. */
void called(sequence *s, gpuprim_status status, const char *format, ...) PRINTF_LIKE(3, 4);

/* For the test's own calls, which are not counted. */
void require(sequence *s, gpuprim_status status);

void wrong(sequence *s, const char *format, ...) PRINTF_LIKE(2, 3);

/* Prints the batch if something was wrong with it, and starts another. */
void journal_close_batch(sequence *s);
void print_result(const sequence *s);

/* Calls an operation, sometimes in prepare mode first. False if it was only prepared, and so must
 * have changed nothing. */
#define RUN(s, function, desc)                                                                     \
    ((!start_preparing(s) || stop_preparing(s, #function, function((s)->gp, desc))) &&             \
     ran(s, #function, function((s)->gp, desc)))

/* Repeats RUN until the call really runs, for a call that later ones depend on. */
#define RUN_SURELY(s, function, desc)                                                              \
    do {                                                                                           \
    } while (!RUN(s, function, desc))

bool start_preparing(sequence *s);
bool stop_preparing(sequence *s, const char *function, gpuprim_status status);
bool ran(sequence *s, const char *function, gpuprim_status status);

/* ---- batch.c ---- */

/* Whether each name in a list with commas is an operation's, and some operation is not in it. */
bool can_skip(const char *list);

bool is_skipped(const sequence *s, const char *operation_name);

/* Runs batches until the options say stop. */
void run_batches(sequence *s);

#endif
