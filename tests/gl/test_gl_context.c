/* Calls at a time when GL cannot take them: in another GL context or none, after a GPU reset, under
 * conditional rendering, and inside another call. The library has the driver's own table here. */
#include "operations.h"
#include "query_fixture.h"

#include "gpuprim/headless.h"
#include "harness/strict.h"

#include <glad/gl.h>

#include <stdlib.h>
#include <string.h>

static const operation_options small = {.size = 300, .gpu_counts = true};

static gpuprim_context *context_with(test_env *env, gpuprim_get_proc_address loader) {
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = loader;
    return test_context(env, &desc);
}

static void assert_refused(const gpuprim_context *gp, gpuprim_status status, const char *cause) {
    if (status != GPUPRIM_ERROR_STATE || !strstr(gpuprim_error_message(gp), cause)) {
        fail_msg("expected \"%s\", got \"%s\": %s", cause, gpuprim_status_text(status),
                 gpuprim_error_message(gp));
    }
}

/* ---- A sort of several passes, which takes zeroed words ---- */

enum {
    KEYS = 20000
};

typedef struct sort_job {
    gpuprim_sort_desc desc;
    uint32_t *sorted;
} sort_job;

static int compare_words(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static sort_job new_sort(test_env *env) {
    uint32_t *keys = test_array(env, KEYS, 4);
    for (uint32_t i = 0; i < KEYS; i++) {
        keys[i] = rng_u32(&env->rng);
    }
    gpuprim_view view = test_view(env, keys, KEYS, 4);
    qsort(keys, KEYS, 4, compare_words);
    return (sort_job){{.keys = view, .key_type = GPUPRIM_U32, .count.max = KEYS}, keys};
}

static void check_sorts(test_env *env, gpuprim_context *gp) {
    sort_job job = new_sort(env);
    assert_ok(env, gpuprim_sort(gp, &job.desc));
    assert_view_equal(env, job.desc.keys, job.sorted, KEYS, 4);
}

/* ---- Another GL context, or none ---- */

typedef enum elsewhere {
    NO_CONTEXT,
    OTHER_CONTEXT,
    SHARING_CONTEXT,
    PLACES
} elsewhere;

static const char *const causes[PLACES] = {"no GL context is current", "another GL context",
                                           "another GL context"};

typedef struct trip {
    void *display, *home, *away;
} trip;

static void make_current(const trip *t, void *context) {
    assert_true(EGL(unsigned, MakeCurrent, void *, void *, void *, void *)(t->display, NULL, NULL,
                                                                           context));
}

static trip go(elsewhere place) {
    trip t = {EGL(void *, GetCurrentDisplay, void)(), EGL(void *, GetCurrentContext, void)(), NULL};
    if (place != NO_CONTEXT) {
        const bool es = host_gl_wants_es();
        GLint on_reset = 0; /* contexts that share objects must agree on this */
        glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &on_reset);
        const int32_t strategy = on_reset != GL_LOSE_CONTEXT_ON_RESET ? 0x3038
                                 : es                                 ? 0x3138
                                                                      : 0x31BD;
        const int32_t version[] = {0x3098,   es ? 3 : 4, 0x30FB, es ? 2 : 3,
                                   strategy, 0x31BF,     0x3038};
        t.away = EGL(void *, CreateContext, void *, void *, void *, const int32_t *)(
            t.display, NULL, place == SHARING_CONTEXT ? t.home : NULL, version);
        assert_non_null(t.away);
    }
    make_current(&t, t.away);
    return t;
}

static void come_back(const trip *t) {
    make_current(t, t->home);
    if (t->away) {
        EGL(unsigned, DestroyContext, void *, void *)(t->display, t->away);
    }
}

