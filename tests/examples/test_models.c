/* The demos' loaders, on files as people have them. Broken files end the program, so the demos'
 * own runs test those. */
#include "folder.h"
#include "model.h"

#include <math.h>
#include <stdio.h>

#define PLY_PROPERTIES "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\n"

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

#define SURVEY(v)                                                                                  \
    v " 317785.231 5049158.312 40.1\n" v " 317785.742 5049158.313 40.2\n" v " 317785.2 5049159 "   \
      "40\n"

static void assert_survey(const char *path) {
    const double survey[3][3] = {
        {317785.231, 5049158.312, 40.1}, {317785.742, 5049158.313, 40.2}, {317785.2, 5049159, 40}};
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
}

static void keeps_a_survey_precise(void **state) {
    (void)state;
    assert_survey(write_text("survey.ply", "ply\nformat ascii 1.0\n" PLY_PROPERTIES PLY_FACE
                                           "end_header\n" SURVEY("") "3 0 1 2\n"));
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

/* A star that crosses itself, and a quad after it. */
static void leaves_no_hole_in_a_twisted_face(void **state) {
    (void)state;
    demo_mesh mesh = demo_mesh_load(
        write_text("twisted.obj", "v 0 10 0\nv -6 -8 1\nv 9 3 0\nv -9 3 0\nv 6 -8 1\nv 0 0 0\nv 1 "
                                  "1 0\nf 1 2 3 4 5 6 7\nf 1 2 3 4\n"));
    assert_int_equal(mesh.triangle_count, 7);
    demo_mesh_free(&mesh);
}

static void reads_obj_as_it_is_typed(void **state) {
    (void)state;
    const char *path =
        write_text("typed.obj", "# from C:\\scans\\\nv .5 0 0 255 0 51 255\n  v 2 .25 0 # plain\n"
                                "\tv 0 \\\n 3 0 0 102 204\nv 9 9 9\n  f 1 2 3 # the only one\n");
    assert_cloud(path, (float[]){0.5f, 0, 0, 2, 0.25f, 0, 0, 3, 0}, 3);
    demo_cloud cloud = demo_cloud_load(path, 0);
    const uint8_t colours[] = {255, 0, 51, 255, 255, 255, 255, 255, 0, 102, 204, 255};
    assert_non_null(cloud.colours);
    assert_memory_equal(cloud.colours, colours, sizeof colours);
    demo_cloud_free(&cloud);
}

static void keeps_far_text_meshes_precise(void **state) {
    (void)state;
    assert_survey(write_text("survey.obj", SURVEY("v") "f 1 2 3\n"));
    assert_survey(write_text("survey.stl", "solid a\nfacet normal 0 0 1\nouter loop\n" SURVEY(
                                               "vertex") "endloop\nendfacet\nendsolid a\n"));
}

/* ---- A unit cube, in several formats ---- */

static const struct cube {
    float positions[8][3];
    uint32_t triangles[12][3];
    float colours[8][3];
} cube = {{{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {0, 1, 1}, {1, 0, 0}, {1, 0, 1}, {1, 1, 0}, {1, 1, 1}},
          {{0, 1, 3},
           {0, 3, 2},
           {4, 6, 7},
           {4, 7, 5},
           {0, 4, 5},
           {0, 5, 1},
           {2, 3, 7},
           {2, 7, 6},
           {0, 2, 6},
           {0, 6, 4},
           {1, 5, 7},
           {1, 7, 3}},
          {{1, 0.2158605f, 0.0030353f}}};

/* A glTF file whose data is the struct above. */
#define GLTF(uri, primitive, rest)                                                                 \
    "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}],"            \
    "\"meshes\": [{\"primitives\": [{" primitive "}]}],"                                           \
    "\"buffers\": [{\"byteLength\": 336, \"uri\": \"" uri "\"}],"                                  \
    "\"bufferViews\": [{\"buffer\": 0, \"byteLength\": 336}], \"accessors\": ["                    \
    "{\"bufferView\": 0, \"componentType\": 5126, \"count\": 8, \"type\": \"VEC3\"},"              \
    "{\"bufferView\": 0, \"byteOffset\": 96, \"componentType\": 5125, \"count\": 36, \"type\": "   \
    "\"SCALAR\"},"                                                                                 \
    "{\"bufferView\": 0, \"byteOffset\": 240, \"componentType\": 5126, \"count\": 8, \"type\": "   \
    "\"VEC3\"}]," rest "}"
#define FACES "\"attributes\": {\"POSITION\": 0}, \"indices\": 1"
#define ONE_NODE "\"nodes\": [{\"mesh\": 0}]"

static const char *write_gltf(const char *text) {
    write_bytes("cube.bin", &cube, sizeof cube);
    return write_text("cube.gltf", text);
}

/* Each corner is in its place, and has the normal of its side. */
static void assert_cube(const char *path, double x) {
    demo_mesh mesh = demo_mesh_load(path);
    assert_int_equal(mesh.triangle_count, 12);
    assert_int_equal(mesh.vertex_count, 24);
    for (size_t i = 0; i < 36; i++) {
        const uint32_t vertex = mesh.triangles[i / 3][i % 3];
        const float *wanted = cube.positions[cube.triangles[i / 3][i % 3]];
        const size_t side = i / 6;
        for (size_t axis = 0; axis < 3; axis++) {
            const float outwards = axis != side / 2 ? 0.0f : side % 2 ? 1.0f : -1.0f;
            assert_true(mesh.origin[axis] + mesh.positions[vertex][axis] ==
                        wanted[axis] + (axis == 0 ? x : 0));
            assert_float_equal(mesh.normals[vertex][axis], outwards, 1e-6f);
        }
    }
    demo_mesh_free(&mesh);
}

/* OFF and text PLY differ only in their headers. */
static const char *write_listed_cube(const char *path, const char *header,
                                     const char *after_vertex) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    (void)fputs(header, file);
    for (const float(*p)[3] = cube.positions; p < cube.positions + 8; p++) {
        (void)fprintf(file, "%g %g %g%s\n", (*p)[0], (*p)[1], (*p)[2], after_vertex);
    }
    for (const uint32_t(*t)[3] = cube.triangles; t < cube.triangles + 12; t++) {
        (void)fprintf(file, "3 %u %u %u\n", (*t)[0], (*t)[1], (*t)[2]);
    }
    assert_int_equal(fclose(file), 0);
    return path;
}

static const char *write_binary_stl(const float normal[3]) {
    char bytes[84 + 12 * 50] = {[80] = 12};
    for (size_t i = 0; i < 12; i++) {
        memcpy(bytes + 84 + 50 * i, normal, sizeof(float[3]));
        for (size_t corner = 0; corner < 3; corner++) {
            memcpy(bytes + 96 + 50 * i + 12 * corner, cube.positions[cube.triangles[i][corner]],
                   sizeof(float[3]));
        }
    }
    return write_bytes("cube.stl", bytes, sizeof bytes);
}

static void gives_shared_vertices_sharp_edges(void **state) {
    (void)state;
    assert_cube(write_gltf(GLTF("cube.bin", FACES, ONE_NODE)), 0);
    assert_cube(write_listed_cube("cube.off", "OFF\n8 12 0\n", ""), 0);

    /* A fold of 37 degrees is smoothed. */
    demo_mesh mesh = demo_mesh_load(
        write_text("roof.obj", "v 0 0 1\nv 0 1 1\nv -3 0 0\nv 3 0 0\nf 1 2 3\nf 2 1 4\n"));
    assert_int_equal(mesh.vertex_count, 4);
    assert_float_equal(mesh.normals[mesh.triangles[0][0]][2], 1.0f, 1e-6f);
    demo_mesh_free(&mesh);
}

#define FACET(a, b, c)                                                                             \
    "FACET NORMAL 0 0 0\nOUTER LOOP\nVERTEX " a "\nvertex " b "\nvertex " c "\nendloop\nendfacet"  \
    "\n"

static void replaces_useless_normals(void **state) {
    (void)state;
    const char *ply =
        "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\n"
        "property float z\nproperty float nx\nproperty float ny\nproperty float nz\n"
        "element face 12\nproperty list uchar int vertex_indices\nend_header\n";
    assert_cube(write_binary_stl((float[]){0, 0, 0}), 0);
    assert_cube(write_binary_stl((float[]){1, 0, 0}), 0);
    assert_cube(write_listed_cube("cube.ply", ply, " 0 0 0"), 0);
    assert_cube(write_listed_cube("cube.ply", ply, " nan nan nan"), 0);

    /* STL has no smooth surfaces. */
    demo_mesh mesh =
        demo_mesh_load(write_text("roof.stl", "solid a\n" FACET("0 0 1", "0 1 1", "-3 0 0")
                                                  FACET("0 1 1", "0 0 1", "3 0 0") "endsolid a\n"));
    assert_float_equal(mesh.normals[mesh.triangles[1][0]][0], 1 / sqrtf(10), 1e-6f);
    demo_mesh_free(&mesh);

    mesh = demo_mesh_load(write_listed_cube("cube.ply", ply, " 0 3 4"));
    assert_int_equal(mesh.vertex_count, 8);
    assert_memory_equal(mesh.normals[7], ((float[]){0, 0.6f, 0.8f}), sizeof(float[3]));
    demo_mesh_free(&mesh);
}

static void ignores_cameras_and_lights(void **state) {
    (void)state;
    assert_cube(
        write_gltf(GLTF(
            "cube.bin", FACES,
            "\"nodes\": [{\"mesh\": 0, \"name\": \"A\", \"children\": [1, 2]}, {\"name\": \"A\", "
            "\"camera\": 0},"
            "{\"name\": \"A\", \"extensions\": {\"KHR_lights_punctual\": {\"light\": 0}}}],"
            "\"cameras\": [{\"type\": \"perspective\", \"perspective\": {\"yfov\": 0.8, \"znear\": "
            "0.1}}],"
            "\"extensionsUsed\": [\"KHR_lights_punctual\"],"
            "\"extensions\": {\"KHR_lights_punctual\": {\"lights\": [{\"type\": \"point\"}]}}")),
        0);
}

static void finds_a_file_by_an_escaped_name(void **state) {
    (void)state;
    write_bytes("w\xC3\xBCrfel 1.bin", &cube, sizeof cube);
    assert_cube(write_gltf(GLTF("w%C3%bcrfel%201.bin", FACES, ONE_NODE)), 0);
    write_bytes("100%25.bin", &cube, sizeof cube);
    assert_cube(write_gltf(GLTF("100%25.bin", FACES, ONE_NODE)), 0);
}

static void keeps_a_far_node_precise(void **state) {
    (void)state;
    assert_cube(write_gltf(GLTF("cube.bin", FACES,
                                "\"nodes\": [{\"mesh\": 0, \"translation\": [67108864, 0, 0]}]")),
                67108864);
}

static float emission_of(const char *path) {
    demo_mesh mesh = demo_mesh_load(path);
    const float emission = mesh.materials[mesh.triangle_materials[0]].emission[0];
    demo_mesh_free(&mesh);
    return emission;
}

#define GLOWING(more)                                                                              \
    GLTF("cube.bin", FACES ", \"material\": 0",                                                    \
         ONE_NODE ", \"textures\": [{\"source\": 0}], \"images\": [{\"uri\": \"e.png\"}],"         \
                  "\"materials\": [{\"emissiveFactor\": [1, 1, 1]" more "}]")

static void takes_no_textured_material_for_a_light(void **state) {
    (void)state;
    assert_true(emission_of(write_gltf(GLOWING(""))) == 1);
    assert_true(emission_of(write_gltf(GLOWING(", \"emissiveTexture\": {\"index\": 0}"))) == 0);
    write_text("screen.mtl", "newmtl a\nKe 1 1 1\nmap_Ke e.png\n");
    assert_true(emission_of(write_text(
                    "screen.obj", "mtllib screen.mtl\nusemtl a\n" SURVEY("v") "f 1 2 3\n")) == 0);
}

static void encodes_linear_colours(void **state) {
    (void)state;
    demo_cloud cloud = demo_cloud_load(
        write_gltf(GLTF("cube.bin",
                        "\"mode\": 0, \"attributes\": {\"POSITION\": 0, \"COLOR_0\": 2}",
                        ONE_NODE)),
        0);
    assert_int_equal(cloud.count, 8);
    assert_memory_equal(cloud.colours, ((uint8_t[]){255, 128, 10, 255, 0, 0, 0, 255}), 8);
    demo_cloud_free(&cloud);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(skips_a_byte_order_mark),
                                       cmocka_unit_test(drops_what_is_no_point),
                                       cmocka_unit_test(finds_materials_beside_the_model),
                                       cmocka_unit_test(keeps_a_survey_precise),
                                       cmocka_unit_test(triangulates_ply_faces),
                                       cmocka_unit_test(keeps_the_front_of_mirrored_nodes),
                                       cmocka_unit_test(leaves_no_hole_in_a_twisted_face),
                                       cmocka_unit_test(reads_obj_as_it_is_typed),
                                       cmocka_unit_test(keeps_far_text_meshes_precise),
                                       cmocka_unit_test(gives_shared_vertices_sharp_edges),
                                       cmocka_unit_test(replaces_useless_normals),
                                       cmocka_unit_test(ignores_cameras_and_lights),
                                       cmocka_unit_test(finds_a_file_by_an_escaped_name),
                                       cmocka_unit_test(keeps_a_far_node_precise),
                                       cmocka_unit_test(takes_no_textured_material_for_a_light),
                                       cmocka_unit_test(encodes_linear_colours)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
