/* Builds a kd-tree on any number of threads. The top of the tree grows a level at a time, with a
 * job for each cell. Each cell that the top leaves unsplit is then one job, which builds a subtree.
 *
 * Where the top ends depends on the mesh and the budget alone, and no job sees another's work. So
 * the tree is the same for every number of threads. */
#include "ray_tree/build.h"

#include "base/arithmetic.h"
#include "ray_tree/threads.h"

#include <stdlib.h>

enum {
    /* The top splits a cell only if it has TOP_PIECES pieces and 1/TOP_FRACTION of the budget. */
    TOP_FRACTION = 256,
    TOP_PIECES = 1024
};

/* ---- The root ---- */

typedef struct batch {
    gp_ray_box bounds;
    uint32_t count;
} batch;

typedef struct gathering {
    const gp_ray_triangle *triangles;
    uint32_t count;
    gp_ray_piece *pieces;
    batch *batches;
} gathering;

static void add_to_batch(batch *b, const gp_ray_box *box, uint32_t count) {
    b->bounds = b->count ? gp_ray_join(b->bounds, box) : *box;
    b->count += count;
}

static bool gather_batch(void *user, uint32_t index) {
    const gathering *g = user;
    uint32_t first = index * GP_RAY_BATCH;
    batch found = {0};
    for (uint32_t i = first; i < gp_min(first + GP_RAY_BATCH, g->count); i++) {
        gp_ray_box box;
        if (!gp_ray_triangle_box(&g->triangles[i], &box)) {
            continue;
        }
        add_to_batch(&found, &box, 1);
        for (int axis = 0; axis < 3; axis++) {
            if (box.max[axis] == box.min[axis]) {
                box.max[axis] = gp_ray_above(box.min[axis]);
            }
        }
        g->pieces[first + found.count - 1] = (gp_ray_piece){box, i};
    }
    g->batches[index] = found;
    return true;
}

/* Levels for a balanced tree, plus some to isolate a small object in a large scene. */
static uint32_t depth_limit(uint32_t count) {
    uint32_t depth = GP_RAY_MAX_DEPTH - 2 * 32;
    for (; count; count /= 2) {
        depth += 2;
    }
    return depth;
}

/* The cell's `pieces` is null when out of memory. */
static gp_ray_cell make_root(const gp_ray_triangle *triangles, uint32_t count,
                             uint32_t thread_count, gp_ray_box *out_bounds) {
    uint32_t batch_count = gp_ceil_div(count, GP_RAY_BATCH);
    gathering g = {triangles, count, calloc((size_t)count + 1, sizeof *g.pieces),
                   calloc((size_t)batch_count + 1, sizeof *g.batches)};
    if (!g.pieces || !g.batches) {
        free(g.pieces);
        free(g.batches);
        return (gp_ray_cell){0};
    }
    (void)gp_run_jobs(thread_count, batch_count, gather_batch, &g);

    batch all = {0};
    for (uint32_t i = 0; i < batch_count; i++) {
        const batch *b = &g.batches[i];
        if (all.count < i * GP_RAY_BATCH) {
            memmove(g.pieces + all.count, g.pieces + i * GP_RAY_BATCH, b->count * sizeof *g.pieces);
        }
        if (b->count > 0) {
            add_to_batch(&all, &b->bounds, b->count);
        }
    }
    free(g.batches);
    *out_bounds = all.bounds;
    for (int axis = 0; axis < 3; axis++) {
        all.bounds.max[axis] = gp_ray_above(all.bounds.max[axis]);
    }
    return (gp_ray_cell){all.bounds, g.pieces, all.count, .levels = depth_limit(count)};
}

/* ---- The top ---- */

/* There is one task for each node of the top. Its cell owns the array of pieces. */
typedef struct task {
    gp_ray_cell cell;
    bool is_split;
    gp_ray_plane plane;
    gp_ray_cell halves[2];
} task;

typedef struct builder {
    const gp_ray_triangle *triangles;
    uint32_t thread_count;
    uint32_t top_rows; /* the top splits no cell that has fewer rows */
    task *tasks;       /* level by level */
    uint32_t task_count;
    uint32_t level; /* the first task of the last level */
    gp_ray_kd *kd;
} builder;

