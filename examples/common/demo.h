/* What the demos share: options, a window or a headless context, an orbit camera, and the report.
 *
 *     demo d;
 *     demo_parse(&d, &(demo_desc){.name = "cloud", ...}, argc, argv);
 *     ... load files ...
 *     demo_open(&d);
 *     while (demo_next_frame(&d)) {
 *         ... compute with d.gp, and draw into the framebuffer that is bound ...
 *     }
 *     ... destroy what was made from d.gp ...
 *     return demo_close(&d);
 *
 * Any failure ends the program through demo_fail. */
#ifndef GPUPRIM_EXAMPLES_DEMO_H
#define GPUPRIM_EXAMPLES_DEMO_H

#include "camera.h"
#include "check.h"
#include "offscreen.h"
#include "options.h"
#include "report.h"
#include "shaders.h"

#include <glad/gl.h>

typedef struct demo_desc {
    const char *name;
    const char *summary;        /* the first text that --help prints */
    const option_desc *options; /* optional: the demo's own; a null name ends the list */
    const char **out_file;      /* optional: receives the one argument that is not an option */
    uint32_t frames;            /* length of a headless run without --frames; default 1 */
    uint32_t width, height;     /* the size without --width and --height; default 960 by 600 */
} demo_desc;

typedef struct demo {
    /* Set by demo_parse. A demo may change them before demo_open. */
    uint32_t width, height;   /* in pixels; they follow the window */
    uint32_t frames;          /* 0 if --frames was not given */
    uint32_t headless_frames; /* a headless run's default; may change until the first frame */

    /* Set by demo_open. */
    gpuprim_context *gp;
    bool headless;
    bool software;           /* the renderer is a CPU */
    demo_camera camera;      /* the demo sets it up; the mouse moves it */
    uint32_t frame;          /* the current one, from 0; after the loop, how many there were */
    bool view_changed;       /* this is the first frame, or the camera moved, or the size changed */
    bool paused;             /* Space toggles it */
    uint32_t handled_faults; /* faults that the demo has dealt with; they do not fail the run */
    GLuint framebuffer;      /* RGBA8 with depth; bound, with its viewport, for every frame */

    /* Private. */
    const char *name, *out_path, *device;
    bool es, portable, no_timing, started;
    struct GLFWwindow *window;
    demo_offscreen offscreen;
    GLuint renderbuffers[2], vertex_array;
    double cursor[2];
    demo_report report;
} demo;

/* Reads the command line and handles --help. Options that are not given keep their values. */
void demo_parse(demo *d, const demo_desc *desc, int argc, char **argv);

/* Makes the GL context, in a window if one is wanted and can be had, and prints the renderer. An
 * empty vertex array is left bound, for shaders that fetch their own vertices. */
void demo_open(demo *d);

/* Waits for the GPU and prints each pass's time so far. Call it after any one-off setup work. */
void demo_print_setup(demo *d);

/* Shows the frame that was just drawn and starts the next. After the last it saves the picture and
 * returns false. */
bool demo_next_frame(demo *d);

/* Prints the time per pass and any faults, frees everything, and returns main's exit status. */
int demo_close(demo *d);

/* Returns the wall-clock time in seconds, from an arbitrary start. */
double demo_seconds(void);

#endif
