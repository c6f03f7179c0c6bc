#include "bvh_validator.h"

#include "allocate.h"
#include "geometry/structure.h"
#include "random.h"
#include "shaders/modules/bvh/layout.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An item's padding is at most the sum of these three. */
#define PADDING_BY_SIZE 2e-6  /* times its box's longest side */
#define PADDING_BY_PLACE 4e-7 /* times the largest coordinate on that axis */
#define TINY 1e-29

#define INSTANCE_PADDING 4e-5 /* times the largest term in transforming the mesh's box */
#define PIECE_PADDINGS 4      /* a piece has at most this many of its triangle's paddings */
#define PIECE_LEVELS 32
#define SPARE_LEVELS 0.25 /* how far a piece's box may reach into its neighbours */
#define SPARE_STEPS 1.01  /* how far a child's side may be rounded outwards */
#define UNBOUNDED 2e37    /* a node with a larger coordinate may be infinite on that axis */

/* What a link leads to. Its padded box lies between `least` and `most`. */
typedef struct subtree {
    double least[6], most[6];
    double walked[6]; /* around the whole items that a walk meets here */
    double least_overhang, most_overhang;
    uint32_t masks, leaves;
    uint32_t lowest;                      /* of its items */
    bool is_mixed;                        /* they are not all valid triangles with equal corners */
    uint32_t first_section, last_section; /* of its triangles: see section_of */
    uint32_t work; /* of a query that enters it: one node, or the items of a leaf */
} subtree;

typedef struct survey {
    const bvh_model *model;
    const uint32_t *words;
    size_t rows;
    uint32_t first_item, item_rows, nodes, node_count;
    double focus[6];
    double *mesh_boxes;
    uint32_t *mesh_rows;   /* of the copies that have been checked */
    uint32_t *pieces_seen; /* for each item, a bit for each piece */
    bool *roots_seen;      /* for each section */
    uint32_t nodes_seen;
    rng boxes_hash, shape_hash;
    bvh_report report;
} survey;

static bool require(survey *s, bool is_so, uint32_t row, const char *rule) {
    if (!is_so && !s->report.broken) {
        s->report.broken = rule;
        s->report.row = row;
    }
    return is_so;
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

static void hash_words(rng *hash, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash->state = rng_u64(hash) + words[i];
    }
}

/* ---- Boxes ---- */

static bool is_empty(const double box[6]) {
    return box[0] > box[3];
}

static bool holds(const double outer[6], const double inner[6]) {
    bool all = true;
    for (size_t axis = 0; axis < 3; axis++) {
        all &= outer[axis] <= inner[axis] && outer[3 + axis] >= inner[3 + axis];
    }
    return all;
}

/* How far `outer` reaches beyond `inner`. Both are finite. */
static double reach_beyond(const double outer[6], const double inner[6]) {
    double reach = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        reach = fmax(reach, fmax(inner[axis] - outer[axis], outer[3 + axis] - inner[3 + axis]));
    }
    return reach;
}

/* Widens `box` by `times` the most padding that an item with the box `exact` may get. */
static void pad(double box[6], const double exact[6], double times) {
    double finite[6], size = 0;
    for (size_t i = 0; i < 6; i++) {
        finite[i] = isinf(exact[i]) ? 0 : exact[i];
    }
    for (size_t axis = 0; axis < 3; axis++) {
        size = fmax(size, fabs(finite[3 + axis] - finite[axis]));
    }
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = fmax(fabs(finite[axis]), fabs(finite[3 + axis]));
        const double padding = times * (PADDING_BY_SIZE * size + PADDING_BY_PLACE * place + TINY);
        box[axis] = fmin(box[axis] - padding, FLT_MAX);
        box[3 + axis] = fmax(box[3 + axis] + padding, -FLT_MAX);
    }
}

