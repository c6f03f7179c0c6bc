/* What the driver offers: the GL table, the limits, subgroups, and which tuning applies. */
#include "core/context.h"
#include "gl/host_state.h"
#include "gl/staging.h"

#include <stdio.h>

enum {
    MIN_SHARED_SIZE = 32768,
    NVIDIA_SHARED_SIZE = 49152,
    MIN_GROUP_COUNT = 16,
    MAX_GROUP_COUNT = 65535,
    MAX_ALIGNMENT = 256,
    EMULATED_LANES = 32
};

/* Keeps item counts below 2^30 and word indices within a uint, whatever a driver reports. */
#define MAX_BLOCK_SIZE (UINT64_C(1) << 31)

#define UNKNOWN_COLUMN(name, unknown, nvidia, llvmpipe) .name = (unknown),
#define NVIDIA_COLUMN(name, unknown, nvidia, llvmpipe) .name = (nvidia),
#define LLVMPIPE_COLUMN(name, unknown, nvidia, llvmpipe) .name = (llvmpipe),
static const gp_tuning unknown_tuning = {GP_TUNING_TABLE(UNKNOWN_COLUMN)};
static const gp_tuning nvidia_tuning = {GP_TUNING_TABLE(NVIDIA_COLUMN)};
static const gp_tuning llvmpipe_tuning = {GP_TUNING_TABLE(LLVMPIPE_COLUMN)};

static const char *gl_string(const GladGLContext *gl, GLenum name) {
    const char *text = (const char *)gl->GetString(name);
    return text ? text : "";
}

/* For a function that it lacks, wglGetProcAddress may also give -1, 1, 2 or 3. */
static bool finds(gpuprim_get_proc_address get_proc_address, const char *name) {
    return (uintptr_t)get_proc_address(name) + 1 > 4;
}

static void load_gl(gp_call *call, gpuprim_get_proc_address get_proc_address) {
    gpuprim_context *gp = call->gp;
    GladGLContext *gl = &gp->gl;
    bool finds_old =
        finds(get_proc_address, "glGetString") && finds(get_proc_address, "glGetIntegerv");
    if (!finds_old && finds(get_proc_address, "glBindBuffer")) {
        gp_fail(call, GPUPRIM_ERROR_UNSUPPORTED,
                "get_proc_address does not find the functions of OpenGL 1.1, such as glGetString. "
                "wglGetProcAddress is like that: where it fails, take GetProcAddress on "
                "opengl32.dll");
        return;
    }
    if (!finds_old || !gladLoadGLContext(gl, get_proc_address)) {
        gp_fail(call, GPUPRIM_ERROR_UNSUPPORTED, "no OpenGL context is current on this thread");
        return;
    }
    (void)snprintf(gp->renderer, sizeof gp->renderer, "%s", gl_string(gl, GL_RENDERER));
    (void)snprintf(gp->gl_version, sizeof gp->gl_version, "%s", gl_string(gl, GL_VERSION));
    if (!gl->VERSION_4_3 || strstr(gp->gl_version, "OpenGL ES")) {
        gp_fail(call, GPUPRIM_ERROR_UNSUPPORTED, "OpenGL 4.3 is needed, but the context is %s (%s)",
                gp->gl_version, gp->renderer);
        return;
    }
    bool gl_4_4 = gp_gl_uint(gl, GL_MAJOR_VERSION) > 4 || gp_gl_uint(gl, GL_MINOR_VERSION) >= 4;
    gp->has_query_buffer = gl_4_4 || gl->ARB_query_buffer_object;
    gp->debug_depth_limit = (GLint)gp_gl_uint(gl, GL_MAX_DEBUG_GROUP_STACK_DEPTH);
    gp->llvmpipe = strstr(gp->renderer, "llvmpipe") != NULL;
}

static void check_requested_limits(gp_call *call, const gpuprim_limits *asked) {
    size_t alignment = asked->block_alignment;
    if (alignment > MAX_ALIGNMENT || (alignment & (alignment - 1)) != 0) {
        gp_fail(call, GPUPRIM_ERROR_VALUE,
                "limits.block_alignment is %llu; it must be a power of two up to %d",
                (unsigned long long)alignment, MAX_ALIGNMENT);
    }
    if (asked->block_size != 0 && asked->block_size < 65536) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.block_size is %llu; it must be at least 65536",
                (unsigned long long)asked->block_size);
    }
    if (asked->shared_size != 0 && asked->shared_size < MIN_SHARED_SIZE) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.shared_size is %u; it must be at least %d",
                asked->shared_size, MIN_SHARED_SIZE);
    }
    if (asked->group_count != 0 && asked->group_count < MIN_GROUP_COUNT) {
        gp_fail(call, GPUPRIM_ERROR_VALUE, "limits.group_count is %u; it must be at least %d",
                asked->group_count, MIN_GROUP_COUNT);
    }
}

