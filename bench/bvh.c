/* Building and refitting a BVH, and its queries. */
#include "closest_reference.h"
#include "families.h"
#include "scene_inputs.h"
#include "scenes.h"

#include <string.h>

enum {
    QUERY_COUNT = 1 << 20,
    FEW_QUERIES = 1 << 16,
    CUBE_COUNT = 1 << 20,
    INSTANCE_ROWS = 100,
    INSTANCE_COUNT = INSTANCE_ROWS * INSTANCE_ROWS
};

typedef struct bvh_case bvh_case;

/* A case's BVH, once it is built. */
typedef struct subject {
    const bvh_case *c;
    gpuprim_context *gp;
    gpuprim_bvh_build_desc build;
    scene scene;
    placed_meshes placed; /* only with instances */
    const mesh *target;   /* the rays and queries fill this mesh's box */
} subject;

struct bvh_case {
    const char *name;
    void (*time)(bench *b, subject *s);
    mesh_kind mesh;
    ray_kind rays;
    bool ground;
    bool instances;
    bool thorough;
    bool few_queries;
};

static gpuprim_status run_build(gpuprim_context *gp, void *desc) {
    return gpuprim_bvh_build(gp, desc);
}

static gpuprim_status run_closest(gpuprim_context *gp, void *desc) {
    return gpuprim_query_closest(gp, desc);
}

static gpuprim_status run_inside(gpuprim_context *gp, void *desc) {
    return gpuprim_query_inside(gp, desc);
}

static gpuprim_status run_overlap(gpuprim_context *gp, void *desc) {
    return gpuprim_query_overlap(gp, desc);
}

/* Creates desc->bvh and builds it. If it is too large, skips the case and returns false. */
static bool build(bench *b, const char *name, gpuprim_bvh_build_desc *desc) {
    gpuprim_context *gp = bench_context(b, name);
    bench_check(gp, gpuprim_bvh_create(gp, &(gpuprim_bvh_desc){.name = name}, &desc->bvh));
    const gpuprim_status status = gpuprim_bvh_build(gp, desc);
    if (status == GPUPRIM_ERROR_LIMIT) {
        bench_skip(b, name, gpuprim_error_message(gp));
        return false;
    }
    bench_check(gp, status);
    return true;
}

static gpuprim_view upload_vertices(bench *b, const mesh *m) {
    return (gpuprim_view){.buffer =
                              bench_buffer(b, m->positions, m->vertex_count * sizeof(float[3]))};
}

static trace_job trace_job_of(const subject *s) {
    return (trace_job){s->c->name, {.bvh = s->build.bvh}, &s->scene, s->target, s->c->rays, 0};
}

/* A refit's vertices are scaled but not reordered, since its tree was built for that order. */
static bench_input varied_input(const gpuprim_bvh_build_desc *desc) {
    if (desc->transforms.buffer) {
        return (bench_input){desc->transforms.buffer, sizeof(transform), .type = GPUPRIM_F32};
    }
    return (bench_input){desc->vertices.buffer, desc->refit ? 0 : sizeof(float[3]),
                         .type = GPUPRIM_F32};
}

static void time_build(bench *b, subject *s) {
    const trace_sample sample = {trace_job_of(s),
                                 s->c->mesh == TORUS_10M ? CHECKED_QUERIES / 10 : CHECKED_QUERIES};
    bench_measure(b, s->c->name,
                  &(bench_job){.run = run_build,
                               .user = &s->build,
                               .input = varied_input(&s->build),
                               .judge = {bench_traces_right, &sample}});
}

static void time_refit(bench *b, subject *s) {
    mesh twisted = s->scene.mesh;
    mesh_twist(&twisted);
    scene_free(&s->scene);
    s->scene = scene_of_mesh(&twisted);
    s->build.vertices = upload_vertices(b, &twisted);
    s->build.refit = true;
    time_build(b, s);
}

static void time_rays(bench *b, subject *s) {
    const trace_job job = trace_job_of(s);
    bench_trace(b, &job);
}

