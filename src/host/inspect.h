/* Finds what a new kernel needs from each pass, and refuses one that could never run correctly. */
#ifndef GPUPRIM_HOST_INSPECT_H
#define GPUPRIM_HOST_INSPECT_H

#include "core/call.h"
#include "host/kernel.h"

/* Fills in the kernel, whose name and program are already set. `text` is the whole source that the
 * driver compiled, and `resources` are the program's. */
void gp_inspect_kernel(gp_call *call, const gpuprim_kernel_desc *desc, const char *text,
                       gp_list resources, gpuprim_kernel *kernel);

/* Refuses a kernel that would crash the driver's compiler, so call it before the compile. */
void gp_check_compiler_survives(gp_call *call, const char *text, const char *name);

#endif
