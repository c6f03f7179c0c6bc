/* What GL does not tell of a program, it tells of a slightly changed copy. So the driver's own
 * compiler sees through macros, branches and functions that are never called. A probe is linked and
 * never run. Each gives the copy's resources, or none if the copy does not compile. */
#ifndef GPUPRIM_HOST_PROBES_H
#define GPUPRIM_HOST_PROBES_H

#include "core/call.h"

/* Mesa overlooks the use of a storage block by atomics, and of an array of open length. This copy
 * has neither. */
gp_list gp_probe_uses(gp_call *call, const char *text);

/* GL gives 0 both for `binding = 0` and for no binding. In this copy, each that is given is 1. */
gp_list gp_probe_bindings(gp_call *call, const char *text);

#endif
