/* Hits on thin and edge-on triangles, where rounding moves a hit furthest. */
#include "ray_fixture.h"

#include <math.h>

enum {
    RAYS = 2000
};

/* Orthonormal axes at a place. */
typedef struct frame {
    double origin[3];
    double axes[3][3];
} frame;

static double between(test_env *env, double low, double high) {
    return low + (high - low) * (double)rng_unit(&env->rng);
}

static frame tilted_frame(test_env *env, double distance) {
    double yaw = between(env, 0, 6.283);
    double pitch = between(env, -1.5, 1.5);
    double roll = between(env, 0, 6.283);
    const double ahead[3] = {cos(yaw) * cos(pitch), sin(yaw) * cos(pitch), sin(pitch)};
    const double left[3] = {-sin(yaw), cos(yaw), 0};
    const double up[3] = {-cos(yaw) * sin(pitch), -sin(yaw) * sin(pitch), cos(pitch)};
    frame f;
    for (int i = 0; i < 3; i++) {
        f.origin[i] = distance * (0.48 * ahead[i] + 0.6 * left[i] + 0.64 * up[i]);
        f.axes[0][i] = ahead[i];
        f.axes[1][i] = cos(roll) * left[i] + sin(roll) * up[i];
        f.axes[2][i] = cos(roll) * up[i] - sin(roll) * left[i];
    }
    return f;
}

static void place(const frame *f, double x, double y, double z, float out[3]) {
    for (int i = 0; i < 3; i++) {
        out[i] = (float)(f->origin[i] + x * f->axes[0][i] + y * f->axes[1][i] + z * f->axes[2][i]);
    }
}

typedef struct setting {
    double length, width; /* of the triangle */
    double offset;        /* from the origin */
    double distance;      /* of the rays' starts */
    double degrees;       /* between the rays and the triangle's plane */
} setting;

/* The ray tree's slack makes it hit whatever an exact ray would. A BVH has none, so there a ray
 * within rounding of the outline may miss. */
static uint32_t check_hits(const mesh *m, bool in_bvh, const gpuprim_ray *rays,
                           const gpuprim_hit *hits, bool any_hit) {
    if (!in_bvh) {
        return test_check_hits(m, rays, hits, RAYS, any_hit);
    }
    scene s = scene_of_mesh(m);
    const uint32_t found = test_check_scene_hits(&s, rays, hits, NULL, RAYS, any_hit);
    scene_free(&s);
    return found;
}

/* Rays from all around, at and beside one triangle. Gives the number of hits. */
static uint32_t check_setting(test_env *env, setting s) {
    const frame f = tilted_frame(env, s.offset);
    const double apex = rng_below(&env->rng, 2) ? between(env, 0, s.length) : 0;
    const size_t first = rng_below(&env->rng, 3);
    mesh m = test_soup(env, NULL, 1);
    place(&f, 0, 0, 0, m.positions + 3 * first);
    place(&f, s.length, 0, 0, m.positions + 3 * ((first + 1) % 3));
    place(&f, apex, s.width, 0, m.positions + 3 * ((first + 2) % 3));

    gpuprim_ray *rays = test_array(env, RAYS, sizeof *rays);
    const double rise = s.degrees / 57.29578;
    for (uint32_t i = 0; i < RAYS; i++) {
        double x = between(env, -0.2, 1.2) * s.length;
        double y = between(env, -0.2, 1.2) * s.width;
        double heading = between(env, 0, 6.283);
        double run = s.distance * cos(rise);
        float origin[3];
        float target[3];
        place(&f, x + run * cos(heading), y + run * sin(heading), s.distance * sin(rise), origin);
        place(&f, x, y, 0, target);
        rays[i] = ray_towards(origin, target);
    }
    const tracer t = test_tracer(env, &m);
    const gpuprim_hit *closest = tracer_trace(env, t, rays, RAYS, false);
    const gpuprim_hit *any = tracer_trace(env, t, rays, RAYS, true);
    tracer_destroy(env, t);
    uint32_t found = check_hits(&m, t.bvh, rays, closest, false);
    assert_int_equal(check_hits(&m, t.bvh, rays, any, true), found);
    test_release(env);
    return found;
}

