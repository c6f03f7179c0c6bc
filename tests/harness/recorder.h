/* What the parts of strict mode share. Each wraps some GL functions, and passes the calls on
 * through the global glad. */
#ifndef GPUPRIM_TESTS_RECORDER_H
#define GPUPRIM_TESTS_RECORDER_H

#include "strict.h"

#include <glad/gl.h>

typedef struct recorder_hook {
    const char *name;
    gpuprim_proc proc;
} recorder_hook;

/* For a function called wrap_NAME. Lists end with a null name. */
#define RECORDER_HOOK(name)                                                                        \
    { "gl" #name, (gpuprim_proc)wrap_##name }

void recorder_violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Reports `what` as a violation if the test has declared steady state. */
void recorder_unsteady(const char *what);

/* recorder_state.c: checks that bindings are restored. */
extern const recorder_hook recorder_state_hooks[];
void recorder_check_state(void);
void recorder_unbind(GLuint buffer);
GLuint recorder_bound_buffer(GLenum target);

typedef struct recorder_range {
    GLint64 buffer;
    GLint64 start;
    GLint64 size; /* 0: the whole buffer */
} recorder_range;

recorder_range recorder_bound_range(GLenum target, GLuint index);
bool recorder_library_bound(GLenum target, GLuint index);

/* recorder_memory.c: barriers, limits and waits. */
extern const recorder_hook recorder_memory_hooks[];
void recorder_check_memory(void);
bool recorder_reset_buffer(GLuint buffer, bool library_owns); /* true if the library owned it */
void recorder_saw_fence(GLsync fence);
void recorder_forget_fence(GLsync fence);

/* recorder_objects.c: allocations, compiles, leaks and injected failures. */
extern const recorder_hook recorder_object_hooks[];
char *recorder_source_of(GLuint shader); /* the caller frees it */

#endif
