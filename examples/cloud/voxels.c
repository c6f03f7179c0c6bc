#include "voxels.h"

#include "check.h"
#include "shaders.h"

#include <stdlib.h>

/* The attributes of a point that are averaged over its voxel. Must match Sample in sample.glsl. */
typedef struct sample {
    float position[3]; /* in the file's coordinates */
    float posed[3];
    float colour[3]; /* from 0 to 255 */
} sample;

/* This limit keeps the difference of two voxel coordinates within an int. */
#define MAX_COORDINATE 1e9f

voxel_layout voxel_layout_of(const demo_cloud *cloud, float size) {
    const demo_box box = demo_bounds(cloud->positions[0], cloud->count);
    voxel_layout layout = {.size = size};
    int32_t spans[3];
    for (int axis = 0; axis < 3; axis++) {
        const float farthest = fmaxf(-box.min[axis], box.max[axis]);
        if (farthest / size > MAX_COORDINATE) {
            demo_fail("--voxel %g is too small for this cloud: a point lies %g from the origin "
                      "along %c, which is more than %g voxels",
                      (double)size, (double)farthest, 'x' + axis, (double)MAX_COORDINATE);
        }
        layout.first[axis] = (int32_t)floorf(box.min[axis] / size);
        layout.last[axis] = (int32_t)floorf(box.max[axis] / size);
        layout.shifts[axis] = layout.key_bits;
        spans[axis] = layout.last[axis] - layout.first[axis] + 1;
        for (int32_t rest = spans[axis] - 1; rest > 0; rest /= 2) {
            layout.key_bits++;
        }
    }
    if (layout.key_bits > 64) {
        demo_fail("--voxel %g is too small for this cloud: it spans %d by %d by %d voxels, whose "
                  "keys need %u bits of 64",
                  (double)size, spans[0], spans[1], spans[2], layout.key_bits);
    }
    return layout;
}

static uint32_t upload_samples(gpuprim_context *gp, const demo_cloud *cloud, const splat *posed) {
    sample *samples = demo_array(cloud->count, sizeof *samples);
    for (uint32_t i = 0; i < cloud->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            samples[i].position[axis] = cloud->positions[i][axis];
            samples[i].posed[axis] = posed[i].position[axis];
            samples[i].colour[axis] = posed[i].colour[axis];
        }
    }
    const uint32_t buffer = demo_buffer(gp, "samples", cloud->count * sizeof *samples, samples);
    free(samples);
    return buffer;
}

voxels voxels_create(splats *s, const demo_cloud *cloud, const splat *posed, voxel_layout layout) {
    gpuprim_context *gp = s->gp;
    const size_t n = cloud->count;
    const voxels v = {
        .splats = s,
        .layout = layout,
        .points = upload_samples(gp, cloud, posed),
        .sorted = demo_buffer(gp, "sorted samples", n * sizeof(sample), NULL),
        .keys = demo_buffer(gp, "voxel keys", n * sizeof(uint64_t), NULL),
        .sorted_keys = demo_buffer(gp, "sorted voxel keys", n * sizeof(uint64_t), NULL),
        .order = demo_buffer(gp, "voxel order", n * sizeof(uint32_t), NULL),
        .offsets = demo_buffer(gp, "voxel offsets", (n + 1) * sizeof(uint32_t), NULL),
        .means = demo_buffer(gp, "voxel means", n * sizeof(sample), NULL),
        .count = demo_buffer(gp, "voxel count", sizeof(uint32_t), NULL),
        .find_keys =
            demo_kernel(gp, &(demo_kernel_desc){"voxel_keys.comp", .name = "cloud.voxel_keys"}),
        .divide =
            demo_kernel(gp, &(demo_kernel_desc){"voxel_means.comp", .name = "cloud.voxel_means"})};
    s->count.buffer = v.count;
    return v;
}

void voxels_destroy(voxels *v) {
    gpuprim_context *gp = v->splats->gp;
    const uint32_t buffers[] = {v->points, v->sorted,  v->keys,  v->sorted_keys,
                                v->order,  v->offsets, v->means, v->count};
    gpuprim_kernel_destroy(gp, v->find_keys);
    gpuprim_kernel_destroy(gp, v->divide);
    demo_destroy_buffers(gp, buffers, sizeof buffers / sizeof *buffers);
}

static void sort_by_voxel(const voxels *v, gpuprim_count points) {
    gpuprim_context *gp = v->splats->gp;
    demo_dispatch(
        gp, &(gpuprim_pass){.kernel = v->find_keys,
                            .bindings = {{.view.buffer = v->points}, {.view.buffer = v->keys}},
                            .params = &v->layout,
                            .params_size = sizeof v->layout,
                            .count = points});

    const gpuprim_sort_desc sort = {.keys.buffer = v->keys,
                                    .key_type = GPUPRIM_U64,
                                    .bit_count = v->layout.key_bits,
                                    .count = points,
                                    .out_indices.buffer = v->order,
                                    .out_keys.buffer = v->sorted_keys};
    demo_check(gp, gpuprim_sort(gp, &sort));

    const gpuprim_gather_desc gather = {.records.buffer = v->points,
                                        .record_size = sizeof(sample),
                                        .record_count = points,
                                        .indices.buffer = v->order,
                                        .count = points,
                                        .out_records.buffer = v->sorted};
    demo_check(gp, gpuprim_gather(gp, &gather));
}

void voxels_update(const voxels *v) {
    const splats *s = v->splats;
    gpuprim_context *gp = s->gp;
    const gpuprim_count points = {.max = s->count.max};
    sort_by_voxel(v, points);

    const gpuprim_runs_desc runs = {.keys.buffer = v->sorted_keys,
                                    .key_type = GPUPRIM_U64,
                                    .count = points,
                                    .out_offsets.buffer = v->offsets,
                                    .out_count.buffer = v->count};
    demo_check(gp, gpuprim_runs(gp, &runs));

    const gpuprim_reduce_desc sum = {.values.buffer = v->sorted,
                                     .type = GPUPRIM_F32,
                                     .components = sizeof(sample) / sizeof(float),
                                     .count = points,
                                     .segments = {.offsets.buffer = v->offsets, .count = s->count},
                                     .out_total.buffer = v->means};
    demo_check(gp, gpuprim_reduce(gp, &sum));

    demo_dispatch(gp, &(gpuprim_pass){.kernel = v->divide,
                                      .bindings = {{.view.buffer = v->offsets},
                                                   {.view.buffer = v->means},
                                                   {.view.buffer = s->records}},
                                      .count = s->count});
}

gpuprim_view voxels_positions(const voxels *v) {
    return (gpuprim_view){v->means, offsetof(sample, position), sizeof(sample)};
}
