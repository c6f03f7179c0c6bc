#include "bvh_validator.h"

#include "geometry/structure.h"
#include "random.h"
#include "shaders/modules/bvh/layout.h"
#include "vector.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_COORDINATE 1e37f
#define MOST_PADDING 1e-5 /* of a box's largest coordinate */
#define TINY 1e-29

static const float empty_box[6] = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY};

/* ---- The input ---- */

static void make_empty(double box[6]) {
    for (size_t i = 0; i < 6; i++) {
        box[i] = empty_box[i];
    }
}

static void include(double box[6], size_t axis, double value) {
    box[axis] = fmin(box[axis], value);
    box[3 + axis] = fmax(box[3 + axis], value);
}

/* Whether the transform has a rank of at least 2. */
static bool keeps_a_plane(const float m[12]) {
    bool keeps = false;
    for (size_t i = 0; i < 3; i++) {
        keeps |= length(cross(widen(m + 4 * i), widen(m + 4 * ((i + 1) % 3)))) != 0;
    }
    return keeps;
}

static bool turned_box(const float m[12], const double from[6], double out_box[6]) {
    for (size_t i = 0; i < 24; i++) {
        size_t axis = i % 3, corner = i / 3;
        double value = m[4 * axis + 3];
        for (size_t k = 0; k < 3; k++) {
            value += m[4 * axis + k] * from[k + 3 * (corner >> k & 1)];
        }
        include(out_box, axis, value);
    }
    return from[0] <= from[3] && keeps_a_plane(m);
}

/* The meshes' bounds are given, since many instances share each. */
static bool item_box(const bvh_model *model, const double *mesh_boxes, uint32_t index,
                     double out_box[6]) {
    const float *item = model_item(model, index);
    make_empty(out_box);
    bool found = true;
    for (size_t i = 0; i < item_floats(model->kind); i++) {
        found &= model->kind == BOX_ITEMS ? !isnan(item[i]) : isfinite(item[i]) != 0;
        found &= model->kind != TRIANGLE_ITEMS || fabsf(item[i]) <= LARGEST_COORDINATE;
        found &= model->kind != BOX_ITEMS || i >= 3 || item[i] <= item[i + 3];
    }
    if (model->kind == INSTANCE_ITEMS) {
        size_t mesh = model->mesh_indices[index];
        return found && mesh < model->mesh_count &&
               turned_box(item, mesh_boxes + 6 * mesh, out_box);
    }
    for (size_t i = 0; i < item_floats(model->kind); i++) {
        include(out_box, i % 3, item[i]);
    }
    return found;
}

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (!memory) {
        abort();
    }
    return memory;
}

/* Returns the bounds of each mesh, six doubles each. The caller frees them. */
static double *mesh_boxes_of(const bvh_model *model) {
    double *boxes = zeros(model->mesh_count, sizeof(double[6]));
    for (size_t i = 0; i < model->mesh_count; i++) {
        model_bounds(&model->meshes[i], boxes + 6 * i);
    }
    return boxes;
}

bool model_item_box(const bvh_model *model, uint32_t index, double out_box[6]) {
    double *mesh_boxes = mesh_boxes_of(model);
    bool found = item_box(model, mesh_boxes, index, out_box);
    free(mesh_boxes);
    return found;
}

bool model_bounds(const bvh_model *model, double out_box[6]) {
    double *mesh_boxes = mesh_boxes_of(model);
    make_empty(out_box);
    for (uint32_t index = 0; index < model->count; index++) {
        double box[6];
        bool found = item_box(model, mesh_boxes, index, box);
        for (size_t i = 0; found && i < 6; i++) {
            include(out_box, i % 3, box[i]);
        }
    }
    free(mesh_boxes);
    return out_box[0] <= out_box[3];
}

/* ---- The buffer ---- */

/* A link, with what its parent says of it. */
typedef struct child {
    uint32_t link, parent, depth;
    float box[6];
} child;

