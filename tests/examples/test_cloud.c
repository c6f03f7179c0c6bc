/* The cloud demo's own passes: a whole frame against the CPU, its normals, voxels and clusters. */
#include "clusters.h"
#include "harness.h"
#include "normals.h"
#include "voxels.h"

#include <glad/gl.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIDE = 96,
    PICTURE_SIZE = SIDE * SIDE * 4
};

static uint8_t *take_picture(test_env *env, const splats *s, const demo_view *view) {
    GLuint framebuffer = 0;
    GLuint colour = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &colour);
    glBindRenderbuffer(GL_RENDERBUFFER, colour);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colour);
    glViewport(0, 0, SIDE, SIDE);
    glClear(GL_COLOR_BUFFER_BIT);
    splats_draw(s, view, SIDE);

    uint8_t *pixels = test_array(env, PICTURE_SIZE, 1);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glUseProgram(0);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &colour);
    return pixels;
}

static void upload_order(test_env *env, const splats *s, const uint32_t *order, uint32_t count) {
    const gpuprim_upload_desc indices = {s->order, .size = count * sizeof *order, .data = order};
    const gpuprim_upload_desc command = {s->command, .size = sizeof count, .data = &count};
    assert_ok(env, gpuprim_buffer_upload(env->gp, &indices));
    assert_ok(env, gpuprim_buffer_upload(env->gp, &command));
}

static void draws_the_picture_of_a_cpu_cull_and_sort(void **state) {
    test_env *env = *state;
    const uint32_t count = 20000;
    const uint32_t layers = 64; /* so many points tie in depth, and must keep their order */

    /* The eye is at the origin, looks down -z and sees 45 degrees each way. Every other point is
     * well outside that, to a side or behind. */
    const demo_camera camera = {.target = {0, 0, -1}, .distance = 1, .fov = GLM_PI_2f};
    const demo_view view = demo_camera_view(&camera, 1.0f);
    splat *records = test_array(env, count, sizeof *records);
    for (uint32_t i = 0; i < count; i++) {
        const float depth = 1.0f + (float)rng_below(&env->rng, layers) / 16.0f;
        splat *p = &records[i];
        *p = (splat){.position = {(1.9f * rng_unit(&env->rng) - 0.95f) * depth,
                                  (1.9f * rng_unit(&env->rng) - 0.95f) * depth, -depth},
                     .radius = 0.1f,
                     .normal = {0, 0, 1}};
        memcpy(p->colour, &(uint32_t){rng_u32(&env->rng)}, sizeof p->colour);
        if (i % 2) {
            p->position[i % 3] += (i % 4 == 1 || i % 3 == 2 ? 2.5f : -2.5f) * depth;
        }
    }
    uint32_t *order = test_array(env, count, sizeof *order);
    uint32_t visible = 0;
    for (uint32_t layer = layers; layer-- > 0;) {
        for (uint32_t i = 0; i < count; i++) {
            const float *p = records[i].position;
            if (-p[2] == 1.0f + (float)layer / 16.0f && fmaxf(fabsf(p[0]), fabsf(p[1])) < -p[2]) {
                order[visible++] = i;
            }
        }
    }
    assert_int_equal(visible, count / 2);

    splats s = splats_create(env->gp, records, count);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    splats_cull_and_sort(&s, &view);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    test_steady_state(env, true);
    splats_cull_and_sort(&s, &view);
    test_steady_state(env, false);
    const uint8_t *picture = take_picture(env, &s, &view);
    assert_int_equal(test_read_word(env, (gpuprim_view){.buffer = s.command}), visible);
    assert_view_equal(env, (gpuprim_view){.buffer = s.order}, order, visible, 4);

    upload_order(env, &s, order, visible);
    assert_memory_equal(picture, take_picture(env, &s, &view), PICTURE_SIZE);

    /* A wrong order must change the picture, or the comparison above proves nothing. */
    for (uint32_t i = 0; i < visible; i++) {
        order[i] = 2 * i;
    }
    upload_order(env, &s, order, visible);
    assert_memory_not_equal(picture, take_picture(env, &s, &view), PICTURE_SIZE);
    splats_destroy(&s);
}

