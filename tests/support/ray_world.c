#include "ray_world.h"

#include "scene_inputs.h"

typedef struct world_triangle {
    vector corners[3];
    double size;
    bool mirrored;
} world_triangle;

/* Scales the mesh to about 1, and moves its centre to a random point of the unit cube. */
static transform skewed_transform(rng *random, const mesh *m, bool mirrored) {
    float low[3], high[3], scales[3];
    mesh_bounds(m, low, high);
    const float size = (float)length(minus(widen(high), widen(low)));
    for (int axis = 0; axis < 3; axis++) {
        scales[axis] = (0.5f + rng_unit(random)) / size;
    }
    scales[0] = mirrored ? -scales[0] : scales[0];
    transform t = random_transform(random, scales, (float[]){0, 0, 0});
    const vector centre = scaled(0.5, add_scaled(widen(low), 1, widen(high)));
    for (int row = 0; row < 3; row++) {
        t.rows[row][1] += 0.6f * t.rows[row][0];
        t.rows[row][3] = rng_unit(random) - (float)dot(widen(t.rows[row]), centre);
    }
    return t;
}

static world_triangle place_triangle(const mesh *m, uint32_t triangle, const transform *t) {
    const vector x = widen(t->rows[0]), y = widen(t->rows[1]), z = widen(t->rows[2]);
    world_triangle placed = {.mirrored = dot(x, cross(y, z)) < 0};
    for (uint32_t corner = 0; corner < 3; corner++) {
        const vector p = widen(mesh_corner(m, triangle, corner));
        placed.corners[corner] =
            add_scaled(widen((float[]){t->rows[0][3], t->rows[1][3], t->rows[2][3]}), 1,
                       (vector){dot(x, p), dot(y, p), dot(z, p)});
        placed.size += length(minus(placed.corners[corner], placed.corners[0]));
    }
    return placed;
}

world test_world(test_env *env, const mesh *m, uint32_t instance_count) {
    static const uint32_t masks[] = {1, 2, 4, 0x80000001u, 0};
    const uint32_t total = instance_count * m->triangle_count;
    world w = {.masks = test_array(env, instance_count, sizeof *w.masks),
               .instance_count = instance_count,
               .flattened = test_soup(env, NULL, total),
               .triangles = test_array(env, total, sizeof *w.triangles)};
    transform *transforms = test_array(env, instance_count, sizeof *transforms);
    for (uint32_t i = 0; i < instance_count; i++) {
        transforms[i] = skewed_transform(&env->rng, m, i % 2);
        w.masks[i] = masks[i % 5];
    }
    for (size_t i = 0; i < total; i++) {
        w.triangles[i] =
            place_triangle(m, (uint32_t)i % m->triangle_count, &transforms[i / m->triangle_count]);
        for (size_t corner = 0; corner < 3; corner++) {
            narrow(w.triangles[i].corners[corner], w.flattened.positions + 9 * i + 3 * corner);
        }
    }
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &w.mesh_bvh));
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &w.bvh));
    const gpuprim_bvh_build_desc of_mesh = test_mesh_build_desc(env, w.mesh_bvh, m);
    assert_ok(env, gpuprim_bvh_build(env->gp, &of_mesh));
    const gpuprim_bvh **meshes = test_array(env, 1, sizeof(const gpuprim_bvh *));
    meshes[0] = w.mesh_bvh;
    w.build = (gpuprim_bvh_build_desc){
        .bvh = w.bvh,
        .meshes = meshes,
        .mesh_count = 1,
        .transforms = test_view(env, transforms, instance_count, sizeof *transforms),
        .masks = test_view(env, w.masks, instance_count, sizeof *w.masks),
        .count.max = instance_count};
    assert_ok(env, gpuprim_bvh_build(env->gp, &w.build));
    return w;
}

void world_destroy(test_env *env, const world *w) {
    gpuprim_bvh_destroy(env->gp, w->bvh);
    gpuprim_bvh_destroy(env->gp, w->mesh_bvh);
}

/* How far rounding may move a point of a world, which is a few units wide. */
static const double slack = 2e-5;

typedef struct meeting {
    bool possible, certain; /* a certain one is clear of the edges and of the ray's limits */
    bool front, edge_on;
    double latest_t;
} meeting;

