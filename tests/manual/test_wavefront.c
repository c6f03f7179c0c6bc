/* Runs the alpha-tested wavefront trace of docs/recipes.md, as it stands on that page. */
#include "harness.h"
#include "manual/recipes.h"

#include <glad/gl.h>
#include <math.h>

enum {
    LAYERS = 6, /* unit squares at z = 0 to 5; those at odd heights are mirrored in z */
    SIDE = 8,   /* of the atlas: a square's mesh takes its lower or its upper half */
    PATHS = 12000
};

typedef struct path {
    float origin[3];
    uint32_t mask;
    float direction[3], t_max;
} path;

typedef struct path_hit {
    float uv[2], t;
    uint32_t instance, triangle, front;
} path_hit;

static const float square[6][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0},
                                   {0, 0, 0}, {1, 1, 0}, {0, 1, 0}};

static uint32_t half_of(uint32_t layer) {
    return layer / 2 % 2;
}

static gpuprim_bvh *build(test_env *env, gpuprim_bvh_build_desc desc) {
    assert_ok(env, gpuprim_bvh_create(env->gp, &(gpuprim_bvh_desc){0}, &desc.bvh));
    assert_ok(env, gpuprim_bvh_build(env->gp, &desc));
    return desc.bvh;
}

/* Layer i has the mask 1 << i. */
static gpuprim_bvh *build_layers(test_env *env, const gpuprim_bvh *of, wavefront *w) {
    float transforms[LAYERS][3][4] = {0}, uvs[2][6][2];
    uint32_t masks[LAYERS], firsts[LAYERS];
    for (uint32_t i = 0; i < LAYERS; i++) {
        transforms[i][0][0] = transforms[i][1][1] = 1;
        transforms[i][2][2] = i % 2 ? -1 : 1;
        transforms[i][2][3] = (float)i;
        masks[i] = 1u << i;
        firsts[i] = 2 * half_of(i);
    }
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t corner = 0; corner < 6; corner++) {
            uvs[half][corner][0] = square[corner][0];
            uvs[half][corner][1] = (square[corner][1] + (float)half) / 2;
        }
    }
    w->first_triangles = test_view(env, firsts, LAYERS, 4);
    w->corner_uvs = test_view(env, uvs, 4, 24);
    return build(env, (gpuprim_bvh_build_desc){.meshes = &of,
                                               .mesh_count = 1,
                                               .transforms = test_view(env, transforms, LAYERS, 48),
                                               .masks = test_view(env, masks, LAYERS, 4),
                                               .count.max = LAYERS});
}

static GLuint bind_atlas(test_env *env, uint8_t texels[SIDE][SIDE][4]) {
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        texels[i / SIDE][i % SIDE][3] = rng_below(&env->rng, 2) ? 255 : 0;
    }
    return test_bind_texture(SIDE, SIDE, false, texels);
}

/* Returns whether the path, which goes straight up from z = -1, should hit. */
static bool check_hit(const path *p, const path_hit *hit, uint8_t texels[SIDE][SIDE][4]) {
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        const float u = p->origin[0], v = (p->origin[1] + (float)half_of(layer)) / 2;
        if ((p->mask == 0 || p->mask >> layer & 1) && texels[(int)(v * SIDE)][(int)(u * SIDE)][3]) {
            assert_int_equal(hit->instance, layer);
            assert_int_equal(hit->triangle, p->origin[1] > p->origin[0]);
            assert_int_equal(hit->front, layer % 2);
            assert_true(fabsf(hit->t - (float)(layer + 1)) < 1e-5f);
            assert_true(fabsf(hit->uv[0] - u) + fabsf(hit->uv[1] - v) < 1e-5f);
            return true;
        }
    }
    assert_int_equal(hit->triangle, GPUPRIM_NONE);
    return false;
}

static void paths_pass_through_the_holes_of_a_texture(void **state) {
    test_env *env = *state;
    path *paths = test_array(env, PATHS, sizeof *paths);
    uint32_t *queue = test_array(env, PATHS, sizeof *queue);
    uint32_t alive = 0;
    for (uint32_t i = 0; i < PATHS; i++) {
        /* These starts are clear of the texels' borders, and of the square's diagonal. */
        const float x = ((float)rng_below(&env->rng, 16) + 0.5f) / 16;
        const float y = ((float)rng_below(&env->rng, 16) + 0.25f) / 16;
        paths[i] = (path){{x, y, -1}, rng_below(&env->rng, 1u << LAYERS), {0, 0, 1}, INFINITY};
        queue[alive] = i;
        alive += i % 4 != 0;
    }
    wavefront w = {.queue = test_view(env, queue, PATHS, 4),
                   .paths = test_view(env, paths, PATHS, sizeof *paths),
                   .hits = test_view(env, NULL, PATHS, sizeof(path_hit)),
                   .alive = test_gpu_count(env, alive, PATHS)};
    gpuprim_bvh *of = build(env, (gpuprim_bvh_build_desc){.vertices = test_view(env, square, 6, 12),
                                                          .vertex_count = 6,
                                                          .count.max = 2});
    gpuprim_bvh *level = build_layers(env, of, &w);
    uint8_t texels[SIDE][SIDE][4] = {0};
    const GLuint atlas = bind_atlas(env, texels);
    gpuprim_kernel *kernel = NULL;
    assert_true(create_extend(env->gp, extend_comp, &kernel));
    assert_true(extend_paths(env->gp, kernel, level, &w));

    const path_hit *hits = test_read(env, w.hits, PATHS, sizeof *hits);
    uint32_t found = 0;
    for (uint32_t i = 0; i < PATHS; i++) {
        if (i % 4 == 0) {
            assert_int_equal(hits[i].triangle, TEST_GUARD);
        } else {
            found += check_hit(&paths[i], &hits[i], texels);
        }
    }
    assert_in_range(found, alive / 4, alive - alive / 20);
    glDeleteTextures(1, &atlas);
    gpuprim_kernel_destroy(env->gp, kernel);
    gpuprim_bvh_destroy(env->gp, level);
    gpuprim_bvh_destroy(env->gp, of);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(paths_pass_through_the_holes_of_a_texture)};
    return test_main(argc, argv, tests, sizeof tests / sizeof *tests);
}