static void fits_the_normals_of_a_sphere(void **state) {
    test_env *env = *state;
    const uint32_t count = 4000;
    splat *records = test_array(env, count, sizeof *records);
    for (uint32_t i = 0; i < count; i++) {
        const float z = 2.0f * rng_unit(&env->rng) - 1.0f;
        const float angle = 2.0f * GLM_PIf * rng_unit(&env->rng);
        const float ring = sqrtf(1.0f - z * z);
        records[i] = (splat){.position = {ring * cosf(angle), ring * sinf(angle), z}};
    }
    for (int use_grid = 0; use_grid < 2; use_grid++) {
        splats s = splats_create(env->gp, records, count);
        const normals_settings settings = {.k = 16, .max_radius = 1, .radius_scale = 1};
        normals n = normals_create(&s, settings, use_grid);
        normals_update(&n);
        splat *fitted = test_read(env, (gpuprim_view){.buffer = s.records}, count, sizeof *fitted);
        normals_destroy(&n);
        splats_destroy(&s);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(fabsf(glm_vec3_dot(fitted[i].normal, fitted[i].position)) > 0.98f);
            assert_true(fitted[i].radius > 0.02f && fitted[i].radius < 0.2f);
        }
    }
}

/* A splat for each point, with a random colour, posed as twice its position. */
static splat *splats_of(test_env *env, const demo_cloud *cloud) {
    splat *records = test_array(env, cloud->count, sizeof *records);
    for (uint32_t i = 0; i < cloud->count; i++) {
        glm_vec3_scale(cloud->positions[i], 2.0f, records[i].position);
        memcpy(records[i].colour, &(uint32_t){rng_u32(&env->rng)}, sizeof records[i].colour);
    }
    return records;
}

typedef struct voxel_sum {
    float voxel[3];
    double position[3], colour[3], count;
} voxel_sum;

/* By z, then y, then x. */
static int compare_voxels(const void *a, const void *b) {
    const float *p = ((const voxel_sum *)a)->voxel;
    const float *q = ((const voxel_sum *)b)->voxel;
    const int axis = p[2] != q[2] ? 2 : p[1] != q[1] ? 1 : 0;
    return (p[axis] > q[axis]) - (p[axis] < q[axis]);
}

static uint32_t sum_voxels(const demo_cloud *cloud, const splat *records, float size,
                           voxel_sum *out) {
    for (uint32_t i = 0; i < cloud->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            out[i].voxel[axis] = floorf(cloud->positions[i][axis] / size);
            out[i].position[axis] = cloud->positions[i][axis];
            out[i].colour[axis] = records[i].colour[axis];
        }
        out[i].count = 1;
    }
    qsort(out, cloud->count, sizeof *out, compare_voxels);
    voxel_sum *last = out;
    for (uint32_t i = 1; i < cloud->count; i++) {
        if (compare_voxels(last, &out[i]) != 0) {
            *++last = out[i];
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            last->position[axis] += out[i].position[axis];
            last->colour[axis] += out[i].colour[axis];
        }
        last->count++;
    }
    return (uint32_t)(last - out) + 1;
}

/* Compares every voxel's mean with the CPU's, and gives their number. */
static uint32_t check_voxels(test_env *env, const demo_cloud *cloud, float size) {
    const splat *records = splats_of(env, cloud);
    voxel_sum *sums = test_array(env, cloud->count, sizeof *sums);
    const uint32_t count = sum_voxels(cloud, records, size, sums);

    splats s = splats_create(env->gp, records, cloud->count);
    voxels v = voxels_create(&s, cloud, records, voxel_layout_of(cloud, size));
    voxels_update(&v);
    const uint32_t found = test_read_word(env, (gpuprim_view){.buffer = s.count.buffer});
    const splat *thinned =
        test_read(env, (gpuprim_view){.buffer = s.records}, count, sizeof(splat));
    const float *positions = test_read(env, voxels_positions(&v), count, sizeof(vec3));
    voxels_destroy(&v);
    splats_destroy(&s);

    assert_int_equal(found, count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t axis = 0; axis < 3; axis++) {
            const double mean = sums[i].position[axis] / sums[i].count;
            const double slack = 1e-5 * fabs(mean);
            assert_true(fabs(positions[3 * i + axis] - mean) <= slack);
            assert_true(fabs(0.5 * thinned[i].position[axis] - mean) <= slack);
            assert_true(fabs(thinned[i].colour[axis] - sums[i].colour[axis] / sums[i].count) <
                        0.51);
        }
    }
    return count;
}

