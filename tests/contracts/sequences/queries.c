/* Neighbour queries, by the library's kernels and by a host's kernel with a module. */
#include "operations.h"
#include "structures.h"

#include <math.h>

enum {
    SWEEP_STEPS = 1 << 24, /* the limit on queries times points in a slice one unit thick */
    FEW_QUERIES = 4096,
    EMPTIEST = 32 /* the most places per point for a grid search with no max_radius */
};

/* What the three descriptors share. */
typedef struct questions {
    const structure *asked;
    sweep points;
    bool are_points;
    bool skip_self;
    array positions;
    counted count;
    const point *at;
    float radius;
    const float *radii2; /* optional, in place of the radius */
} questions;

#define QUESTION_FIELDS(q)                                                                         \
    .grid = (q).asked->grid, .queries = view_of((q).positions),                                    \
    .count = (q).are_points ? (gpuprim_count){0} : (q).count.count,                                \
    .queries_are_points = (q).are_points, .skip_self = (q).skip_self

static sweep_query question(const questions *q, uint32_t i) {
    const float radius2 = q->radii2 ? q->radii2[i] : q->radius * q->radius;
    return (sweep_query){q->at[i], radius2, q->skip_self ? i : GPUPRIM_NONE};
}

static structure *choose_structure(sequence *s, const char *name, uint32_t kinds) {
    return built_structure(s, (structure_kind)variant(s, name, kinds));
}

static questions ask_own_points(sequence *s, const structure *st) {
    const questions q = {.asked = st,
                         .points = st->points,
                         .are_points = true,
                         .skip_self = one_in(s, 2),
                         .count = {.count.max = st->max, .value = st->points.source.count},
                         .at = st->points.source.points};
    note(s, "%s skip_self=%d queries_are_points", name_of(st), q.skip_self);
    return q;
}

/* `words` is about how many a query writes. */
static questions ask(sequence *s, const structure *st, uint32_t words) {
    const uint32_t most = most_items(s, greatest(words, 16));
    if (variant(s, "queries_are_points", 3) == 0 && st->max <= greatest(most, FEW_QUERIES)) {
        return ask_own_points(s, st);
    }
    questions q = {.asked = st, .points = st->points, .skip_self = one_in(s, 2)};
    note(s, "%s skip_self=%d", name_of(st), q.skip_self);
    const uint32_t length = (uint32_t)(st->extent.high[0] - st->extent.low[0]) + 1;
    const uint32_t affordable = SWEEP_STEPS / (st->points.count / length + 1);
    q.positions =
        input_up_to(s, "queries", st->dimensions, least(most, affordable), positions_near(st));
    q.count = count_up_to(s, "count", q.positions.items);
    point *at = borrow(s, q.count.value, sizeof *at);
    read_points(s, q.positions, q.count.value, at);
    q.at = at;
    return q;
}

/* Whole radii put points exactly on the sphere. */
static float choose_radius(sequence *s, uint32_t queries) {
    static const float radii[] = {0, 1, 1, 1.5f, 2, 2.5f, 3};
    const float radius = radii[below(s, queries <= FEW_QUERIES ? LENGTH(radii) : 4)];
    note(s, "radius=%g", (double)radius);
    return radius;
}

/* A sparse grid gets a max_radius, or a search might exceed the work budget or Mesa 22.3's limit on
 * loops as it crosses many empty cells. */
static float choose_max_radius(sequence *s, questions *q) {
    const structure *st = q->asked;
    double places = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        places *= (double)(st->extent.high[axis] - st->extent.low[axis]) + 1;
    }
    const bool sparse = st->grid && places > (double)EMPTIEST * (st->points.count + 1);
    const float max_radius = sparse || one_in(s, 3) ? (float)(2 + below(s, 7)) / 2 : 0;
    note(s, "max_radius=%g", (double)max_radius);
    q->radius = max_radius != 0 ? max_radius : INFINITY;
    return max_radius;
}

