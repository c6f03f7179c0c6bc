/* Ties ropes to a kd-tree's leaves and lays it out for the GPU (Popov, Guenther, Seidel and
 * Slusallek 2007, "Stackless kd-tree traversal for high performance GPU ray tracing").
 *
 * A rope leads from a face of a leaf to the smallest node that holds all the leaves beyond it. Each
 * subtree is one job, which reads any node but writes only its own rows. */
#include "ray_tree/build.h"

#include "geometry/structure.h"
#include "ray_tree/threads.h"

#include <stdlib.h>
#include <string.h>

typedef union word {
    uint32_t bits;
    float value;
} word;

typedef struct part part;

typedef struct place {
    const part *part;
    const gp_ray_node *node; /* null is outside the tree */
} place;

/* A node's surroundings. Face 2a is the lower one on axis a, and 2a + 1 the upper. */
typedef struct surroundings {
    gp_ray_box cell;
    place ropes[6];
} surroundings;

/* The top or a subtree, and where its rows start. */
struct part {
    const gp_ray_subtree *tree;
    uint32_t node_row;
    uint32_t leaf_row;
    surroundings around; /* of its root */
};

typedef struct packer {
    part *parts; /* of the subtrees */
    uint32_t subtree_count;
    const gp_ray_triangle *triangles;
    uint32_t triangle_count;
    word *words;
} packer;

static bool is_inner(place at) {
    return at.node->kind < GP_RAY_EMPTY_LEAF;
}

static place place_of(const packer *p, const part *owner, uint32_t index) {
    const gp_ray_node *node = &owner->tree->nodes[index];
    if (node->kind == GP_RAY_SUBTREE) {
        owner = &p->parts[node->first];
        node = owner->tree->nodes;
    }
    return (place){owner, node};
}

static place child_of(const packer *p, place at, uint32_t side) {
    return place_of(p, at.part, at.node->first + side);
}

/* Inner nodes are stored in the order of their pairs of children, so first / 2 numbers them. */
static uint32_t link_to(place at) {
    uint32_t node_row = at.part->node_row + at.node->first / 2u * GP_RAY_NODE_ROWS;
    uint32_t leaf_row = at.part->leaf_row + at.node->row;
    uint32_t leaf_kind =
        at.node->kind == GP_RAY_FULL_LEAF ? GP_RAY_LINK_FULL_LEAF : GP_RAY_LINK_EMPTY_LEAF;
    return is_inner(at) ? 4 * node_row + GP_RAY_LINK_NODE : 4 * leaf_row + leaf_kind;
}

static word *words_of(const packer *p, place at) {
    return p->words + (link_to(at) & ~3u);
}

/* Inner nodes come before the leaves and start at an even row, so that none straddles a 32-byte
 * cache sector. Returns the total number of rows. */
static uint32_t assign_rows(const packer *p, const gp_ray_kd *kd, part *out_top) {
    uint32_t row = GP_RAY_HEADER_ROWS + p->triangle_count * GP_RAY_TRIANGLE_ROWS;
    row += row % 2;
    *out_top = (part){.tree = &kd->top, .node_row = row, .around.cell = kd->cell};
    row += kd->top.node_count / 2 * GP_RAY_NODE_ROWS;
    for (uint32_t i = 0; i < p->subtree_count; i++) {
        p->parts[i] = (part){.tree = &kd->subtrees[i], .node_row = row};
        row += kd->subtrees[i].node_count / 2 * GP_RAY_NODE_ROWS;
    }
    for (uint32_t i = 0; i < p->subtree_count; i++) {
        p->parts[i].leaf_row = row;
        row += kd->subtrees[i].leaf_rows;
    }
    return row;
}

/* Moves a rope down the tree while a single child borders the whole face. That is so when the
 * node's plane misses the cell, as a plane parallel to the face always does. */
static place tighten(const packer *p, place rope, const gp_ray_box *cell) {
    while (rope.node && is_inner(rope)) {
        bool above = rope.node->position <= cell->min[rope.node->kind];
        bool below = rope.node->position >= cell->max[rope.node->kind];
        if (above == below) {
            break;
        }
        rope = child_of(p, rope, above);
    }
    return rope;
}

