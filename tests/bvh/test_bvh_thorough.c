/* Thorough builds: their trees are valid, and give the answers of a default build. */
#include "bvh_comparison.h"
#include "bvh_models.h"

#include "shaders/modules/bvh/layout.h"

#include <string.h>

enum {
    QUERIES = 128,
    PIECE_LEVELS = 32
};

/* ---- Scenes, as soups ---- */

static mesh soup_of(test_env *env, mesh m) {
    const mesh soup = test_soup(env, model_of_mesh(env, &m).floats, m.triangle_count);
    mesh_free(&m);
    return soup;
}

static mesh pipe_of(test_env *env, uint32_t triangles) {
    return soup_of(env, mesh_pipe(triangles / 2, (float[]){1, 1, 1}, 0.05f));
}

/* Two triangles of the ring make way for the floor. */
static mesh ring_on_a_floor(test_env *env) {
    const float floor[18] = {-9, -9, -0.3f, 9, -9, -0.3f, 9,  9, -0.3f,
                             -9, -9, -0.3f, 9, 9,  -0.3f, -9, 9, -0.3f};
    const mesh m = soup_of(env, mesh_torus(40, 20));
    memcpy(m.positions, floor, sizeof floor);
    return m;
}

/* One triangle in 40 crosses the unit cube. Half of those are slivers. */
static mesh beams_in_a_soup(test_env *env, uint32_t count) {
    const mesh m = test_random_soup(env, count);
    for (size_t i = 0; i < count; i += 40) {
        float *corners = m.positions + 9 * i;
        for (size_t axis = 0; axis < 3; axis++) {
            const float start = (float)rng_below(&env->rng, 2);
            corners[axis] = start + 0.2f * rng_unit(&env->rng);
            corners[3 + axis] = 1 - start + 0.2f * rng_unit(&env->rng);
            corners[6 + axis] = corners[3 + axis] + (i % 80 ? 0.3f : 1e-3f) * rng_unit(&env->rng);
        }
    }
    return m;
}

/* ---- Queries at the borders between pieces ---- */

static const uint32_t *levels_of(test_env *env, const subject *s) {
    const bvh_model model = {.bvh = s->bvh};
    gpuprim_bvh_info info;
    const uint32_t *words = model_download(env, &model, &info);
    uint32_t *levels = test_array(env, s->items.count, sizeof *levels);
    for (size_t i = 0; i < s->items.count; i++) {
        levels[i] =
            words[4 * (GP_BVH_HEADER_ROWS + GP_BVH_ITEM_ROWS(GP_BVH_TRIANGLES) * i + 2) + 3];
    }
    return levels;
}

/* A triangle that can be found, and is cut if any of a few tries is. */
static uint32_t pick_triangle(test_env *env, const subject *s, const uint32_t *levels) {
    uint32_t picked = GPUPRIM_NONE;
    for (int tries = 0; picked == GPUPRIM_NONE || (levels[picked] == 0 && tries < 5000); tries++) {
        const uint32_t next = rng_below(&env->rng, s->items.count);
        picked = box_is_empty(&s->items.inner[next]) ? picked : next;
    }
    return picked;
}

/* Gives the two ends of a random border, or of an edge if the triangle is whole. */
static void pick_border(test_env *env, const mesh *m, uint32_t triangle, uint32_t word,
                        vector ends[2]) {
    const uint32_t levels[3] = {word & 1023, word >> 10 & 1023, word >> 20 & 1023};
    const uint32_t border = levels[rng_below(&env->rng, 3)] * rng_below(&env->rng, 64) / 63 /
                            PIECE_LEVELS * PIECE_LEVELS;
    const uint32_t first = rng_below(&env->rng, 3);
    ends[0] = widen(mesh_corner(m, triangle, first));
    ends[1] = widen(mesh_corner(m, triangle, (first + 1) % 3));
    for (uint32_t edge = 0, found = 0; edge < 3; edge++) {
        const uint32_t a = (first + edge) % 3, b = (a + 1) % 3;
        if ((levels[a] < border) != (levels[b] < border)) {
            const vector from = widen(mesh_corner(m, triangle, a));
            const double share = ((double)border - levels[a]) / ((double)levels[b] - levels[a]);
            ends[found++] =
                add_scaled(from, share, minus(widen(mesh_corner(m, triangle, b)), from));
        }
    }
}

