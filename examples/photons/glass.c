#include "glass.h"

#include "check.h"

#include <stdlib.h>
#include <string.h>

#define NO_TRIANGLE UINT32_MAX

typedef struct edge {
    const float *ends[2]; /* in ascending order */
    uint32_t mesh, triangle;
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
    bool is_inside_out; /* once all its triangles are wound like the majority */
} piece;

/* A closed piece in one instance of its mesh. */
typedef struct copy {
    const piece *piece;
    demo_box box;
    bool turns;
} copy;

/* A mesh, with one choice of the pieces to turn. */
typedef struct version {
    uint32_t original, mesh;
    const copy *copies, *end; /* those of the first instance that made this choice */
} version;

/* ---- The pieces of each mesh ---- */

static int compare_edges(const void *a, const void *b) {
    const edge *p = a;
    const edge *q = b;
    if (p->mesh != q->mesh) {
        return p->mesh < q->mesh ? -1 : 1;
    }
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
    for (uint32_t i = 0, mesh = 0; i < s->triangle_count; i++) {
        while (i >= scene_mesh_end(s, mesh)) {
            mesh++;
        }
        faces[i] =
            (face){{NO_TRIANGLE, NO_TRIANGLE, NO_TRIANGLE}, .is_waiting = is_glass_triangle(s, i)};
        for (uint8_t side = 0; side < 3 && faces[i].is_waiting; side++) {
            const float *ends[] = {s->corners[i][side], s->corners[i][(side + 1) % 3]};
            const bool is_reversed = demo_compare_positions(ends[0], ends[1]) > 0;
            edges[count++] =
                (edge){{ends[is_reversed], ends[!is_reversed]}, mesh, i, side, is_reversed};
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

static void swap_last_two(vec3 three[3]) {
    vec3 kept;
    glm_vec3_copy(three[1], kept);
    glm_vec3_copy(three[2], three[1]);
    glm_vec3_copy(kept, three[2]);
}

static void turn_triangle(scene *s, uint32_t triangle) {
    swap_last_two(s->corners[triangle]);
    swap_last_two(s->surfaces[triangle].normals);
}

/* Winds all the triangles like the majority, and finds which way they then face. */
static void wind_alike(scene *s, const face *faces, piece *p) {
    size_t odd = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        odd += faces[p->triangles[i]].is_odd;
    }
    double volume = 0;
    for (const uint32_t *t = p->triangles; t < p->triangles + p->count; t++) {
        if (faces[*t].is_odd != (2 * odd > p->count)) {
            turn_triangle(s, *t);
        }
        vec3 arms[3];
        for (int c = 0; c < 3; c++) {
            glm_vec3_sub(s->corners[*t][c], s->corners[p->triangles[0]][0], arms[c]);
        }
        volume += (double)glm_mat3_det(arms);
    }
    p->is_inside_out = volume < 0;
}

/* ---- Their copies in the scene ---- */

static demo_box box_of(const scene *s, const scene_instance *it, const piece *p) {
    demo_box box = demo_bounds(NULL, 0);
    for (size_t i = 0; i < 3 * (size_t)p->count; i++) {
        vec3 corner;
        scene_place(it, s->corners[p->triangles[i / 3]][i % 3], corner);
        glm_vec3_minv(box.min, corner, box.min);
        glm_vec3_maxv(box.max, corner, box.max);
    }
    return box;
}

static bool holds(const copy *outer, const copy *inner) {
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++) {
        is_inside &= outer->box.min[axis] < inner->box.min[axis] &&
                     inner->box.max[axis] < outer->box.max[axis];
    }
    return is_inside;
}

/* Marks for turning each outermost copy that is inside out, and every copy within it. */
static void choose_turns(copy *copies, size_t count) {
    for (copy *c = copies; c < copies + count; c++) {
        bool leads = c->piece->is_inside_out;
        for (size_t i = 0; i < count && leads; i++) {
            leads = !holds(&copies[i], c);
        }
        for (size_t i = 0; i < count && leads; i++) {
            copies[i].turns |= &copies[i] == c || holds(c, &copies[i]);
        }
    }
}

static uint32_t duplicate_mesh(scene *s, uint32_t mesh) {
    const uint32_t duplicate = scene_begin_mesh(s);
    for (uint32_t i = s->mesh_starts[mesh]; i < scene_mesh_end(s, mesh); i++) {
        vec3 corners[3];
        memcpy(corners, s->corners[i], sizeof corners);
        scene_add_triangle(s, corners, s->surfaces[i]);
    }
    return duplicate;
}

/* Returns the mesh of the version that turns the same pieces as `wanted`, and adds one if need be.
 * A mesh has several only if its instances differ, as a bubble in glass and a drop in the air do.
 */
static uint32_t find_version(scene *s, version *versions, uint32_t *count, version wanted) {
    bool is_taken = false;
    for (const version *v = versions; v < versions + *count; v++) {
        bool is_same = v->original == wanted.original;
        is_taken |= is_same;
        for (ptrdiff_t i = 0; is_same && i < v->end - v->copies; i++) {
            is_same = v->copies[i].turns == wanted.copies[i].turns;
        }
        if (is_same) {
            return v->mesh;
        }
    }
    wanted.mesh = is_taken ? duplicate_mesh(s, wanted.original) : wanted.original;
    versions[(*count)++] = wanted;
    return wanted.mesh;
}

static void turn_version(scene *s, const version *v) {
    const uint32_t shift = s->mesh_starts[v->mesh] - s->mesh_starts[v->original];
    for (const copy *c = v->copies; c < v->end; c++) {
        for (uint32_t i = 0; c->turns && i < c->piece->count; i++) {
            turn_triangle(s, c->piece->triangles[i] + shift);
        }
    }
}

/* The pieces of mesh i are those from starts[i] up to starts[i + 1]. */
static void turn_pieces(scene *s, const piece *pieces, const uint32_t *starts) {
    scene_instance *end = s->instances + s->instance_count;
    size_t count = 0;
    for (const scene_instance *it = s->instances; it < end; it++) {
        count += starts[it->mesh + 1] - starts[it->mesh];
    }
    copy *copies = demo_array(count, sizeof *copies);
    copy *next = copies;
    for (const scene_instance *it = s->instances; it < end; it++) {
        for (uint32_t i = starts[it->mesh]; i < starts[it->mesh + 1]; i++) {
            *next++ = (copy){.piece = &pieces[i], .box = box_of(s, it, &pieces[i])};
        }
    }
    choose_turns(copies, count);

    version *versions = demo_array(s->instance_count, sizeof *versions);
    uint32_t version_count = 0;
    next = copies;
    for (scene_instance *it = s->instances; it < end; it++) {
        const copy *first = next;
        next += starts[it->mesh + 1] - starts[it->mesh];
        it->mesh = find_version(s, versions, &version_count, (version){it->mesh, 0, first, next});
    }
    for (uint32_t i = 0; i < version_count; i++) {
        turn_version(s, &versions[i]);
    }
    free(versions);
    free(copies);
}

void glass_face_outwards(scene *s) {
    face *faces = find_neighbours(s);
    uint32_t *queue = demo_array(s->triangle_count, sizeof *queue);
    piece *pieces = demo_array(s->triangle_count / 2 + 1, sizeof *pieces);
    uint32_t *starts = demo_array((size_t)s->mesh_count + 1, sizeof *starts);
    bool any_is_inside_out = false;
    for (uint32_t mesh = 0, count = 0, queued = 0; mesh < s->mesh_count; starts[++mesh] = count) {
        for (uint32_t i = s->mesh_starts[mesh]; i < scene_mesh_end(s, mesh); i++) {
            piece p = faces[i].is_waiting ? gather_piece(faces, i, queue + queued) : (piece){0};
            queued += p.count;
            if (p.is_closed) {
                wind_alike(s, faces, &p);
                any_is_inside_out |= p.is_inside_out;
                pieces[count++] = p;
            }
        }
    }
    if (any_is_inside_out) {
        turn_pieces(s, pieces, starts);
    }
    free(starts);
    free(pieces);
    free(queue);
    free(faces);
}