static void a_sort_elsewhere_is_refused_and_the_next_is_right(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = context_with(env, gpuprim_headless_get_proc_address);
    for (elsewhere place = NO_CONTEXT; place < PLACES; place++) {
        check_sorts(env, gp);
        sort_job job = new_sort(env);
        trip t = go(place);
        /* This leaves a mark of the same kind in the other context, perhaps under the same name. */
        gpuprim_context *neighbour = NULL;
        gpuprim_create(
            &(gpuprim_context_desc){.get_proc_address = gpuprim_headless_get_proc_address,
                                    .portable = true,
                                    .limits = host_gl_limits()},
            &neighbour);
        gpuprim_status status = gpuprim_sort(gp, &job.desc);
        gpuprim_destroy(neighbour);
        come_back(&t);
        assert_refused(gp, status, causes[place]);
        check_sorts(env, gp);
    }
}

static gpuprim_status call_helper(gpuprim_context *gp, uint32_t buffer, size_t which) {
    uint32_t word = 0;
    gpuprim_ticket ticket = 0;
    const gpuprim_timing *timings;
    const gpuprim_download_desc download = {buffer, 0, 4, &word};
    switch (which) {
    case 0:
        return gpuprim_buffer_download(gp, &download);
    case 1:
        return gpuprim_faults_read(gp, &word);
    case 2:
        return gpuprim_timings_read(gp, &timings, &word);
    case 3:
        return gpuprim_faults_poll(gp, &word);
    case 4:
        return gpuprim_buffer_download_request(gp, &download, &ticket);
    case 5:
        return gpuprim_buffer_download_collect(gp, 1, &word);
    case 6:
        return gpuprim_buffer_create(gp, &(gpuprim_buffer_desc){.size = 4}, &word);
    case 7:
        return gpuprim_buffer_upload(gp, &(gpuprim_upload_desc){buffer, 0, 4, &word});
    case 8:
        return gpuprim_faults_clear(gp);
    default:
        return gpuprim_scratch_release(gp);
    }
}

enum {
    READING_HELPERS = 3,
    HELPERS = 10
};

static void every_call_elsewhere_is_refused(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = context_with(env, gpuprim_headless_get_proc_address);
    assert_ok(env, gpuprim_set_prepare_mode(gp, true));
    for (size_t index = 0; index < operation_count() + HELPERS; index++) {
        operation *op = index >= HELPERS ? operation_begin(env, gp, index - HELPERS, small) : NULL;
        uint32_t buffer = test_view(env, NULL, 1, 4).buffer;
        elsewhere place = index % 2 ? NO_CONTEXT : OTHER_CONTEXT;
        test_forget_messages(env);
        trip t = go(place);
        gpuprim_status status = op ? operation_run(op) : call_helper(gp, buffer, index);
        come_back(&t);
        assert_refused(gp, status, causes[place]);
        if (op) {
            operation_end(op);
        }
        test_release(env);
    }
}

/* Both GL contexts are new, so they give out the same names. */
static void a_destroy_elsewhere_deletes_nothing_there(void **state) {
    test_env *env = *state;
    trip first = go(OTHER_CONTEXT);
    gpuprim_context *gp = NULL;
    uint32_t buffer = 0;
    gpuprim_kernel *kernel = NULL;
    gpuprim_ray_tree *tree = NULL;
    gpuprim_create(&(gpuprim_context_desc){.get_proc_address = gpuprim_headless_get_proc_address,
                                           .portable = env->desc.portable,
                                           .limits = host_gl_limits()},
                   &gp);
    gpuprim_buffer_create(gp, &(gpuprim_buffer_desc){.size = 4}, &buffer);
    gpuprim_ray_tree_create(gp, &(gpuprim_ray_tree_desc){0}, &tree);
    gpuprim_kernel_create(
        gp, &(gpuprim_kernel_desc){.source = "layout(local_size_x = 1) in; void main() {}"},
        &kernel);

    trip second = go(OTHER_CONTEXT);
    GLuint buffers[8], programs[8];
    glGenBuffers(8, buffers);
    for (size_t i = 0; i < 8; i++) {
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i]);
        programs[i] = glCreateProgram();
    }
    gpuprim_buffer_destroy(gp, buffer);
    gpuprim_ray_tree_destroy(gp, tree);
    gpuprim_kernel_destroy(gp, kernel);
    gpuprim_destroy(gp);
    uint32_t survivors = 0;
    for (size_t i = 0; i < 8; i++) {
        survivors += glIsBuffer(buffers[i]) && glIsProgram(programs[i]);
    }
    come_back(&second);
    come_back(&first);
    assert_true(buffer && kernel && tree);
    assert_int_equal(survivors, 8);
}

