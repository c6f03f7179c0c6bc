/* Runs the code of docs/recipes.md and docs/dispatcher.md, as it stands on those pages. */
#include "harness.h"
#include "manual/dispatcher.h"
#include "manual/recipes.h"
#include "mesh.h"

#include <glad/gl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define assert_done(env, ...)                                                                      \
    if (!(__VA_ARGS__)) {                                                                          \
        fail_msg("%s", gpuprim_error_message((env)->gp));                                          \
    }

static gpuprim_kernel *kernel_of(test_env *env, const char *source) {
    gpuprim_kernel *kernel = NULL;
    assert_ok(env,
              gpuprim_kernel_create(env->gp, &(gpuprim_kernel_desc){.source = source}, &kernel));
    return kernel;
}

/* Compiles the source as the pass's kernel. */
static void run_once(test_env *env, const char *source, gpuprim_pass pass) {
    gpuprim_kernel *kernel = kernel_of(env, source);
    pass.kernel = kernel;
    assert_ok(env, gpuprim_dispatch(env->gp, &(gpuprim_dispatch_desc){&pass, 1}));
    gpuprim_kernel_destroy(env->gp, kernel);
}

/* A view at the start of a buffer, for a recipe that takes the buffer's name. */
static gpuprim_view whole_buffer(test_env *env, const void *data, size_t items, size_t item_size) {
    return test_view_at(env, data, items, item_size, 0, 0);
}

static uint32_t value_of(test_env *env, gpuprim_count count) {
    return test_read_word(env, (gpuprim_view){.buffer = count.buffer, .offset = count.offset});
}

/* ---- Voxel means ---- */

typedef struct voxel_sums {
    uint32_t count;
    const uint64_t *keys;
    const float *sums; /* four a voxel */
} voxel_sums;

static voxel_sums sum_voxels(test_env *env, const float *points, uint32_t count, float size) {
    const gpuprim_view total = whole_buffer(env, NULL, 1, 4);
    const keyed_sums k = {.keys = test_view(env, NULL, count, 8),
                          .values = test_view(env, NULL, count, 16),
                          .order = test_view(env, NULL, count, 4),
                          .sorted_keys = test_view(env, NULL, count, 8),
                          .sorted_values = test_view(env, NULL, count, 16),
                          .out_keys = test_view(env, NULL, count, 8),
                          .out_sums = test_view(env, NULL, count, 16),
                          .out_offsets = test_view(env, NULL, count + 1, 4),
                          .out_count = total.buffer};
    run_once(env, voxel_keys_comp,
             (gpuprim_pass){.bindings = {{test_view(env, points, count, 12), .item_size = 12},
                                         {.view = k.keys},
                                         {.view = k.values}},
                            .count.max = count,
                            .params = &size,
                            .params_size = sizeof size});
    assert_done(env, sum_by_key(env->gp, &k, (gpuprim_count){.max = count}));
    const uint32_t voxels = test_read_word(env, total);
    return (voxel_sums){voxels, test_read(env, k.out_keys, voxels, 8),
                        test_read(env, k.out_sums, voxels, 16)};
}

static void sums_the_points_of_each_voxel(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 3000,
        STRAYS = 4,
        SIDE = 12
    };
    /* Sixteenths, so that the sums are exact and many points lie on a face. */
    float *points = test_array(env, COUNT + STRAYS, 12);
    float(*expected)[4] = test_array(env, (size_t)SIDE * SIDE * SIDE, sizeof *expected);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t voxel = 0;
        for (int axis = 2; axis >= 0; axis--) {
            const uint32_t step = rng_below(&env->rng, 8 * SIDE);
            points[3 * i + (uint32_t)axis] = (float)step / 16.0f - 0.25f * SIDE;
            voxel = voxel * SIDE + step / 8;
        }
        for (uint32_t axis = 0; axis < 4; axis++) {
            expected[voxel][axis] += axis < 3 ? points[3 * i + axis] : 1.0f;
        }
    }
    const float strays[STRAYS][3] = {{NAN}, {0, -INFINITY}, {0, 0, 524288}, {-1e30f}};
    memcpy(&points[3 * COUNT], strays, sizeof strays);

    const voxel_sums got = sum_voxels(env, points, COUNT + STRAYS, 0.5f);
    uint32_t occupied = 0;
    for (uint32_t voxel = 0; voxel < SIDE * SIDE * SIDE; voxel++) {
        if (expected[voxel][3] > 0) {
            assert_in_range(occupied, 0, got.count - 1);
            for (uint32_t axis = 0; axis < 4; axis++) {
                assert_true(got.sums[4 * occupied + axis] == expected[voxel][axis]);
            }
            occupied++;
        }
    }
    assert_int_equal(got.count, occupied + 1);
    assert_true(got.keys[occupied] == UINT64_MAX && got.sums[4 * occupied + 3] == STRAYS);
}

