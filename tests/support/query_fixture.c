#include "query_fixture.h"

#include "bvh_models.h"

#include <string.h>

/* ---- Subjects ---- */

static void build(test_env *env, subject *s, gpuprim_bvh_build_desc desc, bool refit) {
    if (!s->bvh) {
        assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &s->bvh));
    }
    desc.bvh = s->bvh;
    desc.refit = refit;
    desc.thorough = s->thorough;
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    scene_free(&s->scene);
    s->placed.transforms = NULL;
}

void subject_set_mesh(test_env *env, subject *s, const mesh *m, bool refit) {
    build(env, s, test_mesh_build_desc(env, NULL, m), refit);
    s->scene = scene_of_mesh(m);
    box *boxes = test_array(env, m->triangle_count, sizeof *boxes);
    for (uint32_t i = 0; i < m->triangle_count; i++) {
        boxes[i] = box_of_triangle(m, i);
    }
    s->items = (box_set){boxes, boxes, m->triangle_count};
}

void subject_set_boxes(test_env *env, subject *s, const box *boxes, uint32_t count, bool refit) {
    const gpuprim_view view = test_view(env, boxes, count, sizeof *boxes);
    build(env, s, (gpuprim_bvh_build_desc){.boxes = view, .count.max = count}, refit);
    box *kept = test_array(env, count, sizeof *kept);
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = box_is_empty(&boxes[i]) ? EMPTY_BOX : boxes[i];
    }
    s->items = (box_set){kept, kept, count};
}

void subject_set_instances(test_env *env, subject *s, const subject *meshes, uint32_t mesh_count,
                           const transform *transforms, uint32_t count, bool refit) {
    const gpuprim_bvh **bvhs = test_array(env, mesh_count, sizeof(const gpuprim_bvh *));
    scene *scenes = test_array(env, mesh_count, sizeof *scenes);
    for (uint32_t i = 0; i < mesh_count; i++) {
        bvhs[i] = meshes[i].bvh;
        scenes[i] = meshes[i].scene;
    }
    uint32_t *indices = test_array(env, count, sizeof *indices);
    for (uint32_t i = 0; i < count; i++) {
        indices[i] = i % mesh_count;
    }
    const uint32_t *masks = s->placed.masks;
    build(env, s,
          (gpuprim_bvh_build_desc){
              .meshes = bvhs,
              .mesh_count = mesh_count,
              .transforms = test_view(env, transforms, count, sizeof *transforms),
              .mesh_indices = test_view(env, indices, count, sizeof *indices),
              .masks = masks ? test_view(env, masks, count, sizeof *masks) : (gpuprim_view){0},
              .count.max = count},
          refit);
    s->scene = scene_of_instances(scenes, transforms, indices, count);
    s->placed = (placed_meshes){scenes, transforms, count, indices, masks, s->placed.query_mask};
    box *inner = test_array(env, count, sizeof *inner);
    box *outer = test_array(env, count, sizeof *outer);
    for (uint32_t i = 0; i < count; i++) {
        const bool hidden = masks && masks[i] == 0;
        inner[i] = hidden ? EMPTY_BOX : scene_instance_box(&s->scene, i, 0);
        outer[i] = hidden ? EMPTY_BOX : scene_instance_box(&s->scene, i, 1e-4);
    }
    s->items = (box_set){inner, outer, count};
}

void subject_destroy(test_env *env, subject *s) {
    gpuprim_bvh_destroy(env->gp, s->bvh);
    scene_free(&s->scene);
    *s = (subject){0};
}

bvh_report subject_validate(test_env *env, const subject *s) {
    bvh_model model = {.kind = BOX_ITEMS, .count = s->items.count};
    if (s->scene.runs) {
        model = model_of_mesh(env, &s->scene.mesh);
    } else {
        model.floats = test_array(env, model.count, sizeof(box));
        memcpy(model.floats, s->items.inner, model.count * sizeof(box));
    }
    model.bvh = s->bvh;
    return model_validate(env, &model);
}

test_env test_with_fallbacks(test_env *env) {
    test_env slow = *env;
    slow.desc.test_fallbacks = true;
    slow.gp = test_context(env, &slow.desc);
    return slow;
}

/* ---- Inputs ---- */

static const box unit_cube = {{0, 0, 0}, {1, 1, 1}};

static box grown(box b, float margin) {
    for (int axis = 0; axis < 3; axis++) {
        b.low[axis] -= margin;
        b.high[axis] += margin;
    }
    return b;
}

