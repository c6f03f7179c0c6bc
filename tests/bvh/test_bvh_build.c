/* What one build makes of its input, as the validator sees it. */
#include "bvh_models.h"
#include "ray_fixture.h"

#include "shaders/modules/bvh/layout.h"

#include <math.h>
#include <string.h>

enum {
    MESHES = 2
};

/* ---- Items of every kind ---- */

typedef struct download {
    const bvh_model *model;
    uint32_t *words;
    size_t size;
} download;

static void assert_noticed(const download *d, size_t at, uint32_t flipped) {
    d->words[at] ^= flipped;
    if (!bvh_validate(d->words, d->size, d->model, NULL).broken) {
        fail_msg("bits %#x of word %zu of a BVH of kind %d can change unnoticed", flipped, at,
                 (int)d->model->kind);
    }
    d->words[at] ^= flipped;
}

/* This changes a float by an eighth of its power of two, and an integer by 2^20. */
static void damage_words(const download *d, size_t first, size_t count) {
    for (size_t at = first; at < first + count; at++) {
        assert_noticed(d, at, 1u << 20);
    }
}

static void damage_node(const download *d, size_t at) {
    damage_words(d, at, 4);
    damage_words(d, at + 11, 1);
    damage_words(d, at + 15, 1);
    assert_noticed(d, at, d->words[at] ^ d->words[at + 1]);
    assert_noticed(d, at + 7, 1u << 24);
    assert_noticed(d, at + 15, 1);
    for (size_t axis = 0; axis < 3; axis++) {
        assert_noticed(d, at + 4 + axis, 1u << 30);
        assert_noticed(d, at + 7, 1u << 8 * axis);
        for (size_t child = 0; child < 4 && d->words[at + child] != GP_BVH_NONE; child++) {
            assert_noticed(d, at + 8 + axis, 2u << 8 * child);
            assert_noticed(d, at + 12 + axis, 2u << 8 * child);
        }
    }
}

/* Every word that the layout defines matters, so a change to any must be noticed. */
static void the_validator_notices_damage(void **state) {
    test_env *env = *state;
    const size_t items = 4 * GP_BVH_HEADER_ROWS, item_words[ITEM_KINDS] = {11, 8, 27};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = model_of_kind(env, kind, 21, meshes, MESHES);
        model_build(env, &model);
        gpuprim_bvh_info info;
        uint32_t *words = model_download(env, &model, &info);
        const download d = {&model, words, info.size};
        damage_words(&d, GP_BVH_HEADER_ROOT, 1);
        damage_words(&d, GP_BVH_HEADER_BOUNDS, 6);
        damage_words(&d, GP_BVH_HEADER_TAG, GP_BVH_HEADER_NODES + 1 - GP_BVH_HEADER_TAG);
        assert_noticed(&d, GP_BVH_HEADER_NODE_COUNT, 1);
        damage_words(&d, items, item_words[kind]);
        if (kind == TRIANGLE_ITEMS) {
            assert_noticed(&d, items + 11, 64); /* levels that cut it in two */
        }
        if (kind == INSTANCE_ITEMS) {
            damage_words(&d, 4 * (size_t)words[items + 23] + items, item_words[TRIANGLE_ITEMS]);
        }
        assert_true(words[GP_BVH_HEADER_NODE_COUNT] > 1);
        for (size_t node = 0; node < words[GP_BVH_HEADER_NODE_COUNT]; node++) {
            damage_node(&d, 4 * (words[GP_BVH_HEADER_NODES] + GP_BVH_NODE_ROWS * node));
        }
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

static void the_validator_notices_damage_to_pieces(void **state) {
    test_env *env = *state;
    mesh m = mesh_strands(20, 1, &env->rng);
    bvh_model model = model_of_mesh(env, &m);
    mesh_free(&m);
    model.thorough = true;
    assert_true(model_build(env, &model).pieces > 0);
    gpuprim_bvh_info info;
    uint32_t *words = model_download(env, &model, &info);
    const download d = {&model, words, info.size};
    for (size_t item = 0; item < model.count; item++) {
        const size_t levels = 4 * GP_BVH_HEADER_ROWS + 12 * item + 11;
        assert_noticed(&d, levels, words[levels] ? words[levels] : 64);
    }
    for (size_t node = 0; node < words[GP_BVH_HEADER_NODE_COUNT]; node++) {
        const size_t at = 4 * (words[GP_BVH_HEADER_NODES] + GP_BVH_NODE_ROWS * node);
        assert_noticed(&d, at, 1u << GP_BVH_INDEX_BITS);
        damage_words(&d, at + 11, 1);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void builds_at_every_seam(void **state) {
    test_env *env = *state;
    const uint32_t seams[] = {1, 4, 32, 256, 2048, 16384};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        for (size_t i = 0; i < 3 * sizeof seams / sizeof *seams; i++) {
            bvh_model model =
                model_of_kind(env, kind, seams[i / 3] + (uint32_t)(i % 3) - 1, meshes, MESHES);
            assert_in_range(model_build(env, &model).depth, 0, 20);
            gpuprim_bvh_destroy(env->gp, model.bvh);
        }
    }
    models_destroy(env, meshes, MESHES);
}

static void an_empty_build_needs_no_views(void **state) {
    test_env *env = *state;
    bvh_model model = {0};
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &model.bvh));
    assert_ok(env, gpuprim_bvh_build(env->gp, &(gpuprim_bvh_build_desc){.bvh = model.bvh}));
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void a_gpu_count_gives_the_same_tree(void **state) {
    test_env *env = *state;
    const uint32_t max = 17000, counts[] = {0, 1, 2, 33, 257, 2049, max, UINT32_MAX};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = model_of_kind(env, kind, max, meshes, MESHES);
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            desc.count = test_gpu_count(env, counts[i], max);
            assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
            assert_int_equal(test_take_faults(env),
                             counts[i] > max ? GPUPRIM_FAULT_COUNT_CLAMPED : 0);
            model.count = counts[i] > max ? max : counts[i];

            bvh_model on_cpu = model;
            on_cpu.bvh = NULL;
            assert_int_equal(model_validate(env, &model).digest, model_build(env, &on_cpu).digest);
            gpuprim_bvh_destroy(env->gp, on_cpu.bvh);
        }
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

static void items_may_lie_at_any_offset_and_stride(void **state) {
    test_env *env = *state;
    const uint32_t count = 100;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = model_of_kind(env, kind, count, meshes, MESHES);
        uint64_t packed = model_build(env, &model).digest;
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        if (kind == TRIANGLE_ITEMS) {
            desc.vertices = test_view_at(env, model.floats, 3 * count, 12, 4, 20);
        } else if (kind == BOX_ITEMS) {
            desc.boxes = test_view_at(env, model.floats, count, 24, 4, 28);
        } else {
            desc.transforms = test_view_at(env, model.floats, count, 48, 4, 52);
            desc.mesh_indices = test_view_at(env, model.mesh_indices, count, 4, 4, 8);
        }
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(model_validate(env, &model).digest, packed);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, meshes, MESHES);
}