static void finds_the_voxels_of_the_lidar_scan(void **state) {
    test_env *env = *state;
    mesh scan;
    assert_true(mesh_load(test_data_path(env, "lidar_source.ply"), &scan));
    const voxel_sums got = sum_voxels(env, scan.positions, scan.vertex_count, 0.25f);
    mesh_free(&scan);
    assert_int_equal(got.count, 6167);
    float points = 0;
    for (uint32_t voxel = 0; voxel < got.count; voxel++) {
        points += got.sums[4 * voxel + 3];
    }
    assert_int_equal((uint32_t)points, 69792);
}

/* ---- The others ---- */

static void lists_each_tiles_splats_by_depth(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 600,
        COLUMNS = 40,
        ROWS = 23,
        DEPTHS = 20,
        CAPACITY = 9 * COUNT
    };
    struct {
        uint32_t tile_count, first_tile, columns;
        float depth;
    } splats[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        const uint32_t columns = rng_below(&env->rng, 4);
        const uint32_t rows = 1 + rng_below(&env->rng, 3);
        splats[i].tile_count = columns * rows;
        splats[i].first_tile = rng_below(&env->rng, ROWS - rows + 1) * COLUMNS;
        splats[i].first_tile += rng_below(&env->rng, COLUMNS - columns + 1);
        splats[i].columns = columns;
        splats[i].depth = 0.3f * (float)(1 + rng_below(&env->rng, DEPTHS));
    }
    uint32_t *list = test_array(env, CAPACITY, 4);
    uint32_t ranges[COLUMNS * ROWS + 1] = {0};
    uint32_t entries = 0;
    for (uint32_t tile = 0; tile < COLUMNS * ROWS; tile++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            const uint32_t column = tile % COLUMNS - splats[i].first_tile % COLUMNS;
            const uint32_t row = tile / COLUMNS - splats[i].first_tile / COLUMNS;
            if (column < splats[i].columns && row < splats[i].tile_count / splats[i].columns) {
                uint32_t at = entries++;
                for (; at > ranges[tile] && splats[list[at - 1]].depth > splats[i].depth; at--) {
                    list[at] = list[at - 1];
                }
                list[at] = i;
            }
        }
        ranges[tile + 1] = entries;
    }

    gpuprim_kernel *kernel = kernel_of(env, tile_keys_comp);
    const tile_lists t = {.tile_keys = kernel,
                          .columns = COLUMNS,
                          .rows = ROWS,
                          .entries = test_gpu_count(env, 0, CAPACITY),
                          .order = test_view(env, NULL, COUNT, 4),
                          .footprints = test_view(env, NULL, COUNT, 16),
                          .tiles = test_view(env, NULL, CAPACITY, 4),
                          .out_list = test_view(env, NULL, CAPACITY, 4),
                          .out_ranges = test_view(env, NULL, COLUMNS * ROWS + 1, 4)};
    assert_done(env, list_splats(env->gp, &t, whole_buffer(env, splats, COUNT, 16).buffer,
                                 (gpuprim_count){.max = COUNT}));
    gpuprim_kernel_destroy(env->gp, kernel);
    assert_int_equal(value_of(env, t.entries), entries);
    assert_view_equal(env, t.out_ranges, ranges, COLUMNS * ROWS + 1, 4);
    assert_view_equal(env, t.out_list, list, entries, 4);
}

