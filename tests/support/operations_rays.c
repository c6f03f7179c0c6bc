#include "operations_common.h"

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
    /* The library reorders rays only if they are very many and the tree is large too. */
    gpuprim_ray_tree_desc soup = triangle_soup(op, n < 1 << 18 ? 20 : 20000);
    assert_ok(op->env, gpuprim_ray_tree_create(op->gp, &soup, &op->ray_tree));
    d->tree = op->ray_tree;
    NUMBER(any_hit, any_hit);
    INPUT(rays, unit_floats(op, 8 * (size_t)n), n, sizeof(gpuprim_ray));
    COUNT(count, n);
    OUTPUT(out_hits, n, sizeof(gpuprim_hit));
    OUTPUT(out_flags, n, 4);
}

const operation_entry ray_operations[] = {
    ENTRY(ray_tree_create, 20),
    ENTRY(trace, false),
    {0},
};
