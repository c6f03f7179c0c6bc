#include "closest_reference.h"

#include <float.h>
#include <stddef.h>

/* ---- Transforms ---- */

static vector row_of(const transform *t, int row) {
    return widen(t->rows[row % 3]);
}

static vector shift_of(const transform *t) {
    return widen((float[]){t->rows[0][3], t->rows[1][3], t->rows[2][3]});
}

static vector turned(const transform *t, vector v) {
    return (vector){dot(row_of(t, 0), v), dot(row_of(t, 1), v), dot(row_of(t, 2), v)};
}

static vector magnitudes(vector v) {
    return (vector){fabs(v.x), fabs(v.y), fabs(v.z)};
}

/* The same with the magnitude of each term. */
static vector stretched(const transform *t, vector v) {
    v = magnitudes(v);
    return (vector){dot(magnitudes(row_of(t, 0)), v), dot(magnitudes(row_of(t, 1)), v),
                    dot(magnitudes(row_of(t, 2)), v)};
}

/* A column of the inverse, times the determinant. */
static vector cofactors(const transform *t, int column) {
    return cross(row_of(t, column + 1), row_of(t, column + 2));
}

/* 3 for a solid instance and 2 for a flat one. Below that it is never found. */
static int dimensions_of(const transform *t) {
    double side = 0, area = 0;
    for (int i = 0; i < 3; i++) {
        side += length(row_of(t, i));
        area += length(cofactors(t, i));
    }
    if (!isfinite(side + length(shift_of(t))) || area <= 1e-7 * side * side) {
        return 0;
    }
    return fabs(dot(row_of(t, 0), cofactors(t, 0))) * side > 1e-6 * area * area ? 3 : 2;
}

/* ---- One mesh, as a query sees it ---- */

typedef struct sight {
    const scene *scene;
    const transform *transform; /* optional; its translation is already taken from the query */
    vector query;
} sight;

/* A triangle, with the query as the origin. */
typedef struct corners {
    vector at[3];
    double slack; /* the error that docs/bvh.md allows */
} corners;

static corners corners_of(const sight *s, uint32_t triangle) {
    corners c = {0};
    for (uint32_t i = 0; i < 3; i++) {
        const vector own = widen(mesh_corner(&s->scene->mesh, triangle, i));
        c.at[i] = minus(s->transform ? turned(s->transform, own) : own, s->query);
        if (s->transform) {
            c.slack = fmax(c.slack, 2e-7 * length(stretched(s->transform, own)));
        }
    }
    const double size = fmax(length(minus(c.at[1], c.at[0])), length(minus(c.at[2], c.at[0])));
    c.slack += 1e-6 * (length(c.at[0]) + size) + 1e-19;
    return c;
}

static double distance_to_edge(vector from, vector to) {
    const vector edge = minus(to, from);
    const double along = -dot(from, edge);
    if (along <= 0 || along >= dot(edge, edge)) {
        return length(along <= 0 ? from : to);
    }
    return length(add_scaled(from, along / dot(edge, edge), edge));
}

static double distance_to_triangle(const corners *c) {
    const vector normal = cross(minus(c->at[1], c->at[0]), minus(c->at[2], c->at[0]));
    double least = (double)INFINITY;
    bool above_face = true;
    for (int i = 0; i < 3; i++) {
        const vector next = c->at[(i + 1) % 3];
        least = fmin(least, distance_to_edge(c->at[i], next));
        above_face = above_face && dot(cross(c->at[i], minus(next, c->at[i])), normal) > 0;
    }
    return above_face ? fabs(dot(c->at[0], normal)) / length(normal) : least;
}

static inline double gap_squared(double low, double high) {
    const double gap = low > -high ? low : -high;
    return gap > 0 ? gap * gap : 0;
}