/* The targets are, in turn: within a border, where a border meets an edge, and a vertex. Every
 * other ray runs along an axis. */
static query_set queries_at_borders(test_env *env, const subject *s) {
    const uint32_t *levels = levels_of(env, s);
    const query_set q = subject_queries(env, s, QUERIES);
    for (size_t i = 0; i < QUERIES; i++) {
        const uint32_t triangle = pick_triangle(env, s, levels);
        vector ends[2];
        pick_border(env, &s->scene.mesh, triangle, levels[triangle], ends);
        float *target = q.points + 3 * i, origin[3];
        memcpy(origin, target, sizeof origin);
        narrow(add_scaled(ends[0], i % 3 == 0 ? rng_unit(&env->rng) : 0, minus(ends[1], ends[0])),
               target);
        if (i % 3 == 2) {
            memcpy(target, mesh_corner(&s->scene.mesh, triangle, rng_below(&env->rng, 3)),
                   sizeof origin);
        }
        for (size_t axis = 0; axis < 3; axis++) {
            origin[axis] = i % 2 && axis != i / 6 % 3 ? target[axis] : origin[axis];
            q.boxes[i].low[axis] = q.boxes[i].high[axis] = target[axis];
        }
        q.rays[i] = ray_towards(origin, target);
    }
    return q;
}

/* ---- A thorough BVH beside a default one ---- */

typedef struct twins {
    subject plain, thorough;
} twins;

static twins no_twins(void) {
    return (twins){.thorough.thorough = true};
}

static bvh_report twins_set_mesh(test_env *env, twins *t, const mesh *m, bool refit) {
    subject_set_mesh(env, &t->plain, m, false);
    subject_set_mesh(env, &t->thorough, m, refit);
    return subject_validate(env, &t->thorough);
}

static void twins_compare_queries(test_env *env, const twins *t) {
    assert_same_answers(env, &t->plain, &t->thorough, subject_queries(env, &t->plain, QUERIES));
    if (t->plain.scene.runs && !box_is_empty(&t->plain.scene.bounds)) {
        assert_same_answers(env, &t->plain, &t->thorough, queries_at_borders(env, &t->thorough));
    }
}

static void twins_compare(test_env *env, const twins *t) {
    twins_compare_queries(env, t);
    if (t->plain.items.count <= 2000) {
        assert_same_pairs(env, &t->plain, &t->thorough);
    }
}

static void twins_destroy(test_env *env, twins *t) {
    subject_destroy(env, &t->plain);
    subject_destroy(env, &t->thorough);
}

/* `share` is the most that the thorough tree may cost, as a share of the default tree's cost. */
static void check_mesh(test_env *env, mesh m, double share) {
    twins t = no_twins();
    const double cost = twins_set_mesh(env, &t, &m, false).cost;
    const double limit = share * subject_validate(env, &t.plain).cost;
    if (!(cost <= limit)) {
        fail_msg("the cost is %.1f, and should be at most %.1f", cost, limit);
    }
    twins_compare(env, &t);
    twins_destroy(env, &t);
}

/* ---- Answers ---- */

static void a_pipe_of_long_triangles_agrees(void **state) {
    check_mesh(*state, pipe_of(*state, 400), 0.15);
    check_mesh(*state, pipe_of(*state, 10000), 0.05);
}

static void a_pipe_among_small_triangles_agrees(void **state) {
    test_env *env = *state;
    const mesh m = test_random_soup(env, 2000), pipe = pipe_of(env, 100);
    memcpy(m.positions, pipe.positions, pipe.triangle_count * sizeof(float[9]));
    check_mesh(env, m, 0.5);
}

