// The group module: lib/group for a host's compute shader. THREADS is the descriptor's group_size.
#include "lib/bits.glsl"
#include "lib/thread.glsl"

#if GP_MAY_SHUFFLE && defined(GPUPRIM_HAS_SUBGROUPS)
#define GP_SUBGROUP_KHR 1
#else
#define GP_SUBGROUP_KHR 0
#endif
#define GP_TUNED GP_SUBGROUP_KHR
#define GP_ROLLED(bound) (bound) // a module has no uniform that could hide a bound

#include "modules/group/numbers.glsl"
#include "modules/group/sort.glsl"

// The module's text comes before the shader's local size, so only a call can compare the two. That is why the
// public names are macros. An expression cannot raise an error with a text of its own, but compilers quote
// the name of the function, or of its parameter, if an argument is an array of the wrong length.
#define GP_COMPLAINT gp_group_size_is_not_the_local_size_of_this_shader

int GP_COMPLAINT(int GP_COMPLAINT[1]) {
    return 0;
}

#ifdef gpuprim_host_CHECKS_GROUP_SIZE
#define GP_CHECKED(call) call
#else
#define GP_LOCAL_SIZE (gl_WorkGroupSize[0] * gl_WorkGroupSize[1] * gl_WorkGroupSize[2])
#define GP_CHECKED(call) (GP_COMPLAINT(int[GP_LOCAL_SIZE == THREADS ? 1 : 2](0)), call)
#endif

#define gpm_sum(value) GP_CHECKED(gp_sum(value))
#define gpm_min(value) GP_CHECKED(gp_min(value))
#define gpm_max(value) GP_CHECKED(gp_max(value))
#define gpm_exclusive_sum(value, total) GP_CHECKED(gp_exclusive_sum(value, total))
#define gpm_broadcast(value, from) GP_CHECKED(gp_value_of(value, from))
#define gpm_sort(key, value) GP_CHECKED(gp_sort(key, value))

uint gp_appended_before = 0u, gp_appended = 0u;

// Whether this invocation is the one that adds to the counter.
bool gp_start_append(uint count) {
    gp_appended_before = gp_exclusive_sum(count, gp_appended);
    return GP_THREAD == 0u;
}

uint gp_finish_append(uint first) {
    return gp_value_of(first, 0u) + gp_appended_before;
}

// A function cannot take `counter`, since an atomic needs the word itself and not a copy.
#define gpm_append(counter, count) \
    GP_CHECKED(gp_finish_append(gp_start_append(count) ? atomicAdd(counter, gp_appended) : 0u))
