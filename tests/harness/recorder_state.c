/* Every binding that the library sets must end up as the host left it.
 *
 * The recorder cannot see where a call begins or ends, nor the host's own GL calls. So for each
 * binding it keeps what the library found there and what the library put there last. If the binding
 * later holds something else, the host has been at work, and the two should have been equal. */
#include "recorder.h"

#include <stdio.h>

enum {
    GENERIC = -1,
    MAX_SLOTS = 256
};

typedef struct target_info {
    GLenum target;
    const char *name;
    GLenum binding, start, size;
} target_info;

#define PLAIN(target)                                                                              \
    { target, #target, target##_BINDING, 0, 0 }
#define INDEXED(target)                                                                            \
    { target, #target, target##_BINDING, target##_START, target##_SIZE }

static const target_info targets[] = {
    {GL_CURRENT_PROGRAM, "GL_CURRENT_PROGRAM", GL_CURRENT_PROGRAM, 0, 0},
    INDEXED(GL_SHADER_STORAGE_BUFFER),
    INDEXED(GL_UNIFORM_BUFFER),
    INDEXED(GL_ATOMIC_COUNTER_BUFFER),
    PLAIN(GL_ARRAY_BUFFER),
    PLAIN(GL_COPY_READ_BUFFER),
    PLAIN(GL_COPY_WRITE_BUFFER),
    PLAIN(GL_DISPATCH_INDIRECT_BUFFER),
    PLAIN(GL_DRAW_INDIRECT_BUFFER),
    PLAIN(GL_PIXEL_PACK_BUFFER),
    PLAIN(GL_PIXEL_UNPACK_BUFFER),
    PLAIN(GL_QUERY_BUFFER),
};

typedef struct slot {
    GLenum target;
    int index;
    recorder_range found, left;
} slot;

static slot slots[MAX_SLOTS];
static size_t slot_count;
static int debug_group_depth;

static const target_info *info_of(GLenum target) {
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        if (targets[i].target == target) {
            return &targets[i];
        }
    }
    recorder_violation("strict mode does not know the buffer target 0x%04X", target);
    return &targets[1];
}

GLuint recorder_bound_buffer(GLenum target) {
    GLint name = 0;
    glGetIntegerv(info_of(target)->binding, &name);
    return (GLuint)name;
}

recorder_range recorder_bound_range(GLenum target, GLuint index) {
    const target_info *info = info_of(target);
    recorder_range range = {0};
    glGetInteger64i_v(info->binding, index, &range.buffer);
    if (range.buffer != 0) {
        glGetInteger64i_v(info->start, index, &range.start);
        glGetInteger64i_v(info->size, index, &range.size);
    }
    return range;
}

static recorder_range current_value(const slot *s) {
    return s->index == GENERIC ? (recorder_range){.buffer = recorder_bound_buffer(s->target)}
                               : recorder_bound_range(s->target, (GLuint)s->index);
}

static bool same_range(recorder_range a, recorder_range b) {
    return a.buffer == b.buffer && a.start == b.start && a.size == b.size;
}

static void check_slot(const slot *s) {
    if (!same_range(s->found, s->left) && !strict_current_rules()->may_change_state) {
        char index[16] = "";
        if (s->index != GENERIC) {
            snprintf(index, sizeof index, "[%d]", s->index);
        }
        recorder_violation("state left changed: %s%s was %ld (%ld + %ld) and is %ld (%ld + %ld)",
                           info_of(s->target)->name, index, (long)s->found.buffer,
                           (long)s->found.start, (long)s->found.size, (long)s->left.buffer,
                           (long)s->left.start, (long)s->left.size);
    }
}

static slot *find_slot(GLenum target, int index) {
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i].target == target && slots[i].index == index) {
            return &slots[i];
        }
    }
    return NULL;
}

static slot *before_change(GLenum target, int index) {
    slot *s = find_slot(target, index);
    if (!s) {
        s = &slots[slot_count < MAX_SLOTS ? slot_count++ : 0];
        *s = (slot){.target = target, .index = index};
    }
    recorder_range now = current_value(s);
    if (!same_range(now, s->left)) {
        check_slot(s);
        s->found = now;
    }
    return s;
}

static void after_change(slot *s) {
    s->left = current_value(s);
}

bool recorder_library_bound(GLenum target, GLuint index) {
    const slot *s = find_slot(target, (int)index);
    return s && !same_range(s->found, s->left);
}

/* Deleting a buffer unbinds it everywhere. */
void recorder_unbind(GLuint buffer) {
    for (size_t i = 0; i < slot_count; i++) {
        if (slots[i].target != GL_CURRENT_PROGRAM) {
            if (slots[i].found.buffer == buffer) {
                slots[i].found = (recorder_range){0};
            }
            if (slots[i].left.buffer == buffer) {
                slots[i].left = (recorder_range){0};
            }
        }
    }
}

void recorder_check_state(void) {
    for (size_t i = 0; i < slot_count; i++) {
        check_slot(&slots[i]);
    }
    slot_count = 0;
    if (debug_group_depth != 0) {
        recorder_violation("state left changed: %d debug groups are open", debug_group_depth);
    }
    for (; debug_group_depth > 0; debug_group_depth--) {
        glPopDebugGroup();
    }
    debug_group_depth = 0;
}

static void GLAD_API_PTR wrap_UseProgram(GLuint program) {
    slot *s = before_change(GL_CURRENT_PROGRAM, GENERIC);
    glUseProgram(program);
    after_change(s);
}

static void GLAD_API_PTR wrap_BindBuffer(GLenum target, GLuint buffer) {
    slot *s = before_change(target, GENERIC);
    glBindBuffer(target, buffer);
    after_change(s);
}

static void GLAD_API_PTR wrap_BindBufferBase(GLenum target, GLuint index, GLuint buffer) {
    slot *generic = before_change(target, GENERIC);
    slot *indexed = before_change(target, (int)index);
    glBindBufferBase(target, index, buffer);
    after_change(generic);
    after_change(indexed);
}

static void GLAD_API_PTR wrap_BindBufferRange(GLenum target, GLuint index, GLuint buffer,
                                              GLintptr offset, GLsizeiptr size) {
    slot *generic = before_change(target, GENERIC);
    slot *indexed = before_change(target, (int)index);
    glBindBufferRange(target, index, buffer, offset, size);
    after_change(generic);
    after_change(indexed);
}

static void GLAD_API_PTR wrap_PushDebugGroup(GLenum source, GLuint id, GLsizei length,
                                             const GLchar *text) {
    debug_group_depth++;
    glPushDebugGroup(source, id, length, text);
}

static void GLAD_API_PTR wrap_PopDebugGroup(void) {
    debug_group_depth--;
    glPopDebugGroup();
}

const recorder_hook recorder_state_hooks[] = {RECORDER_HOOK(UseProgram),
                                              RECORDER_HOOK(BindBuffer),
                                              RECORDER_HOOK(BindBufferBase),
                                              RECORDER_HOOK(BindBufferRange),
                                              RECORDER_HOOK(PushDebugGroup),
                                              RECORDER_HOOK(PopDebugGroup),
                                              {NULL, NULL}};
