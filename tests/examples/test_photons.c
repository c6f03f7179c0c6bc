/* The photon demo's renderer, in scenes whose radiance is known in closed form.
 *
 * Inside a closed surface that emits E and reflects a share R diffusely, the radiance is
 * E / (1 - R) everywhere. E (1 + R) of it is emitted or direct light, and the photon map has to
 * supply the rest. */
#include "folder.h"

#include "motion.h"
#include "renderer.h"
#include "viewpoint.h"

#include <stdio.h>
#include <string.h>

enum {
    SIDE = 40,
    PIXELS = SIDE * SIDE
};

typedef struct picture {
    float (*pixels)[4]; /* radiance */
    vec3 mean;
    float gain;
} picture;

static const demo_camera inside = {.distance = 0.8f, .fov = 1.745f};

static const scene_material wall = {.colour = {0.7f, 0.5f, 0.3f}, .emission = {1, 2, 3}};

static scene enclosure(void) {
    scene s = scene_empty();
    scene_add_ball(&s, (vec3){0, 0, 0}, -1, scene_add_material(&s, wall));
    return s;
}

/* Adds that many samples to the picture, and reads it. After the first nothing is compiled,
 * allocated or waited for. */
static picture develop(test_env *env, renderer *r, uint32_t samples) {
    for (uint32_t i = 0; i < samples; i++) {
        renderer_add_sample(r);
        test_steady_state(env, true);
    }
    test_steady_state(env, false);

    const renderer_counts *counts =
        test_read(env, (gpuprim_view){.buffer = r->counts}, 1, sizeof *counts);
    assert_int_equal(counts->incomplete, 0);
    picture p = {
        .pixels = test_read(env, (gpuprim_view){.buffer = r->image}, PIXELS, sizeof *p.pixels),
        .gain = *(float *)test_read(env, (gpuprim_view){.buffer = r->gain}, 1, sizeof(float))};
    for (int i = 0; i < PIXELS; i++) {
        assert_true(p.pixels[i][3] == (float)samples);
        glm_vec3_divs(p.pixels[i], (float)samples, p.pixels[i]);
        glm_vec3_muladds(p.pixels[i], 1.0f / PIXELS, p.mean);
    }
    return p;
}

/* Frees the scene. */
static picture render(test_env *env, scene *s, renderer_desc desc, demo_camera camera) {
    renderer r = renderer_create(env->gp, s, &desc);
    scene_free(s);
    renderer_restart(&r, &camera, SIDE, SIDE);
    const picture p = develop(env, &r, 4);
    renderer_destroy(&r);
    return p;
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
    const picture p = render(*state, &s, (renderer_desc){.photons = 20000, .k = 24}, inside);
    assert_photon_share(p.mean);
}

static void exact_nearest_give_the_enclosures_radiance(void **state) {
    scene s = enclosure();
    const picture p =
        render(*state, &s, (renderer_desc){.photons = 20000, .k = 12, .exact = true}, inside);
    assert_photon_share(p.mean);
}

/* The radiance is the same in an enclosure of any shape. This one is an instance that is squashed,
 * sheared and mirrored, so its triangles grow by different factors. */
static void a_stretched_instance_of_a_lamp_shines_evenly(void **state) {
    scene s = enclosure();
    s.instances[0].placement[0][0] = -1;
    s.instances[0].placement[1][0] = 0.2f;
    s.instances[0].placement[2][2] = 0.35f;
    s.needs_instances = true;
    const demo_camera near_middle = {.distance = 0.3f, .fov = 1.2f};
    const picture p = render(*state, &s, (renderer_desc){.photons = 20000, .k = 24}, near_middle);
    for (int channel = 0; channel < 3; channel++) {
        const float expected = wall.emission[channel] / (1 - wall.colour[channel]);
        assert_float_equal(p.mean[channel], expected, 0.012f * expected);
    }
}

