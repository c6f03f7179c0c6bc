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
    /* The device's index in gpuprim_headless_list_devices, in decimal, or part of its name, in
     * upper or lower case. Default: the environment variable GPUPRIM_DEVICE, or else device 0. */
    const char *device;
    bool debug;                   /* ask for a debug context */
    gpuprim_message *out_message; /* optional: why creation failed */
    bool es; /* use OpenGL ES 3.2; `device` then picks among the devices that have it */
} gpuprim_headless_desc;

/* gpuprim_headless_create, for bindings from other languages: see gpuprim_create_versioned. */
GPUPRIM_API gpuprim_status gpuprim_headless_create_versioned(uint32_t version,
                                                             const gpuprim_headless_desc *desc,
                                                             gpuprim_headless **out_headless);

/* Blocks. Makes a core context of OpenGL 4.3 or later, or a context of OpenGL ES 3.2, and makes it
 * current on this thread. It has no default framebuffer. Its reset strategy is
 * GL_LOSE_CONTEXT_ON_RESET if EGL supports that, and a context that shares objects with it must
 * have the same strategy. `desc` may be null. On failure *out_headless is null.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED if there is no EGL, if no device has that GL version, or if the
 * library and these headers differ in their minor version. GPUPRIM_ERROR_VALUE if no device matches
 * `device`; the message lists their names. GPUPRIM_ERROR_STATE if a GLX context is current on this
 * thread. */
GPUPRIM_IMPL_INLINE gpuprim_status gpuprim_headless_create(const gpuprim_headless_desc *desc,
                                                           gpuprim_headless **out_headless) {
    return gpuprim_headless_create_versioned(GPUPRIM_VERSION, desc, out_headless);
}

/* Before this, destroy the gpuprim_contexts that were made on this GL context. Other GL contexts
 * are unaffected. Null is ignored. */
GPUPRIM_API void gpuprim_headless_destroy(gpuprim_headless *headless);

/* Makes the context current on this thread. Null releases the thread's context, so that another
 * thread can take it.
 * Errors: GPUPRIM_ERROR_STATE if the context is current on another thread, or if a GLX context is
 * current on this one. */
GPUPRIM_API gpuprim_status gpuprim_headless_make_current(gpuprim_headless *headless);

/* Looks up a GL function, for gpuprim_context_desc or for your own loader. It returns null until a
 * headless context has been created. */
GPUPRIM_API gpuprim_proc gpuprim_headless_get_proc_address(const char *name);

typedef struct gpuprim_headless_device {
    char name[128]; /* GL_RENDERER */
    bool software;  /* it runs on the CPU */
} gpuprim_headless_device;

/* Blocks. Lists the devices that have OpenGL 4.3, hardware before software. It writes the first
 * `capacity` of them to out_devices, and the number of all of them to out_total. out_devices may be
 * null if `capacity` is 0. The thread's current EGL context stays current.
 * Errors: GPUPRIM_ERROR_UNSUPPORTED without EGL; GPUPRIM_ERROR_STATE while a GLX context is
 * current. */
GPUPRIM_API gpuprim_status gpuprim_headless_list_devices(uint32_t capacity,
                                                         gpuprim_headless_device *out_devices,
                                                         uint32_t *out_total);

#ifdef __cplusplus
}
#endif

#endif
