/* A windowless GL context through EGL's device platform. Where that gives no device, or is missing
 * as in ANGLE, the surfaceless platform's display is the only device.
 *
 * EGL has one display for each device in the whole process, and eglTerminate ends it for all its
 * users. So displays are never terminated, and libEGL is never unloaded. */
#include "gpuprim/headless.h"

#include <glad/egl.h>

#include <ctype.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EGL_LIBRARY "libEGL.so.1"

enum {
    MAX_DEVICES = 32,
    GL_RENDERER = 0x1F01
};

#define EGL_FUNCTIONS(X)                                                                           \
    X(PFNEGLBINDAPIPROC, BindAPI)                                                                  \
    X(PFNEGLCHOOSECONFIGPROC, ChooseConfig)                                                        \
    X(PFNEGLCREATECONTEXTPROC, CreateContext)                                                      \
    X(PFNEGLDESTROYCONTEXTPROC, DestroyContext)                                                    \
    X(PFNEGLGETCURRENTCONTEXTPROC, GetCurrentContext)                                              \
    X(PFNEGLGETCURRENTDISPLAYPROC, GetCurrentDisplay)                                              \
    X(PFNEGLGETCURRENTSURFACEPROC, GetCurrentSurface)                                              \
    X(PFNEGLGETPLATFORMDISPLAYEXTPROC, GetPlatformDisplayEXT)                                      \
    X(PFNEGLINITIALIZEPROC, Initialize)                                                            \
    X(PFNEGLMAKECURRENTPROC, MakeCurrent)                                                          \
    X(PFNEGLQUERYAPIPROC, QueryAPI)

typedef struct egl_table {
#define EGL_MEMBER(type, name) type name;
    EGL_FUNCTIONS(EGL_MEMBER)
#undef EGL_MEMBER
} egl_table;

struct gpuprim_headless {
    egl_table egl;
    EGLDisplay display;
    EGLContext context;
    EGLenum api;
};

typedef struct gl_kind {
    const char *name;
    EGLenum api;
    EGLint renderable_bit;
    EGLint reset_strategy; /* the attribute's name */
    EGLint major, least_minor, most_minor;
} gl_kind;

static const gl_kind desktop = {.name = "OpenGL 4.3",
                                .api = EGL_OPENGL_API,
                                .renderable_bit = EGL_OPENGL_BIT,
                                .reset_strategy = EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY,
                                .major = 4,
                                .least_minor = 3,
                                .most_minor = 6};
static const gl_kind embedded = {.name = "OpenGL ES 3.2",
                                 .api = EGL_OPENGL_ES_API,
                                 .renderable_bit = EGL_OPENGL_ES3_BIT,
                                 .reset_strategy =
                                     EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
                                 .major = 3,
                                 .least_minor = 2,
                                 .most_minor = 2};

typedef struct device_list {
    const gl_kind *kind;
    uint32_t count;
    gpuprim_headless_device devices[MAX_DEVICES];
    EGLDisplay displays[MAX_DEVICES];
} device_list;

/* ---- EGL ---- */

gpuprim_proc gpuprim_headless_get_proc_address(const char *name) {
    void *library = name ? dlopen(EGL_LIBRARY, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) {
        return NULL;
    }
    void *symbol = dlsym(library, "eglGetProcAddress");
    PFNEGLGETPROCADDRESSPROC get_proc_address;
    memcpy(&get_proc_address, &symbol, sizeof get_proc_address);
    gpuprim_proc proc = get_proc_address ? get_proc_address(name) : NULL;
    dlclose(library);
    return proc;
}

