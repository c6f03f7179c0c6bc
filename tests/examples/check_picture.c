/* check_picture NAME FILE.png judges the picture that a demo's test run saved.
 *
 * Drivers round differently, and sand falls chaotically, so it does not compare pixels. It looks
 * for the things that the picture should show, each as a rough colour in a region. */
#include "exit_status.h"

#include <stb_image.h>

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum colour {
    DARK = 1 << 0,
    GREY = 1 << 1,
    WHITE = 1 << 2,
    RED = 1 << 3,
    YELLOW = 1 << 4, /* orange and brown too */
    GREEN = 1 << 5,
    CYAN = 1 << 6,
    BLUE = 1 << 7,
    PURPLE = 1 << 8
} colour;

typedef struct feature {
    const char *what;
    unsigned colours;             /* any of these */
    int left, top, right, bottom; /* of the region, in percent of the picture */
    int least;                    /* the percentage of the region that must have them */
} feature;

typedef struct picture {
    const char *name;
    int width, height;
    feature features[8]; /* up to one with no name */
} picture;

/* clang-format off */
#define STUDIO {"the backdrop", DARK, 0, 0, 12, 100, 85}
#define DISH {"the dish", GREY, 20, 62, 80, 92, 25}
#define ROOM                                                                                       \
    {"the left wall", RED, 2, 40, 12, 70, 80},                                                     \
    {"the right wall", GREEN, 88, 40, 98, 70, 70},                                                 \
    {"the lamp", WHITE, 42, 10, 58, 15, 40},                                                       \
    {"the ceiling, which only photons light", GREY | YELLOW, 35, 1, 65, 9, 85}

static const picture pictures[] = {
    {"knot_cloud", 160, 100, {
        STUDIO,
        {"the top of the knot", RED, 42, 5, 58, 16, 50},
        {"the middle of the knot", YELLOW, 48, 28, 64, 48, 35},
        {"the foot of the knot", CYAN, 36, 50, 64, 63, 25},
        {"the base", BLUE, 32, 70, 68, 88, 65}}},
    {"coloured_corners", 160, 100, {
        {"the backdrop", DARK, 70, 0, 100, 35, 95},
        {"the blue point", BLUE, 24, 10, 38, 26, 80},
        {"the red point", RED, 34, 54, 46, 68, 60},
        {"the green point", GREEN, 62, 60, 78, 82, 80}}},
    {"one_cluster", 160, 100, {
        {"the backdrop", DARK, 70, 0, 100, 35, 95},
        {"the upper voxel", GREEN, 28, 24, 42, 40, 80},
        {"the lower voxel, in the same colour", GREEN, 62, 66, 78, 82, 80}}},
    {"survey_voxels", 160, 100, {
        {"the backdrop", DARK, 0, 85, 6, 100, 80},
        {"the voxels", YELLOW, 35, 25, 85, 85, 90}}},
    {"maze", 160, 100, {
        {"the margin", DARK, 0, 0, 100, 3, 95},
        {"the cells near the upper left exit", YELLOW, 4, 10, 14, 30, 60},
        {"that exit", GREEN, 2, 20, 6, 26, 2},
        {"the cells halfway", PURPLE, 4, 6, 96, 94, 10},
        {"the farthest cells", BLUE, 4, 6, 96, 94, 5},
        {"the routes", WHITE, 4, 6, 96, 94, 3}}},
    {"pouring_sand", 160, 100, {
        STUDIO,
        DISH,
        {"the knot", CYAN, 36, 25, 66, 70, 12},
        {"the falling sand", YELLOW | GREY, 36, 0, 58, 22, 12},
        {"the sand in the dish", YELLOW, 20, 62, 80, 92, 2}}},
    {"heap_of_sand", 160, 100, {
        STUDIO,
        DISH,
        {"the obstacle", CYAN, 28, 40, 55, 80, 6},
        {"the heap", YELLOW, 45, 45, 70, 85, 45}}},
    {"triangle_in_dish", 160, 100, {
        STUDIO,
        DISH,
        {"the obstacle", CYAN, 37, 48, 46, 64, 90}}},
    {"cornell_box", 64, 64, {
        ROOM,
        {"the back wall", GREY, 30, 25, 70, 50, 80},
        {"the room's open front, in the mirror ball", DARK, 30, 63, 41, 75, 20}}},
    {"animated_box", 64, 64, {
        ROOM,
        {"the model, in its own shade", RED | YELLOW | DARK, 30, 66, 42, 78, 70},
        {"the back wall beside it", GREY, 55, 58, 72, 72, 60}}},
    {"sunlit_model", 64, 64, {
        {"the sky", BLUE, 0, 0, 100, 28, 95},
        {"the sky beside the model's tip", BLUE, 32, 36, 42, 44, 85},
        {"the model", GREY, 45, 46, 60, 58, 85}}},
};
/* clang-format on */

static colour colour_of(const uint8_t pixel[3]) {
    const double red = pixel[0] / 255.0;
    const double green = pixel[1] / 255.0;
    const double blue = pixel[2] / 255.0;
    const double most = fmax(red, fmax(green, blue));
    const double least = fmin(red, fmin(green, blue));
    if (most < 0.27) {
        return DARK;
    }
    if (most - least < 0.3 * most) {
        return least > 0.9 ? WHITE : GREY;
    }
    const double degrees = atan2(sqrt(3) * (green - blue), 2 * red - green - blue) * 180 / M_PI;
    const double hue = fmod(degrees + 360, 360);
    const struct {
        double below;
        colour colour;
    } hues[] = {{15, RED}, {75, YELLOW}, {160, GREEN}, {195, CYAN}, {250, BLUE}, {330, PURPLE}};
    for (size_t i = 0; i < sizeof hues / sizeof *hues; i++) {
        if (hue < hues[i].below) {
            return hues[i].colour;
        }
    }
    return RED;
}

static bool shows(const picture *p, const uint8_t *pixels, const feature *f) {
    int all = 0;
    int matching = 0;
    for (int y = f->top * p->height / 100; y < f->bottom * p->height / 100; y++) {
        for (int x = f->left * p->width / 100; x < f->right * p->width / 100; x++) {
            all++;
            matching += (colour_of(&pixels[3 * (y * p->width + x)]) & f->colours) != 0;
        }
    }
    const int percent = all > 0 ? 100 * matching / all : 0;
    printf("%s %s: %d%% of its region has its colours, and %d%% must\n",
           percent >= f->least ? "found" : "MISSING", f->what, percent, f->least);
    return percent >= f->least;
}

static bool is_right(const picture *p, const char *path) {
    int width = 0;
    int height = 0;
    uint8_t *pixels = stbi_load(path, &width, &height, NULL, 3);
    if (!pixels) {
        printf("cannot read %s: %s\n", path, stbi_failure_reason());
        return false;
    }
    bool right = width == p->width && height == p->height;
    if (right) {
        for (const feature *f = p->features; f->what; f++) {
            right &= shows(p, pixels, f);
        }
    } else {
        printf("%s is %d by %d, not %d by %d\n", path, width, height, p->width, p->height);
    }
    stbi_image_free(pixels);
    return right;
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 3 && i < sizeof pictures / sizeof *pictures; i++) {
        if (strcmp(argv[1], pictures[i].name) == 0) {
            return is_right(&pictures[i], argv[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
        }
    }
    (void)fputs("usage: check_picture NAME FILE.png, with a NAME from check_picture.c\n", stderr);
    return EXIT_USAGE;
}
