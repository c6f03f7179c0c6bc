/* The buffer helpers: creation, uploads, and downloads that block and that do not. */
#include "harness.h"

#include "harness/strict.h"

#include <glad/gl.h>

#include <string.h>

static unsigned char *random_bytes(test_env *env, size_t size) {
    unsigned char *bytes = test_array(env, size, 1);
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (unsigned char)rng_u32(&env->rng);
    }
    return bytes;
}

static void *download(test_env *env, uint32_t buffer, size_t offset, size_t size) {
    gpuprim_download_desc desc = {buffer, offset, size, test_array(env, size, 1)};
    assert_ok(env, gpuprim_buffer_download(env->gp, &desc));
    return desc.out_data;
}

static gpuprim_status upload(test_env *env, uint32_t buffer, size_t offset, size_t size,
                             const void *data) {
    return gpuprim_buffer_upload(env->gp, &(gpuprim_upload_desc){buffer, offset, size, data});
}

static gpuprim_ticket request(test_env *env, gpuprim_view view, size_t size) {
    gpuprim_ticket ticket = 0;
    gpuprim_download_desc desc = {.buffer = view.buffer, .offset = view.offset, .size = size};
    assert_ok(env, gpuprim_buffer_download_request(env->gp, &desc, &ticket));
    assert_true(ticket != 0);
    return ticket;
}

static void new_buffers_hold_their_data_or_zeros(void **state) {
    test_env *env = *state;
    const size_t sizes[] = {0, 1, 7, 256, 4099};
    for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
        size_t size = sizes[i / 2];
        gpuprim_buffer_desc desc = {.size = size, .data = i % 2 ? random_bytes(env, size) : NULL};
        uint32_t buffer = 0;
        assert_ok(env, gpuprim_buffer_create(env->gp, &desc, &buffer));
        assert_true(glIsBuffer(buffer));
        assert_memory_equal(download(env, buffer, 0, size),
                            desc.data ? desc.data : test_array(env, size, 1), size);
        gpuprim_buffer_destroy(env->gp, buffer);
        assert_false(glIsBuffer(buffer));
    }
    gpuprim_buffer_destroy(env->gp, 0);
}

static void names_reach_debuggers_however_long(void **state) {
    test_env *env = *state;
    char *name = memset(test_array(env, 5000, 1), 'x', 4999);
    uint32_t buffer = 0;
    assert_ok(env, gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){.size = 4, .name = name},
                                         &buffer));
    char label[8] = "";
    glGetObjectLabel(GL_BUFFER, buffer, sizeof label, NULL, label);
    assert_string_equal(label, "xxxxxxx");
    gpuprim_buffer_destroy(env->gp, buffer);
}

/* Uses odd offsets, and goes past the size at which a transfer is staged in parts. */
static void check_round_trip(test_env *env, GLuint buffer, size_t size) {
    unsigned char *bytes = random_bytes(env, size);
    assert_ok(env, upload(env, buffer, 0, size, bytes));
    memset(bytes + 3, 0x5A, 6);
    assert_ok(env, upload(env, buffer, 3, 6, bytes + 3));
    assert_memory_equal(test_read(env, (gpuprim_view){.buffer = buffer}, size, 1), bytes, size);
    assert_memory_equal(download(env, buffer, 1, size - 2), bytes + 1, size - 2);
}

static void transfers_take_any_offset_and_size(void **state) {
    test_env *env = *state;
    size_t size = (9u << 20) + 5;
    check_round_trip(env, test_view_at(env, NULL, size, 1, 0, 0).buffer, size);
}

static void immutable_and_persistently_mapped_buffers_work(void **state) {
    test_env *env = *state;
    if (!GLAD_GL_VERSION_4_4) {
        skip_because("this needs OpenGL 4.4");
    }
    const GLbitfield persistent = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT;
    const GLbitfield flags[] = {0, GL_DYNAMIC_STORAGE_BIT, persistent};
    for (size_t i = 0; i < 3; i++) {
        size_t size = flags[i] == 0 ? (9u << 20) + 5 : 1001;
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        glBufferStorage(GL_ARRAY_BUFFER, (GLsizeiptr)size, NULL, flags[i]);
        if (flags[i] == persistent) {
            assert_non_null(glMapBufferRange(GL_ARRAY_BUFFER, 0, (GLsizeiptr)size, persistent));
        }
        check_round_trip(env, buffer, size);
        glDeleteBuffers(1, &buffer);
    }
}

static void tickets_keep_snapshots_and_end_in_any_order(void **state) {
    test_env *env = *state;
    enum {
        IN_FLIGHT = 40
    };
    gpuprim_view word = test_view(env, NULL, 1, 4);
    gpuprim_ticket tickets[IN_FLIGHT];
    for (uint32_t i = 0; i < IN_FLIGHT; i++) {
        assert_ok(env, upload(env, word.buffer, word.offset, 4, &i));
        tickets[i] = request(env, word, 4);
    }
    assert_ok(env, gpuprim_scratch_release(env->gp));
    glFinish();
    for (uint32_t step = 0; step < IN_FLIGHT; step++) {
        uint32_t i = step * 7 % IN_FLIGHT, value = GPUPRIM_NONE;
        assert_ok(env, gpuprim_buffer_download_collect(env->gp, tickets[i], &value));
        assert_int_equal(value, i);
        assert_error(env, GPUPRIM_ERROR_VALUE, "not in flight",
                     gpuprim_buffer_download_collect(env->gp, tickets[i], &value));
    }
}

