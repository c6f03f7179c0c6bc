/* Barriers, the limits of a dispatch, and waits for the GPU.
 *
 * Events are numbered by a clock. An access is in order if a barrier with its bit came after the
 * last dispatch that had the buffer in a storage block. Blocks that are only read count too, as a
 * later write would need the same barrier. */
#include "recorder.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_BLOCKS = 8,
    MAX_UNIFORM_BLOCK_SIZE = 16384,
    BARRIER_BITS = 32
};

/* Every way in which OpenGL 4.3 lets a host use a buffer. */
static const GLbitfield host_uses =
    GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT |
    GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
    GL_PIXEL_BUFFER_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT | GL_TRANSFORM_FEEDBACK_BARRIER_BIT |
    GL_ATOMIC_COUNTER_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT;

typedef struct buffer_record {
    bool library_owns;
    uint64_t shader_write;
    uint64_t gpu_write; /* by a shader or by a copy */
} buffer_record;

typedef struct fence_record {
    GLsync fence;
    uint64_t time;
} fence_record;

typedef struct table {
    void *items;
    size_t count;
} table;

static table buffers, query_times, fences; /* the first two by GL name */
static uint64_t now;
static uint64_t barrier_times[BARRIER_BITS];
static uint64_t last_dispatch;
static uint64_t dispatch_before_run; /* the last one before `run` */
static uint64_t last_checkpoint;
static uint64_t known_finished; /* the library has seen the GPU get this far */
static uint64_t dispatch_count;

/* Grows the table, with zeros, to have that item. */
static void *item_at(table *t, size_t index, size_t item_size) {
    if (index >= t->count) {
        size_t count = 2 * index + 16;
        char *items = reallocarray(t->items, count, item_size); /* tests never make this fail */
        if (!items) {
            abort();
        }
        memset(items + t->count * item_size, 0, (count - t->count) * item_size);
        *t = (table){items, count};
    }
    return (char *)t->items + index * item_size;
}

static buffer_record *record_of(GLuint buffer) {
    return item_at(&buffers, buffer, sizeof(buffer_record));
}

bool recorder_reset_buffer(GLuint buffer, bool library_owns) {
    bool owned = record_of(buffer)->library_owns;
    *record_of(buffer) = (buffer_record){.library_owns = library_owns};
    return owned;
}

uint64_t strict_dispatch_count(void) {
    return dispatch_count;
}

/* ---- Barriers ---- */

static GLbitfield barriers_missing_since(uint64_t time, GLbitfield bits) {
    GLbitfield missing = 0;
    for (unsigned bit = 0; bit < BARRIER_BITS; bit++) {
        if (barrier_times[bit] < time) {
            missing |= bits & (1u << bit);
        }
    }
    return missing;
}

/* Kernels that share buffers but no words, so the second needs no barrier after the first. */
static const char *const side_by_side[][2] = {
    {"array/sort/small.comp", "array/sort/histogram.comp"},
    {"array/sort/small.comp", "array/sort/buckets_plan.comp"},
    {"core/count.comp", "core/count.comp"},
    {"array/sort/radix.comp", "core/count.comp"},
    {"array/sort/buckets_pack.comp", "array/sort/radix.comp"},
    {"array/sort/buckets_finish.comp", "array/sort/radix.comp"},
    {"array/sort/buckets_finish.comp", "array/sort/histogram.comp"},
    {"array/sort/buckets_finish.comp", "array/sort/buckets_cut.comp"},
    {"array/sort/buckets_finish.comp", "array/sort/small.comp"},
    {"array/sort/radix.comp", "array/sort/small.comp"},
    {"core/copy.comp", "array/sort/small.comp"},
    {"array/sort/segments_tiny.comp", "array/sort/segments_short.comp"},
    {"graph/sets_start.comp", "core/count.comp"},
    {"neighbours/point_set_gather.comp", "neighbours/grid_starts.comp"}};

typedef struct kernel_name {
    char text[64];
} kernel_name;

/* The kernels dispatched since the last barrier. */
static struct {
    kernel_name kernels[8];
    size_t count;
} run;

static kernel_name current_kernel(void) {
    kernel_name name = {""};
    GLuint program = recorder_bound_buffer(GL_CURRENT_PROGRAM);
    glGetObjectLabel(GL_PROGRAM, program, sizeof name.text, NULL, name.text);
    return name;
}

