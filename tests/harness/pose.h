/* A GL table, layered on strict mode's, that makes the device pose as a different one. */
#ifndef GPUPRIM_TESTS_POSE_H
#define GPUPRIM_TESTS_POSE_H

#include "harness.h"

/* A field that is left at zero keeps the real device's value. */
typedef struct pose {
    const char *vendor;
    const char *renderer; /* by default, the posed vendor */
    const char *version;
    const char *gains[5]; /* extensions to add */
    const char *lacks;    /* hides every extension with this in its name */
    struct {
        uint32_t name;
        int32_t value;
    } integers[3];
    uint32_t lanes;     /* the answer to give to the subgroup probe */
    bool compiles_none; /* kernels are saved and replaced by an empty one: only for prepare mode */
} pose;

/* A desktop card with KHR subgroups of 32 lanes, and all that NVIDIA's tuning needs. It compiles
 * nothing, so the real device needs none of that. */
pose pose_of_card(const char *vendor);

/* Contexts that were made under an earlier pose see this one too. */
gpuprim_context_desc pose_begin(const test_env *env, pose p);

/* The same, with a context that lasts for the test. */
gpuprim_context *pose_as(test_env *env, pose p);

#endif
