/* Sparse buffers, and what happens when the driver takes their pages away. Where the library uses
 * them, these are real ones at their real sizes. Elsewhere the context's GL table simulates them on
 * top of ordinary buffers, and the tuning is changed so that small ones will do. */
#include "core/context.h"
#include "gl/table.h"
#include "harness/strict.h"
#include "query_fixture.h"

enum {
    MOST_BUFFERS = 4,
    QUERIES = 200
};

/* ---- The driver ---- */

typedef struct sparse_buffer {
    GLuint name;
    GLsizeiptr size;
    bool lost;
} sparse_buffer;

static struct watched_driver {
    GladGLContext real;
    bool simulates;
    bool is_short_of_memory;
    sparse_buffer buffers[MOST_BUFFERS];
    uint32_t count;
    uint32_t lost_at_dispatch; /* counts down; 0 for never */
    void *zeros;               /* as many as any simulated buffer has bytes */
} driver;

/* A simulated buffer that was lost is wiped after each dispatch, so that writes to it vanish. */
static void wipe_lost_buffers(void) {
    const GladGLContext *gl = &driver.real;
    for (const sparse_buffer *b = driver.buffers; b < driver.buffers + driver.count; b++) {
        if (b->lost && driver.simulates) {
            GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, b->name);
            gl->MemoryBarrier(GL_ALL_BARRIER_BITS);
            gl->Finish();
            gl->BufferSubData(GL_COPY_WRITE_BUFFER, 0, b->size, driver.zeros);
            gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
        }
    }
}

static void lose_pages(void) {
    const GladGLContext *gl = &driver.real;
    gl->Finish();
    for (sparse_buffer *b = driver.buffers; b < driver.buffers + driver.count; b++) {
        b->lost = true;
        if (!driver.simulates) {
            GLuint previous = gp_swap_binding(gl, GL_COPY_WRITE_BUFFER, b->name);
            gl->BufferPageCommitmentARB(GL_COPY_WRITE_BUFFER, 0, b->size, GL_FALSE);
            gl->BindBuffer(GL_COPY_WRITE_BUFFER, previous);
        }
    }
    wipe_lost_buffers();
}

static void GLAD_API_PTR dispatch(GLuint x, GLuint y, GLuint z) {
    if (driver.lost_at_dispatch != 0 && --driver.lost_at_dispatch == 0) {
        lose_pages();
    }
    driver.real.DispatchCompute(x, y, z);
    wipe_lost_buffers();
}

static void GLAD_API_PTR get_integer(GLenum name, GLint *value) {
    if (name == GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX) {
        *value = driver.is_short_of_memory ? 512 << 10 : 8 << 20;
    } else {
        driver.real.GetIntegerv(name, value);
    }
}

static void GLAD_API_PTR make_storage(GLenum target, GLsizeiptr size, const void *data,
                                      GLbitfield flags) {
    assert_true(flags & GL_SPARSE_STORAGE_BIT_ARB);
    assert_in_range(driver.count, 0, MOST_BUFFERS - 1);
    const GLbitfield faked = driver.simulates ? GL_SPARSE_STORAGE_BIT_ARB : 0;
    driver.real.BufferStorage(target, size, data, flags & ~faked);
    driver.buffers[driver.count++] =
        (sparse_buffer){gp_gl_uint(&driver.real, GL_COPY_WRITE_BUFFER_BINDING), size, false};
}

static void GLAD_API_PTR commit(GLenum target, GLintptr offset, GLsizeiptr size, GLboolean on) {
    assert_true(on && offset == 0 && size == driver.buffers[driver.count - 1].size);
    if (!driver.simulates) {
        driver.real.BufferPageCommitmentARB(target, offset, size, on);
    }
}

static void GLAD_API_PTR delete_buffers(GLsizei count, const GLuint *names) {
    for (uint32_t i = 0; i < driver.count; i++) {
        if (driver.buffers[i].name == names[0]) {
            driver.buffers[i] = driver.buffers[--driver.count];
        }
    }
    driver.real.DeleteBuffers(count, names);
}

