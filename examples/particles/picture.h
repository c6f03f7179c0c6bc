/* Draws the scene and the sand, with the sun's shadows. */
#ifndef GPUPRIM_EXAMPLES_PICTURE_H
#define GPUPRIM_EXAMPLES_PICTURE_H

#include "demo.h"
#include "sand.h"

enum {
    PICTURE_SOLIDS = 2
};

typedef struct solid {
    GLuint vertex_array, buffers[3]; /* positions, normals, triangles */
    GLsizei index_count;
} solid;

typedef struct programs {
    GLuint solid, grain;
} programs;

typedef struct picture {
    gpuprim_context *gp;
    solid solids[PICTURE_SOLIDS];
    programs for_sun, for_eye;
    GLuint backdrop, grain_array, shadow_map, shadow_framebuffer, uniforms;
    gpuprim_kernel *depths_kernel;
    uint32_t depths, order; /* buffers with one word per grain */
} picture;

picture picture_create(const scene *world, const sand *s);
void picture_destroy(picture *p);

/* Draws one frame into the demo's framebuffer. */
void picture_draw(const picture *p, const sand *s, const demo *d);

#endif
