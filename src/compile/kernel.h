/* What a kernel of the library declares, as the build read it from the kernel's text. core/pass.h
 * explains the declarations. */
#ifndef GPUPRIM_COMPILE_KERNEL_H
#define GPUPRIM_COMPILE_KERNEL_H

#include <stddef.h>

typedef enum gp_role {
    GP_ROLE_IN,
    GP_ROLE_OUT,
    GP_ROLE_INOUT,
    GP_ROLE_STRUCTURE,
    GP_ROLE_OPTION,
    GP_ROLE_PARAM
} gp_role;

enum {
    GP_WIDE = 1,
    GP_QUADS = 2,
    GP_RECEIVED = 4,
    GP_POLLED = 8,
    GP_MAX_FIELDS = 40
};

typedef struct gp_field {
    const char *name;
    gp_role role;
    unsigned qualifiers; /* of a block */
    const char *type;    /* of a param */
    size_t offset, size; /* in the struct of the kernel's pass */
} gp_field;

typedef struct gp_kernel {
    const char *path;       /* under shaders/ */
    const gp_field *fields; /* ends with a null name */
} gp_kernel;

#endif
