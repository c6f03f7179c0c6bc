/* An OpenGL context with no window and no display, for programs that only compute, and for tests.
 * This is a library of its own, gpuprim::headless. It loads libEGL at run time.
 *
 *     gpuprim_headless *headless;
 *     gpuprim_headless_create(NULL, &headless);
 *     gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address};
 *     gpuprim_create(&desc, &gp);
 *
 * Any thread may call these functions. A context is current on at most one thread at a time. */
#ifndef GPUPRIM_HEADLESS_H
#define GPUPRIM_HEADLESS_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpuprim_headless gpuprim_headless;

typedef struct gpuprim_headless_desc {
    const char *device; /* a device's index in the list, in decimal, or else part of its name, in
                           any case. Default: the variable GPUPRIM_DEVICE, or else device 0. */
    bool debug;         /* ask for a debug context */
    gpuprim_message *out_message; /* optional: why creation failed */
    bool es; /* OpenGL ES 3.2; the list is then of the devices that have that */
} gpuprim_headless_desc;

/* gpuprim_headless_create, for bindings from other languages: see gpuprim_create_versioned. */
GPUPRIM_API gpuprim_status gpuprim_headless_create_versioned(uint32_t version,
                                                             const gpuprim_headless_desc *desc,
                                                             gpuprim_headless **out_headless);

/* Blocks. Makes a core context of OpenGL 4.3 or later, or one of ES 3.2, with no default
 * framebuffer, and makes it current on this thread. Where EGL can, it has GL_LOSE_CONTEXT_ON_RESET,
 * as a context that shares objects with it then must. `desc` may be null. On failure *out_headless
 * is null.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED without EGL or a device that has that version, or if the
 * library is of another minor version than these headers; GPUPRIM_ERROR_VALUE, with the devices'
 * names, if none is the one asked for; GPUPRIM_ERROR_STATE while a GLX context is current on this
 * thread. */
GPUPRIM_IMPL_INLINE gpuprim_status gpuprim_headless_create(const gpuprim_headless_desc *desc,
                                                           gpuprim_headless **out_headless) {
    return gpuprim_headless_create_versioned(GPUPRIM_VERSION, desc, out_headless);
}

/* Destroy the gpuprim_contexts made on it first. Other contexts are unaffected. Null is ignored. */
GPUPRIM_API void gpuprim_headless_destroy(gpuprim_headless *headless);

/* Makes the context current on this thread. Null releases the thread's context, so that another
 * thread can take it.
 * Errors: GPUPRIM_ERROR_STATE if it is current on another thread, or a GLX context on this one. */
GPUPRIM_API gpuprim_status gpuprim_headless_make_current(gpuprim_headless *headless);

/* For gpuprim_context_desc, or for the host's own loader. Null before any context was created. */
GPUPRIM_API gpuprim_proc gpuprim_headless_get_proc_address(const char *name);

typedef struct gpuprim_headless_device {
    char name[128]; /* GL_RENDERER */
    bool software;  /* it runs on the CPU */
} gpuprim_headless_device;

/* Blocks. The devices that have OpenGL 4.3, hardware before software. Writes the first `capacity`
 * of them, and how many there are; `out_devices` may be null if `capacity` is 0. The thread's
 * current EGL context stays current.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED without EGL; GPUPRIM_ERROR_STATE while a GLX context is
 * current. */
GPUPRIM_API gpuprim_status gpuprim_headless_list_devices(uint32_t capacity,
                                                         gpuprim_headless_device *out_devices,
                                                         uint32_t *out_total);

#ifdef __cplusplus
}
#endif

#endif