/* A BVH finds fewer hits than a ray tree. Where the ray tree's slack is wider than the triangle,
 * most of its hits come from that slack. */
static uint32_t least_found(const test_env *env, uint32_t in_ray_tree) {
    return env->parameter ? in_ray_tree / 4 : in_ray_tree;
}

static void edge_on_hits_name_one_point(void **state) {
    test_env *env = *state;
    uint32_t found = 0;
    for (uint32_t round = 0; round < 24 * env->effort; round++) {
        found += check_setting(env, (setting){11, 0.3, 300, 550, round % 2 ? 0.5 : 0});
    }
    assert_true(found > least_found(env, 12 * RAYS));
}

static void hits_on_slivers_name_one_point(void **state) {
    test_env *env = *state;
    for (uint32_t round = 0; round < 24 * env->effort; round++) {
        setting s = {1, pow(10, between(env, -6, -1)), 0, 3, between(env, 10, 90)};
        assert_true(check_setting(env, s) > RAYS / 8);
    }
}

static void hits_name_one_point_at_any_scale(void **state) {
    test_env *env = *state;
    uint32_t found = 0;
    for (uint32_t round = 0; round < 120 * env->effort; round++) {
        setting s = {.length = pow(10, between(env, -12, 12))};
        s.width = s.length * pow(10, between(env, -7, 0));
        s.offset = s.length * pow(10, between(env, -2, 3));
        s.distance = s.length * pow(10, between(env, -2, 5));
        s.degrees = 90 * pow(10, round % 2 ? between(env, -7, 0) : between(env, -1, 0));
        found += check_setting(env, s);
    }
    assert_true(found > least_found(env, 30 * RAYS));
}

/* Slivers around a hub. Every ray is aimed at a spoke, away from the rim, and must hit. */
static void no_ray_slips_between_slivers(void **state) {
    test_env *env = *state;
    const uint32_t slivers = 200;
    for (uint32_t round = 0; round < 12 * env->effort; round++) {
        const frame f = tilted_frame(env, 0);
        const double step = pow(10, between(env, -4, -2));
        mesh m = test_soup(env, NULL, slivers);
        for (size_t i = 0; i < 3 * (size_t)slivers; i++) {
            size_t sliver = i / 3;
            size_t corner = (i + sliver) % 3;
            double angle = step * (double)(sliver + corner);
            double radius = corner == 2 ? 0 : 1;
            place(&f, radius * cos(angle), radius * sin(angle), 0, m.positions + 3 * i);
        }
        gpuprim_ray *rays = test_array(env, RAYS, sizeof *rays);
        for (uint32_t i = 0; i < RAYS; i++) {
            double angle = step * (50 + rng_below(&env->rng, 100));
            double radius = between(env, 0.3, 0.9);
            double x = radius * cos(angle);
            double y = radius * sin(angle);
            double height = pow(10, between(env, -3, 1));
            double heading = between(env, 0, 6.283);
            double run = height * between(env, 0, 20);
            float origin[3];
            float target[3];
            place(&f, x + run * cos(heading), y + run * sin(heading), height, origin);
            place(&f, x, y, 0, target);
            rays[i] = ray_towards(origin, target);
        }
        const tracer t = test_tracer(env, &m);
        const gpuprim_hit *hits = tracer_trace(env, t, rays, RAYS, false);
        tracer_destroy(env, t);
        assert_int_equal(test_check_hits(&m, rays, hits, RAYS, false), RAYS);
        test_release(env);
    }
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        on_both_structures(edge_on_hits_name_one_point),
        on_both_structures(hits_on_slivers_name_one_point),
        on_both_structures(hits_name_one_point_at_any_scale),
        on_both_structures(no_ray_slips_between_slivers),
    };
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
