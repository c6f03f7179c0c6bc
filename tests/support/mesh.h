/* Triangle meshes and point clouds for tests and benchmarks, from files or generated. */
#ifndef GPUPRIM_TESTS_MESH_H
#define GPUPRIM_TESTS_MESH_H

#include "random.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct mesh {
    float *positions; /* x, y and z of each vertex */
    uint32_t vertex_count;
    uint32_t *indices; /* three per triangle; a point cloud has none */
    uint32_t triangle_count;
} mesh;

/* A point file, or a mesh that assimp reads. Polygons become fans. A PLY file's vertices keep their
 * order, and an OBJ file's come once for each corner. On failure it prints why and leaves *out
 * empty. */
bool mesh_load(const char *path, mesh *out);

/* A closed, bumpy ring around the z axis, of 2 * rings * sides triangles, within [-1.5, 1.5].
 * The point (1, 0, 0) is inside it. */
mesh mesh_torus(uint32_t rings, uint32_t sides);

/* An open pipe from the origin to `end`, of 2 * sides triangles that each run its whole length. */
mesh mesh_pipe(uint32_t sides, const float end[3], float radius);

/* Slivers 0.0001 wide, from random roots in the unit cube to root + (1, 1, 1), give or take
 * `spread` on each axis. */
mesh mesh_strands(uint32_t count, float spread, rng *random);

/* A basilica of about 60,000 triangles, 60 long in x, 24 wide in z and 21 high in y. Each wall,
 * floor and roof slope is two triangles. Inside are two arcades of fluted columns and round arches,
 * the roof's long beams, and benches. */
mesh mesh_hall(void);

void mesh_free(mesh *m);

/* The box around the vertices. */
void mesh_bounds(const mesh *m, float out_min[3], float out_max[3]);

static inline const float *mesh_corner(const mesh *m, uint32_t triangle, uint32_t corner) {
    return m->positions + 3 * (uint64_t)m->indices[3 * (uint64_t)triangle + corner];
}

#endif
