/* The demos' loaders, on files as people have them. Broken files end the program, so the demos'
 * own runs test those. */
#include "harness.h"
#include "model.h"

#include <stdio.h>
#include <string.h>

#define PLY_PROPERTIES "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_CAMERA "element camera 1\nproperty float a\nproperty float b\nproperty float c\n"

static const char *write_file(const char *path, const char *text, const void *tail, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fwrite(tail, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static const char *write_text(const char *path, const char *text) {
    return write_file(path, text, "", 0);
}

static void assert_cloud(const char *path, const float *positions, uint32_t count) {
    demo_cloud cloud = demo_cloud_load(path);
    assert_int_equal(cloud.count, count);
    assert_memory_equal(cloud.positions, positions, count * sizeof *cloud.positions);
    demo_cloud_free(&cloud);
}

static void reads_untidy_text(void **state) {
    (void)state;
    const float positions[] = {1, 2, 3, 4, 5, 6, 7, 8, 9.5f};
    assert_cloud(write_text("untidy.ply", "\xEF\xBB\xBFply\r\nformat ascii 1.0\n" PLY_PROPERTIES
                                          "end_header\n\n1 2 3\r\n\n\n4\t5  6 \n7 8 9.5"),
                 positions, 3);
    assert_cloud(write_text("untidy.obj", "\xEF\xBB\xBFv 1 2 3\r\nv 4 5 6\r\nv 7 8 9.5\r\n"),
                 positions, 3);
}

static void reads_a_binary_body_that_starts_with_any_byte(void **state) {
    (void)state;
    for (const char *byte = "\n\r \t"; *byte != '\0'; byte++) {
        float positions[] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        memcpy(positions, byte, 1);
        const char *header = "ply\nformat binary_little_endian 1.0\n" PLY_PROPERTIES "end_header\n";
        assert_cloud(write_file("binary.ply", header, positions, sizeof positions), positions, 3);
    }
}

static void skips_elements_that_are_no_geometry(void **state) {
    (void)state;
    const float body[] = {-1, -2, -3, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    assert_cloud(write_text("camera.ply", "ply\nformat ascii 1.0\n" PLY_CAMERA PLY_PROPERTIES
                                          "end_header\n-1 -2 -3\n1 2 3\n4 5 6\n7 8 9\n"),
                 body + 3, 3);
    const char *header =
        "ply\nformat binary_little_endian 1.0\n" PLY_CAMERA PLY_PROPERTIES "end_header\n";
    assert_cloud(write_file("camera.ply", header, body, sizeof body), body + 3, 3);
}

static void drops_what_is_no_point(void **state) {
    (void)state;
    assert_cloud(write_text("gap.ply", "ply\nformat ascii 1.0\n" PLY_PROPERTIES
                                       "end_header\n1 2 3\nnan nan nan\n1 2 3\n"),
                 (float[]){1, 2, 3, 1, 2, 3}, 2);
    assert_cloud(write_text("twice.obj", "v 1 1 1\nv 2 1 1\nv 3 4 1\nf 1 2 3\nf 3 2 1\n"),
                 (float[]){1, 1, 1, 2, 1, 1, 3, 4, 1}, 3);
}

static void finds_materials_beside_the_model(void **state) {
    (void)state;
    write_text("lamp_colours.mtl", "newmtl glow\nKd 0.5 0.25 1\nKe 17 12 4\nillum 5\n");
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_untidy_text),
        cmocka_unit_test(reads_a_binary_body_that_starts_with_any_byte),
        cmocka_unit_test(skips_elements_that_are_no_geometry),
        cmocka_unit_test(drops_what_is_no_point),
        cmocka_unit_test(finds_materials_beside_the_model)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
