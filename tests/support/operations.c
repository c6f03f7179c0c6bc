#include "operations.h"

#include "bvh_models.h"
#include "shaders/modules/bvh/layout.h"

#include <math.h>
#include <string.h>

/* ---- Describing a call ---- */

static void add_field(operation *op, operation_field field) {
    assert_true(op->field_count < sizeof op->fields / sizeof *op->fields);
    op->fields[op->field_count++] = field;
}

static void add_view(operation *op, operation_field field, const void *data) {
    *(gpuprim_view *)field.address =
        op->options.strided
            ? test_view_at(op->env, data, field.items, field.size, 4, field.size + 4)
            : test_view(op->env, data, field.items, field.size);
    add_field(op, field);
}

static void add_count(operation *op, const char *name, gpuprim_count *count, uint32_t n) {
    *count = op->options.gpu_counts ? test_gpu_count(op->env, n, n) : (gpuprim_count){.max = n};
    add_field(op, (operation_field){name, FIELD_COUNT, count, 0, 0});
}

/* These take the operation as `op`, and its descriptor as `d`. */
#define DESCRIBE(function, type)                                                                   \
    type *d = op->desc = test_array(op->env, 1, sizeof *d);                                        \
    op->desc_size = sizeof *d;                                                                     \
    op->call = call_##function
