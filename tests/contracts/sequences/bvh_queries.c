/* Queries of the BVHs, against a test of every item. Points and rays keep to a lattice that no
 * wall's plane or edge touches: odd halves in x, odd eighths in y, and odd quarters in z. */
#include "bvhs.h"
#include "operations.h"

#include <math.h>

enum {
    MOST_TESTS = 1 << 22, /* items times queries */
    MARGIN = 2,
    BOX_WORDS = sizeof(item_box) / 4,
    RAY_WORDS = sizeof(gpuprim_ray) / 4,
    HIT_WORDS = sizeof(gpuprim_hit) / 4
};

#define TOLERANCE 1e-4f /* of what comes from a division or a square root */

static const gpuprim_hit miss = {INFINITY, GPUPRIM_NONE, {0, 0}};

/* ---- Questions ---- */

typedef struct questions {
    bvh_contents asked;
    const gpuprim_bvh *bvh;
    array input;
    counted count;
    const float *floats;
    uint32_t mask;
    bool of_instances, culls;
} questions;

typedef void make_question(sequence *s, const item_box *bounds, float *out_floats);

static float whole_near(sequence *s, const item_box *bounds, size_t axis) {
    const uint32_t places = (uint32_t)(bounds->high[axis] - bounds->low[axis]) + 2 * MARGIN;
    return bounds->low[axis] - MARGIN + (float)below(s, places);
}

static void make_point(sequence *s, const item_box *bounds, float *out_floats) {
    static const uint32_t places[] = {1, 4, 2};
    for (size_t axis = 0; axis < 3; axis++) {
        out_floats[axis] = whole_near(s, bounds, axis);
        out_floats[axis] += ((float)below(s, places[axis]) + 0.5f) / (float)places[axis];
    }
}

/* The ray meets walls at odd halves of t, where its y and z are still on the lattice. */
static void make_ray(sequence *s, const item_box *bounds, float *out_floats) {
    gpuprim_ray ray = {.direction[0] = one_in(s, 2) ? 1 : -1};
    make_point(s, bounds, ray.origin);
    ray.direction[1] = (float)below(s, 3) - 1;
    ray.direction[2] = (float)below(s, 3) - 1;
    ray.t_min = (float)below(s, 4) - 2;
    ray.t_max = one_in(s, 2) ? INFINITY : (float)below(s, 6) - 1;
    memcpy(out_floats, &ray, sizeof ray);
}

static void make_box(sequence *s, const item_box *bounds, float *out_floats) {
    for (size_t axis = 0; axis < 3; axis++) {
        out_floats[axis] = whole_near(s, bounds, axis);
        out_floats[3 + axis] = out_floats[axis] + (float)below(s, 2);
    }
}

static questions ask(sequence *s, const modelled_bvh *b, const char *field, uint32_t width,
                     make_question *make) {
    questions q = {.asked = b->contents, .bvh = b->handle};
    const uint32_t affordable = MOST_TESTS / (q.asked.wall_count + q.asked.count + 1);
    const uint32_t items = some_size(s, least(most_items(s, RAY_WORDS), affordable));
    const size_t words = (size_t)items * width;
    float *floats = borrow(s, words, sizeof *floats);
    for (size_t i = 0; i < items; i++) {
        make(s, &q.asked.bounds, floats + i * width);
    }
    q.floats = floats;
    q.input = input_from(s, field, width, items,
                         memcpy(borrow_words(s, words), floats, words * sizeof *floats));
    q.count = count_up_to(s, "count", items);
    return q;
}

/* Questions to a mesh or to the instances, with only the walls that their mask lets them see. */
static questions ask_of_walls(sequence *s, const char *field, uint32_t width, make_question *make) {
    const bvh_role role = one_in(s, 2) ? INSTANCES : one_in(s, 2) ? FIRST_MESH : SECOND_MESH;
    questions q = ask(s, bvh_to_query(s, role), field, width, make);
    q.mask = one_in(s, 2) ? some_mask(s) : 0;
    note(s, "mask=0x%X", q.mask);
    if (role == INSTANCES && q.mask != 0) {
        const bvh_contents all = q.asked;
        q.asked.walls = borrow(s, all.wall_count, sizeof(wall));
        q.asked.wall_count = 0;
        for (uint32_t i = 0; i < all.wall_count; i++) {
            if (all.walls[i].mask & q.mask) {
                q.asked.walls[q.asked.wall_count++] = all.walls[i];
            }
        }
    }
    q.of_instances = role == INSTANCES;
    return q;
}

