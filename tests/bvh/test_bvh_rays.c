/* What a BVH promises rays beyond what a ray tree does: no slack, crossings, and instances. */
#include "query_fixture.h"

static const float square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0};
static const transform identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

static gpuprim_ray ray_along(const float target[3], uint32_t axis, float from) {
    float origin[3] = {target[0], target[1], target[2]};
    origin[axis] = from;
    return ray_towards(origin, target);
}

/* Any slack that grew with the distance would be as wide as the square. */
static void hits_the_exact_triangle_from_afar(void **state) {
    test_env *env = *state;
    const uint32_t count = 600;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const mesh m = test_soup(env, NULL, 2);
        for (uint32_t i = 0; i < 18; i++) {
            m.positions[i / 3 * 3 + (i + axis + 1) % 3] = square[i];
        }
        gpuprim_ray *rays = test_array(env, count, sizeof *rays);
        uint32_t *expected = test_array(env, count, sizeof *expected);
        for (uint32_t i = 0; i < count; i++) {
            /* At random, or just beside the diagonal or an edge. */
            const float beside = i / 6 % 2 ? 1e-5f : -1e-5f;
            const float u = 1.4f * rng_unit(&env->rng) - 0.2f;
            const float v =
                (float[]){1.4f * rng_unit(&env->rng) - 0.2f, u + beside, 1 + beside}[i % 3];
            float target[3] = {0};
            target[(axis + 1) % 3] = u;
            target[(axis + 2) % 3] = v;
            rays[i] = ray_along(target, axis, i % 2 ? 1e6f : -1e6f);
            expected[i] = u < 0 || u > 1 || v < 0 || v > 1 ? GPUPRIM_NONE : v > u;
        }
        subject s = {0};
        subject_set_mesh(env, &s, &m, false);
        const traced t = check_rays(env, &s, rays, count);
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(t.hits[i].triangle, expected[i]);
            assert_int_equal(t.crossings[i], expected[i] != GPUPRIM_NONE);
        }
        subject_destroy(env, &s);
    }
}

/* A board of 4 by 4 squares, wound at random. Rays of many slopes pass exactly through its
 * vertices and the middles of its edges. */
static void crosses_one_triangle_at_what_they_share(void **state) {
    test_env *env = *state;
    const mesh m = test_soup(env, NULL, 32);
    for (uint32_t i = 0; i < 32 * 9; i++) {
        const uint32_t place[3] = {i / 18 % 4, i / 72, 0};
        m.positions[i] = square[i % 18] + (float)place[i % 3];
    }
    for (uint32_t i = 0; i < 32; i++) {
        const uint32_t flip = rng_below(&env->rng, 2);
        m.indices[3 * i + 1] += flip;
        m.indices[3 * i + 2] -= flip;
    }
    const uint32_t count = 81 * 50;
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t at[2] = {i % 9, i / 9 % 9};
        const float runs[5] = {0, 1, -1, 4, -4};
        const float target[3] = {(float)at[0] / 2, (float)at[1] / 2, 0};
        const float origin[3] = {target[0] + runs[i / 81 % 5], target[1] + runs[i / 405 % 5],
                                 i / 2025 ? 2 : -1};
        rays[i] = ray_towards(origin, target);
    }
    subject s = {0};
    subject_set_mesh(env, &s, &m, false);
    const traced t = check_rays(env, &s, rays, count);
    for (uint32_t i = 0; i < count; i++) {
        const bool on_outline = i % 9 % 8 == 0 || i / 9 % 9 % 8 == 0;
        assert_int_not_equal(t.hits[i].triangle, GPUPRIM_NONE);
        assert_in_range(t.crossings[i], !on_outline, 1);
    }
    subject_destroy(env, &s);
}

/* Checks only the parity of the crossings, since the brute-force reference cannot judge such
 * rays. */
static void assert_parity(test_env *env, const subject *s, const gpuprim_ray *rays, uint32_t count,
                          uint32_t parity) {
    const gpuprim_trace_desc desc = {.bvh = s->bvh,
                                     .rays = test_view(env, rays, count, sizeof *rays),
                                     .count.max = count,
                                     .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit)),
                                     .out_instances = test_view(env, NULL, count, 4),
                                     .out_crossings = test_view(env, NULL, count, 4)};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    const uint32_t *crossings = test_read(env, desc.out_crossings, count, sizeof *crossings);
    uint32_t crossed = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (crossings[i] % 2 != parity) {
            fail_msg("ray %u of %u has %u crossings", i, count, crossings[i]);
        }
        crossed += crossings[i] > 0;
    }
    assert_true(crossed > count / 2);
}

static void move(const transform *t, const float point[3], float out[3]) {
    for (int row = 0; row < 3; row++) {
        out[row] = (float)(dot(widen(t->rows[row]), widen(point)) + (double)t->rows[row][3]);
    }
}

/* Aims rays at every corner of the mesh as `t` places it, from inside and from outside. Rays along
 * an axis pass through the corner exactly, and the others within rounding. */
static void check_parities(test_env *env, const subject *s, const mesh *m, const transform *t,
                           const float inside[3]) {
    const uint32_t count = 3 * m->triangle_count;
    const box *all = &s->scene.bounds;
    gpuprim_ray *outward = test_array(env, count, sizeof *outward);
    gpuprim_ray *inward = test_array(env, count, sizeof *inward);
    for (uint32_t i = 0; i < count; i++) {
        float corner[3];
        float origin[3];
        move(t, mesh_corner(m, i / 3, i % 3), corner);
        move(t, inside, origin);
        outward[i] = ray_towards(origin, corner);
        const uint32_t axis = rng_below(&env->rng, 3);
        points_in_box(all, &env->rng, origin, 1);
        origin[axis] = rng_below(&env->rng, 2) ? all->high[axis] + 1 : all->low[axis] - 1;
        inward[i] = i % 2 ? ray_towards(origin, corner) : ray_along(corner, axis, origin[axis]);
    }
    assert_parity(env, s, outward, count, 1);
    assert_parity(env, s, inward, count, 0);
}