static void one_mesh_needs_no_mesh_indices(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 50, meshes, 1);
    gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
    desc.mesh_indices = (gpuprim_view){0};
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    models_destroy(env, meshes, MESHES); /* the instances have their own copy */
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* ---- Indices ---- */

typedef struct index_layout {
    size_t size, offset, stride;
} index_layout;

/* Uploads the indices to a buffer that ends with the last index, and has junk elsewhere. */
static gpuprim_view upload_indices(test_env *env, const mesh *m, index_layout l) {
    size_t stride = l.stride ? l.stride : 3 * l.size;
    size_t size = l.offset + (m->triangle_count - 1) * stride + 3 * l.size;
    unsigned char *bytes = memset(test_array(env, size, 1), 0xEE, size);
    for (size_t i = 0; i < 3 * (size_t)m->triangle_count; i++) {
        const uint16_t narrow = (uint16_t)m->indices[i];
        memcpy(bytes + l.offset + i / 3 * stride + i % 3 * l.size,
               l.size == 2 ? (const void *)&narrow : &m->indices[i], l.size);
    }
    gpuprim_view view = {0, l.offset, l.stride};
    assert_ok(env, gpuprim_buffer_create(env->gp, &(gpuprim_buffer_desc){size, bytes, NULL},
                                         &view.buffer));
    return view;
}

/* Triangles of random vertices, of which there are enough to need all 16 bits. */
static mesh random_mesh(test_env *env, uint32_t triangles) {
    mesh m = {model_scatter(env, TRIANGLE_ITEMS, 21845).floats, 65535,
              test_array(env, triangles, sizeof(uint32_t[3])), triangles};
    for (uint32_t i = 0; i < 3 * triangles; i++) {
        m.indices[i] = rng_below(&env->rng, m.vertex_count);
    }
    return m;
}

static void build_indexed(test_env *env, const mesh *m, index_layout l, gpuprim_count count,
                          bvh_model *model) {
    gpuprim_bvh_build_desc desc = model_build_desc(env, model);
    desc.vertices = test_view(env, m->positions, m->vertex_count, 12);
    desc.vertex_count = m->vertex_count;
    desc.indices = upload_indices(env, m, l);
    desc.index_size = l.size;
    desc.count = count;
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    gpuprim_buffer_destroy(env->gp, desc.indices.buffer);
    model_validate(env, model);
    gpuprim_bvh_destroy(env->gp, model->bvh);
}

