#include "sand.h"

#include "check.h"
#include "shaders.h"

#include <cglm/cglm.h>

#include <math.h>

enum {
    MAX_CONTACTS = 10, /* the most contacts that a grain remembers between steps */
    CONTACT_SIZE = 8,
    NOZZLE_PERIOD = 14 /* steps between two grains from one nozzle */
};

/* In dish radii. */
#define SPOUT_RADIUS 0.22f
#define SPOUT_ORBIT 0.2f

/* Nozzle i lies this many times sqrt(i) from the spout's centre. */
#define NOZZLE_SPACING 0.72f

/* Must match the block in params.glsl. */
typedef struct params {
    float dish_lip[2], dish_radius, dish_half_thickness;
    float container_radius, container_bottom, container_top, gravity;
    float spout[3], nozzle_spacing;
    uint32_t time, steps, nozzle_period, lifetime;
    uint32_t capacity, max_contacts;
} params;

static uint32_t max_newborn(const sand *s, uint32_t steps) {
    return s->nozzle_count * (steps / NOZZLE_PERIOD + 1);
}

static params params_of(const sand *s) {
    const float r = s->dish_radius;
    const float orbit_angle = (float)fmod(0.11 * s->time / r, 2.0 * GLM_PI);
    return (params){.dish_lip = {DISH_LIP_RADIUS * r, DISH_LIP_HEIGHT * r},
                    .dish_radius = r,
                    .dish_half_thickness = DISH_HALF_THICKNESS * r,
                    .container_radius = SAND_CONTAINER_RADIUS * r,
                    .container_bottom = SAND_CONTAINER_BOTTOM * r,
                    .container_top = SAND_CONTAINER_TOP * r,
                    /* Gravity shrinks as the dish grows. That keeps the speed of a fall, and the
                     * overlaps under a pile, the same at every scale. */
                    .gravity = 0.01f / r,
                    .spout = {SPOUT_ORBIT * r * cosf(orbit_angle), SAND_SPOUT_HEIGHT * r,
                              SPOUT_ORBIT * r * sinf(orbit_angle)},
                    .nozzle_spacing = NOZZLE_SPACING,
                    .time = s->time,
                    .nozzle_period = NOZZLE_PERIOD,
                    .lifetime = UINT32_MAX,
                    .capacity = s->capacity,
                    .max_contacts = MAX_CONTACTS};
}

static void create_kernels(sand *s) {
    static const gpuprim_glsl_desc modules[] = {
        {.module = GPUPRIM_MODULE_GRID, .prefix = "grid", .binding = 4},
        {.module = GPUPRIM_MODULE_RAY_TREE, .prefix = "obstacle", .binding = 5}};
    static const gpuprim_glsl_desc bvh = {
        .module = GPUPRIM_MODULE_BVH, .prefix = "obstacle", .binding = 5};
    static const demo_kernel_desc if_stirred[SAND_KERNELS] = {
        [SAND_FORCES] = {"forces.comp", "sand.forces", "#define STIRRED\n", modules, 1},
        [SAND_MOVE] = {"dodge.comp", "sand.dodge", .modules = &bvh, .module_count = 1}};
    static const demo_kernel_desc kernels[SAND_KERNELS] = {
        [SAND_FORCES] = {"forces.comp", "sand.forces", .modules = modules, .module_count = 2},
        [SAND_MOVE] = {"move.comp", "sand.move", .modules = &modules[1], .module_count = 1},
        [SAND_RETIRE] = {"retire.comp", .name = "sand.retire"},
        [SAND_NOZZLES] = {"nozzles.comp", .name = "sand.nozzles"},
        [SAND_EMIT] = {"emit.comp", .name = "sand.emit"},
        [SAND_TALLY] = {"tally.comp", .name = "sand.tally"}};
    for (int i = 0; i < SAND_KERNELS; i++) {
        const bool differs = !s->obstacle && if_stirred[i].file;
        s->kernels[i] = demo_kernel(s->gp, differs ? &if_stirred[i] : &kernels[i]);
    }
}