static bool load_egl(egl_table *egl) {
    void *library = dlopen(EGL_LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    if (!library) {
        return false;
    }
    bool complete = true;
#define EGL_LOAD(type, name)                                                                       \
    egl->name = (type)gpuprim_headless_get_proc_address("egl" #name);                              \
    complete = complete && egl->name;
    EGL_FUNCTIONS(EGL_LOAD)
#undef EGL_LOAD
    dlclose(library);
    return complete;
}

static EGLContext create_context(const egl_table *egl, EGLDisplay display, const gl_kind *kind,
                                 bool debug) {
    const EGLint config_attributes[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                        kind->renderable_bit, EGL_NONE};
    EGLConfig config = NULL;
    EGLint config_count = 0;
    if (!egl->Initialize(display, NULL, NULL) || !egl->BindAPI(kind->api) ||
        !egl->ChooseConfig(display, config_attributes, &config, 1, &config_count) ||
        config_count == 0) {
        return EGL_NO_CONTEXT;
    }
    /* Newest first: a driver may give just the version asked for, and a host may want more. */
    EGLContext context = EGL_NO_CONTEXT;
    for (EGLint minor = kind->most_minor; minor >= kind->least_minor && context == EGL_NO_CONTEXT;
         minor--) {
        /* The core profile is the default, and ES has none. */
        /* clang-format off */
        const EGLint attributes[] = {
            kind->reset_strategy, EGL_LOSE_CONTEXT_ON_RESET,
            EGL_CONTEXT_MAJOR_VERSION, kind->major,
            EGL_CONTEXT_MINOR_VERSION, minor,
            EGL_CONTEXT_FLAGS_KHR, debug ? EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR : 0,
            EGL_NONE};
        /* clang-format on */
        context = egl->CreateContext(display, config, EGL_NO_CONTEXT, attributes);
        if (context == EGL_NO_CONTEXT) {
            /* Not every driver can report resets, so retry without the first attribute. */
            context = egl->CreateContext(display, config, EGL_NO_CONTEXT, attributes + 2);
        }
    }
    return context;
}

static bool make_current(const egl_table *egl, EGLDisplay display, EGLContext context) {
    return egl->MakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

/* Null if no context is current. */
static const char *current_renderer(void) {
    typedef const char *(*get_string_proc)(unsigned);
    get_string_proc get_string = (get_string_proc)gpuprim_headless_get_proc_address("glGetString");
    return get_string ? get_string(GL_RENDERER) : NULL;
}

/* While a GLX context is current, EGL cannot use the thread, and so finds no device that works. */
static bool is_held_by_glx(const egl_table *egl) {
    return egl->GetCurrentContext() == EGL_NO_CONTEXT && current_renderer();
}

/* ---- Devices ---- */

static bool contains_in_any_case(const char *text, const char *part) {
    for (; *text; text++) {
        size_t i = 0;
        while (part[i] && tolower((unsigned char)text[i]) == tolower((unsigned char)part[i])) {
            i++;
        }
        if (!part[i]) {
            return true;
        }
    }
    return false;
}

/* Goes by the name, since Mesa silently renders on the CPU for a GPU that it has no driver for. */
static bool is_software(const char *renderer) {
    return contains_in_any_case(renderer, "llvmpipe") ||
           contains_in_any_case(renderer, "softpipe") ||
           contains_in_any_case(renderer, "swiftshader") ||
           contains_in_any_case(renderer, "software");
}

/* Makes a trial context, the only way to learn a device's name and test its GL version. */
static bool describe_device(const egl_table *egl, EGLDisplay display, const gl_kind *kind,
                            gpuprim_headless_device *device) {
    EGLContext context = create_context(egl, display, kind, false);
    if (context == EGL_NO_CONTEXT) {
        return false;
    }
    const char *renderer = NULL;
    if (make_current(egl, display, context)) {
        renderer = current_renderer();
        if (renderer) {
            snprintf(device->name, sizeof device->name, "%s", renderer);
            device->software = is_software(renderer);
        }
        make_current(egl, display, EGL_NO_CONTEXT);
    }
    egl->DestroyContext(display, context);
    return renderer != NULL;
}

/* Keeps the list in order: hardware first, and otherwise as EGL gave them. */
static void add_device(const egl_table *egl, EGLDisplay display, device_list *list) {
    gpuprim_headless_device device;
    if (display == EGL_NO_DISPLAY || !describe_device(egl, display, list->kind, &device)) {
        return;
    }
    uint32_t i = list->count++;
    for (; i > 0 && list->devices[i - 1].software && !device.software; i--) {
        list->devices[i] = list->devices[i - 1];
        list->displays[i] = list->displays[i - 1];
    }
    list->devices[i] = device;
    list->displays[i] = display;
}

/* With `first_only`, stops as soon as device 0 is settled: waking a GPU takes a while. */
static void find_devices(const egl_table *egl, bool first_only, device_list *list) {
    EGLenum api = egl->QueryAPI();
    EGLDisplay display = egl->GetCurrentDisplay();
    EGLContext context = egl->GetCurrentContext();
    EGLSurface draw = egl->GetCurrentSurface(EGL_DRAW);
    EGLSurface read = egl->GetCurrentSurface(EGL_READ);

    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)gpuprim_headless_get_proc_address("eglQueryDevicesEXT");
    EGLDeviceEXT handles[MAX_DEVICES];
    EGLint handle_count = 0;
    if (!query_devices || !query_devices(MAX_DEVICES, handles, &handle_count)) {
        handle_count = 0;
    }
    for (EGLint i = 0; i < handle_count; i++) {
        add_device(egl, egl->GetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, handles[i], NULL),
                   list);
        if (first_only && list->count > 0 && !list->devices[0].software) {
            break;
        }
    }
    if (list->count == 0) {
        add_device(egl, egl->GetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL),
                   list);
    }

    egl->BindAPI(api);
    if (context != EGL_NO_CONTEXT) {
        egl->MakeCurrent(display, draw, read, context);
    }
}

