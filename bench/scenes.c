#include "scenes.h"

#include "gpuprim/dispatch.h"
#include "mesh_builder.h"
#include "scene_inputs.h"
#include "shaders.h"

#include <string.h>

enum {
    SIDE = 2048,
    RAY_COUNT = SIDE * SIDE,
    FEW_RAYS = 1 << 16
};

static const ball detail = {{13711.3f, -7290.6f, 21377.9f}, 1};

/* Each copy is turned, scaled by 0.5 to 1.5, and moved into a cube of that side. Frees `one`. */
static mesh copies_of(mesh one, uint32_t count, float side) {
    mesh all = with_room((size_t)count * one.vertex_count, (size_t)count * one.triangle_count);
    rng random = {3};
    for (uint32_t copy = 0; copy < count; copy++) {
        float place[3];
        points_in_box(&(box){{0, 0, 0}, {side, side, side}}, &random, place, 1);
        const float scale = 0.5f + rng_unit(&random);
        const transform t = random_transform(&random, (float[]){scale, scale, scale}, place);
        const uint32_t first = all.vertex_count;
        for (size_t i = 0; i < one.triangle_count; i++) {
            const uint32_t *corners = one.indices + 3 * i;
            add_triangle(&all, first + corners[0], first + corners[1], first + corners[2]);
        }
        for (size_t i = 0; i < one.vertex_count; i++) {
            const vector p = widen(one.positions + 3 * i);
            const vector turned = {dot(widen(t.rows[0]), p), dot(widen(t.rows[1]), p),
                                   dot(widen(t.rows[2]), p)};
            add_point(&all, add_scaled(turned, 1, widen(place)));
        }
    }
    mesh_free(&one);
    return all;
}

/* The zeros are one more vertex, so the box around the vertices stays as it is. Frees `whole`. */
static mesh with_zeroed_tail(mesh whole) {
    mesh m = with_room(whole.vertex_count + 1, whole.triangle_count);
    for (size_t i = 0; i < whole.vertex_count; i++) {
        add_point(&m, widen(whole.positions + 3 * i));
    }
    add_vertex(&m, 0, 0, 0);
    const uint32_t zeros[3] = {whole.vertex_count, whole.vertex_count, whole.vertex_count};
    for (size_t i = 0; i < whole.triangle_count; i++) {
        const uint32_t *corners = i < whole.triangle_count / 2 ? whole.indices + 3 * i : zeros;
        add_triangle(&m, corners[0], corners[1], corners[2]);
    }
    mesh_free(&whole);
    return m;
}

bool bench_wants_mesh(bench *b, const char *name, mesh_kind kind, mesh *out) {
    if (!bench_wants(b, name)) {
        return false;
    }
    if (kind == BUNNY) {
        const char *path = bench_data_path(b, name, "stanford-bunny.obj");
        return path && mesh_load(path, out);
    }
    if (kind == HALL) {
        *out = mesh_hall();
        return true;
    }
    if (kind == PIPES) {
        *out = copies_of(mesh_pipe(32, (float[]){0.6f, 0, 0}, 0.005f), 300, 1);
        return true;
    }
    if (kind == MESHES) {
        *out = copies_of(mesh_torus(25, 20), MESH_COUNT, 0);
        return true;
    }
    if (kind == DETAIL) {
        const dusty_scene vast = {
            .side = 1e5f, .specks_a_side = 100, .balls = &detail, .ball_count = 1, .rings = 115};
        *out = mesh_balls_in_dust(&vast, &(rng){3});
        return true;
    }
    if (kind == ZEROED_TAIL) {
        *out = with_zeroed_tail(mesh_torus(1000, 500));
        return true;
    }
    const uint32_t sides[] = {
        [TORUS_10K] = 50, [TORUS_100K] = 158, [TORUS_1M] = 500, [TORUS_10M] = 1581};
    *out = kind == HAIR ? mesh_hair(4000, &(rng){3}) : mesh_torus(2 * sides[kind], sides[kind]);
    return true;
}

box bench_box_in_ball(void) {
    box cube;
    for (int axis = 0; axis < 3; axis++) {
        cube.low[axis] = detail.centre[axis] - 0.5f * detail.radius;
        cube.high[axis] = detail.centre[axis] + 0.5f * detail.radius;
    }
    return cube;
}

mesh bench_with_ground(bench *b, const mesh *m) {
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

/* From random points just off the surface to a light above the mesh. */
static void shadow_rays(const mesh *m, rng *random, gpuprim_ray *out_rays, uint32_t count) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    const float light[3] = {max[0], 2 * max[1] - min[1], max[2]};
    for (uint32_t i = 0; i < count; i++) {
        float point[3];
        point_on_triangle(m, rng_below(random, m->triangle_count), random, point);
        out_rays[i] = ray_towards(point, light);
        out_rays[i].t_min = 1e-4f;
        out_rays[i].t_max = 1;
    }
}

static void short_rays(const mesh *m, rng *random, gpuprim_ray *out_rays, uint32_t count) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    rays_in_box(m, random, out_rays, count);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(out_rays[i].direction, (float[]){0.6f, 0.64f, 0.48f}, sizeof out_rays[i].direction);
        out_rays[i].t_max = 0.02f * (max[0] - min[0]);
    }
}

static void rays_from_ball(rng *random, gpuprim_ray *out_rays, uint32_t count) {
    const box cube = bench_box_in_ball();
    float corners[6];
    memcpy(corners, &cube, sizeof corners);
    rays_in_box(&(mesh){.positions = corners, .vertex_count = 2}, random, out_rays, count);
}

static gpuprim_status run_trace(gpuprim_context *gp, void *desc) {
    return gpuprim_trace(gp, desc);
}

