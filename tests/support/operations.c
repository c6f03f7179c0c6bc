#include "operations_common.h"

#include "shaders/modules/bvh/layout.h"

#include <string.h>

static const operation_entry *const families[] = {host_operations,
                                                  array_operations,
                                                  neighbour_operations,
                                                  bvh_operations,
                                                  ray_operations,
                                                  graph_operations,
                                                  NULL};

/* Null past the last. */
static const operation_entry *entry_at(size_t index) {
    for (size_t family = 0; families[family]; family++) {
        for (const operation_entry *entry = families[family]; entry->name; entry++) {
            if (index-- == 0) {
                return entry;
            }
        }
    }
    return NULL;
}

void field_set_number(const operation_field *field, uint64_t bits) {
    bits = field->size == sizeof(bool) ? bits != 0 : bits;
    memcpy(field->address, &bits, field->size);
}

size_t operation_count(void) {
    size_t count = 0;
    while (entry_at(count)) {
        count++;
    }
    return count;
}

const char *operation_name(size_t index) {
    return entry_at(index)->name;
}

operation *operation_begin(test_env *env, gpuprim_context *gp, size_t index,
                           operation_options options) {
    operation *op = test_array(env, 1, sizeof *op);
    const operation_entry *entry = entry_at(index);
    *op = (operation){.name = entry->name, .env = env, .gp = gp, .options = options};
    entry->describe(op, options.size, entry->choice);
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

/* Hashes the items and the nodes that are in use. Other rows may hold anything. */
static void hash_bvh(const operation *op, rng *hash) {
    gpuprim_bvh_info info;
    assert_ok(op->env, gpuprim_bvh_get_info(op->gp, op->bvh, &info));
    const gpuprim_view start = {info.buffer, 0, 0};
    const uint32_t *header = test_read(op->env, start, GP_BVH_HEADER_ROWS, 16);
    hash->state = rng_u64(hash) + header[GP_BVH_HEADER_ROOT];
    hash_view(op->env, hash, info.bounds, 1, 24);
    hash_view(op->env, hash, (gpuprim_view){info.buffer, 16 * GP_BVH_HEADER_ROWS, 0},
              info.count.max, 16 * GP_BVH_ITEM_ROWS(header[GP_BVH_HEADER_KIND]));
    hash_view(op->env, hash,
              (gpuprim_view){info.buffer, 16 * (size_t)header[GP_BVH_HEADER_NODES], 0},
              header[GP_BVH_HEADER_NODE_COUNT], 16 * GP_BVH_NODE_ROWS);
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
