#include "base/error.h"

#include "base/faults.h"

#include <stdio.h>
#include <stdlib.h>

const char *gpuprim_status_text(gpuprim_status status) {
    switch (status) {
#define STATUS_CASE(name, text)                                                                    \
    case name:                                                                                     \
        return text;
        GPUPRIM_STATUS_LIST(STATUS_CASE)
    }
    return "not a status of libgpuprim";
}

const char *gpuprim_fault_text(uint32_t faults) {
    switch (faults & (0u - faults)) {
#define FAULT_CASE(name, text)                                                                     \
    case GPUPRIM_FAULT_##name:                                                                     \
        return text;
        GP_FAULT_LIST(FAULT_CASE)
    case 0:
        return "no fault";
    default:
        return "not a fault of libgpuprim";
    }
}

void gp_report_list(gp_error *error, gpuprim_status status, const char *format, va_list arguments) {
    if (gp_failed(error)) {
        return;
    }
    error->status = status;
    size_t used = (size_t)snprintf(error->message, sizeof error->message, "%s: ", error->subject);
    (void)vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
}

void gp_report(gp_error *error, gpuprim_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gp_report_list(error, status, format, arguments);
    va_end(arguments);
}

void *gp_allocate(gp_error *error, size_t items, size_t item_size) {
    void *memory = gp_failed(error) ? NULL : calloc(items, item_size);
    if (!memory) {
        gp_report(error, GPUPRIM_ERROR_MEMORY, "out of host memory");
    }
    return memory;
}