/* ---- Answers that are floats ---- */

/* Words that must equal the model's, or be floats near them. */
typedef struct floats_evidence {
    array actual;
    uint32_t count;
    const uint32_t *expected;
    uint32_t integer_word; /* of an item, or GPUPRIM_NONE */
} floats_evidence;

static bool is_near(uint32_t a, uint32_t b) {
    return a == b || fabsf(float_of(a) - float_of(b)) <= TOLERANCE;
}

static uint32_t judge_floats(sequence *s, const void *evidence) {
    const floats_evidence *e = evidence;
    const uint32_t width = e->actual.width;
    const uint32_t *actual = load(s, e->actual, e->count);
    for (uint32_t i = 0; i < e->count * width; i++) {
        if (i % width == e->integer_word ? actual[i] != e->expected[i]
                                         : !is_near(actual[i], e->expected[i])) {
            return i / width;
        }
    }
    return GPUPRIM_NONE;
}

static void store_roughly(sequence *s, array a, uint32_t count, const void *items) {
    if (a.home && count > 0) {
        const size_t words = (size_t)count * a.width;
        const floats_evidence e = {a, count, memcpy(borrow_words(s, words), items, 4 * words),
                                   a.width == HIT_WORDS ? 1 : GPUPRIM_NONE};
        leave_open(s, a, count);
        judge_later(s, a, judge_floats, &e, sizeof e);
    }
}

/* ---- Rays ---- */

static float along_leg(const wall *w, size_t leg, const float p[3]) {
    return (p[w->axes[leg]] - w->corner[w->axes[leg]]) * w->legs[leg];
}

static gpuprim_hit hit_wall(const wall *w, const gpuprim_ray *ray, bool culls) {
    const float t = (w->corner[0] - ray->origin[0]) * ray->direction[0];
    const float p[3] = {w->corner[0], ray->origin[1] + t * ray->direction[1],
                        ray->origin[2] + t * ray->direction[2]};
    const float u = along_leg(w, 0, p), v = along_leg(w, 1, p);
    const bool hits = t >= ray->t_min && t <= ray->t_max && u > 0 && v > 0 && u + v < 1 &&
                      !(culls && w->front == ray->direction[0]);
    return hits ? (gpuprim_hit){t, w->triangle, {u, v}} : miss;
}

typedef struct crossed {
    gpuprim_hit closest;
    uint32_t instance, count;
} crossed;

static crossed cross_walls(const bvh_contents *c, const gpuprim_ray *ray, bool culls) {
    crossed found = {miss, GPUPRIM_NONE, 0};
    for (const wall *w = c->walls; w < c->walls + c->wall_count; w++) {
        const gpuprim_hit hit = hit_wall(w, ray, culls);
        found.count += hit.triangle != GPUPRIM_NONE;
        if (hit.t < found.closest.t) {
            found.closest = hit;
            found.instance = w->instance;
        }
    }
    return found;
}

static gpuprim_ray ray_of(const questions *q, uint32_t i) {
    gpuprim_ray ray;
    memcpy(&ray, q->floats + (size_t)i * RAY_WORDS, sizeof ray);
    return ray;
}

typedef struct any_hit_evidence {
    questions q;
    array hits, instances;
} any_hit_evidence;

/* Either of `words` and `instance` may be null. */
static bool names_hit(const uint32_t *words, const uint32_t *instance, gpuprim_hit hit,
                      uint32_t hit_instance) {
    return (!instance || *instance == hit_instance) &&
           (!words || (is_near(words[0], bits_of(hit.t)) && words[1] == hit.triangle &&
                       is_near(words[2], bits_of(hit.weights[0])) &&
                       is_near(words[3], bits_of(hit.weights[1]))));
}

