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

static void make_clouds(input *in, rng *random) {
    in->points = uniform_cloud(in->items / 16, random);
    in->queries = uniform_cloud(in->items / 32, random);
    in->neighbours = sweep_make(in->points, allocate(in->points.count, sizeof(sweep_entry)));
    in->radius = cbrtf(0.6f / (float)in->points.count);
}

static void make_scenes(input *in, rng *random) {
    const uint32_t sides = (uint32_t)sqrtf((float)in->items / 128);
    const uint32_t rings = in->items / 64 / sides;
    in->ring = mesh_torus(rings, sides);
    in->twisted = mesh_torus(rings, sides);
    mesh_twist(&in->twisted);
    in->ring_scene = scene_of_mesh(&in->ring);
    in->twisted_scene = scene_of_mesh(&in->twisted);

    const uint32_t count = in->items / 1024;
    const float scale = 0.3f / cbrtf((float)count);
    in->transforms = allocate(count, sizeof *in->transforms);
    for (uint32_t i = 0; i < count; i++) {
        float place[3];
        points_in_box(&in->ring_scene.bounds, random, place, 1);
        in->transforms[i] = random_transform(random, (float[]){scale, scale, scale}, place);
    }
    in->instances = scene_of_instances(&in->twisted_scene, in->transforms, NULL, count);
}

static void make_probes(input *in, rng *random) {
    const float reach = 2 / sqrtf((float)in->ring.triangle_count);
    in->probe_count = in->items / 32;
    in->probes = allocate(in->probe_count, sizeof *in->probes);
    in->boxes = allocate(in->probe_count, sizeof *in->boxes);
    for (uint32_t i = 0; i < in->probe_count; i++) {
        float *p = in->probes[i].at;
        points_in_box(&in->ring_scene.bounds, random, p, 1);
        in->boxes[i] = (box){{p[0] - reach, p[1] - reach, p[2] - reach},
                             {p[0] + reach, p[1] + reach, p[2] + reach}};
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
    make_scenes(in, random);
    make_probes(in, random);
    make_rays(in, random);
    make_graph(in, random);
}

void input_free(input *in) {
    void *const arrays[] = {in->words,
                            in->small,
                            in->sorted,
                            in->permutation,
                            in->segments.offsets,
                            in->points.points,
                            in->queries.points,
                            in->neighbours.entries,
                            in->transforms,
                            in->probes,
                            in->boxes,
                            in->rays};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) {
        free(arrays[i]);
    }
    scene_free(&in->instances);
    scene_free(&in->twisted_scene);
    scene_free(&in->ring_scene);
    mesh_free(&in->twisted);
    mesh_free(&in->ring);
    graph_free(&in->graph);
}
