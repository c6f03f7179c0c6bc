#include "model.h"

#include <math.h>
#include <stdlib.h>

demo_box demo_bounds(const float *points, uint32_t count) {
    demo_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < 3 * (size_t)count; i++) {
        box.min[i % 3] = fminf(box.min[i % 3], points[i]);
        box.max[i % 3] = fmaxf(box.max[i % 3], points[i]);
    }
    return box;
}

int demo_compare_positions(const float p[3], const float q[3]) {
    const int axis = p[0] != q[0] ? 0 : p[1] != q[1] ? 1 : 2;
    return (p[axis] > q[axis]) - (p[axis] < q[axis]);
}

void demo_cloud_free(demo_cloud *cloud) {
    free(cloud->positions);
    free(cloud->colours);
    *cloud = (demo_cloud){0};
}

void demo_mesh_free(demo_mesh *mesh) {
    free(mesh->positions);
    free(mesh->normals);
    free(mesh->triangles);
    free(mesh->triangle_materials);
    free(mesh->materials);
    *mesh = (demo_mesh){0};
}

void demo_assembly_free(demo_assembly *assembly) {
    demo_mesh_free(&assembly->rest);
    for (uint32_t i = 0; i < assembly->part_count; i++) {
        demo_mesh_free(&assembly->parts[i]);
    }
    free(assembly->parts);
    free(assembly->placements);
    *assembly = (demo_assembly){0};
}