/* With 16 bits, half of these end in the middle of a word, which a shader cannot read. */
static void reads_indices_of_any_size_offset_and_stride(void **state) {
    test_env *env = *state;
    const index_layout layouts[] = {{2, 0, 0},    {2, 2, 0}, {2, 254, 6}, {2, 0, 8},   {2, 6, 8},
                                    {2, 258, 10}, {4, 0, 0}, {4, 4, 0},   {4, 252, 20}};
    const uint32_t counts[] = {1, 2, 300, 301};
    mesh m = random_mesh(env, 301);
    for (size_t l = 0; l < sizeof layouts / sizeof *layouts; l++) {
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
            m.triangle_count = counts[i];
            bvh_model model = model_of_mesh(env, &m);
            build_indexed(env, &m, layouts[l], (gpuprim_count){.max = counts[i]}, &model);
        }
    }
    for (uint32_t count = 300; count <= 301; count++) {
        bvh_model model = model_of_mesh(env, &m);
        model.count = count;
        build_indexed(env, &m, layouts[0], test_gpu_count(env, count, 301), &model);
    }
}

static void a_vertex_index_out_of_range_is_a_fault(void **state) {
    test_env *env = *state;
    for (size_t size = 2; size <= 4; size += 2) {
        mesh m = random_mesh(env, 41);
        const bvh_model clean = model_of_mesh(env, &m);
        const uint32_t bad[] = {m.vertex_count, 0x15555556u | m.vertex_count, UINT32_MAX};
        for (uint32_t corner = 0; corner < 3; corner++) {
            m.indices[3 * (38 + corner) + corner] = bad[corner];
            model_item(&clean, 38 + corner)[0] = NAN;
        }
        /* Triangles past the count are not looked at. */
        for (uint32_t count = 38; count <= 41; count++) {
            bvh_model model = clean;
            model.count = count;
            build_indexed(env, &m, (index_layout){.size = size}, test_gpu_count(env, count, 41),
                          &model);
            assert_int_equal(test_take_faults(env), count > 38 ? GPUPRIM_FAULT_INDEX_RANGE : 0);
        }
    }
}

static void a_mesh_index_out_of_range_is_a_fault(void **state) {
    test_env *env = *state;
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 40, meshes, MESHES);
    const uint32_t bad[] = {MESHES, 0x40000000u, GPUPRIM_NONE};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        model.mesh_indices[7] = bad[i];
        model_build(env, &model);
        assert_int_equal(test_take_faults(env), GPUPRIM_FAULT_INDEX_RANGE);
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

/* ---- Awkward items ---- */

static void spoil(float *item, item_kind kind, uint32_t way) {
    const size_t floats = item_floats(kind);
    const float values[] = {NAN, INFINITY, -INFINITY};
    if (way % 4 < 3) {
        /* An infinity spoils a box only by inverting it. */
        const size_t at = way / 4 % floats;
        item[at] = values[kind == BOX_ITEMS && way % 4 > 0 ? 1 + at / 3 : way % 4];
    } else if (kind == TRIANGLE_ITEMS) {
        item[way / 4 % floats] = way % 8 == 3 ? 1.1e37f : -3e38f;
    } else if (kind == BOX_ITEMS) {
        item[way / 4 % 3] = nextafterf(item[3 + way / 4 % 3], INFINITY);
    } else if (way % 8 == 3) {
        memset(item + way / 8 % 2 * 4, 0, sizeof(float[7]));
    } else {
        memcpy(item, (const float[]){1, 2, 3, 0, 2, 4, 6, 0, -3, -6, -9, 0}, sizeof(float[12]));
    }
}

static void bad_items_keep_their_index_and_are_never_found(void **state) {
    test_env *env = *state;
    const uint32_t count = 600, steps[] = {7, 2, 1};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    for (item_kind kind = TRIANGLE_ITEMS; kind < ITEM_KINDS; kind++) {
        for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
            bvh_model model = model_of_kind(env, kind, count, meshes, MESHES);
            for (uint32_t index = 0; index < count; index += steps[i]) {
                double box[6];
                spoil(model_item(&model, index), kind, index / steps[i]);
                assert_false(model_item_box(&model, index, box));
            }
            assert_in_range(model_build(env, &model).depth, 0, 15);
            gpuprim_bvh_destroy(env->gp, model.bvh);
        }
    }
    models_destroy(env, meshes, MESHES);
}