static void a_floor_under_a_fine_mesh_agrees(void **state) {
    check_mesh(*state, ring_on_a_floor(*state), 1.05);
}

static void hair_agrees(void **state) {
    test_env *env = *state;
    check_mesh(env, soup_of(env, mesh_hair(30, &env->rng)), 1);
}

static void beams_among_small_triangles_agree(void **state) {
    check_mesh(*state, beams_in_a_soup(*state, 1500), 0.75);
}

static void the_stackless_route_agrees(void **state) {
    test_env slow = test_with_fallbacks(*state);
    check_mesh(&slow, beams_in_a_soup(&slow, 500), 0.9);
}

static void a_few_triangles_agree(void **state) {
    test_env *env = *state;
    for (uint32_t count = 0; count < 4; count++) {
        check_mesh(env, soup_of(env, mesh_strands(count, 0.3f, &env->rng)), 1.5);
    }
}

static void a_gpu_count_agrees(void **state) {
    test_env *env = *state;
    const uint32_t max = 1000, counts[] = {0, 1, 2, 20, 300};
    mesh m = beams_in_a_soup(env, max);
    twins t = no_twins();
    gpuprim_bvh_build_desc desc = test_mesh_build_desc(env, NULL, &m);
    desc.thorough = true;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        m.triangle_count = counts[i];
        twins_set_mesh(env, &t, &m, false);
        desc.bvh = t.thorough.bvh;
        desc.count = test_gpu_count(env, counts[i], max);
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_true(subject_validate(env, &t.thorough).pieces >= counts[i] / 20);
        twins_compare_queries(env, &t);
    }
    twins_destroy(env, &t);
}

static void boxes_agree(void **state) {
    test_env *env = *state;
    const uint32_t count = 1500;
    box *boxes = test_array(env, count, sizeof *boxes);
    twins t = no_twins();
    for (int refit = 0; refit < 2; refit++) {
        random_cubes(&env->rng, boxes, count);
        subject_set_boxes(env, &t.plain, boxes, count, false);
        subject_set_boxes(env, &t.thorough, boxes, count, refit);
        subject_validate(env, &t.thorough);
        twins_compare(env, &t);
    }
    twins_destroy(env, &t);
}

/* The tree of instances is thorough in the second round. */
static void instances_of_thorough_meshes_agree(void **state) {
    test_env *env = *state;
    const mesh shapes[2] = {beams_in_a_soup(env, 100), beams_in_a_soup(env, 300)};
    subject plain[2] = {0}, thorough[2] = {{.thorough = true}, {.thorough = true}};
    for (size_t i = 0; i < 2; i++) {
        subject_set_mesh(env, &plain[i], &shapes[i], false);
        subject_set_mesh(env, &thorough[i], &shapes[i], false);
        assert_true(subject_validate(env, &thorough[i]).pieces > 0);
    }
    transform transforms[60];
    for (size_t i = 0; i < 60; i++) {
        float place[3];
        points_in_box(&(box){{0, 0, 0}, {4, 4, 4}}, &env->rng, place, 1);
        transforms[i] = random_transform(&env->rng, (float[]){i % 3 ? 1 : -1, 0.5f, 2}, place);
    }
    twins t = {0};
    subject_set_instances(env, &t.plain, plain, 2, transforms, 60, false);
    for (int round = 0; round < 2; round++) {
        t.thorough.thorough = round;
        subject_set_instances(env, &t.thorough, thorough, 2, transforms, 60, false);
        twins_compare(env, &t);
    }
    twins_destroy(env, &t);
    for (size_t i = 0; i < 2; i++) {
        subject_destroy(env, &plain[i]);
        subject_destroy(env, &thorough[i]);
    }
}

/* ---- Refits ---- */