static box cube_around(const float p[3], float reach) {
    return grown((box){{p[0], p[1], p[2]}, {p[0], p[1], p[2]}}, reach);
}

static float width_of(const box *b) {
    return fmaxf(b->high[0] - b->low[0], fmaxf(b->high[1] - b->low[1], b->high[2] - b->low[2]));
}

mesh test_cube(test_env *env, uint32_t squares) {
    const uint32_t steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const mesh m = test_soup(env, NULL, 12 * squares * squares);
    for (uint32_t i = 0; i < m.vertex_count; i++) {
        const uint32_t face = i / 6 % 6, place[2] = {i / 36 % squares, i / 36 / squares};
        float *corner = m.positions + 3 * (size_t)i;
        corner[face % 3] = face < 3 ? 0.5f : -0.5f;
        for (uint32_t k = 0; k < 2; k++) {
            const uint32_t axis = (face + 1 + (face < 3 ? k : 1 - k)) % 3;
            corner[axis] = (float)(place[k] + steps[i % 6][k]) / (float)squares - 0.5f;
        }
    }
    return m;
}

void test_flip(const mesh *soup, uint32_t triangle) {
    float *corners = soup->positions + 9 * (size_t)triangle, first[3];
    memcpy(first, corners, sizeof first);
    memcpy(corners, corners + 3, sizeof first);
    memcpy(corners + 3, first, sizeof first);
}

mesh test_random_soup(test_env *env, uint32_t count) {
    mesh m = test_soup(env, NULL, count);
    for (size_t i = 0; i < count; i++) {
        float centre[3];
        points_in_box(&unit_cube, &env->rng, centre, 1);
        const box around = cube_around(centre, 0.2f * powf(100, -rng_unit(&env->rng)));
        points_in_box(&around, &env->rng, m.positions + 9 * i, 3);
    }
    return m;
}

/* A random item, and its box; GPUPRIM_NONE and the unit cube in place of one that is never found.
 */
static uint32_t pick_item(test_env *env, const subject *s, box *out_box) {
    const uint32_t item = rng_below(&env->rng, s->items.count);
    const bool usable = s->items.count > 0 && !box_is_empty(&s->items.inner[item]);
    *out_box = usable ? s->items.inner[item] : unit_cube;
    return usable ? item : GPUPRIM_NONE;
}

/* Near the box or, unless `near`, between it and another item. */
static void pick_point(test_env *env, const subject *s, box b, bool near, float out[3]) {
    box other = b;
    if (!near) {
        pick_item(env, s, &other);
    }
    b = grown(box_union(b, other), width_of(&b));
    points_in_box(&b, &env->rng, out, 1);
}

float *subject_points(test_env *env, const subject *s, uint32_t count) {
    float *points = test_array(env, count, sizeof(float[3]));
    for (size_t i = 0; i < count; i++) {
        box b;
        pick_item(env, s, &b);
        pick_point(env, s, b, i % 2, points + 3 * i);
    }
    return points;
}

gpuprim_ray *subject_rays(test_env *env, const subject *s, uint32_t count) {
    gpuprim_ray *rays = test_array(env, count, sizeof *rays);
    for (uint32_t i = 0; i < count; i++) {
        box b;
        float origin[3];
        float target[3];
        const uint32_t item = pick_item(env, s, &b);
        pick_point(env, s, b, i % 2, origin);
        points_in_box(&b, &env->rng, target, 1);
        if (i % 3 != 0 && item != GPUPRIM_NONE && (s->scene.runs || s->scene.instances)) {
            scene_point_on(&s->scene, item, &env->rng, target);
        }
        rays[i] = ray_towards(origin, target);
        if (i % 5 == 4) {
            rays[i].t_min = 2 * rng_unit(&env->rng) - 1;
            rays[i].t_max = rays[i].t_min + 2 * rng_unit(&env->rng);
        }
    }
    return rays;
}

box *subject_boxes(test_env *env, const subject *s, uint32_t count) {
    box *boxes = test_array(env, count, sizeof *boxes);
    for (uint32_t i = 0; i < count; i++) {
        box b;
        float centre[3];
        pick_item(env, s, &b);
        pick_point(env, s, b, i % 2, centre);
        boxes[i] = cube_around(centre, i % 7 ? width_of(&b) * rng_unit(&env->rng) : 0);
    }
    return boxes;
}

/* ---- Checks ---- */

