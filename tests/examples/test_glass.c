/* The photon demo's glass faces outwards, however a file winds it. */
#include "folder.h"
#include "scene.h"

/* An octahedron on the x axis. Bit i of `inwards` turns face i over. */
typedef struct shape {
    double x, radius;
    unsigned inwards, faces;
    bool should_face_outwards;
} shape;

static const char *write_shapes(const shape *shapes, size_t count) {
    write_text("glass.mtl", "newmtl glass\nNi 1.5\nillum 7\n");
    FILE *file = fopen("glass.obj", "w");
    assert_non_null(file);
    (void)fputs("mtllib glass.mtl\nusemtl glass\n", file);
    for (const shape *s = shapes; s < shapes + count; s++) {
        for (unsigned i = 0; i < s->faces; i++) {
            const double x = i & 1 ? -s->radius : s->radius;
            const double y = i & 2 ? -s->radius : s->radius;
            const double z = i & 4 ? -s->radius : s->radius;
            const bool is_reversed = (x * y * z < 0) != (s->inwards >> i & 1);
            (void)fprintf(file, "v %g 0 0\nv %g %g 0\nv %g 0 %g\nf %s\n", s->x + x, s->x, y, s->x,
                          z, is_reversed ? "-1 -2 -3" : "-3 -2 -1");
        }
    }
    assert_int_equal(fclose(file), 0);
    return "glass.obj";
}

static void closed_glass_faces_outwards(void **state) {
    (void)state;
    const shape shapes[] = {
        {0, 1, 0x00, 8, true},   {3, 1, 0xFF, 8, true},     /* inside out */
        {6, 1, 0x13, 8, true},   {9, 1, 0xF6, 8, true},     /* some faces turned over */
        {12, 1, 0x00, 8, true},  {12, 0.5, 0xFF, 8, false}, /* a hollow */
        {15, 1, 0xFF, 8, true},  {15, 0.5, 0x00, 8, false}, /* the same, mirrored */
        {18, 1, 0xFF, 4, false},                            /* open */
    };
    const size_t count = sizeof shapes / sizeof *shapes;
    scene s = scene_load(write_shapes(shapes, count), true);
    uint32_t triangle = 0;
    for (const shape *it = shapes; it < shapes + count; it++) {
        vec3 centre = {(float)((it->x - s.origin[0]) / s.unit), 0, (float)(-s.origin[2] / s.unit)};
        for (unsigned i = 0; i < it->faces; i++, triangle++) {
            vec3 arms[3];
            for (int corner = 0; corner < 3; corner++) {
                glm_vec3_sub(s.corners[triangle][corner], centre, arms[corner]);
            }
            assert_int_equal(glm_mat3_det(arms) > 0, it->should_face_outwards);
        }
    }
    assert_int_equal(s.triangle_count, triangle);
    scene_free(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(closed_glass_faces_outwards)};
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
