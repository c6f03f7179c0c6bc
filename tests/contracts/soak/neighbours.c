/* The grid and the point tree, their queries, and a host's kernel that walks the grid. Equal input
 * gives these queries equal output in the same order, so their lists are hashed as they are. */
#include "soak.h"

enum {
    K = 8,
    ROOM_A_QUERY = 4, /* for the 2.5 points that a radius holds on average */
    CROWD = 4         /* points within the radius, the centre included */
};

static gpuprim_view view_of(soak *s, cloud c) {
    return uploaded(s, c.points, c.count * sizeof(point));
}

static sweep_query query_at(point position, float radius) {
    return (sweep_query){position, radius * radius, GPUPRIM_NONE};
}

static void run_grid_build(soak *s, const input *in) {
    if (!s->made.grid) {
        require(s, gpuprim_grid_create(s->gp, &(gpuprim_grid_desc){0}, &s->made.grid));
    }
    const gpuprim_grid_build_desc desc = {
        .grid = s->made.grid, .points = view_of(s, in->points), .count.max = in->points.count};
    called(s, gpuprim_grid_build(s->gp, &desc));
    gpuprim_grid_info info;
    require(s, gpuprim_grid_get_info(s->gp, s->made.grid, &info));
    take_copy(s, info.sorted_points, 4 * in->points.count);
}

static void run_tree_build(soak *s, const input *in) {
    if (!s->made.tree) {
        require(s, gpuprim_point_tree_create(s->gp, &(gpuprim_point_tree_desc){0}, &s->made.tree));
    }
    const gpuprim_point_tree_build_desc desc = {
        .tree = s->made.tree, .points = view_of(s, in->points), .count.max = in->points.count};
    called(s, gpuprim_point_tree_build(s->gp, &desc));
    gpuprim_point_tree_info info;
    require(s, gpuprim_point_tree_get_info(s->gp, s->made.tree, &info));
    take_copy(s, info.sorted_points, 4 * in->points.count);
}

static bool has_each_point_once(const input *in, const result *r) {
    const uint32_t *slot = r->out[0];
    uint32_t *seen = r->spare[0];
    for (uint32_t i = 0; i < in->points.count; i++, slot += 4) {
        const uint32_t index = slot[3];
        if (index >= in->points.count || seen[index]++ != 0 ||
            !same_words(slot, &in->points.points[index], 3)) {
            return false;
        }
    }
    return true;
}

static void find_nearest(soak *s, const input *in, gpuprim_query_knn_desc desc) {
    desc.queries = view_of(s, in->queries);
    desc.count.max = in->queries.count;
    desc.k = K;
    desc.out_indices = take_output(s, K * in->queries.count);
    called(s, gpuprim_query_knn(s->gp, &desc));
}

static void run_grid_knn(soak *s, const input *in) {
    find_nearest(s, in, (gpuprim_query_knn_desc){.grid = s->made.grid});
}

static void run_tree_knn(soak *s, const input *in) {
    find_nearest(s, in, (gpuprim_query_knn_desc){.tree = s->made.tree});
}

static bool are_nearest(const input *in, const result *r) {
    const uint32_t *indices = r->out[0];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->queries.count) {
        const sweep_query query = query_at(in->queries.points[i], INFINITY);
        right = right && sweep_is_nearest(&in->neighbours, query, K, indices + K * i, NULL);
    }
    return right;
}

static void find_within(soak *s, const input *in, gpuprim_query_radius_desc desc) {
    desc.queries = view_of(s, in->queries);
    desc.count.max = in->queries.count;
    desc.radius = in->radius;
    desc.capacity = ROOM_A_QUERY * in->queries.count;
    desc.out_count = take_output(s, 1);
    desc.out_indices = take_list(s, desc.capacity, desc.out_count);
    desc.out_offsets = take_output(s, in->queries.count + 1);
    called(s, gpuprim_query_radius(s->gp, &desc));
}

static void run_grid_radius(soak *s, const input *in) {
    find_within(s, in, (gpuprim_query_radius_desc){.grid = s->made.grid});
}

static void run_tree_radius(soak *s, const input *in) {
    find_within(s, in, (gpuprim_query_radius_desc){.tree = s->made.tree});
}

static bool are_within(const input *in, const result *r) {
    const uint32_t *indices = r->out[1], *offsets = r->out[2];
    const uint32_t count = in->queries.count;
    bool right = are_offsets(offsets, count, r->out[0], ROOM_A_QUERY * count);
    FOR_EACH_SAMPLE(i, count) {
        const sweep_query query = query_at(in->queries.points[i], in->radius);
        right = right && sweep_is_within(&in->neighbours, query, offsets[i + 1] - offsets[i],
                                         indices + offsets[i], NULL);
    }
    return right;
}

