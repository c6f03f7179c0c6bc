/* A host's compute shader, compiled for the public dispatcher. */
#ifndef GPUPRIM_HOST_KERNEL_H
#define GPUPRIM_HOST_KERNEL_H

#include "compile/interface.h"
#include "core/object.h"

/* A module that a host's kernel uses. */
typedef struct gp_kernel_module {
    uint32_t index; /* in the kernel's descriptor */
    gpuprim_module module;
    uint32_t binding;
    bool shares_binding; /* with a block of the host's */
} gp_kernel_module;

/* What the kernel's own code does with one of a pass's bindings. */
typedef struct gp_kernel_block {
    bool used;
    bool by_word; /* the kernel calls gpuprim_word for this binding */
    gp_elements elements;
} gp_kernel_block;

/* A block or an atomic counter whose buffer only the host can bind. */
typedef struct gp_host_block {
    gp_resource_kind kind;
    uint32_t binding;
    char name[64];
} gp_host_block;

enum {
    GP_MAX_UNSEEN = 32
};

struct gpuprim_kernel {
    gp_object object;
    gp_interface takes;
    char name[sizeof((gpuprim_timing){0}.name)];
    const char *id_as_position; /* see gp_find_id_as_position */
    gp_kernel_block blocks[GPUPRIM_MAX_BINDINGS];
    gp_host_block unseen[GP_MAX_UNSEEN]; /* blocks that no dispatch has yet found a buffer for */
    uint32_t unseen_count;
    uint32_t module_count;
    gp_kernel_module modules[];
};

#endif
