// Follows a host's kernel, because the local size is unknown before the host declares it.
#undef main

const uint gpuprim_threads = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;

uint gpuprim_group() {
    return (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x +
           gl_WorkGroupID.x;
}

uint gpuprim_item() {
    return gpuprim_group() * gpuprim_threads + gl_LocalInvocationIndex;
}

void main() {
    if (gpuprim_item_count() != 0u &&
        gpuprim_group() <= (gpuprim_item_count() - 1u) / gpuprim_threads) {
        gpuprim_host_main();
    }
}