static bool is_listed(const kernel_name *first, const kernel_name *second) {
    for (size_t i = 0; i < sizeof side_by_side / sizeof *side_by_side; i++) {
        if (strcmp(first->text, side_by_side[i][0]) == 0 &&
            strcmp(second->text, side_by_side[i][1]) == 0) {
            return true;
        }
    }
    return false;
}

static bool may_overlap_run(void) {
    const kernel_name name = current_kernel();
    bool may = run.count > 0;
    for (size_t i = 0; i < run.count; i++) {
        may &= is_listed(&run.kernels[i], &name);
    }
    return may;
}

/* With `overlapping`, a write by a kernel of the run needs no barrier. Earlier writes still do. */
static void check_access(GLuint buffer, GLbitfield bit, const char *how, bool overlapping) {
    const buffer_record *record = record_of(buffer);
    bool excused = overlapping && record->shader_write > dispatch_before_run;
    if (barriers_missing_since(excused ? dispatch_before_run : record->shader_write, bit)) {
        recorder_violation("missing barrier 0x%X: buffer %u is %s after a shader's write", bit,
                           buffer, how);
    } else if (!record->library_owns && barriers_missing_since(last_checkpoint, bit)) {
        recorder_violation("missing barrier 0x%X: buffer %u is %s, and a shader of the host's may "
                           "have written it",
                           bit, buffer, how);
    }
}

static buffer_record *access_by_gl(GLenum target, const char *how) {
    GLuint buffer = recorder_bound_buffer(target);
    check_access(buffer, GL_BUFFER_UPDATE_BARRIER_BIT, how, false);
    return record_of(buffer);
}

void recorder_check_memory(void) {
    GLbitfield missing = barriers_missing_since(last_dispatch, host_uses);
    if (missing) {
        recorder_violation("missing barrier 0x%X: results are not ready for the host", missing);
    }
    last_dispatch = 0;
    last_checkpoint = ++now;
}

static void GLAD_API_PTR wrap_MemoryBarrier(GLbitfield bits) {
    now++;
    run.count = 0;
    for (unsigned bit = 0; bit < BARRIER_BITS; bit++) {
        if (bits & (1u << bit)) {
            barrier_times[bit] = now;
        }
    }
    glMemoryBarrier(bits);
}

static void GLAD_API_PTR wrap_BufferSubData(GLenum target, GLintptr offset, GLsizeiptr size,
                                            const void *data) {
    access_by_gl(target, "updated");
    glBufferSubData(target, offset, size, data);
}

static void GLAD_API_PTR wrap_ClearBufferSubData(GLenum target, GLenum internal_format,
                                                 GLintptr offset, GLsizeiptr size, GLenum format,
                                                 GLenum type, const void *data) {
    (void)target, (void)internal_format, (void)offset, (void)size, (void)format, (void)type,
        (void)data;
    recorder_violation("GL's buffer clear is unsafe on NVIDIA and on Mesa");
}

static void GLAD_API_PTR wrap_ClearBufferData(GLenum target, GLenum internal_format, GLenum format,
                                              GLenum type, const void *data) {
    wrap_ClearBufferSubData(target, internal_format, 0, 0, format, type, data);
}

static void GLAD_API_PTR wrap_CopyBufferSubData(GLenum from, GLenum to, GLintptr from_offset,
                                                GLintptr to_offset, GLsizeiptr size) {
    access_by_gl(from, "copied from");
    access_by_gl(to, "copied to")->gpu_write = ++now;
    glCopyBufferSubData(from, to, from_offset, to_offset, size);
}

/* ---- Dispatches ---- */

static GLint64 size_of_buffer(GLuint buffer) {
    GLuint previous = recorder_bound_buffer(GL_COPY_READ_BUFFER);
    GLint64 size = 0;
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    glBindBuffer(GL_COPY_READ_BUFFER, previous);
    return size;
}

static void check_range(recorder_range range, size_t most_bytes) {
    GLint64 buffer_size = size_of_buffer((GLuint)range.buffer);
    GLint64 size = range.size ? range.size : buffer_size;
    size_t alignment = strict_current_rules()->limits.block_alignment;
    if ((size_t)size > most_bytes) {
        recorder_violation("over a limit: a block of %ld bytes, of %zu allowed", (long)size,
                           most_bytes);
    } else if ((size_t)range.start % alignment != 0) {
        recorder_violation("over a limit: a block at offset %ld, not a multiple of %zu",
                           (long)range.start, alignment);
    } else if (range.start + size > buffer_size) {
        recorder_violation("a block ends at byte %ld of a buffer of %ld",
                           (long)(range.start + size), (long)buffer_size);
    }
}