/* A BVH, a kernel and a buffer, with the GL names that they hold. */
typedef struct belongings {
    gpuprim_context *gp;
    gpuprim_bvh *bvh;
    gpuprim_kernel *kernel;
    uint32_t bvh_buffer, buffer;
} belongings;

static belongings make_belongings(test_env *env) {
    belongings b = {0};
    assert_ok(env, gpuprim_create(&env->desc, &b.gp));
    assert_ok(env, gpuprim_bvh_create(b.gp, &(gpuprim_bvh_desc){0}, &b.bvh));
    assert_ok(env, gpuprim_bvh_build(b.gp, &(gpuprim_bvh_build_desc){.bvh = b.bvh}));
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(b.gp, b.bvh, &info));
    b.bvh_buffer = info.buffer;
    const gpuprim_kernel_desc kernel = {.source = "layout(local_size_x = 1) in; void main() {}"};
    assert_ok(env, gpuprim_kernel_create(b.gp, &kernel, &b.kernel));
    assert_ok(env, gpuprim_buffer_create(b.gp, &(gpuprim_buffer_desc){.size = 4}, &b.buffer));
    return b;
}

static void a_context_frees_what_is_left_but_for_the_hosts_buffers(void **state) {
    test_env *env = *state;
    const uint32_t before = strict_live_objects();
    const belongings b = make_belongings(env);
    gpuprim_destroy(b.gp);
    assert_false(glIsBuffer(b.bvh_buffer));
    assert_true(glIsBuffer(b.buffer));
    gpuprim_buffer_destroy(env->gp, b.buffer);
    assert_int_equal(strict_live_objects(), before);
}

static void what_is_destroyed_elsewhere_is_freed_by_the_next_call(void **state) {
    test_env *env = *state;
    for (elsewhere place = NO_CONTEXT; place < PLACES; place++) {
        const belongings b = make_belongings(env);
        const uint32_t before = strict_live_objects();
        trip t = go(place);
        gpuprim_bvh_destroy(b.gp, b.bvh);
        gpuprim_kernel_destroy(b.gp, b.kernel);
        gpuprim_buffer_destroy(b.gp, b.buffer);
        come_back(&t);
        assert_ok(env, gpuprim_faults_clear(b.gp));
        assert_false(glIsBuffer(b.bvh_buffer) || glIsBuffer(b.buffer));
        assert_int_equal(strict_live_objects(), before - 3);
        gpuprim_destroy(b.gp);
    }
}

/* A context that is destroyed elsewhere leaves its mark behind. The next is made in a new GL
 * context, which gives its mark the same name, and most likely at the same address. */
static void the_mark_of_a_destroyed_context_fits_no_other(void **state) {
    (void)state;
    const gpuprim_context_desc desc = {.get_proc_address = gpuprim_headless_get_proc_address,
                                       .portable = true,
                                       .limits = host_gl_limits()};
    for (int round = 0; round < 10; round++) {
        const trip first = go(OTHER_CONTEXT), second = go(OTHER_CONTEXT);
        gpuprim_context *gp = NULL;
        make_current(&first, first.away);
        gpuprim_create(&desc, &gp);
        make_current(&second, second.away);
        gpuprim_destroy(gp);
        gpuprim_create(&desc, &gp);
        make_current(&first, first.away);
        const gpuprim_status status = gpuprim_faults_clear(gp);
        gpuprim_destroy(gp);
        come_back(&second);
        come_back(&first);
        assert_int_equal(status, GPUPRIM_ERROR_STATE);
    }
}