static void run_knn_grid(soak *s, const input *in) {
    gpuprim_query_knn_grid_desc desc = {.grid = s->made.grid,
                                        .queries = view_of(s, in->queries),
                                        .count.max = in->queries.count,
                                        .k = K};
    desc.out_radii2 = take_output(s, in->queries.count);
    desc.out_counts = take_output(s, in->queries.count);
    called(s, gpuprim_query_knn_grid(s->gp, &desc));
}

static bool are_spheres(const input *in, const result *r) {
    const float *radii2 = r->out[0];
    const uint32_t *counts = r->out[1];
    bool right = true;
    FOR_EACH_SAMPLE(i, in->queries.count) {
        const sweep_query query = query_at(in->queries.points[i], INFINITY);
        right =
            right && sweep_is_sphere(&in->neighbours, query, K, radii2[i], counts[i], NULL, NULL);
    }
    return right;
}

static void find_clusters(soak *s, const input *in, gpuprim_query_clusters_desc desc) {
    desc.radius = in->radius;
    desc.out_count = take_output(s, 1);
    desc.out_labels = take_output(s, in->points.count);
    called(s, gpuprim_query_clusters(s->gp, &desc));
}

static void run_grid_clusters(soak *s, const input *in) {
    find_clusters(s, in, (gpuprim_query_clusters_desc){.grid = s->made.grid});
}

static void run_tree_clusters(soak *s, const input *in) {
    find_clusters(s, in, (gpuprim_query_clusters_desc){.tree = s->made.tree});
}

static bool are_clusters(const input *in, const result *r) {
    const uint32_t count = sweep_clusters(&in->neighbours, in->radius * in->radius, r->spare[0]);
    return same_words(r->out[0], &count, 1) && same_words(r->out[1], r->spare[0], in->points.count);
}

/* Lists the points that lie in a crowd, in whatever order their invocations finish. */
static const char crowding_source[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) buffer Count { uint count; };\n"
    "layout(std430, binding = 1) writeonly buffer Crowded { uint crowded[]; };\n"
    "GPUPRIM_PARAMS { float radius; uint crowd; } params;\n"
    "void main() {\n"
    "    uint slot = gpuprim_item();\n"
    "    if (slot >= gpuprim_item_count()) return;\n"
    "    grid_walk walk = grid_walk_radius(grid_point(slot), params.radius);\n"
    "    grid_for_each(walk, other) {}\n"
    "    if (walk.count >= params.crowd) crowded[atomicAdd(count, 1u)] = grid_index(slot);\n"
    "}\n";

static void run_kernel(soak *s, const input *in) {
    if (!s->made.crowding) {
        const gpuprim_glsl_desc grid = {
            .module = GPUPRIM_MODULE_GRID, .prefix = "grid", .binding = 2};
        const gpuprim_kernel_desc desc = {
            .source = crowding_source, .name = "crowding", .modules = &grid, .module_count = 1};
        require(s, gpuprim_kernel_create(s->gp, &desc, &s->made.crowding));
    }
    const gpuprim_view count = take_output(s, 1);
    called(s, gpuprim_fill(s->gp, &(gpuprim_fill_desc){.count.max = 1, .out_values = count}));
    gpuprim_grid_info info;
    require(s, gpuprim_grid_get_info(s->gp, s->made.grid, &info));
    const struct {
        float radius;
        uint32_t crowd;
    } params = {in->radius, CROWD};
    const gpuprim_pass pass = {.kernel = s->made.crowding,
                               .bindings = {{.view = count},
                                            {.view = take_set(s, in->points.count, count)},
                                            {.view.buffer = info.buffer}},
                               .count = info.finite_count,
                               .params = &params,
                               .params_size = sizeof params};
    called(s, gpuprim_dispatch(s->gp, &(gpuprim_dispatch_desc){.passes = &pass, .pass_count = 1}));
}

static bool are_crowded(const input *in, const result *r) {
    const uint32_t count = *(const uint32_t *)r->out[0];
    const uint32_t *crowded = r->out[1];
    uint32_t *listed = r->spare[0];
    bool right = count <= in->points.count;
    for (uint32_t i = 0; i < count && right; i++) {
        right = crowded[i] < in->points.count && listed[crowded[i]]++ == 0;
    }
    FOR_EACH_SAMPLE(i, in->points.count) {
        const sweep_query query = query_at(in->points.points[i], in->radius);
        right = right && listed[i] == (sweep_within(&in->neighbours, query, NULL).count >= CROWD);
    }
    return right;
}

const operation neighbour_operations[] = {{"grid build", run_grid_build, has_each_point_once},
                                          {"tree build", run_tree_build, has_each_point_once},
                                          {"grid k nearest", run_grid_knn, are_nearest},
                                          {"tree k nearest", run_tree_knn, are_nearest},
                                          {"grid radius", run_grid_radius, are_within},
                                          {"tree radius", run_tree_radius, are_within},
                                          {"kNN-grid search", run_knn_grid, are_spheres},
                                          {"grid clusters", run_grid_clusters, are_clusters},
                                          {"tree clusters", run_tree_clusters, are_clusters},
                                          {"host's kernel", run_kernel, are_crowded},
                                          {0}};
