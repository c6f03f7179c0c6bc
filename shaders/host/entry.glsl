// Follows a host's kernel, because the local size is unknown before the host declares it.
// The host's macros apply here, so it has no name of its own without the prefix, not even `.x`.
#undef main

const uint gpuprim_threads = gl_WorkGroupSize[0] * gl_WorkGroupSize[1] * gl_WorkGroupSize[2];

uint gpuprim_group() {
    return (gl_WorkGroupID[2] * gl_NumWorkGroups[1] + gl_WorkGroupID[1]) * gl_NumWorkGroups[0] +
           gl_WorkGroupID[0];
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
