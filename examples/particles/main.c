/* Sand pours over an obstacle and piles up in a dish. */
#include "demo.h"
#include "picture.h"
#include "sand.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SOFTWARE_COUNT = 6000,
    HARDWARE_COUNT = 200000,
    MAX_COUNT = 16000000,
    TIMED_STEPS = 200,
    FRAMES_PER_NOTE = 20
};

static sand_counters read_counters(const sand *s) {
    sand_counters counters;
    demo_download(s->gp, s->counters, sizeof counters, &counters);
    return counters;
}

static void print_census(const sand *s) {
    const sand_counters counters = read_counters(s);
    grain *grains = demo_array(s->capacity, sizeof *grains);
    demo_download(s->gp, s->grains[0], s->capacity * sizeof *grains, grains);
    uint32_t touching = 0;
    uint64_t contacts = 0;
    for (uint32_t i = 0; i < counters.alive; i++) {
        touching += grains[i].contact_count > 0;
        contacts += grains[i].contact_count;
    }
    free(grains);
    printf("after %u steps: %u emitted, %u retired, %u alive; %u touch, with %.1f contacts each\n",
           s->time, counters.emitted, counters.retired, counters.alive, touching,
           touching ? (double)contacts / touching : 0.0);
}

/* Fills the dish with nothing drawn, then times whole steps on the GPU's clock. */
static void benchmark(sand *s, uint32_t steps_per_frame, bool time_passes) {
    demo_check(s->gp, gpuprim_set_timing(s->gp, false));
    while (s->time < sand_steps_to_fill(s)) {
        sand_advance(s, steps_per_frame, true);
    }
    GLuint queries[2];
    GLuint64 nanoseconds[2];
    glGenQueries(2, queries);
    glQueryCounter(queries[0], GL_TIMESTAMP);
    for (int i = 0; i < TIMED_STEPS; i++) {
        sand_step(s);
    }
    glQueryCounter(queries[1], GL_TIMESTAMP);
    for (int i = 0; i < 2; i++) {
        glGetQueryObjectui64v(queries[i], GL_QUERY_RESULT, &nanoseconds[i]);
    }
    glDeleteQueries(2, queries);
    printf("a step takes %.3f ms, binning included (mean of %d)\n",
           1e-6 * (double)(nanoseconds[1] - nanoseconds[0]) / TIMED_STEPS, TIMED_STEPS);
    (void)fflush(stdout);
    demo_check(s->gp, gpuprim_set_timing(s->gp, time_passes));
}

int main(int argc, char **argv) {
    uint32_t count = 0;
    uint32_t steps = 0;
    const char *mesh_path = NULL;
    bool stirred = false;
    bool wants_benchmark = false;
    const option_desc options[] = {
        {"--count", "the most grains alive; default 200000, or 6000 with no GPU", .number = &count,
         .min = SAND_MIN_CAPACITY, .max = MAX_COUNT},
        {"--mesh", "the obstacle, with y up; by default a knot", .text = &mesh_path},
        {"--stir", "the obstacle turns and bends", .flag = &stirred},
        {"--steps", "of simulation in a frame; the default grows with the count", .number = &steps,
         .min = 1, .max = SAND_MAX_STEPS},
        {"--benchmark", "fill the dish first, and time a step", .flag = &wants_benchmark},
        {0}};
    demo d;
    demo_parse(&d,
               &(demo_desc){.name = "particles",
                            .summary = "Pours sand over an obstacle, into a dish.",
                            .options = options},
               argc, argv);
    const demo_mesh obstacle = mesh_path ? demo_mesh_load(mesh_path) : (demo_mesh){0};
    d.headless |= wants_benchmark;
    demo_open(&d);
    if (wants_benchmark && !glQueryCounter) {
        demo_fail("--benchmark needs timestamps, and this driver has no EXT_disjoint_timer_query");
    }

    count = count ? count : d.software ? SOFTWARE_COUNT : HARDWARE_COUNT;
    scene world = scene_create(count, mesh_path ? &obstacle : NULL);
    sand s = sand_create(d.gp, &world, count, stirred);
    picture p = picture_create(&world, &s);
    scene_free(&world);

    const float r = s.dish_radius;
    steps = steps ? steps : sand_default_steps(&s);
    d.headless_frames = wants_benchmark ? 2 : sand_steps_to_fill(&s) / steps * 3 / 4;
    d.camera = (demo_camera){
        .target = {0, 0.5f * r, 0}, .distance = 3.6f * r, .yaw = 0.3f, .pitch = 0.3f, .fov = 0.62f};

    while (demo_next_frame(&d)) {
        if (!d.paused) {
            sand_advance(&s, steps, true);
        }
        picture_draw(&p, &s, &d);
        if (d.headless && d.software && d.frame % FRAMES_PER_NOTE == 0) {
            printf("frame %u of %u\n", d.frame + 1, d.frames ? d.frames : d.headless_frames);
            (void)fflush(stdout);
        }
        /* The benchmark runs after the first frame has compiled everything, because a GPU lowers
         * its clock while it waits for a compiler. */
        if (wants_benchmark && d.frame == 0) {
            benchmark(&s, steps, !d.no_timing);
        }
    }

    print_census(&s);
    picture_destroy(&p);
    sand_destroy(&s);
    return demo_close(&d);
}
