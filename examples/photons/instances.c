#include "instances.h"

#include "check.h"
#include "shaders.h"

#include <stdlib.h>

static gpuprim_bvh *create_bvh(gpuprim_context *gp, const char *name) {
    gpuprim_bvh *bvh = NULL;
    demo_check(gp, gpuprim_bvh_create(gp, &(gpuprim_bvh_desc){.name = name}, &bvh));
    return bvh;
}

/* Each mesh is a segment of the scene's triangles. */
static gpuprim_bvh *build_meshes(gpuprim_context *gp, const scene *s) {
    uint32_t *offsets = demo_array((size_t)s->mesh_count + 1, sizeof *offsets);
    for (uint32_t i = 0; i < s->mesh_count; i++) {
        offsets[i + 1] = scene_mesh_end(s, i);
    }
    const uint32_t buffers[] = {
        demo_buffer(gp, "corners", s->triangle_count * sizeof *s->corners, s->corners),
        demo_buffer(gp, "mesh offsets", ((size_t)s->mesh_count + 1) * sizeof *offsets, offsets)};
    free(offsets);
    const gpuprim_bvh_build_desc build = {
        .bvh = create_bvh(gp, "meshes"),
        .vertices.buffer = buffers[0],
        .count.max = s->triangle_count,
        .segments = {.offsets.buffer = buffers[1], .count.max = s->mesh_count}};
    demo_check(gp, gpuprim_bvh_build(gp, &build));
    demo_destroy_buffers(gp, buffers, 2);
    return build.bvh;
}

instances instances_create(gpuprim_context *gp, const scene *s) {
    const uint32_t count = s->instance_count;
    return (instances){.gp = gp,
                       .count = count,
                       .records =
                           demo_buffer(gp, "instances", count * sizeof *s->instances, s->instances),
                       .transforms = demo_buffer(gp, "transforms", count * sizeof(mat4), NULL),
                       .meshes = build_meshes(gp, s),
                       .bvh = create_bvh(gp, "instances"),
                       .pose = demo_kernel(gp, &(demo_kernel_desc){.file = "pose.comp"})};
}

void instances_destroy(instances *all) {
    if (all->gp) {
        demo_destroy_buffers(all->gp, (uint32_t[]){all->records, all->transforms}, 2);
        gpuprim_bvh_destroy(all->gp, all->meshes);
        gpuprim_bvh_destroy(all->gp, all->bvh);
        gpuprim_kernel_destroy(all->gp, all->pose);
    }
}

uint32_t instances_pose(const instances *all, float time) {
    gpuprim_context *gp = all->gp;
    demo_dispatch(gp, &(gpuprim_pass){.kernel = all->pose,
                                      .bindings = {{.view.buffer = all->records},
                                                   {.view.buffer = all->transforms}},
                                      .params = &time,
                                      .params_size = sizeof time,
                                      .count.max = all->count});
    const gpuprim_bvh_build_desc build = {
        .bvh = all->bvh,
        .meshes = (const gpuprim_bvh *[]){all->meshes},
        .mesh_count = 1,
        .transforms.buffer = all->transforms,
        .column_major = true,
        .mesh_indices = {all->records, offsetof(scene_instance, mesh), sizeof(scene_instance)},
        .count.max = all->count};
    gpuprim_bvh_info info;
    demo_check(gp, gpuprim_bvh_build(gp, &build));
    demo_check(gp, gpuprim_bvh_get_info(gp, all->bvh, &info));
    return info.buffer;
}
