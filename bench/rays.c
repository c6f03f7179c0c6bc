/* Tracing through the ray tree, and building it. */
#include "families.h"
#include "scenes.h"

#include <stdio.h>

typedef struct trace_case {
    const char *name;
    mesh_kind mesh;
    ray_kind kind;
    uint32_t max_bytes_per_triangle;
    size_t offset;
    bool ground;
} trace_case;

static void time_trace(bench *b, const mesh *object, const trace_case *c) {
    const mesh m = c->ground ? bench_with_ground(b, object) : *object;
    gpuprim_context *gp = bench_context(b, c->name);
    gpuprim_ray_tree_desc tree_desc = ray_tree_desc_of(&m);
    tree_desc.max_bytes_per_triangle = c->max_bytes_per_triangle;
    gpuprim_ray_tree *tree;
    bench_check(gp, gpuprim_ray_tree_create(gp, &tree_desc, &tree));
    scene s = scene_of_mesh(&m);
    bench_trace(b, &(trace_job){c->name, {.tree = tree}, &s, object, c->kind, c->offset});
    scene_free(&s);
    gpuprim_ray_tree_destroy(gp, tree);
}

/* A build is seconds of CPU work, so it is timed once and not by bench_measure. */
static void time_build(bench *b, const mesh *m, const char *name, uint32_t thread_count) {
    gpuprim_ray_tree_desc tree_desc = ray_tree_desc_of(m);
    tree_desc.thread_count = thread_count;
    gpuprim_ray_tree *tree;
    double start = wall_ms();
    bench_check(b->gp, gpuprim_ray_tree_create(b->gp, &tree_desc, &tree));
    double ms = wall_ms() - start;

    scene s = scene_of_mesh(m);
    const trace_sample sample = {{.name = name, .desc.tree = tree, .scene = &s, .target = m},
                                 CHECKED_QUERIES};
    bench_report(b, name, ms, (bench_judge){bench_traces_right, &sample});
    scene_free(&s);

    gpuprim_ray_tree_info info;
    bench_check(b->gp, gpuprim_ray_tree_get_info(b->gp, tree, &info));
    printf("    %u triangles, %.0f bytes each\n", m->triangle_count,
           (double)info.size / m->triangle_count);
    gpuprim_ray_tree_destroy(b->gp, tree);
}

void bench_rays(bench *b) {
    const trace_case traces[] = {{.name = "rays/bunny"},
                                 {.name = "rays/bunny/primary", .kind = PRIMARY},
                                 {.name = "rays/bunny/shadow", .kind = SHADOW},
                                 {.name = "rays/bunny/short", .kind = SHORT},
                                 {.name = "rays/bunny/unaligned", .offset = 4},
                                 {.name = "rays/bunny/on_ground", .ground = true},
                                 {.name = "rays/bunny/128_bytes", .max_bytes_per_triangle = 128},
                                 {.name = "rays/hair", .mesh = HAIR},
                                 {.name = "rays/torus/1m", .mesh = TORUS_1M},
                                 {.name = "portable/rays/bunny"}};
    const struct {
        const char *name;
        mesh_kind mesh;
        uint32_t thread_count;
    } builds[] = {{"ray_build/bunny", BUNNY, 1},
                  {"ray_build/torus/10k", TORUS_10K, 1},
                  {"ray_build/torus/100k", TORUS_100K, 1},
                  {"ray_build/torus/1m", TORUS_1M, 1},
                  {"ray_build/torus/1m/threads", TORUS_1M, 16}};
    mesh m;
    for (size_t i = 0; i < sizeof traces / sizeof *traces; i++) {
        if (bench_wants_mesh(b, traces[i].name, traces[i].mesh, &m)) {
            time_trace(b, &m, &traces[i]);
            mesh_free(&m);
        }
    }
    for (size_t i = 0; i < sizeof builds / sizeof *builds; i++) {
        if (bench_wants_mesh(b, builds[i].name, builds[i].mesh, &m)) {
            time_build(b, &m, builds[i].name, builds[i].thread_count);
            mesh_free(&m);
        }
    }
}