static void a_download_a_frame_is_steady(void **state) {
    test_env *env = *state;
    gpuprim_view words = test_view(env, (uint32_t[]){5, 6, 7}, 3, 4);
    for (int frame = 0; frame < 4; frame++) {
        test_steady_state(env, frame > 0);
        gpuprim_ticket ticket = request(env, words, 12);
        glFinish();
        uint32_t got[3] = {0};
        assert_ok(env, gpuprim_buffer_download_collect(env->gp, ticket, got));
        assert_int_equal(got[2], 7);
    }
}

static GLenum GLAD_API_PTR never_signalled(GLsync fence, GLbitfield flags, GLuint64 timeout) {
    (void)fence;
    /* Without a flush, a program that only polls might never see the fence pass. */
    assert_true(timeout == 0 && (flags & GL_SYNC_FLUSH_COMMANDS_BIT));
    return GL_TIMEOUT_EXPIRED;
}

static gpuprim_proc busy_gpu(const char *name) {
    return strcmp(name, "glClientWaitSync") == 0 ? (gpuprim_proc)never_signalled
                                                 : strict_get_proc_address(name);
}

static void an_unfinished_download_changes_nothing_and_can_be_dropped(void **state) {
    test_env busy = *(test_env *)*state;
    busy.desc.get_proc_address = busy_gpu;
    busy.gp = test_context(&busy, &busy.desc);
    gpuprim_view word = test_view(&busy, NULL, 1, 4);
    gpuprim_ticket ticket = request(&busy, word, 4);
    uint32_t value = 42;
    assert_int_equal(gpuprim_buffer_download_collect(busy.gp, ticket, &value), GPUPRIM_NOT_READY);
    assert_int_equal(value, 42);
    assert_ok(&busy, gpuprim_buffer_download_collect(busy.gp, ticket, NULL));
    assert_error(&busy, GPUPRIM_ERROR_VALUE, "not in flight",
                 gpuprim_buffer_download_collect(busy.gp, ticket, NULL));
    request(&busy, word, 4); /* left for gpuprim_destroy */
}

static void bad_transfers_are_refused(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = env->gp;
    uint32_t buffer = test_view_at(env, NULL, 0, 4, 0, 0).buffer; /* 256 guard bytes */
    char bytes[512] = "";
    const struct {
        gpuprim_download_desc desc;
        gpuprim_status status;
        const char *message;
    } cases[] = {
        {{0, 0, 4, bytes}, GPUPRIM_ERROR_MISSING, "buffer"},
        {{987654, 0, 4, bytes}, GPUPRIM_ERROR_BUFFER, "987654"},
        {{buffer, 0, 257, bytes}, GPUPRIM_ERROR_RANGE, "257"},
        {{buffer, 257, 0, bytes}, GPUPRIM_ERROR_RANGE, "257"},
        {{buffer, SIZE_MAX, 2, bytes}, GPUPRIM_ERROR_RANGE, "256 bytes"},
        {{buffer, 2, SIZE_MAX, bytes}, GPUPRIM_ERROR_RANGE, "256 bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const gpuprim_download_desc *d = &cases[i].desc;
        gpuprim_ticket ticket = 1;
        assert_error(env, cases[i].status, cases[i].message, gpuprim_buffer_download(gp, d));
        assert_error(env, cases[i].status, cases[i].message,
                     gpuprim_buffer_download_request(gp, d, &ticket));
        assert_int_equal(ticket, 0);
        assert_error(env, cases[i].status, cases[i].message,
                     upload(env, d->buffer, d->offset, d->size, bytes));
    }

    gpuprim_download_desc no_data = {.buffer = buffer, .size = 4};
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_data", gpuprim_buffer_download(gp, &no_data));
    assert_error(env, GPUPRIM_ERROR_MISSING, "data", upload(env, buffer, 0, 4, NULL));
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_ticket",
                 gpuprim_buffer_download_request(gp, &no_data, NULL));
    assert_error(env, GPUPRIM_ERROR_VALUE, "ticket 0",
                 gpuprim_buffer_download_collect(gp, 0, bytes));

    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glMapBufferRange(GL_ARRAY_BUFFER, 128, 4, GL_MAP_READ_BIT);
    assert_error(env, GPUPRIM_ERROR_MAPPED, "mapped", upload(env, buffer, 0, 4, bytes));
    glUnmapBuffer(GL_ARRAY_BUFFER);
}

static void bad_creations_are_refused(void **state) {
    test_env *env = *state;
    uint32_t buffer = 1;
    assert_error(env, GPUPRIM_ERROR_MEMORY, "bytes",
                 gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){.size = SIZE_MAX}, &buffer));
    assert_int_equal(buffer, 0);
    assert_error(env, GPUPRIM_ERROR_MISSING, "descriptor",
                 gpuprim_buffer_create(env->gp, NULL, &buffer));
    assert_error(env, GPUPRIM_ERROR_MISSING, "out_buffer",
                 gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){.size = 4}, NULL));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_buffers_hold_their_data_or_zeros),
        cmocka_unit_test(names_reach_debuggers_however_long),
        cmocka_unit_test(transfers_take_any_offset_and_size),
        cmocka_unit_test(immutable_and_persistently_mapped_buffers_work),
        cmocka_unit_test(tickets_keep_snapshots_and_end_in_any_order),
        cmocka_unit_test(a_download_a_frame_is_steady),
        cmocka_unit_test(an_unfinished_download_changes_nothing_and_can_be_dropped),
        cmocka_unit_test(bad_transfers_are_refused),
        cmocka_unit_test(bad_creations_are_refused),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
