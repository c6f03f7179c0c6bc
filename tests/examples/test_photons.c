/* The photon demo's renderer, in scenes whose radiance is known in closed form.
 *
 * Inside a closed surface that emits E and reflects a share R diffusely, the radiance is
 * E / (1 - R) everywhere. E (1 + R) of it is emitted or direct light, and the photon map has to
 * supply the rest. */
#include "harness.h"

#include "renderer.h"

enum {
    SIDE = 40
};

static const scene_material wall = {.colour = {0.7f, 0.5f, 0.3f}, .emission = {1, 2, 3}};

static scene enclosure(void) {
    scene s = {0};
    scene_add_ball(&s, (vec3){0, 0, 0}, -1, scene_add_material(&s, wall));
    return s;
}

/* The mean radiance of the picture. Frees the scene. */
static void render(test_env *env, scene *s, renderer_desc desc, uint32_t frames, vec3 out_mean) {
    renderer r = renderer_create(env->gp, s, &desc);
    scene_free(s);
    renderer_restart(&r, &(demo_camera){.distance = 0.8f, .fov = glm_rad(100)}, SIDE, SIDE);
    for (uint32_t frame = 0; frame < frames; frame++) {
        test_steady_state(env, frame > 0);
        renderer_add_frame(&r);
    }
    test_steady_state(env, false);

    const float *image =
        test_read(env, (gpuprim_view){.buffer = r.image}, SIDE * SIDE, sizeof(vec4));
    const renderer_counts *counts =
        test_read(env, (gpuprim_view){.buffer = r.counts}, 1, sizeof *counts);
    renderer_destroy(&r);
    assert_int_equal(counts->incomplete, 0);
    glm_vec3_zero(out_mean);
    for (int i = 0; i < 3 * SIDE * SIDE; i++) {
        assert_true(image[i / 3 * 4 + 3] == (float)frames);
        out_mean[i % 3] += image[i / 3 * 4 + i % 3] / (float)(frames * SIDE * SIDE);
    }
}

/* Within 3% of the photon map's share, which is stricter than 3% of the whole. */
static void assert_photon_share(const vec3 mean) {
    for (int channel = 0; channel < 3; channel++) {
        const float e = wall.emission[channel];
        const float r = wall.colour[channel];
        assert_float_equal(mean[channel], e / (1 - r), 0.03f * e * r * r / (1 - r));
    }
}

static void knn_grid_gives_the_enclosures_radiance(void **state) {
    scene s = enclosure();
    vec3 mean;
    render(*state, &s, (renderer_desc){.photons = 20000, .k = 24}, 4, mean);
    assert_photon_share(mean);
}

static void exact_nearest_give_the_enclosures_radiance(void **state) {
    scene s = enclosure();
    vec3 mean;
    render(*state, &s, (renderer_desc){.photons = 20000, .k = 12, .exact = true}, 4, mean);
    assert_photon_share(mean);
}

/* Objects that lose no light cannot be seen in such an enclosure. */
static void glass_and_mirror_conserve_light(void **state) {
    const scene_material glass = {
        .colour = {1, 1, 1}, .kind = SCENE_GLASS, .refractive_index = 1.5f};
    const scene_material mirror = {.colour = {1, 1, 1}, .kind = SCENE_MIRROR};
    scene s = enclosure();
    scene_add_ball(&s, (vec3){0.4f, 0, 0}, 0.38f, scene_add_material(&s, glass));
    scene_add_ball(&s, (vec3){-0.4f, 0, 0}, 0.38f, scene_add_material(&s, mirror));
    vec3 mean;
    render(*state, &s, (renderer_desc){.photons = 20000, .k = 24}, 4, mean);
    for (int channel = 0; channel < 3; channel++) {
        const float expected = wall.emission[channel] / (1 - wall.colour[channel]);
        assert_float_equal(mean[channel], expected, 0.03f * expected);
    }
}

static uint32_t count_lights(const scene *s) {
    uint32_t lights = 0;
    for (uint32_t i = 0; i < s->triangle_count; i++) {
        lights += scene_power(s, i) > 0;
    }
    return lights;
}

static void a_file_keeps_its_lights_or_gets_a_room(void **state) {
    scene lit = scene_load(test_data_path(*state, "CornellBox-Original.obj"));
    assert_int_equal(lit.triangle_count, 36);
    assert_int_equal(count_lights(&lit), 2);
    const scene_material *lamp = &lit.materials[lit.surfaces[35].material];
    assert_memory_equal(lamp->emission, ((vec3){17, 12, 4}), sizeof(vec3));
    scene_free(&lit);

    scene unlit = scene_load(test_data_path(*state, "spot.obj"));
    assert_int_equal(unlit.triangle_count, 5856 + 12);
    assert_int_equal(count_lights(&unlit), 2);
    scene_free(&unlit);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knn_grid_gives_the_enclosures_radiance),
        cmocka_unit_test(exact_nearest_give_the_enclosures_radiance),
        cmocka_unit_test(glass_and_mirror_conserve_light),
        cmocka_unit_test(a_file_keeps_its_lights_or_gets_a_room),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