/* A copy of the environment, with a new context on that driver. */
static test_env watch(test_env *real) {
    test_env env = test_roomy_env(real);
    GladGLContext *gl = &env.gp->driver->gl;
    gp_tuning *tuning = &env.gp->device.tuning;
    if (!gl->ARB_buffer_storage) {
        skip_because("the driver lacks ARB_buffer_storage");
    }
    driver = (struct watched_driver){.real = *gl, .simulates = tuning->sparse_above == 0};
    if (driver.simulates) {
        driver.zeros = test_array(real, 8 << 20, 1);
        env.gp->driver->has.sparse_buffers = true;
        tuning->sparse_above = tuning->copied_reads_from = 1 << 17;
        tuning->indexed_queries_from = 4096;
    }
    print_message("with %s sparse buffers\n", driver.simulates ? "simulated" : "real");
    gl->DispatchCompute = dispatch;
    gl->GetIntegerv = get_integer;
    gl->BufferStorage = make_storage;
    gl->BufferPageCommitmentARB = commit;
    gl->DeleteBuffers = delete_buffers;
    return env;
}

/* ---- Scratch, and the copy ---- */

static void scratch_is_never_sparse(void **state) {
    test_env env = watch(*state);
    const uint32_t count = driver.simulates ? 70000 : 40000000;
    uint32_t *keys = test_array(&env, count, sizeof *keys);
    uint32_t *sorted = test_array(&env, count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = 100 * (count - 1 - i);
        sorted[i] = 100 * i;
    }
    for (int round = 0; round < 2; round++) {
        const gpuprim_sort_desc desc = {
            .keys = test_view(&env, keys, count, 4), .key_type = GPUPRIM_U32, .count.max = count};
        assert_ok(&env, gpuprim_sort(env.gp, &desc));
        assert_view_equal(&env, desc.keys, sorted, count, 4);
        lose_pages();
    }
    assert_int_equal(driver.count, 0);
}

/* Record i is 3 i + 1, so a gather and a search undo each other. */
static void check_lost_copy(test_env *real, bool searches) {
    test_env env = watch(real);
    const uint32_t count = driver.simulates ? 40001 : 42000001, reads = count / 8;
    uint32_t *records = test_array(&env, count, 4);
    uint32_t *indices = test_array(&env, reads, 4), *found = test_array(&env, reads, 4);
    for (uint32_t i = 0; i < count; i++) {
        records[i] = 3 * i + 1;
    }
    for (uint32_t i = 0; i < reads; i++) {
        indices[i] = rng_below(&env.rng, count);
        found[i] = records[indices[i]];
    }
    const gpuprim_view all = test_view(&env, records, count, 4);
    const gpuprim_view asked = test_view(&env, searches ? found : indices, reads, 4);
    /* The pages are lost before each dispatch in turn, and are still gone in the next call. */
    for (uint32_t round = 0; round < 16; round++) {
        if (round % 2 == 0) {
            assert_ok(&env, gpuprim_scratch_release(env.gp));
            assert_int_equal(driver.count, 0);
            driver.lost_at_dispatch = round / 2;
        }
        const gpuprim_view out = test_view(&env, NULL, reads, 4);
        const gpuprim_count n = test_gpu_count(&env, reads, reads);
        const gpuprim_search_desc search = {all,   GPUPRIM_U32, {.max = count},
                                            asked, n,           .out_indices = out};
        const gpuprim_gather_desc gather = {all, 4, {.max = count}, asked, n, .out_records = out};
        assert_ok(&env,
                  searches ? gpuprim_search(env.gp, &search) : gpuprim_gather(env.gp, &gather));
        assert_view_equal(&env, out, searches ? indices : found, reads, 4);
        assert_int_equal(driver.count, 1);
        assert_true(driver.buffers[0].lost || round < 2 || round % 2 == 0);
    }
}

static void a_gather_is_right_whenever_its_copy_is_lost(void **state) {
    check_lost_copy(*state, false);
}

static void a_search_is_right_whenever_its_copy_is_lost(void **state) {
    check_lost_copy(*state, true);
}

/* The second call copies nothing, so it must not trust what the first left in the copy. */
static void few_reads_under_a_large_max_ignore_the_copy(void **state) {
    test_env env = watch(*state);
    const uint32_t count = driver.simulates ? 40001 : 42000001, most_reads = count / 8;
    uint32_t *records = test_array(&env, count, 4), *indices = test_array(&env, most_reads, 4);
    for (uint32_t i = 0; i < most_reads; i++) {
        indices[i] = i;
    }
    for (uint32_t reads = most_reads, round = 0; round < 2; reads = 100, round++) {
        for (uint32_t i = 0; i < count; i++) {
            records[i] = 3 * i + round;
        }
        const gpuprim_gather_desc gather = {.records = test_view(&env, records, count, 4),
                                            .record_size = 4,
                                            .record_count.max = count,
                                            .indices = test_view(&env, indices, most_reads, 4),
                                            .count = test_gpu_count(&env, reads, most_reads),
                                            .out_records = test_view(&env, NULL, most_reads, 4)};
        assert_ok(&env, gpuprim_gather(env.gp, &gather));
        assert_view_equal(&env, gather.out_records, records, reads, 4);
        assert_int_equal(driver.count, 1);
    }
}

