/* A host's compute shader, compiled for the public dispatcher. */
#ifndef GPUPRIM_HOST_KERNEL_H
#define GPUPRIM_HOST_KERNEL_H

#include "compile/program.h"
#include "core/object.h"

/* A module that a host's kernel uses. */
typedef struct gp_kernel_module {
    uint32_t index; /* in the kernel's descriptor */
    gpuprim_module module;
    uint32_t binding;
    bool shares_binding; /* with a block of the host's */
} gp_kernel_module;

struct gpuprim_kernel {
    gp_object object;
    gp_interface takes;
    char name[sizeof((gpuprim_timing){0}.name)];
    uint32_t module_count;
    gp_kernel_module modules[];
};

#endif
