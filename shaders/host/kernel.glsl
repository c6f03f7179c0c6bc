// The helpers of gpuprim/dispatch.h, put before a host's kernel. Private names start with gpuprim_host_.

// args.h gives the meanings. These are not an array, so that the compiler drops each one that is unread.
// Those that remain tell the library for which bindings the kernel calls gpuprim_word.
uniform uvec2 gpuprim_host_arg0, gpuprim_host_arg1, gpuprim_host_arg2, gpuprim_host_arg3,
    gpuprim_host_arg4, gpuprim_host_arg5, gpuprim_host_arg6, gpuprim_host_arg7, gpuprim_host_arg8,
    gpuprim_host_arg9, gpuprim_host_arg10;

// Always 0. It likewise remains only if the kernel reads more than one axis of GL's IDs.
uniform uint gpuprim_host_row;

// Always 0, and remains only if the kernel runs the loop of ray_kernel.glsl.
uniform uint gpuprim_host_ray_loop;

// A uniform block, since all the storage bindings are the host's.
layout(std140) uniform gpuprim_host_count_block { uint gpuprim_host_gpu_count; };

#define GPUPRIM_PARAMS layout(std140) uniform gpuprim_host_params_block
#define GPUPRIM_NONE 0xFFFFFFFFu

// How far the current item is from the invocation's own. Only ray_kernel.glsl changes it.
uint gpuprim_host_shift = 0u;

uint gpuprim_item();
uint gpuprim_group();
uint gpuprim_host_group_size();
uint gpuprim_host_groups_in_row();

uint gpuprim_item_count() {
    return gpuprim_host_arg8.y != 0u ? gpuprim_host_gpu_count * gpuprim_host_arg8.y : gpuprim_host_arg8.x;
}

bool gpuprim_host_has_extent() {
    return gpuprim_host_arg9.x != 0u;
}

// Outside the extent this gives the count, so that the usual comparison with the count fails there.
uint gpuprim_host_item_at(uvec3 position) {
    uvec3 extent = uvec3(gpuprim_host_arg9, gpuprim_host_arg10.x);
    uint item = (position.z * extent.y + position.y) * extent.x + position.x;
    return all(lessThan(position, extent)) ? item : gpuprim_host_arg8.x;
}

uint gpuprim_word(uint binding, uint item) {
    uvec2 view = uvec2(0u, 1u);
    if (binding == 0u) view = gpuprim_host_arg0;
    if (binding == 1u) view = gpuprim_host_arg1;
    if (binding == 2u) view = gpuprim_host_arg2;
    if (binding == 3u) view = gpuprim_host_arg3;
    if (binding == 4u) view = gpuprim_host_arg4;
    if (binding == 5u) view = gpuprim_host_arg5;
    if (binding == 6u) view = gpuprim_host_arg6;
    if (binding == 7u) view = gpuprim_host_arg7;
    return view.x + item * view.y;
}

// Under an extent these are GL's own IDs. Under a count they are as if all work groups lay in one row, even
// where a large dispatch is folded into several.
uvec3 gpuprim_host_group_id();
uvec3 gpuprim_host_group_count();
uvec3 gpuprim_host_global_id();
#define gl_WorkGroupID gpuprim_host_group_id()
#define gl_NumWorkGroups gpuprim_host_group_count()
#define gl_GlobalInvocationID gpuprim_host_global_id()

#define main gpuprim_host_main

// These replace the atomic functions in the copy of the kernel that src/host/probes.c makes.
#define gpuprim_host_update(word, value) ((word) += (value))
#define gpuprim_host_update_if(word, old, value) ((word) += (old) + (value))
