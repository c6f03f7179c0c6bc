/* Tracing through either structure: awkward rays, watertightness, and the call's views and counts.
 */
#include "ray_fixture.h"
#include "scene_inputs.h"

#include <glad/gl.h>

#include <float.h>
#include <math.h>
#include <string.h>

static const float quad[] = {-5, -5, 0, 5, -5, 0, 5, 5, 0, -5, -5, 0, 5, 5, 0, -5, 5, 0};

static gpuprim_hit *trace_mesh(test_env *env, const mesh *m, const gpuprim_ray *rays,
                               uint32_t count) {
    const tracer t = test_tracer(env, m);
    gpuprim_hit *hits = tracer_trace(env, t, rays, count, false);
    gpuprim_hit *any_hits = tracer_trace(env, t, rays, count, true);
    tracer_destroy(env, t);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(hits[i].triangle == GPUPRIM_NONE, any_hits[i].triangle == GPUPRIM_NONE);
    }
    return hits;
}

static void assert_all_hit(test_env *env, const mesh *m, const gpuprim_ray *rays, uint32_t count) {
    assert_int_equal(test_check_hits(m, rays, trace_mesh(env, m, rays, count), count, false),
                     count);
}

/* Unit squares across `axis`, at the even places of a 4 by 4 board, on each of the levels 1 to 3.
 * With space between them, the tree splits at their edges. */
static mesh scattered_squares(test_env *env, int axis) {
    const float corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    mesh m = test_soup(env, NULL, 2 * 48);
    for (int i = 0; i < 6 * 48; i++) {
        int place[3] = {i / 96 + 1, i / 6 % 4 * 2, i / 24 % 4 * 2};
        m.positions[3 * i + axis] = (float)place[0];
        m.positions[3 * i + (axis + 1) % 3] = (float)place[1] + corners[i % 6][0];
        m.positions[3 * i + (axis + 2) % 3] = (float)place[2] + corners[i % 6][1];
    }
    return m;
}

static void gives_t_triangle_and_weights(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, quad, 2);
    gpuprim_ray rays[] = {{{2.5f, -2.5f, 8}, 0, {0, 0, -2}, 9},
                          {{-2.5f, 0, -1}, 0, {0, 0, 1}, 9},
                          {{6, 0, 1}, 0, {0, 0, -1}, 9}};
    gpuprim_hit expected[] = {
        {4, 0, {0.5f, 0.25f}}, {1, 1, {0.25f, 0.25f}}, {INFINITY, GPUPRIM_NONE, {0, 0}}};
    gpuprim_hit *hits = trace_mesh(env, &m, rays, 3);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(hits[i].triangle, expected[i].triangle);
        assert_float_equal(hits[i].t, expected[i].t, 1e-6f);
        assert_float_equal(hits[i].weights[0], expected[i].weights[0], 1e-6f);
        assert_float_equal(hits[i].weights[1], expected[i].weights[1], 1e-6f);
    }
    assert_memory_equal(&hits[2], &expected[2], sizeof *hits);
}

static void hits_a_quad_on_its_diagonal(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, quad, 2);
    gpuprim_ray ray = {{0, 0, 10}, 0, {0.30458447f, 0.30458447f, -0.9024725f}, INFINITY};
    gpuprim_hit *hit = trace_mesh(env, &m, &ray, 1);
    assert_in_range(hit->triangle, 0, 1);
    assert_float_equal(hit->t, 11.0807f, 1e-4f);
}