sand sand_create(gpuprim_context *gp, const scene *world, uint32_t capacity, bool stirred) {
    const float spout_size = SPOUT_RADIUS * world->dish_radius / NOZZLE_SPACING;
    sand s = {.gp = gp,
              .capacity = capacity,
              .nozzle_count = (uint32_t)ceilf(spout_size * spout_size),
              .dish_radius = world->dish_radius};
    const size_t word = sizeof(uint32_t);
    for (int i = 0; i < 2; i++) {
        s.grains[i] = demo_buffer(gp, "grains", capacity * sizeof(grain), NULL);
        s.contacts[i] =
            demo_buffer(gp, "contacts", (size_t)capacity * MAX_CONTACTS * CONTACT_SIZE, NULL);
    }
    const sand_counters counters = {.rest_of_draw_command = {1}}; /* one instance */
    s.counters = demo_buffer(gp, "counters", sizeof counters, &counters);
    s.flags = demo_buffer(gp, "flags", capacity * word, NULL);
    s.nozzle_counts = demo_buffer(gp, "nozzle counts", s.nozzle_count * word, NULL);
    s.newborn_nozzles = demo_buffer(gp, "nozzles", max_newborn(&s, SAND_MAX_STEPS) * word, NULL);
    s.newborn_ranks = demo_buffer(gp, "ranks", max_newborn(&s, SAND_MAX_STEPS) * word, NULL);

    demo_check(gp, gpuprim_grid_create(gp, &(gpuprim_grid_desc){.name = "grains"}, &s.grid));
    const gpuprim_ray_tree_desc obstacle = {.vertices = world->obstacle.positions,
                                            .vertex_count = world->obstacle.vertex_count,
                                            .indices = world->obstacle.triangles,
                                            .index_size = sizeof(uint32_t),
                                            .triangle_count = world->obstacle.triangle_count,
                                            .name = "obstacle"};
    if (stirred) {
        s.stirrer = stirrer_create(gp, world);
    } else {
        demo_check(gp, gpuprim_ray_tree_create(gp, &obstacle, &s.obstacle));
    }
    create_kernels(&s);
    return s;
}

void sand_destroy(sand *s) {
    const uint32_t buffers[] = {s->grains[0],     s->grains[1],       s->contacts[0],
                                s->contacts[1],   s->counters,        s->flags,
                                s->nozzle_counts, s->newborn_nozzles, s->newborn_ranks};
    demo_destroy_buffers(s->gp, buffers, sizeof buffers / sizeof *buffers);
    for (int i = 0; i < SAND_KERNELS; i++) {
        gpuprim_kernel_destroy(s->gp, s->kernels[i]);
    }
    gpuprim_grid_destroy(s->gp, s->grid);
    gpuprim_ray_tree_destroy(s->gp, s->obstacle);
    stirrer_destroy(&s->stirrer);
}

gpuprim_count sand_alive(const sand *s) {
    return (gpuprim_count){s->capacity, s->counters, offsetof(sand_counters, alive)};
}

uint32_t sand_default_steps(const sand *s) {
    return (uint32_t)fmaxf(0.25f * s->dish_radius, 16.0f);
}

uint32_t sand_steps_to_fill(const sand *s) {
    return s->capacity / s->nozzle_count * NOZZLE_PERIOD;
}

