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
    return tracer_trace(env, (tracer){.tree = (gpuprim_ray_tree *)tree}, rays, count, any_hit);
}

gpuprim_bvh_build_desc test_mesh_build_desc(test_env *env, gpuprim_bvh *bvh, const mesh *m) {
    return (gpuprim_bvh_build_desc){
        .bvh = bvh,
        .vertices = test_view(env, m->positions, m->vertex_count, sizeof(float[3])),
        .vertex_count = m->vertex_count,
        .indices = test_view(env, m->indices, m->triangle_count, sizeof(uint32_t[3])),
        .index_size = sizeof *m->indices,
        .count.max = m->triangle_count};
}

tracer test_tracer(test_env *env, const mesh *m) {
    if (!env->parameter) {
        return (tracer){.tree = test_ray_tree(env, m, NULL)};
    }
    tracer t = {0};
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &t.bvh));
    const gpuprim_bvh_build_desc desc = test_mesh_build_desc(env, t.bvh, m);
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    return t;
}

void tracer_destroy(test_env *env, tracer t) {
    gpuprim_ray_tree_destroy(env->gp, t.tree);
    gpuprim_bvh_destroy(env->gp, t.bvh);
}

gpuprim_hit *tracer_trace(test_env *env, tracer t, const gpuprim_ray *rays, uint32_t count,
                          bool any_hit) {
    gpuprim_trace_desc desc = {.tree = t.tree,
                               .bvh = t.bvh,
                               .rays = test_view(env, rays, count, sizeof *rays),
                               .count.max = count,
                               .any_hit = any_hit,
                               .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit))};
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    return test_read(env, desc.out_hits, count, sizeof(gpuprim_hit));
}

static void fail_if(const char *wrong, uint32_t i, const gpuprim_ray *ray, const gpuprim_hit *hit) {
    if (wrong) {
        const exact_ray r = exact_ray_of(ray);
        fail_msg("ray %u from (%.9g, %.9g, %.9g) along (%.9g, %.9g, %.9g), triangle %u at t = "
                 "%.9g: %s",
                 i, r.origin.x, r.origin.y, r.origin.z, r.direction.x, r.direction.y, r.direction.z,
                 hit->triangle, (double)hit->t, wrong);
    }
}

uint32_t test_check_hits(const mesh *m, const gpuprim_ray *rays, const gpuprim_hit *hits,
                         uint32_t count, bool any_hit) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        fail_if(ray_check_hit(m, &rays[i], &hits[i], any_hit), i, &rays[i], &hits[i]);
        found += hits[i].triangle != GPUPRIM_NONE;
    }
    return found;
}

uint32_t test_check_scene_hits(const scene *s, const gpuprim_ray *rays, const gpuprim_hit *hits,
                               const uint32_t *instances, uint32_t count, bool any_hit) {
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++) {
        const bool hit = hits[i].triangle != GPUPRIM_NONE;
        const uint32_t instance = instances ? instances[i] : hit ? 0 : GPUPRIM_NONE;
        fail_if(scene_check_hit(s, &rays[i], &hits[i], instance, any_hit), i, &rays[i], &hits[i]);
        found += hit;
    }
    return found;
}

gpuprim_ray *test_rays(test_env *env, const mesh *m, uint32_t count) {
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    rays_in_box(m, &env->rng, rays, count);
    for (uint32_t i = 0; i < count; i += 2) {
        float target[3];
        point_on_triangle(m, rng_below(&env->rng, m->triangle_count), &env->rng, target);
        rays[i] = ray_towards(rays[i].origin, target);
    }
    return rays;
}