/* Every ray runs along an edge or through a corner, so it lies in one or two split planes. */
static void hits_along_axes_and_in_split_planes(void **state) {
    test_env *env = *state;
    for (int axis = 0; axis < 3; axis++) {
        mesh m = scattered_squares(env, axis);
        gpuprim_ray rays[8 * 64];
        for (int i = 0; i < 8 * 64; i++) {
            gpuprim_ray *ray = &rays[i];
            *ray = (gpuprim_ray){.t_max = INFINITY};
            ray->origin[axis] = i & 64 ? 4.0f : 0.0f;
            ray->origin[(axis + 1) % 3] = (float)(i & 7);
            ray->origin[(axis + 2) % 3] = (float)(i >> 3 & 7);
            ray->direction[axis] = i & 64 ? -41 : 41;
            ray->direction[(axis + 1) % 3] = i & 128 ? -0.0f : 0.0f;
            ray->direction[(axis + 2) % 3] = i & 256 ? -0.0f : 0.0f;
        }
        gpuprim_hit *hits = trace_mesh(env, &m, rays, 8 * 64);
        for (int i = 0; i < 8 * 64; i++) {
            assert_true(fabsf(41 * hits[i].t - 1) < 1e-6f);
        }
    }
}

static void advances_through_cell_corners(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, NULL, 7 * 7 * 7 + 2);
    const float chip[] = {0, 1, 0, 1, 1, 0, 0.1f, 0.9f, 1};
    for (int i = 0; i < 9 * 343; i++) {
        int cell[3] = {i / 9 % 7, i / 63 % 7, i / 441};
        bool on_diagonal = cell[0] == cell[1] || cell[0] == cell[1] + 1;
        m.positions[i] = on_diagonal ? 0 : (float)cell[i % 3] + chip[i % 9];
    }
    const float ends[] = {24, 0, 0, 0, 24, 0, 0, 0, 24, -3, 0, 0, 0, -3, 0, 0, 0, -3};
    memcpy(m.positions + 9 * 343, ends, sizeof ends);
    gpuprim_ray rays[] = {{{0, 0, 0}, 0, {1, 1, 1}, INFINITY}, {{7, 7, 7}, 0, {-1, -1, -1}, 99}};
    gpuprim_hit *hits = trace_mesh(env, &m, rays, 2);
    assert_int_equal(test_check_hits(&m, rays, hits, 2, false), 2);
    assert_int_equal(hits[0].triangle, 343);
    assert_int_equal(hits[1].triangle, 344);
}

/* From far enough, the ray enters and leaves a wall's cell at the same float t. */
static void hits_thin_walls_from_afar(void **state) {
    test_env *env = *state;
    mesh m = scattered_squares(env, 2);
    gpuprim_ray rays[400];
    for (int i = 0; i < 400; i++) {
        float reach = (i % 2 ? 1.0f : -1.0f) * powf(10, 6 * rng_unit(&env->rng));
        float origin[3] = {reach * rng_unit(&env->rng), reach * rng_unit(&env->rng), 4 * reach};
        rays[i] = ray_towards(origin, (float[]){2.5f, 4.5f, 2});
    }
    assert_all_hit(env, &m, rays, 400);
}

static void limits_are_literal_and_inclusive(void **state) {
    test_env *env = *state;
    mesh m = scattered_squares(env, 2);
    const struct {
        float z, t_min, t_max, t;
    } cases[] = {{0, 0, 0, INFINITY},   {0, 0, 1, 1},       {0, 0, 0.999f, INFINITY},
                 {0, 1, 1, 1},          {0, 1.001f, 9, 2},  {0, 3.001f, 9, INFINITY},
                 {2, 0, 0, 0},          {2, 1e-30f, 9, 1},  {9, -INFINITY, INFINITY, -8},
                 {9, -7.5f, -0.5f, -7}, {0, 2, 1, INFINITY}};
    const uint32_t count = sizeof cases / sizeof *cases;
    gpuprim_ray rays[2 * sizeof cases / sizeof *cases];
    for (uint32_t i = 0; i < 2 * count; i++) {
        float z = i % 2 ? 4 - cases[i / 2].z : cases[i / 2].z;
        rays[i] = (gpuprim_ray){
            {2.25f, 2.5f, z}, cases[i / 2].t_min, {0, 0, i % 2 ? -1 : 1}, cases[i / 2].t_max};
    }
    gpuprim_hit *hits = trace_mesh(env, &m, rays, 2 * count);
    for (uint32_t i = 0; i < 2 * count; i++) {
        assert_true(hits[i].t == cases[i / 2].t);
    }
}

