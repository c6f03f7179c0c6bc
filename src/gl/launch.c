/* Runs a call's records: bindings, dispatches and barriers. Nothing here can fail once it starts.
 */
#include "core/context.h"
#include "gl/host_state.h"
#include "gl/memory.h"
#include "gl/timers.h"

enum {
    UNIFORM_ALIGNMENT = 256
};

static gp_range resolve(const gpuprim_context *gp, gp_range range) {
    if (range.buffer == GP_SCRATCH_BUFFER) {
        range.buffer = gp->scratch.buffer;
    } else if (range.buffer == GP_CONTROL_BUFFER) {
        range.buffer = gp->control.storage.buffer;
        range.size = range.size != 0
                         ? range.size
                         : UINT64_C(4) * (GP_CONTROL_HEADER_WORDS + gp->control.pool_words);
    }
    return range;
}

static void launch(const gpuprim_context *gp, gp_host_state *state, const gp_record *record) {
    if (record->indirect.buffer != 0) {
        gp_state_bind_indirect(state, resolve(gp, record->indirect).buffer);
        gp->gl.DispatchComputeIndirect((GLintptr)record->indirect.offset);
    } else {
        gp->gl.DispatchCompute(record->groups[0], record->groups[1], record->groups[2]);
    }
}

static void run_library_pass(gpuprim_context *gp, gp_host_state *state, gp_record *record,
                             uint32_t zeroed) {
    record->args[GP_ARG_ZEROED] = zeroed;
    record->args[GP_ARG_TURN] = gp->turn;
    gp->gl.Uniform4uiv(0, GP_ARG_WORDS / 4, record->args);
    launch(gp, state, record);
}

/* Successive passes take successive parts of a ring, so an upload need not wait for a reader. */
static gp_range upload_params(gpuprim_context *gp, const gp_record *record) {
    uint32_t size = record->kernel->params_size;
    if (gp->params_cursor + size > gp->params_ring.size) {
        gp->params_cursor = 0;
    }
    gp_range range = {gp->params_ring.buffer, gp->params_cursor, size};
    gp_buffer_write(gp, range.buffer, range.offset, gp_min(size, record->params_size),
                    record->params);
    gp->params_cursor += (uint32_t)gp_round_up(size, UNIFORM_ALIGNMENT);
    return range;
}

/* The two uniform bindings go back at once, because the next kernel may use them as the host's. */
static void run_host_pass(gpuprim_context *gp, gp_host_state *state, const gp_record *record) {
    const GladGLContext *gl = &gp->gl;
    const gpuprim_kernel *kernel = record->kernel;
    gp_range blocks[GP_UNIFORM_BLOCKS] = {
        [GP_COUNT_BLOCK] = {gp->control.storage.buffer, UINT64_C(4) * record->count_slot, 16}};
    uint32_t block_count = 1;
    if (kernel->params_size > 0) {
        blocks[block_count++] = upload_params(gp, record);
    }
    GLuint generic = gp_gl_uint(gl, GL_UNIFORM_BUFFER_BINDING);
    gp_range saved[GP_UNIFORM_BLOCKS];
    for (uint32_t i = 0; i < block_count; i++) {
        saved[i] = gp_indexed_binding(gl, GL_UNIFORM_BUFFER, kernel->block_bindings[i]);
        gp_bind_indexed(gl, GL_UNIFORM_BUFFER, kernel->block_bindings[i], blocks[i]);
    }
    gl->Uniform2uiv(kernel->args_location, 1 + GPUPRIM_MAX_BINDINGS, record->args);
    launch(gp, state, record);
    for (uint32_t i = 0; i < block_count; i++) {
        gp_bind_indexed(gl, GL_UNIFORM_BUFFER, kernel->block_bindings[i], saved[i]);
    }
    gl->BindBuffer(GL_UNIFORM_BUFFER, generic);
}

