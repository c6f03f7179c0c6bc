/* Drops the library's dispatches, as conditional rendering does. Unlike that, it works on OpenGL
 * ES, and no driver may run them anyway. */
#ifndef GPUPRIM_TESTS_DROPPING_H
#define GPUPRIM_TESTS_DROPPING_H

#include "gpuprim/core.h"

/* Returns a loader for a context whose dispatches can be dropped. It takes every function from
 * `inner`, which must be the same for all such contexts that live at one time. */
gpuprim_get_proc_address dropping_loader(gpuprim_get_proc_address inner);

void drop_dispatches(bool on);

#endif
