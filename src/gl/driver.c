/* Loads the GL table, and asks the driver what it has. */
#include "gl/current.h"
#include "gl/staging.h"
#include "gl/table.h"
#include "gl/timers.h"

#include <stdio.h>
#include <stdlib.h>

static const char *gl_string(const GladGLContext *gl, GLenum name) {
    const char *text = (const char *)gl->GetString(name);
    return text ? text : "";
}

/* For a function that it lacks, wglGetProcAddress may also give -1, 1, 2 or 3. */
static bool finds(gpuprim_get_proc_address get_proc_address, const char *name) {
    return (uintptr_t)get_proc_address(name) + 1 > 4;
}

static void load(gp_driver *driver, gpuprim_get_proc_address get_proc_address) {
    GladGLContext *gl = &driver->gl;
    bool finds_old =
        finds(get_proc_address, "glGetString") && finds(get_proc_address, "glGetIntegerv");
    if (!finds_old && finds(get_proc_address, "glBindBuffer")) {
        gp_report(
            driver->error, GPUPRIM_ERROR_UNSUPPORTED,
            "get_proc_address does not find the functions of OpenGL 1.1, such as glGetString. "
            "wglGetProcAddress is like that: where it fails, take GetProcAddress on "
            "opengl32.dll");
    } else if (!finds_old || !gladLoadGLContext(gl, get_proc_address)) {
        gp_report(driver->error, GPUPRIM_ERROR_UNSUPPORTED,
                  "no OpenGL context is current on this thread");
    } else if (!gl->VERSION_4_3 || strstr(gl_string(gl, GL_VERSION), "OpenGL ES")) {
        gp_report(driver->error, GPUPRIM_ERROR_UNSUPPORTED,
                  "OpenGL 4.3 is needed, but the context is %s (%s)", gl_string(gl, GL_VERSION),
                  gl_string(gl, GL_RENDERER));
    }
}

static bool has_khr_subgroups(const GladGLContext *gl) {
    const uint32_t needed =
        GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_VOTE_BIT_KHR |
        GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR | GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR |
        GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT_KHR;
    return gl->KHR_shader_subgroup &&
           (gp_gl_uint(gl, GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) != 0 &&
           (gp_gl_uint(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) == needed;
}

static gp_capabilities read_capabilities(const GladGLContext *gl) {
    const char *vendor = gl_string(gl, GL_VENDOR);
    const char *renderer = gl_string(gl, GL_RENDERER);
    bool gl_4_4 = gp_gl_uint(gl, GL_MAJOR_VERSION) > 4 || gp_gl_uint(gl, GL_MINOR_VERSION) >= 4;
    GLint64 block_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_size);
    gp_capabilities has = {
        .nvidia = strstr(vendor, "NVIDIA") != NULL,
        .intel = strstr(vendor, "Intel") || strstr(renderer, "Intel"),
        .llvmpipe = strstr(renderer, "llvmpipe") != NULL,
        .khr_subgroups = has_khr_subgroups(gl),
        .arb_ballots = gl->ARB_shader_ballot && gl->ARB_gpu_shader_int64,
        .query_buffer = gl_4_4 || gl->ARB_query_buffer_object,
        .block_size = (uint64_t)block_size,
        .block_alignment = gp_gl_uint(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
        .shared_size = gp_gl_uint(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .storage_bindings = gp_gl_uint(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS),
        .debug_group_depth = gp_gl_uint(gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH),
    };
    (void)snprintf(has.renderer, sizeof has.renderer, "%s", renderer);
    (void)snprintf(has.version, sizeof has.version, "%s", gl_string(gl, GL_VERSION));
    return has;
}

gp_driver *gp_driver_open(gp_error *error, gpuprim_get_proc_address get_proc_address) {
    gp_driver *driver = gp_allocate(error, 1, sizeof *driver);
    if (!driver) {
        return NULL;
    }
    driver->error = error;
    load(driver, get_proc_address);
    if (gp_failed(error)) {
        free(driver);
        return NULL;
    }
    driver->has = read_capabilities(&driver->gl);
    gp_mark_gl_context(driver);
    return driver;
}

void gp_driver_close(gp_driver *driver, bool is_current) {
    if (is_current) {
        gp_timers_delete(driver);
        gp_staging_free(driver, true);
        gp_storage_free(driver, &driver->params_ring);
        driver->gl.DeleteVertexArrays(1, &driver->mark);
    }
    free(driver->stagings.items);
    free(driver->timers.items);
    free(driver->timings.items);
    free(driver);
}

const gp_capabilities *gp_capabilities_of(const gp_driver *driver) {
    return &driver->has;
}

bool gp_driver_owns(const gp_driver *driver, uint32_t buffer) {
    return buffer == driver->params_ring.buffer || gp_is_staging(driver, buffer);
}
