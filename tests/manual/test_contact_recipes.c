/* Runs the sphere cast and the cloth of docs/recipes.md, as they stand on that page. */
#include "manual/recipes.h"
#include "query_fixture.h"

#include <string.h>

/* Whether the brute force finds no triangle within that distance. */
static bool is_clear(const scene *s, const float position[3], float distance) {
    return !scene_check_closest(s, position, distance, &(gpuprim_hit){INFINITY, GPUPRIM_NONE, {0}},
                                NULL);
}

typedef struct move {
    ball sphere;
    float way[4];
} move;

typedef struct touch {
    float point[3], t;
} touch;

/* The sphere is free at many times before the touch, and then rests against the point. */
static void check_touch(const scene *s, const move *m, const touch *got) {
    const int samples = 40;
    const float radius = m->sphere.radius;
    float centre[3];
    assert_true(got->t >= 0 && got->t <= 1);
    for (int i = 0; i <= samples; i++) {
        narrow(add_scaled(widen(m->sphere.centre), (double)got->t * i / samples, widen(m->way)),
               centre);
        assert_true(got->t == 0 || is_clear(s, centre, radius - 1e-5f));
    }
    if (got->t < 1) {
        assert_true(length(minus(widen(centre), widen(got->point))) <= radius * 1.0001 + 1e-5);
        assert_false(is_clear(s, got->point, 1e-5f));
    }
}

static void a_sphere_stops_at_its_first_touch(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 300
    };
    const mesh ring = test_torus(env, 24, 12);
    subject level = {0};
    subject_set_mesh(env, &level, &ring, false);
    move moves[COUNT] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        float target[3];
        points_in_box(&(box){{-2, -2, -2}, {2, 2, 2}}, &env->rng, moves[i].sphere.centre, 1);
        points_in_box(&level.scene.bounds, &env->rng, target, 1);
        narrow(minus(widen(target), widen(moves[i].sphere.centre)), moves[i].way);
        moves[i].sphere.radius = 0.5f * powf(50, -rng_unit(&env->rng));
    }

    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_BVH, "level", .binding = 2};
    const gpuprim_kernel_desc desc = {
        .source = sphere_cast_comp, .modules = &module, .module_count = 1};
    gpuprim_kernel *kernel = NULL;
    gpuprim_bvh_info info;
    assert_ok(env, gpuprim_kernel_create(env->gp, &desc, &kernel));
    assert_ok(env, gpuprim_bvh_get_info(env->gp, level.bvh, &info));
    const gpuprim_view out = test_view(env, NULL, COUNT, sizeof(touch));
    const gpuprim_pass pass = {.kernel = kernel,
                               .bindings = {{.view = test_view(env, moves, COUNT, sizeof *moves)},
                                            {.view = out},
                                            {.view.buffer = info.buffer}},
                               .count.max = COUNT};
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));

    const touch *touches = test_read(env, out, COUNT, sizeof *touches);
    uint32_t stopped = 0;
    for (size_t i = 0; i < COUNT; i++) {
        check_touch(&level.scene, &moves[i], &touches[i]);
        stopped += touches[i].t > 0 && touches[i].t < 1;
    }
    assert_in_range(stopped, COUNT / 2, COUNT - 10);
    gpuprim_kernel_destroy(env->gp, kernel);
    subject_destroy(env, &level);
}

enum {
    ALONG = 60,
    ACROSS = 6,
    VERTICES = ALONG * ACROSS,
    TRIANGLES = 2 * (ALONG - 1) * (ACROSS - 1)
};

typedef struct contact {
    float point[3];
    uint32_t triangle;
} contact;

/* A strip that is rolled up two and a half times, with turns that lie ever farther apart. */
static mesh roll(test_env *env, float looseness) {
    const mesh m = {test_array(env, VERTICES, sizeof(float[3])), VERTICES,
                    test_array(env, TRIANGLES, sizeof(uint32_t[3])), TRIANGLES};
    uint32_t *next = m.indices;
    for (uint32_t v = 0; v < VERTICES; v++) {
        const uint32_t row = v / ACROSS, column = v % ACROSS, ahead = v + ACROSS;
        const float angle = 0.27f * (float)row, radius = 1 + looseness * angle * angle;
        const float p[3] = {radius * cosf(angle), radius * sinf(angle),
                            0.3f * (float)column + 0.01f * angle};
        memcpy(m.positions + 3 * (size_t)v, p, sizeof p);
        if (row + 1 < ALONG && column + 1 < ACROSS) {
            memcpy(next, (uint32_t[]){v, v + 1, ahead, v + 1, ahead + 1, ahead},
                   sizeof(uint32_t[6]));
            next += 6;
        }
    }
    return m;
}

/* The reference takes a vertex's own triangles away, by making the vertex NaN. */
static void check_contact(const mesh *m, size_t vertex, float thickness, const contact *got) {
    float position[3];
    memcpy(position, m->positions + 3 * vertex, sizeof position);
    m->positions[3 * vertex] = NAN;
    scene others = scene_of_mesh(m);
    if (got->triangle == GPUPRIM_NONE) {
        assert_true(is_clear(&others, position, thickness));
    } else {
        const float distance = (float)length(minus(widen(position), widen(got->point)));
        assert_true(distance <= thickness + 1e-6f && is_clear(&others, position, distance - 1e-6f));
        assert_in_range(got->triangle, 0, TRIANGLES - 1);
        scene one = scene_of_mesh(
            &(mesh){m->positions, VERTICES, m->indices + 3 * (size_t)got->triangle, 1});
        assert_false(is_clear(&one, got->point, 1e-5f));
        scene_free(&one);
    }
    scene_free(&others);
    m->positions[3 * vertex] = position[0];
}

static void each_vertex_finds_the_nearest_other_triangle(void **state) {
    test_env *env = *state;
    cloth c = {.vertex_count = VERTICES, .triangle_count = TRIANGLES, .thickness = 0.1f};
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &c.bvh));
    assert_true(create_cloth_kernel(env->gp, &c, cloth_contacts_comp));
    for (int refit = 0; refit < 2; refit++) {
        const mesh m = roll(env, refit ? 0.0012f : 0.0009f);
        float padded[VERTICES][4] = {0};
        for (size_t v = 0; v < VERTICES; v++) {
            memcpy(padded[v], m.positions + 3 * v, sizeof(float[3]));
        }
        const gpuprim_view out = test_view_at(env, NULL, VERTICES, sizeof(contact), 0, 0);
        c.vertices = test_view_at(env, padded, VERTICES, sizeof *padded, 0, 0).buffer;
        c.indices = test_view_at(env, m.indices, TRIANGLES, sizeof(uint32_t[3]), 0, 0).buffer;
        c.out_contacts = out.buffer;
        assert_true(find_self_contacts(env->gp, &c, refit));
        const contact *contacts = test_read(env, out, VERTICES, sizeof *contacts);
        uint32_t found = 0;
        for (size_t v = 0; v < VERTICES; v++) {
            check_contact(&m, v, c.thickness, &contacts[v]);
            found += contacts[v].triangle != GPUPRIM_NONE;
        }
        assert_in_range(found, VERTICES / 5, VERTICES * 9 / 10);
    }
    gpuprim_kernel_destroy(env->gp, c.kernel);
    gpuprim_bvh_destroy(env->gp, c.bvh);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sphere_stops_at_its_first_touch),
        cmocka_unit_test(each_vertex_finds_the_nearest_other_triangle),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