static void t_scales_with_the_direction(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 20, 10);
    gpuprim_ray *rays = test_rays(env, &m, 1000);
    gpuprim_hit *plain = trace_mesh(env, &m, rays, 1000);
    for (int i = 0; i < 3000; i++) {
        rays[i / 3].direction[i % 3] = ldexpf(rays[i / 3].direction[i % 3], i / 3 % 201 - 100);
    }
    gpuprim_hit *scaled = trace_mesh(env, &m, rays, 1000);
    for (int i = 0; i < 1000; i++) {
        assert_int_equal(scaled[i].triangle, plain[i].triangle);
        assert_true(ldexpf(scaled[i].t, i % 201 - 100) == plain[i].t);
    }
}

static void senseless_rays_miss(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 20, 10);
    const gpuprim_ray sound = {{1, 0, 0}, 0, {0.3f, 0.4f, 0.5f}, INFINITY};
    const float poisons[] = {NAN, -NAN, INFINITY, -INFINITY};
    gpuprim_ray rays[30] = {sound,
                            {{1, 0, 0}, 0, {0, -0.0f, 0}, INFINITY},
                            {{1, 0, 0}, NAN, {1, 0, 0}, INFINITY},
                            {{1, 0, 0}, 0, {1, 0, 0}, NAN},
                            {{1, 0, 0}, 1, {1, 0, 0}, -1},
                            {{1, 0, 0}, INFINITY, {1, 0, 0}, INFINITY}};
    for (int i = 0; i < 24; i++) {
        rays[6 + i] = sound;
        (i < 12 ? rays[6 + i].origin : rays[6 + i].direction)[i % 3] = poisons[i / 3 % 4];
    }
    gpuprim_hit *hits = trace_mesh(env, &m, rays, 30);
    assert_int_not_equal(hits[0].triangle, GPUPRIM_NONE);
    for (int i = 1; i < 30; i++) {
        assert_memory_equal(&hits[i], (&(gpuprim_hit){INFINITY, GPUPRIM_NONE, {0, 0}}),
                            sizeof *hits);
    }
}

/* A GPU may take a denormal limit for zero. */
static void rays_of_any_bits_end(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 20, 10);
    const uint32_t count = env->software && env->effort == 1 ? 20000 : 500000;
    gpuprim_ray *rays = test_rays(env, &m, count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t bits = rng_u32(&env->rng);
        memcpy((char *)&rays[i / 3] + sizeof bits * rng_below(&env->rng, 8), &bits, sizeof bits);
    }
    gpuprim_hit *hits = trace_mesh(env, &m, rays, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_true(hits[i].triangle == GPUPRIM_NONE ||
                    (hits[i].triangle < m.triangle_count && hits[i].t >= rays[i].t_min - FLT_MIN &&
                     hits[i].t <= rays[i].t_max + FLT_MIN));
    }
}

/* Aims at every corner and at the middle of every edge, from a point inside a closed mesh. */
static void assert_watertight(test_env *env, const mesh *m, const float inside[3]) {
    uint32_t count = 6 * m->triangle_count;
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        const float *from = mesh_corner(m, i / 6, i % 3);
        const float *to = mesh_corner(m, i / 6, (i + i % 2) % 3);
        float middle[3] = {(from[0] + to[0]) / 2, (from[1] + to[1]) / 2, (from[2] + to[2]) / 2};
        rays[i] = ray_towards(inside, middle);
    }
    gpuprim_hit *hits = trace_mesh(env, m, rays, count);
    assert_int_equal(test_check_hits(m, rays, hits, count, true), count);
}

static void no_ray_escapes_a_ring(void **state) {
    test_env *env = *state;
    for (int far = 0; far < 2; far++) {
        float shift = far ? 1e5f : 0;
        mesh m = test_torus(env, 60, 24);
        for (uint32_t i = 0; i < 3 * m.vertex_count; i++) {
            m.positions[i] += shift;
        }
        assert_watertight(env, &m, (float[]){shift + 1, shift, shift});
        assert_watertight(env, &m, (float[]){shift - 0.6f, shift + 0.7f, shift + 0.1f});
    }
}

