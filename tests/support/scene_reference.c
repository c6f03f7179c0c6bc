/* Scenes, and rays through them. closest_reference.c has their closest points. */
#include "scene_reference.h"

#include "allocate.h"

#include <stdlib.h>

typedef struct scene_instance {
    const scene *mesh;
    vector rows[3], inverse[3], shift;
    double rounding;
    box bounds;
} scene_instance;

scene scene_of_mesh(const mesh *m) {
    scene s = {*m, allocate(m->triangle_count / SCENE_RUN, sizeof(box)), .bounds = EMPTY_BOX};
    for (uint32_t triangle = 0; triangle < m->triangle_count; triangle++) {
        box *run = &s.runs[triangle / SCENE_RUN];
        const box own = box_of_triangle(m, triangle);
        *run = triangle % SCENE_RUN ? box_union(*run, own) : own;
        s.bounds = box_union(s.bounds, own);
    }
    return s;
}

static vector times(const vector rows[3], vector v) {
    return (vector){dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
}

static double sum_of_squares(const vector rows[3]) {
    return dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2]);
}

static scene_instance place(const scene *of, const transform *t) {
    const vector a = widen(t->rows[0]);
    const vector b = widen(t->rows[1]);
    const vector c = widen(t->rows[2]);
    const double scale = 1 / dot(a, cross(b, c));
    const vector x = scaled(scale, cross(b, c));
    const vector y = scaled(scale, cross(c, a));
    const vector z = scaled(scale, cross(a, b));
    scene_instance i = {.mesh = of,
                        .rows = {a, b, c},
                        .inverse = {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                        .shift = widen((float[]){t->rows[0][3], t->rows[1][3], t->rows[2][3]})};
    /* The condition number, once for the inverse and once for its product with the ray. */
    i.rounding = 1e-7 * sum_of_squares(i.rows) * sum_of_squares(i.inverse);
    return i;
}

scene scene_of_instances(const scene *meshes, const transform *transforms,
                         const uint32_t *mesh_indices, uint32_t count) {
    scene s = {.instances = allocate(count, sizeof(scene_instance)),
               .instance_count = count,
               .bounds = EMPTY_BOX};
    for (uint32_t i = 0; i < count; i++) {
        s.instances[i] = place(&meshes[mesh_indices ? mesh_indices[i] : 0], &transforms[i]);
        s.instances[i].bounds = scene_instance_box(&s, i, 1e-6);
        s.bounds = box_union(s.bounds, s.instances[i].bounds);
    }
    return s;
}

void scene_free(scene *s) {
    free(s->runs);
    free(s->instances);
    *s = (scene){0};
}

box scene_instance_box(const scene *s, uint32_t instance, double margin) {
    const scene_instance *i = &s->instances[instance];
    const box *own = &i->mesh->bounds;
    if (box_is_empty(own) || !isfinite(i->rounding + length(i->shift))) {
        return EMPTY_BOX;
    }
    box b = EMPTY_BOX;
    float greatest = 0;
    for (int corner = 0; corner < 8; corner++) {
        float p[3];
        for (int axis = 0; axis < 3; axis++) {
            p[axis] = corner >> axis & 1 ? own->high[axis] : own->low[axis];
        }
        narrow(add_scaled(i->shift, 1, times(i->rows, widen(p))), p);
        b = box_union(b, (box){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}});
        greatest = fmaxf(fmaxf(greatest, fabsf(p[0])), fmaxf(fabsf(p[1]), fabsf(p[2])));
    }
    for (int axis = 0; axis < 3; axis++) {
        b.low[axis] -= (float)margin * greatest;
        b.high[axis] += (float)margin * greatest;
    }
    return b;
}

void scene_point_on(const scene *s, uint32_t item, rng *random, float out[3]) {
    if (!s->instances) {
        point_on_triangle(&s->mesh, item, random, out);
        return;
    }
    const scene_instance *i = &s->instances[item];
    const mesh *m = &i->mesh->mesh;
    point_on_triangle(m, rng_below(random, m->triangle_count), random, out);
    narrow(add_scaled(i->shift, 1, times(i->rows, widen(out))), out);
}

/* Narrows `limits` to the range of t in which the ray is between two planes. */
static inline void clip(double low, double high, double direction, double limits[2]) {
    const double enter = (direction < 0 ? high : low) / (direction + 0.0);
    const double leave = (direction < 0 ? low : high) / (direction + 0.0);
    limits[0] = enter > limits[0] ? enter : limits[0];
    limits[1] = leave < limits[1] ? leave : limits[1];
}

static bool comes_near(const exact_ray *ray, const box *b, double margin) {
    const vector low = minus(widen(b->low), ray->origin);
    const vector high = minus(widen(b->high), ray->origin);
    double limits[2] = {ray->t_min, ray->t_max};
    clip(low.x - margin, high.x + margin, ray->direction.x, limits);
    clip(low.y - margin, high.y + margin, ray->direction.y, limits);
    clip(low.z - margin, high.z + margin, ray->direction.z, limits);
    return limits[0] <= limits[1];
}