static const float *load_floats(sequence *s, array a, uint32_t count) {
    if (!a.home) {
        return NULL;
    }
    const size_t words = (size_t)count * a.width;
    return memcpy(borrow(s, words, sizeof(float)), load(s, a, count), words * sizeof(float));
}

/* Whether these are different points within the query's reach, at these distances if given. */
static bool are_neighbours(const questions *q, uint32_t i, const uint32_t *indices,
                           const float *distances2, uint32_t count) {
    const sweep_query query = question(q, i);
    const cloud c = q->points.source;
    for (uint32_t n = 0; n < count; n++) {
        const uint32_t index = indices[n];
        if (index >= c.count || index == query.skip || !point_is_finite(c.points[index])) {
            return false;
        }
        const float distance2 = sweep_distance2(&q->points, query.position, c.points[index]);
        if (!(distance2 <= query.radius2) || (distances2 && distances2[n] != distance2)) {
            return false;
        }
        for (uint32_t earlier = 0; earlier < n; earlier++) {
            if (indices[earlier] == index) {
                return false;
            }
        }
    }
    return true;
}

/* ---- The k nearest ---- */

typedef struct nearest_evidence {
    questions q;
    uint32_t k;
    array indices, distances;
    const float *expected; /* null if the work budget cut the search short */
} nearest_evidence;

static uint32_t judge_nearest(sequence *s, const void *evidence) {
    const nearest_evidence *e = evidence;
    const uint32_t *indices = load(s, e->indices, e->q.count.value);
    const float *distances =
        e->expected ? e->expected : load_floats(s, e->distances, e->q.count.value);
    for (uint32_t i = 0; i < e->q.count.value; i++) {
        const uint32_t *row = indices + (size_t)i * e->k;
        const float *row_distances = distances ? distances + (size_t)i * e->k : NULL;
        uint32_t found = 0;
        while (found < e->k && row[found] != GPUPRIM_NONE) {
            found++;
        }
        bool right = are_neighbours(&e->q, i, row, row_distances, found);
        for (uint32_t n = found; n < e->k; n++) {
            right &= row[n] == GPUPRIM_NONE && (!row_distances || row_distances[n] == INFINITY);
        }
        if (!right) {
            return i;
        }
    }
    return GPUPRIM_NONE;
}

void run_query_knn(sequence *s) {
    static const uint32_t ks[] = {1, 3, 4, 7, 8, 16, 21, 40};
    const structure *st = choose_structure(s, "knn structure", STRUCTURE_KINDS);
    nearest_evidence e = {.k = ks[variant(s, "k", LENGTH(ks))]};
    note(s, "k=%u", e.k);
    e.q = ask(s, st, 2 * e.k);
    const float max_radius = choose_max_radius(s, &e.q);
    const uint32_t max = e.q.count.count.max;
    const uint32_t count = e.q.count.value;
    e.indices = optional_output(s, "out_indices", e.k, max);
    if (!e.indices.home || uses(s, "out_distances2")) {
        e.distances = output(s, "out_distances2", e.k, max);
    }

    float *expected = borrow(s, (size_t)count * e.k, sizeof *expected);
    uint32_t most_found = 0;
    for (uint32_t i = 0; i < count; i++) {
        float *row = expected + (size_t)i * e.k;
        const uint32_t found = sweep_nearest(&e.q.points, question(&e.q, i), e.k, row);
        most_found = greatest(most_found, found);
        for (uint32_t n = found; n < e.k; n++) {
            row[n] = INFINITY;
        }
    }
    /* A budget of one point is sure to run out if a query has two or more to find. */
    const bool starved =
        most_found > 1 && e.indices.home && may_provoke(s, GPUPRIM_FAULT_WORK_BUDGET);
    const gpuprim_query_knn_desc desc = {QUESTION_FIELDS(e.q),
                                         .tree = st->tree,
                                         .k = e.k,
                                         .max_radius = max_radius,
                                         .work_budget = starved ? 1 : 0,
                                         .out_indices = view_of(e.indices),
                                         .out_distances2 = view_of(e.distances)};
    note(s, "work_budget=%u", desc.work_budget);
    s->call_faults |= starved ? GPUPRIM_FAULT_WORK_BUDGET : 0;
    if (!RUN(s, gpuprim_query_knn, &desc)) {
        return;
    }
    if (starved) {
        leave_open(s, e.distances, count);
    } else {
        const size_t words = (size_t)count * e.k;
        store(s, e.distances, count,
              memcpy(borrow_words(s, words), expected, words * sizeof *expected));
        e.expected = expected;
    }
    if (e.indices.home && count > 0) {
        leave_open(s, e.indices, count);
        judge_later(s, e.indices, judge_nearest, &e, sizeof e);
    }
}

