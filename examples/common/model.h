/* Point clouds and meshes, from point files and all that assimp reads. A file that is missing,
 * empty or broken ends the program through demo_fail. Node transforms are applied. Positions have
 * `origin` subtracted. It is zero unless the file lies so far out that floats lose detail. */
#ifndef GPUPRIM_EXAMPLES_MODEL_H
#define GPUPRIM_EXAMPLES_MODEL_H

#include "transform.h"

#include <stdint.h>

typedef struct demo_box {
    float min[3], max[3];
} demo_box;

typedef struct demo_cloud {
    float (*positions)[3]; /* all finite */
    uint8_t (*colours)[4]; /* RGBA; null if the file has none */
    uint32_t count;        /* at least 1 */
    double origin[3];
} demo_cloud;

/* Loads a cloud's points, or a mesh's vertices without repeats. If `grain` is not 0, the origin is
 * a multiple of it. */
demo_cloud demo_cloud_load(const char *path, double grain);
void demo_cloud_free(demo_cloud *cloud);

typedef struct demo_material {
    float diffuse[3];
    float specular[3];
    float emission[3];
    float shininess;        /* Phong exponent */
    float opacity;          /* 1 if not given */
    float refractive_index; /* 1 if not given */
    int illumination_model; /* an MTL file's `illum`, or 0 */
} demo_material;

typedef struct demo_mesh {
    float (*positions)[3]; /* all finite */
    float (*normals)[3];   /* the file's, or smooth ones that keep sharp edges; unit length or 0 */
    uint32_t vertex_count;
    uint32_t (*triangles)[3];
    uint32_t *triangle_materials;
    uint32_t triangle_count; /* at least 1 */
    demo_material *materials;
    uint32_t material_count; /* at least 1 */
    demo_box bounds;         /* has some extent along at least one axis */
    double origin[3];
} demo_mesh;

/* Polygons become triangles; points and lines are dropped. */
demo_mesh demo_mesh_load(const char *path);
void demo_mesh_free(demo_mesh *mesh);

typedef struct demo_placement {
    demo_transform transform; /* finite; from the part's `positions` to the file's coordinates */
    uint32_t part;
} demo_placement;

/* A file whose repeated meshes are kept once each. Any of its meshes may have no triangles. */
typedef struct demo_assembly {
    demo_mesh rest;   /* all that the file uses only once, with transforms applied */
    demo_mesh *parts; /* what it uses more often; their materials are those of `rest` */
    uint32_t part_count;
    demo_placement *placements; /* only of parts that have triangles */
    uint32_t placement_count;
    demo_extent extent; /* of all triangles, in the file's coordinates; it has some size */
} demo_assembly;

demo_assembly demo_assembly_load(const char *path);
void demo_assembly_free(demo_assembly *assembly);

/* Returns the bounding box of `count` packed points. With none, `min` is above `max`. */
demo_box demo_bounds(const float *points, uint32_t count);

/* An order for qsort, in which equal finite positions are neighbours. */
int demo_compare_positions(const float p[3], const float q[3]);

#endif
