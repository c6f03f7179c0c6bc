/* Closest points, signed distances and sides through instances. */
#include "query_fixture.h"

#include <string.h>

enum {
    QUERIES = 200
};

/* ---- Transforms ---- */

static vector moved(const transform *t, vector p) {
    return (vector){dot(widen(t->rows[0]), p) + t->rows[0][3],
                    dot(widen(t->rows[1]), p) + t->rows[1][3],
                    dot(widen(t->rows[2]), p) + t->rows[2][3]};
}

static transform scaling(float x, float y, float z) {
    return (transform){{{x, 0, 0, 0}, {0, y, 0, 0}, {0, 0, z, 0}}};
}

static transform cube_at(float x, float side) {
    return (transform){{{side, 0, 0, x}, {0, side, 0, 0}, {0, 0, side, 0}}};
}

static transform then(transform first, transform second) {
    transform both = {0};
    for (size_t i = 0; i < 12; i++) {
        const size_t row = i / 4, column = i % 4;
        double sum = column == 3 ? second.rows[row][3] : 0;
        for (size_t k = 0; k < 3; k++) {
            sum += (double)second.rows[row][k] * first.rows[k][column];
        }
        both.rows[row][column] = (float)sum;
    }
    return both;
}

static transform turn(test_env *env) {
    return random_transform(&env->rng, (float[]){1, 1, 1}, (float[3]){0});
}

static const transform shapings[] = {
    {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
    {{{1, 0, 0, 3}, {0, 2, 0, -1}, {0, 0, 1, 2}}},
    {{{1, 1.5f, 0, 0}, {0, 1, -0.7f, 0}, {0, 0, 1, 0}}},
    {{{-1, 0, 0, 0}, {0, 0.5f, 0, 0}, {0, 0, 3, 0}}},
    {{{1, 30, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}},
    {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1000, 0}}},
    {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 20000, 0}}},
    {{{1, 0, 0, 0}, {0, 0.001f, 0, 0}, {0, 0, 1, 0}}},
    {{{2, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, 3, 0}}},
};

enum {
    FLAT_SHAPING = sizeof shapings / sizeof *shapings - 1,
    TRANSFORMS = 4 * (FLAT_SHAPING + 1)
};

/* Each shaping comes alone, after a turn, before one, and between two. */
static transform transform_number(test_env *env, uint32_t i) {
    const transform t = i & 1 ? then(turn(env), shapings[i / 4]) : shapings[i / 4];
    return i & 2 ? then(t, turn(env)) : t;
}

/* Half lie anywhere in an instance's own box. The others lie near its surface in the world. */
static float *points_around(test_env *env, const subject *s, uint32_t count) {
    float *points = test_array(env, count, sizeof(float[3]));
    for (size_t i = 0; i < count; i++) {
        const uint32_t instance = rng_below(&env->rng, s->placed.count);
        const scene *own = &s->placed.meshes[s->placed.mesh_indices[instance]];
        float p[3], aside[3] = {0};
        points_in_box(&own->bounds, &env->rng, p, 1);
        if (i % 2) {
            scene_point_on(own, rng_below(&env->rng, own->mesh.triangle_count), &env->rng, p);
            points_in_box(&(box){{-2, -2, -2}, {2, 2, 2}}, &env->rng, aside, 1);
        }
        narrow(add_scaled(moved(&s->placed.transforms[instance], widen(p)),
                          pow(1000, -rng_unit(&env->rng)), widen(aside)),
               points + 3 * i);
    }
    return points;
}

static uint32_t count_inside(closest_points found, uint32_t count) {
    uint32_t inside = 0;
    for (size_t i = 0; i < count; i++) {
        inside += found.signed_distances[i] < 0;
    }
    return inside;
}

/* ---- Agreement ---- */

