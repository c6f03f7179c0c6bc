/* What the harness uses of headless.h, on WGL: a context in a window that is never shown. Functions
 * come from the loader of docs/platforms.md, as it stands on that page. */
#include "gpuprim/headless.h"
#include "manual/platforms.h"

#include <GL/gl.h>

#include <GL/wglext.h>

#include <stdio.h>
#include <stdlib.h>

struct gpuprim_headless {
    HWND window;
    HGLRC context;
};

gpuprim_proc gpuprim_headless_get_proc_address(const char *name) {
    return wgl_get_proc_address(name);
}

/* Returns null on success, and otherwise the step that failed. */
static const char *open_context(gpuprim_headless *headless, bool debug) {
    headless->window = CreateWindowA("STATIC", "", WS_POPUP, 0, 0, 1, 1, NULL, NULL, NULL, NULL);
    if (!headless->window) {
        return "making a window";
    }
    HDC device = GetDC(headless->window);
    const PIXELFORMATDESCRIPTOR format = {.nSize = sizeof format,
                                          .nVersion = 1,
                                          .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL,
                                          .cColorBits = 24};
    if (!SetPixelFormat(device, ChoosePixelFormat(device, &format), &format)) {
        return "choosing a pixel format for OpenGL";
    }

    /* The function that makes a core context can be loaded only in an old-style context. */
    headless->context = wglCreateContext(device);
    if (!headless->context || !wglMakeCurrent(device, headless->context)) {
        return "making an OpenGL context";
    }
    PFNWGLCREATECONTEXTATTRIBSARBPROC create =
        (PFNWGLCREATECONTEXTATTRIBSARBPROC)wgl_get_proc_address("wglCreateContextAttribsARB");
    /* clang-format off */
    const int attributes[] = {
        WGL_CONTEXT_MAJOR_VERSION_ARB, 4,
        WGL_CONTEXT_MINOR_VERSION_ARB, 3,
        WGL_CONTEXT_PROFILE_MASK_ARB, WGL_CONTEXT_CORE_PROFILE_BIT_ARB,
        WGL_CONTEXT_FLAGS_ARB, debug ? WGL_CONTEXT_DEBUG_BIT_ARB : 0,
        0};
    /* clang-format on */
    HGLRC core = create ? create(device, NULL, attributes) : NULL;
    if (!core) {
        return "making a core context of OpenGL 4.3";
    }
    wglDeleteContext(headless->context);
    headless->context = core;
    return wglMakeCurrent(device, core) ? NULL : "making the context current";
}

/* The context is never one of OpenGL ES, which the harness notices if it asked for that. */
gpuprim_status gpuprim_headless_create_versioned(uint32_t version,
                                                 const gpuprim_headless_desc *desc,
                                                 gpuprim_headless **out_headless) {
    (void)version;
    *out_headless = calloc(1, sizeof **out_headless);
    const char *failed = *out_headless ? open_context(*out_headless, desc->debug) : "allocating";
    if (!failed) {
        return GPUPRIM_OK;
    }
    if (desc->out_message) {
        (void)snprintf(desc->out_message->text, sizeof desc->out_message->text,
                       "WGL: %s failed, with Windows error %lu", failed, GetLastError());
    }
    gpuprim_headless_destroy(*out_headless);
    *out_headless = NULL;
    return GPUPRIM_ERROR_UNSUPPORTED;
}

void gpuprim_headless_destroy(gpuprim_headless *headless) {
    if (headless) {
        wglDeleteContext(headless->context);
        DestroyWindow(headless->window);
        free(headless);
    }
}
