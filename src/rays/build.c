/* Builds a kd-tree from the top down, clipping each triangle to its cells (Wald and Havran 2006,
 * "On building fast kd-trees for ray tracing, and on doing that in O(N log N)").
 *
 * Every cell has a share of the memory budget and is split only if both halves fit in it. A level
 * therefore holds O(n) pieces whatever the input, and there are O(log n) levels. */
#include "rays/build.h"

#include <math.h>
#include <stdlib.h>

/* A cell that is not yet a node. Its pieces are on top of the stack when its turn comes. */
typedef struct task {
    gp_ray_box cell;
    uint32_t node;
    uint32_t depth;
    uint32_t rows; /* its share of the budget: at least enough to become a leaf */
    uint32_t count;
    size_t first;
} task;

typedef struct builder {
    const gp_ray_triangle *triangles;
    gp_ray_kd *kd;
    size_t node_room;
    size_t list_room;
    uint32_t list_size;
    gp_ray_piece *pieces;
    size_t piece_room;
    task tasks[GP_RAY_MAX_DEPTH + 1];
    uint32_t task_count;
} builder;

/* The array with room for `needed` items, or null, and then it is as it was. */
static void *grow(void *array, size_t *room, size_t needed, size_t item_size) {
    if (array && needed <= *room) {
        return array;
    }
    size_t items = needed + needed / 2 + 16;
    void *grown = items < SIZE_MAX / item_size ? realloc(array, items * item_size) : NULL;
    *room = grown ? items : *room;
    return grown;
}

/* Makes room for whichever of a leaf or a split the task becomes. */
static bool reserve(builder *b, const task *t) {
    gp_ray_kd *kd = b->kd;
    void *nodes = grow(kd->nodes, &b->node_room, (size_t)kd->node_count + 2, sizeof *kd->nodes);
    kd->nodes = nodes ? nodes : kd->nodes;
    void *lists = grow(kd->lists, &b->list_room, (size_t)b->list_size + t->count, sizeof(uint32_t));
    kd->lists = lists ? lists : kd->lists;
    void *pieces =
        grow(b->pieces, &b->piece_room, t->first + 2 * (size_t)t->count, sizeof *b->pieces);
    b->pieces = pieces ? pieces : b->pieces;
    return nodes && lists && pieces;
}

/* Fills in the root's pieces and boxes. */
static void gather_pieces(builder *b, task *root) {
    uint32_t triangle_count = root->count;
    gp_ray_box *bounds = &b->kd->bounds;
    root->count = 0;
    for (uint32_t i = 0; i < triangle_count; i++) {
        gp_ray_box box;
        if (!gp_ray_triangle_box(&b->triangles[i], &box)) {
            continue;
        }
        if (root->count == 0) {
            *bounds = box;
        }
        for (int axis = 0; axis < 3; axis++) {
            bounds->min[axis] = fminf(bounds->min[axis], box.min[axis]);
            bounds->max[axis] = fmaxf(bounds->max[axis], box.max[axis]);
            box.max[axis] = fmaxf(box.max[axis], gp_ray_above(box.min[axis]));
        }
        b->pieces[root->count++] = (gp_ray_piece){box, i};
    }
    for (int axis = 0; axis < 3; axis++) {
        root->cell.min[axis] = bounds->min[axis];
        root->cell.max[axis] = gp_ray_above(bounds->max[axis]);
    }
    b->kd->cell = root->cell;
}

static void make_leaf(builder *b, const task *t) {
    b->kd->nodes[t->node] = (gp_ray_node){{.axis = GP_RAY_LEAF}, b->list_size, t->count};
    for (uint32_t i = 0; i < t->count; i++) {
        b->kd->lists[b->list_size++] = b->pieces[t->first + i].triangle;
    }
    if (b->task_count > 0) {
        b->tasks[b->task_count - 1].rows += t->rows - gp_ray_leaf_rows(t->count);
    }
}

static bool reaches(const gp_ray_box *box, gp_ray_plane plane, uint32_t side) {
    return side ? box->max[plane.axis] > plane.position : box->min[plane.axis] < plane.position;
}