/* Returns the device's index, or list->count if none matches. A number too large to be an index is
 * matched as part of a name. */
static uint32_t choose_device(const device_list *list, const char *wanted) {
    char *end;
    unsigned long number = strtoul(wanted, &end, 10);
    if (*end == '\0' && number < MAX_DEVICES) {
        return number < list->count ? (uint32_t)number : list->count;
    }
    uint32_t i = 0;
    while (i < list->count && !contains_in_any_case(list->devices[i].name, wanted)) {
        i++;
    }
    return i;
}

gpuprim_status gpuprim_headless_list_devices(uint32_t capacity,
                                             gpuprim_headless_device *out_devices,
                                             uint32_t *out_total) {
    if (!out_total || (capacity > 0 && !out_devices)) {
        return GPUPRIM_ERROR_MISSING;
    }
    *out_total = 0;
    egl_table egl;
    if (!load_egl(&egl)) {
        return GPUPRIM_ERROR_UNSUPPORTED;
    }
    device_list list = {.kind = &desktop};
    find_devices(&egl, false, &list);
    for (uint32_t i = 0; i < list.count && i < capacity; i++) {
        out_devices[i] = list.devices[i];
    }
    *out_total = list.count;
    return list.count == 0 && is_held_by_glx(&egl) ? GPUPRIM_ERROR_STATE : GPUPRIM_OK;
}

/* ---- Contexts ---- */

__attribute__((format(printf, 2, 3))) static void append(gpuprim_message *message,
                                                         const char *format, ...) {
    size_t used = strlen(message->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message->text + used, sizeof message->text - used, format, arguments);
    va_end(arguments);
}

