/* A BVH of a mesh, which is built, queried, refitted and instanced; and the ray tree. */
#include "allocate.h"
#include "soak.h"

#include <stdlib.h>

enum {
    HIT_WORDS = sizeof(gpuprim_hit) / 4,
    ROOM_A_BOX = 8 /* for the triangles that one touches on average */
};

/* A build's output is its bounds. The queries that follow judge the rest. */
static void build(soak *s, gpuprim_bvh **bvh, gpuprim_bvh_build_desc desc) {
    if (!*bvh) {
        require(s, gpuprim_bvh_create(s->gp, &(gpuprim_bvh_desc){0}, bvh));
    }
    desc.bvh = *bvh;
    called(s, gpuprim_bvh_build(s->gp, &desc));
    gpuprim_bvh_info info;
    require(s, gpuprim_bvh_get_info(s->gp, *bvh, &info));
    take_copy(s, info.bounds, sizeof(box) / 4);
}

static bool are_bounds_of(const scene *of, const box *bounds) {
    const float margin = 1e-3f;
    bool right = true;
    for (int axis = 0; axis < 3; axis++) {
        right = right && fabsf(bounds->low[axis] - of->bounds.low[axis]) <= margin &&
                fabsf(bounds->high[axis] - of->bounds.high[axis]) <= margin;
    }
    return right;
}

static void build_mesh(soak *s, const mesh *m, bool refit, bool thorough) {
    build(s, &s->made.mesh,
          (gpuprim_bvh_build_desc){
              .vertices = uploaded(s, m->positions, m->vertex_count * sizeof(float[3])),
              .vertex_count = m->vertex_count,
              .indices = uploaded(s, m->indices, m->triangle_count * sizeof(uint32_t[3])),
              .index_size = sizeof *m->indices,
              .count.max = m->triangle_count,
              .refit = refit,
              .thorough = thorough});
}

/* Frames of one input must give the same trees, since those decide the order of overlaps. */
static bool is_thorough(const input *in) {
    return in->number == 1;
}

static void run_build(soak *s, const input *in) {
    build_mesh(s, &in->ring, false, is_thorough(in));
}

static bool bounds_ring(const input *in, const result *r) {
    return are_bounds_of(&in->ring_scene, r->out[0]);
}

static void run_refit(soak *s, const input *in) {
    build_mesh(s, &in->twisted, true, false);
}

static bool bounds_twisted(const input *in, const result *r) {
    return are_bounds_of(&in->twisted_scene, r->out[0]);
}

static void run_instances(soak *s, const input *in) {
    const uint32_t count = in->instances.instance_count;
    const gpuprim_bvh *const meshes[] = {s->made.mesh};
    build(s, &s->made.instances,
          (gpuprim_bvh_build_desc){.meshes = meshes,
                                   .mesh_count = 1,
                                   .transforms =
                                       uploaded(s, in->transforms, count * sizeof(transform)),
                                   .count.max = count,
                                   .thorough = is_thorough(in)});
}

static bool bounds_instances(const input *in, const result *r) {
    return are_bounds_of(&in->instances, r->out[0]);
}

static gpuprim_view probes_of(soak *s, const input *in) {
    return uploaded(s, in->probes, in->probe_count * sizeof(point));
}

static void run_closest(soak *s, const input *in) {
    const gpuprim_query_closest_desc desc = {.bvh = s->made.mesh,
                                             .queries = probes_of(s, in),
                                             .count.max = in->probe_count,
                                             .out_hits =
                                                 take_output(s, HIT_WORDS * in->probe_count)};
    called(s, gpuprim_query_closest(s->gp, &desc));
}

static bool are_closest(const input *in, const result *r) {
    const gpuprim_hit *hits = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        right = right &&
                !scene_check_closest(&in->ring_scene, in->probes[i].at, INFINITY, &hits[i], NULL);
    }
    return right;
}

static void run_inside(soak *s, const input *in) {
    const gpuprim_query_inside_desc desc = {.bvh = s->made.mesh,
                                            .queries = probes_of(s, in),
                                            .count.max = in->probe_count,
                                            .out_flags = take_output(s, in->probe_count)};
    called(s, gpuprim_query_inside(s->gp, &desc));
}

static bool are_sides(const input *in, const result *r) {
    const uint32_t *flags = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const scene_side side =
            scene_side_of(&in->ring_scene, in->probes[i].at, (float[]){0, 0, 1});
        right =
            right && (side == SCENE_UNSURE ? flags[i] <= 1 : flags[i] == (side == SCENE_INSIDE));
    }
    return right;
}

