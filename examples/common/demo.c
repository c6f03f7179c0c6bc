#include "demo.h"

#include "window.h"

#include <stb_image_write.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_WIDTH = 960,
    DEFAULT_HEIGHT = 600,
    MAX_SIDE = 16384 /* the largest renderbuffer that OpenGL 4.3 promises */
};

/* Windows' older C library has no timespec_get, but its clock() does measure elapsed time. */
double demo_seconds(void) {
#ifdef _WIN32
    return (double)clock() / CLOCKS_PER_SEC;
#else
    struct timespec now;
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
#endif
}

/* ---- The command line ---- */

/* Checks the output path now, so that a long run is not wasted. It leaves no empty file behind. */
static void check_writable(const char *path) {
    const char *extension = strrchr(path, '.');
    if (!extension || (strcmp(extension, ".png") != 0 && strcmp(extension, ".PNG") != 0)) {
        demo_fail("--out writes PNG, so \"%s\" should end in .png", path);
    }
    FILE *existing = fopen(path, "r+b");
    const bool is_new = !existing && errno == ENOENT;
    FILE *file = existing ? existing : fopen(path, "ab");
    if (!file) {
        demo_fail("cannot write %s: %s", path, strerror(errno));
    }
    (void)fclose(file);
    if (is_new) {
        (void)remove(path);
    }
}

void demo_parse(demo *d, const demo_desc *desc, int argc, char **argv) {
    *d = (demo){.name = desc->name,
                .width = desc->width ? desc->width : DEFAULT_WIDTH,
                .height = desc->height ? desc->height : DEFAULT_HEIGHT,
                .headless_frames = desc->frames ? desc->frames : 1,
                .camera = {.distance = 3.0f, .fov = glm_rad(40.0f)}};
    const option_desc common[] = {
        {"--headless", "open no window; automatic when there is no display", .flag = &d->headless},
        {"--frames", "stop after N frames", .number = &d->frames, .min = 1},
        {"--out", "save the last frame; headless, the default is NAME.png", .text = &d->out_path,
         .value_name = "FILE.png"},
        {"--width", "in pixels", .number = &d->width, .min = 1, .max = MAX_SIDE},
        {"--height", "in pixels", .number = &d->height, .min = 1, .max = MAX_SIDE},
        {"--device", "run headless on this GPU: an index, or part of its name", .text = &d->device,
         .value_name = "NAME"},
        {"--es", "run on OpenGL ES 3.2", .flag = &d->es},
        {"--portable", "use no GL extension", .flag = &d->portable},
        {"--no-timing", "do not time the passes, which slows short ones", .flag = &d->no_timing},
        {0}};
    const command_desc command = {
        .summary = desc->summary,
        .epilogue = "In the window: drag to orbit, right-drag to pan, scroll to zoom, Space to "
                    "pause,\nEscape to quit.",
        .lists = {desc->options, common},
        .usage = desc->out_file ? "[OPTION...] [FILE]" : NULL,
        .out_operands = desc->out_file,
        .max_operands = desc->out_file ? 1 : 0,
        .failure_status = EXIT_FAILURE};
    options_parse(&command, argc, argv);
    if (d->out_path) {
        check_writable(d->out_path);
    }
}

/* ---- The window ---- */

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode;
    (void)modifiers;
    demo *d = glfwGetWindowUserPointer(window);
    if (action == GLFW_PRESS && key == GLFW_KEY_ESCAPE) {
        glfwSetWindowShouldClose(window, GLFW_TRUE);
    } else if (action == GLFW_PRESS && key == GLFW_KEY_SPACE) {
        d->paused = !d->paused;
    }
}

static void on_scroll(GLFWwindow *window, double x, double y) {
    (void)x;
    demo *d = glfwGetWindowUserPointer(window);
    demo_camera_zoom(&d->camera, (float)y);
    d->view_changed = true;
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    demo *d = glfwGetWindowUserPointer(window);
    int height = 0;
    glfwGetWindowSize(window, NULL, &height);
    const float dx = (float)((x - d->cursor[0]) / fmax(height, 1.0));
    const float dy = (float)((y - d->cursor[1]) / fmax(height, 1.0));
    d->cursor[0] = x;
    d->cursor[1] = y;
    if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS) {
        demo_camera_orbit(&d->camera, dx, dy);
        d->view_changed = true;
    } else if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_RIGHT) == GLFW_PRESS) {
        demo_camera_pan(&d->camera, dx, dy);
        d->view_changed = true;
    }
}