/* The flag differs from the build's in every other refit. */
static void a_refit_keeps_the_pieces_wherever_the_corners_go(void **state) {
    test_env *env = *state;
    const uint32_t count = 600;
    const mesh built = beams_in_a_soup(env, count);
    mesh twisted = test_soup(env, built.positions, count);
    mesh far = test_random_soup(env, count), broken = test_soup(env, built.positions, count);
    mesh_twist(&twisted);
    for (size_t i = 0; i < 9 * (size_t)count; i++) {
        far.positions[i] = 1000 * far.positions[i] - 5000;
        broken.positions[i] = i % 27 == 4 ? NAN : broken.positions[i];
    }
    const mesh poses[] = {twisted, far, broken, built};
    twins t = no_twins();
    const bvh_report first = twins_set_mesh(env, &t, &built, false);
    assert_true(first.pieces > 0);
    for (size_t i = 0; i < sizeof poses / sizeof *poses; i++) {
        t.thorough.thorough = i % 2;
        const bvh_report next = twins_set_mesh(env, &t, &poses[i], true);
        assert_int_equal(next.shape, first.shape);
        assert_int_equal(next.digest == first.digest, poses[i].positions == built.positions);
        twins_compare(env, &t);
    }
    twins_destroy(env, &t);
}

static void a_refit_mends_triangles_that_were_built_broken(void **state) {
    test_env *env = *state;
    const uint32_t count = 300, steps[] = {3, 1};
    const mesh sound = beams_in_a_soup(env, count), broken = test_soup(env, sound.positions, count);
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < count; i += steps[round]) {
            broken.positions[9 * i + i % 9] = i % 2 ? NAN : INFINITY;
        }
        twins t = no_twins();
        twins_set_mesh(env, &t, &broken, false);
        twins_set_mesh(env, &t, &sound, true);
        twins_compare(env, &t);
        twins_destroy(env, &t);
    }
}

static void a_refit_of_a_default_tree_ignores_the_flag(void **state) {
    test_env *env = *state;
    const mesh m = beams_in_a_soup(env, 400);
    bvh_model model = model_of_mesh(env, &m);
    const uint64_t built = model_build(env, &model).digest;
    model.thorough = true;
    assert_int_equal(model_refit(env, &model).digest, built);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* ---- Trees ---- */

static bvh_model thorough_model(test_env *env, item_kind kind, uint32_t count,
                                const bvh_model *meshes) {
    bvh_model model = model_of_kind(env, kind, count, meshes, 1);
    if (kind == TRIANGLE_ITEMS) {
        model.floats = beams_in_a_soup(env, count).positions;
    }
    model.thorough = true;
    return model;
}

static bvh_model thorough_mesh(test_env *env) {
    bvh_model model = thorough_model(env, TRIANGLE_ITEMS, 90, NULL);
    model_build(env, &model);
    return model;
}

static uint64_t digest_of_a_first_build(test_env *env, bvh_model model) {
    model.bvh = NULL;
    const uint64_t digest = model_build(env, &model).digest;
    gpuprim_bvh_destroy(env->gp, model.bvh);
    return digest;
}

static void a_gpu_count_gives_a_valid_tree(void **state) {
    test_env *env = *state;
    const uint32_t max = 2500, counts[] = {0, 1, 2, 3, 33, 257, 5, max};
    const bvh_model shape = thorough_mesh(env);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = thorough_model(env, kind, max, &shape);
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        uint64_t built = 0;
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            model.count = counts[i];
            desc.count = test_gpu_count(env, counts[i], max);
            assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
            built = model_validate(env, &model).digest;
            assert_int_equal(model_refit(env, &model).digest, built);
        }
        /* The tree depends on the count's max, so only the last equals that of a CPU count. */
        assert_int_equal(built, digest_of_a_first_build(env, model));
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, &shape, 1);
}

