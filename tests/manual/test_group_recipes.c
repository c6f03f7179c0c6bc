/* Runs the light lists and the draw lists of docs/recipes.md, as they stand on that page. */
#include "harness.h"
#include "manual/recipes.h"

#include <glad/gl.h>
#include <math.h>

enum {
    WIDTH = 70,
    HEIGHT = 37,
    COLUMNS = (WIDTH + 15) / 16,
    ROWS = (HEIGHT + 7) / 8,
    SLICES = 6,
    CLUSTERS = COLUMNS * ROWS * SLICES,
    LIGHTS = 300
};

typedef struct vec4 {
    float v[4];
} vec4;

typedef struct range {
    uint32_t first, count;
} range;

/* A floor that recedes up the screen, behind a near pillar. */
static const vec4 *make_positions(test_env *env) {
    vec4 *positions = test_array(env, (size_t)WIDTH * HEIGHT, sizeof *positions);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const int depth = x > 20 && x < 27 ? 1 : 2 + y;
            positions[y * WIDTH + x] = (vec4){{(float)(x - 35), (float)(y - 18), (float)-depth}};
        }
    }
    return positions;
}

/* Sets a flag for each light that reaches the box around the cluster's pixels, and counts them. */
static uint32_t find_lights(const vec4 *positions, const vec4 *lights, int cluster, bool *reaches) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
        const float *p = positions[pixel].v;
        const int own = (ilogbf(p[2]) * ROWS + pixel / WIDTH / 8) * COLUMNS + pixel % WIDTH / 16;
        for (int axis = 0; axis < 3 && own == cluster; axis++) {
            low[axis] = fminf(low[axis], p[axis]);
            high[axis] = fmaxf(high[axis], p[axis]);
        }
    }
    uint32_t count = 0;
    for (int i = 0; i < LIGHTS; i++) {
        const float *light = lights[i].v;
        float distance2 = 0;
        for (int axis = 0; axis < 3; axis++) {
            const float gap = fmaxf(0, fmaxf(low[axis] - light[axis], light[axis] - high[axis]));
            distance2 += gap * gap;
        }
        reaches[i] = distance2 <= light[3] * light[3];
        count += reaches[i];
    }
    return count;
}

/* Returns how many entries the lists need. */
static uint32_t check_light_lists(test_env *env, const gpuprim_kernel *kernel,
                                  const vec4 *positions, const vec4 *lights, uint32_t capacity) {
    const light_clusters c = {.kernel = kernel,
                              .width = WIDTH,
                              .height = HEIGHT,
                              .slices = SLICES,
                              .params = {LIGHTS, capacity, 1},
                              .lights = test_view(env, lights, LIGHTS, sizeof *lights),
                              .out_ranges = test_view(env, NULL, CLUSTERS, sizeof(range)),
                              .out_list = test_view(env, NULL, capacity, 4),
                              .out_needed = test_view(env, NULL, 1, 4)};
    assert_true(list_lights(env->gp, &c));
    const range *ranges = test_read(env, c.out_ranges, CLUSTERS, sizeof *ranges);
    const uint32_t *list = test_read(env, c.out_list, capacity, 4);
    uint32_t needed = 0, listed = 0;
    for (int cluster = 0; cluster < CLUSTERS; cluster++) {
        bool reaches[LIGHTS];
        needed += find_lights(positions, lights, cluster, reaches);
        for (uint32_t i = 0; i < ranges[cluster].count; i++, listed++) {
            assert_in_range(ranges[cluster].first + i, 0, capacity - 1);
            const uint32_t light = list[ranges[cluster].first + i];
            assert_true(light < LIGHTS && reaches[light]);
            reaches[light] = false;
        }
    }
    assert_int_equal(test_read_word(env, c.out_needed), needed);
    assert_int_equal(listed, needed < capacity ? needed : capacity);
    return needed;
}

