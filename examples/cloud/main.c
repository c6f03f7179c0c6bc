/* A point cloud, shaded with normals from each point's nearest neighbours. Every frame is culled,
 * sorted by depth and drawn without the CPU learning how many points are in view, nor how many
 * voxels or clusters there are. */
#include "clusters.h"
#include "demo.h"
#include "normals.h"
#include "points.h"
#include "voxels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In posed units, where points_pose has scaled the cloud to about [-1, 1]. */
#define MAX_SPLAT_RADIUS 0.012f
#define MAX_VOXEL_SPLAT_RADIUS 0.25f

/* Limits of --voxel and --clusters, chosen so that a float can hold the length's square. */
#define MIN_LENGTH 1e-18
#define MAX_LENGTH 1e18

typedef struct settings {
    normals_settings normals;
    float voxel_size, cluster_radius; /* 0 if not asked for */
    bool use_grid;
} settings;

/* The splats, and the stages that make them. A stage that was not asked for is all zeros. */
typedef struct stages {
    splats splats;
    uint32_t positions; /* a buffer of the file's positions, for --clusters without --voxel */
    voxels voxels;
    clusters clusters;
    normals normals;
} stages;

static int parse_axis(const char *name) {
    if (name && (strlen(name) != 1 || !strchr("xyz", name[0]))) {
        demo_fail("--up takes x, y or z, not \"%s\"", name);
    }
    return name ? name[0] - 'x' : -1;
}

static void create_searches(stages *s, const settings *set, bool use_grid) {
    if (set->cluster_radius > 0.0f) {
        const gpuprim_view positions = s->voxels.splats ? voxels_positions(&s->voxels)
                                                        : (gpuprim_view){.buffer = s->positions};
        s->clusters = clusters_create(&s->splats, positions, set->cluster_radius, use_grid);
    }
    s->normals = normals_create(&s->splats, set->normals, use_grid);
}

static void destroy_searches(stages *s) {
    if (s->clusters.splats) {
        clusters_destroy(&s->clusters);
    }
    normals_destroy(&s->normals);
}

static void update(const stages *s) {
    if (s->voxels.splats) {
        voxels_update(&s->voxels);
    }
    if (s->clusters.splats) {
        clusters_update(&s->clusters);
    }
    normals_update(&s->normals);
}

/* A grid is slow where points crowd into a few cells, and the driver may then cut a query's loop
 * short. A fault reports that, and the demo switches to the point tree, which copes with crowds. */
static void first_update(stages *s, const settings *set) {
    gpuprim_context *gp = s->splats.gp;
    create_searches(s, set, set->use_grid);
    update(s);
    uint32_t faults = 0;
    if (set->use_grid) {
        demo_check(gp, gpuprim_faults_read(gp, &faults));
    }
    if (faults & GPUPRIM_FAULT_LOOP_CUT) {
        printf("the grid's search was incomplete (%s); using the point tree\n",
               gpuprim_fault_text(faults));
        demo_check(gp, gpuprim_faults_clear(gp));
        destroy_searches(s);
        create_searches(s, set, false);
        update(s);
    }
}

static void print_counts(const stages *s) {
    gpuprim_context *gp = s->splats.gp;
    uint32_t count = s->splats.count.max;
    uint32_t visible = 0;
    const char *unit = s->voxels.splats ? "voxels" : "points";
    if (s->voxels.splats) {
        printf("%u points in ", count);
        demo_download(gp, s->voxels.count, sizeof count, &count);
    }
    demo_download(gp, s->splats.command, sizeof visible, &visible);
    printf("%u %s, %u in view\n", count, unit, visible);
    if (s->clusters.splats) {
        cluster_tally tally;
        demo_download(gp, s->clusters.tally, sizeof tally, &tally);
        printf("%u clusters, the largest of %u %s\n", tally.count, tally.largest, unit);
    }
}

static void destroy(stages *s) {
    destroy_searches(s);
    if (s->voxels.splats) {
        voxels_destroy(&s->voxels);
    }
    gpuprim_buffer_destroy(s->splats.gp, s->positions);
    splats_destroy(&s->splats);
}