static void one_bvh_may_switch_between_default_and_thorough(void **state) {
    test_env *env = *state;
    const bvh_model shape = thorough_mesh(env);
    gpuprim_bvh *bvh = NULL;
    for (uint32_t round = 0; round < 24 * env->effort; round++) {
        const item_kind kind =
            round % 8 < 5 ? TRIANGLE_ITEMS : (item_kind)rng_below(&env->rng, ITEM_KINDS);
        bvh_model model =
            thorough_model(env, kind, rng_below(&env->rng, 4u << rng_below(&env->rng, 10)), &shape);
        model.thorough = round % 3 != 0;
        model.bvh = bvh;
        const uint64_t built = model_build(env, &model).digest;
        assert_int_equal(built, digest_of_a_first_build(env, model));
        assert_int_equal(model_refit(env, &model).digest, built);
        bvh = model.bvh;
    }
    gpuprim_bvh_destroy(env->gp, bvh);
    models_destroy(env, &shape, 1);
}

/* The sizes of pieces and the gains of rearranging overflow or vanish. */
static void triangles_may_be_huge_tiny_flat_or_equal(void **state) {
    test_env *env = *state;
    const float scales[][3] = {{5e36f, 5e36f, -5e36f},
                               {1e-30f, 1e-30f, 1e-30f},
                               {1e30f, 1, 1e-30f},
                               {1, 1, 0},
                               {0, 1, 0},
                               {0, 0, 0},
                               {1, 1, 1}};
    const size_t rounds = sizeof scales / sizeof *scales;
    for (size_t round = 0; round < rounds; round++) {
        bvh_model model = thorough_model(env, TRIANGLE_ITEMS, 1000, NULL);
        for (size_t i = 0; i < 9 * (size_t)model.count; i++) {
            model.floats[i] = scales[round][i % 3] * model.floats[round + 1 < rounds ? i : i % 9];
        }
        assert_in_range(model_build(env, &model).depth, 0, 24);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
}

static void a_triangle_takes_at_most_128_bytes(void **state) {
    test_env *env = *state;
    const uint32_t counts[] = {2, 100, 3000, 3002};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        subject s = {.thorough = true};
        const mesh m = pipe_of(env, counts[i]);
        subject_set_mesh(env, &s, &m, false);
        gpuprim_bvh_info info;
        assert_ok(env, gpuprim_bvh_get_info(env->gp, s.bvh, &info));
        assert_in_range(info.size, 1, 128 * counts[i] + 256);
        subject_destroy(env, &s);
    }
}

/* Either build nearly fills a block: one with its items, and the other with its nodes. */
static void room_from_an_earlier_build_does_not_make_one_too_large(void **state) {
    test_env *env = *state, own = *env;
    own.desc.limits.block_size = 1 << 18;
    own.gp = test_context(env, &own.desc);
    bvh_model model = thorough_model(&own, TRIANGLE_ITEMS, 2700, NULL);
    for (int round = 0; round < 3; round++) {
        model.thorough = round == 1;
        model.count = model.thorough ? 2000 : 2700;
        model_build(&own, &model);
        model_refit(&own, &model);
    }
    gpuprim_bvh_destroy(own.gp, model.bvh);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_of_long_triangles_agrees),
        cmocka_unit_test(a_pipe_among_small_triangles_agrees),
        cmocka_unit_test(a_floor_under_a_fine_mesh_agrees),
        cmocka_unit_test(hair_agrees),
        cmocka_unit_test(beams_among_small_triangles_agree),
        cmocka_unit_test(the_stackless_route_agrees),
        cmocka_unit_test(a_few_triangles_agree),
        cmocka_unit_test(a_gpu_count_agrees),
        cmocka_unit_test(boxes_agree),
        cmocka_unit_test(instances_of_thorough_meshes_agree),
        cmocka_unit_test(a_refit_keeps_the_pieces_wherever_the_corners_go),
        cmocka_unit_test(a_refit_mends_triangles_that_were_built_broken),
        cmocka_unit_test(a_refit_of_a_default_tree_ignores_the_flag),
        cmocka_unit_test(a_gpu_count_gives_a_valid_tree),
        cmocka_unit_test(one_bvh_may_switch_between_default_and_thorough),
        cmocka_unit_test(triangles_may_be_huge_tiny_flat_or_equal),
        cmocka_unit_test(a_triangle_takes_at_most_128_bytes),
        cmocka_unit_test(room_from_an_earlier_build_does_not_make_one_too_large),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
