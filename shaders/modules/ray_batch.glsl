// What both ray modules declare for tracing a batch of rays. ray_loop.glsl has the loop itself.

struct gpm_ray {
    vec3 origin;
    float t_min;
    vec3 direction;
    float t_max;
    uint mask;
};

// What a trace is after.
#define gpm_impl_CLOSEST 0
#define gpm_impl_ANY 1

// The dispatcher replaces these in host/ray_kernel.glsl. Anywhere else, the compiler's error shows this name.
#define gpm_closest_hits(load, store) gpm_closest_hits_needs_a_dispatcher_kernel_that_lists_this_module
#define gpm_any_hits(load, store) gpm_any_hits_needs_a_dispatcher_kernel_that_lists_this_module
