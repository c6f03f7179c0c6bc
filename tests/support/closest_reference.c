/* The closest points of scene_reference.h. */
#include "scene_reference.h"

#include <float.h>
#include <stddef.h>

/* A triangle, with the query as the origin. */
typedef struct corners {
    vector at[3];
} corners;

static corners seen_from(vector query, const mesh *m, uint32_t triangle) {
    corners c;
    for (uint32_t i = 0; i < 3; i++) {
        c.at[i] = minus(widen(mesh_corner(m, triangle, i)), query);
    }
    return c;
}

/* The error that docs/bvh.md allows. */
static double slack_of(const corners *c) {
    const double size = fmax(length(minus(c->at[1], c->at[0])), length(minus(c->at[2], c->at[0])));
    return 1e-6 * (length(c->at[0]) + size) + 1e-19;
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

static inline bool is_within(const float query[3], const box *b, double reach) {
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double below = (double)b->low[axis] - (double)query[axis];
        const double above = (double)query[axis] - (double)b->high[axis];
        const double gap = below > above ? below : above;
        squared += gap > 0 ? gap * gap : 0;
    }
    return squared < reach * reach;
}

static bool any_is_nearer(const scene *s, const float query[3], double reach) {
    const uint32_t count = s->mesh.triangle_count;
    for (uint32_t first = 0; first < count; first += SCENE_RUN) {
        if (!is_within(query, &s->runs[first / SCENE_RUN], reach)) {
            continue;
        }
        for (uint32_t triangle = first; triangle < count && triangle < first + SCENE_RUN;
             triangle++) {
            const box own = box_of_triangle(&s->mesh, triangle);
            if (is_within(query, &own, reach)) {
                const corners c = seen_from(widen(query), &s->mesh, triangle);
                if (distance_to_triangle(&c) + slack_of(&c) < reach) {
                    return true;
                }
            }
        }
    }
    return false;
}

const char *scene_check_nearest_on_triangle(const scene *s, const float position[3],
                                            const gpuprim_hit *hit, const float point[3]) {
    if (hit->triangle >= s->mesh.triangle_count) {
        return "there is no such triangle";
    }
    const box own = box_of_triangle(&s->mesh, hit->triangle);
    if (box_is_empty(&own)) {
        return "that triangle is never found";
    }
    const vector query = widen(position);
    const double u = (double)hit->weights[0];
    const double v = (double)hit->weights[1];
    if (!(u >= 0 && v >= 0 && u + v <= 1 + 1e-6)) {
        return "the weights are outside the triangle";
    }
    const corners c = seen_from(query, &s->mesh, hit->triangle);
    const double slack = slack_of(&c);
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

const char *scene_check_closest(const scene *s, const float query[3], float max_distance,
                                const gpuprim_hit *hit, const float point[3]) {
    const bool finite = isfinite(length(widen(query)));
    if (hit->triangle == GPUPRIM_NONE) {
        if (hit->t != INFINITY || hit->weights[0] != 0 || hit->weights[1] != 0 ||
            (point && (point[0] != INFINITY || point[1] != INFINITY || point[2] != INFINITY))) {
            return "a miss is not +inf and zeros";
        }
        return finite && any_is_nearer(s, query, (double)max_distance) ? "a triangle is in reach"
                                                                       : NULL;
    }
    if (!finite || hit->t > max_distance) {
        return "that triangle is out of reach";
    }
    const char *why = scene_check_nearest_on_triangle(s, query, hit, point);
    if (why) {
        return why;
    }
    return any_is_nearer(s, query, (double)hit->t) ? "another triangle is nearer" : NULL;
}
