/* A BVH of instances, of each pipe, of no mesh and of the twisted ring; and its queries. */
#include "closest_reference.h"
#include "scenes.h"

static void update_instances(soak *s, const input *in, bool refit) {
    const instanced *placed = &in->instances;
    const size_t count = placed->all.instance_count;
    const gpuprim_bvh *const meshes[] = {s->made.pipes, NULL, s->made.mesh};
    build_bvh(s, &s->made.instances,
              (gpuprim_bvh_build_desc){
                  .meshes = meshes,
                  .mesh_count = 3,
                  .transforms = refit ? uploaded(s, placed->columns, count * sizeof(float[16]))
                                      : uploaded(s, placed->transforms, count * sizeof(transform)),
                  .mesh_indices = uploaded(s, placed->mesh_indices, 4 * count),
                  .count.max = (uint32_t)count,
                  .refit = refit,
                  .thorough = is_thorough(in),
                  .masks = refit ? uploaded(s, placed->masks, 4 * count) : (gpuprim_view){0},
                  .column_major = refit});
}

static void run_build(soak *s, const input *in) {
    update_instances(s, in, false);
}

static void run_refit(soak *s, const input *in) {
    update_instances(s, in, true);
}

static bool bounds_instances(const input *in, const result *r) {
    return are_bounds_of(&in->instances.all.bounds, r->out[0]);
}

/* The library numbers a pipe's triangles among those of all pipes, and the reference from 0. */
static gpuprim_hit in_own_mesh(const input *in, gpuprim_hit hit, uint32_t instance) {
    const instanced *placed = &in->instances;
    if (instance < placed->all.instance_count && placed->mesh_indices[instance] < in->pipe_count) {
        hit.triangle -= in->pipe_offsets[placed->mesh_indices[instance]];
    }
    return hit;
}

/* ---- Rays ---- */

static bool hit_instances_of(const scene *of, const input *in, const result *r) {
    const gpuprim_hit *hits = r->out[0];
    const uint32_t *instances = r->out[1];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const gpuprim_hit hit = in_own_mesh(in, hits[i], instances[i]);
        right = right && !scene_check_hit(of, &in->rays[i], &hit, instances[i], false);
    }
    return right;
}

static void run_trace(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->probe_count);
    desc.bvh = s->made.instances;
    desc.out_hits = take_output(s, HIT_WORDS * in->probe_count);
    desc.out_instances = take_output(s, in->probe_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool hit_all(const input *in, const result *r) {
    return hit_instances_of(&in->instances.all, in, r);
}

static void run_culled_trace(soak *s, const input *in) {
    gpuprim_trace_desc desc = rays_of(s, in, in->probe_count);
    desc.bvh = s->made.instances;
    desc.mask = QUERY_MASK;
    desc.cull_back_faces = true;
    desc.out_crossings = take_output(s, in->probe_count);
    called(s, gpuprim_trace(s->gp, &desc));
}

static bool cross_fronts(const input *in, const result *r) {
    const uint32_t *crossings = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const crossing_range all = scene_crossings(&in->instances.seen, &in->rays[i]);
        const uint32_t fronts = (uint32_t)((int32_t)all.least - all.winding) / 2;
        right = right && crossings[i] - fronts <= all.most - all.least;
    }
    return right;
}

static const char holes_source[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) readonly buffer Rays { vec4 rays[]; };\n"
    "layout(std430, binding = 1) writeonly buffer Hits { uvec4 hits[]; };\n"
    "layout(std430, binding = 2) writeonly buffer Instances { uint instances[]; };\n"
    "GPUPRIM_PARAMS { uint mask; } params;\n"
    "bool is_solid(uint triangle, vec2 weights, float t) { return triangle % 2u == 0u; }\n"
    "scene_ray load(uint i) {\n"
    "    vec4 start = rays[2u * i], way = rays[2u * i + 1u];\n"
    "    return scene_ray(start.xyz, start.w, way.xyz, way.w, params.mask);\n"
    "}\n"
    "void store(uint i, scene_hit hit) {\n"
    "    hits[i] = uvec4(floatBitsToUint(hit.t), hit.triangle, floatBitsToUint(hit.weights));\n"
    "    instances[i] = hit.instance;\n"
    "}\n"
    "void main() { scene_closest_hits(load, store); }\n";