static gp_ray_box half_of(gp_ray_box box, gp_ray_plane plane, uint32_t side) {
    (side ? box.min : box.max)[plane.axis] = plane.position;
    return box;
}

/* Writes the pieces on one side of the plane from `first` on, which may be the parent's place. */
static uint32_t take_side(builder *b, const task *parent, gp_ray_plane plane, uint32_t side,
                          size_t first) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < parent->count; i++) {
        gp_ray_piece piece = b->pieces[parent->first + i];
        if (!reaches(&piece.box, plane, side)) {
            continue;
        }
        if (reaches(&piece.box, plane, !side)) {
            piece.box = half_of(piece.box, plane, side);
            if (!gp_ray_clip(&b->triangles[piece.triangle], &piece.box)) {
                continue;
            }
        }
        b->pieces[first + count++] = piece;
    }
    return count;
}

/* False if the halves do not fit the task's budget. */
static bool split(builder *b, const task *t, gp_ray_plane plane) {
    uint32_t counts[2] = {0, 0};
    for (uint32_t i = 0; i < t->count; i++) {
        counts[0] += reaches(&b->pieces[t->first + i].box, plane, 0);
        counts[1] += reaches(&b->pieces[t->first + i].box, plane, 1);
    }
    uint32_t needed = GP_RAY_NODE_ROWS + gp_ray_leaf_rows(counts[0]) + gp_ray_leaf_rows(counts[1]);
    if (needed > t->rows) {
        return false;
    }

    /* The smaller half goes first, so that the larger inherits the rows that it leaves. */
    uint32_t small = counts[1] < counts[0];
    uint64_t spare = t->rows - needed;
    uint32_t small_rows = gp_ray_leaf_rows(counts[small]) +
                          (uint32_t)(spare * counts[small] / ((uint64_t)counts[0] + counts[1] + 1));
    uint32_t children = b->kd->node_count;
    b->kd->node_count += 2;
    b->kd->nodes[t->node] = (gp_ray_node){plane, children, 0};

    task *halves = &b->tasks[b->task_count];
    b->task_count += 2;
    for (int i = 1; i >= 0; i--) {
        uint32_t side = i ? small : !small;
        size_t first = i ? t->first + t->count : t->first;
        halves[i] = (task){.cell = half_of(t->cell, plane, side),
                           .node = children + side,
                           .depth = t->depth + 1,
                           .rows = i ? small_rows : t->rows - GP_RAY_NODE_ROWS - small_rows,
                           .count = take_side(b, t, plane, side, first),
                           .first = first};
    }
    return true;
}

/* Room for a balanced tree, and for cutting the space around a small object in a large scene. */
static uint32_t depth_limit(uint32_t count) {
    uint32_t depth = GP_RAY_MAX_DEPTH - 2 * 32;
    for (; count; count /= 2) {
        depth += 2;
    }
    return depth;
}

bool gp_ray_build(const gp_ray_triangle *triangles, uint32_t count, uint32_t max_rows,
                  gp_ray_kd *out_kd) {
    *out_kd = (gp_ray_kd){.node_count = 1};
    builder b = {.triangles = triangles, .kd = out_kd, .task_count = 1};
    b.tasks[0] = (task){.rows = max_rows, .count = count};
    bool ok = reserve(&b, &b.tasks[0]);
    if (ok) {
        gather_pieces(&b, &b.tasks[0]);
    }
    uint32_t max_depth = depth_limit(count);
    while (ok && b.task_count > 0) {
        task t = b.tasks[--b.task_count];
        ok = reserve(&b, &t);
        gp_ray_plane plane;
        if (ok && !(t.depth < max_depth &&
                    gp_ray_find_split(&t.cell, b.pieces + t.first, t.count, &plane) &&
                    split(&b, &t, plane))) {
            make_leaf(&b, &t);
        }
    }
    free(b.pieces);
    return ok;
}

void gp_ray_kd_free(gp_ray_kd *kd) {
    free(kd->nodes);
    free(kd->lists);
    *kd = (gp_ray_kd){0};
}
