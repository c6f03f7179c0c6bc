/* The demos' loaders, on files as people have them. Broken files end the program, so the demos'
 * own runs test those. */
#include "harness.h"
#include "model.h"

#include <math.h>
#include <stdio.h>

#define PLY_PROPERTIES "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\n"

static const char *write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void assert_cloud(const char *path, const float *positions, uint32_t count) {
    demo_cloud cloud = demo_cloud_load(path, 0);
    assert_int_equal(cloud.count, count);
    assert_memory_equal(cloud.positions, positions, count * sizeof *cloud.positions);
    demo_cloud_free(&cloud);
}

static void skips_a_byte_order_mark(void **state) {
    (void)state;
    assert_cloud(write_text("untidy.obj", "\xEF\xBB\xBFv 1 2 3\r\nv 4 5 6\r\nv 7 8 9.5\r\n"),
                 (float[]){1, 2, 3, 4, 5, 6, 7, 8, 9.5f}, 3);
}

static void drops_what_is_no_point(void **state) {
    (void)state;
    assert_cloud(write_text("gap.ply", "ply\nformat ascii 1.0\n" PLY_PROPERTIES
                                       "end_header\n1 2 3\nnan nan nan\n1 2 3\n"),
                 (float[]){1, 2, 3, 1, 2, 3}, 2);
    assert_cloud(write_text("twice.obj", "v 1 1 1\nv 2 1 1\nv 3 4 1\nf 1 2 3\nf 3 2 1\n"),
                 (float[]){1, 1, 1, 2, 1, 1, 3, 4, 1}, 3);
    assert_cloud(write_text("twice.ply", "ply\nformat ascii 1.0\n" PLY_FACE PLY_PROPERTIES
                                         "end_header\n3 0 1 2\n4 5 6\n1 2 3\n4 5 6\n"),
                 (float[]){4, 5, 6, 1, 2, 3}, 2);
}

static void finds_materials_beside_the_model(void **state) {
    (void)state;
    write_text("lamp_colours.mtl", "\xEF\xBB\xBFnewmtl glow\nKd 0.5 0.25 1\nKe 17 12 4\nillum 5\n");
    demo_mesh mesh =
        demo_mesh_load(write_text("lamp.obj", "mtllib C:\\scenes\\lamp_colours.mtl \n"
                                              "v 0 0 0\nv 2 0 0\nv 2 3 0\nv 0 3 0\n"
                                              "usemtl glow\nf 1 2 3 4\nf 1 2\nl 2 4\n"));
    assert_int_equal(mesh.triangle_count, 2);
    assert_memory_equal(mesh.bounds.max, ((float[]){2, 3, 0}), sizeof mesh.bounds.max);
    assert_float_equal(mesh.normals[mesh.triangles[1][0]][2], 1.0f, 1e-6f);
    const demo_material *glow = &mesh.materials[mesh.triangle_materials[1]];
    assert_memory_equal(glow->diffuse, ((float[]){0.5f, 0.25f, 1}), sizeof glow->diffuse);
    assert_memory_equal(glow->emission, ((float[]){17, 12, 4}), sizeof glow->emission);
    assert_int_equal(glow->illumination_model, 5);
    demo_mesh_free(&mesh);
}

static void keeps_a_survey_precise(void **state) {
    (void)state;
    const double survey[3][3] = {
        {317785.231, 5049158.312, 40.1}, {317785.742, 5049158.313, 40.2}, {317785.2, 5049159, 40}};
    const char *path = write_text("survey.ply", "ply\nformat ascii 1.0\n" PLY_PROPERTIES PLY_FACE
                                                "end_header\n317785.231 5049158.312 40.1\n"
                                                "317785.742 5049158.313 40.2\n"
                                                "317785.2 5049159 40\n3 0 1 2\n");
    const double voxel = 0.3;
    demo_cloud cloud = demo_cloud_load(path, voxel);
    demo_mesh mesh = demo_mesh_load(path);
    for (size_t i = 0; i < 3; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const double wanted = survey[i][axis];
            const float corner = mesh.positions[mesh.triangles[0][i]][axis];
            assert_true(fabs(cloud.origin[axis] + cloud.positions[i][axis] - wanted) < 1e-6);
            assert_true(fabs(mesh.origin[axis] + corner - wanted) < 1e-6);
            assert_true(fabs(remainder(cloud.origin[axis], voxel)) < 1e-8);
        }
    }
    demo_cloud_free(&cloud);
    demo_mesh_free(&mesh);

    assert_cloud(write_text("near.xyz", "10.1 2 3\n11 2.2 3\n12 2 3.3\n"),
                 (float[]){10.1f, 2, 3, 11, 2.2f, 3, 12, 2, 3.3f}, 3);
}