static void averages_each_voxel(void **state) {
    test_env *env = *state;
    /* Points are whole steps from the centre, so many lie within rounding of a face. */
    static const struct {
        float size, centre, step;
        uint32_t steps[3];
    } cases[] = {
        {0.1f, 0.0f, 0.05f, {30, 30, 30}},    {0.3f, -5000.0f, 0.1f, {40, 3, 40}},
        {1e18f, 9.0f, 0.5f, {9, 9, 9}},   /* one voxel */
        {1e-6f, 0.0f, 0.3f, {11, 7, 7}},  /* keys of all 64 bits */
        {1e-6f, 0.0f, 250.0f, {9, 9, 1}}, /* the farthest voxels */
        {1e-18f, 0.0f, 3e-18f, {1, 1000, 5}},
    };
    demo_cloud cloud = {.positions = test_array(env, 3000, sizeof(vec3)), .count = 3000};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        for (uint32_t i = 0; i < 3 * cloud.count; i++) {
            const uint32_t steps = cases[c].steps[i % 3];
            const int step = (int)rng_below(&env->rng, steps) - (int)(steps / 2);
            cloud.positions[i / 3][i % 3] = cases[c].centre + cases[c].step * (float)step;
        }
        assert_true(c != 3 || voxel_layout_of(&cloud, cases[c].size).key_bits == 64);
        assert_true((check_voxels(env, &cloud, cases[c].size) == 1) == (c == 2));
    }
}

/* Leaves the painted splats in `records`. The count is on the GPU, as it is after voxels. */
static cluster_tally paint(test_env *env, const demo_cloud *cloud, uint32_t count, splat *records,
                           float radius, bool use_grid) {
    splats s = splats_create(env->gp, records, cloud->count);
    s.count = test_gpu_count(env, count, cloud->count);
    const gpuprim_view positions = test_view(env, cloud->positions, cloud->count, sizeof(vec3));
    clusters c = clusters_create(&s, positions, radius, use_grid);
    clusters_update(&c);
    const cluster_tally *tally =
        test_read(env, (gpuprim_view){.buffer = c.tally}, 1, sizeof *tally);
    memcpy(records, test_read(env, (gpuprim_view){.buffer = s.records}, count, sizeof *records),
           count * sizeof *records);
    clusters_destroy(&c);
    splats_destroy(&s);
    return *tally;
}

static void paints_each_cluster(void **state) {
    test_env *env = *state;
    enum {
        CHAINS = 25,
        COUNT = 2000,
        UNUSED = 100
    };
    /* Chains along x, whose links are exactly the radius long, and which lie a little more than
     * that apart. The points past the count would join the chains if they were read. */
    demo_cloud cloud = {test_array(env, COUNT + UNUSED, sizeof(vec3)), .count = COUNT + UNUSED};
    uint32_t chains[COUNT];
    uint32_t lengths[CHAINS] = {0};
    uint32_t largest = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t chain = chains[i] = i < CHAINS ? i : rng_below(&env->rng, CHAINS);
        glm_vec3_copy((vec3){0.5f * (float)lengths[chain]++, 0.51f * (float)chain},
                      cloud.positions[i]);
        largest = lengths[chain] > largest ? lengths[chain] : largest;
    }
    for (uint32_t i = 0; i < UNUSED; i++) {
        cloud.positions[COUNT + i][1] = 0.25f * (float)i;
    }
    for (int use_grid = 0; use_grid < 2; use_grid++) {
        splat *records = splats_of(env, &cloud);
        const cluster_tally tally = paint(env, &cloud, COUNT, records, 0.5f, use_grid);
        assert_int_equal(tally.count, CHAINS);
        assert_int_equal(tally.largest, largest);
        for (uint32_t i = 0; i < COUNT; i++) {
            for (uint32_t chain = 0; chain < CHAINS; chain++) {
                const bool same = memcmp(records[i].colour, records[chain].colour, 3) == 0;
                assert_int_equal(same, chains[i] == chain);
            }
        }
    }
}

static void groups_the_lidar_scan(void **state) {
    test_env *env = *state;
    demo_cloud scan = demo_cloud_load(test_data_path(env, "lidar_source.ply"), 0.25);
    assert_int_equal(check_voxels(env, &scan, 0.25f), 6167);
    for (int use_grid = 0; use_grid < 2; use_grid++) {
        const cluster_tally tally =
            paint(env, &scan, scan.count, splats_of(env, &scan), 0.25f, use_grid);
        assert_int_equal(tally.count, 756);
        assert_int_equal(tally.largest, 50175);
    }
    demo_cloud_free(&scan);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_the_picture_of_a_cpu_cull_and_sort),
        cmocka_unit_test(fits_the_normals_of_a_sphere), cmocka_unit_test(averages_each_voxel),
        cmocka_unit_test(paints_each_cluster), cmocka_unit_test(groups_the_lidar_scan)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