typedef struct survey {
    const bvh_model *model;
    const uint32_t *words;
    size_t rows;
    uint32_t item_rows, nodes;
    double focus[6];
    double *mesh_boxes;
    uint32_t *mesh_rows; /* of the copies that have been checked */
    bool *reached;       /* by row */
    child *stack;
    size_t waiting;
    uint32_t items_reached;
    rng hash;
    bvh_report report;
} survey;

static bool require(survey *s, bool holds, uint32_t row, const char *rule) {
    if (!holds && !s->report.broken) {
        s->report.broken = rule;
        s->report.row = row;
    }
    return holds;
}

static const uint32_t *row_at(const survey *s, size_t row) {
    return s->words + 4 * row;
}

static void read_floats(const uint32_t *words, size_t count, float *out_floats) {
    memcpy(out_floats, words, count * sizeof *words);
}

static bool are_equal(const float *a, const float *b, size_t count) {
    bool equal = true;
    for (size_t i = 0; i < count; i++) {
        equal &= a[i] == b[i];
    }
    return equal;
}

static bool fits_around(const float outer[6], const double inner[6]) {
    double largest = 0;
    for (size_t i = 0; i < 6; i++) {
        largest = fmax(largest, isinf(inner[i]) ? 0 : fabs(inner[i]));
    }
    bool fits = true;
    for (size_t i = 0; i < 6; i++) {
        double padding = i < 3 ? inner[i] - outer[i] : outer[i] - inner[i];
        fits &= isinf(inner[i]) ? !(padding < 0)
                                : padding >= 0 && padding <= MOST_PADDING * largest + TINY;
    }
    return fits;
}

static double area_in_focus(const survey *s, const float box[6]) {
    double side[3];
    for (size_t i = 0; i < 3; i++) {
        side[i] = fmin(box[3 + i], s->focus[3 + i]) - fmax(box[i], s->focus[i]);
        if (!(side[i] >= 0)) {
            return 0;
        }
    }
    return side[0] * side[1] + side[1] * side[2] + side[2] * side[0];
}

static void hash_words(survey *s, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        s->hash.state = rng_u64(&s->hash) + words[i];
    }
}

/* ---- Items ---- */

static bool is_inverse(const float inverse[12], const float m[12]) {
    bool right = true;
    for (size_t i = 0; i < 9; i++) {
        double sum = 0, size = 0;
        for (size_t k = 0; k < 3; k++) {
            double term = (double)inverse[i / 3 * 4 + k] * m[4 * k + i % 3];
            sum += term;
            size += fabs(term);
        }
        right &= fabs(sum - (i % 4 == 0)) <= 1e-4 * fmax(size, 1);
    }
    return right;
}

static void check_mesh_copy(survey *s, uint32_t row, uint32_t mesh, uint32_t first) {
    size_t end_of_nodes = s->nodes + (size_t)GP_BVH_NODE_ROWS * s->model->count;
    if (require(s, first >= end_of_nodes && first < s->rows, row, "a mesh is out of place") &&
        s->mesh_rows[mesh] != first) {
        s->mesh_rows[mesh] = first;
        bvh_report copy =
            bvh_validate(row_at(s, first), 16 * (s->rows - first), &s->model->meshes[mesh], NULL);
        require(s, !copy.broken, first + copy.row, copy.broken);
    }
}