static void time_module(bench *b, subject *s) {
    const trace_job job = trace_job_of(s);
    bench_trace_by_module(b, &job, false);
}

static void time_hooked(bench *b, subject *s) {
    const trace_job job = trace_job_of(s);
    bench_trace_by_module(b, &job, true);
}

/* Points in the target's box or in its ball, and a buffer for the answers. */
typedef struct point_queries {
    const subject *subject;
    const float *points;
    uint32_t count;
    bench_input input;
    uint32_t out, out_instances;
} point_queries;

static point_queries make_queries(bench *b, const subject *s, size_t answer_size) {
    box bounds;
    mesh_bounds(s->target, bounds.low, bounds.high);
    bounds = s->c->mesh == DETAIL ? bench_box_in_ball() : bounds;
    const uint32_t count = s->c->few_queries ? FEW_QUERIES : QUERY_COUNT;
    float *points = bench_array(b, count, sizeof(float[3]));
    points_in_box(&bounds, &(rng){7}, points, count);
    point_queries q = {s, points, count, .out = bench_buffer(b, NULL, count * answer_size)};
    q.input = (bench_input){bench_buffer(b, points, count * sizeof(float[3])),
                            .stride = sizeof(float[3])};
    return q;
}

/* Returns the index of a query to check. Samples are evenly spaced and include the last query. */
static size_t sampled(uint32_t sample, uint32_t count) {
    return (size_t)sample * (count - 1) / (CHECKED_QUERIES - 1);
}

static bool are_closest(bench *b, const void *user) {
    const point_queries *q = user;
    const gpuprim_hit *hits = bench_download(b, q->out, q->count * sizeof *hits);
    const uint32_t *instances =
        q->out_instances ? bench_download(b, q->out_instances, q->count * sizeof *instances) : NULL;
    bool right = true;
    for (uint32_t sample = 0; sample < CHECKED_QUERIES && right; sample++) {
        const size_t i = sampled(sample, q->count);
        const float *point = q->points + 3 * i;
        right = instances
                    ? !placed_check_closest(&q->subject->placed, point, INFINITY, &hits[i],
                                            instances[i], NULL)
                    : !scene_check_closest(&q->subject->scene, point, INFINITY, &hits[i], NULL);
    }
    return right;
}

static void time_closest(bench *b, subject *s) {
    point_queries q = make_queries(b, s, sizeof(gpuprim_hit));
    q.out_instances = s->c->instances ? bench_buffer(b, NULL, q.count * sizeof(uint32_t)) : 0;
    gpuprim_query_closest_desc desc = {.bvh = s->build.bvh,
                                       .queries.buffer = q.input.buffer,
                                       .count.max = q.count,
                                       .out_hits.buffer = q.out,
                                       .out_instances.buffer = q.out_instances};
    bench_measure(
        b, s->c->name,
        &(bench_job){
            .run = run_closest, .user = &desc, .input = q.input, .judge = {are_closest, &q}});
}

/* The judge gets only the first of the zeros, since that one wins their ties. */
static void time_closest_to_tail(bench *b, subject *s) {
    mesh distinct = s->scene.mesh;
    distinct.triangle_count = distinct.triangle_count / 2 + 1;
    scene_free(&s->scene);
    s->scene = scene_of_mesh(&distinct);
    time_closest(b, s);
}

static bool are_sides(bench *b, const void *user) {
    const point_queries *q = user;
    const uint32_t *flags = bench_download(b, q->out, q->count * sizeof *flags);
    uint32_t unsure = 0;
    bool right = true;
    for (uint32_t sample = 0; sample < CHECKED_QUERIES && right; sample++) {
        const size_t i = sampled(sample, q->count);
        const scene_side side =
            scene_side_of(&q->subject->scene, q->points + 3 * i, (float[]){0, 0, 1});
        unsure += side == SCENE_UNSURE;
        right = side == SCENE_UNSURE || flags[i] == (side == SCENE_INSIDE);
    }
    return right && unsure < CHECKED_QUERIES / 10;
}

