#include "inputs.h"

#include "allocate.h"
#include "array_reference.h"
#include "scene_inputs.h"

#include <stdlib.h>
#include <string.h>

static void make_arrays(input *in, rng *random) {
    const uint32_t n = in->items;
    in->words = allocate(n, 4);
    in->small = allocate(n, 4);
    in->sorted = allocate(n, 4);
    in->permutation = allocate(n, 4);
    make_keys(random, KEYS_RANDOM, GPUPRIM_U32, n, in->words);
    for (uint32_t i = 0; i < n; i++) {
        in->small[i] = rng_below(random, 3);
    }
    reference_sort((reference_order){.type = GPUPRIM_U32}, in->words, n, in->permutation);
    reference_gather(in->words, 4, n, in->permutation, n, in->sorted);
    const division_pattern patterns[] = {DIVIDE_MIXED, DIVIDE_SHORT, DIVIDE_MEDIUM};
    in->segments = make_division(random, patterns[in->number % 3], 0, n);
}

static cloud uniform_cloud(uint32_t count, rng *random) {
    const cloud c = {allocate(count, sizeof(point)), count, 3};
    cloud_uniform(c, random);
    return c;
}

/* Some queries are heavy: the first lies in a crowd beside the cube, and the next are far away.
 * Their number decides whether a grid sorts its tree. */
static void make_heavy(input *in, uint32_t far_count) {
    const uint32_t crowd = in->points.count / 32 + 300;
    cloud_transform((cloud){in->points.points, crowd, 3}, 1e-4f, 1.25f);
    in->queries.points[0] = in->points.points[0];
    cloud_transform((cloud){in->queries.points + 1, far_count, 3}, 9, -10);
}

static void make_clouds(input *in, rng *random) {
    in->points = uniform_cloud(in->items / 16, random);
    in->queries = uniform_cloud(in->items / 32, random);
    if (in->number % 3 != 0 && in->queries.count > 300) {
        make_heavy(in, in->number % 3 == 1 ? 3 : 100);
    }
    in->neighbours = sweep_make(in->points, allocate(in->points.count, sizeof(sweep_entry)));
    in->radius = cbrtf(0.6f / (float)in->points.count);
}

static void make_rings(input *in) {
    const uint32_t sides = (uint32_t)sqrtf((float)in->items / 128);
    const uint32_t rings = in->items / 64 / sides;
    in->ring = mesh_torus(rings, sides);
    in->twisted = mesh_torus(rings, sides);
    mesh_twist(&in->twisted);
    in->ring_scene = scene_of_mesh(&in->ring);
    in->twisted_scene = scene_of_mesh(&in->twisted);
}

static void make_pipes(input *in, rng *random) {
    const uint32_t sides = 12, each = 2 * sides; /* a pipe's vertices, and its triangles */
    in->pipe_count = 2 + in->items / 8192;
    const uint32_t total = each * in->pipe_count;
    in->pipes = (mesh){allocate(total, sizeof(float[3])), total,
                       allocate(total, sizeof(uint32_t[3])), total};
    in->pipe_offsets = allocate(in->pipe_count + 1, 4);
    for (uint32_t first = 0; first < total; first += each) {
        float start[3], end[3];
        points_in_box(&in->ring_scene.bounds, random, start, 1);
        for (size_t axis = 0; axis < 3; axis++) {
            end[axis] = copysignf(1 + rng_unit(random), -start[axis]);
        }
        mesh one = mesh_pipe(sides, end, 0.2f / sqrtf((float)in->pipe_count));
        for (size_t i = 0; i < (size_t)3 * each; i++) {
            in->pipes.positions[(size_t)3 * first + i] = one.positions[i] + start[i % 3];
            in->pipes.indices[(size_t)3 * first + i] = one.indices[i] + first;
        }
        mesh_free(&one);
        in->pipe_offsets[first / each + 1] = first + each;
    }
    in->pipe_scene = scene_of_mesh(&in->pipes);
}

/* Shrinks the odd triangles to points. The scene owns its mesh's indices. */
static scene with_holes(mesh m) {
    uint32_t *indices = allocate(m.triangle_count, sizeof(uint32_t[3]));
    for (size_t i = 0; i < (size_t)3 * m.triangle_count; i++) {
        indices[i] = m.indices[i / 3 % 2 ? i / 3 * 3 : i];
    }
    m.indices = indices;
    return scene_of_mesh(&m);
}

static void list_meshes(input *in) {
    instanced *placed = &in->instances;
    placed->meshes = allocate(in->pipe_count + 2, sizeof(scene));
    placed->holed_meshes = allocate(in->pipe_count + 2, sizeof(scene));
    for (uint32_t i = 0; i < in->pipe_count + 2; i++) {
        mesh m = i > in->pipe_count ? in->twisted : (mesh){0};
        if (i < in->pipe_count) {
            m = in->pipes;
            m.indices += (size_t)3 * in->pipe_offsets[i];
            m.triangle_count = in->pipe_offsets[i + 1] - in->pipe_offsets[i];
        }
        placed->meshes[i] = scene_of_mesh(&m);
        placed->holed_meshes[i] = with_holes(m);
    }
}

