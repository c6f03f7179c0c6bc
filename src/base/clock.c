#include "base/clock.h"

#ifdef _WIN32
#include <windows.h>

uint64_t gp_clock_ticks(void) {
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return (uint64_t)now.QuadPart;
}

#else
#include <time.h>

uint64_t gp_clock_ticks(void) {
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

#endif
