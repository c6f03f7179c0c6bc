/* The photon demo shows a file with instances as it shows the same file flattened. */
#include "twins.h"

#include "areas.h"
#include "motion.h"
#include "renderer.h"
#include "viewpoint.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

enum {
    SIDE = 48,
    PIXELS = SIDE * SIDE
};

enum {
    FLOOR,
    BALL,
    LENS,
    BUBBLE,
    PANEL,
    BULB
};

static const twin_mesh meshes[] = {
    [FLOOR] = {.materials = {GREY, GREY}},
    [BALL] = {.is_ball = true, .materials = {RED, BLUE}, .z = 2},
    [LENS] = {.is_ball = true, .materials = {GLASS, GLASS}},
    [BUBBLE] = {.is_ball = true, .is_inside_out = true, .materials = {GLASS, GLASS}},
    [PANEL] = {.materials = {LAMP, LAMP}},
    [BULB] = {.is_ball = true, .materials = {LAMP, DIM_LAMP}}};

/* A turned child of an unevenly scaled node is sheared. */
static const twin_node garden[] = {
    {FLOOR, 0, {0, -1.5f, 0}, {5, 1, 4}, 0},
    {BALL, 0, {-3, 0, -2}, {1.4f, 0.5f, 0.8f}, 0.3f},
    {BALL, 2, {0, 3, 0}, {-0.8f, 1, 1}, 0.5f},
    {BALL, 3, {-2, 1, -1}, {0.6f, -1, 0.6f}, 1},
    {LENS, 0, {0, 0, 2}, {-1.5f, 1.2f, 1.3f}, 0.4f},
    {BUBBLE, 5, {0, 0, 0}, {0.6f, 0.4f, -0.5f}, 1}, /* a hollow */
    {BUBBLE, 0, {3, -0.3f, 2}, {1, -1, 0.7f}, 2},   /* a drop, which has to be turned */
    {LENS, 0, {3, 0, -1}, {0.6f, 1.3f, 1}, 0},
    /* The lamps. */
    {PANEL, 0, {-2, 4, 0}, {1.5f, -1, 1}, 0.2f},
    {PANEL, 0, {3, 3, 0}, {-1, 0, 2}, -0.2f},
    {PANEL, 0, {0, 1, -3}, {1, 1, 0.5f}, 0.5f},
    {BULB, 0, {-3, -0.5f, 2.5f}, {1.2f, 0.1f, -0.6f}, 0.6f},
    {BULB, 0, {1, 2.5f, 0}, {0.1f, 0.5f, 1.5f}, 0}};

enum {
    UNLIT_NODES = 8
};

static twins *write_garden(test_env *env, bool has_lamps, double far) {
    twins *t = test_array(env, 1, sizeof *t);
    *t = (twins){.meshes = meshes,
                 .mesh_count = LENGTH(meshes),
                 .nodes = garden,
                 .node_count = has_lamps ? LENGTH(garden) : UNLIT_NODES,
                 .far = far};
    write_twins(t);
    return t;
}

/* Loads both files, and removes them with their folder. */
static void load_twins(bool in_place, scene *instanced, scene *flat) {
    *instanced = scene_load("instanced.gltf", in_place);
    *flat = scene_load("flat.gltf", in_place);
    assert_int_equal(remove_folder(NULL), 0);
    assert_true(instanced->needs_instances);
    assert_false(flat->needs_instances);
}

/* ---- Geometry ---- */

/* Returns a placed triangle below the file's root, wound so that its front is counter-clockwise. */
static twin_triangle place(const scene *s, const scene_instance *it, uint32_t triangle,
                           double far) {
    twin_triangle t = {0};
    for (int c = 0; c < 3; c++) {
        double in_file[3];
        scene_place(it, s->corners[triangle][c], t.corners[c]);
        scene_to_file(s, t.corners[c], in_file);
        glm_vec3_copy((vec3){(float)(in_file[0] - far), (float)in_file[1], (float)in_file[2]},
                      t.corners[c]);
    }
    mat4 m;
    memcpy(m, it->placement, sizeof m);
    if (glm_mat4_det(m) < 0) {
        twin_turn_over(&t);
    }
    return t;
}

static bool is_same(twin_triangle a, twin_triangle b) {
    for (int shift = 0; shift < 3; shift++) {
        float distance = 0;
        for (int c = 0; c < 3; c++) {
            distance += glm_vec3_distance(a.corners[c], b.corners[(c + shift) % 3]);
        }
        if (distance < 2e-5f) {
            return true;
        }
    }
    return false;
}

