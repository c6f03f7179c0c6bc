/* Finds out what a new kernel needs of each pass, and refuses one that no pass could run rightly.
 */
#ifndef GPUPRIM_HOST_INSPECT_H
#define GPUPRIM_HOST_INSPECT_H

#include "core/call.h"
#include "host/kernel.h"

/* Fills the kernel, which has its name and program. `text` is all that the driver compiled, and
 * `resources` are the program's. */
void gp_inspect_kernel(gp_call *call, const gpuprim_kernel_desc *desc, const char *text,
                       gp_list resources, gpuprim_kernel *kernel);

#endif