static void run_overlap(soak *s, const input *in) {
    gpuprim_query_overlap_desc desc = {.bvh = s->made.mesh,
                                       .boxes =
                                           uploaded(s, in->boxes, in->probe_count * sizeof(box)),
                                       .count.max = in->probe_count,
                                       .capacity = ROOM_A_BOX * in->probe_count};
    desc.out_count = take_output(s, 1);
    desc.out_indices = take_list(s, desc.capacity, desc.out_count);
    desc.out_offsets = take_output(s, in->probe_count + 1);
    called(s, gpuprim_query_overlap(s->gp, &desc));
}

static bool are_overlaps(const input *in, const result *r) {
    const uint32_t *indices = r->out[1], *offsets = r->out[2];
    box *boxes = allocate(in->ring.triangle_count, sizeof *boxes);
    for (uint32_t i = 0; i < in->ring.triangle_count; i++) {
        boxes[i] = box_of_triangle(&in->ring, i);
    }
    const box_set items = {boxes, boxes, in->ring.triangle_count};
    bool right = are_offsets(offsets, in->probe_count, r->out[0], ROOM_A_BOX * in->probe_count);
    FOR_EACH_SAMPLE(i, in->probe_count) {
        right = right && !box_check_overlaps(&items, 0, &in->boxes[i], &in->boxes[i],
                                             indices + offsets[i], offsets[i + 1] - offsets[i]);
    }
    free(boxes);
    return right;
}

static gpuprim_trace_desc rays_of(soak *s, const input *in, uint32_t count) {
    return (gpuprim_trace_desc){.rays = uploaded(s, in->rays, in->ray_count * sizeof(gpuprim_ray)),
                                .count.max = count};
}

/* `instances` is null for a scene that has none. */
static bool are_hits_in(const scene *of, const input *in, uint32_t count, const gpuprim_hit *hits,
                        const uint32_t *instances) {
    bool right = true;
    FOR_EACH_SAMPLE(i, count) {
        const uint32_t only = hits[i].triangle != GPUPRIM_NONE ? 0 : GPUPRIM_NONE;
        right = right && !scene_check_hit(of, &in->rays[i], &hits[i],
                                          instances ? instances[i] : only, false);
    }
    return right;
}

static void run_trace(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->ray_count);
    desc.bvh = s->made.mesh;
    desc.out_hits = take_output(s, HIT_WORDS * in->ray_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static void run_tree_trace(soak *s, const input *in) {
    gpuprim_ray_tree **tree = &s->made.ray_trees[in->number];
    if (!*tree) {
        const gpuprim_ray_tree_desc desc = ray_tree_desc_of(&in->ring);
        require(s, gpuprim_ray_tree_create(s->gp, &desc, tree));
    }
    gpuprim_trace_desc desc = rays_of(s, in, in->ray_count);
    desc.tree = *tree;
    desc.out_hits = take_output(s, HIT_WORDS * in->ray_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool hit_ring(const input *in, const result *r) {
    return are_hits_in(&in->ring_scene, in, in->ray_count, r->out[0], NULL);
}

/* An any-hit trace may return any of a ray's hits, so only the flags are compared. */
static void run_any_hit(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->probe_count);
    desc.bvh = s->made.mesh;
    desc.any_hit = true;
    desc.out_flags = take_output(s, in->probe_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool are_blocked(const input *in, const result *r) {
    const uint32_t *flags = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const crossing_range crossings = scene_crossings(&in->twisted_scene, &in->rays[i]);
        right = right && flags[i] >= (crossings.least > 0) && flags[i] <= (crossings.most > 0);
    }
    return right;
}

static void run_instance_trace(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->probe_count);
    desc.bvh = s->made.instances;
    desc.out_hits = take_output(s, HIT_WORDS * in->probe_count);
    desc.out_instances = take_output(s, in->probe_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool hit_instances(const input *in, const result *r) {
    return are_hits_in(&in->instances, in, in->probe_count, r->out[0], r->out[1]);
}

/* Until the refit, the mesh's BVH holds the ring; after it, the twisted ring. */
const operation scene_operations[] = {{"BVH build", run_build, bounds_ring},
                                      {"closest point", run_closest, are_closest},
                                      {"inside", run_inside, are_sides},
                                      {"overlap", run_overlap, are_overlaps},
                                      {"BVH trace", run_trace, hit_ring},
                                      {"ray tree trace", run_tree_trace, hit_ring},
                                      {"BVH refit", run_refit, bounds_twisted},
                                      {"any hit", run_any_hit, are_blocked},
                                      {"build of instances", run_instances, bounds_instances},
                                      {"trace of instances", run_instance_trace, hit_instances},
                                      {0}};
