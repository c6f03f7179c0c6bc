/* The library's buffers among a host's own GL work: its clears and writes, its pixel-store state,
 * and names that it has deleted. The library has the driver's own table here, since strict mode's
 * queries would change the timing. */
#include "neighbours.h"
#include "ray_fixture.h"

#include "gpuprim/gpuprim.h"
#include "gpuprim/headless.h"

#include <glad/gl.h>

#include <string.h>

static gpuprim_context *plain_context(test_env *env) {
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = gpuprim_headless_get_proc_address;
    return test_context(env, &desc);
}

/* ---- Two writes to one buffer. On NVIDIA the first can land after the second. ---- */

typedef enum writer {
    CREATION, /* of zeros */
    CREATION_WITH_DATA,
    UPLOAD,
    HOST_CLEAR,
    HOST_WRITE,
    HOST_MAP
} writer;

static void write_words(gpuprim_context *gp, writer who, gpuprim_upload_desc desc) {
    if (who == UPLOAD) {
        assert_int_equal(gpuprim_buffer_upload(gp, &desc), GPUPRIM_OK);
        return;
    }
    GLintptr offset = (GLintptr)desc.offset;
    GLsizeiptr size = (GLsizeiptr)desc.size;
    glBindBuffer(GL_ARRAY_BUFFER, desc.buffer);
    if (who == HOST_CLEAR) {
        glClearBufferSubData(GL_ARRAY_BUFFER, GL_R32UI, offset, size, GL_RED_INTEGER,
                             GL_UNSIGNED_INT, desc.data);
    } else if (who == HOST_WRITE) {
        glBufferSubData(GL_ARRAY_BUFFER, offset, size, desc.data);
    } else {
        memcpy(glMapBufferRange(GL_ARRAY_BUFFER, offset, size, GL_MAP_WRITE_BIT), desc.data,
               desc.size);
        glUnmapBuffer(GL_ARRAY_BUFFER);
    }
}

static GLuint make_zeros(gpuprim_context *gp, writer who, const void *zeros, size_t size) {
    GLuint buffer = 0;
    if (who == CREATION || who == CREATION_WITH_DATA) {
        const gpuprim_buffer_desc desc = {.size = size, .data = who == CREATION ? NULL : zeros};
        assert_int_equal(gpuprim_buffer_create(gp, &desc, &buffer), GPUPRIM_OK);
    } else {
        glGenBuffers(1, &buffer);
        glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
        glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, NULL, GL_DYNAMIC_COPY);
        write_words(gp, who, (gpuprim_upload_desc){buffer, 0, size, zeros});
    }
    return buffer;
}

/* The second write covers all of the buffer, or either half. */
static void check_second_write_is_kept(test_env *env, writer first, writer second) {
    if (first == HOST_CLEAR && env->info.es) {
        return; /* ES cannot clear a buffer; the callers go on to the other writers */
    }
    const size_t most = 1 << 18;
    gpuprim_context *gp = plain_context(env);
    const uint32_t *zeros = test_array(env, most, 4);
    uint32_t *words = test_array(env, most, 4), *found = test_array(env, most, 4);
    uint32_t lost = 0;
    for (uint32_t round = 0; round < 200; round++) {
        size_t count = most >> 2 * (round % 7);
        size_t start = round % 3 == 1 ? count / 2 : 0, end = round % 3 == 2 ? count / 2 : count;
        for (size_t i = 0; i < count; i++) {
            words[i] = i >= start && i < end ? (uint32_t)i + round + 1 : 0;
        }
        GLuint buffer = make_zeros(gp, first, zeros, 4 * count);
        write_words(gp, second,
                    (gpuprim_upload_desc){buffer, 4 * start, 4 * (end - start), words + start});
        assert_int_equal(
            gpuprim_buffer_download(gp, &(gpuprim_download_desc){buffer, 0, 4 * count, found}),
            GPUPRIM_OK);
        lost += memcmp(found, words, 4 * count) != 0;
        gpuprim_buffer_destroy(gp, buffer);
    }
    if (lost > 0) {
        fail_msg("%u of 200 writes by writer %d are lost after writer %d", lost, second, first);
    }
}

