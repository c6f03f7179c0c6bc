/* The particle demo's simulation, with nothing drawn. */
#include "check.h"
#include "harness.h"
#include "sand.h"

#include <math.h>
#include <string.h>

enum {
    STEPS_PER_FRAME = 20
};

typedef struct census {
    sand_counters counters;
    grain *grains;
} census;

/* A roof: the upper half of a closed octahedron, with faces of no thickness. */
static demo_mesh pyramid(void) {
    static const float corners[5][3] = {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    static const uint32_t faces[4][3] = {{0, 2, 1}, {0, 3, 2}, {0, 4, 3}, {0, 1, 4}};
    demo_mesh m = {.positions = demo_array(1, sizeof corners),
                   .vertex_count = 5,
                   .triangles = demo_array(1, sizeof faces),
                   .triangle_count = 4,
                   .bounds = demo_bounds(corners[0], 5)};
    memcpy(m.positions, corners, sizeof corners);
    memcpy(m.triangles, faces, sizeof faces);
    return m;
}

static float length(const float v[3]) {
    return sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/* As grain.glsl. */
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
        assert_true(isfinite(length(g->velocity)));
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
            const float *p = a->position;
            const float *q = b->position;
            const float apart = length((float[]){p[0] - q[0], p[1] - q[1], p[2] - q[2]});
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
    sand s = sand_create(env->gp, &world, count);
    scene_free(&world);

    /* For long enough that the first grains make room for the last. */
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
        fastest = fmaxf(fastest, length(g->velocity));
        mean_speed += length(g->velocity) / (float)c.counters.alive;
        top = fmaxf(top, p[1]);
    }
    const overlaps o = measure_overlaps(&c);
    print_message("speed %g, at most %g; %u overlaps of %g, at most %g\n", (double)mean_speed,
                  (double)fastest, o.count, (double)o.mean, (double)o.deepest);
    /* In diameters. Grains arrive at 0.15 a step. */
    assert_true(mean_speed < 2e-5f);
    assert_true(fastest < 2e-3f);
    assert_true(o.count > c.counters.alive);
    assert_true(o.mean < 0.03f && o.deepest < 0.15f);
    /* Without friction it would lie level, no higher than the lip. */
    assert_true(top > 2.0f * DISH_LIP_HEIGHT * r);
}

static void two_runs_give_the_same_bits(void **state) {
    test_env *env = *state;
    const uint32_t count = env->software ? 2000 : 100000;
    scene world = scene_create(count, NULL);
    census runs[2];
    for (int run = 0; run < 2; run++) {
        sand s = sand_create(env->gp, &world, count);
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

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_pile_comes_to_rest),
                                       cmocka_unit_test(two_runs_give_the_same_bits)};
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
