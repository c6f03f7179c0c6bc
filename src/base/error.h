/* The error record, into which every layer reports. The first error sticks, and functions that
 * would change something then do nothing, so a caller can make several steps and test once. */
#ifndef GPUPRIM_BASE_ERROR_H
#define GPUPRIM_BASE_ERROR_H

#include "gpuprim_symbols.h"

#include "gpuprim/core.h"

#include <stdarg.h>

#if defined(__GNUC__) && !defined(_WIN32)
#define GP_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define GP_PRINTF(text, first)
#endif

typedef struct gp_error {
    gpuprim_status status;
    const char *subject; /* goes at the start of the message */
    char message[2048];  /* stays after the status is cleared, until the next error */
} gp_error;

static inline bool gp_failed(const gp_error *error) {
    return error->status != GPUPRIM_OK;
}

void gp_report(gp_error *error, gpuprim_status status, const char *format, ...) GP_PRINTF(3, 4);
void gp_report_list(gp_error *error, gpuprim_status status, const char *format, va_list arguments)
    GP_PRINTF(3, 0);

/* Returns zeroed host memory, or null if the record already holds an error or gets one now. */
void *gp_allocate(gp_error *error, size_t items, size_t item_size);

#endif