static bool open_window(demo *d) {
    gpuprim_message why;
    const demo_window_desc desc = {d->name, d->width, d->height, .es = d->es};
    d->window = demo_window_create(&desc, &why);
    if (!d->window) {
        printf("no window, so running headless (%s)\n", why.text);
        return false;
    }
    glfwSwapInterval(1);
    glfwSetWindowUserPointer(d->window, d);
    glfwGetCursorPos(d->window, &d->cursor[0], &d->cursor[1]);
    glfwSetKeyCallback(d->window, on_key);
    glfwSetScrollCallback(d->window, on_scroll);
    glfwSetCursorPosCallback(d->window, on_cursor);
    return true;
}

static void present(demo *d) {
    const GLint width = (GLint)d->width;
    const GLint height = (GLint)d->height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, d->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glfwSwapBuffers(d->window);
}

/* ---- The picture ---- */

static void size_framebuffer(demo *d) {
    const GLenum formats[] = {GL_RGBA8, GL_DEPTH_COMPONENT32F};
    const GLenum attachments[] = {GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT};
    glBindFramebuffer(GL_FRAMEBUFFER, d->framebuffer);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, d->renderbuffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, formats[i], (GLsizei)d->width, (GLsizei)d->height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER,
                                  d->renderbuffers[i]);
    }
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        demo_fail("the driver cannot make a picture of %u by %u pixels", d->width, d->height);
    }
}

static void follow_window_size(demo *d) {
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(d->window, &width, &height);
    const bool minimised = width <= 0 || height <= 0;
    if (!minimised && ((uint32_t)width != d->width || (uint32_t)height != d->height)) {
        d->width = (uint32_t)width;
        d->height = (uint32_t)height;
        d->view_changed = true;
        size_framebuffer(d);
    }
}

static void write_bytes(void *file, void *data, int size) {
    (void)fwrite(data, 1, (size_t)size, file);
}

static void save_picture(const demo *d, const char *path) {
    const int width = (int)d->width;
    const int height = (int)d->height;
    const size_t count = (size_t)d->width * d->height;
    uint8_t *pixels = demo_array(count, 4);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, d->framebuffer);
    /* OpenGL ES reads only RGBA. The alpha is a leftover of blending, so it is dropped. */
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (size_t i = 0; i < count; i++) {
        memmove(pixels + 3 * i, pixels + 4 * i, 3);
    }
    stbi_flip_vertically_on_write(1);
    /* stb's own file writer does not notice a full disk. */
    FILE *file = fopen(path, "wb");
    if (!file || !stbi_write_png_to_func(write_bytes, file, width, height, 3, pixels, 3 * width) ||
        ferror(file) || fclose(file) != 0) {
        demo_fail("cannot write %s: %s", path, strerror(errno));
    }
    free(pixels);
    printf("wrote %s\n", path);
}

/* ---- The run ---- */

static void load_functions(gpuprim_get_proc_address get_proc_address, bool es) {
    if (!(es ? gladLoadGLES2 : gladLoadGL)(get_proc_address)) {
        demo_fail("cannot load OpenGL's functions");
    }
    if (es) {
        glQueryCounter = glQueryCounterEXT;
        glGetQueryObjectui64v = glGetQueryObjectui64vEXT;
    }
}

