/* What the generators of meshes share. */
#ifndef GPUPRIM_TESTS_MESH_BUILDER_H
#define GPUPRIM_TESTS_MESH_BUILDER_H

#include "mesh.h"
#include "vector.h"

#include <stdio.h>
#include <stdlib.h>

/* Empty, with room for this many vertices and triangles. */
static inline mesh with_room(size_t vertices, size_t triangles) {
    mesh m = {.positions = calloc(vertices + 1, 3 * sizeof(float)),
              .indices = calloc(triangles + 1, 3 * sizeof(uint32_t))};
    if (!m.positions || !m.indices) {
        (void)fputs("out of memory for a mesh\n", stderr);
        abort();
    }
    return m;
}

static inline void add_vertex(mesh *m, float x, float y, float z) {
    float *position = m->positions + 3 * (size_t)m->vertex_count++;
    position[0] = x;
    position[1] = y;
    position[2] = z;
}

static inline void add_point(mesh *m, vector v) {
    add_vertex(m, (float)v.x, (float)v.y, (float)v.z);
}

static inline void add_triangle(mesh *m, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = m->indices + 3 * (size_t)m->triangle_count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

#endif