/* Objects that lose no light cannot be seen in such an enclosure. */
static void glass_and_mirror_conserve_light(void **state) {
    const scene_material glass = {
        .colour = {1, 1, 1}, .kind = SCENE_GLASS, .refractive_index = 1.5f};
    const scene_material mirror = {.colour = {1, 1, 1}, .kind = SCENE_MIRROR};
    scene s = enclosure();
    scene_add_ball(&s, (vec3){0.4f, 0, 0}, 0.38f, scene_add_material(&s, glass));
    scene_add_ball(&s, (vec3){-0.4f, 0, 0}, 0.38f, scene_add_material(&s, mirror));
    const picture p = render(*state, &s, (renderer_desc){.photons = 20000, .k = 24}, inside);
    for (int channel = 0; channel < 3; channel++) {
        const float expected = wall.emission[channel] / (1 - wall.colour[channel]);
        assert_float_equal(p.mean[channel], expected, 0.03f * expected);
    }
}

/* ---- The sun ---- */

/* A floor 4000 wide, and 1000 above its middle a roof 1000 wide, in these units and far from the
 * origin. The roof is black, so no light is indirect. */
static scene load_floor_and_roof(double unit) {
    assert_int_equal(enter_folder(NULL), 0);
    FILE *file = fopen("roof.obj", "w");
    assert_non_null(file);
    for (int i = 0; i < 8; i++) {
        const double half = i < 4 ? 2000 : 500;
        assert_true(fprintf(file, "v %.9g %.9g %.9g\n", unit * (50000 + (i & 1 ? half : -half)),
                            unit * (i < 4 ? 0 : 1000), unit * (i & 2 ? half : -half)) > 0);
    }
    assert_true(fputs("f 1 3 4 2\nf 5 7 8 6\n", file) >= 0);
    assert_int_equal(fclose(file), 0);
    scene s = scene_load("roof.obj", true);
    assert_int_equal(remove_folder(NULL), 0);
    assert_int_equal(s.triangle_count, 4);
    s.surfaces[0].material = s.surfaces[1].material =
        scene_add_material(&s, (scene_material){.colour = {0.7f, 0.5f, 0.3f}});
    s.surfaces[2].material = s.surfaces[3].material = scene_add_material(&s, (scene_material){0});
    return s;
}

/* The roof's shadow ends 250 before the floor's middle, and the eye looks straight down there. */
static void a_sunlit_floor_has_lamberts_radiance_at_any_scale(void **state) {
    const double units[] = {1, 1e-6};
    for (int i = 0; i < 2; i++) {
        const double u = units[i];
        scene s = load_floor_and_roof(u);
        scene_add_sun(&s, (double[]){3, 4, 0});
        vec3 lit;
        glm_vec3_mul((vec3){0.7f, 0.5f, 0.3f}, s.sunlight, lit);
        glm_vec3_scale(lit, 0.8f / GLM_PIf, lit);
        const viewpoint view = {{49750 * u, 300 * u, 0}, {49750 * u, 0, 0}};
        const demo_camera camera = viewpoint_camera(&view, &s);
        const picture p = render(*state, &s, (renderer_desc){.photons = 1000, .k = 24}, camera);
        for (int j = 0; j < 3 * PIXELS; j++) {
            const bool is_lit = j / 3 % SIDE >= SIDE / 2;
            assert_float_equal(p.pixels[j / 3][j % 3], is_lit ? lit[j % 3] : 0, 1e-3f);
        }
        assert_in_range((uint32_t)(100 * p.gain * glm_vec3_hadd(lit) / 3), 50, 200);
    }
}

/* Gives the sum of the removed triangles' areas, each along its outward normal. */
static void cut_off_above(scene *s, float height, vec3 out_opening) {
    uint32_t kept = 0;
    glm_vec3_zero(out_opening);
    for (uint32_t i = 0; i < s->triangle_count; i++) {
        if (s->corners[i][0][1] > height) {
            glm_vec3_muladds(s->corners[i][0], scene_area(s, i), out_opening);
        } else {
            memmove(s->corners[kept], s->corners[i], sizeof *s->corners);
            s->surfaces[kept++] = s->surfaces[i];
        }
    }
    s->triangle_count = kept;
}