static void time_inside(bench *b, subject *s) {
    const point_queries q = make_queries(b, s, sizeof(uint32_t));
    gpuprim_query_inside_desc desc = {.bvh = s->build.bvh,
                                      .queries.buffer = q.input.buffer,
                                      .count.max = q.count,
                                      .out_flags.buffer = q.out};
    bench_measure(
        b, s->c->name,
        &(bench_job){.run = run_inside, .user = &desc, .input = q.input, .judge = {are_sides, &q}});
}

static bool lists_every_triangle(bench *b, const void *user) {
    const gpuprim_query_overlap_desc *desc = user;
    const uint32_t count = desc->capacity;
    const uint32_t *offsets = bench_download(b, desc->out_offsets.buffer, 2 * sizeof *offsets);
    const uint32_t *found = bench_download(b, desc->out_indices.buffer, count * sizeof *found);
    bool *seen = memset(bench_array(b, count, sizeof *seen), 0, count * sizeof *seen);
    for (uint32_t i = 0; i < count; i++) {
        if (found[i] >= count || seen[found[i]]) {
            return false;
        }
        seen[found[i]] = true;
    }
    return offsets[0] == 0 && offsets[1] == count;
}

/* The other input is the box with its coordinates rotated, which no longer holds the mesh. */
static void time_one_box(bench *b, subject *s) {
    const uint32_t count = s->build.count.max;
    gpuprim_query_overlap_desc desc = {
        .bvh = s->build.bvh,
        .boxes.buffer = bench_buffer(b, &s->scene.bounds, sizeof(box)),
        .count.max = 1,
        .capacity = count,
        .out_offsets.buffer = bench_buffer(b, NULL, 2 * sizeof(uint32_t)),
        .out_indices.buffer = bench_buffer(b, NULL, count * sizeof(uint32_t))};
    bench_measure(b, s->c->name,
                  &(bench_job){.run = run_overlap,
                               .user = &desc,
                               .input = {desc.boxes.buffer, .stride = sizeof(float)},
                               .judge = {lists_every_triangle, &desc}});
}

/* Places instances in rows on a plane, two widths apart, each turned and scaled by 0.5 to 1.5. */
static void run_on_instances(bench *b, const subject *of_mesh) {
    const box *own = &of_mesh->scene.bounds;
    const float spacing = 2 * (own->high[0] - own->low[0]);
    transform *transforms = bench_array(b, INSTANCE_COUNT, sizeof *transforms);
    rng random = {5};
    for (uint32_t i = 0; i < INSTANCE_COUNT; i++) {
        const uint32_t row = i / INSTANCE_ROWS;
        const float place[3] = {spacing * (float)(i % INSTANCE_ROWS), 0, spacing * (float)row};
        const float scale = 0.5f + rng_unit(&random);
        transforms[i] = random_transform(&random, (float[]){scale, scale, scale}, place);
    }
    const gpuprim_bvh *const meshes[] = {of_mesh->build.bvh};
    subject s = *of_mesh;
    s.build = (gpuprim_bvh_build_desc){
        .meshes = meshes,
        .mesh_count = 1,
        .transforms.buffer = bench_buffer(b, transforms, INSTANCE_COUNT * sizeof *transforms),
        .count.max = INSTANCE_COUNT};
    s.scene = scene_of_instances(&of_mesh->scene, transforms, NULL, INSTANCE_COUNT);
    s.placed = (placed_meshes){&of_mesh->scene, transforms, .count = INSTANCE_COUNT};
    const box *all = &s.scene.bounds;
    float corners[6] = {all->low[0],  all->low[1],  all->low[2],
                        all->high[0], all->high[1], all->high[2]};
    s.target = &(mesh){.positions = corners, .vertex_count = 2};
    if (build(b, s.c->name, &s.build)) {
        s.c->time(b, &s);
    }
    scene_free(&s.scene);
    gpuprim_bvh_destroy(s.gp, s.build.bvh);
}

