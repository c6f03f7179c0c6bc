#include "points.h"

#include "check.h"
#include "knot.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SAMPLES = 20000
};

/* The share of points, at each end of an axis, that may be strays. */
#define STRAYS 0.02

demo_cloud points_generate(uint32_t count) {
    demo_cloud cloud = {.positions = demo_array(count, sizeof *cloud.positions), .count = count};
    for (uint32_t i = 0; i < count; i++) {
        float *p = cloud.positions[i];
        /* Multiples of the plastic number's inverse, and of its square, fill a square evenly. */
        const float u = (float)fmod(i * 0.7548776662466927, 1.0);
        const float v = (float)fmod(i * 0.5698402909980532, 1.0);
        if (i < count / 5 * 3) {
            vec3 normal;
            demo_knot(u, v, p, normal);
        } else {
            const float radius = 1.25f * sqrtf(u);
            p[0] = radius * cosf(2.0f * GLM_PIf * v);
            p[1] = -0.85f + 0.035f * cosf(17.0f * radius);
            p[2] = radius * sinf(2.0f * GLM_PIf * v);
        }
    }
    return cloud;
}

static int compare_floats(const void *a, const void *b) {
    const float x = *(const float *)a;
    const float y = *(const float *)b;
    return (x > y) - (x < y);
}

typedef struct range {
    double middle, size, median;
} range;

/* The range of the points along an axis, leaving out a few strays. */
static range bulk_range(const demo_cloud *cloud, int axis) {
    const uint32_t count = cloud->count < MAX_SAMPLES ? cloud->count : MAX_SAMPLES;
    float *samples = demo_array(count, sizeof *samples);
    for (uint32_t i = 0; i < count; i++) {
        samples[i] = cloud->positions[(uint64_t)i * cloud->count / count][axis];
    }
    qsort(samples, count, sizeof *samples, compare_floats);
    const uint32_t strays = (uint32_t)(STRAYS * count);
    const double low = samples[strays];
    const double high = samples[count - 1 - strays];
    const double median = samples[count / 2];
    free(samples);
    return (range){0.5 * (low + high), high - low, median};
}

static bool is_thin(const range ranges[3], int axis) {
    return ranges[axis].size < 0.4 * fmin(ranges[(axis + 1) % 3].size, ranges[(axis + 2) % 3].size);
}

static void colour_by_height(float height, uint8_t out[4]) {
    static const float stops[][3] = {
        {70, 120, 190}, {70, 190, 190}, {235, 215, 130}, {245, 140, 90}, {225, 90, 120}};
    const float place = 3.999f * glm_clamp_zo(height);
    const int stop = (int)place;
    for (int i = 0; i < 3; i++) {
        out[i] = (uint8_t)glm_lerp(stops[stop][i], stops[stop + 1][i], place - (float)stop);
    }
}

posed_points points_pose(const demo_cloud *cloud, int up) {
    const range ranges[3] = {bulk_range(cloud, 0), bulk_range(cloud, 1), bulk_range(cloud, 2)};
    if (up < 0) {
        /* Models mostly have y up. Surveys have z up, and are recognised by being thin along z. */
        up = is_thin(ranges, 2) ? 2 : 1;
    }
    const double largest = fmax(ranges[0].size, fmax(ranges[1].size, ranges[2].size));
    const double scale = largest > 0.0 ? 2.0 / largest : 1.0;
    const double height = ranges[up].size > 0.0 ? ranges[up].size * scale : 1.0;

    splat *splats = demo_array(cloud->count, sizeof *splats);
    for (uint32_t i = 0; i < cloud->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const int from = (axis + up + 2) % 3; /* a rotation, never a mirror */
            splats[i].position[axis] =
                (float)((cloud->positions[i][from] - ranges[from].middle) * scale);
        }
        if (cloud->colours) {
            memcpy(splats[i].colour, cloud->colours[i], sizeof splats[i].colour);
        } else {
            colour_by_height((float)(0.5 + splats[i].position[1] / height), splats[i].colour);
        }
    }
    posed_points posed = {splats, .scale = (float)scale, .is_flat = is_thin(ranges, up)};
    for (int axis = 0; axis < 3; axis++) {
        const range *r = &ranges[(axis + up + 2) % 3];
        posed.median[axis] = (float)((r->median - r->middle) * scale);
    }
    return posed;
}