static void run_kernel(soak *s, const input *in) {
    if (!s->made.holes) {
        const gpuprim_glsl_desc bvh = {
            .module = GPUPRIM_MODULE_BVH, .prefix = "scene", .binding = 3, .accept = "is_solid"};
        const gpuprim_kernel_desc desc = {
            .source = holes_source, .name = "holes", .modules = &bvh, .module_count = 1};
        require(s, gpuprim_kernel_create(s->gp, &desc, &s->made.holes));
    }
    gpuprim_bvh_info info;
    require(s, gpuprim_bvh_get_info(s->gp, s->made.instances, &info));
    const uint32_t mask = QUERY_MASK;
    gpuprim_pass pass = {
        .kernel = s->made.holes,
        .bindings =
            {[0].view = rays_of(s, in, in->probe_count).rays, [3].view.buffer = info.buffer},
        .count.max = in->probe_count,
        .params = &mask,
        .params_size = sizeof mask};
    pass.bindings[1].view = take_output(s, HIT_WORDS * in->probe_count);
    pass.bindings[2].view = take_output(s, in->probe_count);
    called(s, gpuprim_dispatch(s->gp, &(gpuprim_dispatch_desc){.passes = &pass, .pass_count = 1}));
}

static bool pass_through_holes(const input *in, const result *r) {
    return hit_instances_of(&in->instances.holed, in, r);
}

/* ---- Points ---- */

static placed_meshes as_seen(const input *in) {
    const instanced *placed = &in->instances;
    return (placed_meshes){placed->meshes,       placed->transforms, placed->all.instance_count,
                           placed->mesh_indices, placed->masks,      QUERY_MASK};
}

static void run_closest(soak *s, const input *in) {
    gpuprim_query_closest_desc desc = {.bvh = s->made.instances,
                                       .queries = probes_of(s, in),
                                       .count.max = in->probe_count,
                                       .mask = QUERY_MASK};
    desc.out_hits = take_output(s, HIT_WORDS * in->probe_count);
    desc.out_instances = take_output(s, in->probe_count);
    desc.out_signed_distances = take_output(s, in->probe_count);
    called(s, gpuprim_query_closest(s->gp, &desc));
}

static bool are_closest(const input *in, const result *r) {
    const placed_meshes seen = as_seen(in);
    const gpuprim_hit *hits = r->out[0];
    const uint32_t *instances = r->out[1];
    const float *distances = r->out[2];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        const float *probe = in->probes[i].at;
        const gpuprim_hit hit = in_own_mesh(in, hits[i], instances[i]);
        right = right && !placed_check_closest(&seen, probe, INFINITY, &hit, instances[i], NULL) &&
                fabsf(distances[i]) == hit.t &&
                placed_allows_side(&seen, probe, false, signbit(distances[i]));
    }
    return right;
}

static void run_inside(soak *s, const input *in) {
    const gpuprim_query_inside_desc desc = {.bvh = s->made.instances,
                                            .queries = probes_of(s, in),
                                            .count.max = in->probe_count,
                                            .out_flags = take_output(s, in->probe_count),
                                            .mask = QUERY_MASK};
    called(s, gpuprim_query_inside(s->gp, &desc));
}

static bool are_sides(const input *in, const result *r) {
    const placed_meshes seen = as_seen(in);
    const uint32_t *flags = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->probe_count) {
        right =
            right && flags[i] <= 1 && placed_allows_side(&seen, in->probes[i].at, false, flags[i]);
    }
    return right;
}

/* The instances have no masks until the refit. */
const operation instance_operations[] = {
    {"build of instances", run_build, bounds_instances},
    {"trace of instances", run_trace, hit_all},
    {"refit of instances", run_refit, bounds_instances},
    {"culled trace of instances", run_culled_trace, cross_fronts},
    {"host's ray kernel", run_kernel, pass_through_holes},
    {"closest point of instances", run_closest, are_closest},
    {"inside instances", run_inside, are_sides},
    {0}};