static void swap(uint32_t pair[2]) {
    const uint32_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* Leaves the grains in grains[1], in the grid's order: neighbours in space are then neighbours in
 * memory, and a grid slot is an index into grains[1]. Returns the grid's buffer. */
static uint32_t bin_and_reorder(const sand *s) {
    gpuprim_context *gp = s->gp;
    const float r = s->dish_radius;
    /* The bounds hold the dish and the stream. Grains that stray from them are still found.
     * Cells a little wider than a grain halve the table, and cost the search nothing. */
    const gpuprim_grid_build_desc build = {
        .grid = s->grid,
        .points = {s->grains[0], .stride = sizeof(grain)},
        .count = sand_alive(s),
        .bounds_min = {-1.1f * r, 0.0f, -1.1f * r},
        .bounds_max = {1.1f * r, SAND_SPOUT_HEIGHT * r, 1.1f * r},
        .cell_size = 1.25f};
    demo_check(gp, gpuprim_grid_build(gp, &build));

    gpuprim_grid_info grid;
    demo_check(gp, gpuprim_grid_get_info(gp, s->grid, &grid));
    const gpuprim_gather_desc reorder = {.records.buffer = s->grains[0],
                                         .record_size = sizeof(grain),
                                         .record_count.max = s->capacity,
                                         .indices = grid.sorted_indices,
                                         .count = sand_alive(s),
                                         .out_records.buffer = s->grains[1]};
    demo_check(gp, gpuprim_gather(gp, &reorder));
    return grid.buffer;
}

static uint32_t obstacle_buffer(const sand *s) {
    if (!s->obstacle) {
        return s->stirrer.bvh_buffer;
    }
    gpuprim_ray_tree_info info;
    demo_check(s->gp, gpuprim_ray_tree_get_info(s->gp, s->obstacle, &info));
    return info.buffer;
}

void sand_step(sand *s) {
    const uint32_t grid_buffer = bin_and_reorder(s);
    const params p = params_of(s);
    const gpuprim_pass forces = {.kernel = s->kernels[SAND_FORCES],
                                 .bindings = {{.view.buffer = s->grains[1]},
                                              {.view.buffer = s->grains[0]},
                                              {.view.buffer = s->contacts[0]},
                                              {.view.buffer = s->contacts[1]},
                                              {.view.buffer = grid_buffer},
                                              {.view.buffer = obstacle_buffer(s)},
                                              {.view.buffer = s->stirrer.vertices},
                                              {.view.buffer = s->stirrer.triangles}},
                                 .params = &p,
                                 .params_size = sizeof p,
                                 .count = sand_alive(s)};
    gpuprim_pass passes[] = {forces, forces};
    passes[1].kernel = s->kernels[SAND_MOVE];
    if (s->obstacle) {
        demo_check(s->gp, gpuprim_dispatch(s->gp, &(gpuprim_dispatch_desc){passes, 2}));
    } else {
        demo_dispatch(s->gp, &passes[0]);
        stirrer_move(&s->stirrer, s->time + 1);
        demo_dispatch(s->gp, &passes[1]);
    }
    swap(s->contacts);
    s->time++;
}

/* The kernels that run once a frame find the grains at binding 0 and the counters at 1. */
static void run(const sand *s, sand_kernel kernel, const params *p, gpuprim_count count,
                uint32_t binding2, uint32_t binding3) {
    demo_dispatch(s->gp, &(gpuprim_pass){.kernel = s->kernels[kernel],
                                         .bindings = {{.view.buffer = s->grains[0]},
                                                      {.view.buffer = s->counters},
                                                      {.view.buffer = binding2},
                                                      {.view.buffer = binding3}},
                                         .params = p,
                                         .params_size = sizeof *p,
                                         .count = count});
}

static void retire(sand *s, const params *p) {
    run(s, SAND_RETIRE, p, sand_alive(s), s->flags, 0);
    const gpuprim_compact_desc keep = {
        .flags.buffer = s->flags,
        .records.buffer = s->grains[0],
        .record_size = sizeof(grain),
        .count = sand_alive(s),
        .out_records.buffer = s->grains[1],
        .out_count = {s->counters, offsetof(sand_counters, alive), 0}};
    demo_check(s->gp, gpuprim_compact(s->gp, &keep));
    swap(s->grains);
}

static void emit(const sand *s, const params *p) {
    const gpuprim_count nozzles = {.max = s->nozzle_count};
    const gpuprim_count newborn = {max_newborn(s, p->steps), s->counters,
                                   offsetof(sand_counters, newborn)};
    run(s, SAND_NOZZLES, p, nozzles, s->nozzle_counts, 0);
    const gpuprim_expand_desc expand = {.counts.buffer = s->nozzle_counts,
                                        .count = nozzles,
                                        .capacity = newborn.max,
                                        .out_sources.buffer = s->newborn_nozzles,
                                        .out_ranks.buffer = s->newborn_ranks,
                                        .out_count = {newborn.buffer, newborn.offset, 0}};
    demo_check(s->gp, gpuprim_expand(s->gp, &expand));
    run(s, SAND_EMIT, p, newborn, s->newborn_nozzles, s->newborn_ranks);
    run(s, SAND_TALLY, p, (gpuprim_count){.max = 1}, 0, 0);
}

static void advance(sand *s, uint32_t steps, bool pouring) {
    for (uint32_t i = 0; i < steps; i++) {
        sand_step(s);
    }
    params p = params_of(s);
    p.steps = steps;
    if (pouring) {
        /* Only the last `lifetime` grains stay, so the newborn always fit. */
        p.lifetime = s->capacity - max_newborn(s, steps);
    }
    retire(s, &p);
    if (pouring) {
        emit(s, &p);
    }
}

void sand_advance(sand *s, uint32_t steps, bool pouring) {
    /* New grains start as far down as they would have fallen during one advance(). A long frame is
     * split up, so that they still start above a stirrer. */
    const uint32_t most = s->obstacle ? steps : sand_default_steps(s);
    for (uint32_t done = 0; done < steps; done += most) {
        advance(s, steps - done < most ? steps - done : most, pouring);
    }
}