/* Light that leaves any part of a sphere's wall spreads evenly over the whole sphere. So the
 * radiance away from the sunny patch follows from the flux that comes in. */
static void assert_sphere_with_skylight(test_env *env, float glow) {
    scene_material m = wall;
    glm_vec3_scale(m.emission, glow, m.emission);
    scene s = scene_empty();
    scene_add_ball(&s, (vec3){0, 0, 0}, -1, scene_add_material(&s, m));
    scene_add_sun(&s, (double[]){0.3, 1, 0.4});
    vec3 opening;
    cut_off_above(&s, 0.7f, opening);
    float kept = 0; /* of the sphere */
    for (uint32_t i = 0; i < s.triangle_count; i++) {
        kept += scene_area(&s, i) / (4 * GLM_PIf);
    }
    vec3 sun; /* irradiance, were it spread over the sphere */
    glm_vec3_scale(s.sunlight, glm_vec3_dot(opening, s.to_sun) / (4 * GLM_PIf), sun);

    const demo_camera at_shade = {.distance = 0.3f, .yaw = GLM_PIf, .fov = 0.9f};
    const picture p = render(env, &s, (renderer_desc){.photons = 30000, .k = 24}, at_shade);
    for (int channel = 0; channel < 3; channel++) {
        const float r = m.colour[channel];
        const float e = m.emission[channel];
        const float reflected = r * (r * sun[channel] / GLM_PIf + kept * e) / (1 - r * kept);
        assert_float_equal(p.mean[channel], e + reflected, 0.04f * reflected);
    }
}

static void the_sun_lights_the_shade_indirectly(void **state) {
    assert_sphere_with_skylight(*state, 0);
}

static void lamps_and_the_sun_add_up(void **state) {
    assert_sphere_with_skylight(*state, 0.02f);
}

static void the_default_eye_is_in_a_courtyard_or_outside(void **state) {
    (void)state;
    for (int is_open = 0; is_open < 2; is_open++) {
        scene s = enclosure();
        s.unit = 1000;
        cut_off_above(&s, is_open ? 0.7f : 2, (vec3){0});
        viewpoint view = {{NAN}, {NAN}};
        viewpoint_complete(&view, &s);
        scene_free(&s);
        assert_int_equal(hypot(hypot(view.eye[0], view.eye[1]), view.eye[2]) < 1000, is_open);
    }
}

/* ---- Animation ---- */

/* How far a pixel's middle ray passes from a point, for a camera on the z axis with a fov of 90. */
static float miss_distance(int pixel, float eye_z, vec3 point) {
    const int row = pixel / SIDE;
    vec3 direction = {(2 * (float)(pixel % SIDE) + 1) / SIDE - 1, (2 * (float)row + 1) / SIDE - 1,
                      -1};
    vec3 across;
    glm_vec3_normalize(direction);
    glm_vec3_cross(direction, (vec3){point[0], point[1], point[2] - eye_z}, across);
    return glm_vec3_norm(across);
}

/* A black ball, off its mesh's origin, in a sphere that only glows. So a pixel is black or has the
 * glow exactly, and any trace of an earlier frame would show. */
