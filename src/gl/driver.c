/* Loads the GL table, and asks the driver what it has. */
#include "gl/current.h"
#include "gl/host_state.h"
#include "gl/quirks.h"
#include "gl/staging.h"
#include "gl/table.h"
#include "gl/timers.h"
#include "gpuprim/dispatch.h"

#include <stdio.h>
#include <stdlib.h>

static const char *gl_string(const GladGLContext *gl, GLenum name) {
    const char *text = (const char *)gl->GetString(name);
    return text ? text : "";
}

/* For a missing function, wglGetProcAddress may return -1, 1, 2 or 3 instead of null. */
static bool finds(gpuprim_get_proc_address get_proc_address, const char *name) {
    return (uintptr_t)get_proc_address(name) + 1 > 4;
}

/* Returns the GL version in glad's encoding, or 0 if no context is current. */
static int load_table(GladGLContext *gl, gpuprim_get_proc_address get_proc_address) {
    gl->GetString = (PFNGLGETSTRINGPROC)get_proc_address("glGetString");
    if (!strstr(gl_string(gl, GL_VERSION), "OpenGL ES")) {
        return gladLoadGLContext(gl, get_proc_address);
    }
    int version = gladLoadGLES2Context(gl, get_proc_address);
    gl->GetQueryiv = gl->GetQueryivEXT;
    gl->QueryCounter = gl->QueryCounterEXT;
    gl->GetQueryObjectui64v = gl->GetQueryObjectui64vEXT;
    return version;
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
    } else if (!finds_old || !load_table(gl, get_proc_address)) {
        gp_report(driver->error, GPUPRIM_ERROR_UNSUPPORTED,
                  "no OpenGL context is current on this thread");
    } else if (!gl->VERSION_4_3 && !gl->ES_VERSION_3_2) {
        gp_report(driver->error, GPUPRIM_ERROR_UNSUPPORTED,
                  "OpenGL 4.3 or OpenGL ES 3.2 is needed, but the context is %s (%s)",
                  gl_string(gl, GL_VERSION), gl_string(gl, GL_RENDERER));
    }
}

static uint32_t widest_group(const GladGLContext *gl) {
    GLint width = 0;
    gl->GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_SIZE, 0, &width);
    return (uint32_t)width;
}

static void require(gp_driver *driver, const char *limit, uint32_t value, uint32_t least) {
    if (value < least) {
        gp_report(driver->error, GPUPRIM_ERROR_UNSUPPORTED, "%s is %u on %s, but %u is needed",
                  limit, value, gl_string(&driver->gl, GL_RENDERER), least);
    }
}