static void an_instance_of_an_empty_mesh_is_never_found(void **state) {
    test_env *env = *state;
    bvh_model meshes[] = {model_scatter(env, TRIANGLE_ITEMS, 0),
                          model_scatter(env, TRIANGLE_ITEMS, 1),
                          model_scatter(env, TRIANGLE_ITEMS, 3)};
    meshes[1].floats[0] = NAN;
    for (size_t i = 0; i < 3; i++) {
        model_build(env, &meshes[i]);
    }
    bvh_model model = model_instances(env, 12, meshes, 3);
    model_build(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, 3);
}

/* The areas of such boxes overflow or vanish, and many have no width at all. */
static void items_may_be_huge_tiny_or_flat(void **state) {
    test_env *env = *state;
    const float scales[][3] = {{1e37f, 1e37f, -1e37f},
                               {1e-30f, 1e-30f, 1e-30f},
                               {1e30f, 1, 1e-30f},
                               {1, 1, 0},
                               {0, 1, 0},
                               {0, 0, 0}};
    for (size_t s = 0; s < sizeof scales / sizeof *scales; s++) {
        bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 3000);
        for (size_t i = 0; i < 9 * (size_t)model.count; i++) {
            model.floats[i] *= scales[s][i % 3];
        }
        assert_in_range(model_build(env, &model).depth, 0, 20);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
}

static void an_instance_may_have_any_scale(void **state) {
    test_env *env = *state;
    const float scales[] = {1e-15f, 1e-8f, 1e8f, 1e15f};
    bvh_model *meshes = model_build_meshes(env, MESHES);
    bvh_model model = model_instances(env, 16, meshes, MESHES);
    for (size_t i = 0; i < 12 * (size_t)model.count; i++) {
        bool uneven = i / 12 >= 8;
        model.floats[i] *= !uneven || i % 12 < 4 ? scales[i / 12 % 4] : 1;
    }
    model_build(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, meshes, MESHES);
}

