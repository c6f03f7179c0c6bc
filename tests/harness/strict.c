/* The recording table, GL errors, and the first violation. */
#include "recorder.h"

#include "gpuprim/headless.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static strict_rules rules;
static gpuprim_message violation;

strict_rules *strict_current_rules(void) {
    return &rules;
}

void recorder_violation(const char *format, ...) {
    if (violation.text[0] == '\0') {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(violation.text, sizeof violation.text, format, arguments);
        va_end(arguments);
    }
}

void recorder_unsteady(const char *what) {
    if (rules.steady) {
        recorder_violation("%s in steady state", what);
    }
}

const char *strict_checkpoint(void) {
    static gpuprim_message taken;
    recorder_check_state();
    recorder_check_memory();
    taken = violation;
    violation.text[0] = '\0';
    return taken.text[0] ? taken.text : NULL;
}

static void GLAD_API_PTR on_debug_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                          GLsizei length, const GLchar *text, const void *user) {
    (void)id, (void)severity, (void)length, (void)user;
    if (source == GL_DEBUG_SOURCE_API &&
        (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)) {
        recorder_violation("GL error: %s", text);
    }
}

void strict_start(void) {
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(on_debug_message, NULL);
}

static GLenum GLAD_API_PTR wrap_GetError(void) {
    recorder_violation("glGetError takes an error that is the host's");
    return GL_NO_ERROR;
}

static void GLAD_API_PTR wrap_DebugMessageCallback(GLDEBUGPROC callback, const void *user) {
    (void)callback, (void)user;
    recorder_violation("glDebugMessageCallback replaces the host's callback");
}

/* Under another name, a device gets the tuning that the library keeps for unknown GPUs. */
static const GLubyte *GLAD_API_PTR wrap_GetString(GLenum name) {
    const char *alias = getenv("GPUPRIM_TEST_RENDERER");
    bool renamed = alias && *alias && (name == GL_RENDERER || name == GL_VENDOR);
    return renamed ? (const GLubyte *)alias : glGetString(name);
}

/* Also matches the name with the suffix EXT, since OpenGL ES has its timers in an extension. */
static bool is_named(const char *name, const char *core_name) {
    size_t length = strlen(core_name);
    return strncmp(name, core_name, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "EXT") == 0);
}

gpuprim_proc strict_get_proc_address(const char *name) {
    static const recorder_hook own_hooks[] = {RECORDER_HOOK(GetError),
                                              RECORDER_HOOK(GetString),
                                              RECORDER_HOOK(DebugMessageCallback),
                                              {NULL, NULL}};
    const recorder_hook *const lists[] = {own_hooks, recorder_state_hooks, recorder_memory_hooks,
                                          recorder_object_hooks};
    for (size_t i = 0; i < sizeof lists / sizeof(const recorder_hook *); i++) {
        for (const recorder_hook *hook = lists[i]; hook->name; hook++) {
            if (is_named(name, hook->name)) {
                return hook->proc;
            }
        }
    }
    return gpuprim_headless_get_proc_address(name);
}