static void bind_ranges(const gpuprim_context *gp, gp_host_state *state, const gp_record *record) {
    for (uint32_t i = 0; i < GPUPRIM_MAX_BINDINGS; i++) {
        if (record->ranges[i].buffer != 0) {
            gp_state_bind_storage(state, i, resolve(gp, record->ranges[i]));
        } else if (record->kernel) {
            gp_state_restore_storage(state, i);
        }
    }
}

/* Only a library pass that is not the last has readers that we know. */
static GLbitfield barrier_after(const gp_record *record, bool last) {
    const GLbitfield between_passes =
        GL_SHADER_STORAGE_BARRIER_BIT | GL_COMMAND_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
    return last || record->kernel ? GL_ALL_BARRIER_BITS : between_passes;
}

static void run_records(gp_call *call, gp_host_state *state, uint32_t zeroed) {
    gpuprim_context *gp = call->gp;
    const GladGLContext *gl = &gp->gl;
    bool named = (GLint)gp_gl_uint(gl, GL_DEBUG_GROUP_STACK_DEPTH) < gp->debug_depth_limit;
    gp_record *records = call->records.items;
    for (uint32_t i = 0; i < call->records.count; i++) {
        gp_record *record = &records[i];
        if (named) {
            gl->PushDebugGroup(GL_DEBUG_SOURCE_THIRD_PARTY, 0, -1, record->name);
        }
        gp_timer_start(gp, record->name);
        if (i == 0 || record->program != records[i - 1].program) {
            gl->UseProgram(record->program);
        }
        bind_ranges(gp, state, record);
        if (record->kernel) {
            run_host_pass(gp, state, record);
        } else {
            run_library_pass(gp, state, record, zeroed);
        }
        gl->MemoryBarrier(barrier_after(record, i + 1 == call->records.count));
        gp_timer_stop(gp);
        if (named) {
            gl->PopDebugGroup();
        }
    }
}

static bool is_feeding_back(const GladGLContext *gl) {
    return gp_gl_uint(gl, GL_TRANSFORM_FEEDBACK_ACTIVE) &&
           !gp_gl_uint(gl, GL_TRANSFORM_FEEDBACK_PAUSED);
}

void gp_execute(gp_call *call) {
    gpuprim_context *gp = call->gp;
    const GladGLContext *gl = &gp->gl;
    if (is_feeding_back(gl)) {
        gp_fail(call, GPUPRIM_ERROR_STATE,
                "transform feedback is active, so the program cannot change; pause or end it");
    }
    gp_timers_reserve(call, call->records.count);
    if (!gp_ok(call)) {
        return;
    }
    if (gp->junk_scratch && call->scratch_peak > 0) {
        gp_control_spread(gp, GP_CONTROL_JUNK, gp->scratch.buffer, call->scratch_peak);
    }
    gp->turn += 2;
    uint32_t zeroed = gp_control_take(gp, call->zeroed_words);
    gp_host_state state;
    gp_state_begin(&state, gl);
    gl->MemoryBarrier(GL_ALL_BARRIER_BITS); /* for what the host's shaders wrote */
    run_records(call, &state, zeroed);
    if (!gp->skip_state_restore) {
        gp_state_restore(&state);
    }
}

void gp_rehearse(gp_call *call) {
    const gpuprim_context *gp = call->gp;
    const GladGLContext *gl = &gp->gl;
    if (!gp_ok(call) || is_feeding_back(gl)) {
        return;
    }
    gp_host_state state;
    gp_state_begin(&state, gl);
    /* Indirect, because Mesa skips a direct launch of nothing. */
    gp_state_bind_indirect(&state, gp->control.storage.buffer);
    const gp_record *records = call->records.items;
    for (uint32_t i = 0; i < call->records.count; i++) {
        gl->UseProgram(records[i].program);
        gl->DispatchComputeIndirect((GLintptr)sizeof(uint32_t) * GP_CONTROL_ZEROS);
    }
    gp_state_restore(&state);
}
