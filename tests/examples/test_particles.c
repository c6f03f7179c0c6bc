/* The particle demo's simulation, with nothing drawn. */
#include "check.h"
#include "harness.h"
#include "sand.h"
#include "vector.h"

#include <math.h>
#include <string.h>

enum {
    STEPS_PER_FRAME = 20
};

typedef struct census {
    sand_counters counters;
    grain *grains;
} census;

static demo_mesh copy_mesh(const float (*corners)[3], uint32_t corner_count,
                           const uint32_t (*faces)[3], uint32_t face_count) {
    demo_mesh m = {.positions = demo_array(corner_count, sizeof *corners),
                   .normals = demo_array(corner_count, sizeof *corners),
                   .vertex_count = corner_count,
                   .triangles = demo_array(face_count, sizeof *faces),
                   .triangle_count = face_count,
                   .bounds = demo_bounds(corners[0], corner_count)};
    memcpy(m.positions, corners, corner_count * sizeof *corners);
    memcpy(m.triangles, faces, face_count * sizeof *faces);
    return m;
}

/* A roof: the upper half of a closed octahedron, with faces of no thickness. */
static demo_mesh pyramid(void) {
    static const float corners[5][3] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    static const uint32_t faces[4][3] = {{0, 2, 1}, {0, 3, 2}, {0, 4, 3}, {0, 1, 4}};
    return copy_mesh(corners, 5, faces, 4);
}

/* A closed box, 2 long. */
static demo_mesh block(float height, float half_width) {
    static const uint32_t faces[12][3] = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6},
                                          {0, 1, 5}, {0, 5, 4}, {2, 6, 7}, {2, 7, 3},
                                          {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
    float corners[8][3];
    for (int i = 0; i < 8; i++) {
        corners[i][0] = i & 1 ? 1.0f : -1.0f;
        corners[i][1] = i & 2 ? height : 0.0f;
        corners[i][2] = i & 4 ? half_width : -half_width;
    }
    return copy_mesh((const float(*)[3])corners, 8, faces, 12);
}

/* Must match grain_radius in grain.glsl. */
static float grain_radius(uint32_t n) {
    n = (n ^ n >> 15) * 0x9E3779B1u;
    n = (n ^ n >> 13) * 0x85EBCA6Bu;
    return 0.5f * (1.0f - 0.2f * (float)(n >> 8) / 16777216.0f);
}

/* Checks what holds after every frame. */
static census take_census(test_env *env, const sand *s) {
    const census c = {
        *(sand_counters *)test_read(env, (gpuprim_view){.buffer = s->counters}, 1,
                                    sizeof(sand_counters)),
        test_read(env, (gpuprim_view){.buffer = s->grains[0]}, s->capacity, sizeof(grain))};
    assert_int_equal(c.counters.emitted - c.counters.retired, c.counters.alive);
    assert_in_range(c.counters.alive, 1, s->capacity);
    bool *seen = test_array(env, c.counters.emitted, sizeof *seen);
    for (const grain *g = c.grains; g < c.grains + c.counters.alive; g++) {
        assert_in_range(g->serial, 0, c.counters.emitted - 1);
        assert_false(seen[g->serial]);
        seen[g->serial] = true;
        assert_true(isfinite(length(widen(g->velocity))));
        const float *p = g->position;
        assert_true(hypotf(p[0], p[2]) <= 1.0001f * SAND_CONTAINER_RADIUS * s->dish_radius);
        assert_true(p[1] >= SAND_CONTAINER_BOTTOM * s->dish_radius);
        assert_true(p[1] <= SAND_CONTAINER_TOP * s->dish_radius);
    }
    return c;
}

static void run_for(sand *s, uint32_t steps, bool pouring) {
    for (uint32_t done = 0; done < steps; done += STEPS_PER_FRAME) {
        sand_advance(s, STEPS_PER_FRAME, pouring);
    }
}

typedef struct overlaps {
    float mean, deepest;
    uint32_t count;
} overlaps;

static overlaps measure_overlaps(const census *c) {
    overlaps o = {0};
    for (const grain *a = c->grains; a < c->grains + c->counters.alive; a++) {
        for (const grain *b = c->grains; b < a; b++) {
            const float apart = (float)length(minus(widen(a->position), widen(b->position)));
            const float overlap = grain_radius(a->serial) + grain_radius(b->serial) - apart;
            if (overlap > 0.0f) {
                o.mean += (overlap - o.mean) / (float)++o.count;
                o.deepest = fmaxf(o.deepest, overlap);
            }
        }
    }
    return o;
}