/* Sets `box` to the instance's stored box, since its parent pads that one and not the exact one. */
static void check_instance(survey *s, uint32_t row, uint32_t index, double box[6]) {
    const float *given = model_item(s->model, index);
    float own[6], transform[12], inverse[12];
    read_floats(row_at(s, row), 3, own);
    read_floats(row_at(s, row + 1), 3, own + 3);
    read_floats(row_at(s, row + 2), 12, transform);
    read_floats(row_at(s, row + 5), 12, inverse);
    require(s, are_equal(transform, given, 12), row, "an item is not the input's");
    const bool flat = row_at(s, row + 5)[3] % 4 != 0; /* then only ray tests check the inverse */
    require(s, flat || is_inverse(inverse, given), row, "an instance's inverse is wrong");

    /* The mesh's padding is turned too, and may be large beside a box near the origin. */
    uint32_t mesh = s->model->mesh_indices[index];
    double reach = 0;
    for (size_t i = 0; i < 72; i++) {
        double term = given[i % 12] * (i % 4 < 3 ? s->mesh_boxes[6 * (size_t)mesh + i / 12] : 1);
        reach = fmax(reach, fabs(term));
    }
    for (size_t i = 0; i < 6; i++) {
        double padding = i < 3 ? box[i] - own[i] : own[i] - box[i];
        require(s, padding >= 0 && padding <= 4 * MOST_PADDING * reach + TINY, row,
                "an instance's box does not fit its mesh");
        box[i] = own[i];
    }
    check_mesh_copy(s, row, mesh, row_at(s, row + 5)[3] / 4 * 4);
}

static void visit_item(survey *s, uint32_t row, const child *c) {
    const bvh_model *model = s->model;
    uint32_t index = (row - GP_BVH_HEADER_ROWS) / s->item_rows;
    uint32_t stored_index = row_at(s, row + 1)[3];
    s->items_reached++;
    s->report.depth = c->depth > s->report.depth ? c->depth : s->report.depth;
    hash_words(s, &index, 1);

    double box[6];
    if (!item_box(model, s->mesh_boxes, index, box)) {
        require(s, stored_index == GP_BVH_NONE && are_equal(c->box, empty_box, 6), row,
                "a bad item can be found");
        return;
    }
    if (!require(s, stored_index == index, row, "an item has the wrong index")) {
        return;
    }
    if (model->kind == INSTANCE_ITEMS) {
        check_instance(s, row, index, box);
    }
    for (size_t i = 0; model->kind != INSTANCE_ITEMS && i < s->item_rows; i++) {
        float corner[3];
        read_floats(row_at(s, row + i), 3, corner);
        require(s, are_equal(corner, model_item(model, index) + 3 * i, 3), row,
                "an item is not the input's");
    }
    require(s, fits_around(c->box, box), row, "a box does not fit its item");
}

/* ---- Nodes ---- */

/* Either child may come first, unless the later one lies before the earlier on every axis. */
static bool are_in_order(uint32_t marks, const float boxes[12]) {
    bool right = true;
    for (uint32_t octant = 0; octant < 8 && boxes[0] <= boxes[3] && boxes[6] <= boxes[9];
         octant++) {
        const float *earlier = marks >> octant & 1 ? boxes + 6 : boxes;
        const float *later = marks >> octant & 1 ? boxes : boxes + 6;
        bool backwards = true;
        for (size_t axis = 0; axis < 3; axis++) {
            backwards &= octant >> axis & 1 ? later[axis] > earlier[3 + axis]
                                            : later[3 + axis] < earlier[axis];
        }
        right &= !backwards;
    }
    return right;
}

static void push_child(survey *s, uint32_t row, uint32_t side, uint32_t depth) {
    child *c = &s->stack[s->waiting++];
    *c = (child){.link = row_at(s, row)[side], .parent = row + side, .depth = depth};
    read_floats(row_at(s, row + 1) + (size_t)6 * side, 6, c->box);
}

static void visit_node(survey *s, uint32_t row, const child *c) {
    float boxes[12], both[6];
    read_floats(row_at(s, row + 1), 12, boxes);
    for (size_t i = 0; i < 6; i++) {
        both[i] = i < 3 ? fminf(boxes[i], boxes[6 + i]) : fmaxf(boxes[i], boxes[6 + i]);
    }
    require(s, are_equal(c->box, both, 6), row, "a box is not the union of its children's");
    require(s, row_at(s, row)[2] < GP_BVH_ONE_ARRIVED, row, "a node has a mark that is no order");
    s->report.backwards += !are_in_order(row_at(s, row)[2], boxes);
    hash_words(s, (const uint32_t[]){row - s->nodes, row_at(s, row)[2]}, 2);
    hash_words(s, row_at(s, row + 1), 12);
    push_child(s, row, 1, c->depth + 1);
    push_child(s, row, 0, c->depth + 1);
}

