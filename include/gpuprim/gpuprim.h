/* All of libgpuprim. The optional EGL context is a separate library: see gpuprim/headless.h. */
#ifndef GPUPRIM_GPUPRIM_H
#define GPUPRIM_GPUPRIM_H

#include "array.h"
#include "bvh.h"
#include "core.h"
#include "dispatch.h"
#include "graph.h"
#include "spatial.h"

#endif
