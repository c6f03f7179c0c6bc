/* Tracing through the ray tree, and building it. */
#include "families.h"
#include "ray_reference.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 2048,
    RAY_COUNT = SIDE * SIDE,
    CHECKED_RAYS = 1000
};

typedef enum ray_kind {
    RANDOM,
    PRIMARY,
    SHADOW
} ray_kind;

typedef struct trace_case {
    const char *name;
    ray_kind kind;
    uint32_t max_bytes_per_triangle;
    size_t offset; /* of the rays and the hits in their buffers */
    bool ground;   /* the mesh stands on a triangle 10,000 times its size */
} trace_case;

static gpuprim_status run_trace(gpuprim_context *gp, void *desc) {
    return gpuprim_trace(gp, desc);
}

/* From random points just off the surface to a light above the mesh. */
static void shadow_rays(const mesh *m, rng *random, gpuprim_ray *out_rays, uint32_t count) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    const float light[3] = {max[0], 2 * max[1] - min[1], max[2]};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t triangle = rng_below(random, m->triangle_count);
        float u = rng_unit(random);
        float v = (1 - u) * rng_unit(random);
        float point[3];
        for (int axis = 0; axis < 3; axis++) {
            point[axis] = (1 - u - v) * mesh_corner(m, triangle, 0)[axis] +
                          u * mesh_corner(m, triangle, 1)[axis] +
                          v * mesh_corner(m, triangle, 2)[axis];
        }
        out_rays[i] = ray_towards(point, light);
        out_rays[i].t_min = 1e-4f;
        out_rays[i].t_max = 1;
    }
}

static void make_rays(const mesh *m, ray_kind kind, gpuprim_ray *out_rays) {
    rng random = {7};
    if (kind == RANDOM) {
        rays_in_box(m, &random, out_rays, RAY_COUNT);
    } else if (kind == PRIMARY) {
        rays_from_camera(m, out_rays, SIDE);
    } else {
        shadow_rays(m, &random, out_rays, RAY_COUNT);
    }
}

static bool sample_agrees(const mesh *m, const gpuprim_ray *rays, const gpuprim_hit *hits,
                          uint32_t count, bool any_hit) {
    rng random = {11};
    uint32_t found = 0;
    for (uint32_t sample = 0; sample < CHECKED_RAYS; sample++) {
        uint32_t i = rng_below(&random, count);
        if (ray_check_hit(m, &rays[i], &hits[i], any_hit)) {
            return false;
        }
        found += hits[i].triangle != GPUPRIM_NONE;
    }
    return found > 0;
}

static mesh with_ground(bench *b, const mesh *m) {
    mesh grounded = {bench_array(b, m->vertex_count + 3, sizeof(float[3])), m->vertex_count + 3,
                     bench_array(b, m->triangle_count + 1, sizeof(uint32_t[3])),
                     m->triangle_count + 1};
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    const float far = 5000 * (max[0] - min[0]);
    const float corners[9] = {-far, min[1], -far, 0, min[1], far, far, min[1], -far};
    const uint32_t indices[3] = {m->vertex_count, m->vertex_count + 1, m->vertex_count + 2};
    memcpy(grounded.positions, m->positions, m->vertex_count * sizeof(float[3]));
    memcpy(grounded.positions + 3 * m->vertex_count, corners, sizeof corners);
    memcpy(grounded.indices, m->indices, m->triangle_count * sizeof indices);
    memcpy(grounded.indices + 3 * m->triangle_count, indices, sizeof indices);
    return grounded;
}

static void time_trace(bench *b, const mesh *object, const trace_case *c) {
    const mesh scene = c->ground ? with_ground(b, object) : *object;
    const mesh *m = &scene;
    gpuprim_context *gp = bench_context(b, c->name);
    gpuprim_ray_tree_desc tree_desc = ray_tree_desc_of(m);
    tree_desc.max_bytes_per_triangle = c->max_bytes_per_triangle;
    gpuprim_ray_tree *tree;
    bench_check(gp, gpuprim_ray_tree_create(gp, &tree_desc, &tree));

    const size_t ray_bytes = c->offset + RAY_COUNT * sizeof(gpuprim_ray);
    const size_t hit_bytes = c->offset + RAY_COUNT * sizeof(gpuprim_hit);
    char *input = bench_array(b, ray_bytes, 1);
    gpuprim_ray *rays = (void *)(input + c->offset);
    make_rays(object, c->kind, rays);
    /* All the rays just fill a block of 128 MiB, so an offset costs one of them. */
    const uint32_t count = c->offset ? RAY_COUNT - 1 : RAY_COUNT;
    gpuprim_trace_desc desc = {.tree = tree,
                               .rays = {bench_buffer(b, input, ray_bytes), c->offset, 0},
                               .count.max = count,
                               .any_hit = c->kind == SHADOW,
                               .out_hits = {bench_buffer(b, NULL, hit_bytes), c->offset, 0}};
    double ms = bench_time(b, &(bench_job){.gp = gp, .run = run_trace, .user = &desc});

    const char *output = bench_download(b, desc.out_hits.buffer, hit_bytes);
    const gpuprim_hit *hits = (const void *)(output + c->offset);
    bench_report(b, c->name, ms, sample_agrees(m, rays, hits, count, desc.any_hit));
    gpuprim_ray_tree_destroy(gp, tree);
}