static void each_cluster_lists_the_lights_that_reach_it(void **state) {
    test_env *env = *state;
    const vec4 *positions = make_positions(env);
    vec4 *lights = test_array(env, LIGHTS, sizeof *lights);
    for (int i = 0; i < LIGHTS; i++) {
        /* Squared distances are whole numbers, and no squared reach is near one. */
        lights[i] =
            (vec4){{(float)rng_below(&env->rng, 80) - 40, (float)rng_below(&env->rng, 40) - 20,
                    -(float)rng_below(&env->rng, 40), (float)rng_below(&env->rng, 9) + 0.5f}};
    }
    const GLuint texture = test_bind_texture(WIDTH, HEIGHT, true, positions);
    gpuprim_kernel *kernel = NULL;
    assert_true(create_group_kernel(env->gp, cluster_lights_comp, &kernel));
    const uint32_t needed = check_light_lists(env, kernel, positions, lights, CLUSTERS * LIGHTS);
    assert_in_range(needed, CLUSTERS, CLUSTERS * LIGHTS / 20);
    check_light_lists(env, kernel, positions, lights, needed / 2);
    gpuprim_kernel_destroy(env->gp, kernel);
    glDeleteTextures(1, &texture);
}

typedef struct object {
    float centre[3], radius;
    uint32_t index_count, first_index, base_vertex, unused;
} object;

typedef struct command {
    uint32_t index_count, instance_count, first_index, base_vertex, base_instance;
} command;

static void each_material_lists_its_visible_objects_in_order(void **state) {
    test_env *env = *state;
    const uint32_t starts[] = {0, 1, 1, 129, 258, 1300, 1300}, materials = 6, count = 1300;
    const float cube[6][4] = {{1, 0, 0, 8},  {-1, 0, 0, 8}, {0, 1, 0, 8},
                              {0, -1, 0, 8}, {0, 0, 1, 8},  {0, 0, -1, 8}};
    object *objects = test_array(env, count, sizeof *objects);
    command *commands = test_array(env, count, sizeof *commands);
    uint32_t draw_counts[6] = {0};
    for (uint32_t material = 0; material < materials; material++) {
        for (uint32_t i = starts[material]; i < starts[material + 1]; i++) {
            object *o = &objects[i];
            *o = (object){{0}, (float)rng_below(&env->rng, 3) + 0.5f, 3 * i + 3, 7 * i, 5 * i, 0};
            bool visible = true;
            for (int axis = 0; axis < 3; axis++) {
                o->centre[axis] = (float)rng_below(&env->rng, 25) - 12;
                visible &= fabsf(o->centre[axis]) - o->radius < 8;
            }
            if (visible) {
                commands[starts[material] + draw_counts[material]++] =
                    (command){o->index_count, 1, o->first_index, o->base_vertex, i};
            }
        }
    }
    assert_in_range(draw_counts[4], 256, 768);
    gpuprim_kernel *kernel = NULL;
    assert_true(create_group_kernel(env->gp, draw_lists_comp, &kernel));
    const gpuprim_view out_commands = test_view_at(env, NULL, count, sizeof *commands, 0, 0);
    const gpuprim_view out_counts = test_view_at(env, NULL, materials, 4, 0, 0);
    const draw_lists d = {kernel,
                          materials,
                          test_view_at(env, objects, count, sizeof *objects, 0, 0).buffer,
                          test_view_at(env, starts, materials + 1, 4, 0, 0).buffer,
                          out_commands.buffer,
                          out_counts.buffer};
    assert_true(list_draws(env->gp, &d, &cube[0][0]));
    assert_view_equal(env, out_commands, commands, count, sizeof *commands);
    assert_view_equal(env, out_counts, draw_counts, materials, 4);
    gpuprim_kernel_destroy(env->gp, kernel);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_cluster_lists_the_lights_that_reach_it),
        cmocka_unit_test(each_material_lists_its_visible_objects_in_order),
    };
    return test_main_once(argc, argv, tests, sizeof tests / sizeof *tests);
}