void demo_open(demo *d) {
    gpuprim_message message = {""};
    gpuprim_get_proc_address get_proc_address = glfwGetProcAddress;
    if (d->headless || d->device || !open_window(d)) {
        d->headless = true;
        d->offscreen = demo_offscreen_create(d->device, d->es);
        get_proc_address = d->offscreen.get_proc_address;
    }
    const gpuprim_context_desc desc = {
        .get_proc_address = get_proc_address, .portable = d->portable, .out_message = &message};
    if (gpuprim_create(&desc, &d->gp) != GPUPRIM_OK) {
        demo_fail("%s", message.text);
    }
    load_functions(get_proc_address, d->es);

    gpuprim_info info;
    demo_check(d->gp, gpuprim_get_info(d->gp, &info));
    printf("renderer: %s, %s%s, %s path\n", info.renderer, info.es ? "" : "OpenGL ",
           info.gl_version, info.tuned ? "tuned" : "portable");
    (void)fflush(stdout);
    d->software = strstr(info.renderer, "llvmpipe") || strstr(info.renderer, "softpipe");
    if (gpuprim_set_timing(d->gp, !d->no_timing) != GPUPRIM_OK) {
        printf("the passes are not timed (%s)\n", gpuprim_error_message(d->gp));
        d->no_timing = true;
    }

    glGenVertexArrays(1, &d->vertex_array);
    glBindVertexArray(d->vertex_array);
    glGenFramebuffers(1, &d->framebuffer);
    glGenRenderbuffers(2, d->renderbuffers);
    size_framebuffer(d);
    if (d->window) {
        follow_window_size(d);
    }
}

/* The first frame compiles kernels, so the report starts afresh after it. */
static void restart_report(demo *d) {
    glFinish();
    demo_report_gather(&d->report, d->gp, true);
    d->report = (demo_report){.first_frame = d->frame, .start_seconds = demo_seconds()};
}

void demo_print_setup(demo *d) {
    demo_report_gather(&d->report, d->gp, true);
    demo_report_print_passes(&d->report, "pass, in the set-up", 1);
    putchar('\n');
    d->report.pass_count = 0;
}

static bool is_over(const demo *d) {
    if (d->window) {
        return glfwWindowShouldClose(d->window) || d->frame == d->frames;
    }
    return d->frame >= (d->frames ? d->frames : d->headless_frames);
}

static void end_run(demo *d) {
    glFinish();
    d->report.end_seconds = demo_seconds();
    demo_report_gather(&d->report, d->gp, true);
    if (d->out_path) {
        save_picture(d, d->out_path);
    } else if (d->headless) {
        char path[FILENAME_MAX];
        (void)snprintf(path, sizeof path, "%s.png", d->name);
        save_picture(d, path);
    }
}

bool demo_next_frame(demo *d) {
    d->view_changed = !d->started;
    if (!d->started) {
        d->started = true;
        d->report.start_seconds = demo_seconds();
    } else {
        d->frame++;
        if (d->window) {
            present(d);
            glfwPollEvents();
        }
        if (is_over(d)) {
            end_run(d);
            return false;
        }
        if (d->frame == 1) {
            restart_report(d);
        }
        demo_report_gather(&d->report, d->gp, false);
    }
    if (d->window) {
        follow_window_size(d);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, d->framebuffer);
    glViewport(0, 0, (GLsizei)d->width, (GLsizei)d->height);
    return true;
}

/* Prints whatever went wrong during the run, and returns true if anything did. */
static bool report_trouble(const demo *d) {
    uint32_t faults = 0;
    demo_check(d->gp, gpuprim_faults_read(d->gp, &faults));
    faults &= ~d->handled_faults;
    (void)fflush(stdout);
    for (uint32_t rest = faults; rest != 0; rest &= rest - 1) {
        (void)fprintf(stderr, "fault: %s\n", gpuprim_fault_text(rest));
    }
    const GLenum error = glGetError();
    if (error != GL_NO_ERROR) {
        (void)fprintf(stderr, "error: OpenGL reported 0x%04X%s\n", error,
                      error == GL_OUT_OF_MEMORY ? ", out of memory" : "");
    }
    return faults != 0 || error != GL_NO_ERROR;
}

int demo_close(demo *d) {
    demo_report_print(&d->report, d->frame);
    const bool failed = report_trouble(d);
    gpuprim_destroy(d->gp);
    if (d->window) {
        glfwTerminate();
    } else {
        demo_offscreen_destroy(d->offscreen);
    }
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