static double area_in_focus(const survey *s, const double box[6]) {
    double side[3];
    for (size_t i = 0; i < 3; i++) {
        side[i] = fmin(box[3 + i], s->focus[3 + i]) - fmax(box[i], s->focus[i]);
        if (!(side[i] >= 0)) {
            return 0;
        }
    }
    return side[0] * side[1] + side[1] * side[2] + side[2] * side[0];
}

static subtree no_subtree(void) {
    subtree none = {.lowest = UINT32_MAX, .first_section = UINT32_MAX};
    box_make_empty(none.least);
    box_make_empty(none.most);
    box_make_empty(none.walked);
    return none;
}

static void add_subtree(const survey *s, subtree *all, const subtree *part) {
    all->is_mixed =
        all->is_mixed || part->is_mixed ||
        (all->lowest != UINT32_MAX && part->lowest != UINT32_MAX &&
         !are_equal(model_item(s->model, all->lowest), model_item(s->model, part->lowest), 9));
    all->lowest = part->lowest < all->lowest ? part->lowest : all->lowest;
    all->leaves += part->leaves;
    box_join(all->least, part->least);
    box_join(all->most, part->most);
    box_join(all->walked, part->walked);
    all->first_section =
        part->first_section < all->first_section ? part->first_section : all->first_section;
    all->last_section =
        part->last_section > all->last_section ? part->last_section : all->last_section;
    all->masks |= part->masks;
    all->least_overhang = fmax(all->least_overhang, part->least_overhang);
    all->most_overhang = fmax(all->most_overhang, part->most_overhang);
}