/* ---- Within a radius ---- */

typedef struct radius_evidence {
    questions q;
    const uint32_t *offsets; /* clamped to the capacity */
    array indices, distances;
} radius_evidence;

/* The model fixes each row's length, so a row of distinct true neighbours must be complete. */
static uint32_t judge_radius(sequence *s, const void *evidence) {
    const radius_evidence *e = evidence;
    const uint32_t written = e->offsets[e->q.count.value];
    const uint32_t *indices = load(s, e->indices, written);
    const float *distances = load_floats(s, e->distances, written);
    for (uint32_t i = 0; i < e->q.count.value; i++) {
        const uint32_t first = e->offsets[i];
        if (!are_neighbours(&e->q, i, indices + first, distances ? distances + first : NULL,
                            e->offsets[i + 1] - first)) {
            return first;
        }
    }
    return GPUPRIM_NONE;
}

/* Whether these words can serve as squared radii, as the distances of a k-nearest query can. A NaN
 * or a negative radius is fine: it finds nothing. */
static bool are_radii2(const uint32_t *words, size_t count, const void *most) {
    for (size_t i = 0; i < count; i++) {
        if (float_of(words[i]) > *(const float *)most) {
            return false;
        }
    }
    return true;
}

static void make_radii2(rng *r, uint32_t *out_words, size_t count, const void *most) {
    for (size_t i = 0; i < count; i++) {
        const float halves = (float)rng_below(r, (uint32_t)(2 * *(const float *)most) + 2) - 1;
        out_words[i] = bits_of(rng_below(r, 32) == 0 ? NAN : halves / 2);
    }
}

/* One radius for all of the queries, or else a view with one for each. */
static array choose_radii(sequence *s, questions *q) {
    const uint32_t max = q->count.count.max;
    if (variant(s, "own radii", 2) != 0 || one_in(s, 2)) {
        q->radius = choose_radius(s, max);
        return (array){0};
    }
    const float most = max <= FEW_QUERIES ? 9 : 2;
    const array radii2 = input_of(s, "radii2", 1, max, (content){are_radii2, make_radii2, &most});
    q->radii2 = load_floats(s, radii2, q->count.value);
    return radii2;
}