static void check_closed_mesh(test_env *env, const mesh *m, const float inside[3]) {
    subject s = {0};
    subject instance = {0};
    subject_set_mesh(env, &s, m, false);
    check_parities(env, &s, m, &identity, inside);
    const transform t = random_transform(&env->rng, (float[]){-2, 0.7f, 1}, (float[]){5, -3, 1});
    subject_set_instances(env, &instance, &s, 1, &t, 1, false);
    check_parities(env, &instance, m, &t, inside);
    subject_destroy(env, &instance);
    subject_destroy(env, &s);
}

static void crossings_of_a_ring_pair_up(void **state) {
    test_env *env = *state;
    for (int far = 0; far < 2; far++) {
        const float shift = far ? 1e4f : 0;
        const mesh m = test_torus(env, 40, 20);
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] += shift;
        }
        check_closed_mesh(env, &m, (float[]){shift + 1, shift, shift});
    }
}

static void crossings_of_spot_pair_up(void **state) {
    test_env *env = *state;
    const mesh m = test_data_mesh(env, "spot.obj");
    check_closed_mesh(env, &m, (float[]){0, 0, 0.2f});
}

/* Both meshes have the same square many times over, but the second has it earlier. The first few
 * instances are elsewhere, and the rest coincide. */
static void check_ties(test_env *env) {
    enum {
        COUNT = 40,
        FIRST = 6
    };
    subject meshes[2] = {0};
    for (uint32_t kind = 0; kind < 2; kind++) {
        const mesh m = test_soup(env, NULL, 60);
        for (uint32_t i = 0; i < 60 * 9; i++) {
            const bool elsewhere = i / 9 < (kind ? 2 : 10);
            m.positions[i] = square[i % 18] + (elsewhere ? 3.0f : 0.0f);
        }
        subject_set_mesh(env, &meshes[kind], &m, false);
    }
    transform transforms[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        transforms[i] = identity;
        transforms[i].rows[0][3] = i < FIRST ? 9 : 0;
    }
    gpuprim_ray rays[64];
    for (uint32_t i = 0; i < 64; i++) {
        float origin[3];
        points_in_box(&(box){{-2, -2, -2}, {2, 2, 2}}, &env->rng, origin, 1);
        origin[2] = i / 2 % 2 ? 1 : -1;
        rays[i] = ray_towards(origin, i % 2 ? (float[]){0.2f, 0.7f, 0} : (float[]){0.7f, 0.2f, 0});
        rays[i].t_max = 1.5f;
    }
    subject s = {0};
    subject_set_instances(env, &s, meshes, 2, transforms, COUNT, false);
    const traced t = check_rays(env, &s, rays, 64);
    for (uint32_t i = 0; i < 64; i++) {
        assert_int_equal(t.instances[i], FIRST);
        assert_int_equal(t.hits[i].triangle, 10 + i % 2);
        assert_int_equal(t.crossings[i], (COUNT - FIRST) / 2 * (25 + 29));
    }
    subject_destroy(env, &s);
    subject_destroy(env, &meshes[0]);
    subject_destroy(env, &meshes[1]);
}

static void ties_go_to_the_lowest_instance_then_triangle(void **state) {
    check_ties(*state);
    test_env slow = test_with_fallbacks(*state);
    check_ties(&slow);
}

static void instances_keep_their_copy_of_a_mesh(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 12, 6);
    const mesh other = test_random_soup(env, 100);
    subject shape = {0};
    subject s = {0};
    subject_set_mesh(env, &shape, &ring, false);
    subject_set_instances(env, &s, &shape, 1, &identity, 1, false);
    const gpuprim_ray *rays = test_rays(env, &ring, 200);
    subject_set_mesh(env, &shape, &other, false);
    subject_destroy(env, &shape);
    const gpuprim_hit *after = tracer_trace(env, (tracer){.bvh = s.bvh}, rays, 200, false);
    scene before = scene_of_mesh(&ring);
    assert_true(test_check_scene_hits(&before, rays, after, NULL, 200, false) >= 100);
    scene_free(&before);
    subject_destroy(env, &s);
}

/* At the ends of this range, a determinant is beyond a float's range. */
static void instances_work_at_any_scale(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 12, 6);
    subject shape = {0};
    subject s = {0};
    subject_set_mesh(env, &shape, &ring, false);
    for (int exponent = -15; exponent <= 15; exponent += 5) {
        const float scale = powf(10, (float)exponent);
        transform transforms[4];
        for (int i = 0; i < 4; i++) {
            transforms[i] = random_transform(&env->rng, (float[]){scale, -2 * scale, scale},
                                             (float[]){(float)i * scale, scale, 0});
        }
        subject_set_instances(env, &s, &shape, 1, transforms, 4, false);
        assert_true(check_every_query(env, &s, 100) > 20);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_the_exact_triangle_from_afar),
        cmocka_unit_test(crosses_one_triangle_at_what_they_share),
        cmocka_unit_test(crossings_of_a_ring_pair_up),
        cmocka_unit_test(crossings_of_spot_pair_up),
        cmocka_unit_test(ties_go_to_the_lowest_instance_then_triangle),
        cmocka_unit_test(instances_keep_their_copy_of_a_mesh),
        cmocka_unit_test(instances_work_at_any_scale),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