static void no_ray_escapes_spot(void **state) {
    test_env *env = *state;
    mesh m = test_data_mesh(env, "spot.obj");
    assert_watertight(env, &m, (float[]){0, 0, 0.2f});
    for (uint32_t round = 0; round < env->effort; round++) {
        float inside[3] = {0.1f * rng_unit(&env->rng), -0.2f * rng_unit(&env->rng), 0.4f};
        assert_watertight(env, &m, inside);
    }
}

static void any_hit_finds_a_real_hit(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 30, 12);
    gpuprim_ray *rays = test_rays(env, &m, 2000);
    for (int i = 0; i < 2000; i++) {
        rays[i].t_min = rng_unit(&env->rng) - 0.3f;
        rays[i].t_max = rays[i].t_min + rng_unit(&env->rng);
    }
    const tracer t = test_tracer(env, &m);
    uint32_t any = test_check_hits(&m, rays, tracer_trace(env, t, rays, 2000, true), 2000, true);
    gpuprim_hit *closest = tracer_trace(env, t, rays, 2000, false);
    assert_int_equal(test_check_hits(&m, rays, closest, 2000, false), any);
    assert_in_range(any, 300, 1700);
    tracer_destroy(env, t);
}

static void takes_any_count_and_view(void **state) {
    test_env *env = *state;
    const uint32_t max = 1100;
    mesh m = test_torus(env, 10, 6);
    gpuprim_ray *rays = test_rays(env, &m, max);
    const tracer t = test_tracer(env, &m);
    gpuprim_hit *all_hits = tracer_trace(env, t, rays, max, false);
    test_check_hits(&m, rays, all_hits, max, false);

    const uint32_t counts[] = {0, 1, 3, 63, 64, 65, 127, 128, 129, 1025, max, max + 1};
    for (size_t c = 0; c < 2 * sizeof counts / sizeof *counts; c++) {
        bool awkward = c % 2;
        uint32_t count = counts[c / 2] < max ? counts[c / 2] : max;
        gpuprim_trace_desc desc = {
            .tree = t.tree,
            .bvh = t.bvh,
            .rays = test_view_at(env, rays, max, 32, awkward ? 4 : 144, awkward ? 36 : 48),
            .count =
                awkward ? test_gpu_count(env, counts[c / 2], max) : (gpuprim_count){.max = count},
            .out_hits = test_view_at(env, NULL, max, 16, awkward ? 4 : 144, awkward ? 20 : 32),
            .out_flags = test_view_at(env, NULL, max, 4, 4, awkward ? 8 : 4)};
        assert_ok(env, gpuprim_trace(env->gp, &desc));
        gpuprim_hit *hits = test_read(env, desc.out_hits, max, sizeof *hits);
        uint32_t *flags = test_read(env, desc.out_flags, max, sizeof *flags);
        for (uint32_t i = 0; i < max; i++) {
            assert_int_equal(hits[i].triangle, i < count ? all_hits[i].triangle : TEST_GUARD);
            assert_int_equal(flags[i], i < count ? hits[i].triangle != GPUPRIM_NONE : TEST_GUARD);
        }
        test_check_hits(&m, rays, hits, count, true);
        assert_int_equal(test_take_faults(env),
                         awkward && counts[c / 2] > max ? GPUPRIM_FAULT_COUNT_CLAMPED : 0);
    }
    tracer_destroy(env, t);
}