static void each_frame_shows_the_instance_where_it_is(void **state) {
    test_env *env = *state;
    scene s = scene_empty();
    scene_add_ball(&s, (vec3){0, 0, 0}, -1,
                   scene_add_material(&s, (scene_material){.emission = {1, 1, 1}}));
    const uint32_t black = scene_add_material(&s, (scene_material){0});
    const uint32_t ball = scene_begin_mesh(&s);
    scene_add_ball(&s, (vec3){0.4f, 0, 0}, 0.5f, 0);
    scene_instance it = scene_still(ball, 0.4f);
    glm_vec3_copy((vec3){0, 0.05f, -0.1f}, it.centre);
    glm_vec3_copy((vec3){0, 0, 1}, it.axis);
    it.radius = 0.3f;
    it.laps = 1;
    it.spins = 2;
    it.material = black;
    scene_add_instance(&s, it);
    s.needs_instances = true;
    renderer r = renderer_create(env->gp, &s, &(renderer_desc){.photons = 1000, .k = 24});
    scene_free(&s);
    renderer_restart(&r, &(demo_camera){.distance = 0.9f, .fov = GLM_PI_2f}, SIDE, SIDE);

    for (int frame = 0; frame < 5; frame++) {
        const float time = 0.15f * (float)frame;
        test_steady_state(env, frame > 0);
        renderer_set_time(&r, time);
        const picture p = develop(env, &r, 2);

        const float angle = 2 * GLM_PIf * time;
        vec3 centre = {0.3f * cosf(angle) + 0.16f * cosf(2 * angle),
                       0.05f + 0.16f * sinf(2 * angle), -0.1f - 0.3f * sinf(angle)};
        uint32_t covered = 0;
        for (int i = 0; i < PIXELS; i++) {
            const float outside = miss_distance(i, 0.9f, centre) - 0.2f;
            if (fabsf(outside) > 0.05f) { /* half a pixel's diagonal */
                assert_float_equal(p.pixels[i][0], outside > 0 ? 1 : 0, 1e-6f);
                covered += outside < 0;
            }
        }
        assert_true(covered > 10);
    }
    renderer_destroy(&r);
}

/* As above, perfect mirrors cannot be seen, unless photons miss what blocks the shadow rays. */
static void moving_instances_conserve_light(void **state) {
    test_env *env = *state;
    scene s = enclosure();
    motion_add(&s, &inside);
    for (uint32_t i = 1; i < s.material_count; i++) {
        glm_vec3_one(s.materials[i].colour);
        s.materials[i].kind = SCENE_MIRROR;
    }
    renderer r = renderer_create(env->gp, &s, &(renderer_desc){.photons = 20000, .k = 24});
    scene_free(&s);
    renderer_restart(&r, &inside, SIDE, SIDE);
    renderer_set_time(&r, 0.37f);
    const picture p = develop(env, &r, 3);
    renderer_destroy(&r);
    assert_photon_share(p.mean);
}

/* ---- Files ---- */

static uint32_t count_lights(const scene *s) {
    uint32_t lights = 0;
    for (uint32_t i = 0; i < s->triangle_count; i++) {
        lights += scene_power(s, i) > 0;
    }
    return lights;
}

static void a_file_keeps_its_lights_or_gets_a_room(void **state) {
    scene lit = scene_load(test_data_path(*state, "CornellBox-Original.obj"), false);
    assert_int_equal(lit.triangle_count, 36);
    assert_int_equal(count_lights(&lit), 2);
    const scene_material *lamp = &lit.materials[lit.surfaces[35].material];
    assert_memory_equal(lamp->emission, ((vec3){17, 12, 4}), sizeof(vec3));
    scene_free(&lit);

    scene unlit = scene_load(test_data_path(*state, "spot.obj"), false);
    assert_int_equal(unlit.triangle_count, 5856 + 12);
    assert_int_equal(count_lights(&unlit), 2);
    scene_free(&unlit);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knn_grid_gives_the_enclosures_radiance),
        cmocka_unit_test(exact_nearest_give_the_enclosures_radiance),
        cmocka_unit_test(a_stretched_instance_of_a_lamp_shines_evenly),
        cmocka_unit_test(glass_and_mirror_conserve_light),
        cmocka_unit_test(a_sunlit_floor_has_lamberts_radiance_at_any_scale),
        cmocka_unit_test(the_sun_lights_the_shade_indirectly),
        cmocka_unit_test(lamps_and_the_sun_add_up),
        cmocka_unit_test(the_default_eye_is_in_a_courtyard_or_outside),
        cmocka_unit_test(each_frame_shows_the_instance_where_it_is),
        cmocka_unit_test(moving_instances_conserve_light),
        cmocka_unit_test(a_file_keeps_its_lights_or_gets_a_room),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
