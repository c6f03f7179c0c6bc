#include "glass.h"

#include "check.h"

#include <stdlib.h>

#define NO_TRIANGLE UINT32_MAX

typedef struct edge {
    const float *ends[2]; /* in ascending order */
    uint32_t triangle;
    uint8_t side;
    bool is_reversed; /* the triangle runs from the second end to the first */
} edge;

typedef struct face {
    uint32_t neighbours[3]; /* NO_TRIANGLE unless exactly two triangles share the side */
    bool disagrees[3];      /* that neighbour is wound the other way */
    bool is_waiting;        /* it is glass, and in no piece yet */
    bool is_odd;            /* it is wound opposite to its piece's first triangle */
} face;

/* A set of glass triangles that are connected by shared edges. */
typedef struct piece {
    const uint32_t *triangles;
    uint32_t count;
    bool is_closed;
    bool mostly_odd;
    double volume; /* six times the signed volume, if all were wound like the majority */
    demo_box box;
    bool turns;
} piece;

static int compare_edges(const void *a, const void *b) {
    const edge *p = a;
    const edge *q = b;
    const int order = demo_compare_positions(p->ends[0], q->ends[0]);
    return order != 0 ? order : demo_compare_positions(p->ends[1], q->ends[1]);
}

/* Skips triangles with a side of no length, as at a ball's pole: they make a piece seem open. */
static bool is_glass_triangle(const scene *s, uint32_t triangle) {
    vec3 *c = s->corners[triangle];
    return s->materials[s->surfaces[triangle].material].kind == SCENE_GLASS &&
           demo_compare_positions(c[0], c[1]) != 0 && demo_compare_positions(c[1], c[2]) != 0 &&
           demo_compare_positions(c[2], c[0]) != 0;
}

static face *find_neighbours(const scene *s) {
    face *faces = demo_array(s->triangle_count, sizeof *faces);
    edge *edges = demo_array(s->triangle_count, sizeof(edge[3]));
    size_t count = 0;
    for (uint32_t i = 0; i < s->triangle_count; i++) {
        faces[i] =
            (face){{NO_TRIANGLE, NO_TRIANGLE, NO_TRIANGLE}, .is_waiting = is_glass_triangle(s, i)};
        for (uint8_t side = 0; side < 3 && faces[i].is_waiting; side++) {
            const float *ends[] = {s->corners[i][side], s->corners[i][(side + 1) % 3]};
            const bool is_reversed = demo_compare_positions(ends[0], ends[1]) > 0;
            edges[count++] = (edge){{ends[is_reversed], ends[!is_reversed]}, i, side, is_reversed};
        }
    }
    qsort(edges, count, sizeof *edges, compare_edges);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_edges(&edges[first], &edges[end]) == 0) {
            end++;
        }
        for (size_t i = 0; i < 2 && end - first == 2; i++) {
            const edge *own = &edges[first + i];
            const edge *other = &edges[first + 1 - i];
            faces[own->triangle].neighbours[own->side] = other->triangle;
            faces[own->triangle].disagrees[own->side] = own->is_reversed == other->is_reversed;
        }
    }
    free(edges);
    return faces;
}

/* A breadth-first search, which leaves the piece's triangles in `queue`. */
static piece gather_piece(face *faces, uint32_t seed, uint32_t *queue) {
    piece p = {.triangles = queue, .count = 1, .is_closed = true};
    queue[0] = seed;
    faces[seed].is_waiting = false;
    for (uint32_t i = 0; i < p.count; i++) {
        const face *f = &faces[queue[i]];
        for (int side = 0; side < 3; side++) {
            const uint32_t next = f->neighbours[side];
            p.is_closed &= next != NO_TRIANGLE;
            if (next != NO_TRIANGLE && faces[next].is_waiting) {
                faces[next].is_waiting = false;
                faces[next].is_odd = f->is_odd != f->disagrees[side];
                queue[p.count++] = next;
            }
        }
    }
    return p;
}

static void measure_piece(const scene *s, const face *faces, piece *p) {
    vec3 *first = s->corners[p->triangles[0]];
    p->box = demo_bounds(first[0], 3);
    size_t odd = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        vec3 arms[3];
        for (int c = 0; c < 3; c++) {
            float *corner = s->corners[p->triangles[i]][c];
            glm_vec3_sub(corner, first[0], arms[c]);
            glm_vec3_minv(p->box.min, corner, p->box.min);
            glm_vec3_maxv(p->box.max, corner, p->box.max);
        }
        const bool is_odd = faces[p->triangles[i]].is_odd;
        p->volume += (is_odd ? -1.0 : 1.0) * (double)glm_mat3_det(arms);
        odd += is_odd;
    }
    p->mostly_odd = 2 * odd > p->count;
    p->volume = p->mostly_odd ? -p->volume : p->volume;
}

static bool holds(const piece *outer, const piece *inner) {
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        is_inside &= outer->box.min[axis] < inner->box.min[axis] &&
                     inner->box.max[axis] < outer->box.max[axis];
    }
    return is_inside;
}

/* Marks for flipping each outermost piece that is inside out, and every piece within it. */
static void choose_turns(piece *pieces, uint32_t count) {
    for (piece *p = pieces; p < pieces + count; p++) {
        bool leads = p->volume < 0;
        for (uint32_t i = 0; i < count && leads; i++) {
            leads = !holds(&pieces[i], p);
        }
        for (uint32_t i = 0; i < count && leads; i++) {
            pieces[i].turns |= &pieces[i] == p || holds(p, &pieces[i]);
        }
    }
}

static void swap_last_two(vec3 three[3]) {
    vec3 kept;
    glm_vec3_copy(three[1], kept);
    glm_vec3_copy(three[2], three[1]);
    glm_vec3_copy(kept, three[2]);
}

void glass_face_outwards(scene *s) {
    face *faces = find_neighbours(s);
    uint32_t *queue = demo_array(s->triangle_count, sizeof *queue);
    piece *pieces = demo_array(s->triangle_count / 2 + 1, sizeof *pieces);
    uint32_t count = 0;
    for (uint32_t i = 0, queued = 0; i < s->triangle_count; i++) {
        if (faces[i].is_waiting) {
            piece p = gather_piece(faces, i, queue + queued);
            queued += p.count;
            if (p.is_closed) {
                measure_piece(s, faces, &p);
                pieces[count++] = p;
            }
        }
    }
    choose_turns(pieces, count);
    for (const piece *p = pieces; p < pieces + count; p++) {
        for (const uint32_t *t = p->triangles; t < p->triangles + p->count; t++) {
            if ((faces[*t].is_odd != p->mostly_odd) != p->turns) {
                swap_last_two(s->corners[*t]);
                swap_last_two(s->surfaces[*t].normals);
            }
        }
    }
    free(pieces);
    free(queue);
    free(faces);
}
