#include "ray_reference.h"

#include <math.h>

gpuprim_ray_tree_desc ray_tree_desc_of(const mesh *m) {
    return (gpuprim_ray_tree_desc){.vertices = m->positions,
                                   .vertex_count = m->vertex_count,
                                   .indices = m->indices,
                                   .index_size = sizeof *m->indices,
                                   .triangle_count = m->triangle_count};
}

gpuprim_ray ray_towards(const float origin[3], const float target[3]) {
    gpuprim_ray ray = {.t_max = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        ray.origin[axis] = origin[axis];
        ray.direction[axis] = target[axis] - origin[axis];
    }
    return ray;
}

void point_on_triangle(const mesh *m, uint32_t triangle, rng *random, float out[3]) {
    float u = rng_unit(random);
    float v = (1 - u) * rng_unit(random);
    for (int axis = 0; axis < 3; axis++) {
        float a = mesh_corner(m, triangle, 0)[axis];
        out[axis] = a + u * (mesh_corner(m, triangle, 1)[axis] - a) +
                    v * (mesh_corner(m, triangle, 2)[axis] - a);
    }
}

void rays_in_box(const mesh *m, rng *random, gpuprim_ray *out_rays, uint32_t count) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    for (uint32_t i = 0; i < count; i++) {
        float z = 2 * rng_unit(random) - 1;
        float angle = 6.2831853f * rng_unit(random);
        float radius = sqrtf(1 - z * z);
        out_rays[i] = (gpuprim_ray){.direction = {radius * cosf(angle), radius * sinf(angle), z},
                                    .t_max = INFINITY};
        for (int axis = 0; axis < 3; axis++) {
            out_rays[i].origin[axis] = min[axis] + rng_unit(random) * (max[axis] - min[axis]);
        }
    }
}

void rays_from_afar(const mesh *m, float sizes, rng *random, gpuprim_ray *out_rays,
                    uint32_t count) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    const double distance = sizes * fmaxf(fmaxf(max[0] - min[0], max[1] - min[1]), max[2] - min[2]);
    rays_in_box(m, random, out_rays, count);
    for (gpuprim_ray *ray = out_rays; ray < out_rays + count; ray++) {
        narrow(add_scaled(widen(ray->origin), -distance, widen(ray->direction)), ray->origin);
    }
}

