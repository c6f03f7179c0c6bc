/* The ray tree. Its scene is a stack of floors at whole heights, tiled with unit squares that are
 * cut into two triangles, some of which are missing. A ray moves by whole squares from one floor to
 * the next and stays clear of the edges, so the model finds its hits by looking them up. */
#include "operations.h"

#include <math.h>
#include <stdlib.h>

enum {
    FLOORS = 4,
    RAY_WORDS = sizeof(gpuprim_ray) / 4,
    HIT_WORDS = sizeof(gpuprim_hit) / 4,
    MOST_TRIANGLES = 40000 /* the build runs on the CPU */
};

#define TOLERANCE 1e-3f /* of t and the weights, which come from divisions */

typedef struct scene {
    gpuprim_ray_tree *tree;
    uint32_t side;
    uint32_t triangles[]; /* by floor, y, x and half: an index, or GPUPRIM_NONE */
} scene;

void scene_destroy(sequence *s) {
    if (s->scene) {
        gpuprim_ray_tree_destroy(s->gp, s->scene->tree);
        free_later(s, s->scene);
        s->scene = NULL;
    }
}

/* The first corner has the right angle: the square's lowest for half 0, its highest for half 1. */
static void write_corners(uint32_t place, uint32_t side, float out_corners[9]) {
    const uint32_t square = place / 2;
    const uint32_t row = square / side;
    const uint32_t level = row / side;
    const float half = (float)(place % 2);
    for (uint32_t corner = 0; corner < 3; corner++) {
        out_corners[3 * corner] = (float)(square % side) + (corner == 1 ? 1 - half : half);
        out_corners[3 * corner + 1] = (float)(row % side) + (corner == 2 ? 1 - half : half);
        out_corners[3 * corner + 2] = (float)level;
    }
}

void run_ray_tree_create(sequence *s) {
    if (s->scene) {
        scene_destroy(s);
        called(s, GPUPRIM_OK, "gpuprim_ray_tree_destroy");
    }
    const uint32_t most = least(s->options.max_items / 4, MOST_TRIANGLES);
    const uint32_t side = (uint32_t)sqrtf((float)some_size(s, most) / FLOORS);
    const uint32_t places = 2 * FLOORS * side * side;
    scene *made = checked(malloc(sizeof *made + places * sizeof *made->triangles));
    made->side = side;
    float *corners = borrow(s, places, 9 * sizeof *corners);
    uint32_t count = 0;
    for (uint32_t place = 0; place < places; place++) {
        made->triangles[place] = one_in(s, 2) ? count : GPUPRIM_NONE;
        if (made->triangles[place] != GPUPRIM_NONE) {
            write_corners(place, side, corners + (size_t)9 * count++);
        }
    }
    const gpuprim_ray_tree_desc desc = {.vertices = corners,
                                        .vertex_count = 3 * count,
                                        .triangle_count = count,
                                        .max_bytes_per_triangle = one_in(s, 4) ? 128 : 0};
    s->scene = made;
    called(s, gpuprim_ray_tree_create(s->gp, &desc, &made->tree),
           "gpuprim_ray_tree_create triangle_count=%u max_bytes_per_triangle=%u", count,
           desc.max_bytes_per_triangle);
}

/* ---- Rays ---- */

static gpuprim_ray ray_at(const uint32_t *words, size_t i) {
    gpuprim_ray ray;
    memcpy(&ray, words + i * RAY_WORDS, sizeof ray);
    return ray;
}

static float fraction(float value) {
    return value - floorf(value);
}

static bool is_step(float value) {
    return value == -1 || value == 0 || value == 1;
}

static bool are_rays(const uint32_t *words, size_t count, const void *detail) {
    (void)detail;
    for (size_t i = 0; i < count / RAY_WORDS; i++) {
        const gpuprim_ray ray = ray_at(words, i);
        const float *d = ray.direction;
        const float inset = fraction(ray.origin[0]);
        if (!((inset == 0.25f || inset == 0.75f) && fraction(ray.origin[1]) == inset &&
              fraction(ray.origin[2]) == 0 && is_step(d[0]) && is_step(d[1]) && fabsf(d[2]) == 1 &&
              fraction(ray.t_min) == 0.5f &&
              (ray.t_max == INFINITY || fraction(ray.t_max) == 0.5f))) {
            return false;
        }
    }
    return true;
}