static void each_triangle_is_stored_once_and_placed_as_in_the_file(void **state) {
    assert_int_equal(enter_folder(NULL), 0);
    twins *t = write_garden(*state, true, 67108864);
    scene s;
    scene flat;
    load_twins(true, &s, &flat);
    /* The bubble is stored for each of its two windings. Mesh 0 has the floor. */
    assert_int_equal(s.triangle_count, 2 + 2 + 5 * BALL_TRIANGLES);
    assert_int_equal(s.instance_count, LENGTH(garden));
    for (int i = 0; i < BALL_TRIANGLES; i++) {
        twin_turn_over(&t->flat[2 + 5 * BALL_TRIANGLES + i]); /* the drop */
    }
    int placed = 0;
    for (const scene_instance *it = s.instances; it < s.instances + s.instance_count; it++) {
        placed += (int)(scene_mesh_end(&s, it->mesh) - s.mesh_starts[it->mesh]);
    }
    assert_int_equal(placed, t->flat_count);
    for (int wanted = 0; wanted < t->flat_count; wanted++) {
        int found = 0;
        for (const scene_instance *it = s.instances; it < s.instances + s.instance_count; it++) {
            for (uint32_t i = s.mesh_starts[it->mesh]; i < scene_mesh_end(&s, it->mesh); i++) {
                found += is_same(place(&s, it, i, t->far), t->flat[wanted]);
            }
        }
        assert_int_equal(found, 1);
    }

    const demo_box boxes[] = {scene_bounds(&s), scene_bounds(&flat)};
    for (int axis = 0; axis < 3; axis++) {
        assert_float_equal(boxes[0].min[axis], boxes[1].min[axis], 1e-6f);
        assert_float_equal(boxes[0].max[axis], boxes[1].max[axis], 1e-6f);
    }
    assert_float_equal((float)(areas_total(&s, scene_area) / areas_total(&flat, scene_area)), 1,
                       1e-3f);
    assert_float_equal((float)(areas_total(&s, scene_power) / areas_total(&flat, scene_power)), 1,
                       1e-3f);
    scene_free(&s);
    scene_free(&flat);
}

static void areas_of_a_fine_mesh_are_estimated_closely(void **state) {
    (void)state;
    scene s = scene_empty();
    scene_instance it = scene_still(scene_begin_mesh(&s), 1);
    scene_add_ball(&s, (vec3){0, 0, 0}, 1, scene_add_material(&s, (scene_material){0}));
    it.placement[0][0] = -0.02f;
    it.placement[2][2] = 0.3f;
    it.placement[1][2] = 0.7f;
    scene_add_instance(&s, it);
    const double estimate = areas_total(&s, scene_area);
    double exact = 0;
    for (uint32_t i = 0; i < s.triangle_count; i++) {
        const twin_triangle t = place(&s, &it, i, 0);
        memcpy(s.corners[i], t.corners, sizeof t.corners);
        exact += (double)scene_area(&s, i);
    }
    assert_float_equal((float)(estimate / exact), 1, 0.005f);
    scene_free(&s);
}

static void instanced_walls_make_a_courtyard(void **state) {
    static const twin_node walls[] = {{LENS, 0, {5, 0, 0}, {1, 3, 4}, 0.1f},
                                      {LENS, 0, {-5, 0, 0}, {-1, 3, 4}, 0.1f},
                                      {LENS, 0, {0, 0, 3}, {4, 3, 0.5f}, 0.1f},
                                      {LENS, 0, {0, 0, -3}, {4, 3, 0.5f}, 0.1f},
                                      {FLOOR, 0, {0, -3.5f, 0}, {6, 1, 4}, 0}};
    twins *t = test_array(*state, 1, sizeof *t);
    *t = (twins){.meshes = meshes,
                 .mesh_count = LENGTH(meshes),
                 .nodes = walls,
                 .node_count = LENGTH(walls)};
    assert_int_equal(enter_folder(NULL), 0);
    write_twins(t);
    scene s[2];
    load_twins(true, &s[0], &s[1]);
    viewpoint views[2] = {{{NAN}, {NAN}}, {{NAN}, {NAN}}};
    for (int i = 0; i < 2; i++) {
        viewpoint_complete(&views[i], &s[i]);
        scene_free(&s[i]);
    }
    assert_true(views[0].eye[0] > 1 && views[0].eye[0] < 4);
    for (int axis = 0; axis < 3; axis++) {
        assert_float_equal((float)views[0].eye[axis], (float)views[1].eye[axis], 1e-4f);
    }
}