/* ---- A simulated reset, in each way that a driver may show one ---- */

typedef enum symptom {
    HEALTHY,
    REPORTS_ONCE, /* through glGetGraphicsResetStatus */
    GOES_SILENT,  /* from the read on, queries do nothing and give 0 */
    FAILS_WAITS,
    FAILS_MAPS /* which is no reset */
} symptom;

static symptom shown;
static bool is_silent;

static GLenum GLAD_API_PTR reset_status(void) {
    bool reports = shown == REPORTS_ONCE;
    shown = reports ? HEALTHY : shown;
    return reports ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

static void *GLAD_API_PTR map_buffer(GLenum target, GLintptr offset, GLsizeiptr size,
                                     GLbitfield access) {
    is_silent = shown == GOES_SILENT;
    return shown == HEALTHY ? glMapBufferRange(target, offset, size, access) : NULL;
}

static GLboolean GLAD_API_PTR is_vertex_array(GLuint name) {
    return !is_silent && glIsVertexArray(name);
}

static GLenum GLAD_API_PTR wait_for(GLsync fence, GLbitfield flags, GLuint64 timeout) {
    return shown == FAILS_WAITS ? GL_WAIT_FAILED : glClientWaitSync(fence, flags, timeout);
}

static gpuprim_proc resetting_driver(const char *name) {
    return strstr(name, "glGetGraphicsResetStatus") ? (gpuprim_proc)reset_status
           : strcmp(name, "glMapBufferRange") == 0  ? (gpuprim_proc)map_buffer
           : strcmp(name, "glIsVertexArray") == 0   ? (gpuprim_proc)is_vertex_array
           : strcmp(name, "glClientWaitSync") == 0  ? (gpuprim_proc)wait_for
                                                    : gpuprim_headless_get_proc_address(name);
}

static void check_reset(test_env *env, symptom kind, size_t reader) {
    const gpuprim_context_desc desc = {
        .get_proc_address = resetting_driver, .portable = true, .limits = host_gl_limits()};
    gpuprim_context *gp = NULL;
    assert_int_equal(gpuprim_create(&desc, &gp), GPUPRIM_OK);
    uint32_t word = 0, buffer = test_view(env, NULL, 1, 4).buffer;
    gpuprim_ticket ticket = 0;
    assert_ok(env, gpuprim_buffer_download_request(gp, &(gpuprim_download_desc){buffer, 0, 4, NULL},
                                                   &ticket));
    glFinish();
    shown = kind;
    gpuprim_status status = reader < READING_HELPERS
                                ? call_helper(gp, buffer, reader)
                                : gpuprim_buffer_download_collect(gp, ticket, &word);
    shown = HEALTHY;
    is_silent = false;
    assert_refused(gp, status, "GPU was reset");
    for (size_t which = 0; which < HELPERS; which++) {
        assert_refused(gp, call_helper(gp, buffer, which), "GPU was reset");
    }
    gpuprim_destroy(gp);
}

static void a_read_after_a_reset_fails_and_so_does_all_that_follows(void **state) {
    for (size_t reader = 0; reader <= READING_HELPERS; reader++) {
        check_reset(*state, REPORTS_ONCE, reader);
    }
    check_reset(*state, GOES_SILENT, 0);
    check_reset(*state, GOES_SILENT, 1);
    check_reset(*state, GOES_SILENT, READING_HELPERS);
    check_reset(*state, FAILS_WAITS, READING_HELPERS);
}

static void a_failed_map_is_an_error_and_keeps_the_ticket(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = context_with(env, resetting_driver);
    const gpuprim_view view = test_view(env, (uint32_t[]){77}, 1, 4);
    uint32_t word = 0;
    const gpuprim_download_desc download = {view.buffer, view.offset, 4, &word};
    gpuprim_ticket ticket = 0;
    assert_ok(env, gpuprim_buffer_download_request(gp, &download, &ticket));
    glFinish();
    shown = FAILS_MAPS;
    assert_error(env, GPUPRIM_ERROR_MEMORY, "could not map",
                 gpuprim_buffer_download(gp, &download));
    assert_error(env, GPUPRIM_ERROR_MEMORY, "could not map",
                 gpuprim_buffer_download_collect(gp, ticket, &word));
    shown = HEALTHY;
    assert_ok(env, gpuprim_buffer_download_collect(gp, ticket, &word));
    assert_int_equal(word, 77);
}

/* ---- Conditional rendering, which OpenGL ES lacks ---- */

static GLuint begin_dropping(void) {
    if (GLAD_GL_ES_VERSION_3_2) {
        skip_because("OpenGL ES has no conditional rendering");
    }
    GLuint query;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginConditionalRender(query, GL_QUERY_WAIT);
    return query;
}

static void end_dropping(GLuint query) {
    glEndConditionalRender();
    glDeleteQueries(1, &query);
}

static void a_dropped_call_does_not_spoil_the_next(void **state) {
    test_env *env = *state;
    /* Small blocks leave few zeroed words, so they run out during the last round's dropped calls.
     * More calls would not do: Zink on NVIDIA hangs after a thousand dropped dispatches. */
    gpuprim_context_desc desc = env->desc;
    desc.get_proc_address = gpuprim_headless_get_proc_address;
    desc.limits.block_size = 1 << 17;
    gpuprim_context *gp = test_context(env, &desc);
    for (uint32_t dropped = 1; dropped <= 16; dropped *= 2) {
        check_sorts(env, gp);
        sort_job job = new_sort(env);
        GLuint query = begin_dropping();
        for (uint32_t i = 0; i < dropped; i++) {
            gpuprim_sort(gp, &job.desc);
        }
        end_dropping(query);
        check_sorts(env, gp);
    }
}

/* The mesh changes, and then some builds of its instances are dropped before one runs. */
static void a_dropped_build_of_instances_is_made_good_by_the_next(void **state) {
    test_env own = *(test_env *)*state;
    test_env *env = &own;
    own.gp = context_with(*state, gpuprim_headless_get_proc_address);
    const transform moved = {{{1, 0, 0, 0.5f}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    subject shape = {0}, instances = {0};
    for (uint32_t round = 0; round < 8; round++) {
        const mesh m = test_random_soup(env, 100);
        subject_set_mesh(env, &shape, &m, false);
        for (uint32_t dropped = 0; dropped < round % 4; dropped++) {
            GLuint query = begin_dropping();
            subject_set_instances(env, &instances, &shape, 1, &moved, 1, false);
            end_dropping(query);
            if (round >= 4) {
                glFinish();
            }
        }
        subject_set_instances(env, &instances, &shape, 1, &moved, 1, round % 2);
        assert_true(check_rays(env, &instances, subject_rays(env, &instances, 100), 100).found >
                    10);
    }
    subject_destroy(env, &instances);
    subject_destroy(env, &shape);
}

/* A blocking search reads back whether it has ended, so it notices that it was dropped. A driver
 * may also ignore the condition and run it. */
static void a_dropped_blocking_search_is_an_error(void **state) {
    test_env *env = *state;
    gpuprim_context *gp = context_with(env, gpuprim_headless_get_proc_address);
    gpuprim_bfs_desc desc = {.offsets = test_view(env, (uint32_t[]){0, 1, 1}, 3, 4),
                             .edges = test_view(env, (uint32_t[]){1}, 1, 4),
                             .vertex_count.max = 2,
                             .edge_count.max = 1,
                             .sources = test_view(env, (uint32_t[]){0}, 1, 4),
                             .source_count.max = 1,
                             .out_depths = test_view(env, NULL, 2, 4)};
    assert_ok(env, gpuprim_bfs(gp, &desc));
    desc.out_depths = test_view(env, NULL, 2, 4);
    GLuint query = begin_dropping();
    gpuprim_status status = gpuprim_bfs(gp, &desc);
    end_dropping(query);
    if (test_read_word(env, desc.out_depths) == TEST_GUARD) {
        assert_refused(gp, status, "conditional rendering");
        status = gpuprim_bfs(gp, &desc);
    }
    assert_int_equal(status, GPUPRIM_OK);
    assert_view_equal(env, desc.out_depths, (uint32_t[]){0, 1}, 2, 4);
}

/* ---- A debug callback ---- */

typedef struct intruder {
    gpuprim_context *gp;
    gpuprim_sort_desc sort;
    gpuprim_grid *grid;
    uint32_t visits, refusals;
} intruder;

static void GLAD_API_PTR intrude(GLenum source, GLenum type, GLuint id, GLenum severity,
                                 GLsizei length, const GLchar *text, const void *user) {
    (void)source, (void)id, (void)severity, (void)length, (void)text;
    intruder *in = (intruder *)user;
    if (type == GL_DEBUG_TYPE_PUSH_GROUP && in->visits++ == 0) {
        in->refusals += gpuprim_sort(in->gp, &in->sort) == GPUPRIM_ERROR_STATE &&
                        strstr(gpuprim_error_message(in->gp), "inside gpuprim_sort");
        if (in->refusals > 0) {
            in->refusals += gpuprim_scratch_release(in->gp) == GPUPRIM_ERROR_STATE;
            in->refusals += gpuprim_set_prepare_mode(in->gp, true) == GPUPRIM_ERROR_STATE;
            in->refusals += gpuprim_set_timing(in->gp, true) == GPUPRIM_ERROR_STATE;
            gpuprim_grid_destroy(in->gp, in->grid);
            gpuprim_destroy(in->gp);
        }
    }
}

static void a_call_from_a_debug_callback_is_refused_and_the_outer_is_right(void **state) {
    test_env *env = *state;
    intruder in = {context_with(env, gpuprim_headless_get_proc_address), new_sort(env).desc, NULL,
                   0, 0};
    assert_ok(env, gpuprim_grid_create(in.gp, &(gpuprim_grid_desc){0}, &in.grid));
    sort_job job = new_sort(env);
    GLDEBUGPROC callback;
    glGetPointerv(GL_DEBUG_CALLBACK_FUNCTION, (void **)&callback);
    glDebugMessageCallback(intrude, &in);
    gpuprim_status status = gpuprim_sort(in.gp, &job.desc);
    glDebugMessageCallback(callback, NULL);
    gpuprim_grid_destroy(in.gp, in.grid);
    assert_int_equal(status, GPUPRIM_OK);
    assert_view_equal(env, job.desc.keys, job.sorted, KEYS, 4);
    assert_int_equal(in.refusals, 4);
    check_sorts(env, in.gp);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sort_elsewhere_is_refused_and_the_next_is_right),
        cmocka_unit_test(every_call_elsewhere_is_refused),
        cmocka_unit_test(a_destroy_elsewhere_deletes_nothing_there),
        cmocka_unit_test(a_context_frees_what_is_left_but_for_the_hosts_buffers),
        cmocka_unit_test(what_is_destroyed_elsewhere_is_freed_by_the_next_call),
        cmocka_unit_test(the_mark_of_a_destroyed_context_fits_no_other),
        cmocka_unit_test(a_read_after_a_reset_fails_and_so_does_all_that_follows),
        cmocka_unit_test(a_failed_map_is_an_error_and_keeps_the_ticket),
        cmocka_unit_test(a_dropped_call_does_not_spoil_the_next),
        cmocka_unit_test(a_dropped_build_of_instances_is_made_good_by_the_next),
        cmocka_unit_test(a_dropped_blocking_search_is_an_error),
        cmocka_unit_test(a_call_from_a_debug_callback_is_refused_and_the_outer_is_right),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
