/* Instances whose transform flattens their mesh, against the flattened triangles in the world. */
#include "query_fixture.h"

enum {
    RAYS = 300
};

static vector moved(const transform *t, vector p) {
    return (vector){dot(widen(t->rows[0]), p) + t->rows[0][3],
                    dot(widen(t->rows[1]), p) + t->rows[1][3],
                    dot(widen(t->rows[2]), p) + t->rows[2][3]};
}

static mesh in_the_world(test_env *env, const mesh *m, const transform *t) {
    const mesh world = test_soup(env, NULL, m->triangle_count);
    for (uint32_t i = 0; i < 3 * m->triangle_count; i++) {
        narrow(moved(t, widen(mesh_corner(m, i / 3, i % 3))), world.positions + 3 * (size_t)i);
    }
    return world;
}

/* Each ray is aimed at the mesh or beside it, and a third of them end before they get there. */
static gpuprim_ray *aim_at(test_env *env, const mesh *world, const transform *t) {
    gpuprim_ray *rays = test_array(env, RAYS, sizeof *rays);
    for (uint32_t i = 0; i < RAYS; i++) {
        float origin[3], target[3];
        points_in_box(&(box){{-9, -9, -9}, {9, 9, 9}}, &env->rng, origin, 1);
        points_in_box(&(box){{-2, -2, -2}, {2, 2, 2}}, &env->rng, target, 1);
        narrow(moved(t, widen(target)), target);
        if (i % 2 == 0) {
            point_on_triangle(world, rng_below(&env->rng, world->triangle_count), &env->rng,
                              target);
        }
        rays[i] = ray_towards(origin, target);
        rays[i].t_max = i % 3 == 0 ? 0.9f : INFINITY;
    }
    return rays;
}

static void check_flattened(test_env *env, const mesh *m, transform t) {
    subject shape = {0}, flat = {0};
    subject_set_mesh(env, &shape, m, false);
    subject_set_instances(env, &flat, &shape, 1, &t, 1, false);
    const mesh world = in_the_world(env, m, &t);
    const gpuprim_ray *rays = aim_at(env, &world, &t);
    const gpuprim_trace_desc desc = {.bvh = flat.bvh,
                                     .rays = test_view(env, rays, RAYS, sizeof *rays),
                                     .count.max = RAYS,
                                     .out_crossings = test_view(env, NULL, RAYS, 4)};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    const uint32_t *crossings = test_read(env, desc.out_crossings, RAYS, 4);
    const gpuprim_hit *hits = tracer_trace(env, (tracer){.bvh = flat.bvh}, rays, RAYS, false);

    uint32_t found = 0;
    for (uint32_t i = 0; i < RAYS; i++) {
        exact_ray ray = exact_ray_of(&rays[i]);
        ray.rounding = 1e-5;
        crossing_range range = {0};
        uint32_t lowest_certain = GPUPRIM_NONE;
        for (uint32_t triangle = world.triangle_count; triangle-- > 0;) {
            const crossing_range one = ray_crosses(&world, &ray, triangle);
            range.least += one.least;
            range.most += one.most;
            lowest_certain = one.least ? triangle : lowest_certain;
        }
        assert_in_range(crossings[i], range.least, range.most);
        assert_true(hits[i].triangle <= lowest_certain);
        const char *wrong = ray_check_point(&world, &ray, &hits[i]);
        if (wrong) {
            fail_msg("ray %u: %s", i, wrong);
        }
        found += hits[i].triangle != GPUPRIM_NONE;
    }
    assert_in_range(found, RAYS / 4, RAYS * 3 / 4);
    subject_destroy(env, &flat);
    subject_destroy(env, &shape);
}

static void a_card_with_no_depth_is_hit(void **state) {
    const float corners[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, -1, 0, 1, 1, 0, -1, 1, 0};
    const mesh card = test_soup(*state, corners, 2);
    const float depths[] = {0, 1e-30f, -1e-20f};
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        check_flattened(*state, &card,
                        (transform){{{2, 0, 0, 1}, {0, 3, 0, 0}, {0, 0, depths[i], 4}}});
    }
}

static void a_solid_is_hit_whichever_axis_is_flattened(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 12, 8);
    for (uint32_t round = 0; round < 6 * env->effort; round++) {
        float scales[3] = {2, -1, 1.5f};
        scales[round % 3] = 0;
        check_flattened(env, &ring, random_transform(&env->rng, scales, (float[]){1, 2, 3}));
    }
}

/* A shadow's matrix is singular only to within rounding. Some floors are almost level. */
static void a_shadow_on_a_sloping_floor_is_hit(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 12, 8);
    for (uint32_t round = 0; round < 20 * env->effort; round++) {
        const double slope = pow(0.1, round % 5);
        float normal[3], light[3];
        narrow(unit((vector){slope * rng_unit(&env->rng), 1, slope * rng_unit(&env->rng)}), normal);
        narrow((vector){rng_unit(&env->rng), 1, rng_unit(&env->rng)}, light);
        const float facing = (float)dot(widen(normal), widen(light));
        transform t = {0};
        for (size_t i = 0; i < 9; i++) {
            t.rows[i / 3][i % 3] =
                (i % 4 == 0 ? 1.0f : 0.0f) - light[i / 3] * normal[i % 3] / facing;
        }
        check_flattened(env, &ring, t);
    }
}

static void a_transform_that_flattens_two_axes_hides_its_instance(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 12, 8);
    transform lines[6];
    for (size_t i = 0; i < 6; i++) {
        float scales[3] = {0};
        scales[i % 3] = i < 5 ? 2 : 0;
        lines[i] = random_transform(&env->rng, scales, (float[]){0, 0, 0});
    }
    subject shape = {0}, hidden = {0};
    subject_set_mesh(env, &shape, &ring, false);
    subject_set_instances(env, &hidden, &shape, 1, lines, 6, false);
    assert_int_equal(check_overlaps(env, &hidden, &(box){{-9, -9, -9}, {9, 9, 9}}, 1).total, 0);
    subject_destroy(env, &hidden);
    subject_destroy(env, &shape);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_with_no_depth_is_hit),
        cmocka_unit_test(a_solid_is_hit_whichever_axis_is_flattened),
        cmocka_unit_test(a_shadow_on_a_sloping_floor_is_hit),
        cmocka_unit_test(a_transform_that_flattens_two_axes_hides_its_instance),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