/* Twice the area of a triangle, as seen from +z. */
static float area_from_above(const demo_mesh *mesh, uint32_t triangle) {
    const float *a = mesh->positions[mesh->triangles[triangle][0]];
    const float *b = mesh->positions[mesh->triangles[triangle][1]];
    const float *c = mesh->positions[mesh->triangles[triangle][2]];
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
}

/* An L, which a fan from its first corner would overlap, and a wall that shares an edge with it. */
static void triangulates_ply_faces(void **state) {
    (void)state;
    demo_mesh mesh = demo_mesh_load(write_text(
        "faces.ply", "ply\nformat ascii 1.0\nelement face 2\nproperty list uchar int vertex_index\n"
                     "element vertex 7\nproperty int x\nproperty int y\nproperty int z\n"
                     "end_header\n6 0 1 2 3 4 5\n3 5 4 6\n"
                     "4 1 0\n1 1 0\n1 3 0\n0 3 0\n0 0 0\n4 0 0\n0 0 -1\n"));
    assert_int_equal(mesh.triangle_count, 5);
    float area = 0;
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        area += fabsf(area_from_above(&mesh, i)) / 2;
        for (int corner = 0; corner < 3; corner++) {
            assert_float_equal(mesh.normals[mesh.triangles[i][corner]][2],
                               area_from_above(&mesh, i) > 0 ? 1.0f : 0.0f, 1e-6f);
        }
    }
    assert_float_equal(area, 6.0f, 1e-6f);
    assert_memory_equal(mesh.materials[mesh.triangle_materials[0]].diffuse, ((float[]){1, 1, 1}),
                        sizeof(float[3]));
    demo_mesh_free(&mesh);
}

/* One triangle that faces +z: as it is, mirrored, mirrored twice, and moved under a mirror. */
static void keeps_the_front_of_mirrored_nodes(void **state) {
    (void)state;
    demo_mesh mesh = demo_mesh_load(write_text(
        "mirrors.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0, 1]}],"
        "\"nodes\": [{\"mesh\": 0}, {\"mesh\": 0, \"scale\": [-1, 1, 1], \"children\": [2, 3]},"
        "  {\"mesh\": 0, \"scale\": [1, -1, 1]}, {\"mesh\": 0, \"translation\": [5, 0, 0]}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
        "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
        "  \"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}],"
        "\"buffers\": [{\"byteLength\": 36, \"uri\": \"data:application/octet-stream;base64,"
        "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}]}"));
    assert_int_equal(mesh.triangle_count, 4);
    assert_float_equal(mesh.bounds.min[0], -6.0f, 0.0f);
    for (uint32_t i = 0; i < mesh.triangle_count; i++) {
        assert_float_equal(area_from_above(&mesh, i), 1.0f, 0.0f);
        assert_float_equal(mesh.normals[mesh.triangles[i][0]][2], 1.0f, 1e-6f);
    }
    demo_mesh_free(&mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(skips_a_byte_order_mark),
                                       cmocka_unit_test(drops_what_is_no_point),
                                       cmocka_unit_test(finds_materials_beside_the_model),
                                       cmocka_unit_test(keeps_a_survey_precise),
                                       cmocka_unit_test(triangulates_ply_faces),
                                       cmocka_unit_test(keeps_the_front_of_mirrored_nodes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
