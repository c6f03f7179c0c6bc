#include "ray_fixture.h"

#include "ray_validator.h"

#include <string.h>

mesh test_soup(test_env *env, const float *corners, uint32_t triangle_count) {
    uint32_t vertex_count = 3 * triangle_count;
    mesh m = {test_array(env, vertex_count, 3 * sizeof(float)), vertex_count,
              test_array(env, vertex_count, sizeof(uint32_t)), triangle_count};
    if (corners) {
        memcpy(m.positions, corners, vertex_count * sizeof(float[3]));
    }
    for (uint32_t i = 0; i < vertex_count; i++) {
        m.indices[i] = i;
    }
    return m;
}

static mesh hand_to_harness(test_env *env, mesh source) {
    mesh m = source;
    m.positions = test_array(env, m.vertex_count, sizeof(float[3]));
    m.indices = test_array(env, m.triangle_count, sizeof(uint32_t[3]));
    memcpy(m.positions, source.positions, m.vertex_count * sizeof(float[3]));
    memcpy(m.indices, source.indices, m.triangle_count * sizeof(uint32_t[3]));
    mesh_free(&source);
    return m;
}

mesh test_torus(test_env *env, uint32_t rings, uint32_t sides) {
    return hand_to_harness(env, mesh_torus(rings, sides));
}

mesh test_data_mesh(test_env *env, const char *file) {
    mesh m;
    assert_true(mesh_load(test_data_path(env, file), &m));
    return hand_to_harness(env, m);
}

gpuprim_ray_tree *test_ray_tree(test_env *env, const mesh *m, const gpuprim_ray_tree_desc *desc) {
    gpuprim_ray_tree_desc given = desc ? *desc : ray_tree_desc_of(m);
    gpuprim_ray_tree *tree;
    gpuprim_ray_tree_info info;
    assert_ok(env, gpuprim_ray_tree_create(env->gp, &given, &tree));
    assert_ok(env, gpuprim_ray_tree_get_info(env->gp, tree, &info));
    size_t each = given.max_bytes_per_triangle ? given.max_bytes_per_triangle : 700;
    assert_in_range(info.size, 0, each * m->triangle_count + 256);
    assert_int_equal(info.triangle_count, m->triangle_count);

    uint32_t *words = test_array(env, info.size, 1);
    gpuprim_download_desc download = {.buffer = info.buffer, .size = info.size, .out_data = words};
    assert_ok(env, gpuprim_buffer_download(env->gp, &download));
    const char *broken = ray_tree_validate(words, info.size, m);
    if (broken) {
        fail_msg("%s", broken);
    }
    return tree;
}

gpuprim_hit *test_trace(test_env *env, const gpuprim_ray_tree *tree, const gpuprim_ray *rays,
                        uint32_t count, bool any_hit) {
    gpuprim_trace_desc desc = {.tree = tree,
                               .rays = test_view(env, rays, count, sizeof *rays),
                               .count.max = count,
                               .any_hit = any_hit,
                               .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit))};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    return test_read(env, desc.out_hits, count, sizeof(gpuprim_hit));
}

uint32_t test_check_hits(const mesh *m, const gpuprim_ray *rays, const gpuprim_hit *hits,
                         uint32_t count, bool any_hit) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const char *wrong = ray_check_hit(m, &rays[i], &hits[i], any_hit);
        if (wrong) {
            const float *o = rays[i].origin;
            const float *d = rays[i].direction;
            fail_msg("ray %u from (%.9g, %.9g, %.9g) along (%.9g, %.9g, %.9g), triangle %u at t = "
                     "%.9g: %s",
                     i, (double)o[0], (double)o[1], (double)o[2], (double)d[0], (double)d[1],
                     (double)d[2], hits[i].triangle, (double)hits[i].t, wrong);
        }
        found += hits[i].triangle != GPUPRIM_NONE;
    }
    return found;
}

gpuprim_ray *test_rays(test_env *env, const mesh *m, uint32_t count) {
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    rays_in_box(m, &env->rng, rays, count);
    for (uint32_t i = 0; i < count; i += 2) {
        uint32_t triangle = rng_below(&env->rng, m->triangle_count);
        float u = rng_unit(&env->rng);
        float v = (1 - u) * rng_unit(&env->rng);
        float target[3];
        for (int axis = 0; axis < 3; axis++) {
            float a = mesh_corner(m, triangle, 0)[axis];
            target[axis] = a + u * (mesh_corner(m, triangle, 1)[axis] - a) +
                           v * (mesh_corner(m, triangle, 2)[axis] - a);
        }
        rays[i] = ray_towards(rays[i].origin, target);
    }
    return rays;
}
