/* The leading preprocessor lines of a host's kernel. The library's text must follow them, as they
 * may hold #version and #extension, and must not be changed by their macros. */
#ifndef GPUPRIM_HOST_PREAMBLE_H
#define GPUPRIM_HOST_PREAMBLE_H

#include "compile/source.h"
#include "gpuprim/dispatch.h"

typedef struct gp_preamble {
    const char *text;
    size_t size;
    uint32_t lines;
    bool has_version;
} gp_preamble;

gp_preamble gp_find_preamble(const char *text);

/* Undefines its macros, but for those that are meant for one of the modules. */
void gp_suspend_macros(gp_source *source, const gp_preamble *preamble,
                       const gpuprim_glsl_desc *modules, uint32_t module_count);

/* Defines them all again. */
void gp_resume_macros(gp_source *source, const gp_preamble *preamble);

#endif