static bool spans_sections(const subtree *below) {
    return below->first_section < below->last_section;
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

/* The first row of a segment's entry in a BVH's buffer. */
static size_t segment_row(const uint32_t *words, uint32_t segment) {
    return words[GP_BVH_HEADER_NODES] - 2 * ((size_t)words[GP_BVH_HEADER_SEGMENTS] + 1 - segment);
}

static void check_mesh_copy(survey *s, uint32_t row, uint32_t mesh, uint32_t first) {
    uint32_t listed = 0;
    for (; mesh >= model_meshes(&s->model->meshes[listed]); listed++) {
        mesh -= model_meshes(&s->model->meshes[listed]);
    }
    if (!require(s, first >= GP_BVH_HEADER_ROWS && first < s->rows, row,
                 "a mesh is out of place")) {
        return;
    }
    const bvh_model *owner = &s->model->meshes[listed];
    const uint32_t *words = row_at(s, first);
    if (s->mesh_rows[listed] != first) {
        s->mesh_rows[listed] = first;
        const bvh_report copy = bvh_validate(words, 16 * (s->rows - first), owner, NULL);
        require(s, !copy.broken, first + copy.row, copy.broken);
    }
    if (!s->report.broken) {
        const size_t root = owner->offsets ? 4 * segment_row(words, mesh) + 7 : GP_BVH_HEADER_ROOT;
        require(s, row_at(s, row + 1)[3] == words[root], row, "an instance has the wrong root");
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
        require(s, padding >= 0 && padding <= INSTANCE_PADDING * reach + TINY, row,
                "an instance's box does not fit its mesh");
        box[i] = own[i];
    }
    check_mesh_copy(s, row, mesh, row_at(s, row + 5)[3] / 4 * 4);
}

static uint32_t item_row(const survey *s, uint32_t index) {
    return s->first_item + s->item_rows * index;
}

/* Section s + 1 is segment s. The triangles before all segments, and after all, are sections too.
 */
static uint32_t section_of(const bvh_model *model, uint32_t index) {
    uint32_t section = 0;
    while (model->offsets && section <= model->segment_count && model->offsets[section] <= index) {
        section++;
    }
    return section;
}

static subtree check_item(survey *s, uint32_t index) {
    const bvh_model *model = s->model;
    const uint32_t row = item_row(s, index), stored_index = row_at(s, row + 1)[3];
    subtree item = no_subtree();
    double box[6];
    const bool found = model_item_box_given(model, s->mesh_boxes, index, box);
    require(s, found || stored_index == GP_BVH_NONE, row, "a bad item can be found");
    const bool is_instance = model->kind == INSTANCE_ITEMS;
    if (found && !require(s, is_instance ? stored_index != GP_BVH_NONE : stored_index == index, row,
                          "an item has the wrong index")) {
        return item;
    }
    /* Rays do not look at a triangle's index, so a bad one must be stored as zeros. */
    const float zeros[9] = {0};
    const bool has_corners = model->kind == TRIANGLE_ITEMS || (found && model->kind == BOX_ITEMS);
    for (size_t i = 0; has_corners && i < s->item_rows; i++) {
        float corner[3];
        read_floats(row_at(s, row + i), 3, corner);
        require(s, are_equal(corner, (found ? model_item(model, index) : zeros) + 3 * i, 3), row,
                "an item is not the input's");
    }
    if (found) {
        if (is_instance) {
            check_instance(s, row, index, box);
            item.masks = model->masks ? model->masks[index] : UINT32_MAX;
            require(s, row_at(s, row)[3] == item.masks, row, "an instance has the wrong mask");
        }
        box_join(item.least, box);
        box_join(item.most, box);
        box_join(item.walked, box);
        pad(item.most, box, 1);
    }
    return item;
}

/* ---- Leaves ---- */

/* How a triangle is cut. Any other item is whole, and is its own piece 0. */
typedef struct cutting {
    bool is_cut;
    uint32_t levels[3];
    uint32_t middle, last;
    uint32_t follows;
} cutting;

static cutting cutting_of(const survey *s, uint32_t index) {
    const uint32_t word =
        s->model->kind == TRIANGLE_ITEMS ? row_at(s, item_row(s, index) + 2)[3] : 0;
    cutting c = {word != 0, {word % 1024, word / 1024 % 1024, word >> 20 & 1023}, 0, 0, word >> 30};
    for (size_t corner = 0; corner < 3; corner++) {
        while (PIECE_LEVELS * (c.last + 1) < c.levels[corner]) {
            c.last++;
        }
    }
    c.middle = (c.levels[0] + c.levels[1] + c.levels[2]) / 3 / PIECE_LEVELS;
    return c;
}

static subtree piece_of(const subtree *whole, const float corners[9], cutting c, uint32_t piece) {
    const double from = PIECE_LEVELS * piece, to = from + PIECE_LEVELS;
    subtree part = no_subtree();
    triangle_slice_box(corners, c.levels, from, to, part.least);
    triangle_slice_box(corners, c.levels, from - SPARE_LEVELS, to + SPARE_LEVELS, part.most);
    pad(part.most, whole->least, PIECE_PADDINGS);
    for (size_t axis = 0; axis < 3; axis++) {
        part.most[axis] = fmax(part.most[axis], whole->most[axis]);
        part.most[3 + axis] = fmin(part.most[3 + axis], whole->most[3 + axis]);
    }
    return part;
}

/* Makes a leaf of pieces the one in which walks meet its triangles, which together are `wholes`. */
static void meet_in(subtree *leaf, const subtree *wholes, bool first_is_valid) {
    if (!first_is_valid) {
        *leaf = *wholes;
        return;
    }
    box_join(leaf->walked, wholes->least);
    leaf->least_overhang = reach_beyond(wholes->least, leaf->most);
    leaf->most_overhang = 1.001 * reach_beyond(wholes->most, leaf->least);
}

static subtree visit_leaf(survey *s, uint32_t link, uint32_t row) {
    subtree leaf = no_subtree(), wholes = no_subtree();
    const uint32_t piece = GP_BVH_PIECE_OF(link);
    cutting first = {0};
    bool first_is_valid = false;
    uint32_t items = 0;
    for (; link != GP_BVH_NONE && !s->report.broken; items++) {
        const uint32_t index = GP_BVH_INDEX_OF(link);
        if (!require(s,
                     link >= GP_BVH_LEAF && index < s->model->count &&
                         (items == 0 || GP_BVH_PIECE_OF(link) == 0),
                     row, "a link leads to no item")) {
            break;
        }
        const cutting c = cutting_of(s, index);
        hash_words(&s->shape_hash, &link, 1);
        hash_words(&s->shape_hash, c.levels, 3);
        row = item_row(s, index);
        link = s->model->kind == INSTANCE_ITEMS ? GP_BVH_NONE : row_at(s, row)[3];
        first = items == 0 ? c : first;
        require(s, c.is_cut == first.is_cut && c.follows == (first.is_cut && items > 0), row,
                "a leaf's triangles are not cut together");
        require(s, !(s->pieces_seen[index] >> piece & 1), row, "two links lead to one item");
        s->pieces_seen[index] |= 1u << piece;
        s->report.pieces += c.is_cut;

        subtree item = check_item(s, index);
        first_is_valid |= items == 0 && !is_empty(item.least);
        item.first_section = item.last_section = section_of(s->model, index);
        item.lowest = index;
        item.is_mixed = s->model->kind != TRIANGLE_ITEMS || is_empty(item.least);
        add_subtree(s, &wholes, &item);
        if (c.is_cut && !is_empty(item.least)) {
            item = piece_of(&item, model_item(s->model, index), c, piece);
        }
        add_subtree(s, &leaf, &item);
    }
    if (first.is_cut && piece == first.middle) {
        meet_in(&leaf, &wholes, first_is_valid);
    }
    require(s, !spans_sections(&wholes), row, "a leaf spans two segments");
    leaf.first_section = wholes.first_section;
    leaf.last_section = wholes.last_section;
    leaf.lowest = wholes.lowest;
    leaf.is_mixed = wholes.is_mixed;
    leaf.leaves = items > 0;
    leaf.work = items;
    return leaf;
}

static void check_all_items_were_seen(survey *s) {
    for (uint32_t index = 0; index < s->model->count && !s->report.broken; index++) {
        const cutting c = cutting_of(s, index);
        const uint32_t row = item_row(s, index);
        if (require(s, c.last < 32 && c.middle <= c.last, row, "a triangle's levels are wrong")) {
            /* A triangle that is shorter than its bundle is in leaves beyond its last piece too. */
            const uint32_t seen = s->pieces_seen[index];
            require(s, seen >> c.last != 0 && (seen & (seen + 1)) == 0 && (c.is_cut || seen == 1),
                    row, "the tree lacks an item or a piece");
        }
    }
}

/* ---- Segments ---- */

static void check_bounds(survey *s, uint32_t row, const float stored[6], const subtree *root) {
    const double bounds[6] = {stored[0], stored[1], stored[2], stored[3], stored[4], stored[5]};
    require(s, holds(bounds, root->least) && holds(root->most, bounds), row,
            "the bounds do not fit the items");
}

static void check_entry(survey *s, uint32_t segment, uint32_t link, const subtree *root) {
    const uint32_t row = (uint32_t)segment_row(s->words, segment);
    float box[6];
    read_floats(row_at(s, row), 3, box);
    read_floats(row_at(s, row + 1), 3, box + 3);
    check_bounds(s, row, box, root);
    require(s, row_at(s, row)[3] == s->model->offsets[segment] && row_at(s, row + 1)[3] == link,
            row, "a segment has the wrong start or root");
}

/* For the root, and for each child of a node that spans sections. */
static void check_if_section(survey *s, uint32_t link, const subtree *below) {
    const uint32_t section = below->first_section;
    if (section == below->last_section && !s->report.broken) {
        require(s, !s->roots_seen[section], 0, "a segment is not one subtree");
        s->roots_seen[section] = true;
        if (section - 1 < s->model->segment_count) {
            check_entry(s, section - 1, link, below);
        }
    }
}

static void check_empty_segments(survey *s) {
    const uint32_t count = s->model->segment_count;
    const subtree none = no_subtree();
    for (uint32_t segment = 0; count > 0 && segment <= count; segment++) {
        if (segment == count || !s->roots_seen[segment + 1]) {
            check_entry(s, segment, GP_BVH_NONE, &none);
        }
    }
}

/* ---- Nodes ---- */

static double step_of(const survey *s, uint32_t row, size_t axis) {
    const int exponent = (int)(row_at(s, row + 1)[3] >> 8 * axis & 0xFF);
    return exponent == 0 ? 0 : exponent == 0xFF ? NAN : ldexp(1, exponent - 127);
}

/* Sides 0 to 2 are the low ones. */
static int byte_of(const survey *s, uint32_t row, uint32_t child, size_t side) {
    return (int)((row_at(s, row + 2 + side / 3)[side % 3] >> 8 * child & 0xFF) ^ 0x80) - 0x80;
}

static void decode_box(const survey *s, uint32_t row, uint32_t child, double out_box[6]) {
    float centre[3];
    read_floats(row_at(s, row + 1), 3, centre);
    for (size_t i = 0; i < 6; i++) {
        const double side = centre[i % 3] + byte_of(s, row, child, i) * step_of(s, row, i % 3);
        out_box[i] = fabs(side) > FLT_MAX ? side * INFINITY : side;
    }
}

/* The node's word `pile`, or 0 if it is no pile. */
static uint32_t pile_of(const survey *s, uint32_t row) {
    const uint32_t word = row_at(s, row + 2)[3];
    return s->model->kind != INSTANCE_ITEMS && word >= GP_BVH_LEAF ? word : 0;
}

static float overhang_of(const survey *s, uint32_t row) {
    float overhang;
    read_floats(row_at(s, row + 2) + 3, 1, &overhang);
    return s->model->kind == INSTANCE_ITEMS || pile_of(s, row) ? 0 : overhang;
}

static void check_child_box(survey *s, uint32_t row, uint32_t child, const subtree *below,
                            const subtree *node) {
    if (is_empty(below->most)) {
        for (size_t axis = 0; axis < 3; axis++) {
            require(s, byte_of(s, row, child, axis) > byte_of(s, row, child, 3 + axis), row,
                    "a box should be empty");
        }
        return;
    }
    double box[6], loosest[6], widened[6];
    decode_box(s, row, child, box);
    for (size_t i = 0; i < 6; i++) {
        const double low = node->most[i % 3], high = node->most[3 + i % 3];
        const double step = step_of(s, row, i % 3), outwards = i < 3 ? -1 : 1;
        const bool bounded = low >= -UNBOUNDED && high <= UNBOUNDED;
        /* A step is a power of two, so a node may span only half of a byte's values. */
        require(s, !bounded || 120 * step <= high - low, row, "a node's steps are too long");
        loosest[i] = bounded ? below->most[i] + outwards * SPARE_STEPS * step : outwards * INFINITY;
        widened[i] = box[i] + outwards * overhang_of(s, row);
    }
    require(s, holds(box, below->least), row, "a box does not hold what is below it");
    require(s, holds(loosest, box), row, "a box is too large");
    require(s, holds(widened, below->walked), row, "a triangle reaches beyond the overhang");
    s->report.cost += below->work * area_in_focus(s, box);
}

static void check_pile(survey *s, uint32_t row, const subtree *node) {
    const uint32_t pile = pile_of(s, row);
    if (pile != 0 && !s->report.broken) {
        const float *a = model_item(s->model, node->lowest), *b = a + 3, *c = a + 6;
        const bool no_area =
            !node->is_mixed && (are_equal(a, b, 3) || are_equal(b, c, 3) || are_equal(c, a, 3));
        const uint32_t link = GP_BVH_LEAF | (no_area ? GP_BVH_NO_AREA : 0) | node->lowest;
        require(s, !node->is_mixed && pile == link, row, "a pile is wrong");
    } else {
        require(s, node->is_mixed || overhang_of(s, row) > 0, row, "a pile is not marked");
    }
}

/* The place of the last of 1, 1.5, 2, 3, 4, 6 ... that is not above the number of leaves. */
static uint32_t size_code(uint32_t leaves) {
    int exponent;
    const float fraction = frexpf((float)leaves, &exponent);
    return 2 * (uint32_t)(exponent - 1) + (fraction >= 0.75f);
}

static void check_links(survey *s, uint32_t row, bool is_above_sections) {
    const uint32_t *links = row_at(s, row);
    require(s, links[0] != GP_BVH_NONE && links[1] != GP_BVH_NONE, row,
            "a node has fewer than two children");
    require(s, links[2] != GP_BVH_NONE || links[3] == GP_BVH_NONE, row,
            "a node's links have a gap");
    require(s,
            is_above_sections || links[3] != GP_BVH_NONE ||
                (links[0] & links[1] & links[2]) >= GP_BVH_LEAF,
            row, "a node above another has fewer than four children");
    for (size_t child = 0; child < 4 && !s->report.broken; child++) {
        require(s,
                links[child] >= GP_BVH_LEAF ||
                    (row_at(s, links[child] + 3)[3] >= GP_BVH_TOP) == is_above_sections,
                row, "a child's parent word has the wrong flag");
    }
}

/* A node names the one link that leads to it, so none is visited twice. */
static subtree visit(survey *s, uint32_t link, uint32_t parent, uint32_t depth) {
    const uint32_t from = parent == GP_BVH_NONE ? 0 : parent / 4 * 4;
    if (link >= GP_BVH_LEAF) {
        s->report.depth = depth > s->report.depth ? depth : s->report.depth;
        return visit_leaf(s, link, from);
    }
    const uint32_t row = link, place = (row - s->nodes) / GP_BVH_NODE_ROWS;
    subtree node = no_subtree(), children[4];
    if (!require(s, row >= s->nodes && row % GP_BVH_NODE_ROWS == 0 && place < s->node_count, from,
                 "a link leads to no node") ||
        !require(s, (row_at(s, row + 3)[3] | (depth > 0 ? GP_BVH_TOP : 0)) == (parent | GP_BVH_TOP),
                 row, "a parent word is wrong")) {
        return node;
    }
    s->nodes_seen++;
    node.work = 1;
    hash_words(&s->boxes_hash, row_at(s, row + 1), 11);
    for (uint32_t child = 0; child < 4; child++) {
        hash_words(&s->shape_hash, &place, 1);
        children[child] = visit(s, row_at(s, row)[child], row + child, depth + 1);
        add_subtree(s, &node, &children[child]);
    }
    check_links(s, row, spans_sections(&node));
    check_pile(s, row, &node);
    require(s, row_at(s, row + 1)[3] >> 24 == size_code(node.leaves), row,
            "a node's size is wrong, or it still counts arrivals");
    require(s,
            overhang_of(s, row) >= node.least_overhang && overhang_of(s, row) <= node.most_overhang,
            row, "a node's overhang is wrong");
    require(s, s->model->kind != INSTANCE_ITEMS || row_at(s, row + 2)[3] == node.masks, row,
            "a node's masks are wrong");
    for (uint32_t child = 0; child < 4; child++) {
        check_child_box(s, row, child, &children[child], &node);
        if (spans_sections(&node)) {
            check_if_section(s, row_at(s, row)[child], &children[child]);
        }
    }
    return node;
}

/* ---- The header ---- */

static bool check_header(survey *s) {
    static const uint32_t kinds[] = {GP_BVH_TRIANGLES, GP_BVH_BOXES, GP_BVH_INSTANCES};
    const uint32_t *header = s->words;
    size_t count = s->model->count;
    if (!require(s, s->rows >= GP_BVH_HEADER_ROWS, 0, "there is no header")) {
        return false;
    }
    s->item_rows = GP_BVH_ITEM_ROWS(kinds[s->model->kind]);
    s->first_item = GP_BVH_HEADER_ROWS + header[GP_BVH_HEADER_SHIFT];
    s->nodes = header[GP_BVH_HEADER_NODES];
    s->node_count = header[GP_BVH_HEADER_NODE_COUNT];
    require(s,
            header[GP_BVH_HEADER_TAG] == GP_TAG_OF(GPUPRIM_MODULE_BVH) &&
                header[GP_BVH_HEADER_KIND] == kinds[s->model->kind] &&
                header[GP_BVH_HEADER_COUNT] == count &&
                header[GP_BVH_HEADER_SEGMENTS] == s->model->segment_count &&
                (header[GP_BVH_HEADER_SHIFT] == 0 || s->model->kind == INSTANCE_ITEMS),
            0, "the header has the wrong tag, kind or counts");
    const size_t entry_rows =
        s->model->segment_count > 0 ? 2 * ((size_t)s->model->segment_count + 1) : 0;
    require(s,
            s->first_item >= GP_BVH_HEADER_ROWS &&
                s->nodes >= s->first_item + count * s->item_rows + entry_rows &&
                s->nodes % GP_BVH_NODE_ROWS == 0 &&
                s->nodes + (size_t)s->node_count * GP_BVH_NODE_ROWS <= s->rows,
            0, "the nodes are out of place");
    return !s->report.broken;
}

static void check_root(survey *s, const subtree *root) {
    float stored[6];
    read_floats(s->words + GP_BVH_HEADER_BOUNDS, 6, stored);
    check_bounds(s, 0, stored, root);
    require(s, s->report.pieces == 0 || s->words[GP_BVH_HEADER_FAR] == 0x7F800000, 0,
            "rays may project the boxes of pieces");
    check_if_section(s, s->words[GP_BVH_HEADER_ROOT], root);
    const double bounds[6] = {stored[0], stored[1], stored[2], stored[3], stored[4], stored[5]};
    s->report.cost += root->work * area_in_focus(s, bounds);
}

bvh_report bvh_validate(const uint32_t *words, size_t size, const bvh_model *model,
                        const double *focus) {
    survey s = {.model = model, .words = words, .rows = size / 16};
    if (!check_header(&s)) {
        return s.report;
    }
    if (focus) {
        memcpy(s.focus, focus, sizeof s.focus);
    } else {
        model_bounds(model, s.focus);
    }
    s.mesh_boxes = model_mesh_boxes(model);
    s.mesh_rows = allocate(model->mesh_count, sizeof *s.mesh_rows);
    s.pieces_seen = allocate(model->count, sizeof *s.pieces_seen);
    s.roots_seen = allocate((size_t)model->segment_count + 2, sizeof *s.roots_seen);
    const subtree root = visit(&s, words[GP_BVH_HEADER_ROOT], GP_BVH_NONE, 0);
    check_all_items_were_seen(&s);
    require(&s, s.nodes_seen == s.node_count, 0, "the header has the wrong number of nodes");
    check_root(&s, &root);
    check_empty_segments(&s);
    free(s.roots_seen);
    free(s.mesh_boxes);
    free(s.mesh_rows);
    free(s.pieces_seen);

    const double everything[6] = {-INFINITY, -INFINITY, -INFINITY, INFINITY, INFINITY, INFINITY};
    s.report.cost /= fmax(area_in_focus(&s, everything), TINY);
    s.report.shape = s.shape_hash.state;
    s.report.digest = s.shape_hash.state ^ s.boxes_hash.state;
    return s.report;
}
