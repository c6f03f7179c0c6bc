#include "stirrer.h"

#include "check.h"
#include "shaders.h"

#include <cglm/cglm.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the unit of STIRRER_TURN_RATE. The obstacle is at most 0.82 dish radii from the axis, so no
 * point is faster than 0.82 * (STIRRER_TURN_RATE + TWIST * TWIST_RATE) + SWAY * SWAY_RATE. That
 * must stay below SURFACE_SPEED in dodge.comp. */
#define TWIST_RATE 0.04
#define SWAY_RATE 0.085

/* The greatest twist (in radians) and sway (in dish radii), which the obstacle's top reaches. */
#define TWIST 0.7
#define SWAY 0.3

/* Must match the block in bend.comp. */
typedef struct pose {
    float turn, twist, sway, height;
} pose;

static void bend_and_fit(stirrer *s, uint32_t time, bool refit) {
    const double r = s->dish_radius;
    const pose p = {.turn = (float)fmod(STIRRER_TURN_RATE * time / r, 2.0 * GLM_PI),
                    .twist = (float)(TWIST * sin(TWIST_RATE * time / r)),
                    .sway = (float)(SWAY * r * sin(SWAY_RATE * time / r)),
                    .height = OBSTACLE_SIZE * s->dish_radius};
    demo_dispatch(s->gp, &(gpuprim_pass){.kernel = s->bend,
                                         .bindings = {{.view.buffer = s->at_rest},
                                                      {.view.buffer = s->vertices}},
                                         .params = &p,
                                         .params_size = sizeof p,
                                         .count.max = s->vertex_count});
    const gpuprim_bvh_build_desc build = {
        .bvh = s->bvh,
        .vertices = {s->vertices, .stride = sizeof(stirrer_vertex)},
        .vertex_count = s->vertex_count,
        .indices.buffer = s->triangles,
        .index_size = sizeof(uint32_t),
        .count.max = s->triangle_count,
        .refit = refit};
    gpuprim_bvh_info info;
    demo_check(s->gp, gpuprim_bvh_build(s->gp, &build));
    demo_check(s->gp, gpuprim_bvh_get_info(s->gp, s->bvh, &info));
    s->bvh_buffer = info.buffer;
}

stirrer stirrer_create(gpuprim_context *gp, const scene *world) {
    const demo_mesh *m = &world->obstacle;
    stirrer_vertex *vertices = demo_array(m->vertex_count, sizeof *vertices);
    for (uint32_t i = 0; i < m->vertex_count; i++) {
        memcpy(vertices[i].position, m->positions[i], sizeof *m->positions);
        memcpy(vertices[i].normal, m->normals[i], sizeof *m->normals);
    }
    const size_t size = m->vertex_count * sizeof *vertices;
    stirrer s = {.gp = gp,
                 .dish_radius = world->dish_radius,
                 .vertex_count = m->vertex_count,
                 .triangle_count = m->triangle_count,
                 .at_rest = demo_buffer(gp, "stirrer at rest", size, vertices),
                 .vertices = demo_buffer(gp, "stirrer", size, vertices),
                 .triangles = demo_buffer(gp, "triangles", m->triangle_count * sizeof *m->triangles,
                                          m->triangles),
                 .bend = demo_kernel(gp, &(demo_kernel_desc){"bend.comp", .name = "sand.bend"})};
    free(vertices);
    demo_check(gp, gpuprim_bvh_create(gp, &(gpuprim_bvh_desc){.name = "stirrer"}, &s.bvh));
    bend_and_fit(&s, 0, false);
    return s;
}

void stirrer_destroy(stirrer *s) {
    if (s->gp) {
        demo_destroy_buffers(s->gp, (uint32_t[]){s->at_rest, s->vertices, s->triangles}, 3);
        gpuprim_bvh_destroy(s->gp, s->bvh);
        gpuprim_kernel_destroy(s->gp, s->bend);
    }
}

/* A refit is enough: neighbouring triangles stay neighbours, so the first tree stays efficient. */
void stirrer_move(stirrer *s, uint32_t time) {
    bend_and_fit(s, time, true);
}