/* A build is seconds of CPU work, so it is timed once and not by bench_time. */
static void time_build(bench *b, const mesh *m, const char *name, uint32_t thread_count) {
    const uint32_t count = 1000;
    gpuprim_ray_tree_desc tree_desc = ray_tree_desc_of(m);
    tree_desc.thread_count = thread_count;
    gpuprim_ray_tree *tree;
    double start = wall_ms();
    bench_check(b->gp, gpuprim_ray_tree_create(b->gp, &tree_desc, &tree));
    double ms = wall_ms() - start;

    gpuprim_ray *rays = bench_array(b, count, sizeof *rays);
    rays_in_box(m, &(rng){7}, rays, count);
    gpuprim_trace_desc desc = {.tree = tree,
                               .rays.buffer = bench_buffer(b, rays, count * sizeof *rays),
                               .count.max = count,
                               .out_hits.buffer =
                                   bench_buffer(b, NULL, count * sizeof(gpuprim_hit))};
    bench_check(b->gp, gpuprim_trace(b->gp, &desc));
    const gpuprim_hit *hits = bench_download(b, desc.out_hits.buffer, count * sizeof *hits);
    bench_report(b, name, ms, sample_agrees(m, rays, hits, count, false));

    gpuprim_ray_tree_info info;
    bench_check(b->gp, gpuprim_ray_tree_get_info(b->gp, tree, &info));
    printf("    %u triangles, %.0f bytes each\n", m->triangle_count,
           (double)info.size / m->triangle_count);
    gpuprim_ray_tree_destroy(b->gp, tree);
}

/* Loads it at the first case that needs it. */
static bool wants_bunny(bench *b, const char *name, mesh *bunny) {
    const char *path = bench_wants(b, name) ? bench_data_path(b, name, "stanford-bunny.obj") : NULL;
    return path && (bunny->positions || mesh_load(path, bunny));
}

static void bunny_cases(bench *b) {
    const trace_case cases[] = {{.name = "rays/bunny"},
                                {.name = "rays/bunny/primary", .kind = PRIMARY},
                                {.name = "rays/bunny/shadow", .kind = SHADOW},
                                {.name = "rays/bunny/unaligned", .offset = 4},
                                {.name = "rays/bunny/on_ground", .ground = true},
                                {.name = "rays/bunny/128_bytes", .max_bytes_per_triangle = 128},
                                {.name = "portable/rays/bunny"}};
    mesh bunny = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (wants_bunny(b, cases[i].name, &bunny)) {
            time_trace(b, &bunny, &cases[i]);
        }
    }
    if (wants_bunny(b, "ray_build/bunny", &bunny)) {
        time_build(b, &bunny, "ray_build/bunny", 1);
    }
    mesh_free(&bunny);
}

static void torus_cases(bench *b) {
    const struct {
        const char *name;
        uint32_t rings, sides, thread_count;
    } builds[] = {{"ray_build/torus/10k", 100, 50, 1},
                  {"ray_build/torus/100k", 316, 158, 1},
                  {"ray_build/torus/1m", 1000, 500, 1},
                  {"ray_build/torus/1m/threads", 1000, 500, 16}};
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        if (bench_wants(b, builds[i].name)) {
            mesh torus = mesh_torus(builds[i].rings, builds[i].sides);
            time_build(b, &torus, builds[i].name, builds[i].thread_count);
            mesh_free(&torus);
        }
    }
    const trace_case large = {.name = "rays/torus/1m"};
    if (bench_wants(b, large.name)) {
        mesh torus = mesh_torus(1000, 500);
        time_trace(b, &torus, &large);
        mesh_free(&torus);
    }
}

void bench_rays(bench *b) {
    bunny_cases(b);
    torus_cases(b);
}