/* ---- Pictures ---- */

typedef struct shot {
    bool has_lamps, has_sun, moves;
    double far;
    uint32_t samples;
    int block;       /* the side of the squares of pixels that are compared */
    float tolerance; /* of their mean difference, as a share of the mean brightness */
} shot;

/* Returns the pixels as the demo would expose them, and frees the scene. */
static vec4 *render(test_env *env, scene *s, const shot *how) {
    demo_camera camera = {.distance = 2.6f, .pitch = 0.2f, .fov = 0.8f};
    if (how->has_sun) {
        viewpoint view = {{how->far + 1, 3, 9}, {NAN}};
        scene_add_sun(s, (double[]){0.3, 1, 0.5});
        viewpoint_complete(&view, s);
        camera = viewpoint_camera(&view, s);
    }
    if (how->moves) {
        motion_add(s, &camera);
    }
    renderer r = renderer_create(env->gp, s, &(renderer_desc){.photons = 10000, .k = 24});
    scene_free(s);
    renderer_restart(&r, &camera, SIDE, SIDE);
    if (how->moves) {
        renderer_set_time(&r, 0.3f);
    }
    for (uint32_t i = 0; i < how->samples; i++) {
        renderer_add_sample(&r);
    }
    const float *image = test_read(env, (gpuprim_view){.buffer = r.image}, PIXELS, sizeof(vec4));
    const float *gain = test_read(env, (gpuprim_view){.buffer = r.gain}, 1, sizeof *gain);
    vec4 *pixels = test_array(env, PIXELS, sizeof *pixels);
    for (int i = 0; i < 4 * PIXELS; i++) {
        pixels[i / 4][i % 4] = fminf(*gain * image[i] / (float)how->samples, 2);
    }
    renderer_destroy(&r);
    return pixels;
}

static void assert_same_picture(test_env *env, shot how) {
    assert_int_equal(enter_folder(NULL), 0);
    write_garden(env, how.has_lamps, how.far);
    scene instanced;
    scene flat;
    load_twins(how.has_sun, &instanced, &flat);
    assert_int_equal(instanced.has_room, !how.has_lamps && !how.has_sun);
    vec4 *got = render(env, &instanced, &how);
    vec4 *wanted = render(env, &flat, &how);
    vec3 *differences = test_array(env, PIXELS, sizeof *differences);
    float brightness = 0;
    for (int i = 0; i < PIXELS; i++) {
        float *sum = differences[i / SIDE / how.block * SIDE + i % SIDE / how.block];
        glm_vec3_subadd(got[i], wanted[i], sum);
        brightness += glm_vec3_hadd(wanted[i]);
    }
    float difference = 0;
    for (int i = 0; i < 3 * PIXELS; i++) {
        difference += fabsf(differences[i / 3][i % 3]);
    }
    assert_true(brightness > 0.1f * PIXELS);
    assert_float_equal(difference / brightness, 0, how.tolerance);
}

/* With no instanced lamp, both files get the same random paths, so single pixels agree. */
static void the_picture_is_the_same_under_the_sun(void **state) {
    assert_same_picture(
        *state,
        (shot){.has_sun = true, .far = 67108864, .samples = 2, .block = 1, .tolerance = 0.002f});
}

static void the_picture_is_the_same_in_the_room(void **state) {
    assert_same_picture(*state, (shot){.samples = 2, .block = 1, .tolerance = 0.002f});
}

static void the_picture_is_the_same_on_the_turntable(void **state) {
    assert_same_picture(*state,
                        (shot){.moves = true, .samples = 2, .block = 1, .tolerance = 0.002f});
}

static void instanced_lamps_give_the_same_light(void **state) {
    assert_same_picture(*state,
                        (shot){.has_lamps = true, .samples = 48, .block = 16, .tolerance = 0.04f});
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_triangle_is_stored_once_and_placed_as_in_the_file),
        cmocka_unit_test(areas_of_a_fine_mesh_are_estimated_closely),
        cmocka_unit_test(instanced_walls_make_a_courtyard),
        cmocka_unit_test(the_picture_is_the_same_under_the_sun),
        cmocka_unit_test(the_picture_is_the_same_in_the_room),
        cmocka_unit_test(the_picture_is_the_same_on_the_turntable),
        cmocka_unit_test(instanced_lamps_give_the_same_light),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