static void a_pile_comes_to_rest(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? SAND_MIN_CAPACITY : 3000;
    const demo_mesh roof = pyramid();
    scene world = scene_create(count, &roof);
    const float roof_height = world.obstacle.bounds.max[1];
    sand s = sand_create(env->gp, &world, count, false);
    scene_free(&world);

    /* Pour for long enough that the first grains make room for the last. */
    while (s.time < sand_steps_to_fill(&s) * 11 / 10) {
        run_for(&s, 5 * STEPS_PER_FRAME, true);
        take_census(env, &s);
    }
    run_for(&s, (uint32_t)(140.0f * s.dish_radius), false);
    const census c = take_census(env, &s);
    const float r = s.dish_radius;
    sand_destroy(&s);

    assert_true(c.counters.emitted > count);
    assert_true(c.counters.alive > count * 3 / 4);
    float fastest = 0.0f;
    float mean_speed = 0.0f;
    float top = 0.0f;
    for (const grain *g = c.grains; g < c.grains + c.counters.alive; g++) {
        const float *p = g->position;
        assert_true(hypotf(p[0], p[2]) < 1.05f * DISH_LIP_RADIUS * r);
        assert_true(p[1] > grain_radius(g->serial) - 0.15f);
        assert_true(fabsf(p[0]) + p[1] + fabsf(p[2]) > roof_height); /* none got under the roof */
        fastest = fmaxf(fastest, (float)length(widen(g->velocity)));
        mean_speed += (float)length(widen(g->velocity)) / (float)c.counters.alive;
        top = fmaxf(top, p[1]);
    }
    const overlaps o = measure_overlaps(&c);
    print_message("speed %g, at most %g; %u overlaps of %g, at most %g\n", (double)mean_speed,
                  (double)fastest, o.count, (double)o.mean, (double)o.deepest);
    /* Speeds are in diameters per step. For scale, grains arrive at 0.15. */
    assert_true(mean_speed < 2e-5f);
    assert_true(fastest < 2e-3f);
    assert_true(o.count > c.counters.alive);
    assert_true(o.mean < 0.03f && o.deepest < 0.15f);
    /* Without friction the pile would lie level, no higher than the lip. */
    assert_true(top > 2.0f * DISH_LIP_HEIGHT * r);
}

static void two_runs_give_the_same_bits(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? 2000 : 100000;
    scene world = scene_create(count, NULL);
    census runs[2];
    for (int run = 0; run < 2; run++) {
        sand s = sand_create(env->gp, &world, count, false);
        /* After the first frame nothing is compiled, allocated or waited for. */
        run_for(&s, STEPS_PER_FRAME, true);
        test_steady_state(env, true);
        run_for(&s, (uint32_t)(20.0f * s.dish_radius), true);
        test_steady_state(env, false);
        runs[run] = take_census(env, &s);
        sand_destroy(&s);
    }
    scene_free(&world);

    uint32_t touching = 0;
    for (uint32_t i = 0; i < runs[0].counters.alive; i++) {
        touching += runs[0].grains[i].contact_count > 0;
    }
    assert_true(touching > runs[0].counters.alive / 20);
    assert_memory_equal(&runs[0].counters, &runs[1].counters, sizeof(sand_counters));
    assert_memory_equal(runs[0].grains, runs[1].grains, runs[0].counters.alive * sizeof(grain));
}

/* ---- Stirring ---- */

static const stirrer_vertex *read_stirrer(test_env *env, const sand *s) {
    return test_read(env, (gpuprim_view){.buffer = s->stirrer.vertices}, s->stirrer.vertex_count,
                     sizeof(stirrer_vertex));
}

/* By the solid angle of the surface (Van Oosterom and Strackee): 4 pi inside and 0 outside. */
static bool is_inside(const demo_mesh *m, const stirrer_vertex *vertices, const float point[3]) {
    double angle = 0;
    for (uint32_t t = 0; t < m->triangle_count; t++) {
        vector to[3];
        for (int i = 0; i < 3; i++) {
            to[i] = unit(minus(widen(vertices[m->triangles[t][i]].position), widen(point)));
        }
        angle += 2 * atan2(dot(to[0], cross(to[1], to[2])),
                           1 + dot(to[0], to[1]) + dot(to[1], to[2]) + dot(to[2], to[0]));
    }
    return fabs(angle) > 2 * M_PI;
}