static meeting meet(const world_triangle *triangle, const exact_ray *ray, vector heading) {
    const vector *corners = triangle->corners;
    const vector aside = cross(heading, minus(corners[0], ray->origin));
    if (dot(aside, aside) > (triangle->size + slack) * (triangle->size + slack)) {
        return (meeting){0};
    }
    const vector normal = cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]));
    const double facing = dot(normal, heading);
    double clearance = INFINITY;
    for (int i = 0; i < 3; i++) {
        const vector inwards = cross(heading, minus(corners[(i + 1) % 3], corners[i]));
        const double distance = dot(inwards, minus(ray->origin, corners[i])) / length(inwards);
        clearance = fmin(clearance, facing < 0 ? -distance : distance);
    }
    const double speed = dot(normal, ray->direction);
    const double t = dot(normal, minus(corners[0], ray->origin)) / speed;
    const double doubt = slack * length(normal) / fabs(speed);
    return (meeting){
        .possible = clearance > -slack && !(t + doubt < ray->t_min || t - doubt > ray->t_max),
        .certain = clearance > slack && t - doubt > ray->t_min && t + doubt < ray->t_max,
        .front = (facing < 0) != triangle->mirrored,
        .edge_on = fabs(facing) < slack * triangle->size,
        .latest_t = t + doubt};
}

static bool is_at(const world_triangle *triangle, const exact_ray *ray, const gpuprim_hit *hit) {
    vector point = triangle->corners[0];
    for (int i = 0; i < 2; i++) {
        point = add_scaled(point, (double)hit->weights[i],
                           minus(triangle->corners[i + 1], triangle->corners[0]));
    }
    return length(minus(point, add_scaled(ray->origin, (double)hit->t, ray->direction))) < slack;
}

static const char *judge(const world *w, const world_query *query, const exact_ray *ray,
                         uint32_t index, const world_answer *answer) {
    const uint32_t each = w->flattened.triangle_count / w->instance_count;
    const vector heading = scaled(1 / length(ray->direction), ray->direction);
    const bool found = answer->hit.triangle != GPUPRIM_NONE;
    bool explained = !found && answer->instance == GPUPRIM_NONE && answer->front != 1;
    uint32_t least = 0, most = 0;
    for (uint32_t instance = 0; instance < w->instance_count; instance++) {
        const bool seen = w->masks[instance] & (query->mask != 0 ? query->mask : UINT32_MAX);
        for (uint32_t triangle = 0; seen && triangle < each; triangle++) {
            const world_triangle *placed = &w->triangles[instance * each + triangle];
            const meeting m = meet(placed, ray, heading);
            if (!m.possible || (query->culls && !m.front && !m.edge_on) ||
                (query->rejects_every &&
                 (triangle + instance + index) % query->rejects_every == 0)) {
                continue;
            }
            most++;
            least += m.certain;
            if (instance == answer->instance && triangle == answer->hit.triangle) {
                explained =
                    is_at(placed, ray, &answer->hit) &&
                    (m.edge_on || answer->front == GPUPRIM_NONE || answer->front == m.front);
            } else if (m.certain && !(found && query->any_hit) &&
                       m.latest_t < (double)answer->hit.t) {
                return found ? "another triangle is hit sooner" : "a hit was missed";
            }
        }
    }
    if (answer->crossings != GPUPRIM_NONE &&
        (answer->crossings < least || answer->crossings > most)) {
        return "the number of crossings is wrong";
    }
    return explained ? NULL : "the ray may not hit that triangle there, or from that side";
}

bool world_check(const world *w, const world_query *query, const gpuprim_ray *rays, uint32_t index,
                 const world_answer *answer) {
    const exact_ray ray = exact_ray_of(&rays[index]);
    const char *wrong = judge(w, query, &ray, index, answer);
    if (wrong) {
        fail_msg("ray %u with mask %#x%s, instance %u, triangle %u at t = %.9g: %s", index,
                 query->mask, query->culls ? " and culling" : "", answer->instance,
                 answer->hit.triangle, (double)answer->hit.t, wrong);
    }
    return answer->hit.triangle != GPUPRIM_NONE;
}