static void an_upload_is_kept_whatever_came_before(void **state) {
    for (writer first = CREATION; first <= HOST_MAP; first++) {
        check_second_write_is_kept(*state, first, UPLOAD);
    }
}

static void a_write_of_the_hosts_is_kept_after_one_of_the_librarys(void **state) {
    for (writer first = CREATION; first <= UPLOAD; first++) {
        check_second_write_is_kept(*state, first, HOST_WRITE);
        check_second_write_is_kept(*state, first, HOST_MAP);
    }
}

/* ---- A write after two reads. Zink forgets a kernel's read once a copy has read the buffer. ----
 */

static void a_write_waits_for_a_kernel_that_came_before_a_download(void **state) {
    test_env *env = *state;
    const uint32_t count = 8192;
    const size_t size = (size_t)4 * count;
    gpuprim_context *gp = plain_context(env);
    const uint32_t *zeros = test_array(env, count, 4);
    uint32_t *words = test_array(env, count, 4);
    const GLuint values = make_zeros(gp, CREATION, NULL, size);
    const gpuprim_reduce_desc sum = {.values.buffer = values,
                                     .type = GPUPRIM_U32,
                                     .count.max = count,
                                     .out_total = test_view(env, NULL, 1, 4)};
    for (uint32_t round = 1; round <= 30; round++) {
        for (uint32_t i = 0; i < count; i++) {
            words[i] = round;
        }
        gpuprim_ticket ticket = 0;
        write_words(gp, UPLOAD, (gpuprim_upload_desc){values, 0, size, words});
        assert_int_equal(gpuprim_reduce(gp, &sum), GPUPRIM_OK);
        assert_int_equal(gpuprim_buffer_download_request(
                             gp, &(gpuprim_download_desc){.buffer = values, .size = 64}, &ticket),
                         GPUPRIM_OK);
        write_words(gp, round % 2 ? UPLOAD : HOST_WRITE,
                    (gpuprim_upload_desc){values, size / 2, size / 2, zeros});
        assert_view_equal(env, sum.out_total, (uint32_t[]){round * count}, 1, 4);
        assert_int_equal(gpuprim_buffer_download_collect(gp, ticket, NULL), GPUPRIM_OK);
    }
    gpuprim_buffer_destroy(gp, values);
}

/* ---- Pixel-store state ---- */

static void set_pixel_store(GLint value, GLuint buffer) {
    const GLenum names[] = {GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS,    GL_UNPACK_SKIP_IMAGES,
                            GL_UNPACK_ROW_LENGTH,  GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SWAP_BYTES,
                            GL_PACK_SKIP_PIXELS,   GL_PACK_SKIP_ROWS,      GL_PACK_SWAP_BYTES};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (!host_gl_wants_es() ||
            (names[i] != GL_UNPACK_SWAP_BYTES && names[i] != GL_PACK_SWAP_BYTES)) {
            glPixelStorei(names[i], value);
        }
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
}

static void pixel_store_state_changes_nothing(void **state) {
    test_env *env = *state;
    const uint32_t count = 100000;
    uint32_t *values = test_array(env, count, 4), sum = 0, faults = 1;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = rng_u32(&env->rng);
        sum += values[i];
    }
    gpuprim_reduce_desc desc = {
        .values = test_view(env, values, count, 4), .type = GPUPRIM_U32, .count.max = count};
    set_pixel_store(8, test_view(env, NULL, 16, 4).buffer);
    gpuprim_context *gp = plain_context(env);
    desc.out_total.buffer = make_zeros(gp, CREATION, NULL, 8);
    gpuprim_reduce(gp, &desc);
    gpuprim_faults_clear(gp);
    gpuprim_faults_read(gp, &faults);
    set_pixel_store(0, 0);
    assert_view_equal(env, desc.out_total, (uint32_t[]){sum, 0}, 2, 4);
    assert_int_equal(faults, 0);
    gpuprim_buffer_destroy(gp, desc.out_total.buffer);
}