static void sizes_may_double_a_hundred_times(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 1000);
    for (size_t i = 0; i < 9 * (size_t)model.count; i++) {
        model.floats[i] = ldexpf(1 + model.floats[i], (int)(i / 90) - 50);
    }
    model_build(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

/* ---- The tree's quality ---- */

static void equal_triangles_give_a_shallow_tree(void **state) {
    test_env *env = *state;
    bvh_model model = model_scatter(env, TRIANGLE_ITEMS, 100000);
    for (uint32_t index = 1; index < model.count; index++) {
        memcpy(model_item(&model, index), model.floats, sizeof(float[9]));
    }
    assert_in_range(model_build(env, &model).depth, 8, 12);
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static double cost_within(test_env *env, bvh_model *model, const double focus[6]) {
    model_build(env, model);
    gpuprim_bvh_info info;
    const uint32_t *words = model_download(env, model, &info);
    return bvh_validate(words, info.size, model, focus).cost;
}

static void assert_costs_at_most(double cost, double limit, const char *what) {
    print_message("%s: %.1f of %.1f\n", what, cost, limit);
    if (!(cost <= limit)) {
        fail_msg("%s: the cost is %.1f, and should be at most %.1f", what, cost, limit);
    }
}

/* A stray item spoils the boxes above it, and makes those nodes' steps so long that their other
 * children's boxes swell too. It should spoil no others. */
static void check_quality(test_env *env, const mesh *m) {
    bvh_model model = model_of_mesh(env, m);
    double focus[6];
    model_bounds(&model, focus);
    double clean = cost_within(env, &model, focus);
    assert_costs_at_most(clean, 2 * log2(model.count), "the mesh");

    model_shuffle(env, &model);
    assert_costs_at_most(cost_within(env, &model, focus), 1.03 * clean, "in random order");

    const float distances[] = {1e3f, 1e6f, 1e30f};
    float *stray = model_item(&model, model.count / 2);
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        stray[0] = stray[1] = -distances[i];
        assert_costs_at_most(cost_within(env, &model, focus), 1.2 * clean, "with a far vertex");
    }
    for (size_t i = 0; i < sizeof distances / sizeof *distances; i++) {
        const float far = distances[i], z = (float)focus[2];
        memcpy(stray, (const float[]){-far, -far, z, far, -far, z, far, far, z}, sizeof(float[9]));
        assert_costs_at_most(cost_within(env, &model, focus), 1.2 * clean, "on a huge floor");
    }
    gpuprim_bvh_destroy(env->gp, model.bvh);
}

static void strays_and_disorder_cost_a_torus_little(void **state) {
    mesh m = test_torus(*state, 100, 50);
    check_quality(*state, &m);
}

static void strays_and_disorder_cost_the_bunny_little(void **state) {
    mesh m = test_data_mesh(*state, "stanford-bunny.obj");
    check_quality(*state, &m);
}

/* The spare words are NaN, which would hide the item if they were read. */
static void a_mat4_or_two_vec4_give_the_same_tree(void **state) {
    test_env *env = *state;
    bvh_model *mesh = model_build_meshes(env, 1);
    for (item_kind kind = BOX_ITEMS; kind < ITEM_KINDS; kind++) {
        bvh_model model = model_of_kind(env, kind, 100, mesh, 1);
        const uint64_t built = model_build(env, &model).digest;
        const size_t size = kind == BOX_ITEMS ? 8 : 16;
        float *floats = test_array(env, model.count, size * sizeof *floats);
        for (size_t i = 0; i < model.count * size; i++) {
            const size_t vector = i % size / 4, axis = i % 4;
            const size_t from = kind == BOX_ITEMS ? 3 * vector + axis : 4 * axis + vector;
            floats[i] = axis < 3 ? model_item(&model, (uint32_t)(i / size))[from] : NAN;
        }
        gpuprim_bvh_build_desc desc = model_build_desc(env, &model);
        *(kind == BOX_ITEMS ? &desc.boxes : &desc.transforms) =
            test_view(env, floats, model.count, size * sizeof *floats);
        desc.padded_boxes = desc.column_major = true;
        assert_error(env, GPUPRIM_ERROR_VALUE, kind == BOX_ITEMS ? "column_major" : "padded_boxes",
                     gpuprim_bvh_build(env->gp, &desc));
        desc.padded_boxes = kind == BOX_ITEMS;
        desc.column_major = kind == INSTANCE_ITEMS;
        assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
        assert_int_equal(model_validate(env, &model).digest, built);
        gpuprim_bvh_destroy(env->gp, model.bvh);
    }
    models_destroy(env, mesh, 1);
}

static void nodes_have_the_masks_below_them(void **state) {
    test_env *env = *state;
    bvh_model *mesh = model_build_meshes(env, 1);
    bvh_model model = model_instances(env, 300, mesh, 1);
    model.masks = test_array(env, model.count, sizeof *model.masks);
    for (int refit = 0; refit < 2; refit++) {
        for (uint32_t i = 0; i < model.count; i++) {
            model.masks[i] = i % 7 ? 1u << rng_below(&env->rng, 32) : 0;
        }
        (refit ? model_refit : model_build)(env, &model);
    }
    gpuprim_bvh_build_desc desc = model_build_desc(env, mesh);
    desc.masks = test_view(env, model.masks, model.count, 4);
    assert_error(env, GPUPRIM_ERROR_VALUE, "masks is for instances",
                 gpuprim_bvh_build(env->gp, &desc));
    desc = model_build_desc(env, &model);
    desc.masks.offset += 1 << 20;
    assert_error(env, GPUPRIM_ERROR_RANGE, "masks", gpuprim_bvh_build(env->gp, &desc));
    model_validate(env, &model);
    gpuprim_bvh_destroy(env->gp, model.bvh);
    models_destroy(env, mesh, 1);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_validator_notices_damage),
        cmocka_unit_test(the_validator_notices_damage_to_pieces),
        cmocka_unit_test(builds_at_every_seam),
        cmocka_unit_test(an_empty_build_needs_no_views),
        cmocka_unit_test(a_gpu_count_gives_the_same_tree),
        cmocka_unit_test(items_may_lie_at_any_offset_and_stride),
        cmocka_unit_test(one_mesh_needs_no_mesh_indices),
        cmocka_unit_test(reads_indices_of_any_size_offset_and_stride),
        cmocka_unit_test(a_vertex_index_out_of_range_is_a_fault),
        cmocka_unit_test(a_mesh_index_out_of_range_is_a_fault),
        cmocka_unit_test(bad_items_keep_their_index_and_are_never_found),
        cmocka_unit_test(an_instance_of_an_empty_mesh_is_never_found),
        cmocka_unit_test(items_may_be_huge_tiny_or_flat),
        cmocka_unit_test(an_instance_may_have_any_scale),
        cmocka_unit_test(sizes_may_double_a_hundred_times),
        cmocka_unit_test(equal_triangles_give_a_shallow_tree),
        cmocka_unit_test(strays_and_disorder_cost_a_torus_little),
        cmocka_unit_test(strays_and_disorder_cost_the_bunny_little),
        cmocka_unit_test(a_mat4_or_two_vec4_give_the_same_tree),
        cmocka_unit_test(nodes_have_the_masks_below_them),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