/* Rays, and the call that traces them. */
typedef struct batch {
    const scene *scene;
    const gpuprim_ray *rays;
    gpuprim_trace_desc desc;
} batch;

static batch make_batch(bench *b, const trace_job *job, uint32_t count) {
    const size_t ray_bytes = job->offset + count * sizeof(gpuprim_ray);
    const size_t hit_bytes = job->offset + count * sizeof(gpuprim_hit);
    char *input = bench_array(b, ray_bytes, 1);
    gpuprim_ray *rays = (void *)(input + job->offset);
    rng random = {7};
    if (job->kind == RANDOM) {
        rays_in_box(job->target, &random, rays, count);
    } else if (job->kind == PRIMARY) {
        rays_from_camera(job->target, rays, (uint32_t)sqrt(count));
    } else if (job->kind == SHORT) {
        short_rays(job->target, &random, rays, count);
    } else if (job->kind == FROM_BALL) {
        rays_from_ball(&random, rays, count);
    } else if (job->kind == DISTANT) {
        rays_from_afar(job->target, 1e5f, &random, rays, count);
    } else {
        shadow_rays(job->target, &random, rays, count);
    }
    gpuprim_trace_desc desc = job->desc;
    desc.rays = (gpuprim_view){bench_buffer(b, input, ray_bytes), job->offset, 0};
    desc.count.max = count;
    desc.any_hit = job->kind == SHADOW;
    desc.out_hits = (gpuprim_view){bench_buffer(b, NULL, hit_bytes), job->offset, 0};
    if (job->scene->instances) {
        desc.out_instances.buffer = bench_buffer(b, NULL, count * sizeof(uint32_t));
    }
    return (batch){job->scene, rays, desc};
}

static bool sample_agrees(bench *b, const void *user) {
    const batch *traced = user;
    const scene *s = traced->scene;
    const gpuprim_trace_desc *desc = &traced->desc;
    const uint32_t count = desc->count.max;
    const char *output = bench_download(b, desc->out_hits.buffer,
                                        desc->out_hits.offset + count * sizeof(gpuprim_hit));
    const gpuprim_hit *hits = (const void *)(output + desc->out_hits.offset);
    const uint32_t *instances =
        s->instances ? bench_download(b, desc->out_instances.buffer, count * sizeof *instances)
                     : NULL;
    rng random = {11};
    uint32_t found = 0;
    for (uint32_t sample = 0; sample < CHECKED_QUERIES && sample < count; sample++) {
        const uint32_t i = count > CHECKED_QUERIES ? rng_below(&random, count) : sample;
        const bool hit = hits[i].triangle != GPUPRIM_NONE;
        const uint32_t instance = instances ? instances[i] : hit ? 0 : GPUPRIM_NONE;
        if (scene_check_hit(s, &traced->rays[i], &hits[i], instance, desc->any_hit)) {
            return false;
        }
        found += hit;
    }
    return found > 0;
}

static batch make_timed_batch(bench *b, const trace_job *job) {
    /* RAY_COUNT rays exactly fill a block of 128 MiB, so an offset leaves room for one fewer. */
    const uint32_t most = job->offset ? RAY_COUNT - 1 : RAY_COUNT;
    return make_batch(b, job, job->kind == FROM_BALL || job->kind == DISTANT ? FEW_RAYS : most);
}

static void measure(bench *b, const char *name, const batch *rays, bench_job job) {
    job.input = (bench_input){rays->desc.rays.buffer, .stride = sizeof(gpuprim_ray)};
    job.judge = (bench_judge){sample_agrees, rays};
    bench_measure(b, name, &job);
}

void bench_trace(bench *b, const trace_job *job) {
    batch rays = make_timed_batch(b, job);
    measure(b, job->name, &rays, (bench_job){.run = run_trace, .user = &rays.desc});
}

static gpuprim_status run_pass(gpuprim_context *gp, void *pass) {
    return gpuprim_dispatch(gp, &(gpuprim_dispatch_desc){.passes = pass, .pass_count = 1});
}

void bench_trace_by_module(bench *b, const trace_job *job, bool hooked) {
    gpuprim_context *gp = bench_context(b, job->name);
    const gpuprim_glsl_desc module = {GPUPRIM_MODULE_BVH, "scene", .binding = 2,
                                      .accept = hooked ? "is_opaque" : NULL};
    const bench_shader *shader = &bench_shaders[hooked ? BENCH_HOOKED_HITS : BENCH_CLOSEST_HIT];
    const gpuprim_kernel_desc source = {.source = shader->text,
                                        .name = hooked ? "hooked_hits" : "closest_hit",
                                        .modules = &module,
                                        .module_count = 1};
    gpuprim_kernel *kernel = NULL;
    bench_check(gp, gpuprim_kernel_create(gp, &source, &kernel));
    gpuprim_bvh_info info;
    bench_check(gp, gpuprim_bvh_get_info(gp, job->desc.bvh, &info));
    const batch rays = make_timed_batch(b, job);
    gpuprim_pass pass = {
        .kernel = kernel,
        .bindings = {{.view = rays.desc.rays, .item_size = sizeof(gpuprim_ray)},
                     {.view = rays.desc.out_hits, .item_size = sizeof(gpuprim_hit)},
                     {.view.buffer = info.buffer}},
        .count = rays.desc.count};
    measure(b, job->name, &rays, (bench_job){.run = run_pass, .user = &pass});
    gpuprim_kernel_destroy(gp, kernel);
}

bool bench_traces_right(bench *b, const void *sample) {
    const trace_sample *s = sample;
    gpuprim_context *gp = bench_context(b, s->job.name);
    const batch rays = make_batch(b, &s->job, s->count);
    bench_check(gp, gpuprim_trace(gp, &rays.desc));
    return sample_agrees(b, &rays);
}