static inline bool is_within(const sight *s, const box *b, double reach) {
    vector low = widen(b->low), high = widen(b->high);
    if (low.x > high.x) {
        return false;
    }
    if (s->transform) {
        const vector size = stretched(s->transform, minus(high, low));
        low = scaled(0.5, minus(turned(s->transform, add_scaled(low, 1, high)), size));
        high = add_scaled(low, 1, size);
    }
    low = minus(low, s->query);
    high = minus(high, s->query);
    return gap_squared(low.x, high.x) + gap_squared(low.y, high.y) + gap_squared(low.z, high.z) <
           reach * reach;
}

static bool any_is_nearer(const sight *s, double reach) {
    const uint32_t count =
        is_within(s, &s->scene->bounds, reach) ? s->scene->mesh.triangle_count : 0;
    for (uint32_t first = 0; first < count; first += SCENE_RUN) {
        if (!is_within(s, &s->scene->runs[first / SCENE_RUN], reach)) {
            continue;
        }
        for (uint32_t triangle = first; triangle < count && triangle < first + SCENE_RUN;
             triangle++) {
            const box own = box_of_triangle(&s->scene->mesh, triangle);
            if (is_within(s, &own, reach)) {
                const corners c = corners_of(s, triangle);
                if (distance_to_triangle(&c) + c.slack < reach) {
                    return true;
                }
            }
        }
    }
    return false;
}

static const char *check_on_triangle(const sight *s, const float position[3],
                                     const gpuprim_hit *hit, const float point[3]) {
    if (hit->triangle >= s->scene->mesh.triangle_count) {
        return "there is no such triangle";
    }
    const box own = box_of_triangle(&s->scene->mesh, hit->triangle);
    if (box_is_empty(&own)) {
        return "that triangle is never found";
    }
    const vector query = widen(position);
    const double u = (double)hit->weights[0];
    const double v = (double)hit->weights[1];
    if (!(u >= 0 && v >= 0 && u + v <= 1 + 1e-6)) {
        return "the weights are outside the triangle";
    }
    const corners c = corners_of(s, hit->triangle);
    const double slack = c.slack;
    if (!(fabs((double)hit->t - distance_to_triangle(&c)) <= slack)) {
        return "t is not the distance to the triangle";
    }
    const vector named =
        add_scaled(add_scaled(c.at[0], u, minus(c.at[1], c.at[0])), v, minus(c.at[2], c.at[0]));
    if (!(fabs((double)hit->t - length(named)) <= slack)) {
        return "the weights name a point at another distance";
    }
    if (point && !(length(minus(minus(widen(point), query), named)) <=
                   slack + (double)FLT_EPSILON * length(query))) {
        return "the point is not the one that the weights name";
    }
    return NULL;
}

/* Checks what needs no triangle. */
static const char *check_form(const float query[3], float max_distance, const gpuprim_hit *hit,
                              const float point[3]) {
    if (hit->triangle != GPUPRIM_NONE) {
        const bool in_reach = isfinite(length(widen(query))) && hit->t <= max_distance;
        return in_reach ? NULL : "that triangle is out of reach";
    }
    if (hit->t != INFINITY || hit->weights[0] != 0 || hit->weights[1] != 0 ||
        (point && (point[0] != INFINITY || point[1] != INFINITY || point[2] != INFINITY))) {
        return "a miss is not +inf and zeros";
    }
    return NULL;
}

static const char *check_rivals(const sight *s, float max_distance, const gpuprim_hit *hit) {
    const bool found = hit->triangle != GPUPRIM_NONE;
    if (isfinite(length(s->query)) && any_is_nearer(s, (double)(found ? hit->t : max_distance))) {
        return found ? "another triangle is nearer" : "a triangle is in reach";
    }
    return NULL;
}

const char *scene_check_nearest_on_triangle(const scene *s, const float position[3],
                                            const gpuprim_hit *hit, const float point[3]) {
    return check_on_triangle(&(sight){s, NULL, widen(position)}, position, hit, point);
}

const char *scene_check_closest(const scene *s, const float query[3], float max_distance,
                                const gpuprim_hit *hit, const float point[3]) {
    const char *why = check_form(query, max_distance, hit, point);
    if (!why && hit->triangle != GPUPRIM_NONE) {
        why = scene_check_nearest_on_triangle(s, query, hit, point);
    }
    return why ? why : check_rivals(&(sight){s, NULL, widen(query)}, max_distance, hit);
}

