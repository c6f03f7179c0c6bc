/* Building on several threads. The linker sends the library's allocations and threads here. */
#include "ray_fixture.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdatomic.h>

#ifdef _WIN32
#include <process.h>
#else
#include <pthread.h>
#endif

static atomic_uint allocations;
static uint32_t failing_allocation = UINT32_MAX;
static uint32_t thread_limit = UINT32_MAX;
static uint32_t running, most_running;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

static bool must_fail(void) {
    return atomic_fetch_add(&allocations, 1) == failing_allocation;
}

void *__wrap_malloc(size_t size) {
    return must_fail() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return must_fail() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return must_fail() ? NULL : __real_realloc(memory, size);
}

static void count_start(bool started) {
    running += started;
    most_running = running > most_running ? running : most_running;
}

#ifdef _WIN32

/* A function of a DLL is called through a pointer, so these wrap the pointers. */
extern __typeof__(_beginthreadex) *__real___imp__beginthreadex;
extern int (*__real___imp_CloseHandle)(void *handle);

static uintptr_t begin_thread(void *security, unsigned stack_size, unsigned (*run)(void *),
                              void *user, unsigned flags, unsigned *out_id) {
    uintptr_t thread =
        running < thread_limit
            ? __real___imp__beginthreadex(security, stack_size, run, user, flags, out_id)
            : 0;
    count_start(thread != 0);
    return thread;
}

static int close_thread(void *thread) {
    running--;
    return __real___imp_CloseHandle(thread);
}

__typeof__(begin_thread) *__wrap___imp__beginthreadex = begin_thread;
__typeof__(close_thread) *__wrap___imp_CloseHandle = close_thread;

#else

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *user);
int __real_pthread_join(pthread_t thread, void **out_result);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *user) {
    int error =
        running < thread_limit ? __real_pthread_create(thread, attributes, run, user) : EAGAIN;
    count_start(error == 0);
    return error;
}

int __wrap_pthread_join(pthread_t thread, void **out_result) {
    running--;
    return __real_pthread_join(thread, out_result);
}

#endif

typedef struct image {
    const void *bytes;
    size_t size;
} image;

static image take_image(test_env *env, gpuprim_ray_tree *tree) {
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    void *bytes = test_array(env, info.size, 1);
    gpuprim_download_desc download = {.buffer = info.buffer, .size = info.size, .out_data = bytes};
    assert_ok(env, gpuprim_buffer_download(env->gp, &download));
    gpuprim_ray_tree_destroy(env->gp, tree);
    return (image){bytes, info.size};
}

/* Returns the most threads that ran beside the caller's. */
static uint32_t check_same_tree(test_env *env, gpuprim_ray_tree_desc desc, uint32_t thread_count,
                                image expected) {
    desc.thread_count = thread_count;
    most_running = 0;
    gpuprim_ray_tree *tree;
    assert_ok(env, gpuprim_ray_tree_create(env->gp, &desc, &tree));
    assert_int_equal(running, 0);
    image built = take_image(env, tree);
    assert_int_equal(built.size, expected.size);
    assert_memory_equal(built.bytes, expected.bytes, built.size);
    return most_running;
}

static void every_count_gives_the_same_tree(void **state) {
    test_env *env = *state;
    mesh torus = test_torus(env, 200, 90);
    /* Triangles that cannot be hit leave gaps between the batches. */
    for (uint32_t i = 0; i < 50; i++) {
        torus.positions[rng_below(&env->rng, 3 * torus.vertex_count)] = NAN;
    }
    mesh pipe = mesh_pipe(600, (float[]){1, 1, 1}, 0.1f);
    const mesh meshes[] = {torus, pipe, test_torus(env, 3, 3), {0}};
    const uint32_t budgets[] = {64, 100, 0};
    for (size_t i = 0; i < 3 * sizeof meshes / sizeof *meshes; i++) {
        gpuprim_ray_tree_desc desc = ray_tree_desc_of(&meshes[i / 3]);
        desc.max_bytes_per_triangle = budgets[i % 3];
        image expected = take_image(env, test_ray_tree(env, &meshes[i / 3], &desc));
        check_same_tree(env, desc, 3, expected);
        check_same_tree(env, desc, 16, expected);
    }
    mesh_free(&pipe);
}

static void threads_round_as_their_caller_does(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 200, 90);
    gpuprim_ray_tree_desc desc = ray_tree_desc_of(&m);
    image images[2];
    for (uint32_t i = 0; i < 2; i++) {
        desc.thread_count = i == 0 ? 1 : 8;
        gpuprim_ray_tree *tree;
        assert_int_equal(fesetround(FE_UPWARD), 0);
        gpuprim_status status = gpuprim_ray_tree_create(env->gp, &desc, &tree);
        assert_int_equal(fesetround(FE_TONEAREST), 0);
        assert_ok(env, status);
        images[i] = take_image(env, tree);
    }
    assert_int_equal(images[1].size, images[0].size);
    assert_memory_equal(images[1].bytes, images[0].bytes, images[0].size);
}

static void starts_only_the_threads_that_it_may_and_can(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 300, 150);
    gpuprim_ray_tree_desc desc = ray_tree_desc_of(&m);
    desc.max_bytes_per_triangle = 64;
    most_running = 0;
    image expected = take_image(env, test_ray_tree(env, &m, &desc));
    assert_int_equal(most_running, 0);
    assert_int_equal(check_same_tree(env, desc, 1, expected), 0);
    assert_int_equal(check_same_tree(env, desc, 5, expected), 4);
    assert_int_equal(check_same_tree(env, desc, UINT32_MAX, expected), 63);
    for (thread_limit = 0; thread_limit < 2; thread_limit++) {
        assert_int_equal(check_same_tree(env, desc, 8, expected), thread_limit);
    }
    thread_limit = UINT32_MAX;
}

static void fails_cleanly_at_each_allocation(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 44, 25);
    gpuprim_ray_tree_desc desc = ray_tree_desc_of(&m);
    desc.max_bytes_per_triangle = 64;
    desc.thread_count = 3;
    gpuprim_ray_tree *tree = test_ray_tree(env, &m, &desc);
    gpuprim_ray_tree_destroy(env->gp, tree);

    allocations = 0;
    assert_ok(env, gpuprim_ray_tree_create(env->gp, &desc, &tree));
    const uint32_t total = allocations;
    image expected = take_image(env, tree);
    for (uint32_t step = 0; step < total; step++) {
        allocations = 0;
        failing_allocation = step;
        gpuprim_status status = gpuprim_ray_tree_create(env->gp, &desc, &tree);
        failing_allocation = UINT32_MAX;
        test_check_status(env, status, GPUPRIM_ERROR_MEMORY, "host memory", __FILE__, __LINE__);
        assert_null(tree);
        assert_int_equal(running, 0);
    }
    assert_int_equal(check_same_tree(env, desc, 3, expected), 2);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_count_gives_the_same_tree),
        cmocka_unit_test(threads_round_as_their_caller_does),
        cmocka_unit_test(starts_only_the_threads_that_it_may_and_can),
        cmocka_unit_test(fails_cleanly_at_each_allocation),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
