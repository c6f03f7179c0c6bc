/* A point cloud, shaded with normals from each point's nearest neighbours. Every frame is culled,
 * sorted by depth and drawn without the CPU learning how many points are in view. */
#include "demo.h"
#include "normals.h"
#include "points.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the units of points_pose. */
#define MAX_SPLAT_RADIUS 0.012f

static int parse_axis(const char *name) {
    if (name && (strlen(name) != 1 || !strchr("xyz", name[0]))) {
        demo_fail("--up takes x, y or z, not \"%s\"", name);
    }
    return name ? name[0] - 'x' : -1;
}

/* A grid is slow where points crowd into a few cells, and there a query can outrun its budget or
 * the driver's patience. The faults tell; the tree has no such trouble. */
static normals first_normals(const splats *s, normals_settings settings, bool use_grid) {
    normals n = normals_create(s, settings, use_grid);
    normals_update(&n);
    uint32_t faults = 0;
    demo_check(s->gp, gpuprim_faults_read(s->gp, &faults));
    if (use_grid && (faults & (GPUPRIM_FAULT_LOOP_CUT | GPUPRIM_FAULT_WORK_BUDGET))) {
        printf("the grid's search was incomplete (%s); using the point tree\n",
               gpuprim_fault_text(faults));
        demo_check(s->gp, gpuprim_faults_clear(s->gp));
        normals_destroy(&n);
        n = normals_create(s, settings, false);
        normals_update(&n);
    }
    return n;
}

int main(int argc, char **argv) {
    const char *path = NULL;
    const char *up = NULL;
    uint32_t count = 100000;
    normals_settings settings = {.k = 16, .radius_scale = 1.0f};
    bool use_grid = false;
    bool rebuild = false;
    const demo_option options[] = {
        {"--count", "points to generate when there is no file", .number = &count, .min = 1},
        {"--k", "neighbours behind a normal", .number = &settings.k, .min = 3,
         .max = GPUPRIM_MAX_K},
        {"--grid", "search a grid, not a point tree", .flag = &use_grid},
        {"--rebuild", "find the normals anew in every frame", .flag = &rebuild},
        {"--scale", "of the splats", .real = &settings.radius_scale, .min = 0.01, .max = 100},
        {"--up", "x, y or z; by default z if the cloud is flat along it, else y", .text = &up,
         .value_name = "AXIS"},
        {0}};
    demo d;
    demo_parse(&d,
               &(demo_desc){.name = "cloud",
                            .summary = "Shows a point cloud, or a mesh's vertices: PLY, OBJ, STL, "
                                       "glTF and what else assimp reads.\nWith no file, it "
                                       "generates one.",
                            .options = options,
                            .out_file = &path,
                            .frames = 3},
               argc, argv);
    const int up_axis = parse_axis(up);
    demo_cloud cloud = path ? demo_cloud_load(path) : points_generate(count);
    posed_points posed = points_pose(&cloud, up_axis);
    settings.max_radius = fmaxf(MAX_SPLAT_RADIUS, 3.0f / sqrtf((float)cloud.count));

    demo_open(&d);
    d.camera.yaw = 0.4f;
    d.camera.pitch = posed.is_flat ? 0.7f : 0.3f;
    d.camera.distance = posed.is_flat ? 2.3f : 4.0f;
    glm_vec3_scale(posed.median, 0.6f, d.camera.target);
    splats s = splats_create(d.gp, posed.splats, cloud.count);
    free(posed.splats);
    demo_cloud_free(&cloud);
    normals n = first_normals(&s, settings, use_grid);
    demo_print_setup(&d);
    const GLuint backdrop = demo_program("fullscreen.vert", "backdrop.frag", NULL);

    while (demo_next_frame(&d)) {
        if (rebuild && d.frame > 0) {
            normals_update(&n);
        }
        const demo_view view = demo_camera_view(&d.camera, (float)d.width / (float)d.height);
        splats_cull_and_sort(&s, &view);
        glUseProgram(backdrop);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        splats_draw(&s, &view, d.height);
    }

    uint32_t visible = 0;
    demo_download(d.gp, s.command, sizeof visible, &visible);
    printf("%u points, %u in view\n", s.count, visible);
    glDeleteProgram(backdrop);
    normals_destroy(&n);
    splats_destroy(&s);
    return demo_close(&d);
}