/* Checks the current program's blocks of one kind, and lists their buffers. */
static size_t check_blocks(GLenum interface, GLuint out_buffers[MAX_BLOCKS + 1]) {
    bool storage = interface == GL_SHADER_STORAGE_BLOCK;
    GLenum target = storage ? GL_SHADER_STORAGE_BUFFER : GL_UNIFORM_BUFFER;
    GLuint program = recorder_bound_buffer(GL_CURRENT_PROGRAM);
    bool overlapping = may_overlap_run();
    GLint count = 0;
    glGetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    /* Only kernels for llvmpipe have this block, so it does not count against the limit. */
    GLuint extra = glGetProgramResourceIndex(program, interface, "gpuprim_host_control_block");
    GLint most = MAX_BLOCKS + (extra != GL_INVALID_INDEX);
    if (count > most) {
        recorder_violation("over a limit: %d blocks in one program", count);
        count = most;
    }
    for (GLint i = 0; i < count; i++) {
        GLint binding = 0;
        glGetProgramResourceiv(program, interface, (GLuint)i, 1, &(GLenum){GL_BUFFER_BINDING}, 1,
                               NULL, &binding);
        recorder_range range = recorder_bound_range(target, (GLuint)binding);
        out_buffers[i] = (GLuint)range.buffer;
        if (storage && binding >= MAX_BLOCKS && (GLuint)i != extra) {
            recorder_violation("over a limit: storage binding %d", binding);
        }
        if (range.buffer == 0) {
            continue;
        }
        if (recorder_library_bound(target, (GLuint)binding)) {
            check_range(range, storage ? strict_current_rules()->limits.block_size
                                       : MAX_UNIFORM_BLOCK_SIZE);
        }
        check_access(out_buffers[i],
                     storage ? GL_SHADER_STORAGE_BARRIER_BIT : GL_UNIFORM_BARRIER_BIT,
                     "used by a shader", overlapping);
    }
    return (size_t)count;
}

static void record_dispatch(const GLuint groups[3]) {
    uint32_t most = strict_current_rules()->limits.group_count;
    if (groups[0] > most || groups[1] > most || groups[2] > most) {
        recorder_violation("over a limit: %u x %u x %u work groups, of %u allowed an axis",
                           groups[0], groups[1], groups[2], most);
    }
    GLuint used[MAX_BLOCKS + 1];
    check_blocks(GL_UNIFORM_BLOCK, used);
    size_t count = check_blocks(GL_SHADER_STORAGE_BLOCK, used);
    if (run.count == 0) {
        dispatch_before_run = last_dispatch;
    }
    if (run.count < sizeof run.kernels / sizeof *run.kernels) {
        run.kernels[run.count++] = current_kernel();
    }
    last_dispatch = ++now;
    dispatch_count++;
    for (size_t i = 0; i < count; i++) {
        buffer_record *record = record_of(used[i]);
        record->shader_write = record->gpu_write = now;
    }
}

static void GLAD_API_PTR wrap_DispatchCompute(GLuint x, GLuint y, GLuint z) {
    record_dispatch((GLuint[]){x, y, z});
    glDispatchCompute(x, y, z);
}

/* Recognises prepare mode's launches, whose group counts are at the control buffer's start. */
static bool is_rehearsal(GLuint buffer, GLintptr offset) {
    char label[32] = "";
    glGetObjectLabel(GL_BUFFER, buffer, sizeof label, NULL, label);
    return strcmp(label, "gpuprim control") == 0 && offset < 256;
}

static void GLAD_API_PTR wrap_DispatchComputeIndirect(GLintptr offset) {
    GLuint buffer = recorder_bound_buffer(GL_DISPATCH_INDIRECT_BUFFER);
    bool rehearsal = is_rehearsal(buffer, offset);
    /* On a GPU, reading the counts would drain the queue and so hide races. */
    GLuint groups[3] = {0};
    if (rehearsal || strstr((const char *)glGetString(GL_RENDERER), "llvmpipe")) {
        glGetBufferSubData(GL_DISPATCH_INDIRECT_BUFFER, offset, sizeof groups, groups);
    }
    /* An empty launch is not passed on: llvmpipe would compile kernels that no test runs. */
    if (!rehearsal || groups[0] != 0) {
        check_access(buffer, GL_COMMAND_BARRIER_BIT, "read for an indirect dispatch",
                     may_overlap_run());
        record_dispatch(groups);
        glDispatchComputeIndirect(offset);
    }
}