/* ---- Stale names. Mesa reuses none, so the tests look the library's up. ---- */

static void check_name_is_refused(test_env *env, GLuint name, bool may_be_read) {
    gpuprim_context *gp = env->gp;
    const gpuprim_view view = {.buffer = name};
    uint32_t word = 0;
    assert_error(env, GPUPRIM_ERROR_BUFFER, "library's own",
                 gpuprim_sort(gp, &(gpuprim_sort_desc){
                                      .keys = view, .key_type = GPUPRIM_U32, .count.max = 8}));
    assert_error(env, GPUPRIM_ERROR_BUFFER, "library's own",
                 gpuprim_buffer_upload(gp, &(gpuprim_upload_desc){name, 0, 4, &word}));
    assert_error(env, may_be_read ? GPUPRIM_OK : GPUPRIM_ERROR_BUFFER,
                 may_be_read ? "" : "library's own",
                 gpuprim_buffer_download(gp, &(gpuprim_download_desc){name, 0, 4, &word}));
    test_forget_messages(env);
    gpuprim_buffer_destroy(gp, name);
    assert_true(glIsBuffer(name));
    assert_non_null(strstr(gpuprim_error_message(gp), "library's own"));
}

static void the_contexts_own_buffers_are_refused(void **state) {
    test_env *env = *state;
    uint32_t word = 0;
    gpuprim_view keys = test_view(env, NULL, 20000, 4);
    assert_ok(env, gpuprim_sort(env->gp, &(gpuprim_sort_desc){.keys = keys,
                                                              .key_type = GPUPRIM_U32,
                                                              .count.max = 20000}));
    assert_ok(env, gpuprim_faults_read(env->gp, &word));
    const char *const labels[] = {"gpuprim scratch", "gpuprim control", "gpuprim staging"};
    uint32_t found = 0;
    for (GLuint name = 1; name < 10000; name++) {
        char label[32] = "";
        if (glIsBuffer(name)) {
            glGetObjectLabel(GL_BUFFER, name, sizeof label, NULL, label);
        }
        for (uint32_t i = 0; i < 3; i++) {
            if (strcmp(label, labels[i]) == 0) {
                check_name_is_refused(env, name, false);
                found |= 1u << i;
            }
        }
    }
    assert_int_equal(found, 7);
}

static void a_structures_buffer_may_only_be_read(void **state) {
    test_env *env = *state;
    FOR_EACH_KIND(kind) {
        structure s = structure_build(
            env, &(structure_desc){.kind = kind, .points = test_uniform_cloud(env, 100, 3)});
        gpuprim_grid_info grid = {0};
        gpuprim_point_tree_info tree = {0};
        assert_ok(env, s.grid ? gpuprim_grid_get_info(env->gp, s.grid, &grid)
                              : gpuprim_point_tree_get_info(env->gp, s.tree, &tree));
        check_name_is_refused(env, s.grid ? grid.buffer : tree.buffer, true);
        expect_sorted_points(env, &s);
        structure_destroy(env, &s);
    }
    mesh m = test_torus(env, 6, 4);
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, NULL);
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    check_name_is_refused(env, info.buffer, true);
    gpuprim_ray_tree_destroy(env->gp, tree);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_contexts_own_buffers_are_refused),
        cmocka_unit_test(a_structures_buffer_may_only_be_read),
        cmocka_unit_test(an_upload_is_kept_whatever_came_before),
        cmocka_unit_test(a_write_of_the_hosts_is_kept_after_one_of_the_librarys),
        cmocka_unit_test(a_write_waits_for_a_kernel_that_came_before_a_download),
        cmocka_unit_test(pixel_store_state_changes_nothing),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