bool scene_allows_side(const scene *s, const float point[3], bool parity, bool inside) {
    const scene_side side =
        parity ? scene_side_of(s, point, (float[]){1, 0, 0}) : scene_side_by_six_rays(s, point);
    /* The library need cast no ray from outside the mesh's bounds. */
    return inside ? side != SCENE_OUTSIDE
                  : side != SCENE_INSIDE || (parity && !box_holds(&s->bounds, point));
}

/* ---- Instances ---- */

bool placed_is_seen(const placed_meshes *p, uint32_t instance) {
    return !p->masks || (p->masks[instance] & (p->query_mask ? p->query_mask : UINT32_MAX)) != 0;
}

static int dimensions_seen(const placed_meshes *p, uint32_t instance) {
    return placed_is_seen(p, instance) ? dimensions_of(&p->transforms[instance]) : 0;
}

static sight sight_of(const placed_meshes *p, uint32_t instance, const float query[3]) {
    const transform *t = &p->transforms[instance];
    return (sight){&p->meshes[p->mesh_indices ? p->mesh_indices[instance] : 0], t,
                   minus(widen(query), shift_of(t))};
}

const char *placed_check_closest(const placed_meshes *p, const float query[3], float max_distance,
                                 const gpuprim_hit *hit, uint32_t instance, const float point[3]) {
    const bool found = hit->triangle != GPUPRIM_NONE;
    if (found ? instance >= p->count || dimensions_seen(p, instance) < 2
              : instance != GPUPRIM_NONE) {
        return "the query cannot find that instance";
    }
    const char *why = check_form(query, max_distance, hit, point);
    if (!why && found) {
        const sight s = sight_of(p, instance, query);
        why = check_on_triangle(&s, query, hit, point);
    }
    for (uint32_t other = 0; other < p->count && !why; other++) {
        const sight s = sight_of(p, other, query);
        why = dimensions_seen(p, other) < 2 ? NULL : check_rivals(&s, max_distance, hit);
    }
    return why;
}

/* Rounding moves the query on its way into the mesh, so this also tries the corners of a box around
 * it. */
static bool instance_allows_side(const sight *s, bool parity, bool inside) {
    const transform *t = s->transform;
    const double volume = dot(row_of(t, 0), cofactors(t, 0));
    const vector x = scaled(1 / volume, cofactors(t, 0));
    const vector y = scaled(1 / volume, cofactors(t, 1));
    const vector z = scaled(1 / volume, cofactors(t, 2));
    const vector own = add_scaled(add_scaled(scaled(s->query.x, x), s->query.y, y), s->query.z, z);
    const vector error = scaled(3e-7, stretched(t, own));
    const vector doubt = add_scaled(
        add_scaled(scaled(error.x, magnitudes(x)), error.y, magnitudes(y)), error.z, magnitudes(z));
    float point[3];
    narrow(own, point);
    bool allowed = scene_allows_side(s->scene, point, parity, inside);
    for (int i = 0; i < 8 && !allowed; i++) {
        narrow(add_scaled(own, 1,
                          (vector){i & 1 ? doubt.x : -doubt.x, i & 2 ? doubt.y : -doubt.y,
                                   i & 4 ? doubt.z : -doubt.z}),
               point);
        allowed = scene_allows_side(s->scene, point, parity, inside);
    }
    return allowed;
}

/* One instance is enough to be inside, and all must agree on outside. */
bool placed_allows_side(const placed_meshes *p, const float point[3], bool parity, bool inside) {
    for (uint32_t instance = 0; instance < p->count; instance++) {
        const sight s = sight_of(p, instance, point);
        if (dimensions_seen(p, instance) == 3 &&
            instance_allows_side(&s, parity, inside) == inside) {
            return inside;
        }
    }
    return !inside;
}