/* The library sorts scattered rays if they head the same way, so half the lists are parallel. */
static void make_rays(rng *r, uint32_t *out_words, size_t count, const void *detail) {
    const uint32_t side = ((const scene *)detail)->side;
    const bool parallel = rng_below(r, 2) == 0;
    gpuprim_ray ray = {0};
    for (size_t i = 0; i < count / RAY_WORDS; i++) {
        const float inset = rng_below(r, 2) ? 0.25f : 0.75f;
        ray.origin[0] = (float)rng_below(r, side + 2) - 1 + inset;
        ray.origin[1] = (float)rng_below(r, side + 2) - 1 + inset;
        ray.origin[2] = (float)rng_below(r, FLOORS + 2) - 1;
        if (i == 0 || !parallel) {
            ray.direction[0] = (float)rng_below(r, 3) - 1;
            ray.direction[1] = (float)rng_below(r, 3) - 1;
            ray.direction[2] = rng_below(r, 2) ? 1 : -1;
        }
        ray.t_min = (float)rng_below(r, 3) - 1.5f;
        ray.t_max = rng_below(r, 2) ? INFINITY : (float)rng_below(r, FLOORS) - 0.5f;
        memcpy(out_words + i * RAY_WORDS, &ray, sizeof ray);
    }
}

/* Lists the ray's hits, nearest first, and returns how many there are. */
static uint32_t find_hits(const scene *sc, gpuprim_ray ray, gpuprim_hit out_hits[FLOORS]) {
    uint32_t count = 0;
    for (uint32_t step = 0; step < FLOORS; step++) {
        const uint32_t level = ray.direction[2] > 0 ? step : FLOORS - 1 - step;
        const float t = ((float)level - ray.origin[2]) * ray.direction[2];
        const float x = ray.origin[0] + t * ray.direction[0];
        const float y = ray.origin[1] + t * ray.direction[1];
        if (t < ray.t_min || t > ray.t_max || fminf(x, y) < 0 || fmaxf(x, y) > (float)sc->side) {
            continue;
        }
        const uint32_t square = (level * sc->side + (uint32_t)y) * sc->side + (uint32_t)x;
        const uint32_t triangle = sc->triangles[2 * square + (fraction(x) > 0.5f)];
        if (triangle != GPUPRIM_NONE) {
            out_hits[count++] = (gpuprim_hit){t, triangle, {0.25f, 0.25f}};
        }
    }
    return count;
}

typedef struct hits_evidence {
    const scene *scene;
    const uint32_t *rays;
    uint32_t count;
    bool any_hit;
    array hits;
} hits_evidence;

static bool is_near(gpuprim_hit a, gpuprim_hit b) {
    return a.triangle == b.triangle && fabsf(a.t - b.t) <= TOLERANCE &&
           fabsf(a.weights[0] - b.weights[0]) <= TOLERANCE &&
           fabsf(a.weights[1] - b.weights[1]) <= TOLERANCE;
}

static uint32_t judge_hits(sequence *s, const void *evidence) {
    const hits_evidence *e = evidence;
    const uint32_t *words = load(s, e->hits, e->count);
    for (uint32_t i = 0; i < e->count; i++) {
        gpuprim_hit actual;
        memcpy(&actual, words + (size_t)i * HIT_WORDS, sizeof actual);
        gpuprim_hit hits[FLOORS];
        const uint32_t count = find_hits(e->scene, ray_at(e->rays, i), hits);
        bool right = count == 0 && actual.t == INFINITY && actual.triangle == GPUPRIM_NONE &&
                     actual.weights[0] == 0 && actual.weights[1] == 0;
        for (uint32_t n = 0; n < count && (n == 0 || e->any_hit); n++) {
            right |= is_near(actual, hits[n]);
        }
        if (!right) {
            return i;
        }
    }
    return GPUPRIM_NONE;
}

void run_trace(sequence *s) {
    if (!s->scene) {
        run_ray_tree_create(s);
    }
    hits_evidence e = {.scene = s->scene, .any_hit = variant(s, "any_hit", 2) == 0};
    note(s, "any_hit=%d", e.any_hit);
    const array rays = input_up_to(s, "rays", RAY_WORDS, most_items(s, RAY_WORDS),
                                   (content){are_rays, make_rays, e.scene});
    const counted count = count_up_to(s, "count", rays.items);
    e.hits = optional_output(s, "out_hits", HIT_WORDS, rays.items);
    const array flags =
        !e.hits.home || uses(s, "out_flags") ? output(s, "out_flags", 1, rays.items) : (array){0};
    const gpuprim_trace_desc desc = {.tree = e.scene->tree,
                                     .rays = view_of(rays),
                                     .count = count.count,
                                     .any_hit = e.any_hit,
                                     .out_hits = view_of(e.hits),
                                     .out_flags = view_of(flags)};
    if (!RUN(s, gpuprim_trace, &desc)) {
        return;
    }
    e.count = count.value;
    e.rays = load(s, rays, e.count);
    if (e.hits.home && e.count > 0) {
        leave_open(s, e.hits, e.count);
        judge_later(s, e.hits, judge_hits, &e, sizeof e);
    }
    uint32_t *words = borrow_words(s, e.count);
    for (uint32_t i = 0; i < e.count; i++) {
        gpuprim_hit hits[FLOORS];
        words[i] = find_hits(e.scene, ray_at(e.rays, i), hits) > 0;
    }
    store(s, flags, e.count, words);
}
