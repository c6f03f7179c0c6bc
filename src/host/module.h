/* The GLSL modules, under a host's prefix. */
#ifndef GPUPRIM_HOST_MODULE_H
#define GPUPRIM_HOST_MODULE_H

#include "core/call.h"

typedef struct gp_module {
    const char *noun; /* for it or its structure, in messages */
    const char *path; /* under shaders/ */
    bool traces_rays; /* so it has an accept hook, P_closest_hits and P_any_hits */
} gp_module;

/* Null if there is no such module. */
const gp_module *gp_module_of(gpuprim_module module);

/* Adds an embedded file, with its names changed to start with the prefix. */
void gp_include_under(gp_source *source, const char *prefix, const char *path);

/* Checks the descriptor and adds the module's text. Messages put `owner` before a field's name. */
void gp_add_module(gp_call *call, gp_source *source, const char *owner,
                   const gpuprim_glsl_desc *desc);

#endif