static void check_transforms(test_env *env, const mesh *m, bool thorough, uint32_t queries,
                             bool closed) {
    subject shape = {.thorough = thorough}, s = {0};
    subject_set_mesh(env, &shape, m, false);
    for (uint32_t i = 0; i < TRANSFORMS; i++) {
        const transform t = transform_number(env, i);
        subject_set_instances(env, &s, &shape, 1, &t, 1, false);
        const float *points = points_around(env, &s, queries);
        const uint32_t inside = count_inside(
            check_closest_points(env, &s, points, queries, i % 3 ? 0 : 0.05f), queries);
        assert_true(i / 4 == FLAT_SHAPING ? inside == 0 : inside > 0 || !closed);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

static void a_ring_agrees_under_every_transform(void **state) {
    const mesh ring = test_torus(*state, 24, 12);
    check_transforms(*state, &ring, false, QUERIES, true);
}

static void cut_triangles_agree_under_every_transform(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, 400);
    points_in_box(&(box){{-2, -2, -2}, {3, 3, 3}}, &env->rng, m.positions, 30);
    check_transforms(env, &m, true, QUERIES / 4, false);
}

/* A ray that starts beside a needle and crosses it hits it, unless the needle has no thickness. */
static void rays_hit_an_oblique_needle_where_it_is(void **state) {
    test_env *env = *state;
    const float lengths[] = {1e3f, 2e4f, 1e5f};
    const mesh cube = test_cube(env, 1);
    subject shape = {0}, s = {0};
    subject_set_mesh(env, &shape, &cube, false);
    for (uint32_t round = 0; round < 24; round++) {
        const float length = lengths[round % 3], width = round % 4 ? 1 : 0;
        const transform outer = turn(env);
        const transform t = then(then(turn(env), scaling(width, width, length)), outer);
        subject_set_instances(env, &s, &shape, 1, &t, 1, false);
        gpuprim_ray rays[QUERIES];
        uint32_t hits[QUERIES];
        for (uint32_t i = 0; i < QUERIES; i++) {
            const double aside = i % 2 ? 0.25 : 1,
                         along = 0.6 * length * (rng_unit(&env->rng) - 0.5);
            rays[i] = (gpuprim_ray){.t_max = INFINITY};
            narrow(moved(&outer, (vector){-5, aside, along}), rays[i].origin);
            narrow(moved(&outer, (vector){1, 0, 0}), rays[i].direction);
            hits[i] = i % 2 && width > 0;
        }
        const gpuprim_trace_desc desc = {.bvh = s.bvh,
                                         .rays = test_view(env, rays, QUERIES, sizeof *rays),
                                         .count.max = QUERIES,
                                         .out_flags = test_view(env, NULL, QUERIES, 4)};
        assert_ok(env, gpuprim_trace(env->gp, &desc));
        assert_view_equal(env, desc.out_flags, hits, QUERIES, 4);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

static void real_meshes_agree_under_every_transform(void **state) {
    test_env *env = *state;
    const char *files[] = {"CornellBox-Original.obj", "platonic_shelf_big_endian.ply", "spot.obj",
                           "stanford-bunny.obj"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        mesh m = test_data_mesh(env, files[i]);
        /* To a size of about 1, which the points' distances suit. */
        for (size_t k = 0; i == 3 && k < 3 * (size_t)m.vertex_count; k++) {
            m.positions[k] *= 8;
        }
        check_transforms(env, &m, false, QUERIES / 8 * env->effort, false);
        test_release(env);
    }
}

/* This reference casts its ray in the world, and so shares nothing with the library's way. */
static void sides_are_those_of_the_flattened_mesh(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 24, 12);
    const mesh world = test_torus(env, 24, 12);
    subject shape = {0}, s = {0};
    subject_set_mesh(env, &shape, &ring, false);
    for (uint32_t i = 0; i < 16; i++) {
        const transform t = transform_number(env, i);
        for (size_t v = 0; v < ring.vertex_count; v++) {
            narrow(moved(&t, widen(ring.positions + 3 * v)), world.positions + 3 * v);
        }
        scene flattened = scene_of_mesh(&world);
        subject_set_instances(env, &s, &shape, 1, &t, 1, false);
        const float *points = points_around(env, &s, QUERIES);
        const closest_points found = check_closest_points(env, &s, points, QUERIES, 0);
        for (size_t k = 0; k < QUERIES; k++) {
            const scene_side wrong = found.signed_distances[k] < 0 ? SCENE_OUTSIDE : SCENE_INSIDE;
            assert_true(found.hits[k].t < 1e-5f ||
                        scene_side_of(&flattened, points + 3 * k, (float[]){3, 5, 8}) != wrong);
        }
        scene_free(&flattened);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* ---- Cubes, whose answers are known ---- */

typedef struct known {
    float x, signed_distance;
    uint32_t instance;
} known;

static void check_known(test_env *env, const subject *s, const known *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const closest_points found =
            check_closest_points(env, s, (float[]){cases[i].x, 0.125f, 0.25f}, 1, 0);
        assert_true(found.signed_distances[0] == cases[i].signed_distance);
        assert_int_equal(found.instances[0], cases[i].instance);
    }
}

/* As one mesh, the mirrored cube would be a hollow in the large one, and by parity both would. */
static void an_instance_inside_another_is_no_hollow(void **state) {
    test_env *env = *state;
    const mesh cube = test_cube(env, 2);
    const transform nested[] = {cube_at(0, 16), cube_at(-4, 2), cube_at(4, -2)};
    subject shape = {0}, s = {.placed.masks = (uint32_t[]){1, 2, 4}};
    subject_set_mesh(env, &shape, &cube, false);
    subject_set_instances(env, &s, &shape, 1, nested, 3, false);
    check_known(env, &s,
                (known[]){{-4.5f, -0.5f, 1}, {4.5f, -0.5f, 2}, {1, -2, 2}, {7, -1, 0}, {9, 1, 0}},
                5);
    s.placed.query_mask = 6;
    check_known(env, &s, (known[]){{-4.5f, -0.5f, 1}, {4.5f, -0.5f, 2}, {1, 2, 2}, {9, 4, 2}}, 4);
    s.placed.query_mask = 8;
    check_known(env, &s, &(known){4, INFINITY, GPUPRIM_NONE}, 1);
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* Cubes at 4 and -4 take turns, and every face comes twice. The query is midway. */
static void the_lowest_instance_wins_and_then_the_lowest_triangle(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 24
    };
    const mesh cube = test_cube(env, 1), doubled = test_soup(env, NULL, 24);
    memcpy(doubled.positions, cube.positions, 12 * sizeof(float[9]));
    memcpy(doubled.positions + 12 * 9, cube.positions, 12 * sizeof(float[9]));
    transform transforms[COUNT];
    uint32_t masks[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        transforms[i] = cube_at(i % 2 ? 4 : -4, i % 3 ? 2 : -2);
        masks[i] = 1u << i;
    }
    subject shape = {0}, s = {.placed.masks = masks};
    subject_set_mesh(env, &shape, &doubled, false);
    subject_set_instances(env, &s, &shape, 1, transforms, COUNT, false);
    for (uint32_t lowest = 0; lowest < COUNT; lowest++) {
        s.placed.query_mask = UINT32_MAX << lowest;
        const closest_points found = check_closest_points(env, &s, (float[3]){0}, 1, 3);
        assert_true(found.hits->t == 3);
        assert_int_equal(*found.instances, lowest);
        assert_int_equal(found.hits->triangle, (lowest % 2 == 0) == (lowest % 3 != 0) ? 0 : 6);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* A cube's faces lie in its boxes' sides, so from far away only rounding tells their distances
 * apart. */
static void rounding_hides_no_equally_near_instance(void **state) {
    test_env *env = *state;
    enum {
        COPIES = 9
    };
    const mesh cube = test_cube(env, 3);
    subject shape = {0}, s = {0};
    subject_set_mesh(env, &shape, &cube, false);
    for (uint32_t i = 0; i < 16; i++) {
        transform copies[COPIES];
        const transform t = then(cube_at(0.3f, 0.7f), transform_number(env, i));
        /* The refit leaves the copies in a random order in the tree. */
        for (int refit = 0; refit < 2; refit++) {
            for (size_t k = 0; k < COPIES; k++) {
                copies[k] = refit ? t : cube_at(100 * rng_unit(&env->rng), 1);
            }
            subject_set_instances(env, &s, &shape, 1, copies, COPIES, refit);
        }
        float *points = points_around(env, &s, QUERIES);
        for (size_t k = 0; k < QUERIES; k++) {
            points[3 * k + k % 3] += powf(1e5f, rng_unit(&env->rng));
        }
        const closest_points found = check_closest_points(env, &s, points, QUERIES, 0);
        assert_memory_equal(found.instances, (uint32_t[QUERIES]){0}, QUERIES * sizeof(uint32_t));
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* ---- Crowds ---- */

typedef struct crowd {
    subject shapes[2], all;
    transform *transforms;
    uint32_t *masks;
} crowd;

/* Overlapping rings and cubes under the milder transforms. Some are flat, and some hidden. */
static crowd *crowd_build(test_env *env, uint32_t count) {
    crowd *c = test_array(env, 1, sizeof *c);
    const mesh ring = test_torus(env, 16, 8), cube = test_cube(env, 2);
    subject_set_mesh(env, &c->shapes[0], &ring, false);
    subject_set_mesh(env, &c->shapes[1], &cube, false);
    c->transforms = test_array(env, count, sizeof *c->transforms);
    c->masks = test_array(env, count, sizeof *c->masks);
    for (uint32_t i = 0; i < count; i++) {
        c->transforms[i] =
            transform_number(env, rng_below(&env->rng, 4) + 4 * (i % 5 < 4 ? i % 5 : FLAT_SHAPING));
        for (size_t axis = 0; axis < 3; axis++) {
            c->transforms[i].rows[axis][3] = 2 * cbrtf((float)count) * rng_unit(&env->rng);
        }
        c->masks[i] = rng_u32(&env->rng) & 0x80000003u;
    }
    c->all.placed.masks = c->masks;
    subject_set_instances(env, &c->all, c->shapes, 2, c->transforms, count, false);
    return c;
}

static void crowd_destroy(test_env *env, crowd *c) {
    subject_destroy(env, &c->all);
    subject_destroy(env, &c->shapes[0]);
    subject_destroy(env, &c->shapes[1]);
}

static void masks_choose_instances_and_follow_a_refit(void **state) {
    test_env *env = *state;
    const uint32_t count = 300, query_masks[] = {0, 1, 0x80000002u, 4};
    crowd *c = crowd_build(env, count);
    const float *points = points_around(env, &c->all, QUERIES);
    for (size_t round = 0; round < 8; round++) {
        if (round == 4) {
            for (size_t i = 0; i < count; i++) {
                c->masks[i] ^= 0x80000003u;
            }
            subject_set_instances(env, &c->all, c->shapes, 2, c->transforms, count, true);
        }
        c->all.placed.query_mask = query_masks[round % 4];
        const closest_points found = check_closest_points(env, &c->all, points, QUERIES, 0);
        assert_int_equal(count_inside(found, QUERIES) > 0, round % 4 != 3);
    }
    c->shapes[0].placed.query_mask = 4;
    assert_int_not_equal(check_closest(env, c->shapes, points, 1, 0)->triangle, GPUPRIM_NONE);
    crowd_destroy(env, c);
}

static void a_small_stack_gives_the_same_answers(void **state) {
    test_env envs[2] = {*(test_env *)*state, test_with_fallbacks(*state)};
    closest_points found[2];
    for (size_t i = 0; i < 2; i++) {
        crowd *c = crowd_build(&envs[i], 300);
        c->all.placed.query_mask = 3;
        found[i] = check_closest_points(&envs[i], &c->all,
                                        points_around(&envs[i], &c->all, QUERIES), QUERIES, 0);
        crowd_destroy(&envs[i], c);
    }
    assert_memory_equal(found[0].hits, found[1].hits, QUERIES * sizeof(gpuprim_hit));
    assert_memory_equal(found[0].instances, found[1].instances, QUERIES * sizeof(uint32_t));
    a_ring_agrees_under_every_transform(&(void *){&envs[1]});
}

static void senseless_queries_miss(void **state) {
    test_env *env = *state;
    crowd *c = crowd_build(env, 10);
    const float points[] = {NAN,       1, 1, 1,     INFINITY, 1,     1, 1,
                            -INFINITY, 1, 1, 3e19f, -3e38f,   3e38f, 0};
    const closest_points found = check_closest_points(env, &c->all, points, 5, 0);
    for (size_t i = 0; i < 5; i++) {
        assert_true(found.instances[i] == GPUPRIM_NONE && found.signed_distances[i] == INFINITY);
    }
    crowd_destroy(env, c);
}

/* A huge mesh is made small, a tiny one large, and one that lies far from its origin is brought
 * back. */
static void a_meshs_own_units_do_not_matter(void **state) {
    test_env *env = *state;
    const float sizes[] = {1e15f, 1e-15f, 1}, offsets[] = {0, 0, 1000};
    subject shape = {0}, s = {0};
    for (size_t i = 0; i < 3; i++) {
        const mesh ring = test_torus(env, 24, 12);
        for (size_t k = 0; k < 3 * (size_t)ring.vertex_count; k++) {
            ring.positions[k] = ring.positions[k] * sizes[i] + (k % 3 == 0 ? offsets[i] : 0);
        }
        const transform t =
            then(then(cube_at(-offsets[i], 1 / sizes[i]), scaling(1, -2, 3)), turn(env));
        subject_set_mesh(env, &shape, &ring, false);
        subject_set_instances(env, &s, &shape, 1, &t, 1, false);
        assert_true(
            count_inside(check_closest_points(env, &s, points_around(env, &s, QUERIES), QUERIES, 0),
                         QUERIES) > 0);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* ---- Work ---- */

/* Whether every query keeps to the budget. */
static bool keeps_to(test_env *env, const subject *s, const float *points, uint32_t budget) {
    const gpuprim_query_closest_desc desc = {
        .bvh = s->bvh,
        .queries = test_view(env, points, QUERIES, sizeof(float[3])),
        .count.max = QUERIES,
        .work_budget = budget,
        .mask = s->placed.query_mask,
        .out_instances = test_view(env, NULL, QUERIES, sizeof(uint32_t))};
    assert_ok(env, gpuprim_query_closest(env->gp, &desc));
    const uint32_t faults = test_take_faults(env);
    assert_int_equal(faults & ~(uint32_t)GPUPRIM_FAULT_WORK_BUDGET, 0);
    return faults == 0;
}

static void no_transform_makes_a_query_search_much_of_its_mesh(void **state) {
    test_env *env = *state;
    const mesh ring = test_torus(env, 200, 100);
    subject shape = {0}, s = {0};
    subject_set_mesh(env, &shape, &ring, false);
    for (uint32_t i = 0; i < TRANSFORMS; i++) {
        const transform t = transform_number(env, i);
        subject_set_instances(env, &s, &shape, 1, &t, 1, false);
        const float *points = points_around(env, &s, QUERIES);
        assert_true(keeps_to(env, &s, points, ring.triangle_count / 20));
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

/* A query that is cut short may miss the nearest point, but what it gives is a point of its
 * instance. */
static void a_budget_ends_a_query_at_any_step(void **state) {
    test_env *env = *state;
    const uint32_t count = 8;
    crowd *c = crowd_build(env, 30);
    const float *points = points_around(env, &c->all, count);
    gpuprim_query_closest_desc desc = {.bvh = c->all.bvh,
                                       .queries = test_view(env, points, count, sizeof(float[3])),
                                       .count.max = count,
                                       .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit)),
                                       .out_instances =
                                           test_view(env, NULL, count, sizeof(uint32_t))};
    for (bool cut = true; cut;) {
        assert_in_range(++desc.work_budget, 1, 2000);
        assert_ok(env, gpuprim_query_closest(env->gp, &desc));
        cut = test_take_faults(env) == GPUPRIM_FAULT_WORK_BUDGET;
        const gpuprim_hit *hits = test_read(env, desc.out_hits, count, sizeof *hits);
        const uint32_t *instances = test_read(env, desc.out_instances, count, sizeof *instances);
        for (size_t i = 0; i < count; i++) {
            const char *wrong = placed_check_closest(&c->all.placed, points + 3 * i, 1e19f,
                                                     &hits[i], instances[i], NULL);
            assert_true(!wrong ||
                        (cut && (strstr(wrong, "is nearer") || strstr(wrong, "in reach"))));
        }
    }
    assert_true(desc.work_budget > 10);
    crowd_destroy(env, c);
}

static void hidden_instances_cost_little_work(void **state) {
    test_env *env = *state;
    const uint32_t count = 3000;
    crowd *c = crowd_build(env, count);
    c->masks[1001] = c->all.placed.query_mask = 16;
    subject_set_instances(env, &c->all, c->shapes, 2, c->transforms, count, true);
    const float *points = points_around(env, &c->all, QUERIES);
    assert_int_equal(*check_closest_points(env, &c->all, points, 20, 0).instances, 1001);
    assert_true(keeps_to(env, &c->all, points, 150));
    c->all.placed.query_mask = 32;
    assert_true(keeps_to(env, &c->all, points, 1));
    crowd_destroy(env, c);
}

/* The BVH holds triangles when its build of instances is prepared, so either may be queried. */
static void prepare_mode_foresees_both_kinds(void **state) {
    test_env fresh = *(test_env *)*state, *env = &fresh;
    env->gp = test_context(env, &env->desc);
    const mesh cube = test_cube(env, 1);
    const transform t = cube_at(0, 4);
    subject shape = {0}, s = {0};
    subject_set_mesh(env, &shape, &cube, false);
    subject_set_mesh(env, &s, &cube, false);
    const gpuprim_bvh_build_desc build = {.bvh = s.bvh,
                                          .meshes = (const gpuprim_bvh *[]){shape.bvh},
                                          .mesh_count = 1,
                                          .transforms = test_view(env, &t, 1, sizeof t),
                                          .count.max = 1};
    const gpuprim_query_closest_desc desc = {
        .bvh = s.bvh,
        .queries = test_view(env, (float[]){1.5f, 0, 0}, 1, sizeof(float[3])),
        .count.max = 1,
        .out_signed_distances = test_view(env, NULL, 1, sizeof(float))};
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    assert_ok(env, gpuprim_bvh_build(env->gp, &build));
    assert_ok(env, gpuprim_query_closest(env->gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    for (int instanced = 0; instanced < 2; instanced++) {
        if (instanced) {
            assert_ok(env, gpuprim_bvh_build(env->gp, &build));
        }
        test_steady_state(env, true);
        assert_ok(env, gpuprim_query_closest(env->gp, &desc));
        test_steady_state(env, false);
        assert_view_equal(env, desc.out_signed_distances, &(float){instanced ? -0.5f : 1}, 1, 4);
    }
    subject_destroy(env, &s);
    subject_destroy(env, &shape);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_agrees_under_every_transform),
        cmocka_unit_test(cut_triangles_agree_under_every_transform),
        cmocka_unit_test(rays_hit_an_oblique_needle_where_it_is),
        cmocka_unit_test(real_meshes_agree_under_every_transform),
        cmocka_unit_test(sides_are_those_of_the_flattened_mesh),
        cmocka_unit_test(an_instance_inside_another_is_no_hollow),
        cmocka_unit_test(the_lowest_instance_wins_and_then_the_lowest_triangle),
        cmocka_unit_test(rounding_hides_no_equally_near_instance),
        cmocka_unit_test(masks_choose_instances_and_follow_a_refit),
        cmocka_unit_test(a_small_stack_gives_the_same_answers),
        cmocka_unit_test(senseless_queries_miss),
        cmocka_unit_test(a_meshs_own_units_do_not_matter),
        cmocka_unit_test(no_transform_makes_a_query_search_much_of_its_mesh),
        cmocka_unit_test(a_budget_ends_a_query_at_any_step),
        cmocka_unit_test(hidden_instances_cost_little_work),
        cmocka_unit_test(prepare_mode_foresees_both_kinds),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
