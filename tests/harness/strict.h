/* Strict mode: a GL table that watches what the library does, and objects to what some driver or
 * some host would not forgive. It has one state, for the thread that runs the tests. */
#ifndef GPUPRIM_TESTS_STRICT_H
#define GPUPRIM_TESTS_STRICT_H

#include "gpuprim/core.h"

/* The least that OpenGL 4.3 promises. */
#define STRICT_LIMITS                                                                              \
    ((gpuprim_limits){.block_size = 16u << 20, .block_alignment = 256, .group_count = 65535})

/* Needs a current debug context, with the global glad loaded. */
void strict_start(void);

/* The recording table, for gpuprim_context_desc. */
gpuprim_proc strict_get_proc_address(const char *name);

/* The most that a work group of the library's own kernels may have. Zeros mean no check. */
typedef struct strict_group {
    uint32_t invocations;
    uint32_t shared_size;
} strict_group;

/* The least that OpenGL ES 3.2 promises. */
#define STRICT_SMALL_GROUP ((strict_group){128, 16384})

/* What the library is held to. */
typedef struct strict_rules {
    gpuprim_limits limits;
    strict_group group;
    bool steady;           /* no allocation, compile or wait */
    bool may_change_state; /* a context has skip_state_restore */
} strict_rules;

strict_rules *strict_current_rules(void);

/* Call this between calls of the library. It checks what the last calls left behind, then assumes
 * that the host's shaders have written all of the host's buffers. Returns the first violation since
 * the last checkpoint, or null. */
const char *strict_checkpoint(void);

/* GL objects that the library has made and not deleted. */
uint32_t strict_live_objects(void);

/* The number of dispatches since strict_start, not counting prepare mode's empty ones. */
uint64_t strict_dispatch_count(void);

/* Writes the shader's text to the folder GPUPRIM_TEST_SHADER_DIR, if that is set. The table does so
 * for each shader that links. */
void strict_save_source(uint32_t shader);

/* Holds the shader's text to the rules' `group`. The table does so for each shader that it
 * compiles. */
void strict_check_group(uint32_t shader);

typedef enum strict_failure {
    STRICT_FAIL_ALLOCATION,
    STRICT_FAIL_COMPILE,
    STRICT_FAIL_LINK
} strict_failure;

/* Lets `successes` more steps of that kind work, and makes the next one fail. */
void strict_inject(strict_failure kind, uint32_t successes);

/* Returns whether the injected failure has happened, and cancels it if not. */
bool strict_end_injection(void);

#endif