static gpuprim_view words(test_env *env, size_t count) {
    return test_view(env, NULL, count, sizeof(uint32_t));
}

static traced trace(test_env *env, const subject *s, gpuprim_trace_desc desc,
                    const gpuprim_ray *rays) {
    const uint32_t count = desc.count.max;
    desc.out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit));
    desc.out_instances = words(env, count);
    assert_ok(env, gpuprim_trace(env->gp, &desc));
    traced t = {.hits = test_read(env, desc.out_hits, count, sizeof(gpuprim_hit)),
                .instances = test_read(env, desc.out_instances, count, sizeof(uint32_t))};
    t.found = test_check_scene_hits(&s->scene, rays, t.hits, t.instances, count, desc.any_hit);
    return t;
}

traced check_rays(test_env *env, const subject *s, const gpuprim_ray *rays, uint32_t count) {
    gpuprim_trace_desc desc = {
        .bvh = s->bvh, .rays = test_view(env, rays, count, sizeof *rays), .count.max = count};
    traced closest = trace(env, s, desc, rays);
    desc.any_hit = true;
    assert_int_equal(trace(env, s, desc, rays).found, closest.found);
    desc.any_hit = false;
    desc.out_crossings = words(env, count);
    assert_int_equal(trace(env, s, desc, rays).found, closest.found);
    closest.crossings = test_read(env, desc.out_crossings, count, sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        const crossing_range range = scene_crossings(&s->scene, &rays[i]);
        if (closest.crossings[i] < range.least || closest.crossings[i] > range.most) {
            fail_msg("ray %u has %u crossings, not %u to %u", i, closest.crossings[i], range.least,
                     range.most);
        }
        assert_true(closest.crossings[i] == 0 || closest.hits[i].triangle != GPUPRIM_NONE);
    }
    return closest;
}

static void fail_if(const char *wrong, size_t i, const float point[3], uint32_t answer) {
    if (wrong) {
        const vector p = widen(point);
        fail_msg("query %zu at (%.9g, %.9g, %.9g) gave %u: %s", i, p.x, p.y, p.z, answer, wrong);
    }
}

static const uint32_t *check_sides(test_env *env, const subject *s, const float *points,
                                   uint32_t count, bool parity) {
    const gpuprim_query_inside_desc desc = {.bvh = s->bvh,
                                            .queries =
                                                test_view(env, points, count, sizeof(float[3])),
                                            .count.max = count,
                                            .out_flags = words(env, count),
                                            .parity = parity,
                                            .mask = s->placed.query_mask};
    assert_ok(env, gpuprim_query_inside(env->gp, &desc));
    const uint32_t *flags = test_read(env, desc.out_flags, count, sizeof *flags);
    for (size_t i = 0; i < count; i++) {
        const float *p = points + 3 * i;
        const bool right =
            flags[i] <= 1 &&
            (s->placed.transforms ? placed_allows_side(&s->placed, p, parity, flags[i])
                                  : scene_allows_side(&s->scene, p, parity, flags[i]));
        fail_if(right ? NULL : "the wrong side", i, p, flags[i]);
    }
    return flags;
}

const uint32_t *check_inside(test_env *env, const subject *s, const float *points, uint32_t count) {
    check_sides(env, s, points, count, true);
    return check_sides(env, s, points, count, false);
}

closest_points check_closest_points(test_env *env, const subject *s, const float *points,
                                    uint32_t count, float max_distance) {
    const gpuprim_query_closest_desc desc = {
        .bvh = s->bvh,
        .queries = test_view(env, points, count, sizeof(float[3])),
        .count.max = count,
        .max_distance = max_distance,
        .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit)),
        .out_points = test_view(env, NULL, count, sizeof(float[3])),
        .out_signed_distances = words(env, count),
        .mask = s->placed.query_mask,
        .out_instances = words(env, count)};
    assert_ok(env, gpuprim_query_closest(env->gp, &desc));
    const gpuprim_hit *hits = test_read(env, desc.out_hits, count, sizeof *hits);
    const float *nearest = test_read(env, desc.out_points, count, sizeof(float[3]));
    const float *distances = test_read(env, desc.out_signed_distances, count, sizeof *distances);
    const uint32_t *instances = test_read(env, desc.out_instances, count, sizeof *instances);
    const uint32_t *inside = check_inside(env, s, points, count);
    const float reach = max_distance > 0 ? max_distance : 1e19f;
    for (size_t i = 0; i < count; i++) {
        const float *p = points + 3 * i;
        const char *wrong =
            s->placed.transforms
                ? placed_check_closest(&s->placed, p, reach, &hits[i], instances[i],
                                       nearest + 3 * i)
                : scene_check_closest(&s->scene, p, reach, &hits[i], nearest + 3 * i);
        fail_if(wrong, i, p, hits[i].triangle);
        assert_true(s->placed.transforms ||
                    instances[i] == (hits[i].triangle != GPUPRIM_NONE ? 0 : GPUPRIM_NONE));
        const bool right = distances[i] == (inside[i] ? -hits[i].t : hits[i].t);
        fail_if(right ? NULL : "the signed distance is another", i, p, hits[i].triangle);
    }
    return (closest_points){hits, instances, distances};
}

