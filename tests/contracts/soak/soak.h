/* The soak repeats one frame of every family's operations, to find faults that are rare or that
 * come only with time.
 *
 * Frames take three inputs in turn, so a word left from the frame before is not the right one.
 * Nothing is read back until a frame's calls are made. A kernel then hashes each operation's
 * outputs. The CPU judges the first frame of each input, and later frames must repeat its hashes.
 *
 * To add an operation, write its two functions in its family's file, and add a row to the table
 * there. Outputs that may differ between two right runs must be left out, or taken as a set. */
#ifndef GPUPRIM_TESTS_SOAK_H
#define GPUPRIM_TESTS_SOAK_H

#include "gpuprim/gpuprim.h"
#include "inputs.h"

enum {
    INPUTS = 3,
    MAX_OUTPUTS = 3, /* of an operation */
    MAX_OPERATIONS = 64,
    MAX_UPLOADS = 128,
    SAMPLES = 500 /* roughly how many queries are judged, where the CPU is too slow for all */
};

typedef struct soak soak;

/* What the CPU judges. */
typedef struct result {
    const void *out[MAX_OUTPUTS]; /* in the order in which the operation took them */
    uint32_t *spare[2];           /* zeroed space for a judge: one word per item, and one more */
} result;

typedef struct operation {
    const char *name; /* null ends a table */
    void (*run)(soak *s, const input *in);
    bool (*is_right)(const input *in, const result *r);
} operation;

/* A frame runs these tables in order. */
extern const operation array_operations[], group_operations[], neighbour_operations[],
    scene_operations[], instance_operations[], graph_operations[];

/* An operation creates any of these that it finds null. renew_resources destroys them at times. */
typedef struct structures {
    gpuprim_grid *grid;
    gpuprim_point_tree *tree;
    gpuprim_kernel *crowding, *holes;
    gpuprim_bvh *mesh, *pipes, *boxes, *instances;
    gpuprim_ray_tree *ray_trees[INPUTS];
} structures;

typedef struct output {
    uint32_t buffer;
    uint32_t room;       /* words */
    gpuprim_count words; /* those that this frame writes */
    bool is_set;
} output;

/* An operation's place in the frame. */
typedef struct step {
    const operation *operation;
    output outputs[MAX_OUTPUTS];
    uint32_t output_count;
    uint32_t hashes[INPUTS];
} step;

typedef struct upload {
    const void *data;
    uint32_t buffer;
} upload;

struct soak {
    gpuprim_context *gp;
    structures made;

    /* The remaining fields are private to the runner. */
    input inputs[INPUTS];
    step steps[MAX_OPERATIONS];
    uint32_t step_count;
    step *current; /* null between operations */
    upload uploads[MAX_UPLOADS];
    uint32_t upload_count;
    gpuprim_kernel *hasher;
    uint32_t hashes; /* a buffer with one word per step */
    uint64_t frame;  /* from 0, though reports count from 1 */
    uint64_t calls, wrong;
};

/* ---- For operations ---- */

/* An error is reported as wrong, and ends the program. `called` also counts the call: it is for
 * those that compute, and `require` for those that create, describe or transfer. */
void called(soak *s, gpuprim_status status);
void require(soak *s, gpuprim_status status);

/* The GPU's copy of an input's array. */
gpuprim_view uploaded(soak *s, const void *data, size_t size);

/* The same for an array that has one word per item. */
#define ITEMS(s, in, array) uploaded(s, (in)->array, (size_t)4 * (in)->items)

/* The operation's next output, which holds what an earlier frame left there, or zeros. Take only
 * one in each statement, since C evaluates an initializer's fields in any order. */
gpuprim_view take_output(soak *s, uint32_t words);

/* An output whose length is in the word `length`. A set's words may come in any order. */
gpuprim_view take_list(soak *s, uint32_t capacity, gpuprim_view length);
gpuprim_view take_set(soak *s, uint32_t capacity, gpuprim_view length);

/* Copies packed words into a new output. */
gpuprim_view take_copy(soak *s, gpuprim_view from, uint32_t words);

bool same_words(const void *a, const void *b, size_t count);

/* Whether the offsets of `count` lists rise from 0 to *total, and that is within the capacity. */
bool are_offsets(const uint32_t *offsets, uint32_t count, const uint32_t *total, uint32_t capacity);

#define FOR_EACH_SAMPLE(i, count) for (size_t i = 0; i < (count); i += (count) / SAMPLES + 1)

/* ---- For the runner ---- */

void frames_begin(soak *s);

/* With `plant`, one bit of each operation's last output is flipped before it is hashed. */
void run_frame(soak *s, bool plant);
void frames_end(soak *s);

/* Counts a wrong result, and prints the first few with the frame and the current operation. */
void report_wrong(soak *s, const char *why);
void report_totals(const soak *s);

/* Destroys whatever is due in this frame, or everything. */
void renew_resources(soak *s, bool all);

#endif