static void draws_in_proportion_to_the_weights(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 1000,
        MAX_DRAWS = 3 * COUNT + 2
    };
    /* Evenly spaced draws, one for each unit of weight, and the two extremes. */
    float weights[COUNT] = {0};
    uint32_t expected[MAX_DRAWS];
    float draws[MAX_DRAWS];
    uint32_t total = 0;
    for (uint32_t i = 2; i < COUNT - 2; i++) {
        for (uint32_t weight = rng_below(&env->rng, 4); weight > 0; weight--) {
            weights[i] += 0.125f;
            expected[total++] = i;
        }
    }
    for (uint32_t i = 0; i < total; i++) {
        draws[i] = ((float)i + 0.5f) / (float)total;
    }
    draws[total] = 0.0f;
    expected[total] = expected[0];
    draws[total + 1] = nextafterf(1.0f, 0.0f);
    expected[total + 1] = expected[total - 1];

    gpuprim_kernel *kernel = kernel_of(env, scale_draws_comp);
    const gpuprim_count count = {.max = total + 2};
    const gpuprim_view drawn = test_view(env, NULL, count.max, 4);
    for (int round = 0; round < 2; round++) {
        assert_done(env, sample_by_weight(env->gp, kernel, test_view(env, weights, COUNT, 4), COUNT,
                                          test_view(env, NULL, COUNT, 4),
                                          test_view(env, draws, count.max, 4), count, drawn));
        assert_view_equal(env, drawn, expected, count.max, 4);
        memset(weights, 0, sizeof weights);
        for (uint32_t i = 0; i < count.max; i++) {
            expected[i] = COUNT;
        }
    }
    gpuprim_kernel_destroy(env->gp, kernel);
}

static int compare_words(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void meters_a_picture_in_tiles(void **state) {
    test_env *env = *state;
    enum {
        WIDTH = 75,
        HEIGHT = 41,
        PIXELS = WIDTH * HEIGHT
    };
    /* Greys in the middle of a bin, with black and infinite ones among them. */
    float(*pixels)[3] = test_array(env, PIXELS, sizeof *pixels);
    uint32_t *bins = test_array(env, PIXELS, 4);
    for (uint32_t i = 0; i < PIXELS; i++) {
        bins[i] = i % 7 == 0 ? 0 : i % 50 == 1 ? 255 : 1 + rng_below(&env->rng, 254);
        const float grey = exp2f(((float)bins[i] + 0.5f) / 8.0f - 16.0f);
        pixels[i][0] = pixels[i][1] = pixels[i][2] = bins[i] == 0     ? 0.0f
                                                     : bins[i] == 255 ? INFINITY
                                                                      : grey;
    }
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGB32F, WIDTH, HEIGHT);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGB, GL_FLOAT, pixels);
    const gpuprim_view stops = test_view(env, NULL, PIXELS, 4);
    run_once(env, stops_comp, (gpuprim_pass){.bindings[0].view = stops, .extent = {WIDTH, HEIGHT}});
    glDeleteTextures(1, &texture);
    const float *written = test_read(env, stops, PIXELS, 4);
    for (uint32_t i = 0; i < PIXELS; i++) {
        assert_true(floorf(8.0f * (written[i] + 16.0f)) == (float)bins[i]);
    }

    const uint32_t ranks[2] = {PIXELS / 2, PIXELS * 95 / 100};
    const gpuprim_view found = test_view(env, NULL, 2, 4);
    assert_done(env, meter(env->gp, stops, PIXELS, test_view(env, ranks, 2, 4),
                           test_view(env, NULL, 257, 4), found));
    qsort(bins, PIXELS, sizeof *bins, compare_words);
    assert_view_equal(env, found, (uint32_t[]){bins[ranks[0]], bins[ranks[1]]}, 2, 4);
}

