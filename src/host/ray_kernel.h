/* A host's kernel whose main is a module's P_closest_hits or P_any_hits. Both functions do nothing
 * for any other kernel. */
#ifndef GPUPRIM_HOST_RAY_KERNEL_H
#define GPUPRIM_HOST_RAY_KERNEL_H

#include "compile/source.h"
#include "core/call.h"

/* Enables the extensions that the loop needs. This must come before any code. */
void gp_enable_ray_loop(gp_call *call, gp_source *source, const gpuprim_kernel_desc *desc);

/* Adds the loop, after the modules and host/kernel.glsl. Fails the call if main does more. */
void gp_add_ray_loop(gp_call *call, gp_source *source, const gpuprim_kernel_desc *desc,
                     const char *kernel_name);

#endif