static gpuprim_status open_device(gpuprim_headless *headless, const gpuprim_headless_desc *desc,
                                  gpuprim_message *message) {
    const char *wanted = desc->device ? desc->device : getenv("GPUPRIM_DEVICE");
    wanted = wanted ? wanted : "";
    const egl_table *egl = &headless->egl;
    if (!load_egl(&headless->egl)) {
        append(message, "cannot load " EGL_LIBRARY " with EGL_EXT_platform_base; on Debian or "
                        "Ubuntu, install libegl1");
        return GPUPRIM_ERROR_UNSUPPORTED;
    }
    device_list list = {.kind = desc->es ? &embedded : &desktop};
    find_devices(egl, wanted[0] == '\0', &list);
    if (list.count == 0 && is_held_by_glx(egl)) {
        append(message, "a GLX context is current on this thread, which shuts EGL out; give that "
                        "context to gpuprim_create, or release it first, or use another thread");
        return GPUPRIM_ERROR_STATE;
    }
    if (list.count == 0) {
        append(message,
               "no EGL device has %s; with no GPU, install Mesa's llvmpipe (on "
               "Debian or Ubuntu, libegl-mesa0 and libgl1-mesa-dri)",
               list.kind->name);
        return GPUPRIM_ERROR_UNSUPPORTED;
    }
    uint32_t chosen = choose_device(&list, wanted);
    if (chosen == list.count) {
        append(message, "there is no device \"%.64s\", only", wanted);
        for (uint32_t i = 0; i < list.count; i++) {
            append(message, "%s %u: %s", i > 0 ? ";" : "", i, list.devices[i].name);
        }
        return GPUPRIM_ERROR_VALUE;
    }
    headless->display = list.displays[chosen];
    headless->api = list.kind->api;
    headless->context = create_context(egl, headless->display, list.kind, desc->debug);
    if (headless->context == EGL_NO_CONTEXT ||
        !make_current(egl, headless->display, headless->context)) {
        append(message, "cannot make a context on %s", list.devices[chosen].name);
        return GPUPRIM_ERROR_UNSUPPORTED;
    }
    return GPUPRIM_OK;
}

gpuprim_status gpuprim_headless_create_versioned(uint32_t version,
                                                 const gpuprim_headless_desc *desc,
                                                 gpuprim_headless **out_headless) {
    static const gpuprim_headless_desc zeros;
    desc = desc ? desc : &zeros;

    gpuprim_message message = {"gpuprim_headless_create: "};
    gpuprim_headless *headless = calloc(1, sizeof *headless);
    gpuprim_status status;
    if (!out_headless) {
        append(&message, "out_headless is null");
        status = GPUPRIM_ERROR_MISSING;
    } else if (version >> 8 != GPUPRIM_VERSION >> 8) {
        append(&message,
               "the program was built for libgpuprim %u.%u, but this library is %d.%d; build it "
               "again with this library's headers",
               version >> 16, version >> 8 & 0xFF, GPUPRIM_VERSION_MAJOR, GPUPRIM_VERSION_MINOR);
        status = GPUPRIM_ERROR_UNSUPPORTED;
    } else if (!headless) {
        append(&message, "out of host memory");
        status = GPUPRIM_ERROR_MEMORY;
    } else {
        status = open_device(headless, desc, &message);
    }

    if (status != GPUPRIM_OK) {
        gpuprim_headless_destroy(headless);
        headless = NULL;
    }
    if (desc->out_message) {
        *desc->out_message = status == GPUPRIM_OK ? (gpuprim_message){""} : message;
    }
    if (out_headless) {
        *out_headless = headless;
    }
    return status;
}

void gpuprim_headless_destroy(gpuprim_headless *headless) {
    if (headless && headless->context != EGL_NO_CONTEXT) {
        if (headless->egl.GetCurrentContext() == headless->context) {
            make_current(&headless->egl, headless->display, EGL_NO_CONTEXT);
        }
        headless->egl.DestroyContext(headless->display, headless->context);
    }
    free(headless);
}

gpuprim_status gpuprim_headless_make_current(gpuprim_headless *headless) {
    bool done = true;
    egl_table egl;
    if (headless) {
        done = headless->egl.BindAPI(headless->api) &&
               make_current(&headless->egl, headless->display, headless->context);
    } else if (load_egl(&egl) && egl.GetCurrentContext() != EGL_NO_CONTEXT) {
        done = make_current(&egl, egl.GetCurrentDisplay(), EGL_NO_CONTEXT);
    }
    return done ? GPUPRIM_OK : GPUPRIM_ERROR_STATE;
}
