#include "instances.h"

#include "check.h"
#include "shaders.h"

static gpuprim_bvh *create_bvh(gpuprim_context *gp, const char *name) {
    gpuprim_bvh *bvh = NULL;
    demo_check(gp, gpuprim_bvh_create(gp, &(gpuprim_bvh_desc){.name = name}, &bvh));
    return bvh;
}

static void build_meshes(instances *all, const scene *s) {
    gpuprim_context *gp = all->gp;
    const uint32_t corners =
        demo_buffer(gp, "corners", s->triangle_count * sizeof *s->corners, s->corners);
    for (uint32_t i = 0; i < all->mesh_count; i++) {
        all->meshes[i] = create_bvh(gp, "mesh");
        const gpuprim_bvh_build_desc build = {
            .bvh = all->meshes[i],
            .vertices = {.buffer = corners, .offset = s->mesh_starts[i] * sizeof *s->corners},
            .count.max = scene_mesh_end(s, i) - s->mesh_starts[i]};
        demo_check(gp, gpuprim_bvh_build(gp, &build));
    }
    gpuprim_buffer_destroy(gp, corners);
}

instances instances_create(gpuprim_context *gp, const scene *s) {
    const uint32_t count = s->instance_count;
    instances all = {.gp = gp,
                     .count = count,
                     .mesh_count = s->last_mesh + 1,
                     .records =
                         demo_buffer(gp, "instances", count * sizeof *s->instances, s->instances),
                     .transforms = demo_buffer(gp, "transforms", count * sizeof(float[12]), NULL),
                     .bvh = create_bvh(gp, "instances"),
                     .pose = demo_kernel(gp, &(demo_kernel_desc){.file = "pose.comp"})};
    build_meshes(&all, s);
    return all;
}

void instances_destroy(instances *all) {
    if (all->gp) {
        demo_destroy_buffers(all->gp, (uint32_t[]){all->records, all->transforms}, 2);
        for (uint32_t i = 0; i < all->mesh_count; i++) {
            gpuprim_bvh_destroy(all->gp, all->meshes[i]);
        }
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
        .meshes = (const gpuprim_bvh *const *)all->meshes,
        .mesh_count = all->mesh_count,
        .transforms.buffer = all->transforms,
        .mesh_indices = {all->records, offsetof(scene_instance, mesh), sizeof(scene_instance)},
        .count.max = all->count};
    gpuprim_bvh_info info;
    demo_check(gp, gpuprim_bvh_build(gp, &build));
    demo_check(gp, gpuprim_bvh_get_info(gp, all->bvh, &info));
    return info.buffer;
}
