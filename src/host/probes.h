/* A probe is a slightly changed copy of a kernel, never run, for which GL reveals what it hides
 * for the original. So the driver's compiler deals with macros, branches and uncalled functions.
 * A list holds the copy's resources, or none if it does not compile. */
#ifndef GPUPRIM_HOST_PROBES_H
#define GPUPRIM_HOST_PROBES_H

#include "core/call.h"

/* Mesa reports a storage block as unused if only atomics access it, or only its unsized array is
 * accessed. This copy has neither atomics nor unsized arrays. */
gp_list gp_probe_uses(gp_call *call, const char *text);

/* GL reports 0 both for `binding = 0` and for no binding. This copy makes every explicit one 1. */
gp_list gp_probe_bindings(gp_call *call, const char *text);

/* Whether the kernel writes to a storage block with an instance name, other than by atomics. It
 * does if it compiles, but not with those blocks readonly. Neither copy has `precise`. */
bool gp_probe_writes_named_block(gp_call *call, const char *text);

/* Whether `precise` outlasts the preprocessor, in a kernel that has no errors. */
bool gp_probe_has_precise(gp_call *call, const char *text);

#endif