/* With few groups an axis the dispatch is folded, and each thread takes several rays. */
static void traces_many_rays(void **state) {
    test_env *env = *state;
    gpuprim_context_desc narrow = env->desc;
    narrow.limits.group_count = env->software ? 16 : 32;
    gpuprim_context *gp = test_context(env, &narrow);
    const uint32_t count = env->software ? 50001 : 500001;
    mesh m = test_soup(env, quad, 2);
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    uint32_t *expected = test_array(env, count, sizeof *expected);
    for (uint32_t i = 0; i < count; i++) {
        expected[i] = rng_below(&env->rng, 2);
        rays[i] = (gpuprim_ray){{1, 2, 3}, 0, {0.1f, 0.1f, expected[i] ? -1 : 1}, 9};
    }
    test_env own = *env;
    own.gp = gp;
    const tracer t = test_tracer(&own, &m);
    gpuprim_trace_desc desc = {
        .tree = t.tree, .bvh = t.bvh, .rays = test_view(env, rays, count, sizeof *rays)};
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        desc.count = on_gpu ? test_gpu_count(env, count, count) : (gpuprim_count){.max = count};
        desc.out_flags = test_view(env, NULL, count, sizeof *expected);
        assert_int_equal(gpuprim_trace(gp, &desc), GPUPRIM_OK);
        assert_view_equal(env, desc.out_flags, expected, count, sizeof *expected);
    }
    assert_error(env, GPUPRIM_ERROR_STATE, "another context", gpuprim_trace(env->gp, &desc));
    tracer_destroy(&own, t);
}

static bool was_traced_out_of_order(test_env *env, uint32_t count) {
    const uint32_t *order = test_read_last_bound(env, "gp_query_order_uint_block", count);
    bool *seen = test_array(env, count, sizeof *seen);
    uint32_t moved = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (order[i] >= count || seen[order[i]]) {
            return false;
        }
        seen[order[i]] = true;
        moved += order[i] != i;
    }
    return moved > count / 2;
}

/* Enough scattered rays of one heading, in a large enough ray tree or in a BVH of hair, are traced
 * in another order. Small batches are not, and must give the same bits. */
static void reordering_changes_no_hit(void **state) {
    test_env *env = *state;
    const uint32_t batch = env->llvmpipe ? 5001 : 150001;
    const uint32_t count = 4 * batch;
    mesh hair = mesh_hair(4000, &env->rng);
    mesh m = env->parameter  ? hair
             : env->llvmpipe ? test_torus(env, 34, 12)
                             : test_torus(env, 130, 50);
    gpuprim_ray *rays = test_rays(env, &m, count);
    for (uint32_t i = 0; i < count; i++) {
        rays[i].t_max = env->parameter ? 0.1f : rays[i].t_max;
        memcpy(rays[i].direction, (float[]){1, 2, i % 2 ? 2 : 3}, sizeof rays[i].direction);
    }
    rays[7].origin[1] = NAN;
    rays[8].direction[0] = INFINITY;
    test_env own = test_roomy_env(env);
    const tracer t = test_tracer(&own, &m);
    const gpuprim_view all_rays = test_view(env, rays, count, sizeof *rays);
    const gpuprim_view in_batches = test_view(env, NULL, count, sizeof(gpuprim_hit));
    gpuprim_trace_desc desc = {
        .tree = t.tree, .bvh = t.bvh, .rays = all_rays, .count.max = batch, .out_hits = in_batches};
    for (uint32_t first = 0; first < count; first += batch) {
        assert_int_equal(gpuprim_trace(own.gp, &desc), GPUPRIM_OK);
        desc.rays.offset += batch * sizeof *rays;
        desc.out_hits.offset += batch * sizeof(gpuprim_hit);
    }
    gpuprim_hit *hits = test_read(env, in_batches, count, sizeof *hits);
    test_check_hits(&m, rays + batch, hits + batch, 100, false);

    desc.rays = all_rays;
    for (uint32_t used = count; used > 0; used /= 200) {
        desc.count = test_gpu_count(env, used, count);
        desc.out_hits = test_view(env, NULL, count, sizeof *hits);
        memset(hits + used, TEST_GUARD & 0xFF, (count - used) * sizeof *hits);
        assert_int_equal(gpuprim_trace(own.gp, &desc), GPUPRIM_OK);
        if (used == count) {
            assert_true(was_traced_out_of_order(env, count));
        }
        assert_view_equal(env, desc.out_hits, hits, count, sizeof *hits);
    }
    glUseProgram(0);
    tracer_destroy(&own, t);
    mesh_free(&hair);
}