/* No less than the slack of any triangle in the box. */
static double slack_in(const exact_ray *ray, const box *b) {
    const vector low = widen(b->low);
    return ray_slack(ray, length(minus(low, ray->origin)) + 2 * length(minus(widen(b->high), low)));
}

static exact_ray into_mesh(const scene_instance *i, const exact_ray *ray) {
    return (exact_ray){times(i->inverse, minus(ray->origin, i->shift)),
                       times(i->inverse, ray->direction), ray->t_min, ray->t_max, i->rounding};
}

static void add_crossings(const scene *s, const exact_ray *ray, crossing_range *sum) {
    const double margin = slack_in(ray, &s->bounds);
    if (box_is_empty(&s->bounds) || !comes_near(ray, &s->bounds, margin)) {
        return;
    }
    const uint32_t count = s->mesh.triangle_count;
    for (uint32_t first = 0; first < count; first += SCENE_RUN) {
        if (!comes_near(ray, &s->runs[first / SCENE_RUN], margin)) {
            continue;
        }
        for (uint32_t triangle = first; triangle < count && triangle < first + SCENE_RUN;
             triangle++) {
            const box own = box_of_triangle(&s->mesh, triangle);
            if (!box_is_empty(&own) && comes_near(ray, &own, slack_in(ray, &own))) {
                const crossing_range one = ray_crosses(&s->mesh, ray, triangle);
                sum->least += one.least;
                sum->most += one.most;
                sum->winding += one.winding;
            }
        }
    }
    for (uint32_t index = 0; index < s->instance_count; index++) {
        const scene_instance *i = &s->instances[index];
        if (!box_is_empty(&i->bounds) && comes_near(ray, &i->bounds, margin)) {
            const exact_ray local = into_mesh(i, ray);
            add_crossings(i->mesh, &local, sum);
        }
    }
}

crossing_range scene_crossings(const scene *s, const gpuprim_ray *ray) {
    const exact_ray exact = exact_ray_of(ray);
    const double speed = length(exact.direction);
    crossing_range sum = {0};
    bool sound = speed > 0 && isfinite(speed) && ray->t_min <= ray->t_max;
    for (int axis = 0; axis < 3; axis++) {
        sound = sound && fabsf(ray->origin[axis]) <= 1e18f;
    }
    if (sound) {
        add_crossings(s, &exact, &sum);
    }
    return sum;
}

static const char *check_point(const scene *s, exact_ray ray, const gpuprim_hit *hit,
                               uint32_t instance) {
    const bool found = hit->triangle != GPUPRIM_NONE;
    if (found ? instance >= (s->instances ? s->instance_count : 1) : instance != GPUPRIM_NONE) {
        return "the instance is wrong";
    }
    if (found && s->instances) {
        if (box_is_empty(&s->instances[instance].bounds)) {
            return "that instance is never found";
        }
        ray = into_mesh(&s->instances[instance], &ray);
        s = s->instances[instance].mesh;
    }
    return ray_check_point(&s->mesh, &ray, hit);
}

const char *scene_check_hit(const scene *s, const gpuprim_ray *ray, const gpuprim_hit *hit,
                            uint32_t instance, bool any_hit) {
    const char *why = check_point(s, exact_ray_of(ray), hit, instance);
    const bool found = hit->triangle != GPUPRIM_NONE;
    if (why || (found && any_hit)) {
        return why;
    }
    gpuprim_ray before = *ray;
    before.t_max = found ? hit->t : ray->t_max;
    if (scene_crossings(s, &before).least > 0) {
        return found ? "another triangle is hit sooner" : "a hit was missed";
    }
    return NULL;
}

scene_side scene_side_of(const scene *s, const float point[3], const float direction[3]) {
    const gpuprim_ray ray = {
        {point[0], point[1], point[2]}, 0, {direction[0], direction[1], direction[2]}, INFINITY};
    const crossing_range crossings = scene_crossings(s, &ray);
    if (crossings.least != crossings.most) {
        return SCENE_UNSURE;
    }
    return crossings.least % 2 ? SCENE_INSIDE : SCENE_OUTSIDE;
}

scene_side scene_side_by_six_rays(const scene *s, const float point[3]) {
    int32_t least = INT32_MAX, most = INT32_MIN;
    uint32_t odd = 0, not_zero = 0;
    for (uint32_t i = 0; i < 6; i++) {
        gpuprim_ray ray = {{point[0], point[1], point[2]}, .t_max = INFINITY};
        ray.direction[i / 2] = i % 2 ? -1 : 1;
        const crossing_range crossings = scene_crossings(s, &ray);
        if (crossings.least != crossings.most) {
            return SCENE_UNSURE;
        }
        least = crossings.winding < least ? crossings.winding : least;
        most = crossings.winding > most ? crossings.winding : most;
        odd += crossings.least % 2;
        not_zero += crossings.winding != 0;
    }
    const bool inside = least == most ? least != 0 : odd % 6 == 0 ? odd == 6 : not_zero > 3;
    return inside ? SCENE_INSIDE : SCENE_OUTSIDE;
}