/* With `for_graph`, the call is sure to run and to have room for all its results. */
static neighbour_graph query_radius(sequence *s, questions q, bool for_graph) {
    const uint32_t count = q.count.value;
    const array radii2 = choose_radii(s, &q);
    uint32_t *offsets = borrow_words(s, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        offsets[i + 1] = offsets[i] + sweep_within(&q.points, question(&q, i), NULL).count;
    }
    const uint32_t wanted = offsets[count];
    radius_evidence e = {.q = q, .offsets = offsets};
    uint32_t capacity = 0;
    if (for_graph || uses(s, "out_indices")) {
        const uint32_t most = greatest(3 * most_items(s, 1), FEW_QUERIES * 64);
        capacity = for_graph ? wanted + 1 : capacity_for(s, wanted, most);
        e.indices = output(s, "out_indices", 1, capacity);
        e.distances = optional_output(s, "out_distances2", 1, capacity);
        for (uint32_t i = 0; i <= count; i++) {
            offsets[i] = least(offsets[i], capacity);
        }
    }
    const array out_offsets = for_graph || capacity == 0 || uses(s, "out_offsets")
                                  ? output(s, "out_offsets", 1, q.count.count.max + 1)
                                  : (array){0};
    const array out_count = optional_out_count(s, q.count);
    const array out_total = optional_word(s, "out_total");
    const gpuprim_query_radius_desc desc = {QUESTION_FIELDS(q),
                                            .tree = q.asked->tree,
                                            .radius = q.radius,
                                            .capacity = capacity,
                                            .out_offsets = view_of(out_offsets),
                                            .out_indices = view_of(e.indices),
                                            .out_distances2 = view_of(e.distances),
                                            .out_count = view_of(out_count),
                                            .out_total = view_of(out_total),
                                            .radii2 = view_of(radii2)};
    s->call_faults |= offsets[count] < wanted ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    if (for_graph) {
        RUN_SURELY(s, gpuprim_query_radius, &desc);
    } else if (!RUN(s, gpuprim_query_radius, &desc)) {
        return (neighbour_graph){0};
    }
    const uint32_t written = least(wanted, capacity);
    if (for_graph) {
        uint32_t *edges = borrow_words(s, written);
        for (uint32_t i = 0; i < count; i++) {
            sweep_list(&q.points, question(&q, i), edges + offsets[i]);
        }
        write_items(e.indices, written, edges);
    }
    if (written > 0) {
        leave_open(s, e.indices, written);
        leave_open(s, e.distances, written);
        judge_later(s, e.indices, judge_radius, &e, sizeof e);
    }
    store(s, out_offsets, count + 1, offsets);
    store_word(s, out_total, wanted);
    store_word(s, out_count, written);
    return (neighbour_graph){out_offsets, e.indices, count, written};
}

void run_query_radius(sequence *s) {
    query_radius(s, ask(s, choose_structure(s, "radius structure", STRUCTURE_KINDS), 1), false);
}

neighbour_graph query_neighbour_graph(sequence *s) {
    const structure *st = choose_structure(s, "radius structure", STRUCTURE_KINDS);
    return query_radius(s, ask_own_points(s, st), true);
}

/* ---- kNN-grid ---- */

typedef struct sphere_evidence {
    questions q;
    uint32_t k;
    const float *values;
    array radii, counts, sums;
} sphere_evidence;

static uint32_t judge_spheres(sequence *s, const void *evidence) {
    const sphere_evidence *e = evidence;
    const float *radii = load_floats(s, e->radii, e->q.count.value);
    const uint32_t *counts = load(s, e->counts, e->q.count.value);
    const float *sums = load_floats(s, e->sums, e->q.count.value);
    for (uint32_t i = 0; i < e->q.count.value; i++) {
        if (!sweep_is_sphere(&e->q.points, question(&e->q, i), e->k, radii[i], counts[i], e->values,
                             sums ? sums + (size_t)4 * i : NULL)) {
            return i;
        }
    }
    return GPUPRIM_NONE;
}

void run_query_knn_grid(sequence *s) {
    const structure *st = choose_structure(s, "knn_grid structure", POINT_TREE);
    sphere_evidence e = {.k = 1 + below(s, 20)};
    note(s, "k=%u", e.k);
    e.q = ask(s, st, 32);
    const float max_radius = choose_max_radius(s, &e.q);
    const uint32_t max = e.q.count.count.max;
    array values = {0};
    if (uses(s, "out_sums")) {
        values = input_of(s, "values", 4, st->max, summable_floats());
        e.values = load_floats(s, values, st->max);
        e.sums = output(s, "out_sums", 4, max);
    }
    e.radii = output(s, "out_radii2", 1, max);
    e.counts = output(s, "out_counts", 1, max);
    const gpuprim_query_knn_grid_desc desc = {
        QUESTION_FIELDS(e.q),       .values = view_of(values),      .k = e.k,
        .max_radius = max_radius,   .out_radii2 = view_of(e.radii), .out_counts = view_of(e.counts),
        .out_sums = view_of(e.sums)};
    if (RUN(s, gpuprim_query_knn_grid, &desc) && e.q.count.value > 0) {
        leave_open(s, e.sums, e.q.count.value);
        leave_open(s, e.radii, e.q.count.value);
        leave_open(s, e.counts, e.q.count.value);
        judge_later(s, e.counts, judge_spheres, &e, sizeof e);
    }
}