static void check_limits(gp_driver *driver) {
#define REQUIRE(limit, least) require(driver, #limit, gp_gl_uint(&driver->gl, limit), least)
    REQUIRE(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, GP_MIN_INVOCATIONS);
    require(driver, "GL_MAX_COMPUTE_WORK_GROUP_SIZE", widest_group(&driver->gl),
            GP_MIN_INVOCATIONS);
    REQUIRE(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, GPUPRIM_MAX_BINDINGS);
    REQUIRE(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, GPUPRIM_MAX_BINDINGS);
    REQUIRE(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, GP_MIN_SHARED_SIZE);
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

/* A driver may have the timer functions and still report 0 bits, which means no timestamps. */
static uint32_t timestamp_bits(const GladGLContext *gl) {
    GLint bits = 0;
    if (gl->VERSION_4_3 || gl->EXT_disjoint_timer_query) {
        gl->GetQueryiv(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &bits);
    }
    return (uint32_t)bits;
}

/* Mesa has the extension, but parses and links on the caller's thread. */
static bool has_compiler_threads(const GladGLContext *gl, const gp_capabilities *has) {
    return gl->KHR_parallel_shader_compile &&
           !gp_quirks_of(has, false).compiles_on_callers_thread &&
           gp_gl_uint(gl, GL_MAX_SHADER_COMPILER_THREADS_KHR) != 0;
}

/* NVIDIA starts its compiler threads only when their limit is set, even to the value that it has.
 * Setting it a second time would take a fifth of a second. */
void gp_driver_wake_compiler_threads(gp_driver *driver) {
    const GladGLContext *gl = &driver->gl;
    if (driver->has.compiler_threads && !driver->woke_compiler_threads) {
        gl->MaxShaderCompilerThreadsKHR(gp_gl_uint(gl, GL_MAX_SHADER_COMPILER_THREADS_KHR));
        driver->woke_compiler_threads = true;
    }
}

static bool is_zink(const char *renderer) {
    return strncmp(renderer, "zink", strlen("zink")) == 0;
}

/* Under Zink the vendor is Mesa, so the maker comes from the renderer, which names the Vulkan
 * device. Mesa's driver over Direct3D names the card there too, but has not been tried. */
static gp_gpu identify(const char *vendor, const char *renderer) {
    const char *maker = is_zink(renderer) ? renderer : vendor;
    return strstr(renderer, "llvmpipe")                                 ? GP_GPU_LLVMPIPE
           : strstr(maker, "NVIDIA")                                    ? GP_GPU_NVIDIA
           : strstr(vendor, "Intel") || strstr(renderer, "Intel")       ? GP_GPU_INTEL
           : strstr(renderer, "Mali") || strstr(renderer, "Immortalis") ? GP_GPU_MALI
                                                                        : GP_GPU_UNKNOWN;
}

static gp_capabilities read_capabilities(const GladGLContext *gl) {
    const char *vendor = gl_string(gl, GL_VENDOR);
    const char *renderer = gl_string(gl, GL_RENDERER);
    bool gl_4_4 = gl->VERSION_4_3 &&
                  (gp_gl_uint(gl, GL_MAJOR_VERSION) > 4 || gp_gl_uint(gl, GL_MINOR_VERSION) >= 4);
    GLint64 block_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_size);
    gp_capabilities has = {
        .gpu = identify(vendor, renderer),
        .nvidia_driver = strstr(vendor, "NVIDIA") != NULL,
        .mesa = strstr(gl_string(gl, GL_VERSION), "Mesa") != NULL,
        .zink = is_zink(renderer),
        .angle = strstr(renderer, "ANGLE") != NULL,
        .es = gl->ES_VERSION_3_2,
        .int64 = gl->ARB_gpu_shader_int64,
        .khr_subgroups = has_khr_subgroups(gl),
        .arb_ballots = gl->ARB_shader_ballot && gl->ARB_gpu_shader_int64,
        .query_buffer = gl_4_4 || gl->ARB_query_buffer_object,
        .timestamp_bits = timestamp_bits(gl),
        .sparse_buffers =
            gl->ARB_buffer_storage && gl->ARB_sparse_buffer && gl->NVX_gpu_memory_info,
        .block_size = (uint64_t)block_size,
        .block_alignment = gp_gl_uint(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
        .shared_size = gp_gl_uint(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .invocations =
            gp_min(gp_gl_uint(gl, GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS), widest_group(gl)),
        .processors = gl->NV_shader_thread_group ? gp_gl_uint(gl, GL_SM_COUNT_NV) : 0,
        .storage_bindings = gp_gl_uint(gl, GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS),
        .debug_group_depth = gp_gl_uint(gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH),
    };
    has.compiler_threads = has_compiler_threads(gl, &has);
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
    if (!gp_failed(error)) {
        check_limits(driver);
    }
    if (gp_failed(error)) {
        free(driver);
        return NULL;
    }
    driver->has = read_capabilities(&driver->gl);
    gp_mark_gl_context(driver);
    gp_state_open(driver);
    return driver;
}

void gp_driver_close(gp_driver *driver, bool is_current) {
    if (is_current) {
        gp_timers_delete(driver);
        gp_staging_free(driver, true);
        gp_storage_free(driver, &driver->params_ring);
        driver->gl.DeleteVertexArrays(1, &driver->mark);
    }
    gp_state_close(driver, is_current);
    free(driver->stagings.items);
    free(driver->timers.items);
    free(driver->timings.items);
    free(driver);
}

const gp_capabilities *gp_capabilities_of(const gp_driver *driver) {
    return &driver->has;
}

void gp_driver_skip_restore(gp_driver *driver, bool skips) {
    driver->skips_restore = skips;
}

bool gp_driver_owns(const gp_driver *driver, uint32_t buffer) {
    return buffer == driver->params_ring.buffer || gp_is_staging(driver, buffer);
}