static uint32_t judge_any_hits(sequence *s, const void *evidence) {
    const any_hit_evidence *e = evidence;
    const bvh_contents *c = &e->q.asked;
    const uint32_t *hits = load(s, e->hits, e->q.count.value);
    const uint32_t *instances = load(s, e->instances, e->q.count.value);
    for (uint32_t i = 0; i < e->q.count.value; i++) {
        const uint32_t *words = hits ? hits + (size_t)i * HIT_WORDS : NULL;
        const uint32_t *instance = instances ? instances + i : NULL;
        const gpuprim_ray ray = ray_of(&e->q, i);
        bool any = false, named = false;
        for (const wall *w = c->walls; w < c->walls + c->wall_count && !named; w++) {
            const gpuprim_hit hit = hit_wall(w, &ray, e->q.culls);
            any |= hit.triangle != GPUPRIM_NONE;
            named = hit.triangle != GPUPRIM_NONE && names_hit(words, instance, hit, w->instance);
        }
        if (any ? !named : !names_hit(words, instance, miss, GPUPRIM_NONE)) {
            return i;
        }
    }
    return GPUPRIM_NONE;
}

void run_trace_bvh(sequence *s) {
    questions q = ask_of_walls(s, "rays", RAY_WORDS, make_ray);
    q.culls = one_in(s, 3);
    const uint32_t max = q.input.items, count = q.count.value;
    const bool any_hit = variant(s, "any_hit", 2) == 0;
    note(s, "any_hit=%d cull_back_faces=%d", any_hit, q.culls);
    const array out_hits = optional_output(s, "out_hits", HIT_WORDS, max);
    const array out_instances = optional_output(s, "out_instances", 1, max);
    const array out_crossings =
        variant(s, "counts crossings", 2) ? output(s, "out_crossings", 1, max) : (array){0};
    const array out_flags =
        !out_hits.home || uses(s, "out_flags") ? output(s, "out_flags", 1, max) : (array){0};
    const gpuprim_trace_desc desc = {.bvh = q.bvh,
                                     .rays = view_of(q.input),
                                     .count = q.count.count,
                                     .any_hit = any_hit,
                                     .out_hits = view_of(out_hits),
                                     .out_flags = view_of(out_flags),
                                     .out_instances = view_of(out_instances),
                                     .out_crossings = view_of(out_crossings),
                                     .mask = q.mask,
                                     .cull_back_faces = q.culls};
    if (!RUN(s, gpuprim_trace, &desc)) {
        return;
    }
    gpuprim_hit *hits = borrow(s, count, sizeof *hits);
    uint32_t *instances = borrow_words(s, count);
    uint32_t *crossings = borrow_words(s, count);
    uint32_t *flags = borrow_words(s, count);
    for (uint32_t i = 0; i < count; i++) {
        const gpuprim_ray ray = ray_of(&q, i);
        const crossed found = cross_walls(&q.asked, &ray, q.culls);
        hits[i] = found.closest;
        instances[i] = found.instance;
        crossings[i] = found.count;
        flags[i] = found.count > 0;
    }
    store(s, out_crossings, count, crossings);
    store(s, out_flags, count, flags);
    if (!any_hit) {
        store_roughly(s, out_hits, count, hits);
        store(s, out_instances, count, instances);
    } else if (count > 0 && (out_hits.home || out_instances.home)) {
        const any_hit_evidence e = {q, out_hits, out_instances};
        leave_open(s, out_hits, count);
        leave_open(s, out_instances, count);
        judge_later(s, out_hits.home ? out_hits : out_instances, judge_any_hits, &e, sizeof e);
    }
}

/* ---- Sides and closest points ---- */

/* Walls enclose nothing, but parity can still be predicted: the library casts a ray along each
 * mesh's +x, and only from within its bounds. */
static bool is_inside(const questions *q, const float p[3], bool parity) {
    const bvh_contents *c = &q->asked;
    bool odd = false;
    for (uint32_t i = 0; parity && i < c->wall_count; i++) {
        const wall *w = &c->walls[i];
        if (odd && w->instance != w[-1].instance) {
            break;
        }
        const item_box *bounds = q->of_instances ? &c->boxes[w->instance] : &c->bounds;
        const gpuprim_ray ray = {{p[0], p[1], p[2]}, 0, {w->forward, 0, 0}, INFINITY};
        odd ^= p[0] > bounds->low[0] && p[0] < bounds->high[0] &&
               hit_wall(w, &ray, false).triangle != GPUPRIM_NONE;
    }
    return odd;
}

