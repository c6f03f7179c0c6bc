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

uint gpuprim_item() {
    return gpuprim_group() * gpuprim_host_threads + gl_LocalInvocationIndex + gpuprim_host_shift;
}

uvec3 gpuprim_host_group_id() {
    return uvec3(gpuprim_group(), gpuprim_host_row, gpuprim_host_row);
}

uvec3 gpuprim_host_group_count() {
    return uvec3((gpuprim_item_count() - 1u) / gpuprim_host_threads, gpuprim_host_row,
                 gpuprim_host_row) + 1u;
}

// In a 2D or 3D group even .x is not the item's number, so then every component reads gpuprim_host_row.
uvec3 gpuprim_host_global_id() {
    return gpuprim_host_group_id() * gl_WorkGroupSize + gl_LocalInvocationID +
           uvec3(gpuprim_host_shift, 0u, 0u) +
           (gpuprim_host_threads > gl_WorkGroupSize[0] ? gpuprim_host_row : 0u);
}

void main() {
    if (gpuprim_item_count() != 0u && gpuprim_group() < gpuprim_host_group_count()[0]) {
        gpuprim_host_main();
#ifdef gpuprim_host_FAULT_BINDING
        gpuprim_host_check_loops();
#endif
    }
}
