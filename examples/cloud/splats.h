/* Points drawn as small, soft-edged discs that lie in the surface. */
#ifndef GPUPRIM_EXAMPLES_SPLATS_H
#define GPUPRIM_EXAMPLES_SPLATS_H

#include "camera.h"

#include <gpuprim/gpuprim.h>

/* Must match Splat in splat.glsl. */
typedef struct splat {
    float position[3];
    float radius;
    float normal[3];
    uint8_t colour[4];
} splat;

typedef struct splats {
    gpuprim_context *gp;
    gpuprim_count count;

    /* Buffers. */
    uint32_t records;         /* one splat per point */
    uint32_t visible, depths; /* one word per point */
    uint32_t order, keys;     /* the visible points' indices and depths, farthest first */
    uint32_t command;         /* for glDrawElementsIndirect; starts with the visible count */

    gpuprim_kernel *cull;
    uint32_t program, vertex_array;
} splats;

splats splats_create(gpuprim_context *gp, const splat *records, uint32_t count);
void splats_destroy(splats *s);

/* Fills `order` and `command` for a view, with no wait for the GPU. */
void splats_cull_and_sort(const splats *s, const demo_view *view);

/* Blends the visible splats over the framebuffer, which is `height` pixels high. */
void splats_draw(const splats *s, const demo_view *view, uint32_t height);

#endif
