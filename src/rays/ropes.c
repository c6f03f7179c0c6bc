/* Ties ropes to a kd-tree's leaves and lays it out for the GPU (Popov, Guenther, Seidel and
 * Slusallek 2007, "Stackless kd-tree traversal for high performance GPU ray tracing").
 *
 * A rope leads from a face of a leaf to the smallest node that holds all the leaves beyond it. */
#include "rays/build.h"

#include "geometry/structure.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t outside = GP_RAY_NONE;

typedef union word {
    uint32_t bits;
    float value;
} word;

typedef struct packer {
    const gp_ray_kd *kd;
    uint32_t *links; /* to each node */
    word *words;
} packer;

/* A node with its surroundings. Face 2a is the lower one on axis a, and 2a + 1 the upper. */
typedef struct visit {
    uint32_t node;
    gp_ray_box cell;
    uint32_t ropes[6];
} visit;

static bool is_leaf(const gp_ray_node *node) {
    return node->plane.axis == GP_RAY_LEAF;
}

/* Inner nodes go first and from an even row, so that none straddles a 32-byte cache sector.
 * Returns the rows in all. */
static uint32_t assign_rows(const packer *p, uint32_t first_row) {
    uint32_t node_row = first_row + first_row % 2;
    uint32_t leaf_row = node_row + p->kd->node_count / 2 * GP_RAY_NODE_ROWS;
    for (uint32_t i = 0; i < p->kd->node_count; i++) {
        const gp_ray_node *node = &p->kd->nodes[i];
        if (is_leaf(node)) {
            p->links[i] =
                4 * leaf_row + (node->count ? GP_RAY_LINK_FULL_LEAF : GP_RAY_LINK_EMPTY_LEAF);
            leaf_row += gp_ray_leaf_rows(node->count);
        } else {
            p->links[i] = 4 * node_row + GP_RAY_LINK_NODE;
            node_row += GP_RAY_NODE_ROWS;
        }
    }
    return leaf_row;
}

static word *words_of(const packer *p, uint32_t node) {
    return p->words + (p->links[node] & ~3u);
}

/* Follows a rope down for as long as one child holds the whole face. */
static uint32_t tighten(const gp_ray_node *nodes, const visit *v, uint32_t face) {
    uint32_t rope = v->ropes[face];
    while (rope != outside && !is_leaf(&nodes[rope])) {
        gp_ray_plane plane = nodes[rope].plane;
        if (plane.axis == face / 2) {
            rope = nodes[rope].first + (face % 2 == 0);
        } else if (plane.position <= v->cell.min[plane.axis]) {
            rope = nodes[rope].first + 1;
        } else if (plane.position >= v->cell.max[plane.axis]) {
            rope = nodes[rope].first;
        } else {
            break;
        }
    }
    return rope;
}

/* A node also holds its children's planes, so that one step of a walk descends two levels. */
static void write_node(const packer *p, uint32_t index) {
    const gp_ray_node *node = &p->kd->nodes[index];
    word *out = words_of(p, index);
    out[0].value = node->plane.position;
    out[3].bits = 1u << node->plane.axis;
    for (uint32_t side = 0; side < 2; side++) {
        const gp_ray_node *child = &p->kd->nodes[node->first + side];
        bool leaf = is_leaf(child);
        out[1 + side].value = child->plane.position;
        out[3].bits |= (leaf ? 1u : 1u << child->plane.axis) << (4 + 4 * side);
        out[4 + 2 * side].bits = p->links[leaf ? node->first + side : child->first];
        out[5 + 2 * side].bits = p->links[leaf ? node->first + side : child->first + 1];
    }
}

static void write_leaf(const packer *p, const visit *v) {
    const gp_ray_node *leaf = &p->kd->nodes[v->node];
    word *out = words_of(p, v->node);
    for (size_t axis = 0; axis < 3; axis++, out += 4) {
        out[0].value = v->cell.min[axis];
        out[1].value = v->cell.max[axis];
        for (size_t side = 0; side < 2; side++) {
            uint32_t rope = v->ropes[2 * axis + side];
            out[2 + side].bits = rope == outside ? outside : p->links[rope];
        }
    }
    for (uint32_t i = 0; i < leaf->count; i++) {
        out[i].bits =
            p->kd->lists[leaf->first + i] | (i + 1 == leaf->count ? GP_RAY_LAST_IN_LEAF : 0);
    }
}

static void write_tree(const packer *p) {
    visit stack[GP_RAY_MAX_DEPTH + 1];
    uint32_t height = 1;
    stack[0] = (visit){0, p->kd->cell, {outside, outside, outside, outside, outside, outside}};
    while (height > 0) {
        visit v = stack[--height];
        for (uint32_t face = 0; face < 6; face++) {
            v.ropes[face] = tighten(p->kd->nodes, &v, face);
        }
        const gp_ray_node *node = &p->kd->nodes[v.node];
        if (is_leaf(node)) {
            write_leaf(p, &v);
            continue;
        }
        write_node(p, v.node);
        for (uint32_t side = 0; side < 2; side++) {
            visit *child = &stack[height++];
            *child = v;
            child->node = node->first + side;
            (side ? child->cell.min : child->cell.max)[node->plane.axis] = node->plane.position;
            child->ropes[2 * node->plane.axis + !side] = node->first + !side;
        }
    }
}

void *gp_ray_pack(const gp_ray_kd *kd, const gp_ray_triangle *triangles, uint32_t count,
                  size_t *out_size) {
    packer p = {.kd = kd, .links = calloc(kd->node_count, sizeof *p.links)};
    if (!p.links) {
        return NULL;
    }
    uint32_t rows = assign_rows(&p, GP_RAY_HEADER_ROWS + count * GP_RAY_TRIANGLE_ROWS);
    p.words = calloc(rows, GP_RAY_ROW_SIZE);
    if (p.words) {
        memcpy(&p.words[GP_RAY_HEADER_MIN], kd->cell.min, sizeof kd->cell.min);
        p.words[GP_RAY_HEADER_ROOT].bits = p.links[0];
        memcpy(&p.words[GP_RAY_HEADER_MAX], kd->cell.max, sizeof kd->cell.max);
        p.words[GP_RAY_HEADER_TRIANGLES].bits = count;
        p.words[GP_RAY_HEADER_TAG].bits = gp_structure_tag(GPUPRIM_MODULE_RAY_TREE);
        memcpy(&p.words[(size_t)4 * GP_RAY_HEADER_ROWS], triangles, count * sizeof *triangles);
        write_tree(&p);
    }
    free(p.links);
    *out_size = (size_t)rows * GP_RAY_ROW_SIZE;
    return p.words;
}
