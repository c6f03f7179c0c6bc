/* A progressive photon mapper. renderer.c does the work; this file shows its picture. */
#include "demo.h"
#include "motion.h"
#include "renderer.h"
#include "viewpoint.h"

#include <stdio.h>

/* Defaults for a GPU, and for a renderer that is a CPU. */
enum {
    GPU_PHOTONS = 1000000,
    GPU_FRAMES = 256,
    CPU_PHOTONS = 100000,
    CPU_FRAMES = 12,
    MAX_PHOTONS = 16000000
};

/* With --animate. */
enum {
    FRAMES_PER_CYCLE = 600,
    ANIMATED_SAMPLES = 4, /* in a frame */
    MAX_SAMPLES = 4096
};

static void show(const demo *d, const renderer *r, GLuint program, float exposure) {
    glUseProgram(program);
    glUniform1ui(0, d->width);
    glUniform1f(1, exposure);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, r->image);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, r->gain);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

/* A headless run has no window to watch, so it prints a line every few seconds. */
static void print_progress(const demo *d, double *last_time) {
    if (d->headless && demo_seconds() - *last_time >= 2) {
        *last_time = demo_seconds();
        printf("frame %u of %u\n", d->frame + 1, d->frames ? d->frames : d->headless_frames);
        (void)fflush(stdout);
    }
}

static void print_counts(const demo *d, const renderer *r) {
    renderer_counts counts;
    demo_download(d->gp, r->counts, sizeof counts, &counts);
    printf("%u photons stored in the last sample\n", counts.stored);
    if (counts.incomplete) {
        printf("warning: %u queries were cut short, so parts of the picture are too dark; "
               "try fewer --photons or a smaller --k\n",
               counts.incomplete);
    }
}

/* Prints as many digits as a float has, and more for a scene that is far from the origin. */
static void print_point(const char *before, const double p[3], const scene *s) {
    const double distance = hypot(hypot(s->origin[0], s->origin[1]), s->origin[2]);
    const int digits = 7 + (int)log10(fmax(distance / s->unit, 1));
    printf("%s%.*g,%.*g,%.*g", before, digits, p[0], digits, p[1], digits, p[2]);
}

/* Places the camera and the sun, and prints the choices, so that the user can adjust them in the
 * next run. sun[0] is NaN if no direction was given. */
static demo_camera place_outdoors(scene *s, viewpoint view, const double sun[3]) {
    const double *towards = is_given(sun) ? sun : (const double[]){0.3, 1, 0.25};
    scene_add_sun(s, towards);
    viewpoint_complete(&view, s);
    const demo_camera camera = viewpoint_camera(&view, s);

    const demo_box box = scene_bounds(s);
    double low[3];
    double high[3];
    scene_to_file(s, box.min, low);
    scene_to_file(s, box.max, high);
    print_point("the scene spans ", low, s);
    print_point(" to ", high, s);
    print_point("\n--eye ", view.eye, s);
    print_point(" --look ", view.look, s);
    printf(" --sun %g,%g,%g\n", towards[0], towards[1], towards[2]);
    if (towards[1] < 0) {
        puts("warning: --sun points towards the sun, so this one shines from below");
    }
    return camera;
}

int main(int argc, char **argv) {
    const char *path = NULL;
    renderer_desc settings = {.k = 24};
    double exposure = 1;
    bool animate = false;
    uint32_t samples = 0;
    viewpoint view = {{NAN}, {NAN}};
    double sun[3] = {NAN};
    const option_desc options[] = {
        {"--scene", "a mesh to render; one with no light is stood in a lit room", .text = &path},
        {"--eye", "the camera's place, in the file's coordinates", .vector = view.eye},
        {"--look", "the point that it looks at", .vector = view.look},
        {"--sun", "the direction towards the sun; any of these three gives a sun and no room",
         .vector = sun},
        {"--animate", "move the scene, and build its BVH, in every frame", .flag = &animate},
        {"--samples", "added to the picture in a frame; default 1, or 4 with --animate",
         .number = &samples, .min = 1, .max = MAX_SAMPLES},
        {"--photons", "emitted in a sample; default 1000000, or 100000 with no GPU",
         .number = &settings.photons, .min = 1, .max = MAX_PHOTONS},
        {"--k", "photons in a density estimate", .number = &settings.k, .min = 2,
         .max = GPUPRIM_MAX_K},
        {"--exact", "gather the exact k nearest, not by kNN-grid", .flag = &settings.exact},
        {"--exposure", "scales the brightness", .real = &exposure, .min = 1e-6, .max = 1e6},
        {0}};
    demo d;
    demo_parse(&d,
               &(demo_desc){.name = "photons",
                            .summary = "A progressive photon mapper. By default it renders a "
                                       "Cornell box with a glass ball and a mirror ball.",
                            .options = options,
                            .width = 512,
                            .height = 512},
               argc, argv);
    const bool outdoors = is_given(view.eye) || is_given(view.look) || is_given(sun);
    scene s = path ? scene_load(path, outdoors) : scene_built_in();
    d.camera = outdoors ? place_outdoors(&s, view, sun)
                        : (demo_camera){.distance = 3.9f, .fov = glm_rad(38)};
    if (animate) {
        motion_add(&s, &d.camera);
    }

    demo_open(&d);
    samples = samples ? samples : animate ? ANIMATED_SAMPLES : 1;
    d.headless_frames = ((d.software ? CPU_FRAMES : GPU_FRAMES) + samples - 1) / samples;
    if (!settings.photons) {
        settings.photons = d.software ? CPU_PHOTONS : GPU_PHOTONS;
    }
    printf("%u triangles, %u photons a sample\n", s.triangle_count, settings.photons);
    if (s.needs_instances) {
        printf("%u instances of %u meshes\n", s.instance_count, s.mesh_count);
    }
    renderer r = renderer_create(d.gp, &s, &settings);
    scene_free(&s);
    const GLuint program = demo_program("fullscreen.vert", "show.frag", NULL);

    double last_progress = demo_seconds();
    uint32_t moves = 0;
    while (demo_next_frame(&d)) {
        if (d.view_changed) {
            renderer_restart(&r, &d.camera, d.width, d.height);
        }
        if (animate && !d.paused) {
            renderer_set_time(&r, (float)(moves++ % FRAMES_PER_CYCLE) / FRAMES_PER_CYCLE);
        }
        /* With --animate, a pause stops only the motion, so that the picture clears. Without it, a
         * pause stops the work. */
        const bool is_working = d.view_changed || !d.paused || animate;
        for (uint32_t i = 0; is_working && i < samples; i++) {
            renderer_add_sample(&r);
        }
        show(&d, &r, program, (float)exposure);
        print_progress(&d, &last_progress);
    }

    print_counts(&d, &r);
    glDeleteProgram(program);
    renderer_destroy(&r);
    return demo_close(&d);
}