const gpuprim_hit *check_closest(test_env *env, const subject *s, const float *points,
                                 uint32_t count, float max_distance) {
    return check_closest_points(env, s, points, count, max_distance).hits;
}

const gpuprim_hit *try_closest(test_env *env, const subject *s, const float *points, uint32_t count,
                               uint32_t work_budget) {
    const gpuprim_query_closest_desc desc = {
        .bvh = s->bvh,
        .queries = test_view(env, points, count, sizeof(float[3])),
        .count.max = count,
        .work_budget = work_budget,
        .out_hits = test_view(env, NULL, count, sizeof(gpuprim_hit))};
    assert_ok(env, gpuprim_query_closest(env->gp, &desc));
    return test_read(env, desc.out_hits, count, sizeof(gpuprim_hit));
}

const gpuprim_hit *find_closest(test_env *env, const subject *s, const float *points,
                                uint32_t count, uint32_t work_budget) {
    const gpuprim_hit *hits = try_closest(env, s, points, count, work_budget);
    assert_int_equal(test_take_faults(env), 0);
    return hits;
}

overlaps check_overlaps(test_env *env, const subject *s, const box *boxes, uint32_t count) {
    gpuprim_query_overlap_desc desc = {.bvh = s->bvh,
                                       .queries_are_items = !boxes,
                                       .out_offsets = words(env, (size_t)count + 1),
                                       .out_count = words(env, 1),
                                       .out_total = words(env, 1)};
    if (boxes) {
        desc.boxes = test_view(env, boxes, count, sizeof *boxes);
        desc.count.max = count;
    }
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    overlaps o = {.offsets = test_read(env, desc.out_offsets, (size_t)count + 1, sizeof(uint32_t)),
                  .total = test_read_word(env, desc.out_total)};
    assert_int_equal(test_read_word(env, desc.out_count), 0);
    assert_int_equal(o.offsets[0], 0);
    assert_int_equal(o.offsets[count], o.total);

    desc.capacity = o.total + 1;
    desc.out_offsets = words(env, (size_t)count + 1);
    desc.out_indices = words(env, desc.capacity);
    assert_ok(env, gpuprim_query_overlap(env->gp, &desc));
    assert_view_equal(env, desc.out_offsets, o.offsets, (size_t)count + 1, sizeof(uint32_t));
    assert_int_equal(test_read_word(env, desc.out_count), o.total);
    o.indices = test_read(env, desc.out_indices, desc.capacity, sizeof(uint32_t));
    assert_int_equal(o.indices[o.total], TEST_GUARD);
    for (uint32_t i = 0; i < count; i++) {
        assert_in_range(o.offsets[i + 1], o.offsets[i], o.total);
        const box *inner = boxes ? &boxes[i] : &s->items.inner[i];
        const box *outer = boxes ? &boxes[i] : &s->items.outer[i];
        const uint32_t found = o.offsets[i + 1] - o.offsets[i];
        fail_if(box_check_overlaps(&s->items, boxes ? 0 : i + 1, inner, outer,
                                   o.indices + o.offsets[i], found),
                i, inner->low, found);
    }
    return o;
}

uint32_t check_every_query(test_env *env, const subject *s, uint32_t count) {
    check_overlaps(env, s, subject_boxes(env, s, count), count);
    if (s->items.count <= 6000) {
        check_overlaps(env, s, NULL, s->items.count);
    }
    if (s->scene.runs || s->placed.transforms) {
        check_closest(env, s, subject_points(env, s, count), count, 0);
    }
    const bool has_rays = s->scene.runs || s->scene.instances;
    return has_rays ? check_rays(env, s, subject_rays(env, s, count), count).found : 0;
}