/* ---- Structures ---- */

static void assert_loss(test_env *env) {
    assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_MEMORY_LOST);
}

/* The first ray runs through the origin, where a node of zeros has its boxes. */
static void check_finds_no_hit(test_env *env, tracer t, const mesh *m) {
    gpuprim_ray *rays = test_rays(env, m, QUERIES);
    rays[0] = ray_towards((float[]){1, 1, 1}, (float[]){0, 0, 0});
    const gpuprim_hit *hits = tracer_trace(env, t, rays, QUERIES, false);
    for (uint32_t i = 0; i < QUERIES; i++) {
        assert_int_equal(hits[i].triangle, GPUPRIM_NONE);
    }
    assert_loss(env);
}

/* The host binds the BVH itself. */
static void check_module_is_incomplete(test_env *env, uint32_t buffer) {
    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_BVH, "scene", .binding = 3};
    const gpuprim_kernel_desc desc = {
        "layout(local_size_x = 1) in;\n"
        "layout(std430, binding = 0) buffer Out { uint complete; };\n"
        "void main() { complete = uint(scene_closest_point(vec3(0), 9.0).complete); }\n",
        .modules = &module, .module_count = 1};
    gpuprim_kernel *kernel = NULL;
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    const gpuprim_view out = test_view(env, NULL, 1, 4);
    const gpuprim_pass pass = {kernel, {{.view = out}}, .count.max = 1};
    driver.real.BindBufferBase(GL_SHADER_STORAGE_BUFFER, module.binding, buffer);
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    assert_int_equal(test_read_word(env, out), false);
    assert_loss(env);
    gpuprim_kernel_destroy(env->gp, kernel);
}

static void check_finds_nothing(test_env *env, const subject *s) {
    check_finds_no_hit(env, (tracer){.bvh = s->bvh}, &s->scene.mesh);
    const gpuprim_view point = test_view(env, (float[]){1, 0, 0}, 1, 12);
    const gpuprim_view out = test_view(env, NULL, 1, 4);
    assert_ok(env, gpuprim_query_closest(
                       env->gp, &(gpuprim_query_closest_desc){
                                    s->bvh, point, {.max = 1}, .out_signed_distances = out}));
    assert_view_equal(env, out, &(float){INFINITY}, 1, 4);
    assert_loss(env);
    assert_ok(env, gpuprim_query_inside(env->gp, &(gpuprim_query_inside_desc){
                                                     s->bvh, point, {.max = 1}, .out_flags = out}));
    assert_int_equal(test_read_word(env, out), 0);
    assert_loss(env);
    assert_ok(env, gpuprim_query_overlap(
                       env->gp, &(gpuprim_query_overlap_desc){s->bvh, .queries_are_items = true,
                                                              .out_total = out}));
    assert_int_equal(test_read_word(env, out), 0);
    assert_loss(env);

    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_bvh_get_info(env->gp, s->bvh, &info));
    assert_ok(env, gpuprim_copy(env->gp, &(gpuprim_copy_desc){info.bounds, 4, {.max = 1}, out}));
    assert_loss(env);
    check_module_is_incomplete(env, info.buffer);
}

/* A triangle for every 64 bytes of the threshold. The simulated case has the same margin as the
 * real one, so it fails too if BVHs shrink below that. */
static mesh huge_mesh(test_env *env) {
    const uint32_t triangles = env->gp->device.tuning.sparse_above / 64;
    const uint32_t sides = driver.simulates ? 32 : 1024;
    return test_torus(env, triangles / (2 * sides), sides);
}

static void check_finds_hits(test_env *env, const subject *s) {
    assert_true(check_rays(env, s, subject_rays(env, s, QUERIES), QUERIES).found > QUERIES / 4);
    assert_int_equal(test_take_faults(env), 0);
}