int main(int argc, char **argv) {
    const char *path = NULL;
    const char *up = NULL;
    uint32_t count = 100000;
    settings set = {.normals.k = 16};
    double voxel_size = 0;
    double cluster_radius = 0;
    double splat_scale = 1;
    bool rebuild = false;
    const option_desc options[] = {
        {"--count", "points to generate when there is no file", .number = &count, .min = 1},
        {"--k", "neighbours behind a normal", .number = &set.normals.k, .min = 3,
         .max = GPUPRIM_MAX_K},
        {"--voxel", "keep one mean point a voxel of this size, in the file's units",
         .real = &voxel_size, .min = MIN_LENGTH, .max = MAX_LENGTH, .value_name = "SIZE"},
        {"--clusters", "give points that are joined within this radius one colour",
         .real = &cluster_radius, .min = MIN_LENGTH, .max = MAX_LENGTH, .value_name = "RADIUS"},
        {"--grid", "search a grid, not a point tree", .flag = &set.use_grid},
        {"--rebuild", "find the voxels, clusters and normals anew in every frame",
         .flag = &rebuild},
        {"--scale", "of the splats", .real = &splat_scale, .min = 0.01, .max = 100},
        {"--up", "x, y or z; by default z if the cloud is flat along it, else y", .text = &up,
         .value_name = "AXIS"},
        {0}};
    demo d;
    demo_parse(&d,
               &(demo_desc){.name = "cloud",
                            .summary =
                                "Shows a point cloud (PLY, PCD or text columns), or the vertices "
                                "of a mesh\nthat assimp reads. With no file, it generates one.",
                            .options = options,
                            .out_file = &path,
                            .frames = 3},
               argc, argv);
    set.voxel_size = (float)voxel_size;
    set.cluster_radius = (float)cluster_radius;
    set.normals.radius_scale = (float)splat_scale;
    const int up_axis = parse_axis(up);
    demo_cloud cloud = path ? demo_cloud_load(path, voxel_size) : points_generate(count);
    posed_points posed = points_pose(&cloud, up_axis);
    const voxel_layout layout =
        set.voxel_size > 0.0f ? voxel_layout_of(&cloud, set.voxel_size) : (voxel_layout){0};
    set.normals.max_radius =
        fmaxf(fmaxf(MAX_SPLAT_RADIUS, 3.0f / sqrtf((float)cloud.count)),
              fminf(1.1f * set.voxel_size * posed.scale, MAX_VOXEL_SPLAT_RADIUS));

    demo_open(&d);
    d.camera.yaw = 0.4f;
    d.camera.pitch = posed.is_flat ? 0.7f : 0.3f;
    d.camera.distance = posed.is_flat ? 2.3f : 4.0f;
    glm_vec3_scale(posed.median, 0.6f, d.camera.target);
    stages s = {.splats = splats_create(d.gp, posed.splats, cloud.count)};
    if (set.voxel_size > 0.0f) {
        s.voxels = voxels_create(&s.splats, &cloud, posed.splats, layout);
    } else if (set.cluster_radius > 0.0f) {
        s.positions =
            demo_buffer(d.gp, "positions", cloud.count * sizeof *cloud.positions, cloud.positions);
    }
    free(posed.splats);
    demo_cloud_free(&cloud);
    first_update(&s, &set);
    demo_print_setup(&d);
    const GLuint backdrop = demo_program("fullscreen.vert", "backdrop.frag", NULL);

    while (demo_next_frame(&d)) {
        if (rebuild && d.frame > 0) {
            update(&s);
        }
        const demo_view view = demo_camera_view(&d.camera, (float)d.width / (float)d.height);
        splats_cull_and_sort(&s.splats, &view);
        glUseProgram(backdrop);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        splats_draw(&s.splats, &view, d.height);
    }

    print_counts(&s);
    glDeleteProgram(backdrop);
    destroy(&s);
    return demo_close(&d);
}
