// This text follows a host's kernel, because the local size is unknown until the host declares it. The
// host's macros apply here and could replace any name without our prefix, so we write `[0]`, not `.x`.
#undef main
#undef gl_WorkGroupID
#undef gl_NumWorkGroups
#undef gl_GlobalInvocationID

#ifdef GL_ES
precision highp int;
#endif

const uint gpuprim_host_threads = gl_WorkGroupSize[0] * gl_WorkGroupSize[1] * gl_WorkGroupSize[2];

uint gpuprim_host_group_size() {
    return gpuprim_host_threads;
}

uint gpuprim_group() {
    return (gl_WorkGroupID[2] * gl_NumWorkGroups[1] + gl_WorkGroupID[1]) * gl_NumWorkGroups[0] +
           gl_WorkGroupID[0];
}

// Unless the group's size is a power of two, the last group of the largest counts reaches past 2^32. Its
// surplus invocations must not wrap around to the first items.
uint gpuprim_host_item_in_row() {
    uint gpuprim_host_item = gpuprim_group() * gpuprim_host_threads + gl_LocalInvocationIndex;
    const bool gpuprim_host_may_wrap = (gpuprim_host_threads & (gpuprim_host_threads - 1u)) != 0u;
    return gpuprim_host_may_wrap && gpuprim_host_item < gl_LocalInvocationIndex ? ~0u : gpuprim_host_item;
}

uint gpuprim_item() {
    if (gpuprim_host_has_extent()) {
        return gpuprim_host_item_at(gl_GlobalInvocationID);
    }
    return gpuprim_host_item_in_row() + gpuprim_host_shift;
}

uint gpuprim_host_groups_in_row() {
    return (gpuprim_item_count() - 1u) / gpuprim_host_threads + 1u;
}

uvec3 gpuprim_host_group_id() {
    return (gpuprim_host_has_extent() ? gl_WorkGroupID : uvec3(gpuprim_group(), 0u, 0u)) +
           uvec3(0u, gpuprim_host_row, gpuprim_host_row);
}

uvec3 gpuprim_host_group_count() {
    return (gpuprim_host_has_extent() ? gl_NumWorkGroups : uvec3(gpuprim_host_groups_in_row(), 1u, 1u)) +
           uvec3(0u, gpuprim_host_row, gpuprim_host_row);
}

// In a 2D or 3D group even .x is not the item's number, so then every component reads gpuprim_host_row.
uvec3 gpuprim_host_global_id() {
    return gpuprim_host_group_id() * gl_WorkGroupSize + gl_LocalInvocationID +
           uvec3(gpuprim_host_shift, 0u, 0u) +
           (gpuprim_host_threads > gl_WorkGroupSize[0] ? gpuprim_host_row : 0u);
}

// Folding and GPU counts launch surplus groups. With groups of one invocation, their numbers can pass 2^32.
bool gpuprim_host_is_in_row() {
    return gpuprim_item_count() != 0u && gpuprim_group() < gpuprim_host_groups_in_row() &&
           (gpuprim_host_threads > 1u || gpuprim_group() >= gl_WorkGroupID[0]);
}

void main() {
    if (gpuprim_host_has_extent() || gpuprim_host_is_in_row()) {
        gpuprim_host_main();
#ifdef gpuprim_host_FAULT_BINDING
        gpuprim_host_check_loops();
#endif
    }
}
