/* What sets the group module apart from those of the structures: a size, and subgroups. */
#ifndef GPUPRIM_HOST_GROUP_MODULE_H
#define GPUPRIM_HOST_GROUP_MODULE_H

#include "core/call.h"

/* Checks any module's group_size. Messages put `owner` before the field's name. */
void gp_check_group_size(gp_call *call, const char *owner, const gpuprim_glsl_desc *desc);

/* Adds the lines that must come before all of a shader's code. Other modules get none. */
void gp_enable_group_module(const gp_call *call, gp_source *source, const gpuprim_glsl_desc *desc);

/* Adds the macros that lib/group expects. */
void gp_write_group_settings(const gp_call *call, gp_source *source, const gpuprim_glsl_desc *desc);

/* Refuses a kernel of `threads` invocations if one of its group modules has another size. */
void gp_check_group_modules(gp_call *call, const gpuprim_kernel_desc *desc, const char *name,
                            uint32_t threads);

#endif
