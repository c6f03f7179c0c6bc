/* BVHs of meshes and of boxes, which are built, queried and refitted; and the ray tree. */
#include "scenes.h"

#include "allocate.h"

#include <stdlib.h>

enum {
    ROOM_A_BOX = 8 /* for the items that one touches on average */
};

void build_bvh(soak *s, gpuprim_bvh **bvh, gpuprim_bvh_build_desc desc) {
    if (!*bvh) {
        require(s, gpuprim_bvh_create(s->gp, &(gpuprim_bvh_desc){0}, bvh));
    }
    desc.bvh = *bvh;
    called(s, gpuprim_bvh_build(s->gp, &desc));
    gpuprim_bvh_info info;
    require(s, gpuprim_bvh_get_info(s->gp, *bvh, &info));
    take_copy(s, info.bounds, sizeof(box) / 4);
}

bool are_bounds_of(const box *exact, const box *bounds) {
    const float margin = 1e-3f;
    bool right = true;
    for (int axis = 0; axis < 3; axis++) {
        right = right && fabsf(bounds->low[axis] - exact->low[axis]) <= margin &&
                fabsf(bounds->high[axis] - exact->high[axis]) <= margin;
    }
    return right;
}

static gpuprim_bvh_build_desc triangles_of(soak *s, const mesh *m) {
    return (gpuprim_bvh_build_desc){
        .vertices = uploaded(s, m->positions, m->vertex_count * sizeof(float[3])),
        .vertex_count = m->vertex_count,
        .indices = uploaded(s, m->indices, m->triangle_count * sizeof(uint32_t[3])),
        .index_size = sizeof *m->indices,
        .count.max = m->triangle_count};
}

static void run_build(soak *s, const input *in) {
    gpuprim_bvh_build_desc desc = triangles_of(s, &in->ring);
    desc.thorough = is_thorough(in);
    build_bvh(s, &s->made.mesh, desc);
}

static bool bounds_ring(const input *in, const result *r) {
    return are_bounds_of(&in->ring_scene.bounds, r->out[0]);
}

static void run_refit(soak *s, const input *in) {
    gpuprim_bvh_build_desc desc = triangles_of(s, &in->twisted);
    desc.refit = true;
    build_bvh(s, &s->made.mesh, desc);
}

static bool bounds_twisted(const input *in, const result *r) {
    return are_bounds_of(&in->twisted_scene.bounds, r->out[0]);
}

static void run_pipes(soak *s, const input *in) {
    gpuprim_bvh_build_desc desc = triangles_of(s, &in->pipes);
    desc.thorough = true;
    desc.segments.offsets = uploaded(s, in->pipe_offsets, (size_t)4 * (in->pipe_count + 1));
    desc.segments.count.max = in->pipe_count;
    build_bvh(s, &s->made.pipes, desc);
}

static bool bounds_pipes(const input *in, const result *r) {
    return are_bounds_of(&in->pipe_scene.bounds, r->out[0]);
}

static void run_boxes(soak *s, const input *in) {
    build_bvh(s, &s->made.boxes,
              (gpuprim_bvh_build_desc){
                  .boxes = uploaded(s, in->padded_boxes, in->probe_count * sizeof(float[8])),
                  .count.max = in->probe_count,
                  .padded_boxes = true});
}

static bool bounds_boxes(const input *in, const result *r) {
    box all = EMPTY_BOX;
    for (uint32_t i = 0; i < in->probe_count; i++) {
        all = box_union(all, in->boxes[i]);
    }
    return are_bounds_of(&all, r->out[0]);
}

gpuprim_view probes_of(soak *s, const input *in) {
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

static void list_overlaps(soak *s, const input *in, gpuprim_query_overlap_desc desc) {
    desc.capacity = ROOM_A_BOX * in->probe_count;
    desc.out_count = take_output(s, 1);
    desc.out_indices = take_list(s, desc.capacity, desc.out_count);
    desc.out_offsets = take_output(s, in->probe_count + 1);
    called(s, gpuprim_query_overlap(s->gp, &desc));
}

static void run_overlap(soak *s, const input *in) {
    list_overlaps(
        s, in,
        (gpuprim_query_overlap_desc){.bvh = s->made.mesh,
                                     .boxes = uploaded(s, in->boxes, in->probe_count * sizeof(box)),
                                     .count.max = in->probe_count});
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

static void run_pairs(soak *s, const input *in) {
    list_overlaps(s, in,
                  (gpuprim_query_overlap_desc){
                      .bvh = s->made.boxes, .queries_are_items = true, .margin = in->margin});
}

static box widened(box b, float margin) {
    for (int axis = 0; axis < 3; axis++) {
        b.low[axis] -= margin;
        b.high[axis] += margin;
    }
    return b;
}

static bool are_pairs(const input *in, const result *r) {
    const float rounding = 1e-6f;
    const uint32_t *indices = r->out[1], *offsets = r->out[2];
    const box_set items = {in->boxes, in->boxes, in->probe_count};
    bool right = are_offsets(offsets, in->probe_count, r->out[0], ROOM_A_BOX * in->probe_count);
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const box inner = widened(in->boxes[i], in->margin - rounding);
        const box outer = widened(in->boxes[i], in->margin + rounding);
        right = right && !box_check_overlaps(&items, (uint32_t)i + 1, &inner, &outer,
                                             indices + offsets[i], offsets[i + 1] - offsets[i]);
    }
    return right;
}

gpuprim_trace_desc rays_of(soak *s, const input *in, uint32_t count) {
    return (gpuprim_trace_desc){.rays = uploaded(s, in->rays, in->ray_count * sizeof(gpuprim_ray)),
                                .count.max = count};
}

static bool are_hits_in(const scene *of, const input *in, uint32_t count, const gpuprim_hit *hits) {
    bool right = true;
    FOR_EACH_SAMPLE(i, count) {
        const uint32_t only = hits[i].triangle != GPUPRIM_NONE ? 0 : GPUPRIM_NONE;
        right = right && !scene_check_hit(of, &in->rays[i], &hits[i], only, false);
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
    return are_hits_in(&in->ring_scene, in, in->ray_count, r->out[0]);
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

static void run_pipe_trace(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->probe_count);
    desc.bvh = s->made.pipes;
    desc.out_hits = take_output(s, HIT_WORDS * in->probe_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool hit_pipes(const input *in, const result *r) {
    return are_hits_in(&in->pipe_scene, in, in->probe_count, r->out[0]);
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
                                      {"build of pipes", run_pipes, bounds_pipes},
                                      {"trace of pipes", run_pipe_trace, hit_pipes},
                                      {"build of boxes", run_boxes, bounds_boxes},
                                      {"pairs within a margin", run_pairs, are_pairs},
                                      {0}};
