/* A monotonic clock. */
#ifndef GPUPRIM_BASE_CLOCK_H
#define GPUPRIM_BASE_CLOCK_H

#include "gpuprim_symbols.h"

#include <stdint.h>

/* Rises by one or more each microsecond, and never falls. */
uint64_t gp_clock_ticks(void);

#endif