/* ---- Clusters ---- */

void run_query_clusters(sequence *s) {
    const structure *st = choose_structure(s, "clusters structure", STRUCTURE_KINDS);
    note(s, "%s", name_of(st));
    const float radius = choose_radius(s, st->max);
    const array out_labels = output(s, "out_labels", 1, st->max);
    const array out_count = optional_word(s, "out_count");
    const gpuprim_query_clusters_desc desc = {.grid = st->grid,
                                              .tree = st->tree,
                                              .radius = radius,
                                              .out_labels = view_of(out_labels),
                                              .out_count = view_of(out_count)};
    if (!RUN(s, gpuprim_query_clusters, &desc)) {
        return;
    }
    uint32_t *labels = borrow_words(s, st->points.source.count);
    const uint32_t clusters = sweep_clusters(&st->points, radius * radius, labels);
    store(s, out_labels, st->points.source.count, labels);
    store_word(s, out_count, clusters);
}

/* ---- A module in a host's kernel ---- */

static const char crowding_source[] =
    "layout(local_size_x = 64) in;\n"
    "layout(std430, binding = 0) writeonly buffer Counts { uint counts[]; };\n"
    "GPUPRIM_PARAMS { float radius; } params;\n"
    "void main() {\n"
    "    uint slot = gpuprim_item();\n"
    "    if (slot >= gpuprim_item_count()) return;\n"
    "    crowd_walk walk = crowd_walk_radius(crowd_point(slot), params.radius);\n"
    "    crowd_for_each(walk, other) {}\n"
    "    counts[gpuprim_word(0u, crowd_index(slot))] = walk.count;\n"
    "}\n";

void run_query_module(sequence *s) {
    structure *st = choose_structure(s, "module structure", STRUCTURE_KINDS);
    if (!st->module_kernel) {
        const gpuprim_glsl_desc module = {.module = st->tree ? GPUPRIM_MODULE_POINT_TREE
                                                             : GPUPRIM_MODULE_GRID,
                                          .prefix = "crowd",
                                          .binding = 1};
        const gpuprim_kernel_desc desc = {crowding_source, "crowding", &module, 1};
        called(s, gpuprim_kernel_create(s->gp, &desc, &st->module_kernel),
               "gpuprim_kernel_create crowding");
    }
    note(s, "crowding in the %s", name_of(st));
    const cloud c = st->points.source;
    const float radius = choose_radius(s, st->max);
    const array out = output(s, "counts", 1, st->max + 1);
    const gpuprim_point_tree_info info = info_of(s, st);
    const gpuprim_pass pass = {
        .kernel = st->module_kernel,
        .bindings = {{.view = view_of(out), .item_count = out.items}, {.view.buffer = info.buffer}},
        .count = info.finite_count,
        .params = &radius,
        .params_size = sizeof radius};
    const gpuprim_dispatch_desc desc = {&pass, 1};
    if (!RUN(s, gpuprim_dispatch, &desc)) {
        return;
    }
    uint32_t *counts = load(s, out, c.count);
    for (uint32_t i = 0; i < st->points.count; i++) {
        const sweep_entry entry = st->points.entries[i];
        const sweep_query query = {entry.p, radius * radius, GPUPRIM_NONE};
        counts[entry.index] = sweep_within(&st->points, query, NULL).count;
    }
    store(s, out, c.count, counts);
}
