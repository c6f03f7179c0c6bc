/* Scratch and ray trees in sparse buffers. The context's GL table simulates the extension on top of
 * ordinary buffers, so this runs on any device, and can run short of memory. */
#include "array_reference.h"
#include "core/context.h"
#include "gl/table.h"
#include "harness/strict.h"
#include "ray_fixture.h"

enum {
    MIB = 1 << 20,
    BACKING_SIZE = 16 * MIB, /* the most that a simulated buffer can commit */
    SPARSE_FROM = 1 << 18,
    FEW_KEYS = 500, /* take less scratch than that, under every tuning */
    SOME_KEYS = 70000,
    MANY_KEYS = 600000 /* take more than one step of commitment */
};

/* ---- The driver ---- */

/* A range of pages can only be committed right after the last. */
typedef struct sparse_buffer {
    GLuint name;
    GLint64 size, committed;
} sparse_buffer;

static struct simulation {
    GladGLContext real;
    GLint page_size, free_kib;
    sparse_buffer buffer; /* one at a time */
    uint32_t buffers_made;
} driver;

static bool is_sparse(GLuint buffer) {
    return buffer != 0 && buffer == driver.buffer.name;
}

static GLuint bound_to(GLenum target) {
    assert_int_equal(target, GL_COPY_WRITE_BUFFER);
    return gp_gl_uint(&driver.real, GL_COPY_WRITE_BUFFER_BINDING);
}

static void check_committed(GLuint buffer, GLintptr offset, GLsizeiptr size) {
    if (is_sparse(buffer)) {
        assert_in_range(offset + size, 0, driver.buffer.committed);
    }
}

static void GLAD_API_PTR get_integer(GLenum name, GLint *value) {
    if (name == GL_SPARSE_BUFFER_PAGE_SIZE_ARB) {
        *value = driver.page_size;
    } else if (name == GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX) {
        *value = driver.free_kib;
    } else {
        driver.real.GetIntegerv(name, value);
    }
}

static void GLAD_API_PTR get_parameter(GLenum target, GLenum name, GLint64 *value) {
    driver.real.GetBufferParameteri64v(target, name, value);
    if (name == GL_BUFFER_SIZE && is_sparse(bound_to(target))) {
        *value = driver.buffer.size;
    }
}

static void GLAD_API_PTR make_storage(GLenum target, GLsizeiptr size, const void *data,
                                      GLbitfield flags) {
    assert_true(flags & GL_SPARSE_STORAGE_BIT_ARB);
    assert_int_equal(driver.buffer.name, 0);
    driver.real.BufferStorage(target, size < BACKING_SIZE ? size : BACKING_SIZE, data,
                              flags & ~(GLbitfield)GL_SPARSE_STORAGE_BIT_ARB);
    GLint64 allocated = 0;
    driver.real.GetBufferParameteri64v(target, GL_BUFFER_SIZE, &allocated);
    if (allocated > 0) {
        driver.buffer = (sparse_buffer){.name = bound_to(target), .size = size};
        driver.buffers_made++;
    }
}

static void GLAD_API_PTR commit(GLenum target, GLintptr offset, GLsizeiptr size, GLboolean on) {
    assert_true(on && is_sparse(bound_to(target)));
    assert_int_equal(offset, driver.buffer.committed);
    assert_int_equal(offset % driver.page_size, 0);
    assert_true(size % driver.page_size == 0 || offset + size == driver.buffer.size);
    assert_true(offset + size <= driver.buffer.size && offset + size <= BACKING_SIZE);
    driver.buffer.committed += size;
}

static void GLAD_API_PTR bind_range(GLenum target, GLuint index, GLuint buffer, GLintptr offset,
                                    GLsizeiptr size) {
    check_committed(buffer, offset, size);
    driver.real.BindBufferRange(target, index, buffer, offset, size);
}

static void GLAD_API_PTR write_range(GLenum target, GLintptr offset, GLsizeiptr size,
                                     const void *data) {
    check_committed(bound_to(target), offset, size);
    driver.real.BufferSubData(target, offset, size, data);
}

static void GLAD_API_PTR delete_buffers(GLsizei count, const GLuint *buffers) {
    for (GLsizei i = 0; i < count; i++) {
        if (is_sparse(buffers[i])) {
            driver.buffer = (sparse_buffer){0};
        }
    }
    driver.real.DeleteBuffers(count, buffers);
}

/* The same environment, with a new context on the simulated driver and 8 GiB free. */
static test_env simulate(test_env *real) {
    test_env env = *real;
    env.gp = test_context(real, &real->desc);
    GladGLContext *gl = &env.gp->driver->gl;
    if (!gl->ARB_buffer_storage) {
        skip();
    }
    driver = (struct simulation){.real = *gl, .page_size = 65536, .free_kib = 8 << 20};
    env.gp->driver->has.sparse_buffers = true;
    gl->GetIntegerv = get_integer;
    gl->GetBufferParameteri64v = get_parameter;
    gl->BufferStorage = make_storage;
    gl->BufferPageCommitmentARB = commit;
    gl->BindBufferRange = bind_range;
    gl->BufferSubData = write_range;
    gl->DeleteBuffers = delete_buffers;
    env.gp->device.tuning.sparse_from = SPARSE_FROM;
    return env;
}

