#include "gl/launch.h"

#include "gl/host_state.h"
#include "gl/timers.h"
#include "shaders/core/control.h"

enum {
    PARAMS_RING_SIZE = 65536,
    UNIFORM_ALIGNMENT = 256
};

gp_range gp_host_binding(const gp_driver *driver, uint32_t binding) {
    return gp_indexed_binding(&driver->gl, GL_SHADER_STORAGE_BUFFER, binding);
}

static void dispatch(gp_host_state *state, const gp_launch *launch) {
    if (launch->indirect.buffer != 0) {
        gp_state_bind_indirect(state, launch->indirect.buffer);
        state->gl->DispatchComputeIndirect((GLintptr)launch->indirect.offset);
    } else {
        state->gl->DispatchCompute(launch->groups[0], launch->groups[1], launch->groups[2]);
    }
}

void gp_launch_reserve_params(gp_driver *driver) {
    gp_storage_reserve(driver, &driver->params_ring, PARAMS_RING_SIZE, "gpuprim params");
}

/* Successive launches take successive parts of a ring, so an upload need not wait for a reader. */
static gp_range upload_params(gp_driver *driver, const gp_launch *launch) {
    uint32_t size = launch->host->params_size;
    if (driver->params_cursor + size > driver->params_ring.size) {
        driver->params_cursor = 0;
    }
    gp_range range = {driver->params_ring.buffer, driver->params_cursor, size};
    gp_buffer_write(driver, range.buffer, range.offset, gp_min(size, launch->params_size),
                    launch->params);
    driver->params_cursor += (uint32_t)gp_round_up(size, UNIFORM_ALIGNMENT);
    return range;
}

typedef struct borrowed_binding {
    GLenum target;
    GLuint index;
    gp_range saved;
} borrowed_binding;

static borrowed_binding borrow(const GladGLContext *gl, GLenum target, GLuint index,
                               gp_range range) {
    borrowed_binding binding = {target, index, gp_indexed_binding(gl, target, index)};
    gp_bind_indexed(gl, target, index, range);
    return binding;
}

/* Borrowed bindings are restored at once, since the next kernel may need the host's there. */
static void dispatch_host_kernel(gp_driver *driver, gp_host_state *state, const gp_launch *launch) {
    const GladGLContext *gl = &driver->gl;
    const gp_host_uniforms *host = launch->host;
    GLuint generic = gp_gl_uint(gl, GL_UNIFORM_BUFFER_BINDING);
    borrowed_binding borrowed[3] = {
        borrow(gl, GL_UNIFORM_BUFFER, host->count_binding, launch->count)};
    uint32_t count = 1;
    if (host->params_size > 0) {
        borrowed[count++] =
            borrow(gl, GL_UNIFORM_BUFFER, host->params_binding, upload_params(driver, launch));
    }
    if (host->fault_binding != 0) {
        gp_range named_words = {launch->count.buffer, 0, sizeof(uint32_t) * GP_LATCH_WORDS};
        borrowed[count++] = borrow(gl, GL_SHADER_STORAGE_BUFFER, host->fault_binding, named_words);
    }
    for (size_t i = 0; i < GP_HOST_ARG_PAIRS; i++) {
        if (host->arg_locations[i] >= 0) {
            gl->Uniform2uiv(host->arg_locations[i], 1, &launch->args[2 * i]);
        }
    }
    dispatch(state, launch);
    for (uint32_t i = 0; i < count; i++) {
        gp_bind_indexed(gl, borrowed[i].target, borrowed[i].index, borrowed[i].saved);
    }
    gl->BindBuffer(GL_UNIFORM_BUFFER, generic);
}

static void bind_and_dispatch(gp_driver *driver, gp_host_state *state, const gp_launch *launch) {
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        if (launch->ranges[i].buffer != 0) {
            gp_state_bind_storage(state, i, launch->ranges[i]);
        } else if (launch->host) {
            gp_state_restore_storage(state, i);
        }
    }
    if (launch->host) {
        dispatch_host_kernel(driver, state, launch);
    } else {
        driver->gl.Uniform4uiv(0, GP_ARG_WORDS / 4, launch->args);
        dispatch(state, launch);
    }
}

/* After the last launch or a host's kernel, the writes may be read in any way, so use all bits. */
static GLbitfield barrier_after(const gp_launch *launch, bool last) {
    const GLbitfield between_passes =
        GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
    return last || launch->host ? GL_ALL_BARRIER_BITS : between_passes;
}

static bool is_feeding_back(const GladGLContext *gl) {
    return gp_gl_uint(gl, GL_TRANSFORM_FEEDBACK_ACTIVE) &&
           !gp_gl_uint(gl, GL_TRANSFORM_FEEDBACK_PAUSED);
}

void gp_launch_check(gp_driver *driver, uint32_t count) {
    if (is_feeding_back(&driver->gl)) {
        gp_report(driver->error, GPUPRIM_ERROR_STATE,
                  "transform feedback is active, so the program cannot change; pause or end it");
    }
    gp_timers_reserve(driver, count);
}

/* A mask of the storage bindings where some host's kernel expects what the host itself bound. */
static uint32_t hosts_bindings(const gp_launch *launches, uint32_t count) {
    uint32_t mask = 0;
    for (const gp_launch *launch = launches; launch < launches + count; launch++) {
        for (uint32_t i = 0; launch->host && i < GPUPRIM_MAX_BINDINGS; i++) {
            mask |= (uint32_t)(launch->ranges[i].buffer == 0) << i;
        }
    }
    return mask;
}

void gp_launch_all(gp_driver *driver, const gp_launch *launches, uint32_t count) {
    const GladGLContext *gl = &driver->gl;
    gp_host_state state;
    gp_state_begin(&state, driver, hosts_bindings(launches, count));
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS); /* for what the host's shaders wrote */
    bool named = gp_gl_uint(gl, GL_DEBUG_GROUP_STACK_DEPTH) < driver->has.debug_group_depth;
    for (uint32_t i = 0; i < count; i++) {
        const gp_launch *launch = &launches[i];
        if (named) {
            gl->PushDebugGroup(GL_DEBUG_SOURCE_THIRD_PARTY, 0, -1, launch->name);
        }
        gp_timer_start(driver, launch->name);
        if (i == 0 || launch->program != launches[i - 1].program) {
            gl->UseProgram(launch->program);
        }
        bind_and_dispatch(driver, &state, launch);
        if (!launch->overlaps_next || i + 1 == count) {
            gl->MemoryBarrier(barrier_after(launch, i + 1 == count));
        }
        gp_timer_stop(driver);
        if (named) {
            gl->PopDebugGroup();
        }
    }
    gp_state_restore(&state);
}

void gp_launch_empty(const gp_driver *driver, const gp_launch *launches, uint32_t count,
                     gp_range zeros) {
    const GladGLContext *gl = &driver->gl;
    if (is_feeding_back(gl)) {
        return;
    }
    gp_host_state state;
    gp_state_begin(&state, driver, 0);
    /* Indirect, because Mesa skips a direct launch of nothing. */
    gp_state_bind_indirect(&state, zeros.buffer);
    for (uint32_t i = 0; i < count; i++) {
        gl->UseProgram(launches[i].program);
        gl->DispatchComputeIndirect((GLintptr)zeros.offset);
    }
    gp_state_restore(&state);
}
