/* Builds everything below one cell, depth first, on one thread. Rows that a cell does not use pass
 * to the next, but never out of the subtree. */
#include "ray_tree/build.h"

#include <stdlib.h>

typedef struct array {
    void *items;
    size_t room;
} array;

typedef struct builder {
    const gp_ray_triangle *triangles;
    array nodes;
    uint32_t node_count;
    array lists;
    uint32_t list_size;
    uint32_t leaf_rows;
    array halves[GP_RAY_MAX_DEPTH]; /* at each level, the pieces of the smaller half */
    uint32_t unused_rows;
} builder;

/* The items, with room for `needed`. Null when out of memory, and then the array is as it was. */
static void *reserve(array *a, size_t needed, size_t item_size) {
    if (!a->items || needed > a->room) {
        size_t room = 2 * needed + 32;
        void *items = room < SIZE_MAX / item_size ? realloc(a->items, room * item_size) : NULL;
        if (!items) {
            return NULL;
        }
        *a = (array){items, room};
    }
    return a->items;
}

static bool make_leaf(builder *b, const gp_ray_cell *cell, uint32_t index) {
    gp_ray_node *nodes = b->nodes.items;
    nodes[index] = gp_ray_node_of(cell->count ? GP_RAY_FULL_LEAF : GP_RAY_EMPTY_LEAF, b->list_size);
    nodes[index].row = b->leaf_rows;
    b->leaf_rows += gp_ray_leaf_rows(cell->count);
    b->unused_rows = cell->rows - gp_ray_leaf_rows(cell->count);
    if (cell->count == 0) {
        return true;
    }
    uint32_t *lists = reserve(&b->lists, (size_t)b->list_size + cell->count, sizeof *lists);
    if (!lists) {
        return false;
    }
    for (uint32_t i = 0; i < cell->count; i++) {
        lists[b->list_size + i] = cell->pieces[i].triangle;
    }
    b->list_size += cell->count;
    lists[b->list_size - 1] |= GP_RAY_LAST_IN_LEAF;
    return true;
}

static bool make_node(builder *b, const gp_ray_cell *cell, uint32_t index) {
    gp_ray_split split;
    if (!gp_ray_find_split(b->triangles, cell, &split)) {
        return make_leaf(b, cell, index);
    }
    uint32_t small = gp_ray_smaller_side(&split);
    uint32_t children = b->node_count;
    b->node_count += 2;
    gp_ray_node *nodes = reserve(&b->nodes, b->node_count, sizeof *nodes);
    gp_ray_piece *room = reserve(&b->halves[cell->levels - 1], split.counts[small], sizeof *room);
    if (!nodes || !room) {
        return false;
    }
    nodes[index] = gp_ray_node_of(split.plane.axis, children);
    nodes[index].position = split.plane.position;

    /* The smaller half goes first, so that the larger inherits the rows that it leaves. */
    gp_ray_cell halves[2];
    gp_ray_divide(b->triangles, cell, &split, room, halves);
    if (!make_node(b, &halves[small], children + small)) {
        return false;
    }
    halves[!small].rows += b->unused_rows;
    return make_node(b, &halves[!small], children + !small);
}

bool gp_ray_build_subtree(const gp_ray_triangle *triangles, const gp_ray_cell *cell,
                          gp_ray_subtree *out_subtree) {
    builder b = {.triangles = triangles, .node_count = 1};
    bool ok = reserve(&b.nodes, 1, sizeof(gp_ray_node)) && make_node(&b, cell, 0);
    for (uint32_t level = 0; level < GP_RAY_MAX_DEPTH; level++) {
        free(b.halves[level].items);
    }
    *out_subtree = (gp_ray_subtree){b.nodes.items, b.node_count, b.lists.items, b.leaf_rows};
    return ok;
}