/* ---- Scratch ---- */

/* The keys must come out sorted, or as they were if the call fails. */
static gpuprim_status sort(test_env *env, uint32_t count) {
    uint32_t *keys = test_array(env, count, sizeof *keys);
    uint32_t *order = test_array(env, count, sizeof *order);
    uint32_t *sorted = test_array(env, count, sizeof *sorted);
    make_keys(&env->rng, KEYS_RANDOM, GPUPRIM_U32, count, keys);
    reference_sort((reference_order){.type = GPUPRIM_U32}, keys, count, order);
    reference_gather(keys, sizeof *keys, count, order, count, sorted);

    gpuprim_sort_desc desc = {
        .keys = test_view(env, keys, count, 4), .key_type = GPUPRIM_U32, .count.max = count};
    gpuprim_status status = gpuprim_sort(env->gp, &desc);
    assert_view_equal(env, desc.keys, status == GPUPRIM_OK ? sorted : keys, count, 4);
    return status;
}

static void check_commitment(const test_env *env) {
    const gp_storage *scratch = &env->gp->scratch;
    assert_true(is_sparse(scratch->buffer));
    assert_in_range(driver.buffer.committed, scratch->size, scratch->size + UINT64_C(2) * MIB - 1);
}

static void scratch_grows_by_committing_pages(void **state) {
    test_env env = simulate(*state);
    assert_ok(&env, sort(&env, FEW_KEYS));
    assert_int_equal(driver.buffers_made, 0);

    const uint32_t counts[] = {SOME_KEYS, 2 * SOME_KEYS, MANY_KEYS, SOME_KEYS};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        assert_ok(&env, sort(&env, counts[i]));
        check_commitment(&env);
    }
    assert_true(driver.buffer.committed > INT64_C(2) * MIB);
    assert_int_equal(driver.buffers_made, 1);

    assert_ok(&env, gpuprim_scratch_release(env.gp));
    assert_int_equal(driver.buffer.name, 0);
}

static void scratch_is_ordinary_while_memory_is_short(void **state) {
    test_env env = simulate(*state);
    assert_ok(&env, sort(&env, SOME_KEYS));
    check_commitment(&env);

    driver.free_kib = 512 << 10;
    assert_ok(&env, sort(&env, 2 * SOME_KEYS));
    assert_int_equal(driver.buffer.name, 0);

    driver.free_kib = 1024 << 10;
    assert_ok(&env, sort(&env, 4 * SOME_KEYS));
    check_commitment(&env);
}

static void scratch_is_ordinary_if_the_driver_refuses_a_sparse_buffer(void **state) {
    test_env env = simulate(*state);
    assert_ok(&env, sort(&env, FEW_KEYS));
    strict_inject(STRICT_FAIL_ALLOCATION, 0);
    assert_ok(&env, sort(&env, SOME_KEYS));
    assert_true(strict_end_injection());
    assert_int_equal(driver.buffers_made, 0);
}

static void scratch_is_ordinary_if_pages_are_too_large(void **state) {
    test_env env = simulate(*state);
    driver.page_size = 4 * MIB;
    assert_ok(&env, sort(&env, SOME_KEYS));
    assert_int_equal(driver.buffers_made, 0);
}

static void a_sort_survives_running_out_of_memory(void **state) {
    test_env env = simulate(*state);
    assert_ok(&env, sort(&env, SOME_KEYS));
    driver.free_kib = 0;
    strict_inject(STRICT_FAIL_ALLOCATION, 0);
    assert_error(&env, GPUPRIM_ERROR_MEMORY, "gpuprim scratch", sort(&env, 2 * SOME_KEYS));
    assert_true(strict_end_injection());
    assert_ok(&env, sort(&env, SOME_KEYS));
}

/* ---- Ray trees ---- */

static void a_ray_tree_is_committed_whole_or_is_ordinary(void **state) {
    test_env env = simulate(*state);
    const uint32_t count = 200;
    mesh m = test_torus(&env, 48, 16);
    const gpuprim_ray *rays = test_rays(&env, &m, count);
    for (int plenty = 0; plenty < 2; plenty++) {
        driver.free_kib = plenty << 20;
        gpuprim_ray_tree *tree = test_ray_tree(&env, &m, NULL);
        gpuprim_ray_tree_info info;
        assert_ok(&env, gpuprim_ray_tree_get_info(env.gp, tree, &info));
        assert_int_equal(is_sparse(info.buffer), plenty);
        assert_int_equal(driver.buffer.committed, plenty ? info.size : 0);

        const gpuprim_hit *hits = test_trace(&env, tree, rays, count, false);
        assert_in_range(test_check_hits(&m, rays, hits, count, false), count * 2 / 5, count);
        gpuprim_ray_tree_destroy(env.gp, tree);
        assert_int_equal(driver.buffer.name, 0);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scratch_grows_by_committing_pages),
        cmocka_unit_test(scratch_is_ordinary_while_memory_is_short),
        cmocka_unit_test(scratch_is_ordinary_if_the_driver_refuses_a_sparse_buffer),
        cmocka_unit_test(scratch_is_ordinary_if_pages_are_too_large),
        cmocka_unit_test(a_sort_survives_running_out_of_memory),
        cmocka_unit_test(a_ray_tree_is_committed_whole_or_is_ordinary),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
