/* The cloud demo's own passes: a whole frame against the CPU, and its normals. */
#include "harness.h"
#include "normals.h"
#include "splats.h"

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

    /* The picture does show the order. */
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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(draws_the_picture_of_a_cpu_cull_and_sort),
                                       cmocka_unit_test(fits_the_normals_of_a_sphere)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