/* How fast the grains this near the floor's middle go round the axis, in radians a step. */
static double swirl_within(const census *c, double reach) {
    double momentum = 0;
    double inertia = 0;
    for (const grain *g = c->grains; g < c->grains + c->counters.alive; g++) {
        const vector arm = {g->position[0], 0, g->position[2]};
        if (length(widen(g->position)) < reach) {
            momentum += cross(arm, widen(g->velocity)).y;
            inertia += dot(arm, arm);
        }
    }
    return momentum / inertia;
}

/* Pours for a while, and checks the stirrer and the grains on the way. Frees the scene. */
static census stir(test_env *env, scene *world, uint32_t count, uint32_t rounds) {
    sand s = sand_create(env->gp, world, count, true);
    run_for(&s, STEPS_PER_FRAME, true);
    census c = {0};
    for (uint32_t round = 0; round < rounds; round++) {
        test_steady_state(env, true);
        run_for(&s, (uint32_t)(20.0f * s.dish_radius), true);
        test_steady_state(env, false);
        c = take_census(env, &s);
        const stirrer_vertex *vertices = read_stirrer(env, &s);
        for (uint32_t i = 0; i < s.stirrer.vertex_count; i++) {
            assert_true(length(widen(vertices[i].velocity)) <
                        0.1); /* SURFACE_SPEED in dodge.comp */
        }
        for (const grain *g = c.grains; g < c.grains + c.counters.alive; g++) {
            assert_false(is_inside(&world->obstacle, vertices, g->position));
            assert_true(g->position[1] > 0 ||
                        hypotf(g->position[0], g->position[2]) > s.dish_radius);
        }
    }
    sand_destroy(&s);
    scene_free(world);
    return c;
}

static void no_grain_gets_into_a_bending_knot(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? SAND_MIN_CAPACITY : 5000;
    scene world = scene_create(count, NULL);
    const census c = stir(env, &world, count, 3);
    assert_true(c.counters.retired < c.counters.emitted / 10);
}

static void a_paddle_sweeps_the_sand_round(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? SAND_MIN_CAPACITY : 20000;
    const demo_mesh paddle = block(1.0f, 0.15f);
    scene world = scene_create(count, &paddle);
    const float r = world.dish_radius;
    const census c = stir(env, &world, count, 6);
    const double share = swirl_within(&c, 0.55 * r) / (STIRRER_TURN_RATE / r);
    print_message("the sand turns at %.2f of the paddle's rate\n", share);
    assert_true(share > 0.2 && share < 1.2);
}

/* A level top pushes nothing sideways, so only friction with its velocity can carry a grain. */
static void a_grain_rides_on_a_turntable(void **state) {
    test_env *env = *state;
    const demo_mesh table = block(0.01f, 1.0f);
    scene world = scene_create(SAND_MIN_CAPACITY, &table);
    sand s = sand_create(env->gp, &world, SAND_MIN_CAPACITY, true);
    scene_free(&world);
    const grain rider = {.position = {2, 1.5f, 0}, .near_triangle = GPUPRIM_NONE};
    const sand_counters one = {.alive = 1, .emitted = 1};
    assert_ok(env, gpuprim_buffer_upload(
                       env->gp, &(gpuprim_upload_desc){s.grains[0], 0, sizeof rider, &rider}));
    assert_ok(env, gpuprim_buffer_upload(env->gp,
                                         &(gpuprim_upload_desc){s.counters, 0, sizeof one, &one}));
    run_for(&s, 140, false);
    const census c = take_census(env, &s);
    const double share = swirl_within(&c, INFINITY) / (STIRRER_TURN_RATE / s.dish_radius);
    sand_destroy(&s);
    assert_float_equal((float)share, 1.0f, 0.05f);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_pile_comes_to_rest),
                                       cmocka_unit_test(two_runs_give_the_same_bits),
                                       cmocka_unit_test(no_grain_gets_into_a_bending_knot),
                                       cmocka_unit_test(a_paddle_sweeps_the_sand_round),
                                       cmocka_unit_test(a_grain_rides_on_a_turntable)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
