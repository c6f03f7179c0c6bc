/* A GL context with no visible window. The build takes offscreen_headless.c where it has
 * gpuprim::headless, and offscreen_window.c elsewhere. */
#ifndef GPUPRIM_EXAMPLES_OFFSCREEN_H
#define GPUPRIM_EXAMPLES_OFFSCREEN_H

#include <gpuprim/core.h>

typedef struct demo_offscreen {
    void *context;
    gpuprim_get_proc_address get_proc_address;
} demo_offscreen;

/* Creates a context and makes it current, or ends the program. `device` may be null. */
demo_offscreen demo_offscreen_create(const char *device, bool es);
void demo_offscreen_destroy(demo_offscreen offscreen);

#endif