static gpuprim_segments equal_segments(bench *b, uint32_t count, uint32_t size) {
    uint32_t *offsets = bench_array(b, count + 1, sizeof *offsets);
    for (uint32_t i = 0; i <= count; i++) {
        offsets[i] = i * size;
    }
    return (gpuprim_segments){{.buffer = bench_buffer(b, offsets, (count + 1) * sizeof *offsets)},
                              {.max = count}};
}

static void run_on_mesh(bench *b, const bvh_case *c, const mesh *object) {
    const mesh m = c->ground ? bench_with_ground(b, object) : *object;
    subject s = {.c = c,
                 .gp = bench_context(b, c->name),
                 .build = {.vertices = upload_vertices(b, &m),
                           .vertex_count = m.vertex_count,
                           .indices.buffer =
                               bench_buffer(b, m.indices, m.triangle_count * sizeof(uint32_t[3])),
                           .index_size = sizeof *m.indices,
                           .count.max = m.triangle_count,
                           .thorough = c->thorough},
                 .target = object};
    if (c->mesh == MESHES) {
        s.build.segments = equal_segments(b, MESH_COUNT, m.triangle_count / MESH_COUNT);
    }
    if (build(b, c->name, &s.build)) {
        s.scene = scene_of_mesh(&m);
        if (c->instances) {
            run_on_instances(b, &s);
        } else {
            c->time(b, &s);
        }
        scene_free(&s.scene);
    }
    gpuprim_bvh_destroy(s.gp, s.build.bvh);
}

typedef struct pairs {
    const box *cubes;
    gpuprim_query_overlap_desc desc;
} pairs;

static bool are_pairs(bench *b, const void *user) {
    const pairs *p = user;
    const uint32_t capacity = p->desc.capacity;
    const uint32_t *offsets =
        bench_download(b, p->desc.out_offsets.buffer, (CUBE_COUNT + 1) * sizeof *offsets);
    const uint32_t *found = bench_download(b, p->desc.out_indices.buffer, capacity * sizeof *found);
    const box_set items = {p->cubes, p->cubes, CUBE_COUNT};
    bool right = true;
    for (uint32_t sample = 0; sample < CHECKED_QUERIES && right; sample++) {
        const size_t i = sampled(sample, CUBE_COUNT);
        right = offsets[i] <= offsets[i + 1] && offsets[i + 1] <= capacity &&
                !box_check_overlaps(&items, (uint32_t)i + 1, &p->cubes[i], &p->cubes[i],
                                    found + offsets[i], offsets[i + 1] - offsets[i]);
    }
    return right;
}

static void time_pairs(bench *b, const char *name, gpuprim_bvh_build_desc *built,
                       const box *cubes) {
    const uint32_t capacity = 5 * CUBE_COUNT;
    pairs p = {cubes,
               {.bvh = built->bvh,
                .queries_are_items = true,
                .capacity = capacity,
                .out_offsets.buffer = bench_buffer(b, NULL, (CUBE_COUNT + 1) * sizeof(uint32_t)),
                .out_indices.buffer = bench_buffer(b, NULL, capacity * sizeof(uint32_t))}};
    const bench_input input = {built->boxes.buffer, .stride = sizeof(box), .rebuild = run_build,
                               .user = built};
    bench_measure(
        b, name,
        &(bench_job){
            .run = run_overlap, .user = &p.desc, .input = input, .judge = {are_pairs, &p}});
}

static void run_on_cubes(bench *b, const char *name) {
    box *cubes = bench_array(b, CUBE_COUNT, sizeof *cubes);
    random_cubes(&(rng){7}, cubes, CUBE_COUNT);
    gpuprim_bvh_build_desc desc = {.boxes.buffer =
                                       bench_buffer(b, cubes, CUBE_COUNT * sizeof *cubes),
                                   .count.max = CUBE_COUNT};
    if (build(b, name, &desc)) {
        time_pairs(b, name, &desc, cubes);
    }
    gpuprim_bvh_destroy(b->gp, desc.bvh);
}