/* The stack has room, since no row is entered twice and there are fewer nodes than items. */
static void visit(survey *s, child c) {
    bool leaf = (c.link & GP_BVH_LEAF) != 0;
    uint32_t row = c.link & ~GP_BVH_LEAF;
    uint32_t first = leaf ? GP_BVH_HEADER_ROWS : s->nodes + GP_BVH_NODE_ROWS;
    uint32_t step = leaf ? s->item_rows : GP_BVH_NODE_ROWS;
    uint32_t places = leaf ? s->model->count : s->model->count - 1;
    if (require(s, row >= first && (row - first) % step == 0 && (row - first) / step < places,
                c.parent, "a link leads to no node or item") &&
        require(s, !s->reached[row], row, "two links lead to one row") &&
        require(s, row_at(s, row)[3] == c.parent, row, "a parent word is wrong")) {
        s->reached[row] = true;
        s->report.cost += area_in_focus(s, c.box);
        (leaf ? visit_item : visit_node)(s, row, &c);
    }
}

static bool check_header(survey *s) {
    static const uint32_t kinds[] = {GP_BVH_TRIANGLES, GP_BVH_BOXES, GP_BVH_INSTANCES};
    const uint32_t *header = s->words;
    size_t count = s->model->count;
    if (!require(s, s->rows >= GP_BVH_HEADER_ROWS, 0, "there is no header")) {
        return false;
    }
    s->item_rows = GP_BVH_ITEM_ROWS(kinds[s->model->kind]);
    s->nodes = header[GP_BVH_HEADER_NODES];
    float boxes[12];
    read_floats(header + GP_BVH_HEADER_BOUNDS, 12, boxes);
    require(s,
            header[GP_BVH_HEADER_TAG] == GP_TAG_OF(GPUPRIM_MODULE_BVH) &&
                header[GP_BVH_HEADER_KIND] == kinds[s->model->kind] &&
                header[GP_BVH_HEADER_COUNT] == count,
            0, "the header has the wrong tag, kind or count");
    require(s,
            s->nodes >= GP_BVH_HEADER_ROWS + count * s->item_rows &&
                s->nodes + count * GP_BVH_NODE_ROWS <= s->rows,
            0, "the nodes are out of place");
    require(s, header[1] == GP_BVH_NONE && are_equal(boxes + 6, empty_box, 6), 0,
            "row 0 has a second child");
    require(s, count > 0 || (header[0] == GP_BVH_NONE && are_equal(boxes, empty_box, 6)), 0,
            "an empty tree has a root");
    return !s->report.broken;
}

bvh_report bvh_validate(const uint32_t *words, size_t size, const bvh_model *model,
                        const double *focus) {
    survey s = {.model = model, .words = words, .rows = size / 16};
    if (!check_header(&s) || model->count == 0) {
        return s.report;
    }
    if (focus) {
        memcpy(s.focus, focus, sizeof s.focus);
    } else {
        model_bounds(model, s.focus);
    }
    s.mesh_boxes = mesh_boxes_of(model);
    s.mesh_rows = zeros(model->mesh_count, sizeof *s.mesh_rows);
    s.reached = zeros(s.rows, sizeof *s.reached);
    s.stack = zeros(model->count, sizeof *s.stack);
    for (push_child(&s, 0, 0, 0); s.waiting > 0 && !s.report.broken;) {
        visit(&s, s.stack[--s.waiting]);
    }
    require(&s, s.items_reached == model->count, 0, "an item is not in the tree");
    free(s.mesh_boxes);
    free(s.mesh_rows);
    free(s.reached);
    free(s.stack);

    const float everything[6] = {-INFINITY, -INFINITY, -INFINITY, INFINITY, INFINITY, INFINITY};
    s.report.cost /= fmax(area_in_focus(&s, everything), TINY);
    s.report.digest = s.hash.state;
    return s.report;
}