/* ---- Waits ---- */

static void finished_by(uint64_t time) {
    known_finished = time > known_finished ? time : known_finished;
}

static void wait_until(uint64_t time, const char *what) {
    if (time > known_finished) {
        recorder_unsteady(what);
        finished_by(time);
    }
}

static fence_record *find_fence(GLsync fence) {
    size_t i = 0;
    while (i < fences.count && ((fence_record *)fences.items)[i].fence != fence) {
        i++;
    }
    return item_at(&fences, i, sizeof(fence_record));
}

void recorder_saw_fence(GLsync fence) {
    *find_fence(NULL) = (fence_record){fence, ++now};
}

void recorder_forget_fence(GLsync fence) {
    *find_fence(fence) = (fence_record){0};
}

static void GLAD_API_PTR wrap_Finish(void) {
    wait_until(++now, "a wait (glFinish)");
    glFinish();
}

static GLenum GLAD_API_PTR wrap_ClientWaitSync(GLsync fence, GLbitfield flags, GLuint64 timeout) {
    if (timeout > 0) {
        wait_until(find_fence(fence)->time, "a wait for a fence");
    }
    GLenum result = glClientWaitSync(fence, flags, timeout);
    if (result == GL_ALREADY_SIGNALED || result == GL_CONDITION_SATISFIED) {
        finished_by(find_fence(fence)->time);
    }
    return result;
}

static void GLAD_API_PTR wrap_GetSynciv(GLsync fence, GLenum name, GLsizei count, GLsizei *length,
                                        GLint *values) {
    glGetSynciv(fence, name, count, length, values);
    if (name == GL_SYNC_STATUS && values[0] == GL_SIGNALED) {
        finished_by(find_fence(fence)->time);
    }
}

static void GLAD_API_PTR wrap_GetBufferSubData(GLenum target, GLintptr offset, GLsizeiptr size,
                                               void *data) {
    wait_until(access_by_gl(target, "read back")->gpu_write, "a wait for a buffer's contents");
    glGetBufferSubData(target, offset, size, data);
}

static void *GLAD_API_PTR wrap_MapBufferRange(GLenum target, GLintptr offset, GLsizeiptr size,
                                              GLbitfield access) {
    const buffer_record *record = access_by_gl(target, "mapped");
    if (!(access & (GL_MAP_UNSYNCHRONIZED_BIT | GL_MAP_INVALIDATE_BUFFER_BIT))) {
        wait_until(record->gpu_write, "a wait to map a buffer");
    }
    return glMapBufferRange(target, offset, size, access);
}

static uint64_t *time_of_query(GLuint query) {
    return item_at(&query_times, query, sizeof(uint64_t));
}

static void GLAD_API_PTR wrap_QueryCounter(GLuint query, GLenum target) {
    *time_of_query(query) = ++now;
    glQueryCounter(query, target);
}

static void record_query_read(GLuint query, GLenum name, bool nonzero) {
    if (name == GL_QUERY_RESULT) {
        wait_until(*time_of_query(query), "a wait for a query");
    } else if (name == GL_QUERY_RESULT_AVAILABLE && nonzero) {
        finished_by(*time_of_query(query));
    }
}

#define WRAP_QUERY_READ(function, type)                                                            \
    static void GLAD_API_PTR wrap_##function(GLuint query, GLenum name, type *value) {             \
        gl##function(query, name, value);                                                          \
        record_query_read(query, name, value &&*value != 0);                                       \
    }
WRAP_QUERY_READ(GetQueryObjectuiv, GLuint)
WRAP_QUERY_READ(GetQueryObjectui64v, GLuint64)

const recorder_hook recorder_memory_hooks[] = {
    RECORDER_HOOK(MemoryBarrier),
    RECORDER_HOOK(BufferSubData),
    RECORDER_HOOK(ClearBufferData),
    RECORDER_HOOK(ClearBufferSubData),
    RECORDER_HOOK(CopyBufferSubData),
    RECORDER_HOOK(DispatchCompute),
    RECORDER_HOOK(DispatchComputeIndirect),
    RECORDER_HOOK(Finish),
    RECORDER_HOOK(ClientWaitSync),
    RECORDER_HOOK(GetSynciv),
    RECORDER_HOOK(GetBufferSubData),
    RECORDER_HOOK(MapBufferRange),
    RECORDER_HOOK(QueryCounter),
    RECORDER_HOOK(GetQueryObjectuiv),
    RECORDER_HOOK(GetQueryObjectui64v),
    {NULL, NULL},
};