static void finds_each_touching_pair_once(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 400,
        CAPACITY = 20 * COUNT
    };
    float boxes[COUNT][6];
    uint32_t *expected = test_array(env, CAPACITY, 4);
    uint32_t pair_count = 0;
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        boxes[i / 3][i % 3] = (float)rng_below(&env->rng, 32);
        boxes[i / 3][i % 3 + 3] = boxes[i / 3][i % 3] + (float)rng_below(&env->rng, 8);
    }
    for (uint32_t i = 0; i < COUNT; i++) {
        for (uint32_t j = i + 1; j < COUNT; j++) {
            bool touch = true;
            for (int axis = 0; axis < 3; axis++) {
                touch &=
                    boxes[i][axis] <= boxes[j][axis + 3] && boxes[j][axis] <= boxes[i][axis + 3];
            }
            if (touch) {
                expected[pair_count++] = i << 16 | j;
            }
        }
    }

    broad_phase b = {.pairs = test_gpu_count(env, 0, CAPACITY),
                     .offsets = test_view(env, NULL, COUNT + 1, 4),
                     .slots = test_view(env, NULL, CAPACITY, 4),
                     .out_first = test_view(env, NULL, CAPACITY, 4),
                     .out_second = test_view(env, NULL, CAPACITY, 4)};
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &b.bvh));
    assert_done(env, find_pairs(env->gp, &b, test_view(env, boxes, COUNT, sizeof *boxes),
                                (gpuprim_count){.max = COUNT}));
    gpuprim_bvh_destroy(env->gp, b.bvh);
    assert_true(pair_count > COUNT);
    assert_int_equal(value_of(env, b.pairs), pair_count);
    const uint32_t *first = test_read(env, b.out_first, pair_count, 4);
    uint32_t *pairs = test_read(env, b.out_second, pair_count, 4);
    for (uint32_t i = 0; i < pair_count; i++) {
        pairs[i] |= first[i] << 16;
    }
    qsort(pairs, pair_count, sizeof *pairs, compare_words);
    assert_memory_equal(pairs, expected, pair_count * sizeof *pairs);
}

static void lists_neighbours_across_the_walls(void **state) {
    test_env *env = *state;
    enum {
        COUNT = 500,
        CAPACITY = 40 * COUNT
    };
    /* Eighths, in five images of the box, so that every distance is exact. */
    const float side = 8.0f;
    const float reach = 1.5f;
    float positions[COUNT][3];
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        positions[i / 3][i % 3] = (float)rng_below(&env->rng, 5 * 64) / 8.0f - 2.0f * side;
    }
    gpuprim_grid *grid = NULL;
    assert_ok(env, gpuprim_grid_create(env->gp, &(gpuprim_grid_desc){0}, &grid));
    const gpuprim_view out_offsets = test_view(env, NULL, COUNT + 1, 4);
    const gpuprim_view out_neighbours = test_view(env, NULL, CAPACITY, 4);
    assert_done(env, list_neighbours(env->gp, grid, test_view(env, positions, COUNT, 12),
                                     (gpuprim_count){.max = COUNT}, side, reach, CAPACITY,
                                     out_offsets, out_neighbours));
    gpuprim_grid_destroy(env->gp, grid);

    const uint32_t *offsets = test_read(env, out_offsets, COUNT + 1, 4);
    uint32_t *neighbours = test_read(env, out_neighbours, CAPACITY, 4);
    for (uint32_t i = 0; i < COUNT; i++) {
        qsort(neighbours + offsets[i], offsets[i + 1] - offsets[i], 4, compare_words);
        uint32_t at = offsets[i];
        for (uint32_t j = 0; j < COUNT; j++) {
            float distance2 = 0;
            for (int axis = 0; axis < 3; axis++) {
                float d = positions[j][axis] - positions[i][axis];
                d -= side * roundf(d / side);
                distance2 += d * d;
            }
            if (j != i && distance2 <= reach * reach) {
                assert_int_equal(neighbours[at++], j);
            }
        }
        assert_int_equal(at, offsets[i + 1]);
    }
    assert_true(offsets[COUNT] > COUNT);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_the_points_of_each_voxel),
        cmocka_unit_test(finds_the_voxels_of_the_lidar_scan),
        cmocka_unit_test(lists_each_tiles_splats_by_depth),
        cmocka_unit_test(draws_in_proportion_to_the_weights),
        cmocka_unit_test(meters_a_picture_in_tiles),
        cmocka_unit_test(finds_each_touching_pair_once),
        cmocka_unit_test(lists_neighbours_across_the_walls),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