/* Half are of the ring. They are scaled unevenly, and a third are mirrored. */
static void make_instances(input *in, rng *random) {
    list_meshes(in);
    instanced *placed = &in->instances;
    const uint32_t count = in->items / 1024;
    const float scale = 0.4f / cbrtf((float)count);
    placed->transforms = allocate(count, sizeof(transform));
    placed->columns = allocate(count, sizeof(float[16]));
    placed->mesh_indices = allocate(count, 4);
    placed->masks = allocate(count, 4);
    transform *seen = allocate(count, sizeof *seen); /* zeros hide an instance */
    for (uint32_t i = 0; i < count; i++) {
        float place[3];
        points_in_box(&in->ring_scene.bounds, random, place, 1);
        const float scales[3] = {i % 3 ? scale : -scale, 0.7f * scale, 1.5f * scale};
        placed->transforms[i] = random_transform(random, scales, place);
        for (size_t at = 0; at < 12; at++) {
            placed->columns[(size_t)16 * i + at % 4 * 4 + at / 4] =
                placed->transforms[i].rows[at / 4][at % 4];
        }
        placed->mesh_indices[i] =
            i % 2 ? rng_below(random, in->pipe_count + 1) : in->pipe_count + 1;
        placed->masks[i] = (i + 1) % 7;
        if (placed->masks[i] & QUERY_MASK) {
            seen[i] = placed->transforms[i];
        }
    }
    placed->all =
        scene_of_instances(placed->meshes, placed->transforms, placed->mesh_indices, count);
    placed->seen = scene_of_instances(placed->meshes, seen, placed->mesh_indices, count);
    placed->holed = scene_of_instances(placed->holed_meshes, seen, placed->mesh_indices, count);
    free(seen);
}

static void free_instances(instanced *placed, uint32_t mesh_count) {
    for (uint32_t i = 0; i < mesh_count; i++) {
        free(placed->holed_meshes[i].mesh.indices);
        scene_free(&placed->holed_meshes[i]);
        scene_free(&placed->meshes[i]);
    }
    scene_free(&placed->all);
    scene_free(&placed->seen);
    scene_free(&placed->holed);
}

static void make_probes(input *in, rng *random) {
    const float reach = 2 / sqrtf((float)in->ring.triangle_count);
    in->probe_count = in->items / 32;
    in->probes = allocate(in->probe_count, sizeof *in->probes);
    in->boxes = allocate(in->probe_count, sizeof *in->boxes);
    in->padded_boxes = allocate(in->probe_count, sizeof(float[8]));
    in->margin = reach / 2;
    for (uint32_t i = 0; i < in->probe_count; i++) {
        float *p = in->probes[i].at;
        points_in_box(&in->ring_scene.bounds, random, p, 1);
        in->boxes[i] = (box){{p[0] - reach, p[1] - reach, p[2] - reach},
                             {p[0] + reach, p[1] + reach, p[2] + reach}};
        if (i == 0 && in->number % 3 != 0) {
            in->boxes[i] = in->ring_scene.bounds; /* a heavy query */
        }
        memcpy(in->padded_boxes + (size_t)8 * i, in->boxes[i].low, sizeof(float[3]));
        memcpy(in->padded_boxes + (size_t)8 * i + 4, in->boxes[i].high, sizeof(float[3]));
    }
}

/* The GPU reorders parallel rays and leaves the others, so its choice changes between frames. */
static void make_rays(input *in, rng *random) {
    in->ray_count = in->items / 2;
    in->rays = allocate(in->ray_count, sizeof *in->rays);
    rays_in_box(&in->ring, random, in->rays, in->ray_count);
    for (uint32_t i = 1; i < in->ray_count && in->number != 1; i++) {
        memcpy(in->rays[i].direction, in->rays[0].direction, sizeof in->rays[i].direction);
    }
}

/* Sparse enough to have many components. Vertex 0 is a hub, so a search from it goes far. */
static void make_graph(input *in, rng *random) {
    const uint32_t vertices = in->items / 16;
    in->graph = graph_random(random, vertices, 3 * vertices, 2);
    uint32_t *memory = allocate(vertices, 2 * sizeof *memory);
    in->depth = graph_search(&in->graph, (const uint32_t[]){0}, 1, memory, memory + vertices);
    free(memory);
}

void input_make(input *in, uint32_t number, uint32_t items, rng *random) {
    *in = (input){.number = number, .items = items + number * (items / 16 + 1)};
    make_arrays(in, random);
    make_clouds(in, random);
    make_rings(in);
    make_pipes(in, random);
    make_instances(in, random);
    make_probes(in, random);
    make_rays(in, random);
    make_graph(in, random);
}

void input_free(input *in) {
    free_instances(&in->instances, in->pipe_count + 2);
    void *const arrays[] = {in->words,
                            in->small,
                            in->sorted,
                            in->permutation,
                            in->segments.offsets,
                            in->points.points,
                            in->queries.points,
                            in->neighbours.entries,
                            in->pipe_offsets,
                            in->instances.meshes,
                            in->instances.holed_meshes,
                            in->instances.transforms,
                            in->instances.columns,
                            in->instances.mesh_indices,
                            in->instances.masks,
                            in->padded_boxes,
                            in->probes,
                            in->boxes,
                            in->rays};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        free(arrays[i]);
    }
    scene_free(&in->pipe_scene);
    mesh_free(&in->pipes);
    scene_free(&in->twisted_scene);
    scene_free(&in->ring_scene);
    mesh_free(&in->twisted);
    mesh_free(&in->ring);
    graph_free(&in->graph);
}