#define VIEW(kind, member, data, items, size)                                                      \
    add_view(op, (operation_field){#member, kind, &d->member, size, items}, data)
#define INPUT(member, data, items, size) VIEW(FIELD_INPUT, member, data, items, size)
#define OUTPUT(member, items, size) VIEW(FIELD_OUTPUT, member, NULL, items, size)
#define COUNT(member, n) add_count(op, #member, &d->member, n)
#define NUMBER(member, value)                                                                      \
    d->member = value;                                                                             \
    add_field(op, (operation_field){#member, FIELD_NUMBER, &d->member, sizeof d->member, 0})

#define CALLER(function)                                                                           \
    static gpuprim_status call_##function(gpuprim_context *gp, const void *desc) {                 \
        return gpuprim_##function(gp, desc);                                                       \
    }

/* ---- Data ---- */

static uint32_t *words_below(const operation *op, size_t n, uint32_t bound) {
    rng r = {n + bound};
    uint32_t *words = test_array(op->env, n, sizeof *words);
    for (size_t i = 0; i < n; i++) {
        words[i] = rng_below(&r, bound);
    }
    return words;
}

static uint32_t *multiples_of(const operation *op, size_t n, uint32_t step) {
    uint32_t *words = test_array(op->env, n, sizeof *words);
    for (uint32_t i = 0; i < n; i++) {
        words[i] = i * step;
    }
    return words;
}

static float *unit_floats(const operation *op, size_t n) {
    rng r = {n};
    float *floats = test_array(op->env, n, sizeof *floats);
    for (size_t i = 0; i < n; i++) {
        floats[i] = rng_unit(&r);
    }
    return floats;
}

/* ---- Arrays ---- */

CALLER(reduce)
static void reduce(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(reduce, gpuprim_reduce_desc);
    INPUT(values, unit_floats(op, 3 * (size_t)n), n, 12);
    NUMBER(type, (gpuprim_type)type);
    NUMBER(components, 3);
    NUMBER(op, GPUPRIM_MIN);
    COUNT(count, n);
    OUTPUT(out_total, 1, 12);
}

CALLER(scan)
static void scan(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(scan, gpuprim_scan_desc);
    INPUT(values, unit_floats(op, n), n, 4);
    NUMBER(type, (gpuprim_type)type);
    NUMBER(op, GPUPRIM_SUM);
    COUNT(count, n);
    OUTPUT(out_values, n, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(compact)
static void compact(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(compact, gpuprim_compact_desc);
    INPUT(flags, words_below(op, n, 2), n, 4);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    COUNT(count, n);
    INPUT(base, &(uint32_t){3}, 1, 4);
    NUMBER(capacity, n + 3);
    OUTPUT(out_indices, n + 3, 4);
    OUTPUT(out_records, n + 3, record_size);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(expand)
static void expand(operation *op, uint32_t n, uint32_t most) {
    DESCRIBE(expand, gpuprim_expand_desc);
    INPUT(counts, words_below(op, n, most + 1), n, 4);
    COUNT(count, n);
    NUMBER(capacity, most * n);
    OUTPUT(out_sources, d->capacity, 4);
    OUTPUT(out_ranks, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(gather)
static void gather(operation *op, uint32_t n, uint32_t record_size) {
    DESCRIBE(gather, gpuprim_gather_desc);
    INPUT(records, unit_floats(op, (size_t)n * record_size / 4), n, record_size);
    NUMBER(record_size, record_size);
    COUNT(record_count, n);
    INPUT(indices, words_below(op, n, n), n, 4);
    COUNT(count, n);
    OUTPUT(out_records, n, record_size);
}

CALLER(search)
static void search(operation *op, uint32_t n, uint32_t mode) {
    DESCRIBE(search, gpuprim_search_desc);
    INPUT(keys, multiples_of(op, n, 3), n, 4);
    NUMBER(key_type, GPUPRIM_U32);
    NUMBER(first_bit, 0);
    NUMBER(bit_count, 0);
    COUNT(key_count, n);
    INPUT(queries, words_below(op, n, 3 * n), n, 4);
    COUNT(count, n);
    NUMBER(mode, (gpuprim_search_mode)mode);
    OUTPUT(out_indices, n, 4);
}

CALLER(sort)
static void sort_pairs(operation *op, uint32_t n, uint32_t algorithm) {
    DESCRIBE(sort, gpuprim_sort_desc);
    /* An odd step makes the keys distinct, so that every algorithm has one right answer. */
    VIEW(FIELD_OUTPUT, keys, multiples_of(op, n, 0x9E3779B1u), n, 4);
    NUMBER(key_type, GPUPRIM_U32);
    NUMBER(first_bit, 0);
    NUMBER(bit_count, 0);
    VIEW(FIELD_OUTPUT, values, multiples_of(op, n, 1), n, 4);
    COUNT(count, n);
    NUMBER(algorithm, (gpuprim_sort_algorithm)algorithm);
    NUMBER(periods, 0);
}

static void sort_indices(operation *op, uint32_t n, uint32_t type) {
    DESCRIBE(sort, gpuprim_sort_desc);
    INPUT(keys, unit_floats(op, 2 * (size_t)n), n, 8);
    NUMBER(key_type, (gpuprim_type)type);
    COUNT(count, n);
    OUTPUT(out_indices, n, 4);
}

/* ---- Neighbours ---- */

enum {
    DENSE_GRID,
    HASHED_GRID,
    POINT_TREE
};

static void build_structure(operation *op, uint32_t n, uint32_t structure) {
    gpuprim_view points = test_view(op->env, unit_floats(op, 3 * (size_t)n), n, 12);
    gpuprim_count count = op->options.gpu_counts ? test_gpu_count(op->env, n, n) //
                                                 : (gpuprim_count){.max = n};
    if (structure == POINT_TREE) {
        assert_ok(op->env, gpuprim_point_tree_create(op->gp, &(gpuprim_point_tree_desc){0},
                                                     &op->point_tree));
        gpuprim_point_tree_build_desc build = {op->point_tree, points, count};
        assert_ok(op->env, gpuprim_point_tree_build(op->gp, &build));
    } else {
        gpuprim_grid_desc desc = {.hashed = structure == HASHED_GRID};
        assert_ok(op->env, gpuprim_grid_create(op->gp, &desc, &op->grid));
        gpuprim_grid_build_desc build = {.grid = op->grid, .points = points, .count = count};
        assert_ok(op->env, gpuprim_grid_build(op->gp, &build));
    }
}

/* Rebuilds, larger, so that there is something to lose. */
CALLER(grid_build)
static void grid_build(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(grid_build, gpuprim_grid_build_desc);
    build_structure(op, 16, structure);
    d->grid = op->grid;
    INPUT(points, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    NUMBER(bounds_min[0], 0);
    NUMBER(bounds_max[1], 0);
    NUMBER(cell_size, 0);
    NUMBER(points_per_cell, 0);
}

CALLER(point_tree_build)
static void point_tree_build(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(point_tree_build, gpuprim_point_tree_build_desc);
    build_structure(op, 16, structure);
    d->tree = op->point_tree;
    INPUT(points, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
}

CALLER(grid_export)
static void grid_export(operation *op, uint32_t n, uint32_t slots) {
    DESCRIBE(grid_export, gpuprim_grid_export_desc);
    build_structure(op, n / 16, DENSE_GRID);
    gpuprim_grid_info info;
    assert_ok(op->env, gpuprim_grid_get_info(op->gp, op->grid, &info));
    d->grid = op->grid;
    NUMBER(slots_per_cell, slots);
    OUTPUT(out_loads, info.cell_count.max, 4);
    OUTPUT(out_indices, info.cell_count.max, 4 * (size_t)slots);
    OUTPUT(out_overflow, 1, 4);
}

#define QUERIES(structure, n)                                                                      \
    build_structure(op, n, structure);                                                             \
    d->grid = op->grid;                                                                            \
    INPUT(queries, unit_floats(op, 3 * (size_t)n + 1), n, 12);                                     \
    COUNT(count, n);                                                                               \
    NUMBER(work_budget, 0)

CALLER(query_knn)
static void knn(operation *op, uint32_t n, uint32_t structure, uint32_t k) {
    DESCRIBE(query_knn, gpuprim_query_knn_desc);
    QUERIES(structure, n);
    d->tree = op->point_tree;
    NUMBER(k, k);
    NUMBER(max_radius, 0);
    OUTPUT(out_indices, n, 4 * (size_t)k);
    OUTPUT(out_distances2, n, 4 * (size_t)k);
}

static void few_nearest(operation *op, uint32_t n, uint32_t structure) {
    knn(op, n, structure, 4);
}

static void many_nearest(operation *op, uint32_t n, uint32_t structure) {
    knn(op, n / 16, structure, 64);
}

CALLER(query_radius)
static void radius(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_radius, gpuprim_query_radius_desc);
    QUERIES(structure, n);
    d->tree = op->point_tree;
    NUMBER(radius, cbrtf(0.25f / (float)n)); /* about one point a query */
    NUMBER(capacity, 4 * n);
    OUTPUT(out_offsets, n + 1, 4);
    OUTPUT(out_indices, d->capacity, 4);
    OUTPUT(out_distances2, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

CALLER(query_knn_grid)
static void knn_grid(operation *op, uint32_t n, uint32_t structure) {
    DESCRIBE(query_knn_grid, gpuprim_query_knn_grid_desc);
    QUERIES(structure, n);
    INPUT(values, unit_floats(op, 4 * (size_t)n), n, 16);
    NUMBER(k, 5);
    NUMBER(max_radius, 0);
    OUTPUT(out_radii2, n, 4);
    OUTPUT(out_counts, n, 4);
    OUTPUT(out_sums, n, 16);
}

/* ---- The BVH ---- */

static bvh_model bvh_items(const operation *op, item_kind kind, uint32_t n) {
    test_env env = *op->env;
    env.rng = (rng){n};
    return model_of_kind(&env, kind, n, NULL, 1);
}

static void describe_items(operation *op, gpuprim_bvh_build_desc *d, item_kind kind, uint32_t n) {
    const bvh_model items = bvh_items(op, kind, n);
    if (kind == TRIANGLE_ITEMS) {
        INPUT(vertices, items.floats, 3 * (size_t)n, 12);
        NUMBER(vertex_count, 3 * n);
        INPUT(indices, multiples_of(op, 3 * (size_t)n, 1), n, 12);
        NUMBER(index_size, 4);
    } else if (kind == BOX_ITEMS) {
        INPUT(boxes, items.floats, n, 24);
    } else {
        d->meshes = (const gpuprim_bvh *const *)&op->mesh;
        d->mesh_count = 1;
        INPUT(transforms, items.floats, n, 48);
        INPUT(mesh_indices, items.mesh_indices, n, 4);
    }
    COUNT(count, n);
}

/* Its views are packed, and are no fields of the operation. */
static gpuprim_bvh *built_bvh(operation *op, item_kind kind, uint32_t n) {
    if (kind == INSTANCE_ITEMS) {
        op->mesh = built_bvh(op, TRIANGLE_ITEMS, 20);
    }
    operation helper = *op;
    helper.options.strided = false;
    gpuprim_bvh_build_desc desc = {0};
    assert_ok(op->env, gpuprim_bvh_create(op->gp, &(gpuprim_bvh_desc){0}, &desc.bvh));
    describe_items(&helper, &desc, kind, n);
    assert_ok(op->env, gpuprim_bvh_build(op->gp, &desc));
    return desc.bvh;
}

/* With fewer items than other operations have, so that the largest fits the least block. */
CALLER(bvh_build)
static void bvh_build(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 16);
    describe_items(op, d, (item_kind)kind, n / 4);
}

static void bvh_refit(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(bvh_build, gpuprim_bvh_build_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, n / 4);
    d->refit = op->fixed_count = true;
    INPUT(vertices, unit_floats(op, 9 * (size_t)(n / 4)), 3 * (size_t)(n / 4), 12);
    COUNT(count, n / 4);
}

CALLER(query_closest)
static void closest(operation *op, uint32_t n, uint32_t triangles) {
    DESCRIBE(query_closest, gpuprim_query_closest_desc);
    d->bvh = op->bvh = built_bvh(op, TRIANGLE_ITEMS, triangles);
    INPUT(queries, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    NUMBER(max_distance, 0);
    NUMBER(work_budget, 0);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_points, n, 12);
    OUTPUT(out_signed_distances, n, 4);
}

CALLER(query_inside)
static void inside(operation *op, uint32_t n, uint32_t triangles) {
    DESCRIBE(query_inside, gpuprim_query_inside_desc);
    d->bvh = op->bvh = built_bvh(op, TRIANGLE_ITEMS, triangles);
    INPUT(queries, unit_floats(op, 3 * (size_t)n), n, 12);
    COUNT(count, n);
    OUTPUT(out_flags, n, 4);
}

CALLER(query_overlap)
static void overlap(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(query_overlap, gpuprim_query_overlap_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(boxes, bvh_items(op, BOX_ITEMS, n).floats, n, 24);
    COUNT(count, n);
    NUMBER(work_budget, 0);
    NUMBER(capacity, 4 * n);
    OUTPUT(out_offsets, n + 1, 4);
    OUTPUT(out_indices, d->capacity, 4);
    OUTPUT(out_count, 1, 4);
    OUTPUT(out_total, 1, 4);
}

/* ---- Rays and graphs ---- */

static gpuprim_status call_ray_tree_create(gpuprim_context *gp, const void *desc) {
    gpuprim_ray_tree *tree = NULL;
    gpuprim_status status = gpuprim_ray_tree_create(gp, desc, &tree);
    gpuprim_ray_tree_destroy(gp, tree);
    return status;
}

static gpuprim_ray_tree_desc triangle_soup(const operation *op, uint32_t triangles) {
    return (gpuprim_ray_tree_desc){.vertices = unit_floats(op, 9 * (size_t)triangles),
                                   .vertex_count = 3 * triangles,
                                   .triangle_count = triangles};
}

static void ray_tree_create(operation *op, uint32_t n, uint32_t triangles) {
    (void)n;
    DESCRIBE(ray_tree_create, gpuprim_ray_tree_desc);
    op->creates = true;
    *d = triangle_soup(op, triangles);
    NUMBER(triangle_count, triangles);
    NUMBER(index_size, 0);
    NUMBER(max_bytes_per_triangle, 0);
}

CALLER(trace)
static void trace(operation *op, uint32_t n, uint32_t any_hit) {
    DESCRIBE(trace, gpuprim_trace_desc);
    gpuprim_ray_tree_desc soup = triangle_soup(op, 20);
    assert_ok(op->env, gpuprim_ray_tree_create(op->gp, &soup, &op->ray_tree));
    d->tree = op->ray_tree;
    d->any_hit = any_hit;
    INPUT(rays, unit_floats(op, 8 * (size_t)n), n, sizeof(gpuprim_ray));
    COUNT(count, n);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_flags, n, 4);
}

static void trace_bvh(operation *op, uint32_t n, uint32_t kind) {
    DESCRIBE(trace, gpuprim_trace_desc);
    d->bvh = op->bvh = built_bvh(op, (item_kind)kind, 75);
    INPUT(rays, unit_floats(op, 8 * (size_t)n), n, sizeof(gpuprim_ray));
    COUNT(count, n);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_instances, n, 4);
    OUTPUT(out_crossings, n, 4);
}

CALLER(bfs)
CALLER(bfs_advance)
static void bfs(operation *op, uint32_t n, uint32_t rounds) {
    DESCRIBE(bfs_advance, gpuprim_bfs_desc);
    if (rounds == 0) {
        op->call = call_bfs;
        op->blocks = true;
    }
    INPUT(offsets, multiples_of(op, n + 1, 3), n + 1, 4);
    COUNT(vertex_count, n);
    INPUT(edges, words_below(op, 3 * (size_t)n, n), 3 * (size_t)n, 4);
    COUNT(edge_count, 3 * n);
    INPUT(sources, words_below(op, 2, n), 2, 4);
    COUNT(source_count, 2);
    NUMBER(rounds, rounds);
    OUTPUT(out_depths, n, 4);
    OUTPUT(out_parents, n, 4);
    OUTPUT(out_max_depth, 1, 4);
    OUTPUT(out_done, 1, 4);
}

/* ---- The public dispatcher ---- */

static const char kernel_source[] =
    "layout(local_size_x = 32) in;\n"
    "layout(std430, binding = 0) buffer block { uint words[]; };\n"
    "GPUPRIM_PARAMS { uint value; } params;\n"
    "void main() {\n"
    "    uint i = gpuprim_item();\n"
    "    if (i < gpuprim_item_count()) words[gpuprim_word(0u, i)] = params.value + i;\n"
    "}\n";

static gpuprim_status call_kernel_create(gpuprim_context *gp, const void *desc) {
    gpuprim_kernel *kernel = NULL;
    gpuprim_status status = gpuprim_kernel_create(gp, desc, &kernel);
    gpuprim_kernel_destroy(gp, kernel);
    return status;
}

static void kernel_create(operation *op, uint32_t n, uint32_t module) {
    (void)n;
    DESCRIBE(kernel_create, gpuprim_kernel_desc);
    op->creates = true;
    gpuprim_glsl_desc *glsl = test_array(op->env, 1, sizeof *glsl);
    *glsl = (gpuprim_glsl_desc){.module = (gpuprim_module)module, .prefix = "own", .binding = 1};
    *d = (gpuprim_kernel_desc){.source = kernel_source, .modules = glsl, .module_count = 1};
}

static gpuprim_status call_dispatch(gpuprim_context *gp, const void *pass) {
    return gpuprim_dispatch(gp, pass ? &(gpuprim_dispatch_desc){pass, 1} : NULL);
}

static void dispatch(operation *op, uint32_t n, uint32_t value) {
    DESCRIBE(dispatch, gpuprim_pass);
    gpuprim_kernel_desc desc = {.source = kernel_source};
    assert_ok(op->env, gpuprim_kernel_create(op->gp, &desc, &op->kernel));
    d->kernel = op->kernel;
    d->params = memcpy(test_array(op->env, 1, sizeof value), &value, sizeof value);
    d->params_size = sizeof value;
    OUTPUT(bindings[0].view, n, 4);
    NUMBER(bindings[0].item_size, 4);
    NUMBER(bindings[0].item_count, n);
    COUNT(count, n);
}

/* ---- The list ---- */

#define ENTRY(describe, choice)                                                                    \
    { #describe " " #choice, describe, choice }

static const struct {
    const char *name;
    void (*describe)(operation *op, uint32_t n, uint32_t choice);
    uint32_t choice;
} entries[] = {
    ENTRY(dispatch, 7),
    ENTRY(reduce, GPUPRIM_F32),
    ENTRY(scan, GPUPRIM_U32),
    ENTRY(scan, GPUPRIM_F32),
    ENTRY(compact, 12),
    ENTRY(expand, 2),
    ENTRY(gather, 16),
    ENTRY(search, GPUPRIM_SEARCH_LOWER_BOUND),
    ENTRY(sort_pairs, GPUPRIM_SORT_AUTO),
    ENTRY(sort_pairs, GPUPRIM_SORT_RADIX),
    ENTRY(sort_pairs, GPUPRIM_SORT_BITONIC),
    ENTRY(sort_pairs, GPUPRIM_SORT_BALANCED),
    ENTRY(sort_indices, GPUPRIM_U64),
    ENTRY(grid_build, DENSE_GRID),
    ENTRY(grid_build, HASHED_GRID),
    ENTRY(grid_export, 24),
    ENTRY(point_tree_build, POINT_TREE),
    ENTRY(few_nearest, DENSE_GRID),
    ENTRY(few_nearest, POINT_TREE),
    ENTRY(many_nearest, DENSE_GRID),
    ENTRY(many_nearest, POINT_TREE),
    ENTRY(radius, HASHED_GRID),
    ENTRY(radius, POINT_TREE),
    ENTRY(knn_grid, DENSE_GRID),
    ENTRY(bvh_build, TRIANGLE_ITEMS),
    ENTRY(bvh_build, BOX_ITEMS),
    ENTRY(bvh_build, INSTANCE_ITEMS),
    ENTRY(bvh_refit, TRIANGLE_ITEMS),
    ENTRY(closest, 75),
    ENTRY(inside, 75),
    ENTRY(overlap, BOX_ITEMS),
    ENTRY(ray_tree_create, 20),
    ENTRY(trace, false),
    ENTRY(trace_bvh, INSTANCE_ITEMS),
    ENTRY(bfs, 0),
    ENTRY(bfs, 40),
    ENTRY(kernel_create, GPUPRIM_MODULE_RAY_TREE),
};

size_t operation_count(void) {
    return sizeof entries / sizeof *entries;
}

const char *operation_name(size_t index) {
    return entries[index].name;
}

operation *operation_begin(test_env *env, gpuprim_context *gp, size_t index,
                           operation_options options) {
    operation *op = test_array(env, 1, sizeof *op);
    *op = (operation){.name = entries[index].name, .env = env, .gp = gp, .options = options};
    entries[index].describe(op, options.size, entries[index].choice);
    return op;
}

void operation_end(operation *op) {
    gpuprim_grid_destroy(op->gp, op->grid);
    gpuprim_point_tree_destroy(op->gp, op->point_tree);
    gpuprim_ray_tree_destroy(op->gp, op->ray_tree);
    gpuprim_bvh_destroy(op->gp, op->bvh);
    gpuprim_bvh_destroy(op->gp, op->mesh);
    gpuprim_kernel_destroy(op->gp, op->kernel);
}

static void hash_view(test_env *env, rng *hash, gpuprim_view view, size_t items, size_t size) {
    const uint32_t *words = test_read(env, view, items, size);
    for (size_t i = 0; i < items * size / 4; i++) {
        hash->state = rng_u64(hash) + words[i];
    }
}

/* Its items, which name their parents. Rows that are not in use may hold anything. */
static void hash_bvh(const operation *op, rng *hash) {
    gpuprim_bvh_info info;
    assert_ok(op->env, gpuprim_bvh_get_info(op->gp, op->bvh, &info));
    uint32_t kind = test_read_word(op->env, (gpuprim_view){info.buffer, 4 * GP_BVH_HEADER_KIND, 0});
    hash_view(op->env, hash, info.bounds, 1, 24);
    hash_view(op->env, hash, (gpuprim_view){info.buffer, 16 * GP_BVH_HEADER_ROWS, 0},
              info.count.max, 16 * GP_BVH_ITEM_ROWS(kind));
}

uint64_t operation_digest(const operation *op) {
    rng hash = {0};
    for (const operation_field *f = op->fields; f < op->fields + op->field_count; f++) {
        if (f->kind == FIELD_INPUT || f->kind == FIELD_OUTPUT) {
            hash_view(op->env, &hash, *(gpuprim_view *)f->address, f->items, f->size);
        }
    }
    if (op->grid) {
        gpuprim_grid_info info;
        assert_ok(op->env, gpuprim_grid_get_info(op->gp, op->grid, &info));
        hash_view(op->env, &hash, info.sorted_points, info.count.max, 16);
    }
    if (op->point_tree) {
        gpuprim_point_tree_info info;
        assert_ok(op->env, gpuprim_point_tree_get_info(op->gp, op->point_tree, &info));
        hash_view(op->env, &hash, info.sorted_points, info.count.max, 16);
    }
    if (op->bvh) {
        hash_bvh(op, &hash);
    }
    return hash.state;
}