/* Traces the rays through a BVH or a ray tree, and checks a sample of the hits. */
static bool are_reordered(test_env *env, bool in_a_bvh, const mesh *m, const gpuprim_ray *rays,
                          uint32_t count) {
    test_env own = test_roomy_env(env);
    own.parameter = in_a_bvh ? "bvh" : NULL;
    const tracer t = test_tracer(&own, m);
    const gpuprim_trace_desc desc = {.tree = t.tree,
                                     .bvh = t.bvh,
                                     .rays = test_view(env, rays, count, sizeof *rays),
                                     .count.max = count,
                                     .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit))};
    assert_int_equal(gpuprim_trace(own.gp, &desc), GPUPRIM_OK);
    const bool reordered = was_traced_out_of_order(env, count);
    glUseProgram(0);
    test_check_hits(m, rays, test_read(env, desc.out_hits, count, sizeof(gpuprim_hit)), 100, false);
    tracer_destroy(&own, t);
    return reordered;
}

static void random_rays_are_reordered_only_for_long_walks(void **state) {
    test_env *env = *state;
    const uint32_t count = env->llvmpipe ? 17000 : 600000;
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (int is_hair = 0; is_hair <= 1; is_hair++) {
        mesh m = is_hair ? mesh_hair(4000, &env->rng) : mesh_torus(env->llvmpipe ? 130 : 1500, 50);
        rays_in_box(&m, &env->rng, rays, count);
        for (uint32_t i = 0; i < count; i++) {
            rays[i].t_max = is_hair ? 0.3f : 10; /* llvmpipe is slow on long rays through hair */
        }
        assert_int_equal(are_reordered(env, true, &m, rays, count), is_hair);
        mesh_free(&m);
    }
}

/* A far triangle stretches the tree's bounds, but must not hide that the rays are scattered. */
static void parallel_rays_are_reordered_unless_short_whatever_the_bounds(void **state) {
    test_env *env = *state;
    const uint32_t count = env->llvmpipe ? 17000 : 600000;
    mesh m = test_torus(env, 130, 50);
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    rays_in_box(&m, &env->rng, rays, count);
    for (int has_outlier = 0; has_outlier <= 1; has_outlier++) {
        m.positions[0] = has_outlier ? 1e5f : m.positions[0];
        for (int is_long = 0; is_long <= 1; is_long++) {
            for (uint32_t i = 0; i < count; i++) {
                memcpy(rays[i].direction, (float[]){0.6f, 0.64f, 0.48f}, sizeof rays[i].direction);
                rays[i].t_max = is_long ? 10 : 0.05f;
            }
            assert_int_equal(are_reordered(env, false, &m, rays, count), is_long);
        }
    }
}

static void reaches_a_steady_state(void **state) {
    test_env *env = *state;
    mesh m = test_torus(env, 10, 6);
    gpuprim_ray *rays = test_rays(env, &m, 500);
    /* Prepare mode would skip a BVH's build, but not a ray tree's creation. */
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, !env->parameter));
    const tracer t = test_tracer(env, &m);
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, true));
    gpuprim_trace_desc desc = {.tree = t.tree,
                               .bvh = t.bvh,
                               .rays = test_view(env, rays, 500, sizeof *rays),
                               .count.max = 500,
                               .out_hits = test_view(env, NULL, 500, sizeof(gpuprim_hit))};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    assert_ok(env, gpuprim_set_prepare_mode(env->gp, false));
    assert_int_equal(test_read_word(env, desc.out_hits), TEST_GUARD);

    test_steady_state(env, true);
    for (; desc.count.max > 0; desc.count.max /= 10) {
        assert_ok(env, gpuprim_trace(env->gp, &desc));
    }
    test_steady_state(env, false);
    test_check_hits(&m, rays, test_read(env, desc.out_hits, 500, sizeof(gpuprim_hit)), 500, false);
    tracer_destroy(env, t);
}

