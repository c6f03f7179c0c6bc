/* Host memory and guarded buffers that last for one test. They are made and read as a host would,
 * through its own GL calls and with no barrier. */
#include "resources.h"

#include "harness.h"

#include <glad/gl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GUARD_SIZE = 256,
    GUARD_BYTE = TEST_GUARD & 0xFF
};

typedef struct resource {
    struct resource *next;
    void *memory;
    GLuint buffer;
    size_t offset, stride, items, item_size;
} resource;

static resource *resources;

static void *allocate(size_t items, size_t item_size) {
    void *memory = calloc(items ? items : 1, item_size ? item_size : 1);
    if (!memory) {
        fprintf(stderr, "out of memory for %zu items of %zu bytes\n", items, item_size);
        abort();
    }
    return memory;
}

static void keep(resource r) {
    r.next = resources;
    resources = allocate(1, sizeof r);
    *resources = r;
}

static size_t span_of(size_t items, size_t item_size, size_t stride) {
    return items ? (items - 1) * stride + item_size : 0;
}

static GLuint bind_for_copy(GLuint buffer) {
    GLint previous = 0;
    glGetIntegerv(GL_COPY_READ_BUFFER_BINDING, &previous);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    return (GLuint)previous;
}

/* The caller frees the result. */
static unsigned char *read_bytes(GLuint buffer, size_t offset, size_t size) {
    unsigned char *bytes = allocate(size, 1);
    if (size > 0) {
        GLuint previous = bind_for_copy(buffer);
        glGetBufferSubData(GL_COPY_READ_BUFFER, (GLintptr)offset, (GLsizeiptr)size, bytes);
        bind_for_copy(previous);
    }
    return bytes;
}

void *test_array(test_env *env, size_t items, size_t item_size) {
    (void)env;
    void *memory = allocate(items, item_size);
    keep((resource){.memory = memory});
    return memory;
}

gpuprim_view test_view_at(test_env *env, const void *data, size_t items, size_t item_size,
                          size_t offset, size_t stride) {
    (void)env;
    resource r = {.offset = offset, .items = items, .item_size = item_size};
    r.stride = stride ? stride : item_size;
    size_t size = offset + span_of(items, item_size, r.stride) + GUARD_SIZE;
    unsigned char *bytes = allocate(size, 1);
    memset(bytes, GUARD_BYTE, size);
    for (size_t i = 0; data && i < items; i++) {
        memcpy(bytes + offset + i * r.stride, (const char *)data + i * item_size, item_size);
    }

    glGenBuffers(1, &r.buffer);
    GLuint previous = bind_for_copy(r.buffer);
    glBufferData(GL_COPY_READ_BUFFER, (GLsizeiptr)size, bytes, GL_DYNAMIC_COPY);
    bind_for_copy(previous);
    free(bytes);
    keep(r);
    return (gpuprim_view){.buffer = r.buffer, .offset = offset, .stride = stride};
}

gpuprim_view test_view(test_env *env, const void *data, size_t items, size_t item_size) {
    return test_view_at(env, data, items, item_size, GUARD_SIZE, 0);
}

gpuprim_count test_gpu_count(test_env *env, uint32_t value, uint32_t max) {
    gpuprim_view word = test_view_at(env, &value, 1, sizeof value, 20, 0);
    return (gpuprim_count){.max = max, .buffer = word.buffer, .offset = word.offset};
}

void *test_read(test_env *env, gpuprim_view view, size_t items, size_t item_size) {
    (void)env;
    size_t stride = view.stride ? view.stride : item_size;
    unsigned char *bytes = read_bytes(view.buffer, view.offset, span_of(items, item_size, stride));
    for (size_t i = 1; stride > item_size && i < items; i++) {
        memmove(bytes + i * item_size, bytes + i * stride, item_size);
    }
    keep((resource){.memory = bytes});
    return bytes;
}

test_env test_roomy_env(test_env *env) {
    gpuprim_context_desc desc = env->desc;
    desc.limits.block_size = 0;
    desc.skip_state_restore = true;
    gpuprim_context *gp = test_context(env, &desc);
    test_env own = *env;
    own.gp = gp;
    return own;
}

const uint32_t *test_read_last_bound(test_env *env, const char *block, size_t count) {
    GLint program = 0, binding = 0, buffer = 0;
    GLint64 start = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    const GLenum kind = GL_SHADER_STORAGE_BLOCK;
    GLuint index = glGetProgramResourceIndex((GLuint)program, kind, block);
    glGetProgramResourceiv((GLuint)program, kind, index, 1, &(GLenum){GL_BUFFER_BINDING}, 1, NULL,
                           &binding);
    glGetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, (GLuint)binding, &buffer);
    glGetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, (GLuint)binding, &start);
    return test_read(env, (gpuprim_view){(uint32_t)buffer, (size_t)start, 0}, count, 4);
}

uint32_t test_read_word(test_env *env, gpuprim_view view) {
    return *(const uint32_t *)test_read(env, view, 1, sizeof(uint32_t));
}

void test_check_view(test_env *env, gpuprim_view view, const void *expected, size_t items,
                     size_t item_size, const char *file, int line) {
    const unsigned char *got = test_read(env, view, items, item_size);
    for (size_t at = 0; at < items * item_size; at += sizeof(uint32_t)) {
        uint32_t got_word, expected_word;
        memcpy(&got_word, got + at, sizeof got_word);
        memcpy(&expected_word, (const char *)expected + at, sizeof expected_word);
        if (got_word != expected_word) {
            print_error("item %zu of %zu, word %zu, is %u (0x%08X), not %u (0x%08X)\n",
                        at / item_size, items, at % item_size / sizeof(uint32_t), got_word,
                        got_word, expected_word, expected_word);
            _fail(file, line);
        }
    }
}

/* The offset of the first damaged byte in [begin, end) that is in no item, or `end`. */
static size_t find_damage(const resource *r, size_t begin, size_t end) {
    unsigned char *bytes = read_bytes(r->buffer, begin, end - begin);
    size_t items_end = r->offset + span_of(r->items, r->item_size, r->stride);
    size_t at = begin;
    while (at < end) {
        if (at >= r->offset && at < items_end && (at - r->offset) % r->stride == 0) {
            at += r->item_size;
        } else if (bytes[at - begin] == GUARD_BYTE) {
            at++;
        } else {
            break;
        }
    }
    free(bytes);
    return at;
}

const char *resources_find_damage(void) {
    static char text[160];
    for (const resource *r = resources; r; r = r->next) {
        if (!r->buffer) {
            continue;
        }
        size_t items_end = r->offset + span_of(r->items, r->item_size, r->stride);
        size_t front_end = r->stride > r->item_size ? items_end : r->offset;
        size_t at = find_damage(r, 0, front_end);
        if (at == front_end) {
            at = find_damage(r, items_end, items_end + GUARD_SIZE);
        }
        if (at < items_end + GUARD_SIZE) {
            snprintf(text, sizeof text,
                     "guard byte %zu changed, by a view of %zu items of %zu bytes at offset %zu "
                     "with stride %zu",
                     at, r->items, r->item_size, r->offset, r->stride);
            return text;
        }
    }
    return NULL;
}

void resources_free(void) {
    while (resources) {
        resource *r = resources;
        resources = r->next;
        if (r->buffer) {
            glDeleteBuffers(1, &r->buffer);
        }
        free(r->memory);
        free(r);
    }
}