void run_query_inside(sequence *s) {
    const questions q = ask_of_walls(s, "queries", 3, make_point);
    const array out_flags = output(s, "out_flags", 1, q.input.items);
    const gpuprim_query_inside_desc desc = {q.bvh,
                                            view_of(q.input),
                                            q.count.count,
                                            view_of(out_flags),
                                            .parity = uses(s, "parity"),
                                            .mask = q.mask};
    if (RUN(s, gpuprim_query_inside, &desc)) {
        uint32_t *flags = borrow_words(s, q.count.value);
        for (size_t i = 0; i < q.count.value; i++) {
            flags[i] = is_inside(&q, q.floats + 3 * i, desc.parity);
        }
        store(s, out_flags, q.count.value, flags);
    }
}

static float within_unit(float value) {
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

static gpuprim_hit closest_point(const bvh_contents *c, const float p[3], float reach,
                                 float out_point[3], uint32_t *out_instance) {
    gpuprim_hit best = miss; /* t holds the squared distance until the end */
    out_point[0] = out_point[1] = out_point[2] = INFINITY;
    *out_instance = GPUPRIM_NONE;
    for (const wall *w = c->walls; w < c->walls + c->wall_count; w++) {
        const float x = p[0] - w->corner[0];
        const float y = along_leg(w, 0, p);
        const float z = along_leg(w, 1, p);
        const float u = within_unit(y + z > 1 ? (y - z + 1) / 2 : y);
        const float v = y + z > 1 ? 1 - u : within_unit(z);
        const float distance2 = x * x + (y - u) * (y - u) + (z - v) * (z - v);
        if (distance2 < best.t && distance2 <= reach * reach) {
            best = (gpuprim_hit){distance2, w->triangle, {u, v}};
            *out_instance = w->instance;
            memcpy(out_point, w->corner, sizeof w->corner);
            out_point[w->axes[0]] += u * w->legs[0];
            out_point[w->axes[1]] += v * w->legs[1];
        }
    }
    best.t = sqrtf(best.t);
    return best;
}

void run_query_closest(sequence *s) {
    static const float limits[] = {0, 0, 0.5f, 1, 2}; /* a half is the least distance there is */
    const questions q = ask_of_walls(s, "queries", 3, make_point);
    const uint32_t max = q.input.items, count = q.count.value;
    const float limit = limits[below(s, LENGTH(limits))];
    note(s, "max_distance=%g", (double)limit);
    const array out_points = optional_output(s, "out_points", 3, max);
    const array out_signed = optional_output(s, "out_signed_distances", 1, max);
    const array out_instances = optional_output(s, "out_instances", 1, max);
    const array out_hits = !out_points.home || uses(s, "out_hits")
                               ? output(s, "out_hits", HIT_WORDS, max)
                               : (array){0};
    const gpuprim_query_closest_desc desc = {.bvh = q.bvh,
                                             .queries = view_of(q.input),
                                             .count = q.count.count,
                                             .max_distance = limit,
                                             .out_hits = view_of(out_hits),
                                             .out_points = view_of(out_points),
                                             .out_signed_distances = view_of(out_signed),
                                             .parity = uses(s, "parity"),
                                             .mask = q.mask,
                                             .out_instances = view_of(out_instances)};
    if (!RUN(s, gpuprim_query_closest, &desc)) {
        return;
    }
    gpuprim_hit *hits = borrow(s, count, sizeof *hits);
    float *points = borrow(s, count, sizeof(float[3]));
    float *distances = borrow(s, count, sizeof *distances);
    uint32_t *instances = borrow_words(s, count);
    for (size_t i = 0; i < count; i++) {
        const float *p = q.floats + 3 * i;
        hits[i] = closest_point(&q.asked, p, limit != 0 ? limit : INFINITY, points + 3 * i,
                                instances + i);
        distances[i] = is_inside(&q, p, desc.parity) ? -hits[i].t : hits[i].t;
    }
    store_roughly(s, out_hits, count, hits);
    store_roughly(s, out_points, count, points);
    store_roughly(s, out_signed, count, distances);
    store(s, out_instances, count, instances);
}

/* ---- Overlaps ---- */

typedef struct overlap_evidence {
    questions q;
    bool of_items;
    float margin;
    const uint32_t *offsets; /* clamped to the capacity */
    array indices;
} overlap_evidence;

static bool overlaps(const overlap_evidence *e, uint32_t query, uint32_t item) {
    if (item >= e->q.asked.count || (e->of_items && item <= query)) {
        return false;
    }
    const item_box *a = &e->q.asked.boxes[item];
    const float *low =
        e->of_items ? e->q.asked.boxes[query].low : e->q.floats + (size_t)query * BOX_WORDS;
    const float *high = e->of_items ? e->q.asked.boxes[query].high : low + 3;
    bool touch = true;
    for (size_t axis = 0; axis < 3 && touch; axis++) {
        touch = a->low[axis] - high[axis] <= e->margin && low[axis] - a->high[axis] <= e->margin;
    }
    return touch;
}

/* The model fixes each row's length, so a row of distinct overlapping items must be complete. */
static uint32_t judge_overlaps(sequence *s, const void *evidence) {
    const overlap_evidence *e = evidence;
    const uint32_t *indices = load(s, e->indices, e->offsets[e->q.count.value]);
    uint32_t *rows_end = borrow_words(s, e->q.asked.count); /* by item: end of its latest row */
    for (uint32_t query = 0; query < e->q.count.value; query++) {
        for (uint32_t at = e->offsets[query]; at < e->offsets[query + 1]; at++) {
            if (!overlaps(e, query, indices[at]) || rows_end[indices[at]] > at) {
                return at;
            }
            rows_end[indices[at]] = e->offsets[query + 1];
        }
    }
    return GPUPRIM_NONE;
}

void run_query_overlap(sequence *s) {
    const modelled_bvh *b = bvh_to_query(s, (bvh_role)below(s, BVH_ROLES));
    const bvh_contents *c = &b->contents;
    overlap_evidence e = {.of_items = variant(s, "queries_are_items", 2) == 0 &&
                                      c->count * c->count <= 4 * MOST_TESTS && !b->outdated};
    e.margin = one_in(s, 3) ? 0.5f * (float)(1 + below(s, 3)) : 0;
    note(s, "queries_are_items=%d margin=%g", e.of_items, (double)e.margin);
    e.q = e.of_items ? (questions){*c, b->handle, .count = {.count.max = b->max, .value = c->count}}
                     : ask(s, b, "boxes", BOX_WORDS, make_box);
    const uint32_t count = e.q.count.value;
    uint32_t *offsets = borrow_words(s, (size_t)count + 1);
    for (uint32_t query = 0; query < count; query++) {
        offsets[query + 1] = offsets[query];
        for (uint32_t item = 0; item < c->count; item++) {
            offsets[query + 1] += overlaps(&e, query, item);
        }
    }
    e.offsets = offsets;
    const uint32_t wanted = offsets[count];
    uint32_t capacity = 0;
    if (uses(s, "out_indices")) {
        capacity = capacity_for(s, wanted, 4 * most_items(s, 1));
        e.indices = output(s, "out_indices", 1, capacity);
        for (uint32_t i = 0; i <= count; i++) {
            offsets[i] = least(offsets[i], capacity);
        }
    }
    const array out_offsets = capacity == 0 || uses(s, "out_offsets")
                                  ? output(s, "out_offsets", 1, e.q.count.count.max + 1)
                                  : (array){0};
    const array out_count = optional_out_count(s, e.q.count);
    const array out_total = optional_word(s, "out_total");
    const gpuprim_query_overlap_desc desc = {.bvh = b->handle,
                                             .boxes = view_of(e.q.input),
                                             .count =
                                                 e.of_items ? (gpuprim_count){0} : e.q.count.count,
                                             .queries_are_items = e.of_items,
                                             .capacity = capacity,
                                             .out_offsets = view_of(out_offsets),
                                             .out_indices = view_of(e.indices),
                                             .out_count = view_of(out_count),
                                             .out_total = view_of(out_total),
                                             .margin = e.margin};
    s->call_faults |= offsets[count] < wanted ? GPUPRIM_FAULT_OUTPUT_FULL : 0;
    if (!RUN(s, gpuprim_query_overlap, &desc)) {
        return;
    }
    const uint32_t written = least(wanted, capacity);
    if (written > 0) {
        leave_open(s, e.indices, written);
        judge_later(s, e.indices, judge_overlaps, &e, sizeof e);
    }
    store(s, out_offsets, count + 1, offsets);
    store_word(s, out_total, wanted);
    store_word(s, out_count, written);
}