static void a_lost_bvh_is_a_fault_until_it_is_built_again(void **state) {
    test_env env = watch(*state);
    const mesh m = huge_mesh(&env);
    subject s = {0};
    subject_set_mesh(&env, &s, &m, false);
    assert_int_equal(driver.count, 1);
    check_finds_hits(&env, &s);

    /* Until the CPU has seen the fault, a build goes to the same buffer. */
    lose_pages();
    subject_set_mesh(&env, &s, &m, false);
    assert_loss(&env);
    check_finds_nothing(&env, &s);
    subject_set_mesh(&env, &s, &m, true);
    assert_loss(&env);
    check_finds_nothing(&env, &s);

    subject_set_mesh(&env, &s, &m, false);
    assert_int_equal(driver.count, 0);
    check_finds_hits(&env, &s);
    subject_destroy(&env, &s);
}

/* Either the instances have their own copy of the mesh and lose that, or they copy a lost one. */
static void lost_instances_and_meshes_are_faults_until_built_again(void **state) {
    const transform moved = {{{1, 0, 0, 0.5f}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    for (int copies_first = 0; copies_first < 2; copies_first++) {
        test_env env = watch(*state);
        const mesh m = huge_mesh(&env);
        subject shape = {0}, instances = {0};
        subject_set_mesh(&env, &shape, &m, false);
        for (int i = 0; i < 2 * copies_first; i++) {
            subject_set_instances(&env, &instances, &shape, 1, &moved, 1, false);
            check_finds_hits(&env, &instances);
        }
        lose_pages();
        for (int i = 0; i < 3; i++) {
            subject_set_instances(&env, &instances, &shape, 1, &moved, 1, false);
            assert_loss(&env);
        }
        subject_set_mesh(&env, &shape, &m, false);
        subject_set_instances(&env, &instances, &shape, 1, &moved, 1, false);
        assert_int_equal(driver.count, 0);
        check_finds_hits(&env, &instances);
        subject_destroy(&env, &instances);
        subject_destroy(&env, &shape);
    }
}

static void a_lost_ray_tree_is_a_fault_and_the_next_is_ordinary(void **state) {
    test_env env = watch(*state);
    const mesh m = driver.simulates ? test_torus(&env, 48, 16) : test_torus(&env, 500, 400);
    const gpuprim_ray *rays = test_rays(&env, &m, QUERIES);
    gpuprim_ray_tree_desc desc = ray_tree_desc_of(&m);
    desc.thread_count = 8;
    for (uint32_t round = 0; round < 2; round++) {
        gpuprim_ray_tree *tree = NULL;
        assert_ok(&env, gpuprim_ray_tree_create(env.gp, &desc, &tree));
        assert_int_equal(driver.count, round == 0);
        const gpuprim_hit *hits = test_trace(&env, tree, rays, QUERIES, false);
        assert_true(test_check_hits(&m, rays, hits, QUERIES, false) > QUERIES / 4);
        if (round == 0) {
            lose_pages();
            check_finds_no_hit(&env, (tracer){.tree = tree}, &m);
        }
        gpuprim_ray_tree_destroy(env.gp, tree);
    }
}

static void a_structure_is_ordinary_if_small_or_refused_or_memory_is_short(void **state) {
    test_env env = watch(*state);
    const mesh small = test_torus(&env, 12, 8), huge = huge_mesh(&env);
    for (int reason = 0; reason < 3; reason++) {
        subject s = {0};
        if (reason == 1) {
            strict_inject(STRICT_FAIL_ALLOCATION, 0);
        }
        driver.is_short_of_memory = reason == 2;
        subject_set_mesh(&env, &s, reason == 0 ? &small : &huge, false);
        assert_int_equal(driver.count, 0);
        check_finds_hits(&env, &s);
        subject_destroy(&env, &s);
    }
    assert_true(strict_end_injection());
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scratch_is_never_sparse),
        cmocka_unit_test(a_gather_is_right_whenever_its_copy_is_lost),
        cmocka_unit_test(a_search_is_right_whenever_its_copy_is_lost),
        cmocka_unit_test(few_reads_under_a_large_max_ignore_the_copy),
        cmocka_unit_test(a_lost_bvh_is_a_fault_until_it_is_built_again),
        cmocka_unit_test(lost_instances_and_meshes_are_faults_until_built_again),
        cmocka_unit_test(a_lost_ray_tree_is_a_fault_and_the_next_is_ordinary),
        cmocka_unit_test(a_structure_is_ordinary_if_small_or_refused_or_memory_is_short),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