static const bvh_case cases[] = {
    {"bvh_build/bunny", time_build, .mesh = BUNNY},
    {"bvh_build/bunny/thorough", time_build, BUNNY, .thorough = true},
    {"bvh_build/hair", time_build, .mesh = HAIR},
    {"bvh_build/hair/thorough", time_build, HAIR, .thorough = true},
    {"bvh_build/torus/1m", time_build, .mesh = TORUS_1M},
    {"bvh_build/torus/1m/thorough", time_build, TORUS_1M, .thorough = true},
    {"bvh_build/torus/10m", time_build, .mesh = TORUS_10M},
    {"bvh_build/instances", time_build, BUNNY, .instances = true},
    {"bvh_build/meshes", time_build, .mesh = MESHES},
    {"bvh_refit/meshes", time_refit, .mesh = MESHES},
    {"bvh_refit/bunny", time_refit, .mesh = BUNNY},
    {"bvh_refit/torus/1m", time_refit, .mesh = TORUS_1M},
    {"bvh_rays/bunny", time_rays, .mesh = BUNNY},
    {"bvh_rays/bunny/thorough", time_rays, BUNNY, .thorough = true},
    {"bvh_rays/bunny/primary", time_rays, BUNNY, .rays = PRIMARY},
    {"bvh_rays/bunny/shadow", time_rays, BUNNY, .rays = SHADOW},
    {"bvh_rays/bunny/on_ground", time_rays, BUNNY, .ground = true},
    {"bvh_rays/bunny/module", time_module, .mesh = BUNNY},
    {"bvh_rays/bunny/module/thorough", time_module, BUNNY, .thorough = true},
    {"bvh_rays/bunny/hooked", time_hooked, .mesh = BUNNY},
    {"bvh_rays/hair", time_rays, .mesh = HAIR},
    {"bvh_rays/hair/thorough", time_rays, HAIR, .thorough = true},
    {"bvh_rays/hair/short", time_rays, .mesh = HAIR, .rays = SHORT},
    {"bvh_rays/torus/1m", time_rays, .mesh = TORUS_1M},
    {"bvh_rays/torus/1m/thorough", time_rays, TORUS_1M, .thorough = true},
    {"bvh_rays/hall", time_rays, .mesh = HALL},
    {"bvh_rays/hall/thorough", time_rays, HALL, .thorough = true},
    {"bvh_rays/pipes", time_rays, .mesh = PIPES},
    {"bvh_rays/pipes/thorough", time_rays, PIPES, .thorough = true},
    {"bvh_rays/detail", time_rays, DETAIL, .rays = FROM_BALL},
    {"bvh_rays/distant", time_rays, TORUS_1M, .rays = DISTANT},
    {"bvh_rays/instances", time_rays, BUNNY, .instances = true},
    {"bvh_closest/bunny", time_closest, .mesh = BUNNY},
    {"bvh_closest/bunny/on_ground", time_closest, BUNNY, .ground = true},
    {"bvh_closest/hair", time_closest, .mesh = HAIR},
    {"bvh_closest/torus/1m", time_closest, .mesh = TORUS_1M},
    {"bvh_closest/instances", time_closest, BUNNY, .instances = true},
    {"bvh_closest/ball", time_closest, DETAIL, .few_queries = true},
    {"bvh_closest/zeroed_tail", time_closest_to_tail, ZEROED_TAIL, .few_queries = true},
    {"bvh_inside/torus/1m", time_inside, .mesh = TORUS_1M},
    {"bvh_overlap/one", time_one_box, .mesh = TORUS_1M},
    {"portable/bvh_build/torus/1m", time_build, .mesh = TORUS_1M},
    {"portable/bvh_rays/bunny", time_rays, .mesh = BUNNY},
    {"portable/bvh_closest/bunny", time_closest, .mesh = BUNNY}};

void bench_bvh(bench *b) {
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        mesh m;
        if (bench_wants_mesh(b, cases[i].name, cases[i].mesh, &m)) {
            run_on_mesh(b, &cases[i], &m);
            mesh_free(&m);
        }
    }
    if (bench_wants(b, "bvh_overlap/boxes")) {
        run_on_cubes(b, "bvh_overlap/boxes");
    }
}