static uint32_t buffer_of(test_env *env, tracer t) {
    gpuprim_ray_tree_info tree;
    gpuprim_bvh_info bvh;
    assert_ok(env, t.bvh ? gpuprim_bvh_get_info(env->gp, t.bvh, &bvh)
                         : gpuprim_ray_tree_get_info(env->gp, t.tree, &tree));
    return t.bvh ? bvh.buffer : tree.buffer;
}

static void refuses_bad_arguments(void **state) {
    test_env *env = *state;
    mesh m = test_soup(env, quad, 2);
    const tracer t = test_tracer(env, &m);
    gpuprim_view rays = test_view(env, NULL, 4, sizeof(gpuprim_ray));
    gpuprim_view hits = test_view(env, NULL, 4, sizeof(gpuprim_hit));
    const gpuprim_view none = {0};
    const gpuprim_view odd = {hits.buffer, 2, 0};
    const gpuprim_view inside = {buffer_of(env, t), 0, 0};
    const struct {
        gpuprim_view rays, hits, flags;
        uint32_t count;
        gpuprim_status status;
        const char *message;
    } cases[] = {{none, hits, none, 4, GPUPRIM_ERROR_MISSING, "rays"},
                 {rays, none, none, 4, GPUPRIM_ERROR_MISSING, "out_hits"},
                 {rays, hits, none, 9999, GPUPRIM_ERROR_RANGE, "rays"},
                 {rays, rays, none, 4, GPUPRIM_ERROR_OVERLAP, "out_hits"},
                 {rays, hits, hits, 4, GPUPRIM_ERROR_OVERLAP, "out_flags"},
                 {rays, inside, none, 4, GPUPRIM_ERROR_OVERLAP, t.bvh ? "bvh" : "tree"},
                 {rays, odd, none, 4, GPUPRIM_ERROR_ALIGNMENT, "out_hits"}};
    for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
        const gpuprim_trace_desc desc = {.tree = t.tree,
                                         .bvh = t.bvh,
                                         .rays = cases[c].rays,
                                         .count.max = cases[c].count,
                                         .out_hits = cases[c].hits,
                                         .out_flags = cases[c].flags};
        assert_error(env, cases[c].status, cases[c].message, gpuprim_trace(env->gp, &desc));
    }
    const gpuprim_trace_desc neither = {.rays = rays, .count.max = 4, .out_hits = hits};
    assert_error(env, GPUPRIM_ERROR_MISSING, "tree", gpuprim_trace(env->gp, &neither));
    assert_int_equal(gpuprim_trace(env->gp, NULL), GPUPRIM_ERROR_MISSING);
    assert_int_equal(test_read_word(env, hits), TEST_GUARD);
    tracer_destroy(env, t);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        on_both_structures(gives_t_triangle_and_weights),
        on_both_structures(hits_a_quad_on_its_diagonal),
        on_both_structures(hits_along_axes_and_in_split_planes),
        on_both_structures(advances_through_cell_corners),
        on_both_structures(hits_thin_walls_from_afar),
        on_both_structures(limits_are_literal_and_inclusive),
        on_both_structures(t_scales_with_the_direction),
        on_both_structures(senseless_rays_miss),
        on_both_structures(rays_of_any_bits_end),
        on_both_structures(no_ray_escapes_a_ring),
        on_both_structures(no_ray_escapes_spot),
        on_both_structures(any_hit_finds_a_real_hit),
        on_both_structures(takes_any_count_and_view),
        on_both_structures(traces_many_rays),
        on_both_structures(reordering_changes_no_hit),
        cmocka_unit_test(random_rays_are_reordered_only_for_long_walks),
        cmocka_unit_test(parallel_rays_are_reordered_unless_short_whatever_the_bounds),
        on_both_structures(reaches_a_steady_state),
        on_both_structures(refuses_bad_arguments),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