void rays_from_camera(const mesh *m, gpuprim_ray *out_rays, uint32_t side) {
    float min[3];
    float max[3];
    mesh_bounds(m, min, max);
    float size = fmaxf(max[0] - min[0], max[1] - min[1]);
    float eye[3] = {(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, max[2] + 2 * size};
    for (uint32_t y = 0; y < side; y++) {
        for (uint32_t x = 0; x < side; x++) {
            float target[3] = {eye[0] + size * (((float)x + 0.5f) / (float)side - 0.5f),
                               eye[1] + size * (((float)y + 0.5f) / (float)side - 0.5f),
                               (min[2] + max[2]) / 2};
            out_rays[y * side + x] = ray_towards(eye, target);
        }
    }
}

exact_ray exact_ray_of(const gpuprim_ray *ray) {
    return (exact_ray){widen(ray->origin), widen(ray->direction), (double)ray->t_min,
                       (double)ray->t_max, 0};
}

double ray_slack(const exact_ray *ray, double reach) {
    return 1e-6 * reach + (ray->rounding > 0 ? ray->rounding * (length(ray->origin) + reach) : 0);
}

/* A triangle as a ray sees it. */
typedef struct sighting {
    vector direction;
    vector corner; /* from the ray's origin */
    vector edges[2];
    double facing;
    double slack; /* the gap allowed between a hit's points on the ray and on the triangle */
} sighting;

static sighting sight(const mesh *m, const exact_ray *ray, uint32_t triangle) {
    vector a = widen(mesh_corner(m, triangle, 0));
    sighting s = {.direction = ray->direction,
                  .corner = minus(a, ray->origin),
                  .edges = {minus(widen(mesh_corner(m, triangle, 1)), a),
                            minus(widen(mesh_corner(m, triangle, 2)), a)}};
    s.slack = ray_slack(ray, length(s.corner) + fmax(length(s.edges[0]), length(s.edges[1])));
    s.facing = dot(cross(s.edges[0], s.edges[1]), s.direction);
    return s;
}

/* NaN for a miss, and for a ray that only grazes an edge. */
static double exact_t(const sighting *s) {
    vector normal = cross(s->edges[0], s->edges[1]);
    double t = dot(s->corner, normal) / s->facing;
    vector back =
        add_scaled(s->corner, -t, s->direction); /* from the plane's point to the corner */
    double u = dot(cross(s->edges[1], back), normal);
    double v = dot(cross(back, s->edges[0]), normal);
    double whole = dot(normal, normal);
    double edge = 1e-6 * whole;
    return u > edge && v > edge && u + v < whole - edge ? t : (double)NAN;
}

/* The change in t that takes the ray a slack away from the triangle's plane. */
static double slack_in_t(const sighting *s) {
    return s->slack * length(cross(s->edges[0], s->edges[1])) / fabs(s->facing);
}

const char *ray_check_point(const mesh *m, const exact_ray *ray, const gpuprim_hit *hit) {
    double u = (double)hit->weights[0];
    double v = (double)hit->weights[1];
    if (hit->triangle == GPUPRIM_NONE) {
        return hit->t == INFINITY && u == 0 && v == 0 ? NULL : "a miss is not +inf and zeros";
    }
    if (hit->triangle >= m->triangle_count) {
        return "there is no such triangle";
    }
    if (!((double)hit->t >= ray->t_min && (double)hit->t <= ray->t_max)) {
        return "t is outside the ray's limits";
    }
    if (!(u >= 0 && v >= 0 && u + v <= 1 + 1e-6)) {
        return "the weights are outside the triangle";
    }
    sighting s = sight(m, ray, hit->triangle);
    vector point = add_scaled(add_scaled(s.corner, u, s.edges[0]), v, s.edges[1]);
    double gap = length(add_scaled(point, -(double)hit->t, s.direction));
    return gap <= s.slack ? NULL : "t and the weights name different points";
}

/* A plane that holds the ray. */
typedef struct plane {
    vector point;
    vector normal;
} plane;

static plane plane_along(const gpuprim_ray *ray) {
    vector d = widen(ray->direction);
    vector normal = fabs(d.x) > fabs(d.z) ? (vector){-d.y, d.x, 0} : (vector){0, -d.z, d.y};
    return (plane){widen(ray->origin), normal};
}

static bool lies_to_one_side(const mesh *m, uint32_t triangle, plane p) {
    int sides = 0;
    for (uint32_t corner = 0; corner < 3; corner++) {
        vector offset = add_scaled(widen(mesh_corner(m, triangle, corner)), -1, p.point);
        double height = dot(offset, p.normal);
        sides += (height > 0) - (height < 0);
    }
    return sides == 3 || sides == -3;
}

const char *ray_check_hit(const mesh *m, const gpuprim_ray *ray, const gpuprim_hit *hit,
                          bool any_hit) {
    const exact_ray exact = exact_ray_of(ray);
    const char *why = ray_check_point(m, &exact, hit);
    bool found = hit->triangle != GPUPRIM_NONE;
    if (why || (found && any_hit)) {
        return why;
    }
    double t_max = (double)(found ? hit->t : ray->t_max);
    const plane along = plane_along(ray);
    for (uint32_t triangle = 0; triangle < m->triangle_count; triangle++) {
        if (triangle == hit->triangle || lies_to_one_side(m, triangle, along)) {
            continue;
        }
        sighting s = sight(m, &exact, triangle);
        double t = exact_t(&s);
        if (t < t_max) {
            double slack = 2 * slack_in_t(&s);
            if (t - slack >= (double)ray->t_min && t + slack < t_max) {
                return found ? "another triangle is hit sooner" : "a hit was missed";
            }
        }
    }
    return NULL;
}

/* How far the ray passes inside the nearest edge, seen along the ray; negative if outside. */
static double clearance(const sighting *s) {
    const vector starts[3] = {s->corner, add_scaled(s->corner, 1, s->edges[0]), s->corner};
    const vector edges[3] = {s->edges[0], minus(s->edges[1], s->edges[0]), scaled(-1, s->edges[1])};
    double least = (double)INFINITY;
    for (int i = 0; i < 3 && least >= -s->slack; i++) {
        vector across = cross(edges[i], s->direction);
        double width = length(across);
        double inside = width > 0 ? copysign(1, s->facing) * dot(starts[i], across) / width : 0;
        least = inside < least ? inside : least;
    }
    return least;
}

crossing_range ray_crosses(const mesh *m, const exact_ray *ray, uint32_t triangle) {
    const sighting s = sight(m, ray, triangle);
    const double inside = clearance(&s);
    if (inside < -s.slack || length(s.edges[0]) + length(s.edges[1]) == 0) {
        return (crossing_range){0};
    }
    const double t = dot(s.corner, cross(s.edges[0], s.edges[1])) / s.facing;
    const double slack = 2 * slack_in_t(&s);
    const bool certain = inside > s.slack && t - slack >= ray->t_min && t + slack < ray->t_max;
    return (crossing_range){certain, !(t + slack < ray->t_min || t - slack > ray->t_max),
                            s.facing > 0 ? certain : -certain};
}