/* A node also holds its children's planes, so that one step of a walk descends two levels. */
static void write_node(const packer *p, place at) {
    word *out = words_of(p, at);
    uint32_t axes = 1u << at.node->kind;
    out[0].value = at.node->position;
    for (uint32_t side = 0; side < 2; side++) {
        place child = child_of(p, at, side);
        bool inner = is_inner(child);
        out[1 + side].value = inner ? child.node->position : 0;
        axes |= (inner ? 1u << child.node->kind : 1u) << (4 + 4 * side);
        out[4 + 2 * side].bits = link_to(inner ? child_of(p, child, 0) : child);
        out[5 + 2 * side].bits = link_to(inner ? child_of(p, child, 1) : child);
    }
    out[3].bits = axes;
}

static void write_leaf(const packer *p, place at, const surroundings *around) {
    word *out = words_of(p, at);
    for (size_t axis = 0; axis < 3; axis++, out += 4) {
        out[0].value = around->cell.min[axis];
        out[1].value = around->cell.max[axis];
        for (size_t side = 0; side < 2; side++) {
            place rope = around->ropes[2 * axis + side];
            out[2 + side].bits = rope.node ? link_to(rope) : GP_RAY_NONE;
        }
    }
    bool more = at.node->kind == GP_RAY_FULL_LEAF;
    for (uint32_t i = 0; more; i++) {
        out[i].bits = at.part->tree->lists[at.node->first + i];
        more = !(out[i].bits & GP_RAY_LAST_IN_LEAF);
    }
}

/* Writes one part's nodes from `at` down. For a subtree below, only records its surroundings. */
static void write_below(const packer *p, place at, surroundings *around) {
    if (at.node->kind == GP_RAY_SUBTREE) {
        p->parts[at.node->first].around = *around;
        return;
    }
    for (uint32_t face = 0; face < 6; face++) {
        around->ropes[face] = tighten(p, around->ropes[face], &around->cell);
    }
    if (!is_inner(at)) {
        write_leaf(p, at, around);
        return;
    }
    write_node(p, at);
    const gp_ray_node *children = &at.part->tree->nodes[at.node->first];
    uint32_t axis = at.node->kind;
    surroundings lower = *around;
    lower.cell.max[axis] = at.node->position;
    lower.ropes[2 * axis + 1] = child_of(p, at, 1);
    around->cell.min[axis] = at.node->position;
    around->ropes[2 * axis] = child_of(p, at, 0);
    write_below(p, (place){at.part, &children[0]}, &lower);
    write_below(p, (place){at.part, &children[1]}, around);
}

static void write_part(const packer *p, const part *whole) {
    surroundings around = whole->around;
    write_below(p, (place){whole, whole->tree->nodes}, &around);
}

/* Each subtree's job also copies an equal share of the triangles. */
static bool write_subtree(void *user, uint32_t index) {
    const packer *p = user;
    size_t first = (size_t)((uint64_t)p->triangle_count * index / p->subtree_count);
    size_t end = (size_t)((uint64_t)p->triangle_count * (index + 1) / p->subtree_count);
    memcpy(&p->words[4 * (GP_RAY_HEADER_ROWS + first * GP_RAY_TRIANGLE_ROWS)], p->triangles + first,
           (end - first) * sizeof *p->triangles);
    write_part(p, &p->parts[index]);
    return true;
}

void *gp_ray_pack(const gp_ray_kd *kd, const gp_ray_triangle *triangles, uint32_t count,
                  uint32_t thread_count, size_t *out_size) {
    packer p = {.parts = calloc(kd->subtree_count, sizeof *p.parts),
                .subtree_count = kd->subtree_count,
                .triangles = triangles,
                .triangle_count = count};
    if (!p.parts) {
        return NULL;
    }
    part top;
    uint32_t rows = assign_rows(&p, kd, &top);
    p.words = calloc(rows, GP_RAY_ROW_SIZE);
    if (p.words) {
        memcpy(&p.words[GP_RAY_HEADER_MIN], kd->cell.min, sizeof kd->cell.min);
        p.words[GP_RAY_HEADER_ROOT].bits = link_to(place_of(&p, &top, 0));
        memcpy(&p.words[GP_RAY_HEADER_MAX], kd->cell.max, sizeof kd->cell.max);
        p.words[GP_RAY_HEADER_TRIANGLES].bits = count;
        p.words[GP_RAY_HEADER_TAG].bits = GP_TAG_OF(GPUPRIM_MODULE_RAY_TREE);
        write_part(&p, &top);
        (void)gp_run_jobs(thread_count, p.subtree_count, write_subtree, &p);
    }
    free(p.parts);
    *out_size = (size_t)rows * GP_RAY_ROW_SIZE;
    return p.words;
}