static bool split_task(void *user, uint32_t index) {
    const builder *b = user;
    task *t = &b->tasks[b->level + index];
    gp_ray_split split;
    if (t->cell.count < TOP_PIECES || t->cell.rows < b->top_rows ||
        !gp_ray_find_split(b->triangles, &t->cell, &split)) {
        return true;
    }
    gp_ray_piece *room =
        malloc(((size_t)split.counts[gp_ray_smaller_side(&split)] + 1) * sizeof *room);
    if (!room) {
        return false;
    }
    gp_ray_divide(b->triangles, &t->cell, &split, room, t->halves);
    t->cell.pieces = NULL;
    t->is_split = true;
    t->plane = split.plane;
    return true;
}

/* Splits the last level's cells, and makes their halves the next. */
static bool add_level(builder *b) {
    uint32_t end = b->task_count;
    task *tasks = realloc(b->tasks, (end + 2 * (size_t)(end - b->level)) * sizeof *tasks);
    if (!tasks) {
        return false;
    }
    b->tasks = tasks;
    bool ok = gp_run_jobs(b->thread_count, end - b->level, split_task, b);
    for (; b->level < end; b->level++) {
        for (uint32_t side = 0; side < 2 && tasks[b->level].is_split; side++) {
            tasks[b->task_count++] = (task){.cell = tasks[b->level].halves[side]};
        }
    }
    return ok;
}

static bool write_top(const builder *b) {
    gp_ray_kd *kd = b->kd;
    kd->top.nodes = calloc(b->task_count, sizeof *kd->top.nodes);
    kd->subtrees = calloc(b->task_count / 2 + 1, sizeof *kd->subtrees);
    if (!kd->top.nodes || !kd->subtrees) {
        return false;
    }
    kd->top.node_count = 1;
    for (uint32_t i = 0; i < b->task_count; i++) {
        const task *t = &b->tasks[i];
        if (t->is_split) {
            kd->top.nodes[i] = gp_ray_node_of(t->plane.axis, kd->top.node_count);
            kd->top.nodes[i].position = t->plane.position;
            kd->top.node_count += 2;
        } else {
            kd->top.nodes[i] = gp_ray_node_of(GP_RAY_SUBTREE, kd->subtree_count++);
        }
    }
    return true;
}

static bool finish_task(void *user, uint32_t index) {
    const builder *b = user;
    task *t = &b->tasks[index];
    bool ok = t->is_split || gp_ray_build_subtree(b->triangles, &t->cell,
                                                  &b->kd->subtrees[b->kd->top.nodes[index].first]);
    free(t->cell.pieces);
    t->cell.pieces = NULL;
    return ok;
}

bool gp_ray_build(const gp_ray_triangle *triangles, uint32_t count, uint32_t max_rows,
                  uint32_t thread_count, gp_ray_kd *out_kd) {
    *out_kd = (gp_ray_kd){0};
    builder b = {.triangles = triangles,
                 .thread_count = thread_count,
                 .top_rows = max_rows / TOP_FRACTION,
                 .tasks = calloc(1, sizeof *b.tasks),
                 .task_count = 1,
                 .kd = out_kd};
    if (!b.tasks) {
        return false;
    }
    b.tasks->cell = make_root(triangles, count, thread_count, &out_kd->bounds);
    b.tasks->cell.rows = max_rows;
    out_kd->cell = b.tasks->cell.box;
    bool ok = b.tasks->cell.pieces != NULL;
    while (ok && b.level < b.task_count) {
        ok = add_level(&b);
    }
    ok = ok && write_top(&b) && gp_run_jobs(thread_count, b.task_count, finish_task, &b);
    for (uint32_t i = 0; i < b.task_count; i++) {
        free(b.tasks[i].cell.pieces);
    }
    free(b.tasks);
    return ok;
}

void gp_ray_kd_free(gp_ray_kd *kd) {
    for (uint32_t i = 0; i < kd->subtree_count; i++) {
        free(kd->subtrees[i].nodes);
        free(kd->subtrees[i].lists);
    }
    free(kd->subtrees);
    free(kd->top.nodes);
    *kd = (gp_ray_kd){0};
}