static uint64_t lowered(uint64_t limit, uint64_t asked) {
    return asked != 0 && asked < limit ? asked : limit;
}

static gpuprim_limits read_limits(const GladGLContext *gl, const gpuprim_limits *asked) {
    GLint64 block_size = 0;
    gl->GetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &block_size);
    uint32_t alignment = gp_gl_uint(gl, GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT);
    uint32_t shared_size = gp_gl_uint(gl, GL_MAX_COMPUTE_SHARED_MEMORY_SIZE);
    return (gpuprim_limits){
        .block_size =
            (size_t)lowered(lowered(MAX_BLOCK_SIZE, (uint64_t)block_size), asked->block_size),
        /* At least 16, so that a 16-aligned view is a whole number of uvec4s into its block. */
        .block_alignment = gp_max(gp_max(alignment, 16), (uint32_t)asked->block_alignment),
        .shared_size = (uint32_t)lowered(shared_size, asked->shared_size),
        .group_count = (uint32_t)lowered(MAX_GROUP_COUNT, asked->group_count),
    };
}

static bool has_native_subgroups(const GladGLContext *gl) {
    const uint32_t needed =
        GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_VOTE_BIT_KHR |
        GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR | GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR |
        GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR | GL_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT_KHR;
    return gl->KHR_shader_subgroup &&
           (gp_gl_uint(gl, GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) != 0 &&
           (gp_gl_uint(gl, GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & needed) == needed;
}

/* The subgroup width as a kernel sees it; 0 or GPUPRIM_NONE if subgroups are of no use. */
static uint32_t probe_subgroups(gp_call *call) {
    gp_run(call, &(gp_pass){.name = "probe", .shader = "core/probe.comp"});
    if (call->status == GPUPRIM_ERROR_COMPILE) {
        /* A driver that lists an extension and then refuses it can still take the portable path. */
        call->status = GPUPRIM_OK;
        call->gp->message[0] = '\0';
    }
    gp_flush(call);
    uint32_t width = gp_control_read(call, GP_CONTROL_PROBE);
    gp_staging_free(call->gp, true);
    return width;
}

/* Whether every kernel will get the subgroups that the probe gets. KHR_shader_subgroup promises one
 * width, though Intel's compilers choose one for each shader. ARB_shader_ballot promises only a
 * largest, and Mesa's radeonsi often takes half of it. */
static bool has_one_width(const gpuprim_context *gp, bool native) {
    const GladGLContext *gl = &gp->gl;
    const char *vendor = gl_string(gl, GL_VENDOR);
    if (native) {
        return !strstr(vendor, "Intel") && !strstr(gp->renderer, "Intel");
    }
    return gl->ARB_shader_ballot && gl->ARB_gpu_shader_int64 &&
           (gp->llvmpipe || strstr(vendor, "NVIDIA"));
}

static void choose_path(gp_call *call, bool portable) {
    gp_device *device = &call->gp->device;
    bool native = has_native_subgroups(&call->gp->gl);
    device->subgroup_size = EMULATED_LANES;
    if (portable || !has_one_width(call->gp, native)) {
        return;
    }
    device->tuned = true;
    device->native_subgroups = native;
    uint32_t width = probe_subgroups(call);
    if (width == 8 || width == 16 || width == 32 || width == 64) {
        device->subgroup_size = width;
    } else {
        device->tuned = device->native_subgroups = false;
    }
}

static gp_tuning choose_tuning(const gpuprim_context *gp) {
    const gp_device *device = &gp->device;
    if (gp->llvmpipe) {
        return llvmpipe_tuning;
    }
    bool nvidia = strstr(gl_string(&gp->gl, GL_VENDOR), "NVIDIA") && device->native_subgroups &&
                  device->limits.shared_size >= NVIDIA_SHARED_SIZE;
    return nvidia ? nvidia_tuning : unknown_tuning;
}

void gp_detect(gp_call *call, const gpuprim_context_desc *desc) {
    gpuprim_context *gp = call->gp;
    check_requested_limits(call, &desc->limits);
    if (gp_ok(call)) {
        load_gl(call, desc->get_proc_address);
    }
    if (!gp_ok(call)) {
        return;
    }
    gp_mark_gl_context(gp);
    gp->device.limits = read_limits(&gp->gl, &desc->limits);
    gp->device.test_fallbacks = desc->test_fallbacks;
    gp->device.tuning = unknown_tuning;
    gp_control_shrink(call);
    choose_path(call, desc->portable);
    gp->device.tuning = choose_tuning(gp);
}
