/* Loads a file as a demo_cloud. */
#include "check.h"
#include "import.h"
#include "model.h"
#include "origin.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Skips points that are not finite, with no error: scanners write NaN for a beam that missed. */
static void add_point(demo_cloud *cloud, const float position[3], const uint8_t *colour) {
    if (isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2])) {
        memmove(cloud->positions[cloud->count], position, sizeof *cloud->positions);
        if (cloud->colours && colour) {
            memmove(cloud->colours[cloud->count], colour, sizeof *cloud->colours);
        }
        cloud->count++;
    }
}

static demo_cloud from_point_file(const point_file *file, double grain) {
    const demo_origin origin = demo_find_origin(file, grain);
    demo_cloud cloud = {.positions = demo_array(file->count, sizeof(float[3])),
                        .colours =
                            file->colours ? demo_array(file->count, sizeof(uint8_t[4])) : NULL};
    memcpy(cloud.origin, origin.at, sizeof cloud.origin);
    for (uint32_t i = 0; i < file->count; i++) {
        float position[3];
        for (int axis = 0; axis < 3; axis++) {
            position[axis] = (float)(file->positions[i][axis] - origin.at[axis]);
        }
        add_point(&cloud, position, file->colours ? file->colours[i] : NULL);
    }
    return cloud;
}

static int compare_points(const void *a, const void *b) {
    const float *p = *(float *const *)a;
    const float *q = *(float *const *)b;
    const int order = demo_compare_positions(p, q);
    return order != 0 ? order : (p > q) - (p < q);
}

/* Meshes repeat a vertex for each face or seam. This keeps the first copy of each, in order. */
static void drop_repeats(demo_cloud *cloud) {
    const uint32_t count = cloud->count;
    float **sorted = demo_array(count, sizeof *sorted);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = cloud->positions[i];
    }
    qsort(sorted, count, sizeof *sorted, compare_points);
    for (uint32_t i = count - 1; i > 0; i--) {
        if (demo_compare_positions(sorted[i], sorted[i - 1]) == 0) {
            sorted[i][0] = NAN;
        }
    }
    free(sorted);
    cloud->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_point(cloud, cloud->positions[i], cloud->colours ? cloud->colours[i] : NULL);
    }
}

demo_cloud demo_cloud_load(const char *path, double grain) {
    demo_model model = demo_import(path, false);
    demo_cloud cloud = from_point_file(&model.whole.points, grain);
    if (cloud.count == 0) {
        demo_fail("%s has no finite points", path);
    }
    if (model.repeats_points) {
        drop_repeats(&cloud);
    }
    demo_model_free(&model);
    return cloud;
}
